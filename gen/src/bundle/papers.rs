//! The files of a bundle that are for people to read.

use anyhow::Result;
use askama::Template;
use ttpgen_spec::config::{Config, Unit};

use super::{Files, registers};
use crate::verilog::{Design, Direction};

const VERSION: &str = env!("CARGO_PKG_VERSION");

struct Port<'a> {
    name: &'a str,
    direction: &'static str,
    width: usize,
    /// `[7:0]`, or nothing for a single bit.
    range: String,
    /// The signals of a bus share a description, which only the first one shows.
    doc: String,
}

#[derive(Template)]
#[template(path = "README.md", escape = "none")]
struct Readme<'a> {
    top: &'a str,
    config: &'a Config,
    ports: &'a [Port<'a>],
}

#[derive(Template)]
#[template(path = "instance.vh", escape = "none")]
struct Instance<'a> {
    top: &'a str,
    prefix: &'a str,
    ports: &'a [Port<'a>],
    longest_name: usize,
}

pub fn render(design: &Design, config: &Config) -> Result<Files> {
    let top = &design.top;
    let ports = &ports(design);
    let instance = Instance {
        top,
        prefix: &config.name,
        ports,
        longest_name: ports.iter().map(|port| port.name.len()).max().unwrap_or(0),
    };
    let resolved = format!(
        "# Every key of {top}, as ttpgen {VERSION} resolved it.\n{}",
        config.to_toml()
    );
    Ok(Files::from([
        (
            "README.md".to_owned(),
            Readme { top, config, ports }.render()?,
        ),
        (format!("{top}_instance.vh"), instance.render()?),
        ("registers.md".to_owned(), registers::render(top, config)?),
        (format!("{top}.toml"), resolved),
        (
            "LICENSE-APACHE".to_owned(),
            include_str!("../../LICENSE-APACHE").to_owned(),
        ),
        (
            "LICENSE-MIT".to_owned(),
            include_str!("../../LICENSE-MIT").to_owned(),
        ),
    ]))
}

fn ports(design: &Design) -> Vec<Port<'_>> {
    let mut last_doc = "";
    (design.ports.iter())
        .map(|port| Port {
            name: &port.name,
            direction: match port.direction {
                Direction::Input => "in",
                Direction::Output => "out",
            },
            width: port.width,
            range: match port.width {
                1 => String::new(),
                width => format!("[{}:0]", width - 1),
            },
            doc: match std::mem::replace(&mut last_doc, &port.doc) {
                repeated if repeated == port.doc => String::new(),
                _ => port.doc.split_whitespace().collect::<Vec<_>>().join(" "),
            },
        })
        .collect()
}
