use crate::build::several;
use crate::prelude::*;
use crate::stream::{Sink, Source};
use crate::ttp::quota::Quota;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Finds the table entry of a (node, VC) pair, and gives one to a packet or an OPEN that has none.
///
/// Latency 1. It pauses for a cycle after a miss, so that the next request sees the new key. Reset
/// empties the table.
#[derive(Module, Default)]
pub struct Directory {
    pub clock: Signal<In, Domain>,
    pub sink: Sink<Request>,
    /// Goes with a request on `source` whose cause is a frame.
    pub arrival: Signal<In, Frame>,
    pub source: Source<Request>,
    pub placement: Signal<Out, Placement>,
    /// The VC that was refused an entry in the last cycle.
    pub wanting: Signal<Out, VcSet>,
    /// The VCs that hold more entries than their reserve.
    pub borrowing: Signal<Out, VcSet>,
    /// Asks to take back the entry of the request that left three cycles ago.
    pub give_back: Signal<In, Bit>,
    pub given_slot: Signal<In, Slot>,
    pub given_vc: Signal<In, Vc>,
    /// It is taken back: no later request has found it.
    pub released: Signal<Out, Bit>,
    keys: Vec<Reg<Key>>,
    in_use: Vec<Reg<Bit>>,
    quota: Quota,
    looked_up: Reg<Request>,
    occupied: Reg<Bit>,
    /// The lowest entry not in use.
    vacant: Reg<Slot>,
    /// The entry of the request that left in the last cycle.
    recent: Reg<Slot>,
    recent_found: Reg<Bit>,
    answer: Reg<Placement>,
    refused: Reg<VcSet>,
    matching: Signal<Local, Slot>,
    matched: Signal<Local, Bit>,
    listed: Signal<Local, Bit>,
    needs_entry: Signal<Local, Bit>,
    creates: Signal<Local, Bit>,
    vc_flag: Signal<Local, VcSet>,
    brisk: Const<Bit>,
}

impl Directory {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            keys: several(sizes.links, |_| Reg::no_reset()),
            in_use: several(sizes.links, |_| Reg::default()),
            quota: Quota::new(sizes.vcs, sizes.links, sizes.reserved_links),
            looked_up: sizes.stage(),
            vacant: Reg::default().narrow(sizes.slot_bits()),
            recent: Reg::no_reset().narrow(sizes.slot_bits()),
            brisk: Const::new(sizes.brisk),
            ..Self::default()
        }
    }
}

impl Logic for Directory {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, looked_up, occupied, vacant, answer, refused);
        clock!(self, clock, quota, recent, recent_found);

        comment!("Look the key up in every entry at once.");
        self.matching.next = 0.into();
        self.matched.next = false;
        self.listed.next = false;
        for slot in 0..self.keys.len() {
            if self.in_use[slot].q.val()
                && self.keys[slot].q.val().node == self.sink.data.val().node
                && self.keys[slot].q.val().vc == self.sink.data.val().vc
            {
                self.matching.next = self.matching.val() | bits::<10>(slot as u64);
                self.matched.next = true;
            }
            if self.sink.data.val().slot.index() == slot {
                self.listed.next = self.in_use[slot].q.val();
            }
        }
        self.sink.ready.next = !self.give_back.val()
            && (!self.occupied.q.val()
                || (self.source.ready.val()
                    && (self.looked_up.q.val().found || !self.looked_up.q.val().keyed)));
        if !self.occupied.q.val() || self.source.ready.val() {
            self.occupied.d.next = self.sink.valid.val() && self.sink.ready.val();
            self.looked_up.d.next = self.sink.data.val();
            self.looked_up.d.next.found = self.listed.val();
            if self.sink.data.val().keyed {
                self.looked_up.d.next.slot = self.matching.val();
                self.looked_up.d.next.found = self.matched.val();
            }
        }

        comment!("Fill an entry on a miss. The table never stalls a miss.");
        self.needs_entry.next = self.occupied.q.val()
            && !self.looked_up.q.val().found
            && (self.looked_up.q.val().cause == Cause::Append
                || (self.looked_up.q.val().cause == Cause::Frame
                    && self.arrival.val().good
                    && self.arrival.val().opcode == Opcode::Open));
        self.vc_flag.next = bits::<4>(1) << self.looked_up.q.val().vc;
        self.creates.next =
            self.needs_entry.val() && (self.quota.allowed.val() & self.vc_flag.val()).any();
        self.source.valid.next = self.occupied.q.val();
        self.source.data.next = self.looked_up.q.val();
        self.source.data.next.fresh = self.creates.val();
        if !self.looked_up.q.val().found {
            self.source.data.next.slot = self.vacant.q.val();
        }

        self.answer.d.next.placed = 0.into();
        self.answer.d.next.refused = 0.into();
        if self.occupied.q.val() && self.looked_up.q.val().cause == Cause::Append {
            if self.creates.val() || (self.looked_up.q.val().found && self.source.ready.val()) {
                self.answer.d.next.placed = self.vc_flag.val();
            } else if !self.looked_up.q.val().found {
                self.answer.d.next.refused = self.vc_flag.val();
            }
        }
        self.refused.d.next = 0.into();
        if self.needs_entry.val() && !self.creates.val() {
            self.refused.d.next = self.vc_flag.val();
        }
        self.placement.next = self.answer.q.val();
        if self.brisk.val() {
            self.placement.next.placed = self.answer.d.val().placed;
        }
        self.wanting.next = self.refused.q.val();

        self.recent.d.next = self.looked_up.q.val().slot;
        self.recent_found.d.next = self.occupied.q.val() && self.looked_up.q.val().found;
        self.released.next = self.give_back.val()
            && !(self.recent_found.q.val() && self.recent.q.val() == self.given_slot.val())
            && !(self.recent_found.d.val() && self.looked_up.q.val().slot == self.given_slot.val());

        for slot in 0..self.keys.len() {
            dff_setup!(self, clock, keys[slot], in_use[slot]);
            if self.vacant.q.val().index() == slot && self.creates.val() {
                self.keys[slot].d.next.node = self.looked_up.q.val().node;
                self.keys[slot].d.next.vc = self.looked_up.q.val().vc;
                self.in_use[slot].d.next = true;
            }
            if self.given_slot.val().index() == slot && self.released.val() {
                self.in_use[slot].d.next = false;
            }
            if !self.in_use[self.keys.len() - 1 - slot].q.val() {
                self.vacant.d.next = bits::<10>((self.keys.len() - 1 - slot) as u64);
            }
        }
        self.quota.take.next = self.creates.val();
        self.quota.taker.next = self.looked_up.q.val().vc;
        self.quota.give.next = self.released.val();
        self.quota.giver.next = self.given_vc.val();
        self.borrowing.next = self.quota.borrowing.val();
    }
}
