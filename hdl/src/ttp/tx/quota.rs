use crate::build::{constant, several};
use crate::prelude::*;
use crate::ttp::types::{Count, Vc, VcSet};

/// Shares a pool between VCs: each has a reserve of its own, and may borrow from the rest.
///
/// The outputs follow `take` and `give` after one cycle. Reset returns everything.
#[derive(Module, Default)]
pub struct Quota {
    pub clock: Signal<In, Domain>,
    pub take: Signal<In, Bit>,
    pub taker: Signal<In, Vc>,
    pub give: Signal<In, Bit>,
    pub giver: Signal<In, Vc>,
    /// The VCs that may take one more.
    pub allowed: Signal<Out, VcSet>,

    /// Fewer than eight are left of the common part.
    pub scarce: Signal<Out, Bit>,
    /// How much each VC holds.
    pub held: Vec<Signal<Out, Count>>,
    used: Vec<Reg<Count>>,
    /// What is left of the common part.
    common: Reg<Count>,
    borrows: Signal<Local, Bit>,
    repays: Signal<Local, Bit>,
    takes: Signal<Local, VcSet>,
    gives: Signal<Local, VcSet>,
    reserve: Const<Count>,
}

impl Quota {
    pub fn new(vcs: usize, pool: usize, reserve: usize) -> Self {
        let width = clog2(pool) + 1;
        Self {
            held: several(vcs, |_| Signal::default()),
            used: several(vcs, |_| Reg::default().narrow(width)),
            common: Reg::reset_to((pool - vcs * reserve).to_bits()).narrow(width),
            reserve: constant(reserve),
            ..Self::default()
        }
    }
}

impl Logic for Quota {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, common);
        self.scarce.next = !(self.common.q.val() >> 3).any();
        self.takes.next = 0.into();
        self.gives.next = 0.into();
        if self.take.val() {
            self.takes.next = bits::<4>(1) << self.taker.val();
        }
        if self.give.val() {
            self.gives.next = bits::<4>(1) << self.giver.val();
        }

        self.allowed.next = 0.into();

        self.borrows.next = false;
        self.repays.next = false;
        for vc in 0..self.used.len() {
            self.used[vc].clock.next = self.clock.val();
            self.used[vc].d.next = self.used[vc].q.val();
            self.held[vc].next = self.used[vc].q.val();
            self.allowed.next = self.allowed.val().replace_bit(
                vc,
                self.used[vc].q.val() < self.reserve.val() || self.common.q.val().any(),
            );

            if self.takes.val().get_bit(vc) && !self.gives.val().get_bit(vc) {
                self.used[vc].d.next = self.used[vc].q.val() + 1;
                if self.used[vc].q.val() >= self.reserve.val() {
                    self.borrows.next = true;
                }
            } else if self.gives.val().get_bit(vc) && !self.takes.val().get_bit(vc) {
                self.used[vc].d.next = self.used[vc].q.val() - 1;
                if self.used[vc].q.val() > self.reserve.val() {
                    self.repays.next = true;
                }
            }
        }
        if self.borrows.val() && !self.repays.val() {
            self.common.d.next = self.common.q.val() - 1;
        } else if self.repays.val() && !self.borrows.val() {
            self.common.d.next = self.common.q.val() + 1;
        }
    }
}
