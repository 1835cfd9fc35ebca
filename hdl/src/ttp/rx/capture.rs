use crate::prelude::*;
use crate::stream::{ByteSwap, FramesIn, KeepTop, Source};
use crate::ttp::header::{Fields, HeaderReader, Image};
use crate::ttp::sizes::{Sizes, constant, several};
use crate::ttp::types::*;

/// Where a registered beat stands in its frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Position {
    pub valid: Bit,
    /// The header ends in this beat.
    pub seam: Bit,
    pub last: Bit,
    /// With `last`: the MAC marked the frame bad.
    pub damaged: Bit,
    /// With `last`: the frame's size. It stops counting after 255 beats.
    pub size: Bits<13>,
    /// From the seam on: the frame before still waited for the link table.
    pub overrun: Bit,
    /// With `last`: the frame's key is on offer.
    pub announced: Bit,
}

/// Registers the beats from the MAC, and keeps each frame's header.
///
/// Latency 1. A frame's key goes to the link table as soon as the frame ends, while the rest of it
/// is being checked. Reset forgets the frame under way.
#[derive(Module, Default)]
pub struct Capture<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub silent: Signal<In, Bit>,
    pub mac: FramesIn<W, K>,
    pub data: Signal<Out, Bits<W>>,
    pub position: Signal<Out, Position>,
    /// Whole from the seam to the last beat.
    pub fields: Signal<Out, Fields>,
    pub keys: Source<Key>,
    big_endian: ByteSwap<W, K>,
    keep: KeepTop<K>,
    reader: HeaderReader,
    header: Vec<Reg<Bits<W>>>,
    image: Signal<Local, Image>,
    beat: Reg<Bits<8>>,
    /// The next beat is the seam or later.
    long_enough: Reg<Bit>,
    beat_data: Reg<Bits<W>>,
    place: Reg<Position>,
    key: Reg<Key>,
    offering: Reg<Bit>,
    overrun: Signal<Local, Bit>,
    seam_beat: Const<Bits<8>>,
    beat_shift: Const<Shift>,
}

impl<const W: usize, const K: usize> Capture<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            header: several(sizes.seam_beat() + 1, |_| Reg::no_reset()),
            beat_data: Reg::no_reset(),
            key: Reg::no_reset(),
            seam_beat: constant(sizes.seam_beat()),
            beat_shift: sizes.beat_shift(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Capture<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            beat,
            long_enough,
            beat_data,
            place,
            key,
            offering
        );
        self.big_endian.word.next = self.mac.tdata.val();
        self.image.next = 0.into();
        for index in 0..self.header.len() {
            dff_setup!(self, clock, header[index]);
            if self.mac.tvalid.val() && self.beat.q.val().index() == index {
                self.header[index].d.next = self.big_endian.swapped.val();
            }
            self.image.next = self.image.val()
                | (bit_cast::<512, W>(self.header[index].q.val()) << (512 - W - index * W) as u64);
        }
        self.reader.image.next = self.image.val();
        self.fields.next = self.reader.fields.val();

        self.overrun.next = self.place.q.val().overrun;
        if self.beat.q.val() == self.seam_beat.val() {
            self.overrun.next = self.offering.q.val();
        }
        self.keep.keep.next = self.mac.tkeep.val();
        self.place.d.next.valid = self.mac.tvalid.val();
        self.place.d.next.seam = self.beat.q.val() == self.seam_beat.val();
        self.place.d.next.last = self.mac.tlast.val();
        self.place.d.next.damaged = self.mac.tuser.val();
        self.place.d.next.size = ((bit_cast::<13, 8>(self.beat.q.val()) << self.beat_shift.val())
            | bit_cast::<13, 6>(self.keep.top.val()))
            + self.mac.tkeep.val().get_bit(0);
        self.place.d.next.overrun = self.overrun.val();
        self.place.d.next.announced = self.mac.tvalid.val()
            && self.mac.tlast.val()
            && self.long_enough.q.val()
            && !self.overrun.val()
            && !self.silent.val();
        if self.mac.tvalid.val() {
            self.beat_data.d.next = self.mac.tdata.val();
            if !self.beat.q.val().all() {
                self.beat.d.next = self.beat.q.val() + 1;
            }
            if self.beat.q.val() == self.seam_beat.val() - 1 {
                self.long_enough.d.next = true;
            }
            if self.mac.tlast.val() {
                self.beat.d.next = 0.into();
                self.long_enough.d.next = false;
            }
        }
        self.data.next = self.beat_data.q.val();
        self.position.next = self.place.q.val();

        if !self.offering.q.val() {
            self.key.d.next.node = self.reader.fields.val().source.get_bits::<24>(0);
            self.key.d.next.vc = self.reader.fields.val().vc.get_bits::<2>(0);
            self.offering.d.next = self.place.d.val().announced;
        } else if self.keys.ready.val() {
            self.offering.d.next = false;
        }
        self.keys.data.next = self.key.q.val();
        self.keys.valid.next = self.offering.q.val();
    }
}
