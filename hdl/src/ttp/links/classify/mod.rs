//! What a visit means for its link.

mod chores;
mod frames;
mod tickets;

use chores::ClassifyChores;
use frames::ClassifyFrames;
use tickets::Tickets;

use super::entry::*;
use super::prompter::Cues;
use super::rules::{OpcodeFlags, StateFlags, TriggerFlags};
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
    pub cues: Signal<In, Cues>,
    pub opcode: Signal<In, OpcodeFlags>,
    pub state: Signal<In, StateFlags>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    pub trigger: Signal<Out, TriggerFlags>,
    /// The link is closed, and only its entry is left.
    pub spent: Signal<Out, Bit>,
    /// Its entry will be free soon anyway.
    pub leaving: Signal<Out, Bit>,
    frames: ClassifyFrames,
    chores: ClassifyChores,
    tickets: Vec<Tickets>,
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
        self.frames.cues.next = self.cues.val();
        self.frames.opcode.next = self.opcode.val();
        self.frames.state.next = self.state.val();
        self.frames.session.next = self.session.val();
        self.frames.inbound.next = self.inbound.val();
        self.frames.outbound.next = self.outbound.val();
        self.chores.request.next = self.request.val();
        self.chores.facts.next = self.facts.val();
        self.chores.cues.next = self.cues.val();
        self.chores.state.next = self.state.val();
        self.chores.session.next = self.session.val();
        self.chores.outbound.next = self.outbound.val();
        self.chores.timer.next = self.timer.val();
        self.chores.of_frame.next = self.frames.trigger.val();
        self.leaving.next = self.chores.leaving.val();
        self.spent.next = self.chores.spent.val();

        self.trigger.next = self.chores.trigger.val();
        for only in 0..self.tickets.len() {
            self.tickets[only].heeded.next = self.cues.val().heeded;
            self.tickets[only].frame.next = self.frame.val();
            self.tickets[only].facts.next = self.facts.val();
            self.tickets[only].session.next = self.session.val();
            self.tickets[only].plain.next = self.chores.trigger.val();
            self.trigger.next = self.tickets[only].trigger.val();
        }
    }
}
