//! What a link does by itself as time passes.

use std::time::Duration;

use ttpgen_spec::header::Opcode;

use super::{Phase, Session, Shared};
use crate::{EventKind, Settings};

/// A wait for a reply.
#[derive(Clone, Copy)]
pub(super) struct Retry {
    /// When to ask again.
    pub at: Duration,
    /// When the wait began, or the last reply came.
    pub since: Duration,
}

impl Session {
    /// Does what is due. Returns whether the link still needs its entry.
    pub fn poll(&mut self, shared: &mut Shared) -> bool {
        let now = shared.now;
        let is_due = |time: Option<Duration>| time.is_some_and(|time| time <= now);
        if let Phase::Closed { until, .. } = self.phase {
            let is_needed = self.wanted || self.held() > 0;
            if until <= now && is_needed {
                self.begin_opening(shared);
            }
            return until > now || is_needed;
        }
        self.settle_replies(shared);
        if is_due(self.idle_deadline(&shared.settings)) {
            self.outbound.seal();
        }
        self.advance_close(shared);
        if is_due(self.probe_deadline(&shared.settings)) {
            self.probe(shared);
        }
        if let Some((_, pause)) = self.life.reminder.filter(|&(at, _)| at <= now) {
            let pause = shared.settings.max_timeout.min(2 * pause);
            self.life.reminder = Some((now + pause, pause));
            // D9. But an ACK would stop the OPENs of a module that has restarted (D10, H2).
            if self.life.strange_opens == 0 {
                self.say(Opcode::Ack, 0, self.last_taken_id(), shared);
            }
        }
        if let Some(retry) = self.life.retry.filter(|retry| retry.at <= now) {
            self.time_out(retry.since, shared);
        }
        true
    }

    pub fn next_timer(&self, settings: &Settings) -> Option<Duration> {
        if let Phase::Closed { until, .. } = self.phase {
            return Some(until);
        }
        let timers = [
            self.life.retry.map(|retry| retry.at),
            self.life.reminder.map(|(at, _)| at),
            self.probe_deadline(settings),
            self.idle_deadline(settings),
        ];
        timers.into_iter().flatten().min()
    }

    /// Returns whether the link can be probed.
    pub fn probe(&mut self, shared: &mut Shared) -> bool {
        let can_be = self.is_extended() && self.is_up();
        if can_be {
            self.ask(shared);
            self.await_reply(shared);
        }
        can_be
    }

    /// Begins a phase that repeats a frame until it is answered.
    pub(super) fn enter(&mut self, phase: Phase, shared: &mut Shared) {
        (self.phase, self.life.retry, self.life.reminder) = (phase, None, None);
        self.ask(shared);
        self.await_reply(shared);
    }

    pub(super) fn await_reply(&mut self, shared: &Shared) {
        self.life.retry.get_or_insert_with(|| Retry {
            at: shared.now + self.timeout.current(&shared.settings),
            since: shared.now,
        });
    }

    /// The peer has shown that it lives and hears us. That is all that a probe asks.
    pub(super) fn replied(&mut self, shared: &Shared) {
        if self.phase == Phase::Open && self.outbound.in_flight() == 0 {
            self.life.retry = None;
        } else if let Some(retry) = &mut self.life.retry {
            retry.since = shared.now;
        }
    }

    fn time_out(&mut self, since: Duration, shared: &mut Shared) {
        let last_moment = since + shared.settings.give_up;
        if shared.now >= last_moment {
            return self.end(EventKind::GivenUp, shared); // H5
        }
        shared.counters.tx_timeouts += 1;
        self.timeout.back_off();
        let at = last_moment.min(shared.now + self.timeout.current(&shared.settings));
        self.life.retry = Some(Retry { at, since });
        if self.outbound.in_flight() == 0 {
            return self.ask(shared);
        }
        if self.life.unconfirmed {
            self.say_open_ack(shared); // D10
        }
        self.outbound.timed_out();
    }

    /// Sends the frame whose answer this phase waits for.
    fn ask(&self, shared: &mut Shared) {
        match self.phase {
            Phase::Closed { .. } => {}
            Phase::Opening => self.say_open(shared),
            Phase::Answered => self.say_open_ack(shared),
            Phase::Clearing | Phase::Closing { .. } => self.say_close(shared),
            Phase::Finishing { end_id } => self.say_close_nack(end_id, shared),
            // A probe. No OPEN of ours or a core's has ID 0, so a restarted peer cannot take it
            // for an answer.
            Phase::Open => self.say(Opcode::OpenAck, self.outbound.oldest_id(), 0, shared),
        }
    }

    fn probe_deadline(&self, settings: &Settings) -> Option<Duration> {
        let is_watched = self.is_extended() && (self.life.mid_packet || settings.keep_alive);
        (is_watched && self.phase == Phase::Open && self.life.retry.is_none())
            .then(|| self.life.last_heard + settings.max_timeout)
    }

    fn idle_deadline(&self, settings: &Settings) -> Option<Duration> {
        let is_kept = settings.keep_alive && self.is_extended();
        let closes = !is_kept && !settings.idle_close.is_zero();
        (closes && self.is_idle()).then(|| self.life.last_traffic + settings.idle_close)
    }
}
