use std::ops::Range;

use ttpgen_spec::config::Config;

use super::engine_ports::{CommandsOut, CompletionsIn};
use super::types::{Outbound, Received, Sent};
use crate::build::user_ports;
use crate::memory::axi::AxiManager;
use crate::prelude::*;
use crate::stream::Skid;

/// Returns each piece, as a packet, to its sender on its VC.
///
/// Latency 1, a beat a cycle on every VC. Reset drops what it holds.
#[derive(Module, Default)]
pub struct Echo<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// Packets received. `tid` is the sender's node. `tuser[0]`: more pieces follow.
    /// `tuser[1]`: the first packet of a link's life.
    pub s_axis_vc: Vec<Maybe<Received<W, K>>>,
    /// Packets to send. `tdest`, read on the first beat, is the peer's node.
    pub m_axis_vc: Vec<Maybe<Sent<W, K>>>,
    /// Loads and stores, through the windows. The echo makes none.
    pub m_axi_mem: Maybe<AxiManager<W, K>>,
    /// RDMA commands, likewise.
    pub m_axis_command: Maybe<CommandsOut>,
    /// Their completions, and arrivals. The echo drops them.
    pub s_axis_completion: Maybe<CompletionsIn>,
    /// Messages, likewise.
    pub s_axis_message: Maybe<Received<W, K>>,
    turn: Vec<Maybe<Skid<Outbound<W, K>>>>,
    _user_vcs: Range<usize>,
    _engines: usize,
}

impl<const W: usize, const K: usize> Echo<W, K> {
    pub fn new(config: &Config) -> Self {
        let mut turns = user_ports::<Skid<_>>(config);
        (turns.iter_mut()).for_each(|turn| **turn = Skid::new(&Widths::default()));
        Self {
            s_axis_vc: user_ports(config),
            m_axis_vc: user_ports(config),
            m_axi_mem: Maybe::new(config.memory_enabled),
            m_axis_command: Maybe::new(config.memory_enabled),
            s_axis_completion: Maybe::new(config.memory_enabled),
            s_axis_message: Maybe::new(config.memory_enabled),
            turn: turns,
            _user_vcs: config.user_vcs(),
            _engines: config.memory_enabled.into(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Echo<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        for vc in self._user_vcs.start..self._user_vcs.end {
            clock!(self, clock, turn[vc]);
            self.turn[vc].sink.data.next.data = self.s_axis_vc[vc].tdata.val();
            self.turn[vc].sink.data.next.keep = self.s_axis_vc[vc].tkeep.val();
            self.turn[vc].sink.data.next.last = self.s_axis_vc[vc].tlast.val();
            self.turn[vc].sink.data.next.node = self.s_axis_vc[vc].tid.val();
            self.turn[vc].sink.valid.next = self.s_axis_vc[vc].tvalid.val();
            self.s_axis_vc[vc].tready.next = self.turn[vc].sink.ready.val();

            self.m_axis_vc[vc].tdata.next = self.turn[vc].source.data.val().data;
            self.m_axis_vc[vc].tkeep.next = self.turn[vc].source.data.val().keep;
            self.m_axis_vc[vc].tlast.next = self.turn[vc].source.data.val().last;
            self.m_axis_vc[vc].tdest.next = self.turn[vc].source.data.val().node;
            self.m_axis_vc[vc].tvalid.next = self.turn[vc].source.valid.val();
            self.turn[vc].source.ready.next = self.m_axis_vc[vc].tready.val();
        }

        for _only in 0..self._engines {
            self.m_axi_mem.awid.next = 0.into();
            self.m_axi_mem.awaddr.next = 0.into();
            self.m_axi_mem.awlen.next = 0.into();
            self.m_axi_mem.awsize.next = 0.into();
            self.m_axi_mem.awburst.next = 0.into();
            self.m_axi_mem.awvalid.next = false;
            self.m_axi_mem.wdata.next = 0.into();
            self.m_axi_mem.wstrb.next = 0.into();
            self.m_axi_mem.wlast.next = false;
            self.m_axi_mem.wvalid.next = false;
            self.m_axi_mem.bready.next = true;
            self.m_axi_mem.arid.next = 0.into();
            self.m_axi_mem.araddr.next = 0.into();
            self.m_axi_mem.arlen.next = 0.into();
            self.m_axi_mem.arsize.next = 0.into();
            self.m_axi_mem.arburst.next = 0.into();
            self.m_axi_mem.arvalid.next = false;
            self.m_axi_mem.rready.next = true;
            self.m_axis_command.tdata.next = 0.into();
            self.m_axis_command.tvalid.next = false;
            self.s_axis_completion.tready.next = true;
            self.s_axis_message.tready.next = true;
        }
    }
}
