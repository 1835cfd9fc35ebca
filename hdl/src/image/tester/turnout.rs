use crate::image::types::{Outbound, Received, Sent};
use crate::prelude::*;
use crate::stream::{PacketsIn, PacketsOut, Sink, Skid};

/// Gives one VC of the core to the service or to the tester, and changes over between packets.
///
/// The tester gets the way in first, so a service that passes packets through can finish the one
/// that it has begun. The way out takes a cycle, and the way in none. Reset gives both to the
/// service.
#[derive(Module, Default)]
pub struct Turnout<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub wanted: Signal<In, Bit>,
    /// The tester has the way in.
    pub listening: Signal<Out, Bit>,
    /// It has the way out.
    pub speaking: Signal<Out, Bit>,
    pub from_core: Received<W, K>,
    pub to_service: PacketsOut<W, K>,
    pub from_service: PacketsIn<W, K>,
    pub from_tester: Sink<Outbound<W, K>>,
    pub to_core: Sent<W, K>,
    exit: Skid<Outbound<W, K>>,
    inward: Reg<Bit>,
    outward: Reg<Bit>,
    /// A packet is part of the way through, or on offer.
    receiving: Reg<Bit>,
    sending: Reg<Bit>,
}

impl<const W: usize, const K: usize> Turnout<W, K> {
    pub fn new() -> Self {
        Self {
            exit: Skid::new(&Widths::default()),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Turnout<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, inward, outward, receiving, sending);
        clock!(self, clock, exit);
        self.listening.next = self.inward.q.val();
        self.speaking.next = self.outward.q.val();

        self.to_service.tdata.next = self.from_core.tdata.val();
        self.to_service.tkeep.next = self.from_core.tkeep.val();
        self.to_service.tlast.next = self.from_core.tlast.val();
        self.to_service.tid.next = self.from_core.tid.val();
        self.to_service.tuser.next = self.from_core.tuser.val();
        self.to_service.tvalid.next = self.from_core.tvalid.val() && !self.inward.q.val();
        self.from_core.tready.next = self.to_service.tready.val() || self.inward.q.val();
        if self.from_core.tvalid.val() {
            self.receiving.d.next = !(self.from_core.tready.val() && self.from_core.tlast.val());
        }
        if !self.receiving.d.val() {
            self.inward.d.next = self.wanted.val();
        }

        self.from_tester.ready.next = self.exit.sink.ready.val() && self.outward.q.val();
        self.from_service.tready.next = self.exit.sink.ready.val() && !self.outward.q.val();
        if self.outward.q.val() {
            self.exit.sink.data.next = self.from_tester.data.val();
            self.exit.sink.valid.next = self.from_tester.valid.val();
        } else {
            self.exit.sink.data.next.data = self.from_service.tdata.val();
            self.exit.sink.data.next.keep = self.from_service.tkeep.val();
            self.exit.sink.data.next.last = self.from_service.tlast.val();
            self.exit.sink.data.next.node = self.from_service.tdest.val();
            self.exit.sink.valid.next = self.from_service.tvalid.val();
        }
        if self.exit.sink.valid.val() {
            self.sending.d.next = !(self.exit.sink.ready.val() && self.exit.sink.data.val().last);
        }
        if !self.sending.d.val() {
            self.outward.d.next = self.wanted.val() && self.inward.q.val();
        }
        self.to_core.tdata.next = self.exit.source.data.val().data;
        self.to_core.tkeep.next = self.exit.source.data.val().keep;
        self.to_core.tlast.next = self.exit.source.data.val().last;
        self.to_core.tdest.next = self.exit.source.data.val().node;
        self.to_core.tvalid.next = self.exit.source.valid.val();
        self.exit.source.ready.next = self.to_core.tready.val();
    }
}
