//! How each trigger is brought about from outside.

use ttpgen_spec::states::{State, Trigger};

use super::super::talk::PEER_LIFE;
use super::stage::{Past, Stage};
use crate::support::*;

/// What the test does to the core.
pub enum Stimulus {
    Frame(Frame),
    Timeout,
    Packet,
    /// The user goes on with the packet that it had stopped in.
    RestOfPacket,
    /// A write of the link's key to this register.
    Ask(&'static str),
    GiveUp,
    FreeReader,
    FillTable,
}

pub struct Scene {
    pub stimulus: Stimulus,
    /// Every trigger that comes of it, in order.
    pub triggers: Vec<Trigger>,
}

/// Whether the cell takes CBFC, lazy ACKs or a ticket. The tests of those features see to it.
pub fn is_tested_elsewhere(state: State, trigger: Trigger) -> bool {
    use Trigger::*;
    matches!(
        (trigger, state),
        (Starved, _)
            | (Probe | ProbeAnswer, State::CloseRecd)
            | (PayloadLazy | AckDue, _)
            | (
                Reopen | ReopenTimeout | EarlyData | OpenTicket | OpenTicketAgain,
                _
            )
            | (TicketVoid | TicketRefused | Forfeit, _)
    )
}

/// Whether the trigger can meet a link with such a peer in this state.
pub fn is_possible(state: State, trigger: Trigger, extended: bool) -> bool {
    use Trigger::*;
    match (trigger, state) {
        (Granted, _) => !extended,
        // A plain link passes through OPEN_RECD by itself, in a few cycles.
        (OpenPlain | CloseAbort, State::OpenRecd) => !extended,
        (_, State::OpenRecd) => extended,
        (OpenOffer | OpenAckOffer | Probe | ProbeAnswer, _) => extended,
        (OpenPlain | OpenAgain | OpenAckPlain | OpenAckKnown | OpenAckBlind, _) => !extended,
        (KeepAlive | NoLinkEarly | CloseAbort, _) | (CloseDone, State::OpenSent) => !extended,
        _ => true,
    }
}

pub fn past(state: State, trigger: Trigger) -> Past {
    use Trigger::*;
    let up = matches!(state, State::Open | State::CloseSent | State::CloseRecd);
    let mut past = Past::default();
    match trigger {
        OpenAgain | OpenStale | OpenReboot | PayloadOld if up => past.taken = 1,
        PayloadAncient => past.taken = 256,
        Data | Quiet => past.half_sent = state == State::CloseRecd,
        _ => {}
    }
    past.pending = match trigger {
        Replay | Ack | Nack | NackRepeat | NackFull | NoLinkEarly => 2,
        Abort | GiveUp | NoLink | CloseAbort | OpenReboot | CloseEarly
            if state != State::CloseSent =>
        {
            2
        }
        Quiet => u8::from(state == State::Closed),
        KeepAlive => 1,
        _ => 0,
    };
    past.unconfirmed = trigger == NoLinkEarly;
    past.answered = matches!(trigger, PayloadNext | PayloadGap | Room);
    past
}

impl Stage {
    /// Does what must come just before the trigger, and says how to bring it about.
    pub fn prepare(&mut self, state: State, trigger: Trigger) -> Result<Scene> {
        use Trigger::*;
        self.lead_up_to(state, trigger)?;
        let stimulus = match trigger {
            Abort => Stimulus::Ask("link_abort"),
            Close => Stimulus::Ask("link_close"),
            GiveUp => Stimulus::GiveUp,
            Data if state == State::CloseRecd => Stimulus::RestOfPacket,
            Open | Data => Stimulus::Packet,
            Evict => Stimulus::FillTable,
            Replay | Timeout | Quiet | KeepAlive | Probe => Stimulus::Timeout,
            Room => Stimulus::FreeReader,
            _ => Stimulus::Frame(self.frame_for(state, trigger)),
        };
        let all_pending = vec![Data; self.pending as usize];
        let triggers = match trigger {
            // Packets that were only waiting for the link go into its next life.
            OpenReboot if state == State::OpenRecd => {
                [vec![OpenReboot, Granted], all_pending].concat()
            }
            OpenReboot | Granted => vec![OpenReboot, Granted],
            Drained => vec![PayloadNext, Drained],
            Nack => vec![Nack, Data],
            Replay | NoLinkEarly | OpenAckOffer | OpenAckPlain | OpenAckKnown => {
                [vec![trigger], all_pending].concat()
            }
            _ => vec![trigger],
        };
        Ok(Scene { stimulus, triggers })
    }

    fn lead_up_to(&mut self, state: State, trigger: Trigger) -> Result<()> {
        use Trigger::*;
        let (last, retired) = (self.last, self.retired);
        match trigger {
            OpenRefused => _ = self.talk.fill_link_table()?,
            PayloadNoRoom if state != State::CloseSent => self.talk.fill_receive_buffer()?,
            Room => {
                self.talk.fill_receive_buffer()?;
                self.talk.say(Opcode::Payload, last + 1, 0)?;
            }
            OpenReboot | Granted => {
                for _ in 0..2 {
                    self.talk.say_frame(self.frame_for(state, OpenStale))?;
                }
            }
            OpenAckKnown => _ = self.talk.say(Opcode::Open, last, 0)?,
            NackRepeat => _ = self.talk.say(Opcode::Nack, 0, retired + 1)?,
            Drained => {
                for _ in 1..Self::BEFORE_CLOSE {
                    self.last += 1;
                    self.talk.say(Opcode::Payload, self.last, 0)?;
                }
            }
            Probe | ProbeAnswer => {
                self.last += 1;
                let mut piece = self.talk.frame(Opcode::Payload, self.last, 0);
                piece.extension.as_mut().context("a plain piece")?.more = true;
                self.talk.say_frame(piece)?;
            }
            KeepAlive => {
                self.talk.set("first_timeout", 1)?;
                self.talk.say(Opcode::Ack, 0, retired + 1)?;
                (self.retired, self.pending) = (retired + 1, 0);
            }
            Quiet if state == State::Closed => {
                self.talk.ask("link_abort")?;
                self.pending = 0;
            }
            // Only a link that has been silent for some timeouts is evicted.
            Evict => (0..6).try_for_each(|_| self.talk.run_out_timers())?,
            _ => {}
        }
        Ok(())
    }

    pub fn frame_for(&self, state: State, trigger: Trigger) -> Frame {
        use Trigger::*;
        let (last, retired) = (self.last, self.retired);
        let (opcode, tx_id, rx_id) = match trigger {
            OpenRefused | OpenOffer | OpenAgain => (Opcode::Open, last, retired),
            OpenPlain => (Opcode::Open, last + 7, retired),
            OpenStale | OpenReboot | Granted => {
                return self.talk.peer.frame(Opcode::Open).tx(500).rx(600);
            }
            OpenAckOffer | OpenAckPlain => (Opcode::OpenAck, last + 1, retired),
            OpenAckKnown | OpenAckBlind => (Opcode::OpenAck, 0, retired),
            OpenNack => (Opcode::OpenNack, 0, retired),
            CloseDone => (Opcode::Close, last + 1, retired),
            CloseEarly => (Opcode::Close, last + 2, retired + self.pending / 2),
            CloseAbort => (Opcode::Close, 0, 0),
            CloseAck => (Opcode::CloseAck, 0, retired + 1),
            CloseNack => (Opcode::CloseNack, last + 1, retired + 1),
            PayloadNext | PayloadNoRoom | Drained => (Opcode::Payload, last + 1, 0),
            PayloadGap => (Opcode::Payload, last + 2, 0),
            PayloadOld => (Opcode::Payload, last, 0),
            PayloadAncient => (Opcode::Payload, last - 255, 0),
            Stray | CloseStray => {
                let opcode = if trigger == Stray {
                    Opcode::Payload
                } else {
                    Opcode::Close
                };
                let frame = self.talk.frame(opcode, last + 1, retired);
                return if state == State::Closed {
                    frame
                } else {
                    frame.lives(!PEER_LIFE, 0)
                };
            }
            Ack => (Opcode::Ack, 0, retired + 1),
            AckRepeat | ProbeAnswer => (Opcode::Ack, 0, retired),
            Nack => (Opcode::Nack, 0, retired + 2),
            NackRepeat => (Opcode::Nack, 0, retired + 1),
            NackFull => (Opcode::NackFull, 0, last),
            NoLink | NoLinkEarly => (Opcode::NackNoLink, 0, retired + 1),
            _ => unreachable!("{trigger:?} has no frame here"),
        };
        self.talk.frame(opcode, tx_id, rx_id)
    }

    pub fn apply(&mut self, stimulus: &Stimulus) -> Result<()> {
        let talk = &mut self.talk;
        let peer = talk.peer;
        match stimulus {
            Stimulus::Frame(frame) => talk.feed(frame.clone())?,
            Stimulus::Timeout => talk.run_out_timers()?,
            Stimulus::Packet => talk.send(peer, [9]),
            Stimulus::RestOfPacket => talk.lab.nodes[0].senders[0].pace = Pace::Always,
            Stimulus::Ask(register) => talk.ask(register)?,
            Stimulus::GiveUp => talk.briefly("give_up", 1)?,
            Stimulus::FreeReader => {
                talk.set_reader(Pace::Always);
                talk.lab.run(100 * TICK)?;
            }
            Stimulus::FillTable => _ = talk.fill_link_table()?,
        }
        Ok(())
    }
}
