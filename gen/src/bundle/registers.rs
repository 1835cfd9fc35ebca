//! The register reference of a bundle.

use askama::Template;
use ttpgen_spec::config::Config;
use ttpgen_spec::registers::{self, *};

struct Page {
    title: &'static str,
    about: &'static str,
    registers: &'static [Register],
}

const PAGES: &[Page] = &[
    Page {
        title: "Identity",
        about: "What the core is.",
        registers: IDENTITY,
    },
    Page {
        title: "Settings",
        about: "How the core behaves. Times are in ticks.",
        registers: SETTINGS,
    },
    Page {
        title: "Counters",
        about: "Counts since reset, modulo 2^32.",
        registers: COUNTERS,
    },
    Page {
        title: "Link table",
        about: "A write here is answered once it has taken effect.",
        registers: LINKS,
    },
    Page {
        title: "Link layer",
        about: "How the link layer behaves, and how it is doing. Times are in clock cycles.",
        registers: LAYER_SETTINGS,
    },
    Page {
        title: "Link layer counters",
        about: "Counts since reset, modulo 2^32.",
        registers: LAYER_COUNTERS,
    },
    Page {
        title: "Channels",
        about: "How a frame's VC is chosen. Both ends must agree.",
        registers: CHANNEL_SETTINGS,
    },
    Page {
        title: "Maps",
        about: "Each register has four entries of six bits, the first lowest. An entry is a VC.",
        registers: CHANNEL_MAPS,
    },
    Page {
        title: "Channel counters",
        about: "Counts since reset, modulo 2^32.",
        registers: CHANNEL_COUNTERS,
    },
    Page {
        title: "Switch",
        about: "Where frames go, and how long they may wait. Times are in microseconds.",
        registers: SWITCH_SETTINGS,
    },
    Page {
        title: "Switch counters",
        about: "Counts since reset, modulo 2^32, of the port that `port_select` names.",
        registers: SWITCH_COUNTERS,
    },
    Page {
        title: "MAC adapter counters",
        about: "Counts since `rst`, modulo 2^32. The core without its adapter reads 0 here.",
        registers: ADAPTER_COUNTERS,
    },
    Page {
        title: "MAC adapter",
        about: "Why the core sees its MAC as down.",
        registers: ADAPTER_STATE,
    },
    Page {
        title: "Scheduler",
        about: "How the virtual channels share the wire.",
        registers: SCHEDULER,
    },
    Page {
        title: "Rate limits",
        about: "Limits on single links, in bits of the wire per tick, which is Mb/s.",
        registers: RATE_LIMITS,
    },
    Page {
        title: "Congestion control",
        about: "How the adaptive window behaves. Windows count payloads.",
        registers: CONGESTION,
    },
    Page {
        title: "Network counters",
        about: "Counts since reset, modulo 2^32. Those of an option that is off stay 0.",
        registers: NETWORK_COUNTERS,
    },
    Page {
        title: "IPv4/UDP",
        about: "The core's addresses, and where its datagrams go.",
        registers: UDP_SETTINGS,
    },
    Page {
        title: "VLAN",
        about: "What goes into each frame's tag.",
        registers: VLAN_SETTINGS,
    },
    Page {
        title: "Ports",
        about: "The MAC ports. Each has its own link layer, whose pages show one at a time.",
        registers: PORTS,
    },
    Page {
        title: "Fabric counters",
        about: "Counts since reset, modulo 2^32.",
        registers: FABRIC_COUNTERS,
    },
    Page {
        title: "Remote memory counters",
        about: "Counts since reset, modulo 2^32.",
        registers: MEMORY_COUNTERS,
    },
    Page {
        title: "Remote memory",
        about: "What the engine is.",
        registers: MEMORY_IDENTITY,
    },
    Page {
        title: "Regions",
        about: "What peers may reach. Reset restores the configuration's regions; entry 0 is shown.",
        registers: REGIONS,
    },
    Page {
        title: "Windows",
        about: "Where loads and stores go. Reset restores the configuration's windows; entry 0 is shown.",
        registers: WINDOWS,
    },
];

#[derive(Template)]
#[template(path = "registers.md", escape = "none")]
struct Reference<'a> {
    top: &'a str,
    config: &'a Config,
    pages: Vec<&'a Page>,
}

pub fn render(top: &str, config: &Config) -> askama::Result<String> {
    let present: Vec<_> = registers::of(config).iter().map(|each| each.name).collect();
    let is_present = |page: &&Page| present.contains(&page.registers[0].name);
    let pages = PAGES.iter().filter(is_present).collect();
    Reference { top, config, pages }.render()
}

fn access(register: &Register) -> &'static str {
    match register.access {
        Access::Constant => "constant",
        Access::Read => "read",
        Access::ReadWrite => "read, write",
        Access::Write => "write",
    }
}

fn reset(register: &Register, config: &Config) -> String {
    match (register.reset)(config) {
        value @ 0..10 => value.to_string(),
        value => format!("{value} (0x{value:X})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_has_the_registers_of_its_top_and_no_others() {
        for (settings, first, last) in [
            (&[][..], "0x0", "0xA"),
            (&["link.llr=true"], "0x0", "0xA"),
            (&["mac.adapter=true"], "0x0", "0xA"),
            (
                &["scheduler.rate_limits=true", "congestion.window=adaptive"],
                "0x0",
                "0xB",
            ),
            (
                &["network.encapsulation=udp", "network.vlan=1"],
                "0x0",
                "0xC",
            ),
            (&["memory.enabled=true"], "0x0", "0xF"),
            (&["link.llr=true", "top=link"], "0x4", "0x6"),
        ] {
            let config = Config::from_settings("10g", settings).unwrap();
            let text = render("ttp", &config).unwrap();
            let rows: Vec<_> = text
                .lines()
                .filter(|line| line.starts_with("| 0x"))
                .collect();
            assert_eq!(rows.len(), registers::of(&config).len());
            assert_eq!((&rows[0][2..5], &rows[rows.len() - 1][2..5]), (first, last));
        }
    }

    #[test]
    fn every_register_is_listed_with_this_configurations_value() {
        let config = Config::from_settings("10g", &["max_links=32"]).unwrap();
        let text = render("ttp_core", &config).unwrap();
        for register in ttpgen_spec::registers::all() {
            let row = format!("| 0x{:04X} | `{}` |", register.address, register.name);
            assert!(text.contains(&row), "{row}");
        }
        assert!(
            text.contains("`max_links` | constant | 32 | 32 (0x20) |"),
            "{text}"
        );
    }
}
