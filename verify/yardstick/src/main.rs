//! `make yardstick`: the `10g` preset and LiteEth's UDP core, through one flow in one run.
//!
//! Its arguments are a Python that has LiteEth, the number of seeds, and a folder.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use ttpgen_fpga::{Options, synthesize};
use ttpgen_gen::Bundle;
use ttpgen_gen::verilog::{Design, Direction, Module, Port};
use ttpgen_spec::config::Config;
use ttpgen_tools::run;

#[derive(Deserialize)]
struct Generated {
    top: String,
    verilog: String,
    ports: Vec<GeneratedPort>,
}

#[derive(Deserialize)]
struct GeneratedPort {
    name: String,
    width: usize,
    is_input: bool,
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args());
    let [_, python, seeds, folder] = &arguments[..] else {
        bail!("usage: ttpgen-yardstick PYTHON SEEDS FOLDER");
    };
    let config = Config::default();
    let mut options = Options::new(config.clock_hz);
    options.seeds = Some(seeds.parse().context("SEEDS is a number from 1")?);
    for design in [Bundle::new(&config)?.design(), &liteeth(python)?] {
        let folder = Path::new(folder).join(&design.top);
        let report = synthesize(design, &options, &folder, |step| eprintln!("{step}"))?;
        println!("{report}");
    }
    Ok(())
}

fn liteeth(python: &str) -> Result<Design> {
    let printed = run(Command::new(python).args(["-c", include_str!("../liteeth_udp.py")]))?;
    let generated: Generated = serde_json::from_str(printed.lines().next().unwrap_or_default())?;
    let port = |port: GeneratedPort| Port {
        name: port.name,
        direction: match port.is_input {
            true => Direction::Input,
            false => Direction::Output,
        },
        width: port.width,
        doc: String::new(),
    };
    Ok(Design {
        modules: vec![Module {
            name: generated.top.clone(),
            text: generated.verilog,
        }],
        top: generated.top,
        ports: generated.ports.into_iter().map(port).collect(),
    })
}
