//! What Yosys makes of a core on UltraScale+. These figures are synthesized, and nothing is routed.

use anyhow::{Context, Result};
use ttpgen_fpga::{XilinxReport, synthesize_xilinx};
use ttpgen_gen::Bundle;
use ttpgen_spec::config::Config;

use super::row::{Goal, Row};
use super::{choose, side_by_side};
use crate::progress;

const FEW_LINKS: usize = 16;
/// The goal for growth is set up to this many.
const MANY_LINKS: usize = 512;
const MOST_GROWTH_PERCENT: f64 = 25.0;
const BLOCK_RAM_BITS: usize = 36 * 1024;

pub(super) fn rows(cores: &[(String, Config)]) -> Result<Vec<Row>> {
    let _spinner = progress::spinner("Synthesizing for UltraScale+");
    let cores = choose(cores, |name, _| ["25g", "dojo"].contains(&name));
    Ok(side_by_side(&cores, |(name, config)| measure(name, config))?.concat())
}

fn measure(core: &str, config: &Config) -> Result<Vec<Row>> {
    let mut configs = vec![config.clone()];
    if config.link_sets() > 1 {
        configs.push(config.clone());
        configs[1].max_links = FEW_LINKS;
    }
    let reports = side_by_side(&configs, synthesize)?;
    let report = &reports[0];
    let path = report.deepest_paths.first().context("there is no logic")?;
    let buffers = (8 * config.estimate().buffer_bytes).div_ceil(BLOCK_RAM_BITS);
    let row =
        |name, value, unit, goal| Row::new(format!("{core}/xilinx-{name}"), value, unit, goal);
    let mut rows = vec![
        row("luts", report.luts as f64, "LUTs", None).note(format!(
            "{} as logic and {} as RAM, by Yosys {}",
            report.logic_luts, report.ram_luts, report.yosys
        )),
        row("flip-flops", report.flip_flops as f64, "flip-flops", None),
        row(
            "block-rams",
            report.block_rams,
            "of 36 kbit",
            Some(Goal::AtLeast(buffers as f64)),
        )
        .note("with fewer, the buffers would not be in block RAM"),
        row("depth", path.levels as f64, "LUTs", None).note(format!(
            "and {} carry cells, from {} to {}",
            path.carry_cells, path.from, path.to
        )),
    ];
    if let Some(few) = reports.get(1) {
        let links = config.max_links;
        let goal = (links <= MANY_LINKS).then_some(Goal::AtMost(MOST_GROWTH_PERCENT));
        let growth = |name, count: fn(&XilinxReport) -> usize| {
            let (from, to) = (count(few), count(report));
            row(name, 100.0 * (to as f64 / from as f64 - 1.0), "%", goal).note(format!(
                "from {from} with {FEW_LINKS} links to {to} with {links}"
            ))
        };
        rows.push(growth("lut-growth", |report| report.luts));
        rows.push(growth("flip-flop-growth", |report| report.flip_flops));
    }
    Ok(rows)
}

fn synthesize(config: &Config) -> Result<XilinxReport> {
    let folder = tempfile::tempdir().context("cannot make a scratch folder")?;
    synthesize_xilinx(Bundle::new(config)?.design(), folder.path(), |_| ())
}
