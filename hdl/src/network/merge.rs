use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// Lets a guest's frames in between those of the main stream. Neither may pause inside a frame.
///
/// After a guest's frame, the main stream may send as many beats before the next, so it keeps at
/// least half of the wire. The streams pass combinationally. Reset cuts a frame short.
#[derive(Module, Default)]
pub struct Merge<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub main: Sink<Flit<W, K>>,
    pub guest: Sink<Flit<W, K>>,
    /// The guest may not begin a frame.
    pub closed: Signal<In, Bit>,
    pub source: Source<Flit<W, K>>,
    guests_turn: Reg<Bit>,
    /// Beats by which the guest is ahead.
    lead: Reg<Bits<8>>,
    /// A bit for each of the last cycles in which the main stream offered a beat. A busy one
    /// may rest between frames.
    offered: Reg<Bits<4>>,
    between_frames: Signal<Local, Bit>,
}

impl<const W: usize, const K: usize> Logic for Merge<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, guests_turn, lead, offered);
        self.main.ready.next = self.source.ready.val() && !self.guests_turn.q.val();
        self.guest.ready.next = self.source.ready.val() && self.guests_turn.q.val();
        self.between_frames.next = !self.main.valid.val();
        if self.guests_turn.q.val() {
            self.source.data.next = self.guest.data.val();
            self.source.valid.next = true;
            if self.source.ready.val() {
                self.lead.d.next = self.lead.q.val() + 1;
                self.guests_turn.d.next = !self.guest.data.val().last;
            }
        } else {
            self.source.data.next = self.main.data.val();
            self.source.valid.next = self.main.valid.val();
            if self.main.valid.val() && self.source.ready.val() {
                self.between_frames.next = self.main.data.val().last;
                if self.lead.q.val().any() {
                    self.lead.d.next = self.lead.q.val() - 1;
                }
            }
            self.guests_turn.d.next = self.between_frames.val()
                && self.guest.valid.val()
                && self.lead.q.val() <= 1
                && !self.closed.val();
        }
        self.offered.d.next = (self.offered.q.val() << 1).replace_bit(0, self.main.valid.val());
        if !self.offered.q.val().any() {
            self.lead.d.next = 0.into();
        }
    }
}
