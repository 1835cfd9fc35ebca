use crate::prelude::*;
use crate::ttp::links::entry::*;
use crate::ttp::links::rules::TriggerFlags;
use crate::ttp::types::*;

/// Names the trigger of a frame. Combinational.
#[derive(Module, Default)]
pub struct ClassifyFrames {
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub facts: Signal<In, Facts>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub trigger: Signal<Out, TriggerFlags>,
    state: Signal<Local, State>,
    ours: Signal<Local, Bit>,
    marked: Signal<Local, Bit>,
    /// The link waits for something that the peer may withhold for ever, so long as it is alive.
    probing: Signal<Local, Bit>,
    /// A later ACK or a payload of ours will answer this payload too.
    lazy: Signal<Local, Bit>,
    nothing: Const<TriggerFlags>,
}

impl Logic for ClassifyFrames {
    #[hdl_gen]
    fn update(&mut self) {
        self.state.next = self.session.val().state;
        self.ours.next = self.facts.val().ours;
        self.marked.next = self.frame.val().marked;
        self.probing.next = self.facts.val().starved || self.facts.val().interrupted;
        self.lazy.next =
            self.facts.val().deferrable && (self.frame.val().patient || self.facts.val().sendable);

        self.trigger.next = self.nothing.val();
        match self.frame.val().opcode {
            Opcode::Open => {
                if !self.request.val().found {
                    self.trigger.next.open_refused = true;
                } else if self.state.val() == State::Closed || self.state.val() == State::OpenSent {
                    self.trigger.next.open_offer = self.marked.val();
                    comment!("ACKs may still come for a link that we dropped (H8).");
                    self.trigger.next.open_plain = !self.marked.val()
                        && (!self.session.val().unconfirmed || self.facts.val().expired);
                } else if self.marked.val() && self.session.val().extended {
                    self.trigger.next.open_offer = true;
                } else if self.ours.val()
                    && !self.inbound.val().taken.any()
                    && !(self.session.val().learned && self.outbound.val().sent.any())
                    && (self.state.val() == State::Open || self.state.val() == State::OpenRecd)
                {
                    self.trigger.next.open_plain = true;
                } else if self.ours.val() && self.facts.val().id_same && self.session.val().up {
                    self.trigger.next.open_again = true;
                } else if self.session.val().strikes == 2 {
                    self.trigger.next.open_reboot = true;
                } else {
                    self.trigger.next.open_stale = true;
                }
            }
            Opcode::OpenAck => {
                if self.marked.val() {
                    self.trigger.next.open_ack_offer = self.facts.val().answers || self.ours.val();
                    self.trigger.next.stray = !self.facts.val().answers && !self.ours.val();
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
            Opcode::OpenNack => self.trigger.next.open_nack = self.facts.val().answers,
            Opcode::Close => {
                if self.state.val() == State::OpenSent && !self.marked.val() {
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
            Opcode::CloseAck => self.trigger.next.close_ack = self.ours.val(),
            Opcode::CloseNack => {
                self.trigger.next.close_nack = self.ours.val();
                self.trigger.next.stray = self.marked.val() && !self.ours.val();
            }
            Opcode::Payload => {
                self.trigger.next.ack =
                    self.ours.val() && self.frame.val().acks && self.facts.val().gains;
                if !self.ours.val() {
                    self.trigger.next.stray =
                        self.marked.val() || self.state.val() != State::OpenSent;
                } else if !self.facts.val().id_newer {
                    if self.facts.val().id_recent {
                        self.trigger.next.payload_old = true;
                    } else if self.inbound.val().taken.all() {
                        self.trigger.next.payload_ancient = true;
                    } else {
                        self.trigger.next.stray = true;
                    }
                } else if self.facts.val().complete {
                    self.trigger.next.stray = true;
                } else if self.facts.val().close_unanswered {
                    self.trigger.next.payload_no_room = true;
                } else if self.facts.val().id_next {
                    self.trigger.next.payload_next = self.frame.val().stored && !self.lazy.val();
                    self.trigger.next.payload_lazy = self.frame.val().stored && self.lazy.val();
                    self.trigger.next.payload_no_room = !self.frame.val().stored;
                } else {
                    self.trigger.next.payload_no_room = self.inbound.val().full;
                    self.trigger.next.payload_gap = !self.inbound.val().full;
                }
            }
            Opcode::Ack => {
                self.trigger.next.ack = self.ours.val() && self.facts.val().gains;
                if self.ours.val() && !self.facts.val().gains {
                    self.trigger.next.probe_answer = self.probing.val();
                    self.trigger.next.ack_repeat = !self.probing.val();
                }
                self.trigger.next.stray = self.marked.val() && !self.ours.val();
            }
            Opcode::Nack => {
                if !self.ours.val() {
                    self.trigger.next.stray = self.marked.val();
                } else if self.facts.val().names_sent {
                    if self.outbound.val().rewound
                        && !self.facts.val().gains
                        && !self.outbound.val().throttled
                    {
                        self.trigger.next.nack_repeat = true;
                    } else {
                        self.trigger.next.nack = true;
                    }
                }
            }
            Opcode::NackFull => {
                self.trigger.next.nack_full = self.ours.val();
                self.trigger.next.stray = self.marked.val() && !self.ours.val();
            }
            Opcode::NackNoLink => {
                if self.session.val().unconfirmed && self.state.val() == State::Open {
                    self.trigger.next.no_link_early =
                        self.ours.val() && !self.outbound.val().rewound;
                } else {
                    self.trigger.next.no_link = self.ours.val();
                }
            }
        }
    }
}
