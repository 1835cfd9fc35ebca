use super::RxState;
use crate::link::counts::LayerCounts;
use crate::link::types::*;
use crate::prelude::*;

/// LLR's receiver: hides every numbered frame but the one expected, and answers with ACKs and NACKs.
///
/// Latency 1. After reset it hides all numbered frames until an INIT comes.
#[derive(Module, Default)]
pub struct LlrReceiver<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub enabled: Signal<In, Bit>,
    pub arrival: Signal<In, Arrival<W, K>>,
    pub passed: Signal<Out, Arrival<W, K>>,
    pub message: Signal<In, Message>,
    /// An INIT_ECHO, ACK or NACK to send, unless its kind is `Nothing`.
    pub answer: Signal<Out, Message>,
    pub answer_sent: Signal<In, Bit>,
    /// The peer needs that ACK.
    pub ack_due: Signal<Out, Bit>,
    pub state: Signal<Out, RxState>,
    pub counts: Signal<Out, LayerCounts>,
    beat: Reg<Arrival<W, K>>,
    /// The frame in `beat` has the number that comes next, or an earlier one.
    is_next: Reg<Bit>,
    is_old: Reg<Bit>,
    /// Its number is no later than that of the frame before.
    steps_back: Reg<Bit>,
    current: Reg<RxState>,
    initialized: Reg<Bit>,
    /// The last number taken, which is what ACK and NACK carry.
    taken_seq: Reg<Sequence>,
    seen_seq: Reg<Sequence>,
    echo: Reg<Message>,
    unacknowledged: Reg<Bit>,
    behind: Signal<Local, Sequence>,
    ends: Signal<Local, Bit>,
    judged: Signal<Local, Bit>,
    expected: Signal<Local, Bit>,
    nothing: Const<LayerCounts>,
}

impl<const W: usize, const K: usize> LlrReceiver<W, K> {
    pub fn new() -> Self {
        Self {
            beat: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for LlrReceiver<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            current,
            initialized,
            taken_seq,
            seen_seq,
            echo,
            unacknowledged
        );
        clock!(self, clock, beat, is_next, is_old, steps_back);
        self.beat.d.next = self.arrival.val();
        self.behind.next = self.taken_seq.q.val() - self.arrival.val().seq;
        self.is_next.d.next = self.behind.val().all();
        self.is_old.d.next = !self.behind.val().get_bit(19);
        self.steps_back.d.next = !(self.seen_seq.q.val() - self.arrival.val().seq).get_bit(19);

        self.ends.next =
            self.beat.q.val().valid && self.beat.q.val().last && self.beat.q.val().eligible;
        self.judged.next = self.ends.val() && self.initialized.q.val();
        self.expected.next = self.judged.val() && self.is_next.q.val();
        self.passed.next = self.beat.q.val();
        self.passed.next.hidden =
            self.beat.q.val().hidden || (self.ends.val() && !self.expected.val());

        self.state.next = self.current.q.val();
        self.ack_due.next =
            self.unacknowledged.q.val() && self.current.q.val() == RxState::SendAcks;
        self.answer.next = self.echo.q.val();
        if self.current.q.val() != RxState::Off {
            self.answer.next.seq = self.taken_seq.q.val();
            self.answer.next.data = 0.into();
        }
        match self.current.q.val() {
            RxState::Off => {
                if self.answer_sent.val() {
                    self.current.d.next = RxState::SendAcks;
                    self.echo.d.next.kind = MessageKind::Nothing;
                }
            }
            RxState::SendAcks => {
                self.answer.next.kind = MessageKind::Ack;
                if self.answer_sent.val() {
                    self.unacknowledged.d.next = false;
                }
                if (self.expected.val() && self.beat.q.val().bad)
                    || (self.judged.val() && !self.is_next.q.val() && !self.is_old.q.val())
                {
                    self.current.d.next = RxState::SendNack;
                }
            }
            RxState::SendNack => {
                self.answer.next.kind = MessageKind::Nack;
                if self.answer_sent.val() {
                    self.current.d.next = RxState::NackSent;
                }
            }
            RxState::NackSent => {}
        }
        comment!("A duplicate means that an ACK was lost.");
        if self.judged.val() && !self.beat.q.val().bad {
            self.seen_seq.d.next = self.beat.q.val().seq;
            if self.is_next.q.val() || self.is_old.q.val() {
                self.unacknowledged.d.next = true;
            }
            if self.is_next.q.val() {
                self.taken_seq.d.next = self.beat.q.val().seq;
                if self.current.q.val() != RxState::Off {
                    self.current.d.next = RxState::SendAcks;
                }
            }
        }
        if !self.enabled.val() {
            self.current.d.next = RxState::Off;
            self.initialized.d.next = false;
            self.echo.d.next.kind = MessageKind::Nothing;
        } else if self.message.val().kind == MessageKind::Init {
            self.current.d.next = RxState::Off;
            self.initialized.d.next = true;
            self.taken_seq.d.next = self.message.val().seq - 1;
            self.seen_seq.d.next = self.message.val().seq - 1;
            self.echo.d.next = self.message.val();
            self.echo.d.next.kind = MessageKind::InitEcho;
        }

        self.counts.next = self.nothing.val();
        if self.beat.q.val().bad {
            self.counts.next.llr_rx_bad = self.ends.val();
            self.counts.next.llr_rx_expected_seq_bad = self.expected.val();
        } else if self.beat.q.val().poisoned {
            self.counts.next.llr_rx_poisoned = self.ends.val();
            self.counts.next.llr_rx_expected_seq_poisoned = self.expected.val();
        } else {
            self.counts.next.llr_rx_ok = self.ends.val();
            self.counts.next.llr_rx_expected_seq_good = self.expected.val();
        }
        self.counts.next.llr_rx_missing_seq =
            self.judged.val() && !self.is_next.q.val() && !self.is_old.q.val();
        self.counts.next.llr_rx_duplicate_seq = self.judged.val() && self.is_old.q.val();
        comment!(
            "The frame that a NACK asked for starts a replay too, even if nothing came between."
        );
        self.counts.next.llr_rx_replay = self.judged.val()
            && !self.beat.q.val().bad
            && (self.steps_back.q.val()
                || (self.is_next.q.val() && self.current.q.val() == RxState::NackSent));
    }
}
