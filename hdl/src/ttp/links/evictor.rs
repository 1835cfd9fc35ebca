use super::entry::*;
use crate::build::{constant, several};
use crate::prelude::*;
use crate::stream::Source;
use crate::ttp::rotation::Rotation;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Idle,
    /// Reading the wish whose turn it is.
    Heed,
    /// Visiting each way of the set.
    Survey,
    /// Waiting for the last of those visits to end.
    Weigh,
    /// Visiting the entry that is to go.
    Condemn,
    /// Waiting for that visit to end.
    Watch,
}

/// What a survey saw of one entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Sighting {
    /// It was the last of the survey.
    last: Bit,
    slot: Slot,
    /// The link could be closed.
    idle: Bit,
    /// The link is closed, and the entry could be released at once.
    spent: Bit,
    /// The entry will be free soon anyway.
    leaving: Bit,
    /// The link has carried no data, and the room is wanted for a peer.
    barren: Bit,
    heard_at: Time,
}

/// Makes room in a full set: surveys it, and has the idle link closed that was used least recently.
///
/// It closes one link of a set at a time, but moves on from one that does not go at once. The
/// lanes and the peers take turns, so a VC that cannot be helped holds up no other. For a peer, only
/// a link that has carried no data may go while there is one, so a flood of OPENs displaces its own.
///
/// A survey takes 4 cycles for each way. Reset forgets who is waiting.
#[derive(Module, Default)]
pub struct Evictor {
    pub clock: Signal<In, Domain>,
    pub refusal: Signal<In, Wish>,
    pub placed: Signal<In, VcSet>,
    pub visits: Source<Survey>,
    /// The visit that has just ended, and the entry as it was left.
    pub request: Signal<In, Request>,
    pub notes: Signal<In, Notes>,
    pub timer: Signal<In, Timer>,
    /// That entry has come free.
    pub released: Signal<In, Bit>,
    /// One for each lane, and the last for the latest OPEN or command.
    wishes: Vec<Reg<Wish>>,
    turn: Rotation,
    served: Reg<Vc>,
    phase: Reg<Phase>,
    vc: Reg<Vc>,
    slot: Reg<Slot>,
    pace: Reg<Bits<2>>,
    /// A visit was taken in the last cycle. The next is far enough off for the phases to wait for this.
    taken: Reg<Bit>,
    seen: Reg<Sighting>,
    best: Reg<Sighting>,
    /// An entry has come free in `freed_slot`, or a survey for a peer has found it so.
    freed: Reg<Bit>,
    freed_slot: Reg<Slot>,
    wanting: Signal<Local, VcSet>,
    way: Signal<Local, Slot>,
    helps: Signal<Local, Bit>,
    for_peer: Signal<Local, Bit>,
    last_way: Const<Slot>,
    reserved: Const<Slot>,
    reserve_shift: Const<Shift>,
    nobody: Const<Sighting>,
}

impl Evictor {
    pub fn new(sizes: &Sizes) -> Self {
        let slot = || Reg::no_reset().narrow(sizes.slot_bits());
        Self {
            wishes: several(sizes.vcs + 1, |_| Reg::default().fit(&sizes.widths())),
            slot: slot(),
            seen: sizes.stage(),
            best: sizes.stage(),
            freed_slot: slot(),
            last_way: constant(sizes.ways() - 1),
            reserved: constant(sizes.vcs * sizes.reserved_ways()),
            reserve_shift: constant(clog2(sizes.reserved_ways())),
            ..Self::default()
        }
    }
}

impl Logic for Evictor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, served, phase, vc, slot, pace, best);
        clock!(self, clock, seen, freed, freed_slot, taken);

        comment!("An entry helps unless it is reserved for another VC.");
        self.way.next = self.request.val().slot & self.last_way.val();
        self.helps.next = self.request.val().surveyed
            && (self.way.val() >= self.reserved.val()
                || self.way.val() >> self.reserve_shift.val()
                    == bit_cast::<10, 2>(self.vc.q.val()));
        self.seen.d.next.last =
            self.request.val().surveyed && self.way.val() == self.last_way.val();
        self.seen.d.next.slot = self.request.val().slot;
        self.seen.d.next.idle = self.helps.val() && self.notes.val().idle;
        self.seen.d.next.spent = self.helps.val() && self.notes.val().spent;
        self.for_peer.next = self.served.q.val().index() == self.wishes.len() - 1;
        self.seen.d.next.barren =
            self.helps.val() && self.notes.val().barren && self.for_peer.val();
        self.seen.d.next.heard_at = self.timer.val().heard_at;
        comment!("An entry that is free already is no use to a lane from which it is withheld.");
        self.seen.d.next.leaving = self.helps.val()
            && self.notes.val().leaving
            && (self.request.val().found || self.for_peer.val());
        self.freed.d.next = self.released.val()
            || (self.helps.val() && !self.request.val().found && self.for_peer.val());
        self.freed_slot.d.next = self.request.val().slot;

        if !self.best.q.val().spent
            && (self.seen.q.val().spent
                || (self.seen.q.val().barren && !self.best.q.val().barren)
                || (self.seen.q.val().idle
                    && self.seen.q.val().barren == self.best.q.val().barren
                    && (!self.best.q.val().idle
                        || (self.seen.q.val().heard_at - self.best.q.val().heard_at).get_bit(26))))
        {
            self.best.d.next = self.seen.q.val();
        }
        self.best.d.next.leaving = self.best.q.val().leaving || self.seen.q.val().leaving;
        self.best.d.next.last = self.seen.q.val().last;

        self.wanting.next = 0.into();
        for who in 0..self.wishes.len() {
            dff_setup!(self, clock, wishes[who]);
            self.wanting.next = self
                .wanting
                .val()
                .replace_bit(who, self.wishes[who].q.val().valid);
            if self.refusal.val().valid
                && ((self.refusal.val().from_lane && self.refusal.val().vc.index() == who)
                    || (!self.refusal.val().from_lane && who == self.wishes.len() - 1))
            {
                self.wishes[who].d.next = self.refusal.val();
            } else if self.placed.val().get_bit(who)
                || (self.freed.q.val()
                    && self.freed_slot.q.val() & !self.last_way.val()
                        == self.wishes[who].q.val().slot)
            {
                self.wishes[who].d.next.valid = false;
            }
        }

        self.turn.wanting.next = self.wanting.val();
        self.turn.current.next = self.served.q.val();
        self.visits.data.next.slot = self.slot.q.val();
        self.visits.data.next.condemned = self.phase.q.val() == Phase::Condemn;
        self.visits.valid.next = self.pace.q.val().all();
        self.taken.d.next = self.visits.valid.val() && self.visits.ready.val();
        if self.pace.q.val().all() {
            if self.visits.ready.val() {
                self.pace.d.next = 0.into();
            }
        } else if self.phase.q.val() == Phase::Survey || self.phase.q.val() == Phase::Condemn {
            self.pace.d.next = self.pace.q.val() + 1;
        }

        match self.phase.q.val() {
            Phase::Idle => {
                self.best.d.next = self.nobody.val();
                self.served.d.next = self.turn.chosen.val();
                if self.wanting.val().any() {
                    self.phase.d.next = Phase::Heed;
                }
            }
            Phase::Heed => {
                self.phase.d.next = Phase::Idle;
                for who in 0..self.wishes.len() {
                    if self.served.q.val().index() == who && self.wishes[who].q.val().valid {
                        self.vc.d.next = self.wishes[who].q.val().vc;
                        self.slot.d.next = self.wishes[who].q.val().slot;
                        self.phase.d.next = Phase::Survey;
                    }
                }
            }
            Phase::Survey => {
                if self.taken.q.val() {
                    if self.slot.q.val() & self.last_way.val() == self.last_way.val() {
                        self.phase.d.next = Phase::Weigh;
                    } else {
                        self.slot.d.next = self.slot.q.val() + 1;
                    }
                }
            }
            Phase::Weigh => {
                if self.best.q.val().last {
                    self.slot.d.next = self.best.q.val().slot;
                    self.phase.d.next = Phase::Idle;
                    if self.wanting.val().get_bit(self.served.q.val().index())
                        && (self.best.q.val().spent
                            || (self.best.q.val().idle && !self.best.q.val().leaving))
                    {
                        self.phase.d.next = Phase::Condemn;
                    }
                }
            }
            Phase::Condemn => {
                if self.taken.q.val() {
                    self.phase.d.next = Phase::Watch;
                }
            }
            Phase::Watch => {
                if self.request.val().condemned {
                    self.phase.d.next = Phase::Idle;
                }
            }
        }
    }
}
