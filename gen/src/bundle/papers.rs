//! The files of a bundle that say what it is and how to use it.

use anyhow::Result;
use askama::Template;
use ttpgen_spec::config::{Carrier, Config, Top, Unit};

use super::{Files, constraints, file_list, has_frames};
use crate::verilog::{Design, Direction};

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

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
    /// The module that `config.top` names: `top`, or the core inside it.
    inner: &'a str,
    config: &'a Config,
    ports: &'a [Port<'a>],
    /// The MAC and the PCS have none, and nor do they have timers.
    has_registers: bool,
    has_crossings: bool,
}

#[derive(Template)]
#[template(path = "instance.vh", escape = "none")]
struct Instance<'a> {
    top: &'a str,
    prefix: &'a str,
    ports: &'a [Port<'a>],
    longest_name: usize,
}

#[derive(Template)]
#[template(path = "fusesoc.core", escape = "none")]
struct FuseSocCore<'a> {
    top: &'a str,
    config: &'a Config,
    files: Vec<String>,
    has_crossings: bool,
}

/// The name and the text of the instantiation template.
pub fn instance(design: &Design, config: &Config) -> Result<(String, String)> {
    let top = &design.top;
    let ports = &ports(design);
    let instance = Instance {
        top,
        prefix: &config.name,
        ports,
        longest_name: ports.iter().map(|port| port.name.len()).max().unwrap_or(0),
    };
    Ok((format!("{top}_instance.vh"), instance.render()?))
}

/// The other papers. `inner` is the module that `config.top` names.
pub fn render(design: &Design, inner: &str, config: &Config) -> Result<Files> {
    let top = &design.top;
    let resolved = format!(
        "# Every key of {inner}, as ttpgen {VERSION} resolved it.\n{}",
        config.to_toml()
    );
    let has_registers = !ttpgen_spec::registers::of(config).is_empty();
    let readme = Readme {
        top,
        inner,
        config,
        ports: &ports(design),
        has_registers,
        has_crossings: constraints::Crossings::of(config).is_some(),
    };
    let core = FuseSocCore {
        top,
        config,
        files: file_list(design),
        has_crossings: readme.has_crossings,
    };
    let files = Files::from([
        (format!("{top}.core"), core.render()?),
        ("README.md".to_owned(), readme.render()?),
        (format!("{inner}.toml"), resolved),
        (
            "LICENSE-APACHE".to_owned(),
            include_str!("../../LICENSE-APACHE").to_owned(),
        ),
        (
            "LICENSE-MIT".to_owned(),
            include_str!("../../LICENSE-MIT").to_owned(),
        ),
    ]);
    Ok(files)
}

fn purpose(config: &Config) -> String {
    let layer = match (config.link_llr, config.link_cbfc) {
        (true, true) => "link-level retry and credit-based flow control",
        (true, false) => "link-level retry",
        (false, _) => "credit-based flow control",
    };
    let protocol = match config.is_compact() {
        true => "TTPoE with ttpgen's compact header",
        false => "TTPoE",
    };
    let transport = match config.memory_enabled {
        true => format!("A reliable Ethernet transport ({protocol}) with remote memory"),
        false => format!("A reliable Ethernet transport ({protocol})"),
    };
    match config.top {
        Top::Core if config.has_link_layer() => format!("{transport}, over {layer}."),
        Top::Core => format!("{transport}."),
        Top::Link => format!("A link layer for any Ethernet frames, with {layer}."),
        Top::Switch => format!("A switch of {} ports, with {layer} on each.", config.ports),
        Top::Mac => "A 10G Ethernet MAC on 64-bit XGMII.".to_owned(),
        Top::Pcs => "A 64b/66b PCS, between XGMII and a transceiver with a gearbox.".to_owned(),
        Top::MacPcs => "A 10G Ethernet MAC and its 64b/66b PCS.".to_owned(),
    }
}

fn wiring(config: &Config) -> &'static str {
    match config.link_carrier {
        Carrier::Framed if config.is_multiport() => {
            "Connect each `m_axis_macN`, `s_axis_macN` and `mac_downN` to an Ethernet MAC that passes frames for any address"
        }
        Carrier::Framed if config.is_fabric() => {
            "Connect `m_axis_mac`, `s_axis_mac` and `mac_down` to an Ethernet MAC that passes frames for any address"
        }
        Carrier::Framed => "Connect `m_axis_mac` and `s_axis_mac` to an Ethernet MAC",
        Carrier::Ue => "Connect the `xgmii` ports to a stateless PCS, such as `top = \"pcs\"`",
    }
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
