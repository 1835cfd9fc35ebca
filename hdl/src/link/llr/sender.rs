use ttpgen_spec::link::{Plan, SHORTEST_FRAME_BYTES};

use super::conductor::Conductor;
use super::store::Store;
use super::window::Window;
use super::{LlrSettings, TxState};
use crate::link::counts::LayerCounts;
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// What becomes of a new frame.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Fate {
    Hold,
    /// It goes without a sequence number.
    Pass,
    Number,
    Drop,
}

/// LLR's transmitter: numbers each frame, keeps it until it is acknowledged, and goes back when it
/// is not.
///
/// New frames pass combinationally. Reset switches it off, and forgets the frames that it kept.
#[derive(Module, Default)]
pub struct LlrSender<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, LlrSettings>,
    pub enabled: Signal<In, Bit>,
    /// We want LLR, and it is too early to say that the peer does not.
    pub undecided: Signal<In, Bit>,
    pub down: Signal<In, Bit>,
    pub sink: Sink<Flit<W, K>>,
    pub source: Source<Flit<W, K>>,
    pub message: Signal<In, Message>,
    /// An INIT to send, unless its kind is `Nothing`. Its data counts the INITs.
    pub init: Signal<Out, Message>,
    pub init_sent: Signal<In, Bit>,
    pub state: Signal<Out, TxState>,
    /// The frames that await an ACK.
    pub unconfirmed: Signal<Out, Sequence>,
    pub counts: Signal<Out, LayerCounts>,
    conductor: Conductor,
    window: Window,
    store: Store<W, K>,
    /// The fate of the frame under way; `Hold` between frames.
    running: Reg<Fate>,
    replay_seq: Reg<Sequence>,
    inits: Reg<Bits<16>>,
    /// A frame of one beat has just gone, and `window` has yet to count it.
    recounting: Reg<Bit>,
    one_beat_frames: Const<Bit>,
    fate: Signal<Local, Fate>,
    behavior: Signal<Local, Bits<2>>,
    takes: Signal<Local, Bit>,
    numbered_ends: Signal<Local, Bit>,
    nothing: Const<LayerCounts>,
}

impl<const W: usize, const K: usize> LlrSender<W, K> {
    pub fn new(plan: &Plan) -> Self {
        Self {
            conductor: Conductor::new(),
            window: Window::new(plan),
            store: Store::new(plan),
            one_beat_frames: Const::new(K >= SHORTEST_FRAME_BYTES),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for LlrSender<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, running, replay_seq, inits);
        clock!(self, clock, conductor, window, store, recounting);
        self.state.next = self.conductor.state.val();

        comment!("Decide at a frame's first beat.");
        self.behavior.next = self.settings.val().init_behavior;
        if self.state.val() == TxState::Flush {
            self.behavior.next = self.settings.val().flush_behavior;
        }
        self.fate.next = Fate::Hold;
        if self.running.q.val() != Fate::Hold {
            self.fate.next = self.running.q.val();
        } else if self.state.val() == TxState::Advance {
            if self.conductor.leaving.val() || self.down.val() {
                self.fate.next = Fate::Hold;
            } else if !self.sink.data.val().eligible {
                self.fate.next = Fate::Pass;
            } else if self.window.has_room.val()
                && self.store.has_room.val()
                && !(self.one_beat_frames.val() && self.recounting.q.val())
            {
                self.fate.next = Fate::Number;
            }
        } else if self.state.val() != TxState::Replay {
            if (self.state.val() == TxState::Off && !self.undecided.val() && !self.enabled.val())
                || !self.sink.data.val().eligible
                || self.behavior.val() == 0
            {
                self.fate.next = Fate::Pass;
            } else if self.behavior.val() != 1 || self.down.val() {
                comment!("A frame held for a cable that is out would grow old.");
                self.fate.next = Fate::Drop;
            }
        }
        self.sink.ready.next = self.fate.val() != Fate::Hold && self.source.ready.val();
        self.takes.next = self.sink.valid.val() && self.sink.ready.val();
        if self.takes.val() {
            self.running.d.next = self.fate.val();
            if self.sink.data.val().last {
                self.running.d.next = Fate::Hold;
            }
        }

        self.store.source.ready.next = self.source.ready.val();
        if self.state.val() == TxState::Replay {
            self.source.valid.next = self.store.source.valid.val();
            self.source.data.next = self.store.source.data.val();
            self.source.data.next.eligible = true;
            self.source.data.next.seq = self.replay_seq.q.val();
        } else {
            self.source.valid.next = self.sink.valid.val()
                && (self.fate.val() == Fate::Pass || self.fate.val() == Fate::Number);
            self.source.data.next = self.sink.data.val();
            self.source.data.next.eligible = self.fate.val() == Fate::Number;
            self.source.data.next.seq = self.window.next_seq.val();
        }
        self.numbered_ends.next = self.source.valid.val()
            && self.source.ready.val()
            && self.source.data.val().last
            && self.source.data.val().eligible;
        if self.state.val() != TxState::Replay {
            self.replay_seq.d.next = self.window.oldest_seq.val();
        } else if self.numbered_ends.val() {
            self.replay_seq.d.next = self.replay_seq.q.val() + 1;
        }

        self.store.push.next = self.takes.val() && self.fate.val() == Fate::Number;
        self.store.flit.next = self.sink.data.val();
        self.store.flit.next.seq = self.window.next_seq.val();
        self.store.data_max.next = self.settings.val().data_max;
        self.store.free_seq.next = self.message.val().seq;
        self.store.free.next = self.window.verdict.val().progress;
        self.store.clear.next = !self.window.active.val();
        self.store.replay.next = self.conductor.start_replay.val();

        self.window.settings.next = self.settings.val();
        self.window.active.next =
            self.state.val() == TxState::Advance || self.state.val() == TxState::Replay;
        self.window.message.next = self.message.val();
        self.window.sending.next = self.running.q.val() == Fate::Number;
        self.window.sent.next = self.store.push.val() && self.sink.data.val().last;
        self.recounting.d.next = self.window.sent.val() && !self.window.sending.val();
        self.window.abandon.next =
            self.state.val() == TxState::Flush && self.window.any_outstanding.val();
        self.window.restart.next = self.state.val() == TxState::Off;

        self.conductor.settings.next = self.settings.val();
        self.conductor.enabled.next = self.enabled.val();
        self.conductor.down.next = self.down.val();
        self.conductor.message.next = self.message.val();
        self.conductor.verdict.next = self.window.verdict.val();
        self.conductor.next_seq.next = self.window.next_seq.val();
        self.conductor.any_outstanding.next = self.window.any_outstanding.val();
        self.conductor.busy.next = self.running.q.val() != Fate::Hold || self.store.replaying.val();
        self.conductor.frame_sent.next = self.numbered_ends.val();
        self.conductor.init_sent.next = self.init_sent.val();

        self.unconfirmed.next = self.window.unconfirmed.val();
        self.init.next.kind = MessageKind::Nothing;
        if self.conductor.wants_init.val() {
            self.init.next.kind = MessageKind::Init;
        }
        self.init.next.seq = self.window.next_seq.val();
        self.init.next.data = self.inits.q.val();
        if self.init_sent.val() {
            self.inits.d.next = self.inits.q.val() + 1;
        }

        self.counts.next = self.nothing.val();
        self.counts.next.llr_tx_ok = self.numbered_ends.val() && !self.source.data.val().poisoned;
        self.counts.next.llr_tx_poisoned =
            self.numbered_ends.val() && self.source.data.val().poisoned;
        self.counts.next.llr_tx_discard = self.window.abandon.val()
            || (self.takes.val() && self.sink.data.val().last && self.fate.val() == Fate::Drop);
        self.counts.next.llr_tx_replay = self.conductor.replayed.val();
        self.counts.next.llr_flushes = self.conductor.flushes.val();
        self.counts.next.llr_rx_ack_nack_seq_error = self.window.verdict.val().error;
    }
}
