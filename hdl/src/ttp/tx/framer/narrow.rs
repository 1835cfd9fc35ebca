use ttpgen_spec::header::MIN_FRAME_BYTES;

use super::{Job, Step};
use crate::build::constant;
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{Image, ImageBeat, KeepMask, Source};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// The beats of a header that hide the read of the payload.
pub const READ_BEATS: usize = 3;

/// Forms a frame's beats where the header has that many: at up to 128 bits, or 64 if it is compact.
///
/// The first beat shows with `job`. Reset cuts a frame short.
#[derive(Module, Default)]
pub struct NarrowBeats<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub job: Signal<In, Job>,
    pub image: Signal<In, Image>,
    pub step: Signal<Out, Step>,
    pub read_data: Signal<In, Bits<W>>,
    pub flits: Source<Flit<W, K>>,
    header: ImageBeat<W, K>,
    last_keep: KeepMask<K>,
    beat: Reg<Bits<8>>,
    in_header: Reg<Bit>,
    at_end: Reg<Bit>,
    /// The number of the frame's last byte. It is a cycle late.
    last_byte: Reg<Bits<11>>,
    fetching: Reg<Bit>,
    fetch_word: Reg<LastByte>,
    /// The payload starts within a beat, so each beat takes from two words.
    word: Reg<Bits<W>>,
    previous_word: Reg<Bits<W>>,
    /// A frame has just ended, and the gap behind it leaves time to see what else comes.
    in_gap: Reg<Bit>,
    has_gaps: Const<Bit>,
    moves: Signal<Local, Bit>,
    seam_beat: Const<Bits<8>>,
    beat_shift: Const<Shift>,
    _header_bytes: usize,
    _seam_bits: usize,
}

impl<const W: usize, const K: usize> NarrowBeats<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            in_header: Reg::reset_to(true),
            fetch_word: Reg::no_reset().narrow(clog2(sizes.cell_words)),
            word: Reg::no_reset(),
            previous_word: Reg::no_reset(),
            has_gaps: Const::new(sizes.long_gaps),
            seam_beat: constant(sizes.seam_beat()),
            beat_shift: sizes.beat_shift(),
            _header_bytes: sizes.header_bytes,
            _seam_bits: sizes.seam_bits(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for NarrowBeats<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, in_header, at_end, last_byte);
        dff_setup!(self, clock, fetching, fetch_word, word, previous_word);
        clock!(self, clock, in_gap);
        self.moves.next = self.job.val().active && self.flits.ready.val();

        comment!("Count the beats.");
        self.last_byte.d.next =
            bit_cast::<11, 10>(self.job.val().last_byte) + self._header_bytes as u64;
        if self.job.val().last_byte < (MIN_FRAME_BYTES - self._header_bytes) as u64 {
            self.last_byte.d.next = bits::<11>((MIN_FRAME_BYTES - 1) as u64);
        }
        self.step.next.advances = self.moves.val();
        self.step.next.finishes = self.moves.val() && self.at_end.q.val();
        self.in_gap.d.next = self.has_gaps.val() && self.step.val().finishes;
        self.step.next.lingers = self.in_gap.q.val();
        if self.moves.val() {
            self.beat.d.next = self.beat.q.val() + 1;
            self.at_end.d.next = self.beat.q.val().any()
                && self.beat.q.val() + 1
                    == (self.last_byte.q.val() >> self.beat_shift.val()).get_bits::<8>(0);
            if self.beat.q.val() == self.seam_beat.val() {
                self.in_header.d.next = false;
            }
            if self.at_end.q.val() {
                self.beat.d.next = 0.into();
                self.in_header.d.next = true;
            }
        }

        comment!("Read the payload, two beats ahead.");
        self.step.next.reads = self.moves.val() && self.fetching.q.val();
        self.step.next.word = self.fetch_word.q.val();
        if self.moves.val() {
            self.fetch_word.d.next = self.fetch_word.q.val() + 1;
            if self.fetch_word.q.val() == self.job.val().last_byte >> self.beat_shift.val() {
                self.fetching.d.next = false;
            }
            if self.beat.q.val() == self.seam_beat.val() - READ_BEATS as u64 {
                self.fetching.d.next = self.job.val().has_payload;
                self.fetch_word.d.next = 0.into();
            }
            self.word.d.next = self.read_data.val();
            self.previous_word.d.next = self.word.q.val();
        }

        comment!("Form the beat.");
        self.header.image.next = self.image.val();
        self.header.beat.next = self.beat.q.val();
        self.flits.data.next.data = (self.word.q.val() << self._seam_bits as u64)
            | (self.previous_word.q.val() >> (W - self._seam_bits) as u64);
        if self.in_header.q.val() {
            self.flits.data.next.data = self.header.data.val();
            if self.job.val().has_payload
                && (self.beat.q.val() & self.seam_beat.val()) == self.seam_beat.val()
            {
                self.flits.data.next.data =
                    self.header.data.val() | (self.word.q.val() << self._seam_bits as u64);
            }
        }
        self.last_keep.top.next = bits::<6>((K - 1) as u64);
        if self.at_end.q.val() {
            self.last_keep.top.next = self.last_byte.q.val().get_bits::<6>(0) & (K - 1) as u64;
        }
        self.flits.data.next.keep = self.last_keep.keep.val();
        self.flits.data.next.last = self.at_end.q.val();
        self.flits.data.next.charged = self.job.val().has_payload;
        self.flits.data.next.vc = bit_cast::<5, 2>(self.job.val().vc);
        self.flits.data.next.eligible = true;
        self.flits.data.next.poisoned = false;
        self.flits.data.next.seq = 0.into();
        self.flits.valid.next = self.job.val().active;
    }
}
