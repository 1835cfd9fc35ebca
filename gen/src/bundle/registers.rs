//! The register reference of a bundle.

use askama::Template;
use ttpgen_spec::config::Config;
use ttpgen_spec::registers::{Access, COUNTERS, IDENTITY, LINKS, Register, SETTINGS};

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
];

#[derive(Template)]
#[template(path = "registers.md", escape = "none")]
struct Reference<'a> {
    top: &'a str,
    config: &'a Config,
    pages: &'a [Page],
}

pub fn render(top: &str, config: &Config) -> askama::Result<String> {
    Reference {
        top,
        config,
        pages: PAGES,
    }
    .render()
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
