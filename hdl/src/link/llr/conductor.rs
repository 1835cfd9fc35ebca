use ttpgen_spec::registers::{
    LLR_DATA_AGE_TIMER_MAX, LLR_PCS_LOST_TIMER_MAX, LLR_REPLAY_TIMER_MAX,
};

use super::window::Verdict;
use super::{LlrSettings, TxState};
use crate::link::stopwatch::Stopwatch;
use crate::link::types::*;
use crate::prelude::*;

/// The state machine and the three timers of LLR's transmitter.
///
/// The state changes only between frames. Reset switches it off.
#[derive(Module, Default)]
pub struct Conductor {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, LlrSettings>,
    /// Both ends want LLR.
    pub enabled: Signal<In, Bit>,
    pub down: Signal<In, Bit>,
    pub message: Signal<In, Message>,
    pub verdict: Signal<In, Verdict>,
    pub next_seq: Signal<In, Sequence>,
    pub any_outstanding: Signal<In, Bit>,
    /// A new frame or a replay is under way.
    pub busy: Signal<In, Bit>,
    /// A frame with a sequence number ends.
    pub frame_sent: Signal<In, Bit>,
    pub state: Signal<Out, TxState>,
    /// The state is about to change, so no frame may start.
    pub leaving: Signal<Out, Bit>,
    pub start_replay: Signal<Out, Bit>,
    pub replayed: Signal<Out, Bit>,
    pub flushes: Signal<Out, Bit>,
    pub wants_init: Signal<Out, Bit>,
    pub init_sent: Signal<In, Bit>,
    current: Reg<TxState>,
    wanted: Reg<Bit>,
    nack_pending: Reg<Bit>,
    init_pending: Reg<Bit>,
    timing: Reg<Bit>,
    replays: Reg<Bits<8>>,
    give_up: Reg<Bit>,
    replay_timer: Stopwatch,
    age_timer: Stopwatch,
    lost_timer: Stopwatch,
    linked: Signal<Local, Bit>,
    must_replay: Signal<Local, Bit>,
    out_of_replays: Signal<Local, Bit>,
}

impl Conductor {
    pub fn new() -> Self {
        Self {
            replay_timer: Stopwatch::new(LLR_REPLAY_TIMER_MAX.bits),
            age_timer: Stopwatch::new(LLR_DATA_AGE_TIMER_MAX.bits),
            lost_timer: Stopwatch::new(LLR_PCS_LOST_TIMER_MAX.bits),
            ..Self::default()
        }
    }
}

impl Logic for Conductor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            current,
            wanted,
            nack_pending,
            init_pending,
            timing,
            replays,
            give_up
        );
        clock!(self, clock, replay_timer, age_timer, lost_timer);
        self.state.next = self.current.q.val();
        self.wants_init.next = self.current.q.val() == TxState::Init && self.init_pending.q.val();
        self.linked.next =
            self.current.q.val() == TxState::Advance || self.current.q.val() == TxState::Replay;
        self.out_of_replays.next = self.replays.q.val() >= self.settings.val().replay_ct_max
            && !self.settings.val().replay_ct_max.all();
        self.must_replay.next = self.nack_pending.q.val()
            || (self.replay_timer.expired.val() && !self.out_of_replays.val());
        self.give_up.d.next = self.linked.val()
            && (self.give_up.q.val()
                || self.age_timer.expired.val()
                || self.lost_timer.expired.val()
                || (self.replay_timer.expired.val() && self.out_of_replays.val()));
        comment!("However briefly LLR is switched off, it starts again from the beginning.");
        self.wanted.d.next =
            self.enabled.val() && (self.wanted.q.val() || self.current.q.val() == TxState::Off);
        self.leaving.next = !self.wanted.q.val()
            || self.give_up.q.val()
            || self.nack_pending.q.val()
            || self.replay_timer.expired.val();

        self.start_replay.next = false;
        self.replayed.next = false;
        self.flushes.next = false;
        if !self.wanted.q.val() {
            if !self.busy.val() {
                self.current.d.next = TxState::Off;
            }
        } else {
            match self.current.q.val() {
                TxState::Off => self.current.d.next = TxState::Init,
                TxState::Init => {
                    if self.message.val().kind == MessageKind::InitEcho
                        && self.message.val().seq == self.next_seq.val()
                    {
                        self.current.d.next = TxState::Advance;
                    }
                }
                TxState::Advance => {
                    if !self.busy.val() && self.give_up.q.val() {
                        self.current.d.next = TxState::Flush;
                        self.flushes.next = true;
                    } else if !self.busy.val() && self.must_replay.val() && !self.down.val() {
                        self.current.d.next = TxState::Replay;
                        self.start_replay.next = true;
                    }
                }
                TxState::Replay => {
                    if !self.busy.val() {
                        self.current.d.next = TxState::Advance;
                        self.replayed.next = true;
                    }
                }
                TxState::Flush => {
                    if !self.any_outstanding.val() && self.settings.val().reinit {
                        self.current.d.next = TxState::Init;
                    }
                }
            }
        }

        if self.verdict.val().nack {
            self.nack_pending.d.next = true;
        } else if self.verdict.val().ack || self.start_replay.val() || !self.linked.val() {
            self.nack_pending.d.next = false;
        }
        if !self.linked.val() || (self.verdict.val().ack && self.verdict.val().progress) {
            self.replays.d.next = 0.into();
        } else if self.replayed.val() && !self.replays.q.val().all() {
            self.replays.d.next = self.replays.q.val() + 1;
        }

        comment!("The replay timer also paces INIT. It waits while the cable is out.");
        if self.verdict.val().nack || self.start_replay.val() || !self.linked.val() {
            self.timing.d.next = false;
        } else if self.verdict.val().ack || (self.frame_sent.val() && !self.nack_pending.q.val()) {
            self.timing.d.next = true;
        }
        self.replay_timer.limit.next = self.settings.val().replay_timer_max;
        self.replay_timer.run.next = !self.down.val();
        if self.current.q.val() == TxState::Init {
            self.replay_timer.clear.next =
                self.init_pending.q.val() || self.message.val().kind == MessageKind::InitEcho;
            self.init_pending.d.next = (self.init_pending.q.val()
                || self.replay_timer.expired.val())
                && !self.init_sent.val();
        } else {
            self.replay_timer.clear.next =
                !self.timing.q.val() || !self.any_outstanding.val() || self.verdict.val().progress;
            self.init_pending.d.next = true;
        }
        self.age_timer.limit.next = self.settings.val().data_age_timer_max;
        self.age_timer.run.next = true;
        self.age_timer.clear.next = !self.any_outstanding.val() || self.verdict.val().progress;
        self.lost_timer.limit.next = self.settings.val().pcs_lost_timer_max;
        self.lost_timer.run.next = true;
        self.lost_timer.clear.next = !self.down.val() || !self.linked.val();
    }
}
