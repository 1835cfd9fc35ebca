use crate::prelude::*;
use crate::ttp::links::entry::*;
use crate::ttp::links::prompter::Cues;
use crate::ttp::links::rules::{OpcodeFlags, StateFlags, TriggerFlags};
use crate::ttp::types::*;

/// Names the trigger of a frame. Combinational.
#[derive(Module, Default)]
pub struct ClassifyFrames {
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub facts: Signal<In, Facts>,
    pub cues: Signal<In, Cues>,
    pub opcode: Signal<In, OpcodeFlags>,
    pub state: Signal<In, StateFlags>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub trigger: Signal<Out, TriggerFlags>,
    ours: Signal<Local, Bit>,
    marked: Signal<Local, Bit>,
    /// The link waits for something that the peer may withhold for ever, so long as it is alive.
    probing: Signal<Local, Bit>,
    nothing: Const<TriggerFlags>,
}

impl Logic for ClassifyFrames {
    #[hdl_gen]
    fn update(&mut self) {
        self.ours.next = self.facts.val().ours;
        self.marked.next = self.frame.val().marked;
        self.probing.next = self.facts.val().starved || self.facts.val().interrupted;

        self.trigger.next = self.nothing.val();
        self.trigger.next.stray = self.marked.val()
            && !self.ours.val()
            && ((self.opcode.val().open_ack && !self.facts.val().answers)
                || self.opcode.val().close_nack
                || self.opcode.val().ack
                || self.opcode.val().nack
                || self.opcode.val().nack_full);
        self.trigger.next.ack = self.ours.val()
            && self.facts.val().gains
            && (self.opcode.val().ack || (self.opcode.val().payload && self.frame.val().acks));
        self.trigger.next.open_nack = self.opcode.val().open_nack && self.facts.val().answers;
        self.trigger.next.close_ack = self.opcode.val().close_ack && self.ours.val();
        self.trigger.next.close_nack = self.opcode.val().close_nack && self.ours.val();
        self.trigger.next.nack_full = self.opcode.val().nack_full && self.ours.val();

        self.trigger.next.open_refused = self.opcode.val().open && !self.request.val().found;
        self.trigger.next.open_offer = self.cues.val().offered;
        comment!("ACKs may still come for a link that we dropped (H8).");
        self.trigger.next.open_plain = self.cues.val().restarts
            || (self.cues.val().unopened
                && (!self.session.val().unconfirmed || self.facts.val().expired));
        if self.cues.val().misfit {
            if self.cues.val().may_repeat && self.facts.val().id_same {
                self.trigger.next.open_again = true;
            } else if self.cues.val().third_strike {
                self.trigger.next.open_reboot = true;
            } else {
                self.trigger.next.open_stale = true;
            }
        }
        if self.opcode.val().open_ack {
            if self.marked.val() {
                self.trigger.next.open_ack_offer = self.facts.val().answers || self.ours.val();
            } else if self.facts.val().answers {
                if self.frame.val().tx_id_zero && self.session.val().learned {
                    self.trigger.next.open_ack_known = true;
                } else if self.frame.val().tx_id_zero && !self.session.val().cleared {
                    self.trigger.next.open_ack_blind = true;
                } else {
                    self.trigger.next.open_ack_plain = true;
                }
            }
        }
        if self.opcode.val().close {
            if self.state.val().open_sent && !self.marked.val() {
                self.trigger.next.close_done = true;
            } else if !self.ours.val() {
                self.trigger.next.close_stray = true;
            } else if self.frame.val().tx_id_zero
                && self.frame.val().rx_id_zero
                && !self.marked.val()
            {
                self.trigger.next.close_abort = true;
            } else if self.facts.val().id_same && self.facts.val().drained {
                self.trigger.next.close_done = true;
            } else if self.facts.val().id_same || self.facts.val().id_near {
                self.trigger.next.close_early = true;
            }
        }
        if self.opcode.val().payload {
            if !self.ours.val() {
                if self.marked.val() || !self.state.val().open_sent {
                    self.trigger.next.stray = true;
                }
            } else if !self.facts.val().id_newer {
                if self.facts.val().id_recent {
                    self.trigger.next.payload_old = true;
                } else if self.cues.val().all_taken {
                    self.trigger.next.payload_ancient = true;
                } else {
                    self.trigger.next.stray = true;
                }
            } else if self.facts.val().complete {
                self.trigger.next.stray = true;
            } else if self.facts.val().close_unanswered {
                self.trigger.next.payload_no_room = true;
            }
        }
        if self.cues.val().welcome && self.facts.val().id_next && self.frame.val().stored {
            self.trigger.next.payload_next = !self.cues.val().lazy;
            self.trigger.next.payload_lazy = self.cues.val().lazy;
        } else if self.cues.val().welcome && self.facts.val().id_newer {
            if self.facts.val().id_next || self.inbound.val().full {
                self.trigger.next.payload_no_room = true;
            } else {
                self.trigger.next.payload_gap = true;
            }
        }
        if self.opcode.val().ack && self.ours.val() && !self.facts.val().gains {
            self.trigger.next.probe_answer = self.probing.val();
            self.trigger.next.ack_repeat = !self.probing.val();
        }
        if self.opcode.val().nack && self.ours.val() && self.facts.val().names_sent {
            if self.outbound.val().rewound
                && !self.facts.val().gains
                && !self.outbound.val().throttled
            {
                self.trigger.next.nack_repeat = true;
            } else {
                self.trigger.next.nack = true;
            }
        }
        if self.opcode.val().nack_no_link {
            if self.session.val().unconfirmed && self.state.val().open {
                self.trigger.next.no_link_early = self.ours.val() && !self.outbound.val().rewound;
            } else {
                self.trigger.next.no_link = self.ours.val();
            }
        }
    }
}
