use ttpgen_spec::link::Plan;

use super::LlrSettings;
use crate::build::constant;
use crate::link::types::*;
use crate::prelude::*;

/// What an ACK or a NACK turned out to mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Verdict {
    pub ack: Bit,
    pub nack: Bit,
    /// It frees at least one frame.
    pub progress: Bit,
    /// Its sequence number is impossible, and it is neither.
    pub error: Bit,
}

/// LLR's sequence numbers, and what the peer's answers do to them.
///
/// `verdict` follows `message` by a cycle, and the numbers by two. Reset leaves nothing outstanding.
#[derive(Module, Default)]
pub struct Window {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, LlrSettings>,
    /// Answers are heeded.
    pub active: Signal<In, Bit>,
    pub message: Signal<In, Message>,
    /// A new frame is under way.
    pub sending: Signal<In, Bit>,
    /// It ends.
    pub sent: Signal<In, Bit>,
    /// Give up the oldest frame.
    pub abandon: Signal<In, Bit>,
    /// Start from the first sequence number.
    pub restart: Signal<In, Bit>,
    pub verdict: Signal<Out, Verdict>,
    pub next_seq: Signal<Out, Sequence>,
    pub oldest_seq: Signal<Out, Sequence>,
    pub unconfirmed: Signal<Out, Sequence>,
    pub any_outstanding: Signal<Out, Bit>,
    /// One more frame may start.
    pub has_room: Signal<Out, Bit>,
    tx_seq: Reg<Sequence>,
    oldest: Reg<Sequence>,
    outstanding: Reg<Sequence>,
    judged: Reg<Verdict>,
    /// Frames that the message frees.
    freed: Reg<Sequence>,
    roomy: Reg<Bit>,
    gain: Signal<Local, Sequence>,
    possible: Signal<Local, Bit>,
    leaving: Signal<Local, Sequence>,
    frames: Const<Sequence>,
}

impl Window {
    pub fn new(plan: &Plan) -> Self {
        let count = || Reg::default().narrow(clog2(plan.replay_frames()) + 1);
        Self {
            outstanding: count(),
            freed: count(),
            frames: constant(plan.replay_frames()),
            ..Self::default()
        }
    }
}

impl Logic for Window {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            tx_seq,
            oldest,
            outstanding,
            judged,
            freed,
            roomy
        );
        self.gain.next = self.message.val().seq - self.oldest.q.val() + 1;
        self.possible.next = self.gain.val() <= self.outstanding.q.val();
        self.freed.d.next = self.gain.val();
        self.judged.d.next.ack = false;
        self.judged.d.next.nack = false;
        self.judged.d.next.progress = false;
        self.judged.d.next.error = false;
        if self.active.val()
            && (self.message.val().kind == MessageKind::Ack
                || self.message.val().kind == MessageKind::Nack)
        {
            self.judged.d.next.ack =
                self.possible.val() && self.message.val().kind == MessageKind::Ack;
            self.judged.d.next.nack =
                self.possible.val() && self.message.val().kind == MessageKind::Nack;
            self.judged.d.next.progress = self.possible.val() && self.gain.val().any();
            self.judged.d.next.error = !self.possible.val();
        }
        self.verdict.next = self.judged.q.val();

        self.leaving.next = bits::<20>(0) + self.abandon.val();
        if self.judged.q.val().progress {
            self.leaving.next = self.freed.q.val();
        }
        self.oldest.d.next = self.oldest.q.val() + self.leaving.val();
        self.outstanding.d.next = self.outstanding.q.val() - self.leaving.val() + self.sent.val();
        if self.sent.val() {
            self.tx_seq.d.next = self.tx_seq.q.val() + 1;
        }
        if self.restart.val() {
            self.tx_seq.d.next = self.settings.val().first_seq;
            self.oldest.d.next = self.settings.val().first_seq;
            self.outstanding.d.next = 0.into();
        }
        self.roomy.d.next = self.outstanding.q.val() + self.sending.val() < self.frames.val()
            && self.outstanding.q.val() + self.sending.val() < self.settings.val().seq_max;

        self.next_seq.next = self.tx_seq.q.val();
        self.oldest_seq.next = self.oldest.q.val();
        self.unconfirmed.next = self.outstanding.q.val();
        self.any_outstanding.next = self.outstanding.q.val().any();
        self.has_room.next = self.roomy.q.val();
    }
}
