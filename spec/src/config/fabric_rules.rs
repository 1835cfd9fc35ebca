//! Limits that tie ports, the fabric's keys and the switch's to others.

use super::combinations::Rule;
use super::{Carrier, Config, Policy, Top, Unit};
use crate::fabric::{CELL_BYTES, MAX_CORE_PORTS, MAX_PORT_WIDTH, MAX_SWITCH_BUFFER_BYTES};
use crate::link::Plan;

pub(super) fn rules(config: &Config) -> Vec<Rule> {
    let mut rules = Vec::new();
    let (defaults, is_switch) = (Config::default(), config.top == Top::Switch);
    let mut demand = |holds, keys, limit: &str, remedy: &str| {
        rules.push(Rule {
            holds,
            keys,
            limit: limit.to_owned(),
            remedy: remedy.to_owned(),
        });
    };
    for (is_set, keys) in [
        (config.ports > 1, &["ports", "top"]),
        (config.fabric_enabled, &["fabric.enabled", "top"]),
        (config.is_compact(), &["fabric.header", "top"]),
    ] {
        let (limit, holds) = ("a fabric has cores and switches", !is_set || is_switch);
        let remedy = format!(
            "leave {} out, or set top to \"core\" or \"switch\"",
            keys[0]
        );
        demand(holds || config.top == Top::Core, keys, limit, &remedy);
    }
    if !is_switch {
        demand(
            (config.switch_mark_after, config.switch_drop_after)
                == (defaults.switch_mark_after, defaults.switch_drop_after),
            &["top", "switch.mark_after", "switch.drop_after"],
            "the switch keys are for top = \"switch\"",
            "leave them out, or set top to \"switch\"",
        );
    }
    if is_switch || config.is_fabric() {
        let on_xgmii = config.link_carrier == Carrier::Ue;
        for (is_set, keys) in [
            (
                on_xgmii,
                &["link.carrier", "ports", "fabric.enabled", "fabric.header"],
            ),
            (
                config.is_udp(),
                &[
                    "network.encapsulation",
                    "ports",
                    "fabric.enabled",
                    "fabric.header",
                ],
            ),
            (
                config.network_vlan.is_some(),
                &["network.vlan", "ports", "fabric.enabled", "fabric.header"],
            ),
            (
                config.network_side_port,
                &[
                    "network.side_port",
                    "ports",
                    "fabric.enabled",
                    "fabric.header",
                ],
            ),
            (
                !config.extensions,
                &["extensions", "ports", "fabric.enabled", "fabric.header"],
            ),
        ] {
            let limit = "a fabric carries extended TTPoE on plain Ethernet, through ordinary MACs";
            demand(!is_set, keys, limit, &format!("leave {} out", keys[0]));
        }
    }
    if config.is_multiport() {
        let rate = config.ports as u64 * config.line_rate_bps;
        let clock = |width: usize, rate: u64| Unit::Frequency.format(rate.div_ceil(width as u64));
        demand(
            config.ports <= MAX_CORE_PORTS,
            &["ports", "top"],
            &format!("a core has at most {MAX_CORE_PORTS} ports"),
            "lower ports, or set top to \"switch\"",
        );
        demand(
            config.port_width() <= MAX_PORT_WIDTH,
            &["ports", "line_rate", "clock"],
            &format!("each of several ports is at most {MAX_PORT_WIDTH} bits wide"),
            &format!(
                "raise clock to \"{}\"",
                clock(MAX_PORT_WIDTH, config.line_rate_bps)
            ),
        );
        demand(
            rate <= config.data_width as u64 * config.clock_hz,
            &["ports", "line_rate", "data_width", "clock"],
            "ports x line_rate is at most data_width x clock",
            &format!(
                "raise data_width, or clock to \"{}\"",
                clock(config.data_width, rate)
            ),
        );
        demand(
            !config.mac_adapter,
            &["ports", "mac.adapter"],
            "several ports all run on clk",
            "set mac.adapter to false",
        );
        demand(
            config.scheduler_policy == Policy::Weighted
                && [
                    config.scheduler_weight0,
                    config.scheduler_weight1,
                    config.scheduler_weight2,
                ] == [1; 3],
            &[
                "ports",
                "scheduler.policy",
                "scheduler.weight0",
                "scheduler.weight1",
                "scheduler.weight2",
            ],
            "on several ports, the VCs take turns",
            "leave the policy and the weights out",
        );
        demand(
            !config.memory_enabled || config.max_links > 2 * config.ports,
            &["max_links", "ports", "memory.enabled"],
            "a striped transfer takes two links for each port, beside those kept for other VCs",
            &format!(
                "raise max_links to {}",
                (2 * config.ports + 1).next_power_of_two()
            ),
        );
        let beat = config.data_width / 8;
        demand(
            !config.link_cbfc || Plan::new(config).credit_bytes >= beat,
            &["link.credit_size", "ports", "data_width"],
            "a port stores frames in whole beats, so a credit is at least one",
            &format!("raise link.credit_size to {beat}, or leave it at \"auto\""),
        );
    }
    if is_switch {
        demand(
            config.ports >= 2,
            &["ports", "top"],
            "a switch has 2 ports or more",
            "raise ports",
        );
        demand(
            config.link_llr && config.link_cbfc,
            &["top", "link.llr", "link.cbfc"],
            "a switch has LLR and CBFC on every port",
            "leave link.llr and link.cbfc out, or set both to true",
        );
        demand(
            config.data_width <= MAX_PORT_WIDTH,
            &["data_width", "top"],
            &format!("a switch is at most {MAX_PORT_WIDTH} bits wide"),
            "set data_width to 64 or 128",
        );
        demand(
            !config.link_shared_credits,
            &["link.shared_credits", "top"],
            "a switch keeps room for each VC",
            "leave link.shared_credits out",
        );
        demand(
            Plan::new(config).receive_bytes <= MAX_SWITCH_BUFFER_BYTES,
            &[
                "top",
                "receive_buffer",
                "link.credits",
                "link.cable",
                "link.phy_delay",
            ],
            &format!(
                "a switch keeps at most {} for each VC of a port",
                Unit::Bytes.format(MAX_SWITCH_BUFFER_BYTES as u64)
            ),
            "offer fewer credits, or plan for a shorter cable",
        );
        demand(
            Plan::new(config).credit_bytes >= CELL_BYTES,
            &["link.credit_size", "top"],
            "a switch stores frames in cells, so a credit is at least one",
            &format!("raise link.credit_size to {CELL_BYTES}, or leave it at \"auto\""),
        );
    }
    rules
}
