use super::types::{Outbound, Received, Sent};
use crate::build::several;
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
    pub s_axis_vc: Vec<Received<W, K>>,
    /// Packets to send. `tdest`, read on the first beat, is the peer's node.
    pub m_axis_vc: Vec<Sent<W, K>>,
    turn: Vec<Skid<Outbound<W, K>>>,
}

impl<const W: usize, const K: usize> Echo<W, K> {
    pub fn new(vcs: usize) -> Self {
        Self {
            s_axis_vc: several(vcs, |_| Received::default()),
            m_axis_vc: several(vcs, |_| Sent::default()),
            turn: several(vcs, |_| Skid::new(&Widths::default())),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Echo<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        for vc in 0..self.turn.len() {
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
    }
}
