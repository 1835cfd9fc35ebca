use ttpgen_spec::config::Config;
use ttpgen_spec::header::{HEADER_BYTES, MIN_FRAME_BYTES};

use super::composer::Composer;
use crate::build::constant;
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{Address, ImageBeat, KeepMask, Sink, Source};
use crate::ttp::header::Identity;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Turns headers and cells into frames. Control frames go first, but only 15 in a row: the ACKs for
/// a flood of tiny payloads can fill the wire.
///
/// A frame starts a cycle after it is taken, and never pauses. A brisk core takes the next with its
/// last beat, and any other a cycle later. While the MAC is down, frames are dropped instead, so that
/// none grows old here. Reset cuts a frame short.
#[derive(Module, Default)]
pub struct Framer<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub identity: Signal<In, Identity>,
    pub mac_down: Signal<In, Bit>,
    pub controls: Sink<Outgoing>,
    /// A control frame is on its way to `controls`, and a payload should wait for it.
    pub control_coming: Signal<In, Bit>,
    pub payloads: Sink<Outgoing>,
    /// Goes with `payloads`.
    pub next_piece: Signal<In, Piece>,
    pub read: Signal<Out, Bit>,
    pub read_address: Signal<Out, Address>,
    pub read_data: Signal<In, Bits<W>>,
    /// The frame under way needs `read_cell`.
    pub reading: Signal<Out, Bit>,
    pub read_cell: Signal<Out, Cell>,
    pub flits: Source<Flit<W, K>>,
    pub dropped: Signal<Out, Bit>,
    composer: Composer,
    header: ImageBeat<W, K>,
    last_keep: KeepMask<K>,
    frame: Reg<Outgoing>,
    piece: Reg<Piece>,
    active: Reg<Bit>,
    has_payload: Reg<Bit>,
    copies: Reg<Bits<2>>,
    beat: Reg<Bits<8>>,
    in_header: Reg<Bit>,
    at_end: Reg<Bit>,
    /// The number of the frame's last byte. It is a cycle late.
    last_byte: Reg<Bits<11>>,
    fetching: Reg<Bit>,
    fetch_word: Reg<LastByte>,
    /// The payload starts four bytes before the end of a beat, so each beat takes from two words.
    word: Reg<Bits<W>>,
    previous_word: Reg<Bits<W>>,
    /// Control frames that have gone while a payload waited.
    passed_over: Reg<Bits<4>>,
    payload_due: Signal<Local, Bit>,
    takes_control: Signal<Local, Bit>,
    moves: Signal<Local, Bit>,
    starts: Signal<Local, Bit>,
    /// The next frame may be taken.
    vacant: Signal<Local, Bit>,
    brisk: Const<Bit>,
    seam_beat: Const<Bits<8>>,
    beat_shift: Const<Shift>,
    cell_shift: Const<Shift>,
}

impl<const W: usize, const K: usize> Framer<W, K> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            composer: Composer::new(config),
            frame: sizes.stage(),
            piece: sizes.stage(),
            fetch_word: Reg::no_reset().narrow(clog2(sizes.cell_words)),
            word: Reg::no_reset(),
            previous_word: Reg::no_reset(),
            brisk: Const::new(sizes.brisk),
            seam_beat: constant(sizes.seam_beat()),
            beat_shift: sizes.beat_shift(),
            cell_shift: sizes.cell_shift(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Framer<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            frame,
            piece,
            active,
            has_payload,
            copies,
            beat,
            in_header,
            at_end
        );
        dff_setup!(
            self,
            clock,
            last_byte,
            fetching,
            fetch_word,
            word,
            previous_word
        );
        dff_setup!(self, clock, passed_over);
        clock!(self, clock, composer);
        self.moves.next = self.active.q.val() && self.flits.ready.val();

        comment!("Take the next frame.");
        self.vacant.next = !self.active.q.val();
        if self.brisk.val() && self.moves.val() && self.at_end.q.val() && !self.frame.q.val().thrice
        {
            self.vacant.next = true;
        }
        self.payload_due.next = self.passed_over.q.val().all() && self.payloads.valid.val();
        self.controls.ready.next = self.vacant.val() && !self.payload_due.val();
        self.payloads.ready.next =
            self.vacant.val() && (!self.control_coming.val() || self.passed_over.q.val().all());
        self.takes_control.next = self.controls.valid.val() && self.controls.ready.val();
        if self.payloads.valid.val() && self.payloads.ready.val() {
            self.passed_over.d.next = 0.into();
        } else if self.payloads.valid.val() && self.takes_control.val() {
            self.passed_over.d.next = self.passed_over.q.val() + 1;
        }
        self.starts.next =
            self.takes_control.val() || (self.payloads.valid.val() && self.payloads.ready.val());
        self.dropped.next = self.starts.val() && self.mac_down.val();
        if self.vacant.val() {
            self.active.d.next = self.starts.val() && !self.mac_down.val();
            self.has_payload.d.next = !self.takes_control.val();
            self.frame.d.next = self.payloads.data.val();
            self.piece.d.next = self.next_piece.val();
            if self.takes_control.val() {
                self.frame.d.next = self.controls.data.val();
                self.piece.d.next.last_byte = 0.into();
                self.piece.d.next.more = false;
            }
            self.copies.d.next = 0.into();
            self.in_header.d.next = true;
        }

        comment!("Count its beats.");
        self.last_byte.d.next =
            bit_cast::<11, 10>(self.piece.q.val().last_byte) + HEADER_BYTES as u64;
        if self.piece.q.val().last_byte < (MIN_FRAME_BYTES - HEADER_BYTES) as u64 {
            self.last_byte.d.next = bits::<11>((MIN_FRAME_BYTES - 1) as u64);
        }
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
                if !self.brisk.val() || self.frame.q.val().thrice {
                    self.copies.d.next = self.copies.q.val() + 1;
                    self.active.d.next = self.frame.q.val().thrice && self.copies.q.val() != 2;
                }
            }
        }

        comment!("Read its payload, two beats ahead.");
        self.read.next = self.moves.val() && self.fetching.q.val();
        self.read_address.next = (bit_cast::<20, 14>(self.piece.q.val().cell)
            << self.cell_shift.val())
            | bit_cast::<20, 10>(self.fetch_word.q.val());
        self.reading.next = self.active.q.val() && self.has_payload.q.val();
        self.read_cell.next = self.piece.q.val().cell;
        if self.moves.val() {
            self.fetch_word.d.next = self.fetch_word.q.val() + 1;
            if self.fetch_word.q.val() == self.piece.q.val().last_byte >> self.beat_shift.val() {
                self.fetching.d.next = false;
            }
            if self.beat.q.val() == self.seam_beat.val() - 3 {
                self.fetching.d.next = self.has_payload.q.val();
                self.fetch_word.d.next = 0.into();
            }
            self.word.d.next = self.read_data.val();
            self.previous_word.d.next = self.word.q.val();
        }

        comment!("Form the beat.");
        self.composer.identity.next = self.identity.val();
        self.composer.frame.next = self.frame.q.val();
        self.composer.piece.next = self.piece.q.val();
        self.header.image.next = self.composer.image.val();
        self.header.beat.next = self.beat.q.val();
        self.flits.data.next.data =
            (self.word.q.val() << (W - 32) as u64) | (self.previous_word.q.val() >> 32);
        if self.in_header.q.val() {
            self.flits.data.next.data = self.header.data.val();
            if self.has_payload.q.val()
                && (self.beat.q.val() & self.seam_beat.val()) == self.seam_beat.val()
            {
                self.flits.data.next.data =
                    self.header.data.val() | (self.word.q.val() << (W - 32) as u64);
            }
        }
        self.last_keep.top.next = bits::<6>((K - 1) as u64);
        if self.at_end.q.val() {
            self.last_keep.top.next = self.last_byte.q.val().get_bits::<6>(0) & (K - 1) as u64;
        }
        self.flits.data.next.keep = self.last_keep.keep.val();
        self.flits.data.next.last = self.at_end.q.val();
        self.flits.data.next.charged = self.has_payload.q.val();
        self.flits.data.next.vc = bit_cast::<5, 2>(self.frame.q.val().vc);
        self.flits.data.next.eligible = true;
        self.flits.data.next.poisoned = false;
        self.flits.data.next.seq = 0.into();
        self.flits.valid.next = self.active.q.val();
    }
}
