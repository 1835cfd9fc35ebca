use super::types::*;
use crate::build::{Shift, constant, several};
use crate::prelude::*;

/// Counts the cells that each class holds at an input, so that none can take another's.
///
/// A frame shows in `roomy` two cycles after it has entered. Reset clears the counts.
#[derive(Module, Default)]
pub struct Quotas {
    pub clock: Signal<In, Domain>,
    pub entering: Signal<In, Movement>,
    pub leaving: Signal<In, Movement>,
    pub roomy: Signal<Out, ClassSet>,
    held: Vec<Reg<Cell>>,
    within_quota: Reg<ClassSet>,
    flags: Signal<Local, ClassSet>,
    gained: Signal<Local, BeatIndex>,
    released: Signal<Local, BeatIndex>,
    quota: Vec<Const<Cell>>,
    cell_shift: Const<Shift>,
}

impl Quotas {
    pub fn new(sizes: &Sizes) -> Self {
        let most = |class| sizes.quota(class) + sizes.frame_beats();
        Self {
            held: several(CLASSES, |class| Reg::default().narrow(clog2(most(class)))),
            quota: several(CLASSES, |class| constant(sizes.quota(class))),
            cell_shift: sizes.cell_shift(),
            ..Self::default()
        }
    }
}

impl Logic for Quotas {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, within_quota);
        self.flags.next = 0.into();
        for class in 0..self.held.len() {
            clock!(self, clock, held[class]);
            self.gained.next = 0.into();
            if self.entering.val().valid && self.entering.val().kind.index() == class {
                self.gained.next = (self.entering.val().last_beat >> self.cell_shift.val()) + 1;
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
    }
}
