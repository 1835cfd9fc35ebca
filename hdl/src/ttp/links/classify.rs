use super::entry::*;
use super::rules::TriggerFlags;
use crate::prelude::*;
use crate::ttp::types::*;

/// Names what a visit means for its link: at most one trigger of the state table. Combinational.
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
    state: Signal<Local, State>,
    ours: Signal<Local, Bit>,
    marked: Signal<Local, Bit>,
    /// New data is held off until the peer has seen our CLOSE (H9).
    close_unanswered: Signal<Local, Bit>,
    /// Nothing would be lost with the entry, and it has been quiet for a while.
    evictable: Signal<Local, Bit>,
    /// The link waits for something that the peer may withhold for ever, so long as it is alive.
    probing: Signal<Local, Bit>,
    nothing: Const<TriggerFlags>,
}

impl Logic for Classify {
    #[hdl_gen]
    fn update(&mut self) {
        self.state.next = self.session.val().state;
        self.ours.next = self.facts.val().ours;
        self.marked.next = self.frame.val().marked;
        self.close_unanswered.next =
            self.state.val() == State::CloseSent && !self.session.val().answered;
        self.probing.next = self.facts.val().starved || self.facts.val().interrupted;
        self.evictable.next = false;
        if !self.outbound.val().total.any() && !self.outbound.val().discarding {
            if self.state.val() == State::Open {
                self.evictable.next = self.facts.val().drained
                    && !self.inbound.val().full
                    && !self.facts.val().interrupted
                    && self.timer.val().backoff.any();
            } else if self.state.val() == State::OpenRecd {
                self.evictable.next = self.timer.val().backoff >= 6;
            }
        }

        self.trigger.next = self.nothing.val();
        if self.request.val().cause == Cause::Frame
            && self.frame.val().good
            && !self.outbound.val().doomed
        {
            match self.frame.val().opcode {
                Opcode::Open => {
                    if !self.request.val().found {
                        self.trigger.next.open_refused = true;
                    } else if self.state.val() == State::Closed
                        || self.state.val() == State::OpenSent
                    {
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
                        self.trigger.next.open_ack_offer =
                            self.facts.val().answers || self.ours.val();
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
                    } else if self.close_unanswered.val() {
                        self.trigger.next.payload_no_room = true;
                    } else if self.facts.val().id_next {
                        self.trigger.next.payload_next = self.frame.val().stored;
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
        } else if self.request.val().found && !self.outbound.val().doomed {
            match self.request.val().cause {
                Cause::Append => {
                    if self.request.val().spoiled {
                        self.trigger.next.abort = !self.outbound.val().discarding;
                    } else if self.request.val().fresh {
                        self.trigger.next.open = true;
                    } else {
                        self.trigger.next.data = self.request.val().credit
                            && self.facts.val().admitting
                            && self.facts.val().caught_up;
                    }
                }
                Cause::Turn => self.trigger.next.data = self.facts.val().sendable,
                Cause::Abort => self.trigger.next.abort = true,
                Cause::Scan => {
                    if (self.facts.val().waiting || self.facts.val().interrupted)
                        && self.facts.val().past_give_up
                    {
                        self.trigger.next.give_up = true;
                    } else if self.inbound.val().full
                        && self.facts.val().roomy
                        && self.session.val().up
                        && !self.close_unanswered.val()
                    {
                        self.trigger.next.room = true;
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
                    } else if self.evictable.val() && self.facts.val().in_the_way {
                        self.trigger.next.evict = true;
                    } else if self.facts.val().expired {
                        if self.state.val() == State::Closed {
                            self.trigger.next.open = self.facts.val().waiting;
                            self.trigger.next.quiet = !self.facts.val().waiting
                                && !self.outbound.val().scheduled
                                && !self.outbound.val().discarding;
                        } else if self.probing.val() {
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
}
