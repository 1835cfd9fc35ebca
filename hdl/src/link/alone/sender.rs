use ttpgen_spec::link::{Plan, SEND_MARGIN_BEATS, SHORTEST_FRAME_BYTES};
use ttpgen_spec::registers::MAP_ROWS;

use super::admission::Admission;
use super::arbiter::Arbiter;
use super::intake::Intake;
use super::types::*;
use crate::build::several;
use crate::link::types::{ChannelSet, Flit};
use crate::prelude::*;
use crate::stream::{Fifo, KeepMask, Queue, Skid, Source};

/// Stores whole frames in a buffer for each VC, and sends from those that have credit, in turn.
///
/// A frame waits in its own VC's buffer, so a VC out of credit holds up no other.
#[derive(Module, Default)]
pub struct Sender<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub port: Vec<ChannelIn<W, K>>,
    pub trust: Signal<In, Trust>,
    pub map: Vec<Signal<In, MapRow>>,
    pub allowed: Signal<In, ChannelSet>,
    pub flits: Source<Flit<W, K>>,
    /// No frame is about to be sent.
    pub lull: Signal<Out, Bit>,
    pub counts: Signal<Out, ChannelCounts>,
    intake: Intake<W, K>,
    admission: Admission<W, K>,
    words: Vec<Fifo<Word<W>>>,
    marks: Vec<Queue<Marks>>,
    arbiter: Arbiter,
    keep: KeepMask<K>,
    exit: Skid<Flit<W, K>>,
    roomy: Signal<Local, ChannelSet>,
    waiting: Signal<Local, ChannelSet>,
    filling: Signal<Local, Bit>,
    word: Signal<Local, Word<W>>,
    mark: Signal<Local, Marks>,
    moving: Signal<Local, Bit>,
    quiet: Reg<Bit>,
}

impl<const W: usize, const K: usize> Sender<W, K> {
    pub fn new(plan: &Plan) -> Self {
        let widths = widths(plan, K);
        let depth = plan.send_bytes() / K;
        let headroom = plan.max_frame.div_ceil(K) + SEND_MARGIN_BEATS;
        let frames = depth / SHORTEST_FRAME_BYTES.div_ceil(K);
        Self {
            port: several(plan.vcs, |_| ChannelIn::default()),
            map: several(MAP_ROWS, |_| Signal::default()),
            intake: Intake::new(plan),
            admission: Admission::new(plan),
            words: several(plan.vcs, |_| Fifo::new(depth, headroom, &widths)),
            marks: several(plan.vcs, |_| Queue::new(frames, |ram| ram)),
            arbiter: Arbiter::new(plan.vcs),
            exit: Skid::new(&widths),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Sender<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, quiet);
        clock!(self, clock, intake, admission, arbiter, exit);
        self.admission.valid.next = self.intake.valid.val();
        self.admission.offer.next = self.intake.offer.val();
        self.admission.trust.next = self.trust.val();
        for row in 0..self.map.len() {
            self.admission.map[row].next = self.map[row].val();
        }
        self.counts.next = self.admission.counts.val();

        self.roomy.next = 0.into();
        self.waiting.next = 0.into();
        self.word.next = self.words[0].source.data.val();
        self.mark.next = self.marks[0].source.data.val();
        self.moving.next = self.arbiter.busy.val() && self.exit.sink.ready.val();
        for vc in 0..self.port.len() {
            ChannelIn::<W, K>::link(&mut self.port[vc], &mut self.intake.port[vc]);
            clock!(self, clock, words[vc], marks[vc]);
            self.filling.next = self.admission.vc.val().index() == vc;
            self.words[vc].push.next = self.filling.val() && self.admission.push.val();
            self.words[vc].item.next = self.admission.word.val();
            self.words[vc].restart.next = self.admission.first.val();
            self.words[vc].commit.next =
                self.filling.val() && self.admission.counts.val().channel_tx_frames;
            self.marks[vc].push.next =
                self.filling.val() && self.admission.counts.val().channel_tx_frames;
            self.marks[vc].item.next = self.admission.marks.val();
            self.roomy.next = self
                .roomy
                .val()
                .replace_bit(vc, self.words[vc].has_room.val());
            self.waiting.next = self
                .waiting
                .val()
                .replace_bit(vc, self.words[vc].source.valid.val());

            self.words[vc].source.ready.next = false;
            self.marks[vc].source.ready.next = false;
            if self.arbiter.vc.val().index() == vc {
                self.word.next = self.words[vc].source.data.val();
                self.mark.next = self.marks[vc].source.data.val();
                self.words[vc].source.ready.next = self.moving.val();
                self.marks[vc].source.ready.next =
                    self.moving.val() && self.words[vc].source.data.val().last;
            }
        }
        self.intake.roomy.next = self.roomy.val();
        self.arbiter.wanting.next = self.waiting.val() & self.allowed.val();
        self.arbiter.done.next = self.moving.val() && self.word.val().last;

        self.keep.top.next = self.word.val().top;
        self.exit.sink.valid.next = self.arbiter.busy.val();
        self.exit.sink.data.next.data = self.word.val().data;
        self.exit.sink.data.next.keep = self.keep.keep.val();
        self.exit.sink.data.next.last = self.word.val().last;
        self.exit.sink.data.next.charged = !self.mark.val().pause;
        self.exit.sink.data.next.vc = self.arbiter.vc.val();
        self.exit.sink.data.next.eligible = !self.mark.val().pause;
        self.exit.sink.data.next.poisoned = self.mark.val().poisoned;
        self.exit.sink.data.next.seq = 0.into();
        Source::<Flit<W, K>>::link(&mut self.flits, &mut self.exit.source);

        self.quiet.d.next = !(self.waiting.val() & self.allowed.val()).any()
            && !self.arbiter.busy.val()
            && !self.exit.source.valid.val();
        self.lull.next = self.quiet.q.val();
    }
}
