//! The figures of a mapping to UltraScale+, and how they are printed.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

/// What a design takes of a Xilinx part, by Yosys's count.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct XilinxReport {
    /// The top module.
    pub top: String,
    /// The family of parts.
    pub family: &'static str,
    /// LUTs of six inputs, as logic and as RAM. No two functions share one.
    pub luts: usize,
    /// Those of `luts` that are logic.
    pub logic_luts: usize,
    /// Those of `luts` that are RAM or shift registers.
    pub ram_luts: usize,
    /// Cells of carry chains.
    pub carry_cells: usize,
    /// Flip-flops.
    pub flip_flops: usize,
    /// 36 kbit block RAMs. One of 18 kbit counts as a half.
    pub block_rams: f64,
    /// The version of Yosys.
    pub yosys: String,
    /// The paths through the most LUTs, deepest first.
    pub deepest_paths: Vec<DeepPath>,
    /// Where `ram_luts` and `block_rams` go.
    pub memories: Vec<MemoryArea>,
}

/// The logic between two registers, memories or ports.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeepPath {
    /// The LUTs on it. Reading a LUT RAM counts as one.
    pub levels: usize,
    /// The carry cells on it.
    pub carry_cells: usize,
    /// Where it starts.
    pub from: String,
    /// Where it ends.
    pub to: String,
}

/// What a memory was made of.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MemoryArea {
    /// The memory.
    pub name: String,
    /// LUTs as RAM.
    pub luts: usize,
    /// 36 kbit block RAMs.
    pub block_rams: f64,
}

impl Display for XilinxReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{} on {} (Yosys {})", self.top, self.family, self.yosys)?;
        writeln!(f, "  Fmax        not routed")?;
        writeln!(
            f,
            "  LUTs        {}, of which {} logic and {} RAM",
            self.luts, self.logic_luts, self.ram_luts
        )?;
        writeln!(f, "  Carry cells {}", self.carry_cells)?;
        writeln!(f, "  Flip-flops  {}", self.flip_flops)?;
        writeln!(f, "  Block RAMs  {} of 36 kbit", self.block_rams)?;
        if !self.memories.is_empty() {
            writeln!(f, "\nMemories:\n    LUTs  Block RAMs  Name")?;
        }
        for memory in &self.memories {
            let (luts, block_rams) = (memory.luts, memory.block_rams);
            writeln!(f, "  {luts:>6}  {block_rams:>10}  {}", memory.name)?;
        }
        writeln!(f, "\nDeepest paths:\n    LUTs  Carry cells  Path")?;
        self.deepest_paths.iter().try_for_each(|path| {
            let (levels, carry_cells) = (path.levels, path.carry_cells);
            writeln!(
                f,
                "  {levels:>6}  {carry_cells:>11}  {} to {}",
                path.from, path.to
            )
        })
    }
}
