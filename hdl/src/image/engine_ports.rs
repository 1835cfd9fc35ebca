//! What a service has of the memory engine.

use crate::memory::axi::Axi;
use crate::memory::{CommandWord, CommandsIn, CompletionWord, CompletionsOut};
use crate::prelude::*;
use crate::stream::PacketsOut;

/// All its ports but `m_axi_mem`, which is the RAM's.
#[derive(LogicInterface, Default)]
pub struct EnginePorts<const W: usize, const K: usize> {
    pub s_axi_mem: Axi<W, K>,
    pub s_axis_command: CommandsIn,
    pub m_axis_completion: CompletionsOut,
    pub m_axis_message: PacketsOut<W, K>,
}

/// Commands, as a service sees them.
#[derive(LogicInterface, Default)]
pub struct CommandsOut {
    pub tdata: Signal<Out, CommandWord>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
}

/// Completions, as a service sees them.
#[derive(LogicInterface, Default)]
pub struct CompletionsIn {
    pub tdata: Signal<In, CompletionWord>,
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
}
