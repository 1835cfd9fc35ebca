use crate::prelude::*;
use crate::ttp::links::entry::*;
use crate::ttp::links::rules::{ActionFlags, StateEncoder, StateFlags};
use crate::ttp::types::*;

/// Moves a link's handshakes on. Combinational.
#[derive(Module, Default)]
pub struct UpdateSession {
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub facts: Signal<In, Facts>,
    pub go: Signal<In, StateFlags>,
    pub action: Signal<In, ActionFlags>,
    /// The link is closed in order.
    pub closes: Signal<In, Bit>,
    /// With `Cause::Limit`: the link gets a rate of its own.
    pub pins: Signal<In, Bit>,
    pub fresh_life: Signal<In, Life>,
    /// Our last ID acknowledged.
    pub retired_id: Signal<In, Id>,
    pub old: Signal<In, Session>,
    pub updated: Signal<Out, Session>,
    next_state: StateEncoder,
}

impl Logic for UpdateSession {
    #[hdl_gen]
    fn update(&mut self) {
        self.next_state.flags.next = self.go.val();
        self.updated.next = self.old.val();
        if self.request.val().keyed {
            self.updated.next.node = self.request.val().node;
            self.updated.next.vc = self.request.val().vc;
        }
        if self.next_state.any.val() {
            self.updated.next.state = self.next_state.code.val();
            self.updated.next.early = self.action.val().venture;
        }

        if self.action.val().heard || self.action.val().confirm {
            self.updated.next.unconfirmed = false;
            self.updated.next.strikes = 0.into();
        }
        comment!(
            "An opener says nothing else of this life while it may still send its data again."
        );
        if self.request.val().cause == Cause::Frame
            && self.frame.val().good
            && self.facts.val().ours
            && !self.frame.val().ticket
        {
            self.updated.next.exposed = false;
        }
        if self.request.val().cause == Cause::Limit {
            self.updated.next.pinned = self.pins.val();
        }
        if self.action.val().strike {
            self.updated.next.strikes = self.old.val().strikes + 1;
        }
        if self.action.val().start || self.action.val().follow {
            self.updated.next.life = self.fresh_life.val();
            self.updated.next.extended = self.action.val().venture;
            self.updated.next.lazy_acks = false;
            self.updated.next.parted = false;
            self.updated.next.ticket = false;
            self.updated.next.resumed = self.action.val().honour;
            self.updated.next.exposed = self.action.val().honour;
            self.updated.next.learned = false;
            self.updated.next.answered = false;
            self.updated.next.strikes = 0.into();
            self.updated.next.unconfirmed = self.action.val().follow && !self.action.val().honour;
        }
        if self.action.val().learn {
            self.updated.next.peer_life = self.frame.val().sender_life;
            self.updated.next.extended = self.frame.val().marked;
            self.updated.next.lazy_acks = self.frame.val().lazy_acks;
            self.updated.next.tickets = self.frame.val().tickets;
            self.updated.next.learned =
                self.frame.val().opcode == Opcode::Open || !self.frame.val().tx_id_zero;
        }
        if self.action.val().clear {
            self.updated.next.cleared = true;
        }
        if self.action.val().establish {
            self.updated.next.up = true;
            self.updated.next.cleared = false;
        }
        if self.action.val().answered {
            self.updated.next.answered = true;
        }

        if self.request.val().cause == Cause::Close
            && (self.old.val().state != State::Closed || self.facts.val().waiting)
        {
            self.updated.next.close_wanted = true;
        }
        comment!(
            "Tesla's module can stall near the wrap, so a plain link starts again first (D17)."
        );
        if self.action.val().retire
            && self.facts.val().gains
            && !self.old.val().extended
            && self.retired_id.val().get_bits::<4>(28) == 0xE
            && self.frame.val().acked.get_bits::<4>(28) == 0xF
        {
            self.updated.next.close_wanted = true;
        }
        if self.action.val().end {
            self.updated.next.up = false;
            if self.old.val().up || self.action.val().abandon {
                self.updated.next.close_wanted = false;
                self.updated.next.cleared = false;
            }
        }
        if self.closes.val() && self.old.val().up && self.old.val().extended {
            self.updated.next.parted = true;
            self.updated.next.ticket = self.old.val().tickets && !self.updated.val().exposed;
        }
        if self.action.val().abandon && self.old.val().up {
            self.updated.next.unconfirmed = true;
        }
    }
}
