//! Every path between two clocks is of a known kind.

use std::time::Duration;

use ttpgen_gen::Bundle;
use ttpgen_gen::verilog::{Design, Module, emit};
use ttpgen_hdl::crossing::{HELD_REGISTER, SYNCHRONIZER_REGISTER};
use ttpgen_hdl::image::Fit;
use ttpgen_spec::config::Config;

use crate::netlist::{Kind, Netlist, Path, Point};

/// The MAC's own synchroniser, whose constraints mark it.
const FAULT_SYNCHRONIZER: &str = "u_faults/crossing_q_reg";

fn is_named(point: &Point, start: &str) -> bool {
    point.name.rsplit('/').next().unwrap().starts_with(start)
}

fn is_first_stage(point: &Point) -> bool {
    (is_named(point, SYNCHRONIZER_REGISTER) && point.is_marked_async)
        || point.name.ends_with(FAULT_SYNCHRONIZER)
}

fn block(point: &Point) -> &str {
    point.name.rsplit_once('/').map_or("", |(block, _)| block)
}

fn is_sound(path: &Path) -> bool {
    let Path {
        from,
        to,
        is_straight,
    } = *path;
    if is_first_stage(from) {
        return is_straight && !path.changes_clock() && block(from) == block(to);
    }
    let is_synchronized = is_first_stage(to) && is_straight;
    let is_handshake = is_named(from, HELD_REGISTER) && block(from) == block(to);
    !path.changes_clock() || is_synchronized || is_handshake || from.kind == Kind::TwoClockMemory
}

/// The paths that are of no known kind.
fn unsound(modules: &[Module], top: &str, clock_of: fn(&str) -> Option<&str>) -> Vec<String> {
    let netlist = Netlist::new(modules, top, clock_of);
    let paths = netlist.paths();
    assert!(paths.iter().any(Path::changes_clock));
    let faults = paths.iter().filter(|path| !is_sound(path));
    faults
        .map(|path| format!("{} -> {}", path.from.name, path.to.name))
        .collect()
}

fn assert_sound(design: &Design, clock_of: fn(&str) -> Option<&str>) {
    assert_eq!(unsound(&design.modules, &design.top, clock_of), [""; 0]);
}

pub fn endpoint_clock(port: &str) -> Option<&str> {
    let is_on = |starts: [&str; 2]| starts.iter().any(|start| port.starts_with(start));
    match port {
        "mac_down" => None,
        _ if is_on(["mac_tx", "m_axis_mac"]) => Some("mac_tx_clk"),
        _ if is_on(["mac_rx", "s_axis_mac"]) => Some("mac_rx_clk"),
        _ => Some("clk"),
    }
}

pub fn mac_clock(port: &str) -> Option<&str> {
    Some(if port.contains("rx") { "rx_clk" } else { "clk" })
}

fn image_clock(port: &str) -> Option<&str> {
    const LANES: [&str; 4] = ["lane0_clk", "lane1_clk", "lane2_clk", "lane3_clk"];
    let is_on = |starts: &[&str]| starts.iter().any(|start| port.starts_with(start));
    match port {
        "serdes_clk" | "serdes_rst" => Some("serdes_clk"),
        _ if is_on(&["uart_rx", "serdes_"]) => None,
        _ if is_on(&["mac_rx", "rgmii_rx"]) => Some("mac_rx_clk"),
        _ if is_on(&["mac_tx", "rgmii_tx", "phy_reset"]) => Some("mac_tx_clk"),
        _ if is_on(&["lane"]) && port.ends_with("_tx") => Some("mac_tx_clk"),
        _ if is_on(&["lane"]) => LANES.into_iter().find(|clock| clock[..5] == port[..5]),
        _ => Some("clk"),
    }
}

fn endpoint() -> Design {
    let bundle = Bundle::new(&Config::preset("1g").unwrap()).unwrap();
    bundle.endpoint().unwrap().clone()
}

#[test]
fn the_endpoint_crosses_clocks_soundly() {
    assert_sound(&endpoint(), endpoint_clock);
}

#[test]
fn the_mac_and_pcs_cross_clocks_soundly() {
    let config = Config::from_settings("10g", &["top=mac_pcs"]).unwrap();
    assert_sound(Bundle::new(&config).unwrap().design(), mac_clock);
}

#[test]
fn the_images_cross_clocks_soundly() {
    let fit = Fit {
        local_mac: 1,
        peer: None,
        baud: 115_200,
        phy_reset: Duration::from_millis(10),
        ram_bytes: 0,
    };
    let gigabit = Config::preset("1g").unwrap();
    let xaui = Config::from_settings("10g-ecp5", &["mac.adapter=true"]).unwrap();
    for image in [
        ttpgen_hdl::image::rgmii(&gigabit, &fit),
        ttpgen_hdl::xaui::image(&xaui, &fit),
    ] {
        assert_sound(&emit(image.as_ref(), "ttp").unwrap(), image_clock);
    }
}

#[test]
fn a_careless_crossing_is_found() {
    let mut design = endpoint();
    let mut spoil = |name: &str, old: &str, new: &str| {
        let module = design
            .modules
            .iter_mut()
            .find(|module| module.name == name)
            .unwrap();
        assert!(module.text.contains(old), "{}", module.text);
        module.text = module.text.replace(old, new);
    };
    spoil("ttp_tx_exchange", "(clear_q)", "(clear_q && request_q)");
    spoil(
        "ttp_rx_exchange",
        "answer_q <= request_seen_settled",
        "answer_q <= request_q",
    );
    let found = unsound(&design.modules, &design.top, endpoint_clock);
    let ends = |end: &str| found.iter().filter(|path| path.ends_with(end)).count();
    assert_eq!(ends("u_tx_exchange/u_clear_seen/cdc_sync_q_reg"), 2);
    assert_eq!((ends("u_rx_exchange/answer_q_reg"), found.len()), (1, 3));
}
