//! The XAUI PCS, the SerDes's reset sequence and the board that has them, as emitted Verilog.

mod bench;
mod board;
mod clocks;
mod code;
mod idles;
mod lanes;
mod pair;
mod serdes;
mod starter;

use ttpgen_gen::verilog::emit;
use ttpgen_hdl::prelude::Block;
use ttpgen_sim::harness::PartModel;

const PREFIX: &str = "ttp";

fn compile(top: &dyn Block) -> PartModel {
    PartModel::new(&emit(top, PREFIX).unwrap(), PREFIX).unwrap()
}

/// Frames of these lengths, each with other bytes.
fn frames(lengths: impl IntoIterator<Item = usize>) -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(1);
    let frame = |length| (0..length).map(|_| random.u8(..)).collect();
    lengths.into_iter().map(frame).collect()
}
