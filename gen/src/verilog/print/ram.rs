//! The memories, in the form that synthesis tools infer.

use rust_hdl_core::prelude::clog2;

use crate::verilog::Module;
use crate::verilog::tree::RamStyle;

const CLOCKED: &str = "\
A memory with one write port and one read port. A read takes one cycle.

The design never uses a word that it read while writing it, so no bypass logic is needed. To
check that in simulation, define the macro below: such a read then gives junk.";
const ASYNC: &str = "A memory with one write port, and one read port that needs no clock.";
const TWO_CLOCKS: &str = "\
A memory with a write port and a read port, each on its own clock. A read takes one cycle.

The design never uses a word that it read within a cycle of writing it. To check that in
simulation, define the macro below: such a read then gives junk.";

pub(crate) fn name(style: RamStyle, prefix: &str) -> String {
    match style {
        RamStyle::Any => format!("{prefix}_ram"),
        RamStyle::Block => format!("{prefix}_block_ram"),
        RamStyle::Async => format!("{prefix}_async_ram"),
        RamStyle::TwoClocks => format!("{prefix}_two_clock_ram"),
    }
}

pub(crate) fn module(style: RamStyle, prefix: &str) -> Module {
    let (doc, template, attributes) = match style {
        RamStyle::Any => (CLOCKED, include_str!("ram.v"), ""),
        RamStyle::Block => (CLOCKED, include_str!("ram.v"), r#", ram_style = "block""#),
        RamStyle::Async => (ASYNC, include_str!("async_ram.v"), ""),
        RamStyle::TwoClocks => (TWO_CLOCKS, include_str!("two_clock_ram.v"), ""),
    };
    let name = name(style, prefix);
    let text = template
        .replace("{name}", &name)
        .replace("{attributes}", attributes)
        .replace("{PREFIX}", &prefix.to_uppercase());
    let text = super::file(doc, &text);
    Module { name, text }
}

pub(super) fn parameters(depth: usize, width: usize) -> String {
    let address = clog2(depth).max(1);
    format!("#(.WIDTH({width}), .DEPTH({depth}), .ADDRESS_WIDTH({address})) ")
}
