use ttpgen_spec::link::{PAUSE_FRAMES_HELD, Plan};

use super::types::{ChannelOut, widths};
use crate::link::types::{Cost, Credits};
use crate::prelude::*;
use crate::stream::{Address, Fifo, KeepMask, LaneIndex};

/// A beat received, as it is stored. The fields after `last` count only with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Parcel<const W: usize> {
    pub data: Bits<W>,
    pub top: LaneIndex,
    pub last: Bit,
    pub poisoned: Bit,
    /// Zero for a frame that was not charged.
    pub cost: Cost,
}

/// Where a beat is in its frame, and what is to become of the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Placing {
    pub valid: Bit,
    pub first: Bit,
    /// With the last: the frame is a pause frame on a lossless VC, so no credit covers it.
    pub guest: Bit,
    /// With the last: the frame's size rules it out.
    pub unfit: Bit,
}

/// One VC's receive buffer.
///
/// Every frame is written, and overwrites the last unless that was `chosen` and fitted. A frame's
/// credits are returned when its last beat has been read, or at once if it is dropped.
#[derive(Module, Default)]
pub struct Inbox<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub placing: Signal<In, Placing>,
    pub parcel: Signal<In, Parcel<W>>,
    /// This beat ends a frame of this VC.
    pub chosen: Signal<In, Bit>,
    pub port: ChannelOut<W, K>,
    /// The frame chosen in the cycle before was kept.
    pub kept: Signal<Out, Bit>,
    pub returned: Signal<Out, Credits>,
    parcels: Fifo<Parcel<W>>,
    keep: KeepMask<K>,
    fits: Signal<Local, Bit>,
    keeping: Signal<Local, Bit>,
    leaving: Signal<Local, Bit>,
    /// Words of the frames kept and not yet read, and those with the frame that is arriving.
    kept_words: Reg<Address>,
    used_words: Reg<Address>,
    word_left: Reg<Bit>,
    unread: Signal<Local, Address>,
    with_this: Signal<Local, Address>,
    /// A beat of this frame found no room.
    spilled: Reg<Bit>,
    was_kept: Reg<Bit>,
    guests: Reg<Bits<3>>,
    guest_came: Reg<Bit>,
    uncharged_left: Reg<Bit>,
    read_cost: Reg<Cost>,
    dropped_cost: Reg<Cost>,
    freed: Reg<Credits>,
    most_guests: Const<Bits<3>>,
    _full_bit: usize,
}

impl<const W: usize, const K: usize> Inbox<W, K> {
    pub fn new(plan: &Plan) -> Self {
        let depth = plan.receive_bytes / K;
        let count = || Reg::default().narrow(clog2(depth) + 1);
        Self {
            parcels: Fifo::new(depth, 0, &widths(plan, K)),
            kept_words: count(),
            used_words: count(),
            _full_bit: clog2(depth),
            freed: Reg::default().narrow(Cost::BITS + 1),
            most_guests: Const::new(PAUSE_FRAMES_HELD.to_bits()),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Inbox<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, spilled, was_kept, guests, guest_came);
        dff_setup!(self, clock, uncharged_left, read_cost, dropped_cost, freed);
        clock!(self, clock, parcels, kept_words, used_words, word_left);
        self.fits.next = !self.used_words.q.val().get_bit(self._full_bit) && !self.spilled.q.val();
        if self.placing.val().valid {
            self.spilled.d.next = !self.fits.val() && !self.parcel.val().last;
        }
        self.keeping.next = self.chosen.val()
            && self.fits.val()
            && !self.placing.val().unfit
            && !(self.placing.val().guest && self.guests.q.val() == self.most_guests.val());
        self.parcels.push.next = self.placing.val().valid && self.fits.val();
        self.parcels.item.next = self.parcel.val();
        self.parcels.restart.next = self.placing.val().first;
        self.parcels.commit.next = self.keeping.val();
        self.unread.next = self.kept_words.q.val() - (bits::<20>(0) + self.word_left.q.val());
        self.with_this.next = self.used_words.q.val() - (bits::<20>(0) + self.word_left.q.val())
            + self.parcels.push.val();
        self.kept_words.d.next = self.unread.val();
        self.used_words.d.next = self.with_this.val();
        if self.keeping.val() {
            self.kept_words.d.next = self.with_this.val();
        } else if self.placing.val().valid && self.parcel.val().last {
            self.used_words.d.next = self.unread.val();
        }
        self.was_kept.d.next = self.keeping.val();
        self.kept.next = self.was_kept.q.val();

        self.keep.top.next = self.parcels.source.data.val().top;
        self.port.tvalid.next = self.parcels.source.valid.val();
        self.port.tdata.next = self.parcels.source.data.val().data;
        self.port.tkeep.next = self.keep.keep.val();
        self.port.tlast.next = self.parcels.source.data.val().last;
        self.port.tuser.next = self.parcels.source.data.val().poisoned;
        self.parcels.source.ready.next = self.port.tready.val();
        self.word_left.d.next = self.port.tvalid.val() && self.port.tready.val();
        self.leaving.next =
            self.port.tvalid.val() && self.port.tready.val() && self.port.tlast.val();

        self.guest_came.d.next = self.keeping.val() && self.placing.val().guest;
        self.uncharged_left.d.next =
            self.leaving.val() && !self.parcels.source.data.val().cost.any();
        if self.guest_came.q.val() && !self.uncharged_left.q.val() {
            self.guests.d.next = self.guests.q.val() + 1;
        } else if self.uncharged_left.q.val()
            && !self.guest_came.q.val()
            && self.guests.q.val().any()
        {
            self.guests.d.next = self.guests.q.val() - 1;
        }

        self.read_cost.d.next = 0.into();
        if self.leaving.val() {
            self.read_cost.d.next = self.parcels.source.data.val().cost;
        }
        self.dropped_cost.d.next = 0.into();
        if self.chosen.val() && !self.keeping.val() {
            self.dropped_cost.d.next = self.parcel.val().cost;
        }
        self.freed.d.next = bit_cast::<15, 10>(self.read_cost.q.val())
            + bit_cast::<15, 10>(self.dropped_cost.q.val());
        self.returned.next = self.freed.q.val();
    }
}
