//! The choice of the next frame, and the two ways to cut it into beats.

mod blanker;
mod narrow;
mod wide;

use blanker::Blanker;
use narrow::NarrowBeats;
use ttpgen_spec::config::Config;
use wide::WideBeats;

use super::composer::Composer;
use crate::build::optional;
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{Address, Sink, Source};
use crate::ttp::header::Identity;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// The frame in hand, apart from its header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Job {
    /// There is one.
    pub active: Bit,
    pub has_payload: Bit,
    pub vc: Vc,
    pub port: Port,
    /// 0 without a payload.
    pub last_byte: LastByte,
}

/// What the block that forms the beats does in this cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Step {
    /// It moves on, and takes what it read last.
    pub advances: Bit,
    /// It reads `word` of the payload's cell.
    pub reads: Bit,
    pub word: LastByte,
    /// It is done with the job.
    pub finishes: Bit,
    /// The MAC has enough to go on with, so the choice of a payload can wait.
    pub lingers: Bit,
}

/// Turns headers and cells into frames. Control frames go first, but only 15 in a row: the ACKs for
/// a flood of tiny payloads can fill the wire.
///
/// A frame starts a cycle after it is taken, or three if the beats are wide, and never pauses. A brisk or
/// wide core takes the next as it finishes one, and any other a cycle later. While the MAC is down,
/// frames are dropped instead, so that none grows old here. Reset cuts a frame short.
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
    /// The port that the beat on `flits` is for.
    pub port: Signal<Out, Port>,
    pub dropped: Signal<Out, Bit>,
    composer: Composer,
    blanker: Vec<Blanker<W, K>>,
    narrow: Vec<NarrowBeats<W, K>>,
    wide: Vec<WideBeats<W, K>>,
    frame: Reg<Outgoing>,
    piece: Reg<Piece>,
    active: Reg<Bit>,
    has_payload: Reg<Bit>,
    copies: Reg<Bits<2>>,
    /// Control frames that have gone while a payload waited.
    passed_over: Reg<Bits<4>>,
    /// That was 15 a cycle ago, and the payload still waited.
    payload_due: Reg<Bit>,
    job: Signal<Local, Job>,
    step: Signal<Local, Step>,
    word: Signal<Local, Bits<W>>,
    takes_control: Signal<Local, Bit>,
    starts: Signal<Local, Bit>,
    /// The next frame may be taken.
    vacant: Signal<Local, Bit>,
    brisk: Const<Bit>,
    cell_shift: Const<Shift>,
}

impl<const W: usize, const K: usize> Framer<W, K> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        let wide = sizes.seam_beat() < narrow::READ_BEATS;
        Self {
            composer: Composer::new(config),
            blanker: optional(sizes.compact, || Blanker::new(sizes)),
            narrow: optional(!wide, || NarrowBeats::new(sizes)),
            wide: optional(wide, || WideBeats::new(sizes)),
            frame: sizes.stage(),
            piece: sizes.stage(),
            brisk: Const::new(sizes.brisk || wide),
            cell_shift: sizes.cell_shift(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Framer<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, frame, piece, active, has_payload);
        dff_setup!(self, clock, copies, passed_over, payload_due);
        clock!(self, clock, composer);

        comment!("Send the frame in hand.");
        self.composer.identity.next = self.identity.val();
        self.composer.frame.next = self.frame.q.val();
        self.composer.piece.next = self.piece.q.val();
        self.job.next.active = self.active.q.val();
        self.job.next.has_payload = self.has_payload.q.val();
        self.job.next.vc = self.frame.q.val().vc;
        self.job.next.port = self.frame.q.val().path.get_bits::<2>(0);
        self.port.next = self.job.val().port;
        self.job.next.last_byte = self.piece.q.val().last_byte;
        self.word.next = self.read_data.val();
        for only in 0..self.blanker.len() {
            self.word.next = self.blanker[only].data.val();
        }
        for only in 0..self.narrow.len() {
            clock!(self, clock, narrow[only]);
            self.narrow[only].job.next = self.job.val();
            self.narrow[only].image.next = self.composer.image.val();
            self.narrow[only].read_data.next = self.word.val();
            self.step.next = self.narrow[only].step.val();
            Source::<Flit<W, K>>::link(&mut self.flits, &mut self.narrow[only].flits);
        }
        for only in 0..self.wide.len() {
            clock!(self, clock, wide[only]);
            self.wide[only].job.next = self.job.val();
            self.wide[only].image.next = self.composer.image.val();
            self.wide[only].read_data.next = self.word.val();
            self.step.next = self.wide[only].step.val();
            self.port.next = self.wide[only].port.val();
            Source::<Flit<W, K>>::link(&mut self.flits, &mut self.wide[only].flits);
        }
        for only in 0..self.blanker.len() {
            clock!(self, clock, blanker[only]);
            self.blanker[only].step.next = self.step.val();
            self.blanker[only].last_byte.next = self.job.val().last_byte;
            self.blanker[only].read_data.next = self.read_data.val();
        }
        self.read.next = self.step.val().reads;
        self.read_address.next = (bit_cast::<20, 14>(self.piece.q.val().cell)
            << self.cell_shift.val())
            | bit_cast::<20, 10>(self.step.val().word);
        self.reading.next = self.active.q.val() && self.has_payload.q.val();
        self.read_cell.next = self.piece.q.val().cell;
        if self.step.val().finishes && (!self.brisk.val() || self.frame.q.val().thrice) {
            self.copies.d.next = self.copies.q.val() + 1;
            self.active.d.next = self.frame.q.val().thrice && self.copies.q.val() != 2;
        }

        comment!("Take the next frame.");
        self.vacant.next = !self.active.q.val();
        if self.brisk.val() && self.step.val().finishes && !self.frame.q.val().thrice {
            self.vacant.next = true;
        }
        self.payload_due.d.next = self.passed_over.q.val().all() && self.payloads.valid.val();
        self.controls.ready.next = self.vacant.val() && !self.payload_due.q.val();
        self.payloads.ready.next = self.vacant.val()
            && !self.step.val().lingers
            && (!self.control_coming.val() || self.payload_due.q.val());
        self.takes_control.next = self.controls.valid.val() && self.controls.ready.val();
        if self.payloads.valid.val() && self.payloads.ready.val() {
            self.passed_over.d.next = 0.into();
        } else if self.payloads.valid.val()
            && self.takes_control.val()
            && !self.passed_over.q.val().all()
        {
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
        }
    }
}
