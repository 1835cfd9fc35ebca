//! The top module: wiring between the pins, the vendor's primitives, the image and the service.

use anyhow::Result;
use askama::Template;
use ttpgen_gen::verilog::{Design, Direction, Module, Port};
use ttpgen_spec::config::Config;

use super::clocks::{self, Clock, Pll};
use crate::{Board, Phy, Reference};

#[derive(Template)]
#[template(path = "board.v", escape = "none")]
struct Top<'a> {
    name: &'a str,
    board: &'a Board,
    ports: &'a [Port],
    plls: &'a [Pll],
    image: &'a Design,
    service: &'a Design,
}

#[derive(Template)]
#[template(path = "reset.v", escape = "none")]
struct Reset<'a> {
    name: &'a str,
}

#[derive(Template)]
#[template(path = "serdes.v", escape = "none")]
struct Serdes<'a> {
    name: &'a str,
    extref: bool,
}

/// The whole design, and every clock in it.
pub fn assemble(
    board: &Board,
    config: &Config,
    image: Design,
    service: Design,
) -> Result<(Design, Vec<Clock>)> {
    let name = &config.name;
    let mac = |net| Clock {
        net,
        hz: board.phy.mac_hz(),
    };
    let oscillator = Clock {
        net: "clk",
        hz: board.clock_hz,
    };
    let mut made = vec![Clock {
        net: "core_clk",
        hz: config.clock_hz,
    }];
    made.extend(board.phy.needs_pll().then(|| mac("mac_reference")));
    let plls = clocks::plan(oscillator, &made)?;
    let mut received = match board.phy {
        Phy::Rgmii(_) => vec!["rgmii_rxc"],
        Phy::Xaui(_) => vec![
            "mac_clk",
            "lane0_clk",
            "lane1_clk",
            "lane2_clk",
            "lane3_clk",
        ],
    };
    received.extend((board.phy == Phy::Xaui(Reference::Pin)).then_some("reference_clk"));
    let clocks = [
        vec![oscillator],
        made,
        received.into_iter().map(mac).collect(),
    ]
    .concat();

    let ports = ports_of(board);
    let text = Top {
        name,
        board,
        ports: &ports,
        plls: &plls,
        image: &image,
        service: &service,
    }
    .render()?;
    let top = format!("{name}_board");
    let mut modules = [image.modules, service.modules].concat();
    modules.push(Module {
        name: format!("{name}_board_reset"),
        text: Reset { name }.render()?,
    });
    if let Phy::Xaui(reference) = board.phy {
        let extref = reference == Reference::Extref1;
        modules.push(Module {
            name: format!("{name}_serdes"),
            text: Serdes { name, extref }.render()?,
        });
    }
    modules.push(Module {
        name: top.clone(),
        text,
    });
    Ok((
        Design {
            top,
            modules,
            ports,
        },
        clocks,
    ))
}

fn ports_of(board: &Board) -> Vec<Port> {
    let ports = board.pins.chunk_by(|a, b| a.port == b.port);
    ports
        .map(|pins| Port {
            name: pins[0].port.to_owned(),
            direction: pins[0].direction,
            width: pins.len(),
            doc: String::new(),
        })
        .collect()
}

fn range(port: &Port) -> String {
    match port.width {
        1 => String::new(),
        width => format!("[{}:0] ", width - 1),
    }
}

/// The wire on a port of the image.
fn image_wire(port: &Port) -> String {
    match port.name.as_str() {
        name @ ("clk" | "rst") => format!("core_{name}"),
        name if name.ends_with("_clk") || name.ends_with("_rst") => name.to_owned(),
        name => format!("image_{}", name.trim_start_matches("engine0_")),
    }
}

/// The service takes what the image gives, and the reverse.
fn service_wire(port: &Port) -> String {
    match port.name.split_once("_axi") {
        Some(("s", rest)) => format!("image_m_axi{rest}"),
        Some((_, rest)) => format!("image_s_axi{rest}"),
        None => image_wire(port),
    }
}
