//! Which link may send.

mod turnstile;

use turnstile::Turnstile;

use crate::build::several;
use crate::prelude::*;
use crate::stream::Source;
use crate::ttp::rotation::Rotation;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Keeps each VC's runway supplied: its links take turns of one payload. The runway then chooses
/// between the VCs.
///
/// A link shows on `turns` two cycles after it is woken at the earliest, and turns are two cycles
/// apart or more. Reset empties the queues.
#[derive(Module, Default)]
pub struct Scheduler {
    pub clock: Signal<In, Domain>,
    /// The visit that has just ended.
    pub outcome: Signal<In, Outcome>,
    pub turns: Source<Turn>,
    /// A new piece is waiting for the table. Its visit can do the work of an extra turn.
    pub appending: Signal<In, Bit>,
    /// The VCs in which no link waits, so that a new piece may take a credit.
    pub clear: Signal<Out, VcSet>,
    pub skips: Signal<In, VcSet>,
    /// The VCs of which a payload has left the runway.
    pub spent: Signal<In, VcSet>,
    /// The VCs that wait for one of a higher priority.
    pub outranked: Signal<In, VcSet>,
    /// CBFC's credits are common to all VCs.
    pub pooled: Signal<In, Bit>,
    turnstile: Vec<Turnstile>,
    rotation: Rotation,
    last_vc: Reg<Vc>,
    turn: Reg<Turn>,
    offering: Reg<Bit>,
    wanting: Signal<Local, VcSet>,
}

impl Scheduler {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            turnstile: several(sizes.vcs, |_| Turnstile::new(sizes)),
            turn: sizes.stage(),
            ..Self::default()
        }
    }
}

impl Logic for Scheduler {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, last_vc, turn, offering);
        self.wanting.next = 0.into();
        self.clear.next = 0.into();
        for vc in 0..self.turnstile.len() {
            clock!(self, clock, turnstile[vc]);
            self.turnstile[vc].vc.next = bits::<2>(vc as u64);
            self.turnstile[vc].outcome.next = self.outcome.val();
            self.turnstile[vc].appending.next = self.appending.val();
            self.turnstile[vc].skips.next = self.skips.val().get_bit(vc);
            self.turnstile[vc].spent.next = self.spent.val().get_bit(vc);
            self.turnstile[vc].outranked.next = self.outranked.val().get_bit(vc);
            self.turnstile[vc].pooled.next = self.pooled.val();
            self.wanting.next = self
                .wanting
                .val()
                .replace_bit(vc, self.turnstile[vc].turns.valid.val());
            self.clear.next = self
                .clear
                .val()
                .replace_bit(vc, self.turnstile[vc].clear.val());
        }

        self.rotation.wanting.next = self.wanting.val();
        self.rotation.current.next = self.last_vc.q.val();
        for vc in 0..self.turnstile.len() {
            self.turnstile[vc].turns.ready.next = false;
            if !self.offering.q.val() && self.rotation.chosen.val().index() == vc {
                self.turnstile[vc].turns.ready.next = true;
                self.turn.d.next = self.turnstile[vc].turns.data.val();
            }
        }
        if !self.offering.q.val() {
            self.last_vc.d.next = self.rotation.chosen.val();
            self.offering.d.next = self.wanting.val().any();
        } else if self.turns.ready.val() {
            self.offering.d.next = false;
        }
        self.turns.data.next = self.turn.q.val();
        self.turns.valid.next = self.offering.q.val();
    }
}
