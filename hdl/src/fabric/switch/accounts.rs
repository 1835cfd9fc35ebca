use super::gate::Ruling;
use super::types::*;
use crate::build::{Shift, constant, several};
use crate::link::types::{ChannelSet, Charge, Cost, Credits};
use crate::prelude::*;

/// Keeps count of the cells that each class holds at an input, and of the credits of its payloads.
///
/// A frame is charged a cycle after its ruling, and shows in `roomy` after three. Its credits go back
/// when it has been read, or at once if it is not stored. Reset clears the counts.
#[derive(Module, Default)]
pub struct Accounts {
    pub clock: Signal<In, Domain>,
    pub ruling: Signal<In, Ruling>,
    pub kind: Signal<In, Class>,
    pub cost: Signal<In, Cost>,
    pub lossless: Signal<In, ChannelSet>,
    /// `cost`, or 0 for a frame that is not charged.
    pub charged: Signal<Out, Cost>,
    pub charge: Signal<Out, Charge>,
    /// The frame that was ruled on in the last cycle has been stored.
    pub stored: Signal<In, Bit>,
    pub leaving: Signal<In, Movement>,
    pub returned: Vec<Signal<Out, Credits>>,
    pub roomy: Signal<Out, ClassSet>,
    bill: Reg<Charge>,
    /// The last beat of that frame.
    entering: Reg<BeatIndex>,
    held: Vec<Reg<Cell>>,
    within_quota: Reg<ClassSet>,
    freed: Vec<Reg<Cost>>,
    flags: Signal<Local, ClassSet>,
    gained: Signal<Local, Bits<8>>,
    released: Signal<Local, Bits<8>>,
    refund: Signal<Local, Cost>,
    quota: Vec<Const<Cell>>,
    cell_shift: Const<Shift>,
}

impl Accounts {
    pub fn new(sizes: &Sizes) -> Self {
        let most = |class| sizes.quota(class) + sizes.frame_beats();
        Self {
            returned: several(sizes.vcs, |_| Signal::default()),
            entering: Reg::no_reset(),
            held: several(CLASSES, |class| Reg::default().narrow(clog2(most(class)))),
            freed: several(sizes.vcs, |_| Reg::default()),
            quota: several(CLASSES, |class| constant(sizes.quota(class))),
            cell_shift: sizes.cell_shift(),
            ..Self::default()
        }
    }
}

impl Logic for Accounts {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, entering, within_quota, bill);
        self.bill.d.next.valid =
            self.ruling.val().priced && self.lossless.val().get_bit(self.kind.val().index());
        self.bill.d.next.vc = bit_cast::<5, 2>(self.kind.val());
        self.charged.next = 0.into();
        if self.bill.d.val().valid {
            self.charged.next = self.cost.val();
        }
        self.bill.d.next.cost = self.charged.val();
        self.charge.next = self.bill.q.val();
        self.entering.d.next = self.ruling.val().last_beat;

        self.flags.next = 0.into();
        for class in 0..self.held.len() {
            clock!(self, clock, held[class]);
            self.gained.next = 0.into();
            if self.stored.val() && self.bill.q.val().vc.index() == class {
                self.gained.next = (self.entering.q.val() >> self.cell_shift.val()) + 1;
            }
            self.released.next = 0.into();
            if self.leaving.val().valid && self.leaving.val().kind.index() == class {
                self.released.next = (self.leaving.val().last_beat >> self.cell_shift.val()) + 1;
            }
            self.held[class].d.next = self.held[class].q.val()
                + bit_cast::<20, 8>(self.gained.val())
                - bit_cast::<20, 8>(self.released.val());
            self.flags.next = self
                .flags
                .val()
                .replace_bit(class, self.held[class].q.val() < self.quota[class].val());
        }
        self.within_quota.d.next = self.flags.val();
        self.roomy.next = self.within_quota.q.val();

        for vc in 0..self.freed.len() {
            clock!(self, clock, freed[vc]);
            self.refund.next = 0.into();
            if !self.stored.val() && self.bill.q.val().vc.index() == vc {
                self.refund.next = self.bill.q.val().cost;
            }
            self.freed[vc].d.next = self.refund.val();
            if self.leaving.val().valid && self.leaving.val().kind.index() == vc {
                self.freed[vc].d.next = self.refund.val() + self.leaving.val().cost;
            }
            self.returned[vc].next = bit_cast::<15, 10>(self.freed[vc].q.val());
        }
    }
}
