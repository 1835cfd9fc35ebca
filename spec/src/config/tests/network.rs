//! The keys of IPv4/UDP, the VLAN tag and the side port.

use super::*;

fn over_udp(setting: &str) -> Result<Config, ConfigError> {
    Config::from_settings("10g", &["network.encapsulation=udp", setting])
}

#[test]
fn addresses_have_many_spellings_and_read_back() {
    for text in ["02:AA:bb:00:00:01", "02-aa-bb-00-00-01", "0x02aabb000001"] {
        let config = over_udp(&format!("network.next_hop={text}")).unwrap();
        assert_eq!(config.network_next_hop, Some(0x02aa_bb00_0001));
        assert_eq!(from_file(config.to_toml()), Ok(config));
    }
    let config = over_udp("network.prefix=172.16.0.0 / 12").unwrap();
    assert_eq!(config.network_prefix.address_of(5), 0xac10_0005);
    assert_eq!(from_file(config.to_toml()), Ok(config));
    assert_eq!(set("network.vlan", "None"), Ok(Config::default()));
}

#[test]
fn a_wrong_value_is_given_a_remedy() {
    for (setting, remedy) in [
        ("prefix=10.0.0.0", "an address and a length"),
        ("prefix=10.0.0.0/7", "a length from 8 to 31"),
        ("prefix=10.0.0.0/32", "a length from 8 to 31"),
        ("prefix=239.0.0.0/8", "unicast"),
        ("prefix=192.168.1.7/24", "write \"192.168.1.0/24\""),
        ("next_hop=2a", "all six bytes"),
        ("next_hop=192.168.100.254", "all six bytes"),
        ("next_hop=ff:ff:ff:ff:ff:ff", "an even first one"),
        ("next_hop=00:00:00:00:00:00", "all six bytes"),
        ("vlan=4095", "use 4094 or less"),
        ("priority1=3", "set network.vlan"),
    ] {
        let error = over_udp(&format!("network.{setting}")).unwrap_err();
        assert!(error.to_string().contains(remedy), "{error}");
    }
    let error = set("network.port", "4200").unwrap_err();
    assert!(error.to_string().contains("set network.encapsulation"));
}

#[test]
fn only_a_core_without_a_link_layer_has_them() {
    for option in ["encapsulation=udp", "vlan=0", "side_port=true"] {
        for other in ["link.llr=true", "link.cbfc=true", "top=mac"] {
            let option = format!("network.{option}");
            let error = Config::from_settings("10g", &[&option, other]).unwrap_err();
            assert!(error.to_string().contains("leave network."), "{error}");
        }
    }
}

#[test]
fn the_estimate_counts_the_tag() {
    let estimate = set("network.vlan", "7").unwrap().estimate();
    assert_eq!(estimate.goodput_gbps, 10.0 * 1024.0 / 1112.0);
}
