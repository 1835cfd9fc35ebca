use super::classify::Classify;
use super::entry::*;
use super::prompter::Cues;
use super::rules::{ActionFlags, OpcodeFlags, Rules, StateFlags, TriggerFlags};
use super::update::{UpdateInbound, UpdateOutbound, UpdateSession, UpdateTimer};
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Takes a visit through the state table.
///
/// The new entry and its work are combinational; the other outputs follow a cycle later. Reset restarts the
/// incarnations.
#[derive(Module, Default)]
pub struct Decide {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub now: Signal<In, Time>,
    pub wary: Signal<In, Bit>,
    pub mac_down: Signal<In, Bit>,
    /// The rate that `Cause::Limit` gives is not 0.
    pub pins: Signal<In, Bit>,
    /// The next incarnation to be given out.
    pub next_life: Signal<Out, Life>,
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub facts: Signal<In, Facts>,
    /// As `Prompter` gives them.
    pub cues: Signal<In, Cues>,
    pub opcode: Signal<In, OpcodeFlags>,
    pub state: Signal<In, StateFlags>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    pub new_session: Signal<Out, Session>,
    pub new_inbound: Signal<Out, Inbound>,
    pub new_outbound: Signal<Out, Outbound>,
    pub new_timer: Signal<Out, Timer>,
    pub new_work: Signal<Out, Work>,
    /// The visit is a timeout, or sends a probe.
    pub retries: Signal<Out, Bit>,
    pub probes: Signal<Out, Bit>,
    pub trigger: Signal<Out, TriggerFlags>,
    pub action: Signal<Out, ActionFlags>,
    pub send: Signal<Out, OpcodeFlags>,
    pub notes: Signal<Out, Notes>,

    classify: Classify,
    rules: Rules,
    sessions: UpdateSession,
    inbounds: UpdateInbound,
    outbounds: UpdateOutbound,
    timers: UpdateTimer,
    fresh_life: Reg<Life>,
    last_trigger: Reg<TriggerFlags>,
    last_action: Reg<ActionFlags>,
    last_send: Reg<OpcodeFlags>,
    last_notes: Reg<Notes>,
}

impl Decide {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            last_trigger: sizes.stage(),
            last_action: sizes.stage(),
            last_send: sizes.stage(),
            last_notes: sizes.stage(),
            classify: Classify::new(sizes),
            ..Self::default()
        }
    }
}

impl Logic for Decide {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, fresh_life);
        clock!(
            self,
            clock,
            last_trigger,
            last_action,
            last_send,
            last_notes
        );

        self.classify.request.next = self.request.val();
        self.classify.frame.next = self.frame.val();
        self.classify.facts.next = self.facts.val();
        self.classify.cues.next = self.cues.val();
        self.classify.opcode.next = self.opcode.val();
        self.classify.state.next = self.state.val();
        self.classify.session.next = self.session.val();
        self.classify.inbound.next = self.inbound.val();
        self.classify.outbound.next = self.outbound.val();
        self.classify.timer.next = self.timer.val();
        self.rules.state.next = self.state.val();
        self.rules.trigger.next = self.classify.trigger.val();

        self.retries.next = self.rules.action.val().retry;
        self.probes.next = self.classify.trigger.val().probe;

        self.sessions.request.next = self.request.val();
        self.sessions.frame.next = self.frame.val();
        self.sessions.facts.next = self.facts.val();
        self.sessions.go.next = self.rules.go.val();
        self.sessions.action.next = self.rules.action.val();
        self.sessions.closes.next = self.rules.report.val().closed;
        self.sessions.pins.next = self.pins.val();
        self.next_life.next = self.fresh_life.q.val();
        self.sessions.fresh_life.next = self.fresh_life.q.val();
        self.sessions.retired_id.next = self.outbound.val().retired_id;
        self.sessions.old.next = self.session.val();
        self.new_session.next = self.sessions.updated.val();

        self.inbounds.now.next = self.now.val();
        self.inbounds.frame.next = self.frame.val();
        self.inbounds.action.next = self.rules.action.val();
        self.inbounds.old.next = self.inbound.val();
        self.new_inbound.next = self.inbounds.updated.val();

        comment!(
            "Start IDs vary (H8) and stay low (D17), and neither they nor the next are 0 (D1)."
        );
        self.outbounds.fresh_id.next = ((self.settings.val().start_id >> 2) << 2)
            ^ ((bit_cast::<32, 16>(self.fresh_life.q.val()) << 12) | 1);
        self.outbounds.request.next = self.request.val();
        self.outbounds.frame.next = self.frame.val();
        self.outbounds.facts.next = self.facts.val();
        self.outbounds.action.next = self.rules.action.val();
        self.outbounds.report.next = self.rules.report.val();
        self.outbounds.session.next = self.session.val();
        self.outbounds.old.next = self.outbound.val();
        self.new_outbound.next = self.outbounds.updated.val();
        self.new_work.next = self.outbounds.work.val();

        self.timers.settings.next = self.settings.val();
        self.timers.now.next = self.now.val();
        self.timers.wary.next = self.wary.val();
        self.timers.mac_down.next = self.mac_down.val();
        self.timers.request.next = self.request.val();
        self.timers.facts.next = self.facts.val();
        self.timers.action.next = self.rules.action.val();
        self.timers.outbound.next = self.outbound.val();
        self.timers.old.next = self.timer.val();
        self.new_timer.next = self.timers.updated.val();

        comment!("A cycle late is soon enough: the same link cannot follow at once.");
        if self.last_action.q.val().start || self.last_action.q.val().follow {
            self.fresh_life.d.next = self.fresh_life.q.val() + 1;
        }
        self.last_trigger.d.next = self.classify.trigger.val();
        self.last_action.d.next = self.rules.action.val();
        self.last_send.d.next = self.rules.send.val();

        self.last_notes.d.next.listed = self.rules.listed.val();
        self.last_notes.d.next.wake = self.outbounds.wake.val();
        self.last_notes.d.next.first_payload = self.cues.val().none_taken;
        self.last_notes.d.next.replayed = self.outbound.val().cursor != self.outbound.val().sent;
        self.last_notes.d.next.window_ends = self.facts.val().window_ends;
        self.last_notes.d.next.idle = self.cues.val().idle;
        self.last_notes.d.next.spent = self.classify.spent.val();
        self.last_notes.d.next.leaving = self.classify.leaving.val();
        self.last_notes.d.next.barren = self.cues.val().barren;
        self.trigger.next = self.last_trigger.q.val();
        self.action.next = self.last_action.q.val();
        self.send.next = self.last_send.q.val();
        self.notes.next = self.last_notes.q.val();
    }
}
