use super::gate::Ruling;
use super::types::Class;
use crate::build::several;
use crate::link::types::{ChannelSet, Charge, Cost, Credits};
use crate::prelude::*;

/// Tells CBFC what each payload costs a port, and when its credits are free again: when it has been
/// read, or at once if it is not stored.
///
/// Latency 1. Reset forgets the frame under way.
#[derive(Module, Default)]
pub struct Till {
    pub clock: Signal<In, Domain>,
    pub ruling: Signal<In, Ruling>,
    /// Both go with the frame's last beat.
    pub kind: Signal<In, Class>,
    pub cost: Signal<In, Cost>,
    pub lossless: Signal<In, ChannelSet>,
    /// `cost`, or 0 for a frame that is not charged. Combinational.
    pub charged: Signal<Out, Cost>,
    /// Its `vc` is the class of any frame.
    pub charge: Signal<Out, Charge>,
    /// The frame on `charge` has been stored.
    pub stored: Signal<In, Bit>,
    /// A frame has been read, which was charged so much.
    pub read: Signal<In, Charge>,
    pub returned: Vec<Signal<Out, Credits>>,
    bill: Reg<Charge>,
    freed: Vec<Reg<Cost>>,
    refund: Signal<Local, Cost>,
}

impl Till {
    pub fn new(vcs: usize) -> Self {
        Self {
            returned: several(vcs, |_| Signal::default()),
            freed: several(vcs, |_| Reg::default()),
            ..Self::default()
        }
    }
}

impl Logic for Till {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bill);
        self.bill.d.next.vc = bit_cast::<5, 2>(self.kind.val());
        self.bill.d.next.valid =
            self.ruling.val().priced && self.lossless.val().get_bit(self.kind.val().index());
        self.charged.next = 0.into();
        if self.ruling.val().priced && self.lossless.val().get_bit(self.kind.val().index()) {
            self.charged.next = self.cost.val();
        }
        self.bill.d.next.cost = self.charged.val();
        self.charge.next = self.bill.q.val();

        for vc in 0..self.freed.len() {
            clock!(self, clock, freed[vc]);
            self.refund.next = 0.into();
            if !self.stored.val() && self.bill.q.val().vc.index() == vc {
                self.refund.next = self.bill.q.val().cost;
            }
            self.freed[vc].d.next = self.refund.val();
            if self.read.val().valid && self.read.val().vc.index() == vc {
                self.freed[vc].d.next = self.refund.val() + self.read.val().cost;
            }
            self.returned[vc].next = bit_cast::<15, 10>(self.freed[vc].q.val());
        }
    }
}
