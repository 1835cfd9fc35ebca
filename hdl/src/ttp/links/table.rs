use super::column::{Access, Column};
use super::compare::Compare;
use super::cursor::Cursor;
use super::decide::Decide;
use super::entry::*;
use super::helm::{Helm, HelmPort};
use super::pacer::Pacer;
use super::prompter::Prompter;
use super::rules::{ActionFlags, OpcodeFlags, TriggerFlags};
use super::time_stamp::TimeStamp;
use crate::build::optional;
use crate::prelude::*;
use crate::stream::Sink;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// The state of every link, behind a pipeline of read, compare and update.
///
/// It takes a request each cycle, but one for the same link as the last waits a cycle, and then
/// gets that one's result forwarded. The outputs show each visit three cycles after it was taken,
/// with the entry as it was left. It needs four cycles of reset to run empty.
#[derive(Module, Default)]
pub struct Table {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub now: Signal<In, Time>,
    pub wary: Signal<In, Bit>,
    pub mac_down: Signal<In, Bit>,
    pub roomy: Signal<In, VcSet>,
    pub outranked: Signal<In, VcSet>,
    pub limits: Signal<In, Limits>,
    pub head: Signal<In, Head>,
    pub settled: Signal<In, Bit>,
    /// The window of the link whose request was on offer in the last cycle.
    pub window: Signal<In, Count>,
    /// Likewise.
    pub watch: Signal<In, Watch>,
    pub allowed: Signal<In, VcSet>,
    pub at_rest: Signal<In, VcSet>,
    pub steering: Maybe<HelmPort>,
    pub requests: Sink<Request>,
    /// As `Directory` gives it.
    pub found_slot: Signal<In, Slot>,
    /// Goes with a request whose cause is a frame.
    pub arrival: Signal<In, Frame>,
    /// The visit being updated is a preview, and its link would take the payload.
    pub promising: Signal<Out, Bit>,
    /// What is more, no later visit to that link is on offer or under way.
    pub admitted: Signal<Out, Bit>,
    pub request: Signal<Out, Request>,
    pub frame: Signal<Out, Frame>,
    pub trigger: Signal<Out, TriggerFlags>,
    pub action: Signal<Out, ActionFlags>,
    pub send: Signal<Out, OpcodeFlags>,
    pub notes: Signal<Out, Notes>,
    pub work: Signal<Out, Work>,
    /// The piece that `work` sends.
    pub piece: Signal<Out, Piece>,
    pub session: Signal<Out, Session>,
    pub inbound: Signal<Out, Inbound>,
    pub outbound: Signal<Out, Outbound>,
    pub timer: Signal<Out, Timer>,
    sessions: Column<Session>,
    inbounds: Column<Inbound>,
    outbounds: Column<Outbound>,
    timers: Column<Timer>,
    cursor: Cursor,
    pacer: Vec<Pacer>,
    helm: Vec<Helm>,
    compare: Compare,
    prompter: Prompter,
    decide: Decide,
    early_stamp: Vec<TimeStamp>,
    late_stamp: Vec<TimeStamp>,
    access: Signal<Local, Access>,
    clash: Signal<Local, Bit>,
    forwarded: Reg<Bit>,
    comparing: Reg<Request>,
    comparing_frame: Reg<Frame>,
    updating: Reg<Request>,
    updating_frame: Reg<Frame>,
    facts: Reg<Facts>,
    done: Reg<Request>,
    done_frame: Reg<Frame>,
    done_work: Reg<Work>,
    done_piece: Reg<Piece>,
}

impl Table {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            sessions: Column::new(sizes),
            inbounds: Column::new(sizes),
            outbounds: Column::new(sizes),
            timers: Column::amendable(sizes),
            cursor: Cursor::new(sizes),
            pacer: optional(sizes.paced, || Pacer::new(sizes)),
            steering: Maybe::new(sizes.steered),
            helm: optional(sizes.steered, || Helm::new(sizes)),
            compare: Compare::new(sizes),
            prompter: Prompter::new(sizes),
            decide: Decide::new(sizes),
            early_stamp: optional(!sizes.few_links, TimeStamp::default),
            late_stamp: optional(sizes.few_links, TimeStamp::default),
            comparing: sizes.stage(),
            comparing_frame: sizes.stage(),
            updating: sizes.stage(),
            updating_frame: sizes.stage(),
            facts: sizes.stage(),
            done: sizes.stage(),
            done_frame: sizes.stage(),
            done_work: sizes.stage(),
            done_piece: sizes.stage(),
            ..Self::default()
        }
    }
}

impl Logic for Table {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, sessions, inbounds, outbounds, timers, decide);
        clock!(self, clock, prompter, forwarded, comparing, comparing_frame);
        clock!(self, clock, updating, updating_frame, facts, cursor);
        clock!(self, clock, done, done_frame, done_work, done_piece);

        comment!("Read.");
        self.clash.next = self.requests.data.val().found
            && self.comparing.q.val().found
            && self.comparing.q.val().slot == self.found_slot.val();
        self.requests.ready.next = !self.clash.val();
        self.comparing.d.next = self.requests.data.val();
        self.comparing.d.next.found =
            self.requests.data.val().found || self.requests.data.val().fresh;
        if !self.requests.valid.val() || self.clash.val() {
            self.comparing.d.next.cause = Cause::Nothing;
            self.comparing.d.next.found = false;
            self.comparing.d.next.fresh = false;
            self.comparing.d.next.credit = 0.into();
            self.comparing.d.next.dequeued = false;
            self.comparing.d.next.surveyed = false;
            self.comparing.d.next.condemned = false;
        }
        self.comparing_frame.d.next = self.arrival.val();
        self.forwarded.d.next = self.requests.data.val().found
            && self.updating.q.val().found
            && self.updating.q.val().slot == self.found_slot.val();
        self.access.next.read_slot = self.found_slot.val();
        self.access.next.stored = self.requests.data.val().found;
        self.access.next.forwarded = self.forwarded.d.val();
        self.access.next.write = self.updating.q.val().found;
        self.access.next.write_slot = self.updating.q.val().slot;
        self.sessions.access.next = self.access.val();
        self.inbounds.access.next = self.access.val();
        self.outbounds.access.next = self.access.val();
        self.timers.access.next = self.access.val();
        self.cursor.access.next = self.access.val();
        self.cursor.head.next = self.head.val();

        comment!("Compare.");
        self.compare.settings.next = self.settings.val();
        self.compare.now.next = self.now.val();
        self.compare.allowed.next = self.allowed.val();
        self.compare.wary.next = self.wary.val();
        self.compare.mac_down.next = self.mac_down.val();
        self.compare.roomy.next = self.roomy.val();
        self.compare.outranked.next = self.outranked.val();
        self.compare.fresh_life.next = self.decide.next_life.val();
        self.compare.credit.next = self.comparing.q.val().credit;
        self.compare.window.next = self.window.val();
        self.compare.watch.next = self.watch.val();
        self.compare.paused.next = false;
        self.compare.unsettled.next = self.cursor.adrift.val() && !self.settled.val();
        self.compare.at_rest.next = self.at_rest.val();
        comment!("A link doomed a moment ago has yet to hold its input.");
        if self.forwarded.q.val() {
            self.compare.at_rest.next = 0.into();
        }
        self.compare.frame.next = self.comparing_frame.q.val();
        self.compare.session.next = self.sessions.fetched.val();
        self.compare.inbound.next = self.inbounds.fetched.val();
        self.compare.outbound.next = self.outbounds.fetched.val();
        self.compare.timer.next = self.timers.fetched.val();
        if self.comparing.q.val().ticket {
            self.compare.session.next.life = self.comparing.q.val().old_life;
            self.compare.timer.next.base = self.comparing.q.val().old_base;
        }
        self.facts.d.next = self.compare.facts.val();
        self.prompter.request.next = self.comparing.q.val();
        self.prompter.frame.next = self.comparing_frame.q.val();
        self.prompter.facts.next = self.compare.facts.val();
        self.prompter.session.next = self.sessions.fetched.val();
        self.prompter.inbound.next = self.inbounds.fetched.val();
        self.prompter.outbound.next = self.outbounds.fetched.val();
        self.prompter.timer.next = self.timers.fetched.val();
        self.updating.d.next = self.comparing.q.val();
        self.updating_frame.d.next = self.comparing_frame.q.val();

        comment!("Update.");
        self.decide.settings.next = self.settings.val();
        self.decide.now.next = self.now.val();
        self.decide.wary.next = self.wary.val();
        self.decide.mac_down.next = self.mac_down.val();
        self.decide.request.next = self.updating.q.val();
        self.decide.frame.next = self.updating_frame.q.val();
        self.decide.facts.next = self.facts.q.val();
        self.decide.facts.next.expired = self.facts.q.val().expired
            || (self.facts.q.val().past_minimum && self.facts.q.val().past_level);
        self.decide.cues.next = self.prompter.cues.val();
        self.decide.opcode.next = self.prompter.opcode.val();
        self.decide.state.next = self.prompter.state.val();
        self.decide.session.next = self.sessions.held.val();
        self.decide.inbound.next = self.inbounds.held.val();
        self.decide.outbound.next = self.outbounds.held.val();
        self.decide.timer.next = self.timers.held.val();
        if self.updating.q.val().ticket {
            self.decide.session.next.ticket = true;
            self.decide.session.next.parted = true;
            self.decide.session.next.life = self.updating.q.val().old_life;
            self.decide.session.next.peer_life = self.updating.q.val().old_peer_life;
            self.decide.timer.next.base = self.updating.q.val().old_base;
        }
        self.promising.next = self.prompter.cues.val().admits;
        self.admitted.next =
            self.promising.val() && !(self.requests.valid.val() && self.forwarded.d.val());
        self.decide.pins.next = self.limits.val().next_rate.any();
        self.sessions.updated.next = self.decide.new_session.val();
        self.inbounds.updated.next = self.decide.new_inbound.val();
        self.outbounds.updated.next = self.decide.new_outbound.val();
        self.timers.updated.next = self.decide.new_timer.val();
        for only in 0..self.early_stamp.len() {
            self.early_stamp[only].now.next = self.now.val();
            self.early_stamp[only].timer.next = self.decide.new_timer.val();
            self.timers.updated.next = self.early_stamp[only].stamped.val();
        }
        self.done.d.next = self.updating.q.val();
        self.done_frame.d.next = self.updating_frame.q.val();
        self.cursor.request.next = self.updating.q.val();
        self.cursor.facts.next = self.facts.q.val();
        self.cursor.work.next = self.decide.new_work.val();
        self.done_work.d.next = self.decide.new_work.val();
        self.done_work.d.next.last_cell = self.cursor.last_cell.val();
        self.done_piece.d.next = self.cursor.piece.val();

        for only in 0..self.pacer.len() {
            clock!(self, clock, pacer[only]);
            self.pacer[only].access.next = self.access.val();
            self.pacer[only].now.next = self.now.val();
            self.pacer[only].limits.next = self.limits.val();
            self.compare.paused.next = self.pacer[only].paused.val();
            self.pacer[only].request.next = self.updating.q.val();
            self.pacer[only].sends.next = self.decide.new_work.val().send;
            self.pacer[only].piece.next = self.cursor.piece.val();
        }

        for only in 0..self.helm.len() {
            clock!(self, clock, helm[only]);
            HelmPort::link(&mut self.steering, &mut self.helm[only].port);
            self.helm[only].access.next = self.access.val();
            self.helm[only].now.next = self.now.val();
            self.helm[only].comparing.next = self.comparing.q.val();
            self.helm[only].session.next = self.sessions.fetched.val();
            self.helm[only].outbound.next = self.outbounds.fetched.val();
            self.compare.allowed.next = self.helm[only].allowed.val();
            if self.helm[only].delayed.val() {
                self.compare.paused.next = true;
                self.compare.unsettled.next = true;
            }
            comment!(
                "A stranded link does at once what its timeout would, or else repeats its ACK."
            );
            if self.helm[only].rescues.val() {
                self.facts.d.next.expired = self.compare.facts.val().waiting;
                self.facts.d.next.past_minimum = false;
                self.facts.d.next.ack_due =
                    !self.compare.facts.val().waiting && self.sessions.fetched.val().extended;
            }
            self.helm[only].request.next = self.updating.q.val();
            self.helm[only].deeds.next.sends = self.decide.new_work.val().send;
            self.helm[only].deeds.next.eager = self.facts.q.val().eager;
            self.helm[only].frame.next = self.updating_frame.q.val();
            self.helm[only].deeds.next.total = self.decide.new_outbound.val().total;
            self.helm[only].deeds.next.retries = self.decide.retries.val();
            self.helm[only].deeds.next.probes = self.decide.probes.val();
        }

        self.request.next = self.done.q.val();
        self.frame.next = self.done_frame.q.val();
        self.trigger.next = self.decide.trigger.val();
        self.action.next = self.decide.action.val();
        self.send.next = self.decide.send.val();
        self.notes.next = self.decide.notes.val();
        self.work.next = self.done_work.q.val();
        self.piece.next = self.done_piece.q.val();
        self.session.next = self.sessions.written.val();
        self.inbound.next = self.inbounds.written.val();
        self.outbound.next = self.outbounds.written.val();
        self.timer.next = self.timers.written.val();
        for only in 0..self.late_stamp.len() {
            self.late_stamp[only].now.next = self.now.val();
            self.late_stamp[only].timer.next = self.timers.written.val();
            self.timers.amended.next = self.late_stamp[only].stamped.val();
            self.timer.next = self.late_stamp[only].stamped.val();
        }
    }
}
