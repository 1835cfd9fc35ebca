use crate::prelude::*;
use crate::ttp::links::entry::*;
use crate::ttp::links::rules::TriggerFlags;
use crate::ttp::types::*;

/// Names the trigger of a visit that brings no frame. Combinational.
#[derive(Module, Default)]
pub struct ClassifyChores {
    pub request: Signal<In, Request>,
    pub facts: Signal<In, Facts>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    pub trigger: Signal<Out, TriggerFlags>,
    /// Nothing would be lost with the link, and it has been quiet for a while.
    pub idle: Signal<Out, Bit>,
    /// The entry could go without the usual pause, since incarnations guard the next life.
    pub spent: Signal<Out, Bit>,
    pub leaving: Signal<Out, Bit>,
    pub barren: Signal<Out, Bit>,
    state: Signal<Local, State>,
    dispensable: Signal<Local, Bit>,
    releasable: Signal<Local, Bit>,
    /// A closed link has paused for long enough, or need not.
    rested: Signal<Local, Bit>,
    nothing: Const<TriggerFlags>,
}

impl Logic for ClassifyChores {
    #[hdl_gen]
    fn update(&mut self) {
        self.state.next = self.session.val().state;
        self.dispensable.next = !self.outbound.val().total.any()
            && !self.outbound.val().discarding
            && !self.session.val().pinned;
        self.idle.next = false;
        if self.state.val() == State::Open {
            self.idle.next = self.dispensable.val()
                && self.facts.val().drained
                && !self.inbound.val().full
                && !self.facts.val().kept
                && self.timer.val().backoff.any();
        } else if self.state.val() == State::OpenRecd {
            self.idle.next = self.dispensable.val() && self.timer.val().backoff >= 6;
        }
        self.barren.next = self.state.val() != State::Closed
            && self.dispensable.val()
            && !self.outbound.val().has_sent
            && !self.inbound.val().taken.any()
            && !self.inbound.val().full;
        self.releasable.next = self.state.val() == State::Closed
            && self.dispensable.val()
            && !self.outbound.val().scheduled
            && !self.facts.val().mourning;
        self.spent.next = self.releasable.val() && self.session.val().parted;
        self.leaving.next = self.releasable.val()
            || (self.dispensable.val()
                && self.facts.val().close_unanswered
                && !self.timer.val().retried);
        self.rested.next = self.state.val() == State::Closed
            && (self.facts.val().expired || self.session.val().ticket)
            && !self.facts.val().mourning;

        self.trigger.next = self.nothing.val();
        match self.request.val().cause {
            Cause::Append => {
                if self.request.val().spoiled {
                    self.trigger.next.abort = !self.outbound.val().discarding;
                } else if self.request.val().fresh {
                    self.trigger.next.open = true;
                } else {
                    self.trigger.next.open = self.rested.val()
                        && !self.facts.val().waiting
                        && !self.outbound.val().discarding;
                    self.trigger.next.data = self.facts.val().credited
                        && (self.facts.val().sendable
                            || (self.facts.val().admitting && self.facts.val().caught_up));
                }
            }
            Cause::Turn => {
                self.trigger.next.data = self.facts.val().credited && self.facts.val().sendable
            }
            Cause::Abort | Cause::Expire | Cause::Sever => self.trigger.next.abort = true,
            Cause::Scan => {
                if (self.facts.val().waiting || self.facts.val().interrupted)
                    && self.facts.val().past_give_up
                {
                    self.trigger.next.give_up = true;
                } else if self.state.val() == State::Closed {
                    self.trigger.next.open = self.rested.val() && self.facts.val().waiting;
                    self.trigger.next.quiet = (self.releasable.val() && self.facts.val().expired)
                        || (self.spent.val() && self.request.val().condemned);
                } else if self.inbound.val().full
                    && self.facts.val().roomy
                    && self.session.val().up
                    && !self.facts.val().close_unanswered
                {
                    self.trigger.next.room = true;
                } else if self.facts.val().ack_due {
                    self.trigger.next.ack_due = true;
                } else if self.state.val() == State::OpenRecd && !self.session.val().extended {
                    self.trigger.next.granted = true;
                } else if self.facts.val().complete && self.facts.val().drained {
                    self.trigger.next.drained = true;
                } else if self.state.val() == State::Open
                    && self.facts.val().drained
                    && (self.session.val().close_wanted
                        || (self.facts.val().past_idle_close && !self.facts.val().interrupted))
                {
                    self.trigger.next.close = true;
                } else if self.idle.val() && self.request.val().condemned {
                    self.trigger.next.evict = true;
                } else if self.facts.val().expired {
                    if !self.session.val().up {
                        self.trigger.next.timeout = true;
                    } else if self.facts.val().starved || self.facts.val().interrupted {
                        self.trigger.next.probe = self.session.val().extended;
                        self.trigger.next.starved = !self.session.val().extended;
                    } else if self.outbound.val().queued.any() {
                        comment!("A link that only waits for its turn has lost nothing.");
                        self.trigger.next.replay = self.outbound.val().cursor.any();
                    } else if self.facts.val().waiting {
                        self.trigger.next.timeout = true;
                    } else if self.state.val() == State::Open
                        && self.outbound.val().has_sent
                        && self.facts.val().slow
                        && !self.session.val().extended
                        && !self.session.val().strikes.any()
                    {
                        self.trigger.next.keep_alive = true;
                    } else {
                        self.trigger.next.quiet = true;
                    }
                }
            }
            _ => {}
        }
    }
}
