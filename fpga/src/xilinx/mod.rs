//! Area and logic depth on UltraScale+, from Yosys alone. Nothing is placed, so there is no clock rate.

mod depth;
mod netlist;
mod report;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use ttpgen_gen::verilog::Design;
use ttpgen_tools::{Tool, run_logged};

use crate::flow::{REPORT, write_json};
use crate::sources;
use netlist::{Module, Role};
pub use report::{DeepPath, MemoryArea, XilinxReport};

pub(crate) const NETLIST: &str = "netlist.json";

/// Maps `design` with `synth_xilinx`. Sources, the log and the report stay in `dir`.
pub fn synthesize_xilinx(
    design: &Design,
    dir: &Path,
    progress: impl Fn(&str),
) -> Result<XilinxReport> {
    let yosys = Tool::Yosys.find()?;
    sources::write(design, false, dir)?;
    // An earlier run's report must not pass for this one's, should this one fail.
    fs::remove_file(dir.join(REPORT)).ok();
    progress(&format!(
        "Synthesizing {} with Yosys {}",
        design.top,
        yosys.version()
    ));
    run_logged(
        yosys.command().current_dir(dir).arg(sources::XILINX_SCRIPT),
        &dir.join("yosys.log"),
    )?;

    let module = Module::read(&dir.join(NETLIST), &design.top)?;
    let count = |role| module.cells().filter(|cell| cell.role == role).count();
    let memories = memories(&module);
    let logic_luts = count(Role::Lut);
    let ram_luts = memories.iter().map(|memory| memory.luts).sum();
    let report = XilinxReport {
        top: design.top.clone(),
        family: "UltraScale+",
        luts: logic_luts + ram_luts,
        logic_luts,
        ram_luts,
        carry_cells: count(Role::Carry),
        flip_flops: count(Role::FlipFlop),
        block_rams: (memories.iter()).fold(0.0, |sum, memory| sum + memory.block_rams),
        yosys: yosys.version().to_owned(),
        deepest_paths: depth::deepest_paths(&module),
        memories,
    };
    write_json(&dir.join(REPORT), &report)?;
    Ok(report)
}

/// Those that take the most LUTs come first.
fn memories(module: &Module) -> Vec<MemoryArea> {
    let mut sizes = BTreeMap::<_, (usize, usize)>::new();
    for cell in module.cells() {
        match cell.role {
            Role::LutRam { luts } => sizes.entry(cell.name()).or_default().0 += luts,
            Role::BlockRam { halves } => sizes.entry(cell.name()).or_default().1 += halves,
            Role::Lut | Role::Carry | Role::Multiplexer | Role::FlipFlop => {}
        }
    }
    let mut sizes: Vec<_> = sizes.into_iter().collect();
    sizes.sort_by_key(|&(_, size)| Reverse(size));
    let area = |(name, (luts, halves)): (&str, (usize, usize))| MemoryArea {
        name: name.to_owned(),
        luts,
        block_rams: halves as f64 / 2.0,
    };
    sizes.into_iter().map(area).collect()
}
