//! The area of each module, from a synthesis that keeps the hierarchy.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::flow::read_json;

/// LUT4s in each cell that has any, as nextpnr counts them.
const LUTS_IN: [(&str, usize); 3] = [("LUT4", 1), ("CCU2C", 2), ("TRELLIS_DPR16X4", 6)];

/// What all instances of a module take, without the modules inside it. Nothing is optimised across
/// its ports, so the modules add up to more than the design.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModuleArea {
    /// The module.
    pub name: String,
    /// How often the design holds it.
    pub instances: usize,
    /// LUT4s, with carry and LUT RAM.
    pub luts: usize,
    /// Flip-flops.
    pub flip_flops: usize,
    /// 18 kbit block RAMs.
    pub block_rams: usize,
}

#[derive(Deserialize)]
struct Statistics {
    modules: BTreeMap<String, Cells>,
}

#[derive(Deserialize)]
struct Cells {
    #[serde(default)]
    num_cells_by_type: BTreeMap<String, usize>,
}

impl Statistics {
    fn count(&self, module: &str, cell: &str) -> usize {
        let cells = self.modules.get(&format!("\\{module}"));
        cells
            .and_then(|cells| cells.num_cells_by_type.get(cell).copied())
            .unwrap_or(0)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.modules
            .keys()
            .map(|name| name.trim_start_matches('\\'))
    }

    fn instances(&self, module: &str, top: &str) -> usize {
        let inside = |parent| match self.count(parent, module) {
            0 => 0,
            each => each * self.instances(parent, top),
        };
        usize::from(module == top) + self.names().map(inside).sum::<usize>()
    }
}

/// Reads Yosys's `stat -json`, and lists the largest module first.
pub(crate) fn read(path: &Path, top: &str) -> Result<Vec<ModuleArea>> {
    let statistics: Statistics = read_json(path)?;
    let area = |name: &str| {
        let instances = statistics.instances(name, top);
        let total = |cell| instances * statistics.count(name, cell);
        ModuleArea {
            name: name.to_owned(),
            instances,
            luts: LUTS_IN.iter().map(|&(cell, luts)| luts * total(cell)).sum(),
            flip_flops: total("TRELLIS_FF"),
            block_rams: total("DP16KD"),
        }
    };
    let mut modules: Vec<_> = statistics.names().map(area).collect();
    modules.sort_by_key(|module| Reverse(module.luts));
    Ok(modules)
}
