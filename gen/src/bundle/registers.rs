//! The register map of a bundle: as a reference, a C header and SystemRDL.

use askama::Template;
use ttpgen_spec::config::{Config, Top};
use ttpgen_spec::event::EventKind;
use ttpgen_spec::memory::{self, Atomic, Cause, Collective, Element, Operation, Reduction, Status};
use ttpgen_spec::registers::{self, Access, Register};

use super::Files;
use super::declared::{self, Field, names};
use super::papers::VERSION;

struct Map<'a> {
    top: &'a str,
    config: &'a Config,
    registers: Vec<Register>,
}

impl Map<'_> {
    fn pages(&self) -> impl Iterator<Item = &[Register]> {
        self.registers.chunk_by(|a, b| a.page == b.page)
    }

    fn reset(&self, register: &Register) -> u32 {
        (register.reset)(self.config)
    }
}

#[derive(Template)]
#[template(path = "registers.md", escape = "none")]
struct Reference<'a> {
    map: &'a Map<'a>,
}

#[derive(Template)]
#[template(path = "registers.rdl", escape = "none")]
struct Rdl<'a> {
    map: &'a Map<'a>,
}

#[derive(Template)]
#[template(path = "registers.h", escape = "none")]
struct Header<'a> {
    map: &'a Map<'a>,
    prefix: String,
    words: Vec<Word>,
    codes: Vec<Codes>,
}

/// What a stream carries in one beat.
struct Word {
    name: &'static str,
    about: &'static str,
    fields: &'static [Field],
}

/// The values of a field of such a word.
struct Codes {
    name: &'static str,
    first: usize,
    names: Vec<String>,
}

/// Nothing, for a design without registers.
pub fn render(top: &str, config: &Config) -> askama::Result<Files> {
    let registers = registers::of(config);
    if registers.is_empty() {
        return Ok(Files::new());
    }
    let map = &Map {
        top,
        config,
        registers,
    };
    Ok(Files::from([
        ("registers.md".to_owned(), Reference { map }.render()?),
        (format!("{top}.rdl"), Rdl { map }.render()?),
        (format!("{top}.h"), header(map).render()?),
    ]))
}

fn header<'a>(map: &'a Map) -> Header<'a> {
    let word = |name, about, fields| Word {
        name,
        about,
        fields,
    };
    let list = |name, first, names| Codes { name, first, names };
    let (mut words, mut codes) = (Vec::new(), Vec::new());
    if map.config.top == Top::Core {
        words.push(word("EVENT", "m_axis_event_tdata", declared::EVENT));
        codes.push(list("EVENT_KIND", 0, names(EventKind::ALL)));
    }
    if map.config.memory_enabled {
        words.extend([
            word("COMMAND", "s_axis_command_tdata", declared::COMMAND),
            word(
                "COMPLETION",
                "m_axis_completion_tdata",
                declared::COMPLETION,
            ),
        ]);
        codes.extend([
            list("OPERATION", 0, names(Operation::ALL)),
            list("STATUS", 0, names(Status::ALL)),
            list("ATOMIC", 0, names(Atomic::ALL)),
            list("REDUCTION", 0, names(Reduction::ALL)),
            list("ELEMENT", 0, names(Element::ALL)),
        ]);
    }
    if map.config.memory_collectives {
        let first = memory::collective::FIRST_OPERATION.into();
        words.push(word("GROUP", "a collective's operand", declared::GROUP));
        codes.extend([
            list("OPERATION", first, names(Collective::ALL)),
            list("CAUSE", 0, names(Cause::ALL)),
        ]);
    }
    Header {
        map,
        prefix: map.config.name.to_uppercase(),
        words,
        codes,
    }
}

fn access(register: &Register) -> &'static str {
    match register.access {
        Access::Constant => "constant",
        Access::Read => "read",
        Access::ReadWrite => "read, write",
        Access::Write => "write",
    }
}

fn rdl_access(register: &Register) -> &'static str {
    match register.access {
        Access::Constant => "sw = r; hw = na;",
        Access::Read => "sw = r; hw = w;",
        Access::ReadWrite => "sw = rw; hw = r;",
        Access::Write => "sw = w; hw = r; swmod;",
    }
}

fn in_both_bases(value: u32) -> String {
    match value {
        0..10 => value.to_string(),
        _ => format!("{value} (0x{value:X})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference(config: &Config) -> String {
        render("ttp_core", config).unwrap()["registers.md"].clone()
    }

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
            let text = reference(&config);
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
        let text = reference(&Config::from_settings("10g", &["max_links=32"]).unwrap());
        for register in registers::all() {
            let row = format!("| 0x{:04X} | `{}` |", register.address, register.name);
            assert!(text.contains(&row), "{row}");
        }
        assert!(
            text.contains("`max_links` | constant | 32 | 32 (0x20) |"),
            "{text}"
        );
    }
}
