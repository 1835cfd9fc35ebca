//! What the tools read: the design, its registered wrapper and the Yosys scripts.

use std::path::Path;

use anyhow::{Result, ensure};
use askama::Template;
use ttpgen_gen::verilog::{Design, Direction};
use ttpgen_gen::{Files, InTheWay, write_folder};

pub const SYNTH_SCRIPT: &str = "sources/synth.ys";
pub const XILINX_SCRIPT: &str = "sources/xilinx.ys";

pub const MODULES_SCRIPT: &str = "sources/modules.ys";
pub const MODULE_CELLS: &str = "yosys-modules.json";

struct Port<'a> {
    name: &'a str,
    width: usize,
    is_input: bool,
}

#[derive(Template)]
#[template(path = "registered.v", escape = "none")]
struct Wrapper<'a> {
    design: &'a Design,
    top: &'a str,
    clocks: &'a [&'a str],
    ports: &'a [Port<'a>],
}

#[derive(Template)]
#[template(path = "synth.ys", escape = "none")]
struct SynthScript<'a> {
    design: &'a Design,
    top: &'a str,
    narrow_luts: bool,
}

#[derive(Template)]
#[template(path = "modules.ys", escape = "none")]
struct ModulesScript<'a> {
    design: &'a Design,
}

#[derive(Template)]
#[template(path = "xilinx.ys", escape = "none")]
struct XilinxScript<'a> {
    design: &'a Design,
}

/// Fills `dir/sources`, and returns the number of flip-flops that the wrapper adds.
pub fn write(design: &Design, narrow_luts: bool, dir: &Path) -> Result<usize> {
    let names = design.ports.iter().map(|port| port.name.as_str());
    let clocks: Vec<_> = names
        .filter(|name| *name == "clk" || name.ends_with("_clk"))
        .collect();
    let ports: Vec<_> = (design.ports.iter())
        .filter(|port| !clocks.contains(&port.name.as_str()))
        .map(|port| Port {
            name: &port.name,
            width: port.width,
            is_input: port.direction == Direction::Input,
        })
        .collect();
    ensure!(
        clocks.contains(&"clk"),
        "{} has no port named clk",
        design.top
    );

    let top = &format!("{}_registered", design.top);
    let script = SynthScript {
        design,
        top,
        narrow_luts,
    };
    let mut files: Files = (design.modules.iter())
        .map(|module| (format!("{}.v", module.name), module.text.clone()))
        .collect();
    files.extend([
        (
            format!("{top}.v"),
            Wrapper {
                design,
                top,
                clocks: &clocks,
                ports: &ports,
            }
            .render()?,
        ),
        ("synth.ys".to_owned(), script.render()?),
        ("modules.ys".to_owned(), ModulesScript { design }.render()?),
        ("xilinx.ys".to_owned(), XilinxScript { design }.render()?),
    ]);
    write_folder(&dir.join("sources"), &files, InTheWay::Refuse)?;
    Ok(ports.iter().map(|port| port.width).sum())
}
