//! What a visit means for its link.

mod chores;
mod frames;
mod tickets;

use chores::ClassifyChores;
use frames::ClassifyFrames;
use tickets::Tickets;

use super::entry::*;
use super::rules::TriggerFlags;
use crate::build::optional;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Names a visit's trigger in the state table. Two come together only when a payload acknowledges,
/// or a handshake voids a ticket. Combinational.
#[derive(Module, Default)]
pub struct Classify {
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub facts: Signal<In, Facts>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    pub trigger: Signal<Out, TriggerFlags>,
    /// The link could be closed to make room.
    pub idle: Signal<Out, Bit>,
    /// It is closed, and only its entry is left.
    pub spent: Signal<Out, Bit>,
    /// Its entry will be free soon anyway.
    pub leaving: Signal<Out, Bit>,
    /// Its life has carried no data, and has none waiting.
    pub barren: Signal<Out, Bit>,
    frames: ClassifyFrames,
    chores: ClassifyChores,
    tickets: Vec<Tickets>,
    plain: Signal<Local, TriggerFlags>,
    nothing: Const<TriggerFlags>,
}

impl Classify {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            tickets: optional(sizes.tickets > 0, Tickets::default),
            ..Self::default()
        }
    }
}

impl Logic for Classify {
    #[hdl_gen]
    fn update(&mut self) {
        self.frames.request.next = self.request.val();
        self.frames.frame.next = self.frame.val();
        self.frames.facts.next = self.facts.val();
        self.frames.session.next = self.session.val();
        self.frames.inbound.next = self.inbound.val();
        self.frames.outbound.next = self.outbound.val();
        self.chores.request.next = self.request.val();
        self.chores.facts.next = self.facts.val();
        self.chores.session.next = self.session.val();
        self.chores.inbound.next = self.inbound.val();
        self.chores.outbound.next = self.outbound.val();
        self.chores.timer.next = self.timer.val();
        self.idle.next = self.chores.idle.val();
        self.leaving.next = self.chores.leaving.val();
        self.spent.next = self.chores.spent.val();
        self.barren.next = self.chores.barren.val();

        self.plain.next = self.nothing.val();
        if !self.outbound.val().doomed {
            if self.request.val().cause == Cause::Frame {
                if self.frame.val().good {
                    self.plain.next = self.frames.trigger.val();
                }
            } else if self.request.val().found {
                self.plain.next = self.chores.trigger.val();
            }
        }
        self.trigger.next = self.plain.val();
        for only in 0..self.tickets.len() {
            self.tickets[only].heeded.next = self.request.val().cause == Cause::Frame
                && self.frame.val().good
                && !self.outbound.val().doomed;
            self.tickets[only].frame.next = self.frame.val();
            self.tickets[only].facts.next = self.facts.val();
            self.tickets[only].session.next = self.session.val();
            self.tickets[only].plain.next = self.plain.val();
            self.trigger.next = self.tickets[only].trigger.val();
        }
    }
}
