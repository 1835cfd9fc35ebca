use ttpgen_spec::header::{MAX_PAYLOAD_BYTES, MIN_FRAME_BYTES};

use super::{Job, Step};
use crate::build::constant;
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{Image, ImageBeat, KeepMask, LaneIndex, Source};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// A frame of so many beats has the whole pipeline to itself as it ends.
const LONG_BEATS: u64 = 8;

/// A beat that is being formed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Draft {
    valid: Bit,
    first: Bit,
    in_header: Bit,
    /// It takes from a word of the payload that no earlier beat has.
    has_word: Bit,
    last: Bit,
    top: LaneIndex,
    charged: Bit,
    vc: Vc,
    port: Port,
}

/// Forms a frame's beats where the header ends by the second, in a pipeline that stalls as one:
/// plan, read, join.
///
/// Latency 2. A job takes a cycle for each beat, but at least two, since parts of `image` are a
/// cycle late. The shortest frame lasts longer than that on a 100G wire. Reset cuts a frame short.
///
/// A stalled pipeline would fix the next payload several cycles before the wire needs it, and an
/// urgent one that came meanwhile would wait for both. So behind a slow wire it drains first.
#[derive(Module, Default)]
pub struct WideBeats<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub job: Signal<In, Job>,
    pub image: Signal<In, Image>,
    pub step: Signal<Out, Step>,
    pub read_data: Signal<In, Bits<W>>,
    pub flits: Source<Flit<W, K>>,
    /// Goes with `flits`.
    pub port: Signal<Out, Port>,
    header_beat: ImageBeat<W, K>,
    last_keep: KeepMask<K>,
    beat: Reg<Bits<7>>,
    /// This is the job's last cycle.
    closing: Reg<Bit>,
    fetch_word: Reg<LastByte>,
    /// The payload's last word has been read.
    fetched: Reg<Bit>,
    reading: Reg<Draft>,
    joining: Reg<Draft>,
    header: Reg<Image>,
    /// The payload starts within a beat, so each beat takes from two words.
    word: Reg<Bits<W>>,
    previous_word: Reg<Bits<W>>,
    keep: Reg<Bits<K>>,
    /// The MAC has held the job up.
    stalled: Reg<Bit>,
    /// Its last two beats will keep the wire busy while the pipeline fills again.
    ample: Reg<Bit>,
    /// Those of a 1024-byte payload, which nearly fill both, last a cycle more.
    longest: Reg<Bit>,
    draining: Reg<Bit>,
    advances: Signal<Local, Bit>,
    last_byte: Signal<Local, Bits<11>>,
    last_beat: Signal<Local, Bits<7>>,
    planned: Signal<Local, Draft>,
    slow_wire: Const<Bit>,
    ample_bytes: Const<Bits<11>>,
    seam_beat: Const<Bits<7>>,
    beat_shift: Const<Shift>,
    compact: Const<Bit>,
    _header_bytes: usize,
    _seam_bits: usize,
}

impl<const W: usize, const K: usize> WideBeats<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            beat: Reg::default().narrow(clog2(2 * MAX_PAYLOAD_BYTES / K.min(32))),
            fetch_word: Reg::default().narrow(clog2(sizes.cell_words)),
            reading: Reg::default().fit(&sizes.fabric_widths()),
            joining: Reg::default().fit(&sizes.fabric_widths()),
            header: Reg::no_reset(),
            word: Reg::no_reset(),
            previous_word: Reg::no_reset(),
            keep: Reg::no_reset(),
            slow_wire: Const::new(sizes.slow_wire),
            ample_bytes: constant(3 * K / 4),
            seam_beat: constant(sizes.seam_beat()),
            beat_shift: sizes.beat_shift(),
            compact: Const::new(sizes.compact),
            _header_bytes: sizes.header_bytes,
            _seam_bits: sizes.seam_bits(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for WideBeats<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, closing, fetch_word, fetched);
        dff_setup!(self, clock, reading, joining, header);
        dff_setup!(self, clock, word, previous_word, keep);
        dff_setup!(self, clock, stalled, ample, longest, draining);
        self.advances.next = self.flits.ready.val() || !self.joining.q.val().valid;

        comment!("Plan the beat. Padding adds one only behind a compact header.");
        self.last_byte.next =
            bit_cast::<11, 10>(self.job.val().last_byte) + self._header_bytes as u64;
        if self.compact.val()
            && self.job.val().last_byte < (MIN_FRAME_BYTES - self._header_bytes) as u64
        {
            self.last_byte.next = bits::<11>((MIN_FRAME_BYTES - 1) as u64);
        }
        self.last_beat.next = (self.last_byte.val() >> self.beat_shift.val()).get_bits::<7>(0);
        self.planned.next.first = !self.beat.q.val().any();
        self.planned.next.valid =
            self.job.val().active && (self.planned.val().first || !self.reading.q.val().last);
        self.planned.next.in_header = self.beat.q.val() <= self.seam_beat.val();
        self.planned.next.has_word = self.job.val().has_payload
            && (self.beat.q.val().any() || !self.seam_beat.val().any())
            && !self.fetched.q.val();
        self.planned.next.last = self.beat.q.val() == self.last_beat.val();
        self.planned.next.top = bits::<6>((K - 1) as u64);
        if self.planned.val().last
            && self.job.val().last_byte >= (MIN_FRAME_BYTES - self._header_bytes) as u64
        {
            self.planned.next.top = self.last_byte.val().get_bits::<6>(0) & (K - 1) as u64;
        }
        self.planned.next.charged = self.job.val().has_payload;
        self.planned.next.vc = self.job.val().vc;
        self.planned.next.port = self.job.val().port;

        self.step.next.advances = self.advances.val();
        self.step.next.reads = false;
        self.step.next.word = self.fetch_word.q.val();
        self.step.next.finishes = self.advances.val() && self.closing.q.val();
        if self.advances.val() && self.job.val().active {
            self.step.next.reads = self.planned.val().has_word;
            self.beat.d.next = self.beat.q.val() + 1;
            self.closing.d.next = self.beat.q.val() + 1 >= self.last_beat.val();
            if self.planned.val().has_word {
                self.fetch_word.d.next = self.fetch_word.q.val() + 1;
                self.fetched.d.next =
                    self.fetch_word.q.val() == self.job.val().last_byte >> self.beat_shift.val();
            }
        }
        if self.step.val().finishes {
            self.beat.d.next = 0.into();
            self.closing.d.next = false;
            self.fetch_word.d.next = 0.into();
            self.fetched.d.next = false;
        }

        self.stalled.d.next = self.job.val().active
            && !self.step.val().finishes
            && (self.stalled.q.val() || !self.advances.val());
        self.ample.d.next = self.slow_wire.val()
            && self.stalled.q.val()
            && self.beat.q.val() >= LONG_BEATS
            && (self.last_byte.val() & (K - 1) as u64) >= self.ample_bytes.val();
        self.draining.d.next = (self.step.val().finishes && self.ample.q.val())
            || (self.draining.q.val() && !(self.joining.q.val().last && self.flits.ready.val()));
        if self.job.val().active {
            self.longest.d.next = self.job.val().has_payload && self.job.val().last_byte.all();
        }
        self.step.next.lingers =
            self.draining.d.val() || (self.draining.q.val() && self.longest.q.val());

        comment!("Read. A first beat is here only while its job is still in hand.");
        self.last_keep.top.next = self.reading.q.val().top;
        if self.advances.val() {
            self.reading.d.next = self.planned.val();
            self.joining.d.next = self.reading.q.val();
            self.keep.d.next = self.last_keep.keep.val();
            self.word.d.next = self.read_data.val();
            self.previous_word.d.next = self.word.q.val();
            if self.reading.q.val().first {
                self.header.d.next = self.image.val();
            }
        }

        comment!("Join.");
        self.header_beat.image.next = self.header.q.val();
        self.header_beat.beat.next = bits::<8>(0) + !self.joining.q.val().first;
        self.flits.data.next.data = self.previous_word.q.val() >> (W - self._seam_bits) as u64;
        if self.joining.q.val().in_header {
            self.flits.data.next.data = self.header_beat.data.val();
        }
        if self.joining.q.val().has_word {
            self.flits.data.next.data =
                self.flits.data.val().data | (self.word.q.val() << self._seam_bits as u64);
        }
        self.flits.data.next.keep = self.keep.q.val();
        self.flits.data.next.last = self.joining.q.val().last;
        self.flits.data.next.charged = self.joining.q.val().charged;
        self.flits.data.next.vc = bit_cast::<5, 2>(self.joining.q.val().vc);
        self.flits.data.next.eligible = true;
        self.flits.data.next.poisoned = false;
        self.flits.data.next.seq = 0.into();
        self.port.next = self.joining.q.val().port;
        self.flits.valid.next = self.joining.q.val().valid;
    }
}
