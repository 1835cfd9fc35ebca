//! The MAC, the PCS and the `ue` carrier, as emitted Verilog.

mod bench;
mod carrier;
mod cocotb;
mod cocotb_runner;
mod faults;
mod frames;
mod pcs;
mod vectors;
mod xgmii;

use std::sync::LazyLock;

use ttpgen_gen::verilog::{Design, emit};
use ttpgen_hdl::prelude::Block;
use ttpgen_sim::harness::{Part, PartModel};
use ttpgen_spec::config::Config;

const PREFIX: &str = "ttp";

type Model = LazyLock<PartModel>;

static MAC: Model = LazyLock::new(|| compile(&*ttpgen_hdl::mac()));
static PCS: Model = LazyLock::new(|| compile(&*ttpgen_hdl::pcs()));
static CARRIER: Model = LazyLock::new(|| compile(&*ttpgen_hdl::ue_carrier(&Config::default())));

fn design(top: &dyn Block) -> Design {
    emit(top, PREFIX).unwrap()
}

fn compile(top: &dyn Block) -> PartModel {
    PartModel::new(&design(top), PREFIX).unwrap()
}

/// An instance just out of reset, whose XGMII input (`rx` or `tx`) is idle.
fn start(model: &Model, input: &str, seed: u64) -> Part {
    let part = model.power_up(seed).unwrap();
    xgmii::IDLES.drive(&part, input);
    part.reset();
    part
}
