use crate::prelude::*;
use crate::ttp::links::entry::*;
use crate::ttp::links::rules::ActionFlags;
use crate::ttp::links::time_stamp::TimeStamp;
use crate::ttp::types::*;

/// Arms a link's timer, and adapts it to two to four round trips. Combinational.
///
/// The time from the last sending to its answer is never more than a round trip, so it may always
/// raise the timeout. Only a frame that was sent once may lower it.
#[derive(Module, Default)]
pub struct UpdateTimer {
    pub settings: Signal<In, Settings>,
    pub now: Signal<In, Time>,
    pub wary: Signal<In, Bit>,
    pub mac_down: Signal<In, Bit>,
    pub request: Signal<In, Request>,
    pub facts: Signal<In, Facts>,
    pub action: Signal<In, ActionFlags>,
    pub outbound: Signal<In, Outbound>,
    pub old: Signal<In, Timer>,
    pub updated: Signal<Out, Timer>,
    stamp: TimeStamp,
    wanted: Signal<Local, Level>,
    answered: Signal<Local, Bit>,
    /// A frame goes out with none unanswered before it.
    leads: Signal<Local, Bit>,
    /// A link that may have been quiet for long is to be probed from now on.
    roused: Signal<Local, Bit>,
    settles: Signal<Local, Bit>,
}

impl Logic for UpdateTimer {
    #[hdl_gen]
    fn update(&mut self) {
        self.wanted.next = self.facts.val().fitting;
        self.answered.next =
            self.action.val().measure || (self.action.val().retire && self.facts.val().gains);
        self.leads.next = self.action.val().wait
            || (self.action.val().transmit && !self.outbound.val().sent.any());
        self.roused.next =
            self.facts.val().watched && !self.old.val().watched && !self.facts.val().waiting;
        self.settles.next = self.answered.val()
            || self.roused.val()
            || self.action.val().establish
            || self.action.val().end
            || (self.action.val().deliver && !self.facts.val().waiting);

        comment!("The last visit may have been too recent to have its times filled in.");
        self.stamp.now.next = self.now.val();
        self.stamp.timer.next = self.old.val();
        self.updated.next = self.stamp.stamped.val();
        self.updated.next.watched = self.facts.val().watched;
        if self.request.val().fresh && !self.request.val().ticket {
            self.updated.next.base = self.settings.val().first_level;
        }
        if self.answered.val() {
            if self.wanted.val() > self.old.val().base
                || (self.old.val().timing && !self.old.val().measured)
            {
                self.updated.next.base = self.wanted.val();
            } else if self.old.val().timing && self.wanted.val() != self.old.val().base {
                self.updated.next.base = self.old.val().base - 1;
            }
            self.updated.next.measured = self.old.val().measured || self.old.val().timing;
        }
        if self.settles.val() {
            self.updated.next.backoff = 0.into();
        }
        if self.settles.val() || self.action.val().rewind || self.action.val().retry {
            self.updated.next.timing = false;
        }

        comment!("A cable that is out says nothing about the peer.");
        if (self.action.val().doze || (self.action.val().retry && !self.mac_down.val()))
            && !self.old.val().backoff.all()
        {
            self.updated.next.backoff = self.old.val().backoff + 1;
        }
        if self.action.val().retry {
            self.updated.next.retried = true;
        }
        comment!("A full peer may never say that it has room, so it is asked every first_timeout.");
        if self.action.val().throttle && self.facts.val().slow && self.old.val().backoff.any() {
            self.updated.next.backoff = self.old.val().backoff - 1;
        }
        comment!("After a timeout, the next frame gets twice the time, to be measured for sure.");
        if self.leads.val() {
            self.updated.next.backoff = bits::<4>(0) + self.old.val().retried;
            self.updated.next.retried = false;
            self.updated.next.timing = true;
        }

        if self.settles.val()
            || self.leads.val()
            || self.action.val().retry
            || self.action.val().doze
            || (self.action.val().transmit && !self.outbound.val().cursor.any())
        {
            self.updated.next.just_armed = true;
            self.updated.next.premature = self.wary.val() && self.settings.val().extensions;
        }
        if self.action.val().heard
            || self.roused.val()
            || (self.action.val().retry && self.old.val().premature)
            || (self.request.val().cause == Cause::Append && !self.facts.val().waiting)
        {
            self.updated.next.just_heard = true;
        }
    }
}
