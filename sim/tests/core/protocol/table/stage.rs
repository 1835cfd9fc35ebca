//! Brings a link into a state, from outside.

use ttpgen_spec::states::State;

use super::super::talk::{PEER_LIFE, Talk};
use crate::support::*;

/// What a link must have been through for a trigger to be possible.
#[derive(Clone, Copy, Default)]
pub struct Past {
    /// Payloads that the core has taken.
    pub taken: u32,
    /// Packets of the core's that await their ACK, or a link.
    pub pending: u8,
    /// The core's user has stopped inside a long packet, whose first piece is acknowledged.
    pub half_sent: bool,
    /// The peer has sent nothing but its OPEN.
    pub unconfirmed: bool,
    /// The peer has put the core's CLOSE off.
    pub answered: bool,
}

pub struct Stage {
    pub talk: Talk,
    pub extended: bool,
    /// The peer's last ID that the core took.
    pub last: u32,
    /// The core's last ID that the peer acknowledged.
    pub retired: u32,
    /// The core's packets that are neither acknowledged nor reported.
    pub pending: u32,
}

impl Stage {
    /// How many payloads the peer still has when it sends a CLOSE early.
    pub const BEFORE_CLOSE: u32 = 3;

    pub fn new(trial: &mut Trial, state: State, extended: bool, past: Past) -> Result<Self> {
        let mut talk = Talk::new(trial)?;
        talk.lives = extended.then_some((PEER_LIFE, 0));
        let mut stage = Self {
            talk,
            extended,
            last: 100,
            retired: 200,
            pending: 0,
        };
        match state {
            State::Closed if past.pending == 0 => {}
            State::Closed | State::OpenSent => stage.open_from_the_core(state)?,
            _ => stage.open_from_the_peer(state, past)?,
        }
        if state == State::CloseSent {
            stage.talk.close()?;
            if past.answered {
                let announced = stage.last + Self::BEFORE_CLOSE;
                stage
                    .talk
                    .say(Opcode::CloseNack, announced, stage.retired + 1)?;
            }
        } else if state == State::CloseRecd {
            stage.talk.say(
                Opcode::Close,
                stage.last + Self::BEFORE_CLOSE + 1,
                stage.retired,
            )?;
        }
        Ok(stage)
    }

    /// Takes the core's incarnation from its next frame.
    fn learn_life(&mut self, opcode: Opcode) -> Result<Frame> {
        let frame = self.talk.expect(opcode)?;
        if self.extended {
            let life = frame
                .extension
                .context("the frame is not marked")?
                .sender_life;
            self.talk.lives = Some((PEER_LIFE, life));
        }
        Ok(frame)
    }

    fn open_from_the_core(&mut self, state: State) -> Result<()> {
        let peer = self.talk.peer;
        self.talk.send(peer, [1]);
        self.pending = 1;
        self.retired = self.learn_life(Opcode::Open)?.tx_id;
        if state == State::Closed {
            self.talk.say(Opcode::OpenNack, 0, self.retired)?;
        }
        Ok(())
    }

    fn open_from_the_peer(&mut self, state: State, past: Past) -> Result<()> {
        self.feed(Opcode::Open, self.last, self.retired)?;
        self.learn_life(Opcode::OpenAck)?;
        if state != State::OpenRecd && !past.unconfirmed {
            self.talk.say(Opcode::Ack, 0, self.retired)?;
        }
        for _ in 0..past.taken {
            self.last += 1;
            self.feed(Opcode::Payload, self.last, 0)?;
            self.talk.expect(Opcode::Ack)?;
        }
        if past.half_sent {
            self.send_half_a_packet()?;
        }
        self.talk.offer(past.pending)?;
        self.pending = past.pending.into();
        Ok(())
    }

    fn send_half_a_packet(&mut self) -> Result<()> {
        let peer = self.talk.peer;
        self.talk.send(peer, [0; 1300]);
        let lab = &mut self.talk.lab;
        lab.run_until("a piece", 1000, |lab| {
            lab.nodes[0].senders[0].bytes_taken() > 1100
        })?;
        lab.nodes[0].senders[0].pace = Pace::Never;
        self.retired = self.talk.expect(Opcode::Payload)?.tx_id;
        self.talk.say(Opcode::Ack, 0, self.retired).map(drop)
    }

    /// Queues a frame of the peer's, and returns it.
    pub fn feed(&mut self, opcode: Opcode, tx_id: u32, rx_id: u32) -> Result<Frame> {
        let frame = self.talk.frame(opcode, tx_id, rx_id);
        self.talk.feed(frame.clone())?;
        Ok(frame)
    }
}
