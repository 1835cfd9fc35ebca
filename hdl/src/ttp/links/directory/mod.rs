//! From a link's name to its entry.

mod archive;
mod fold;
mod sorter;
mod usher;
mod ways;

use archive::Archive;
use sorter::Sorter;
use usher::Usher;
use ways::Ways;

use super::entry::{Appraisal, Session, Timer};
use crate::build::optional;
use crate::prelude::*;
use crate::stream::{Sink, Source};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Finds the table entry of a (node, VC) pair, and gives one to a request that needs it.
///
/// Latency 1, or 2 with several sets. It pauses for a cycle after a miss, so that the next request
/// sees the new key, and in an express core after two hits in a row. Reset empties the table.
#[derive(Module, Default)]
pub struct Directory {
    pub clock: Signal<In, Domain>,
    pub sink: Sink<Request>,
    /// Goes with a request on `source` whose cause is a frame.
    pub arrival: Signal<In, Frame>,
    pub source: Source<Request>,
    /// The slot on `source` if that was found, straight from a register.
    pub found_slot: Signal<Out, Slot>,
    pub placement: Signal<Out, Placement>,
    /// The request that was refused an entry in the last cycle.
    pub refusal: Signal<Out, Wish>,
    /// Asks to take back the entry of the request that left three cycles ago.
    pub give_back: Signal<In, Bit>,
    pub given_slot: Signal<In, Slot>,
    pub given_session: Signal<In, Session>,
    pub given_timer: Signal<In, Timer>,
    /// It is taken back: no later request has found it.
    pub released: Signal<Out, Bit>,
    pub appraisal: Signal<In, Appraisal>,
    sorter: Vec<Sorter>,
    ways: Ways,
    usher: Usher,
    archive: Vec<Archive>,
    looked_up: Reg<Request>,
    occupied: Reg<Bit>,
    /// Its cause is a frame, or is one that always needs an entry.
    brings_frame: Reg<Bit>,
    insists: Reg<Bit>,
    /// The entry of the request that left in the last cycle.
    recent: Reg<Slot>,
    recent_found: Reg<Bit>,
    answer: Reg<Placement>,
    refused: Reg<Wish>,
    /// The VCs whose oldest piece was refused. Those that were sent after it must not pass it.
    blocked: Reg<VcSet>,
    next: Signal<Local, Request>,
    offered: Signal<Local, Bit>,
    /// The request on `source` is sure to be taken.
    moves_on: Signal<Local, Bit>,
    takes: Signal<Local, Bit>,
    appending: Signal<Local, Bit>,
    needs_entry: Signal<Local, Bit>,
    creates: Signal<Local, Bit>,
    found_again: Signal<Local, Bit>,
    vc_flag: Signal<Local, VcSet>,
    /// It pauses whenever the table might, without asking whether it does.
    unhurried: Const<Bit>,
}

impl Directory {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            sorter: optional(sizes.sets > 1, || Sorter::new(sizes)),
            ways: Ways::new(sizes),
            usher: Usher::new(sizes),
            archive: optional(sizes.tickets > 0, || Archive::new(sizes)),
            looked_up: sizes.stage(),
            brings_frame: Reg::no_reset(),
            insists: Reg::no_reset(),
            recent: Reg::no_reset().narrow(sizes.slot_bits()),
            refused: Reg::default().fit(&sizes.widths()),
            unhurried: Const::new(sizes.express),
            ..Self::default()
        }
    }
}

impl Logic for Directory {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, looked_up, occupied, answer, refused, blocked);
        dff_setup!(self, clock, brings_frame, insists);
        clock!(self, clock, ways, usher, recent, recent_found);
        self.moves_on.next = self.source.ready.val();
        if self.unhurried.val() {
            self.moves_on.next = !self.recent_found.q.val();
        }
        self.takes.next = !self.give_back.val()
            && !self.ways.clearing.val()
            && (!self.occupied.q.val()
                || (self.moves_on.val()
                    && (self.looked_up.q.val().found || !self.looked_up.q.val().keyed)));
        self.next.next = self.sink.data.val();
        self.offered.next = self.sink.valid.val();
        self.sink.ready.next = self.takes.val();
        for only in 0..self.sorter.len() {
            clock!(self, clock, sorter[only]);
            self.sorter[only].sink.data.next = self.sink.data.val();
            self.sorter[only].sink.valid.next = self.sink.valid.val();
            self.sink.ready.next = self.sorter[only].sink.ready.val();
            self.next.next = self.sorter[only].source.data.val();
            self.offered.next = self.sorter[only].source.valid.val();
            self.sorter[only].source.ready.next = self.takes.val();
        }

        comment!("Look the key up in every way of its set at once.");
        self.ways.sought.next = self.next.val();
        if !self.occupied.q.val() || self.source.ready.val() {
            self.occupied.d.next = self.offered.val() && self.takes.val();
        }
        if !self.occupied.q.val() || self.moves_on.val() {
            self.looked_up.d.next = self.next.val();
            self.looked_up.d.next.slot = self.ways.matching.val();
            self.looked_up.d.next.found = self.ways.matched.val();
            self.brings_frame.d.next = self.next.val().cause == Cause::Frame;
            self.insists.d.next =
                self.next.val().cause == Cause::Append || self.next.val().cause == Cause::Limit;
            if self.next.val().trailing && self.blocked.q.val().get_bit(self.next.val().vc.index())
            {
                self.looked_up.d.next.cause = Cause::Nothing;
                self.insists.d.next = false;
            }
        }

        self.usher.clearing.next = self.ways.clearing.val();
        self.usher.cleared_set.next = self.ways.cleared_set.val();
        self.usher.appraisal.next = self.appraisal.val();
        self.usher.sought.next = self.next.val();
        for way in 0..self.ways.tags.len() {
            self.usher.tags[way].next = self.ways.tags[way].val();
        }
        self.ways.withheld.next = self.usher.withheld.val();

        comment!("Fill an entry on a miss. The table never stalls a miss.");
        self.appending.next =
            self.occupied.q.val() && self.looked_up.q.val().cause == Cause::Append;
        self.needs_entry.next = self.occupied.q.val()
            && !self.looked_up.q.val().found
            && (self.insists.q.val()
                || (self.brings_frame.q.val()
                    && self.arrival.val().good
                    && self.arrival.val().opcode == Opcode::Open));
        self.creates.next = self.needs_entry.val() && self.ways.has_vacancy.val();
        self.ways.fill.next = self.creates.val();
        self.ways.filled.next.node = self.looked_up.q.val().node;
        self.ways.filled.next.vc = self.looked_up.q.val().vc;
        self.source.valid.next = self.occupied.q.val();
        self.source.data.next = self.looked_up.q.val();
        self.found_slot.next = self.looked_up.q.val().slot;
        self.source.data.next.fresh = self.creates.val();
        self.source.data.next.jammed = self.usher.jammed.val();
        if self.looked_up.q.val().keyed && !self.looked_up.q.val().found {
            self.source.data.next.slot = self.ways.vacant.val();
        }

        self.vc_flag.next = bits::<4>(1) << self.looked_up.q.val().vc;
        self.answer.d.next.placed = 0.into();
        self.answer.d.next.refused = 0.into();
        if self.appending.val() {
            if self.creates.val() || (self.looked_up.q.val().found && self.source.ready.val()) {
                self.answer.d.next.placed = self.vc_flag.val();
            } else if !self.looked_up.q.val().found {
                self.answer.d.next.refused = self.vc_flag.val();
                self.blocked.d.next = self.blocked.q.val() | self.vc_flag.val();
            }
        }
        self.placement.next = self.answer.q.val();
        for vc in 0..4 {
            if self.offered.val()
                && self.takes.val()
                && self.next.val().cause == Cause::Append
                && !self.next.val().trailing
                && self.next.val().vc.index() == vc
            {
                self.blocked.d.next = self.blocked.q.val().replace_bit(vc, false);
            }
        }
        self.refused.d.next.valid = self.needs_entry.val() && !self.creates.val();
        self.refused.d.next.from_lane = self.appending.val();
        self.refused.d.next.vc = self.looked_up.q.val().vc;
        self.refused.d.next.slot = self.ways.first.val();
        self.refusal.next = self.refused.q.val();

        comment!("The ways have one write port, and a miss has it first.");
        self.recent.d.next = self.looked_up.q.val().slot;
        self.recent_found.d.next = self.occupied.q.val() && self.looked_up.q.val().found;
        self.found_again.next = (self.recent_found.q.val()
            && self.recent.q.val() == self.given_slot.val())
            || (self.recent_found.d.val() && self.looked_up.q.val().slot == self.given_slot.val());
        self.released.next =
            self.give_back.val() && !self.needs_entry.val() && !self.found_again.val();
        self.ways.empty.next = self.released.val();
        self.ways.emptied.next = self.given_slot.val();

        for only in 0..self.archive.len() {
            clock!(self, clock, archive[only]);
            self.archive[only].sought.next.node = self.next.val().node;
            self.archive[only].sought.next.vc = self.next.val().vc;
            self.archive[only].take.next = self.creates.val()
                || (self.needs_entry.val() && self.looked_up.q.val().cause == Cause::Frame);
            self.archive[only].file.next = self.released.val();
            self.archive[only].session.next = self.given_session.val();
            self.archive[only].timer.next = self.given_timer.val();
            self.source.data.next.ticket =
                self.creates.val() && self.archive[only].found.val().ticket;
            self.source.data.next.old_life = self.archive[only].found.val().old_life;
            self.source.data.next.old_peer_life = self.archive[only].found.val().old_peer_life;
            self.source.data.next.old_base = self.archive[only].found.val().old_base;
        }
    }
}
