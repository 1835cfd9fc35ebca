use crate::prelude::*;
use crate::ttp::links::entry::*;
use crate::ttp::links::prompter::Cues;
use crate::ttp::links::rules::{StateFlags, TriggerFlags};
use crate::ttp::types::*;

/// Names the trigger of a visit that brings no frame. Combinational.
#[derive(Module, Default)]
pub struct ClassifyChores {
    pub request: Signal<In, Request>,
    pub facts: Signal<In, Facts>,
    pub cues: Signal<In, Cues>,
    pub state: Signal<In, StateFlags>,
    pub session: Signal<In, Session>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    /// That of a frame, which it passes on.
    pub of_frame: Signal<In, TriggerFlags>,
    pub trigger: Signal<Out, TriggerFlags>,
    /// The entry could go without the usual pause, since incarnations guard the next life.
    pub spent: Signal<Out, Bit>,
    /// It will be free soon anyway.
    pub leaving: Signal<Out, Bit>,
    releasable: Signal<Local, Bit>,
    /// A closed link has paused for long enough, or need not.
    rested: Signal<Local, Bit>,
    pressed: Signal<Local, Bit>,
}

impl Logic for ClassifyChores {
    #[hdl_gen]
    fn update(&mut self) {
        self.releasable.next = self.cues.val().vacated && !self.facts.val().mourning;
        self.spent.next = self.releasable.val() && self.session.val().parted;
        self.leaving.next = self.releasable.val()
            || (self.cues.val().dispensable
                && self.facts.val().close_unanswered
                && !self.timer.val().retried);
        self.rested.next = self.state.val().closed
            && (self.facts.val().expired || self.session.val().ticket)
            && !self.facts.val().mourning;

        self.trigger.next = self.of_frame.val();
        if self.cues.val().appends {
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
        if self.cues.val().takes_turn && self.facts.val().credited && self.facts.val().sendable {
            self.trigger.next.data = true;
        }
        if self.cues.val().aborts {
            self.trigger.next.abort = true;
        }
        if self.cues.val().scans {
            if self.cues.val().hopeless {
                self.trigger.next.give_up = true;
            } else if self.state.val().closed {
                if self.rested.val() && self.facts.val().waiting {
                    self.trigger.next.open = true;
                }
                self.trigger.next.quiet = (self.releasable.val() && self.facts.val().expired)
                    || (self.spent.val() && self.request.val().condemned);
            } else if self.cues.val().invites {
                self.trigger.next.room = true;
            } else if self.facts.val().ack_due {
                self.trigger.next.ack_due = true;
            } else if self.state.val().open_recd && !self.session.val().extended {
                self.trigger.next.granted = true;
            } else if self.facts.val().complete && self.facts.val().drained {
                self.trigger.next.drained = true;
            }
        }
        self.pressed.next = self.cues.val().hopeless || self.facts.val().ack_due;
        self.trigger.next.close = self.cues.val().closes && !self.pressed.val();
        self.trigger.next.evict = self.cues.val().evicts && !self.pressed.val();
        if self.cues.val().routine && !self.pressed.val() && self.facts.val().expired {
            if !self.session.val().up {
                self.trigger.next.timeout = true;
            } else if self.facts.val().starved || self.facts.val().interrupted {
                self.trigger.next.probe = self.session.val().extended;
                self.trigger.next.starved = !self.session.val().extended;
            } else if self.cues.val().any_queued {
                comment!("A link that only waits for its turn has lost nothing.");
                self.trigger.next.replay = self.cues.val().under_way;
            } else if self.facts.val().waiting {
                self.trigger.next.timeout = true;
            } else if self.cues.val().keeps_alive && self.facts.val().slow {
                self.trigger.next.keep_alive = true;
            } else {
                self.trigger.next.quiet = true;
            }
        }
    }
}
