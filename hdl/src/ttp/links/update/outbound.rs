use crate::prelude::*;
use crate::ttp::links::entry::*;
use crate::ttp::links::rules::{ActionFlags, EventKindEncoder, EventKindFlags};
use crate::ttp::types::*;

/// Moves a link's go-back-N window, and says what that means for its cells. Combinational.
#[derive(Module, Default)]
pub struct UpdateOutbound {
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub facts: Signal<In, Facts>,
    pub action: Signal<In, ActionFlags>,
    pub report: Signal<In, EventKindFlags>,
    pub session: Signal<In, Session>,
    pub fresh_id: Signal<In, Id>,
    pub old: Signal<In, Outbound>,
    pub updated: Signal<Out, Outbound>,
    pub work: Signal<Out, Work>,
    /// The link joins the queue for a turn.
    pub wake: Signal<Out, Bit>,
    kind: EventKindEncoder,
    appends: Signal<Local, Bit>,
    /// The piece is the rest of a packet that has been reported lost.
    discards: Signal<Local, Bit>,
    keeps: Signal<Local, Bit>,
    retires: Signal<Local, Bit>,
    /// The cursor goes back to the oldest cell that is left.
    falls_back: Signal<Local, Bit>,
    dooms: Signal<Local, Bit>,
    buries: Signal<Local, Bit>,
    wants_turn: Signal<Local, Bit>,
    in_queue: Signal<Local, Bit>,
}

impl Logic for UpdateOutbound {
    #[hdl_gen]
    fn update(&mut self) {
        self.appends.next = self.request.val().cause == Cause::Append && self.request.val().found;
        self.discards.next = self.appends.val() && self.old.val().discarding;
        self.keeps.next = self.appends.val() && !self.old.val().discarding;
        self.retires.next = self.action.val().retire && self.facts.val().gains;
        self.dooms.next = (self.action.val().end
            && !self.facts.val().drained
            && !self.action.val().retract)
            || (self.action.val().abandon && (self.appends.val() || self.old.val().total.any()));
        self.buries.next = self.request.val().cause == Cause::Scan
            && self.old.val().doomed
            && self.facts.val().at_rest;
        comment!("What followed a NACK_FULL was dropped, so it goes again.");
        self.falls_back.next = self.retires.val()
            && (self.old.val().throttled || self.old.val().cursor < self.facts.val().gain);
        self.kind.flags.next = self.report.val();

        self.updated.next = self.old.val();
        if self.discards.val() {
            self.updated.next.discarding = self.request.val().more;
        }
        if self.keeps.val() {
            self.updated.next.total = self.old.val().total + 1;
            self.updated.next.partial = self.request.val().more;
            self.updated.next.tied = self.request.val().tied;
            if self.facts.val().admitting {
                self.updated.next.queued = self.old.val().queued + 1;
            }
        }
        if self.action.val().transmit {
            self.updated.next.has_sent = true;
            self.updated.next.cursor = self.old.val().cursor + 1;
            if self.old.val().cursor == self.old.val().sent {
                self.updated.next.sent = self.old.val().sent + 1;
            }
        }
        if self.retires.val() {
            self.updated.next.retired_id = self.frame.val().acked;
            self.updated.next.total = self.old.val().total - self.facts.val().gain;
            self.updated.next.queued = self.old.val().queued - self.facts.val().gain;
            self.updated.next.sent = self.old.val().sent - self.facts.val().gain;
            self.updated.next.cursor = self.old.val().cursor - self.facts.val().gain;
            if self.falls_back.val() {
                self.updated.next.cursor = 0.into();
            }
            self.updated.next.rewound = false;
            self.updated.next.throttled = false;
        }
        if self.action.val().rewind {
            self.updated.next.cursor = 0.into();
            self.updated.next.rewound = !self.action.val().retry;
            self.updated.next.throttled = self.old.val().throttled && self.action.val().retry;
        }
        if self.action.val().throttle {
            self.updated.next.throttled = self.old.val().sent.any();
        }

        if self.action.val().establish {
            self.updated.next.queued = self.old.val().total;
        }
        if self.action.val().venture {
            self.updated.next.queued = self.old.val().total + self.keeps.val();
        }
        if self.action.val().end {
            self.updated.next.queued = 0.into();
            self.updated.next.sent = 0.into();
            self.updated.next.cursor = 0.into();
            self.updated.next.throttled = false;
            self.updated.next.rewound = false;
            self.updated.next.has_sent = false;
        }
        if self.dooms.val() {
            self.updated.next.doomed = true;
            self.updated.next.fate = self.kind.code.val();
        }
        if self.buries.val() {
            self.updated.next.doomed = false;
            self.updated.next.total = 0.into();
            self.updated.next.partial = false;
            self.updated.next.tied = false;
            self.updated.next.discarding = self.old.val().discarding || self.old.val().partial;
        }
        if self.action.val().start {
            self.updated.next.retired_id = self.fresh_id.val();
        }
        if self.action.val().follow {
            self.updated.next.retired_id = self.frame.val().acked;
        }

        comment!("A turn that finds nothing to send does no harm, so this errs on the safe side.");
        self.wants_turn.next = self.action.val().rewind
            || self.action.val().establish
            || self.action.val().venture
            || (self.request.val().cause == Cause::Scan && self.facts.val().eager)
            || (self.retires.val()
                && (self.old.val().throttled || self.old.val().cursor != self.old.val().queued))
            || (self.keeps.val()
                && self.facts.val().admitting
                && !(self.action.val().transmit && self.facts.val().none_ahead))
            || (self.request.val().cause == Cause::Turn
                && ((self.action.val().transmit && !self.facts.val().one_ahead)
                    || (self.facts.val().eager && self.facts.val().unsettled)));
        self.in_queue.next = self.old.val().scheduled && !self.request.val().dequeued;
        self.wake.next = self.wants_turn.val() && !self.in_queue.val();
        self.updated.next.scheduled = self.wants_turn.val() || self.in_queue.val();

        self.work.next.slot = self.request.val().slot;
        self.work.next.node = self.session.val().node;
        self.work.next.vc = self.session.val().vc;
        if self.request.val().keyed {
            self.work.next.node = self.request.val().node;
            self.work.next.vc = self.request.val().vc;
        }
        self.work.next.append = self.appends.val();
        self.work.next.was_empty = !self.old.val().total.any();
        self.work.next.cell = self.request.val().cell;
        self.work.next.last_byte = self.request.val().last_byte;
        self.work.next.more = self.request.val().more;
        self.work.next.send = self.action.val().transmit;
        self.work.next.last_cell = 0.into();
        self.work.next.seeking =
            self.action.val().rewind || self.action.val().retract || self.falls_back.val();
        self.work.next.rewound = self.action.val().rewind || self.action.val().end;
        self.work.next.doomed = self.dooms.val();
        self.work.next.lost = self.buries.val();
        self.work.next.lost_partial = self.buries.val() && self.old.val().partial;
        self.work.next.freeing = self.retires.val()
            || self.discards.val()
            || (self.buries.val() && self.old.val().total.any());
        if self.request.val().cause == Cause::Frame {
            self.work.next.free = self.facts.val().gain;
        } else {
            self.work.next.free = self.old.val().total + self.appends.val();
        }
        self.work.next.report = EventKind::Nothing;
        if self.buries.val() {
            self.work.next.report = self.old.val().fate;
        } else if !self.dooms.val() && (self.report.val().up || self.session.val().up) {
            self.work.next.report = self.kind.code.val();
        }
    }
}
