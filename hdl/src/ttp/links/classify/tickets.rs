use crate::prelude::*;
use crate::ttp::links::entry::*;
use crate::ttp::links::rules::TriggerFlags;
use crate::ttp::types::*;

/// Amends a trigger for a link that reopens on a ticket, at either end. Combinational.
#[derive(Module, Default)]
pub struct Tickets {
    /// The visit brings a frame that counts.
    pub heeded: Signal<In, Bit>,
    pub frame: Signal<In, Frame>,
    pub facts: Signal<In, Facts>,
    pub session: Signal<In, Session>,
    /// What the visit would mean without tickets.
    pub plain: Signal<In, TriggerFlags>,
    pub trigger: Signal<Out, TriggerFlags>,
    is_open: Signal<Local, Bit>,
    /// The peer goes on without our ticket.
    declined: Signal<Local, Bit>,
    nothing: Const<TriggerFlags>,
}

impl Logic for Tickets {
    #[hdl_gen]
    fn update(&mut self) {
        self.is_open.next = self.frame.val().opcode == Opcode::Open;
        self.declined.next = (self.plain.val().open_ack_offer && !self.frame.val().ticket)
            || self.plain.val().open_offer
            || self.plain.val().open_nack;
        self.trigger.next = self.plain.val();
        if !self.heeded.val() {
            if self.plain.val().open && self.session.val().ticket && self.facts.val().near {
                self.trigger.next.open = false;
                self.trigger.next.reopen = true;
            }
            if self.session.val().early {
                self.trigger.next.data = false;
                self.trigger.next.early_data = self.plain.val().data;
                self.trigger.next.timeout = false;
                self.trigger.next.reopen_timeout = self.plain.val().timeout;
            }
        } else if self.session.val().early {
            if !self.frame.val().marked {
                comment!("A plain peer has taken the node's place, and perhaps our data.");
                self.trigger.next = self.nothing.val();
                self.trigger.next.forfeit =
                    self.frame.val().opcode == Opcode::OpenAck && self.facts.val().answers;
            } else if self.is_open.val() && self.facts.val().same_peer_life {
                comment!("That OPEN began the last life.");
                self.trigger.next = self.nothing.val();
            } else if self.declined.val() && self.facts.val().overdue {
                comment!("By now the peer may have taken our data, and lost the link.");
                self.trigger.next = self.nothing.val();
                self.trigger.next.forfeit = true;
            } else if self.plain.val().open_nack {
                self.trigger.next.open_nack = false;
                self.trigger.next.ticket_refused = true;
            } else if self.declined.val() {
                self.trigger.next.ticket_void = true;
            } else if self.facts.val().names_our_life && !self.plain.val().open_ack_offer {
                comment!("The peer is up, and its OPEN_ACK is lost or late.");
                self.trigger.next = self.nothing.val();
            }
        } else if self.is_open.val() && self.facts.val().mourning {
            self.trigger.next = self.nothing.val();
        } else if self.is_open.val() && self.frame.val().ticket {
            if self.session.val().ticket
                && self.facts.val().names_our_life
                && self.facts.val().unspent
            {
                self.trigger.next = self.nothing.val();
                self.trigger.next.open_ticket = true;
            } else if self.session.val().resumed
                && self.session.val().up
                && self.facts.val().same_peer_life
            {
                self.trigger.next = self.nothing.val();
                self.trigger.next.open_ticket_again = true;
            }
        } else if self.frame.val().opcode == Opcode::Payload
            && self.frame.val().ticket
            && !self.facts.val().ours
        {
            comment!(
                "A NACK_NOLINK would name the ticket, which the new life may happen to equal."
            );
            self.trigger.next = self.nothing.val();
        }
    }
}
