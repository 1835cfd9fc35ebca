use ttpgen_spec::config::Config;

use crate::build::constant;
use crate::link::types::Arrival;
use crate::prelude::*;
use crate::stream::{ImageCatcher, KeepTop, Source};
use crate::ttp::header::{Fields, Parser};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Where a registered beat stands in its frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Position {
    pub valid: Bit,
    /// The payload starts in this beat.
    pub seam: Bit,
    pub last: Bit,
    /// This beat is the seam, or later.
    pub past_header: Bit,
    /// With `last`: the MAC marked the frame bad.
    pub damaged: Bit,
    /// With `last`: the link layer has kept the frame for itself.
    pub hidden: Bit,
    /// With `last`: the frame's size. It stops counting after 255 beats, or at 4096 bytes.
    pub size: Bits<13>,
    /// From the seam on: the link table was too far behind.
    pub overrun: Bit,
    /// With `last`: the frame is for the link table.
    pub announced: Bit,
    pub port: Port,
}

/// Where the beat stands that has yet to be registered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Glimpse {
    /// Its number in its frame.
    pub beat: Bits<8>,
    /// It is the seam or later, in a frame that is not over and that the link table has time for.
    pub goes_on: Bit,
    /// It is the last.
    pub ends: Bit,
    /// Its frame is also undamaged, and is announced.
    pub ends_well: Bit,
}

/// Registers the beats from the MAC, and keeps each frame's header.
///
/// Latency 1. A frame's key goes to the link table as soon as the frame ends, while the rest of it
/// is being checked. For a queue it shows a cycle later, with the checks' result, and is never
/// `valid`. Reset forgets the frame under way.
#[derive(Module, Default)]
pub struct Capture<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub silent: Signal<In, Bit>,
    /// The queue, if there is one, takes no further frame.
    pub crowded: Signal<In, Bit>,
    pub mac: Signal<In, Arrival<W, K>>,
    pub mac_port: Signal<In, Port>,
    pub data: Signal<Out, Bits<W>>,
    pub position: Signal<Out, Position>,
    /// Whole from the seam to the last beat.
    pub fields: Signal<Out, Fields>,
    pub keys: Source<Key>,
    /// Offers the key for the next cycle alone, unless the frame ends now. It is then `previewing`.
    pub previews: Signal<In, Bit>,
    pub previewing: Signal<Out, Bit>,
    /// Its `nearing` is low: only the scout knows that.
    pub forecast: Signal<Out, Forecast>,
    pub glimpse: Signal<Out, Glimpse>,
    catcher: ImageCatcher<W, K>,
    keep: KeepTop<K>,
    reader: Parser,
    /// The next beat is the seam.
    at_seam: Reg<Bit>,
    /// It is the seam or later.
    long_enough: Reg<Bit>,
    beat_data: Reg<Bits<W>>,
    place: Reg<Position>,
    key: Reg<Key>,
    offering: Reg<Bit>,
    for_preview: Reg<Bit>,
    overrun: Signal<Local, Bit>,
    /// Bytes of the frame before this beat.
    offset: Signal<Local, Bits<14>>,
    queued: Const<Bit>,
    seam_beat: Const<Bits<8>>,
    beat_shift: Const<Shift>,
}

impl<const W: usize, const K: usize> Capture<W, K> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            reader: Parser::new(config),
            catcher: ImageCatcher::new(),
            at_seam: Reg::reset_to(sizes.seam_beat() == 0),
            beat_data: Reg::no_reset(),
            place: Reg::default().fit(&sizes.fabric_widths()),
            key: Reg::no_reset(),
            queued: Const::new(sizes.queued),
            seam_beat: constant(sizes.seam_beat()),
            beat_shift: sizes.beat_shift(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Capture<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, long_enough, beat_data, place, key, offering);
        dff_setup!(self, clock, at_seam);
        clock!(self, clock, catcher, for_preview);
        self.catcher.valid.next = self.mac.val().valid;
        self.catcher.data.next = self.mac.val().data;
        self.catcher.last.next = self.mac.val().last;
        self.reader.image.next = self.catcher.image.val();
        self.fields.next = self.reader.fields.val();

        self.overrun.next = self.place.q.val().overrun;
        if self.at_seam.q.val() {
            self.overrun.next = self.offering.q.val() || self.crowded.val();
        }
        self.keep.keep.next = self.mac.val().keep;
        self.place.d.next.valid = self.mac.val().valid;
        self.place.d.next.seam = self.at_seam.q.val();
        self.place.d.next.last = self.mac.val().last;
        self.place.d.next.damaged = self.mac.val().bad || self.mac.val().poisoned;
        self.place.d.next.port = self.mac_port.val();
        self.place.d.next.hidden = self.mac.val().hidden;
        self.place.d.next.past_header = self.long_enough.q.val() || !self.seam_beat.val().any();
        self.offset.next = bit_cast::<14, 8>(self.catcher.beat.val()) << self.beat_shift.val();
        self.place.d.next.size = (bit_cast::<13, 12>(self.offset.val().get_bits::<12>(0))
            | bit_cast::<13, 6>(self.keep.top.val()))
            + self.mac.val().keep.get_bit(0);
        if self.offset.val().get_bits::<2>(12).any() {
            self.place.d.next.size = bits::<13>(4096);
        }
        self.place.d.next.overrun = self.overrun.val();
        self.place.d.next.announced = self.mac.val().valid
            && self.mac.val().last
            && (self.long_enough.q.val() || !self.seam_beat.val().any())
            && !self.overrun.val()
            && !self.mac.val().hidden
            && !self.silent.val();
        if self.mac.val().valid {
            self.beat_data.d.next = self.mac.val().data;
            self.at_seam.d.next = false;
            if self.catcher.beat.val() == self.seam_beat.val() - 1 {
                self.at_seam.d.next = self.seam_beat.val().any();
                self.long_enough.d.next = true;
            }
            if self.mac.val().last {
                self.at_seam.d.next = !self.seam_beat.val().any();
                self.long_enough.d.next = false;
            }
        }
        self.data.next = self.beat_data.q.val();
        self.position.next = self.place.q.val();

        self.glimpse.next.beat = self.catcher.beat.val();
        self.glimpse.next.goes_on = self.mac.val().valid
            && !self.mac.val().last
            && self.long_enough.q.val()
            && !self.overrun.val();
        self.glimpse.next.ends = self.mac.val().valid && self.mac.val().last;
        self.glimpse.next.ends_well = self.place.d.val().announced && !self.place.d.val().damaged;
        self.for_preview.d.next = self.previews.val() && !self.place.d.val().announced;
        self.previewing.next = self.for_preview.q.val();

        if !self.offering.q.val() {
            self.key.d.next.node = self.reader.fields.val().source.get_bits::<24>(0);
            self.key.d.next.vc = self.reader.fields.val().vc.get_bits::<2>(0);
        }
        if !self.offering.q.val() || self.for_preview.q.val() {
            self.offering.d.next =
                (self.place.d.val().announced && !self.queued.val()) || self.previews.val();
        } else if self.keys.ready.val() {
            self.offering.d.next = false;
        }
        self.keys.data.next = self.key.q.val();
        self.keys.valid.next = self.offering.q.val();
        self.forecast.next.nearing = false;
        self.forecast.next.valid = self.offering.d.val();
        self.forecast.next.node = self.key.d.val().node;
        self.forecast.next.vc = self.key.d.val().vc;
    }
}
