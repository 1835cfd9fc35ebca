//! The keys of ports, fabrics and switches.

use super::*;

fn with(settings: &str) -> Result<Config, ConfigError> {
    Config::from_settings("10g", &Vec::from_iter(settings.split_whitespace()))
}

#[test]
fn a_switch_has_its_own_defaults_and_reads_back() {
    let switch = with("top=switch").unwrap();
    assert!(switch.link_llr && switch.link_cbfc && switch.ports == 4);
    assert_eq!(from_file(switch.to_toml()), Ok(switch));
    assert_eq!(with("ports=16 top=switch").unwrap().ports, 16);
}

#[test]
fn a_port_is_as_narrow_as_its_line_allows() {
    for (settings, width) in [
        ("data_width=256", 256),
        ("data_width=256 ports=4", 64),
        ("data_width=256 ports=2 clock=100MHz", 128),
        ("ports=4 line_rate=1G", 64),
    ] {
        assert_eq!(with(settings).unwrap().port_width(), width, "{settings}");
    }
}

#[test]
fn what_cannot_be_built_is_given_a_remedy() {
    for (settings, remedy) in [
        ("ports=2", "raise data_width, or clock to \"312.5 MHz\""),
        ("ports=5 data_width=512", "lower ports"),
        (
            "ports=2 data_width=512 line_rate=25G",
            "raise clock to \"195.3125 MHz\"",
        ),
        (
            "ports=2 data_width=128 mac.adapter=true",
            "set mac.adapter to false",
        ),
        (
            "ports=2 data_width=128 scheduler.weight1=2",
            "leave the policy and the weights out",
        ),
        (
            "ports=2 data_width=512 link.cbfc=true link.credit_size=32",
            "raise link.credit_size to 64",
        ),
        (
            "ports=4 data_width=256 memory.enabled=true max_links=8",
            "raise max_links to 16",
        ),
        ("ports=2 top=mac", "leave ports out"),
        (
            "fabric.enabled=true network.vlan=1",
            "leave network.vlan out",
        ),
        (
            "fabric.header=compact extensions=false",
            "leave extensions out",
        ),
        ("switch.drop_after=1ms", "set top to \"switch\""),
        ("top=switch ports=1", "raise ports"),
        ("top=switch link.llr=false", "set both to true"),
        ("top=switch data_width=256", "set data_width to 64 or 128"),
        (
            "top=switch link.shared_credits=true",
            "leave link.shared_credits out",
        ),
        (
            "top=switch link.credit_size=32",
            "raise link.credit_size to 64",
        ),
        (
            "top=switch link.credit_size=256 link.credits=10000",
            "offer fewer credits",
        ),
        ("top=switch memory.enabled=true", "leave memory.enabled out"),
    ] {
        let error = with(settings).unwrap_err().to_string();
        assert!(error.contains(remedy), "{settings}: {error}");
    }
}

#[test]
fn several_ports_share_the_reach() {
    let [one, four] = ["data_width=256", "data_width=256 ports=4"];
    let [one, four] = [one, four].map(|settings| with(settings).unwrap().estimate());
    assert!((one.round_trip_us / four.round_trip_us - 4.0).abs() < 1e-9);
    assert!(four.to_string().contains("on each of 4 ports"), "{four}");
}

#[test]
fn a_switch_says_when_an_incast_could_outlast_its_patience() {
    let text = |settings| with(settings).unwrap().link_estimate().unwrap().to_string();
    let advice = "raise switch.drop_after";
    assert!(!text("top=switch").contains(advice));
    assert!(text("top=switch line_rate=1G").contains(advice));
    assert!(!text("top=switch line_rate=1G switch.drop_after=2ms").contains(advice));
}
