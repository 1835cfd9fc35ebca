//! A conversation on one link, with a core whose timers stand still until the test runs them out.

use std::ops::{Deref, DerefMut};

use ttpgen_sim::harness::Packet;

use crate::support::*;

pub const PEER: Peer = Peer { node: 7, vc: 0 };
pub const PEER_LIFE: u16 = 0x5a5a;
/// The longest timeout, which no test waits for.
const NEVER: u32 = (1 << 19) - 1;
/// Longer than answers take, so that a timer runs out only once.
const TIMEOUT: u32 = 40;
const FRAME_AGE: u64 = 4;
/// The first node of those that only take up room.
const BYSTANDERS: u32 = 0x100;

/// A frame's opcode, TxID and RxID. An ID that the specification leaves unused shows as 0.
pub type Said = (Opcode, u32, u32);

pub fn said(frame: &Frame) -> Said {
    match frame.opcode {
        Opcode::Open | Opcode::OpenAck | Opcode::Close | Opcode::CloseNack => {
            (frame.opcode, frame.tx_id, frame.rx_id)
        }
        Opcode::Payload => (frame.opcode, frame.tx_id, 0),
        Opcode::NackFull => (frame.opcode, 0, 0),
        _ => (frame.opcode, 0, frame.rx_id),
    }
}

pub struct Talk {
    script: Script,
    pub peer: Peer,
    /// The peer's incarnation and the core's, if the peer marks its frames.
    pub lives: Option<(u16, u16)>,
    pub links: u32,
}

impl Talk {
    /// A core with no links, and a plain peer.
    pub fn new(trial: &mut Trial) -> Result<Self> {
        let setup = trial.setup(1);
        let mut lab = Lab::untouched(trial, &setup)?;
        lab.set_all("tick_cycles", TICK)?;
        lab.set_all("max_frame_age", FRAME_AGE)?;
        lab.set_all("min_timeout", NEVER.into())?;
        lab.set_all("max_timeout", NEVER.into())?;
        let links = trial.config.max_links as u32;
        let mut talk = Self {
            script: Script { lab },
            peer: PEER,
            lives: None,
            links,
        };
        talk.reset()?;
        Ok(talk)
    }

    /// A plain link that the peer opened and confirmed. Its data starts at 11, the core's at 21.
    pub fn open(trial: &mut Trial) -> Result<Self> {
        let mut talk = Self::new(trial)?;
        assert_eq!(talk.say(Opcode::Open, 10, 20)?, [(Opcode::OpenAck, 21, 10)]);
        assert_eq!(talk.say(Opcode::Ack, 0, 20)?, []);
        assert_eq!(talk.reports(), [(EventKind::Up, 0)]);
        Ok(talk)
    }

    /// Resets the core, and waits until it takes any frame.
    pub fn reset(&mut self) -> Result<()> {
        self.lab.nodes[0].reset();
        self.lab.run((2 * FRAME_AGE + 24) * TICK)
    }

    /// A frame of the peer's. A payload holds its own ID.
    pub fn frame(&self, opcode: Opcode, tx_id: u32, rx_id: u32) -> Frame {
        let mut frame = self.peer.frame(opcode).tx(tx_id).rx(rx_id);
        if opcode == Opcode::Payload {
            frame = frame.payload(tx_id.to_be_bytes());
        }
        match self.lives {
            Some((own, core)) => frame.lives(own, core),
            None => frame,
        }
    }

    /// Sends a frame, and returns the answers.
    pub fn say(&mut self, opcode: Opcode, tx_id: u32, rx_id: u32) -> Result<Vec<Said>> {
        self.say_frame(self.frame(opcode, tx_id, rx_id))
    }

    pub fn say_frame(&mut self, frame: Frame) -> Result<Vec<Said>> {
        self.feed(frame)?;
        self.hear()
    }

    /// Waits for answers, and takes those for this peer.
    pub fn frames(&mut self) -> Result<Vec<Frame>> {
        let mut frames = self.answers()?;
        frames
            .retain(|frame| (frame.destination_node(), frame.vc) == (self.peer.node, self.peer.vc));
        Ok(frames)
    }

    pub fn hear(&mut self) -> Result<Vec<Said>> {
        Ok(self.frames()?.iter().map(said).collect())
    }

    /// Has the core's user send short packets, and returns what the core sends.
    pub fn offer(&mut self, packets: u8) -> Result<Vec<Said>> {
        (0..packets).for_each(|packet| self.script.send(self.peer, [packet]));
        self.hear()
    }

    /// Lets every link's timer run out, once.
    pub fn run_out_timers(&mut self) -> Result<()> {
        self.lab.run(u64::from(TIMEOUT) * TICK)?;
        self.briefly("max_timeout", TIMEOUT)
    }

    pub fn timeout(&mut self) -> Result<Vec<Said>> {
        self.run_out_timers()?;
        self.hear()
    }

    /// Changes a setting for as long as the core needs to look at each link.
    pub fn briefly(&mut self, setting: &str, value: u32) -> Result<()> {
        let old = self.get(setting)?;
        self.set(setting, value)?;
        self.lab.run(8 * TICK)?;
        self.set(setting, old)
    }

    /// Writes the link's key to `link_close` or `link_abort`.
    pub fn ask(&mut self, register: &str) -> Result<()> {
        self.set(register, self.key())
    }

    pub fn close(&mut self) -> Result<Vec<Said>> {
        self.ask("link_close")?;
        self.hear()
    }

    pub fn get(&mut self, register: &str) -> Result<u32> {
        self.lab.read(0, register)
    }

    pub fn set(&mut self, register: &str, value: u32) -> Result<()> {
        self.lab.write(0, register, value)
    }

    pub fn key(&self) -> u32 {
        u32::from(self.peer.vc) << 24 | self.peer.node
    }

    /// Takes the link's events: each kind, with its count of unknown outcomes.
    pub fn reports(&mut self) -> Vec<(EventKind, u32)> {
        let Peer { node, vc } = self.peer;
        let events = self
            .events()
            .into_iter()
            .filter(|event| (event.node, event.vc) == (node, vc));
        events.map(|event| (event.kind, event.unknown)).collect()
    }

    /// Takes the IDs that the link's delivered payloads hold.
    pub fn taken(&mut self) -> Vec<u32> {
        let Peer { node, vc } = self.peer;
        let id = |packet: Packet| u32::from_be_bytes(packet.data.try_into().expect("an ID"));
        self.delivered(vc)
            .into_iter()
            .filter(|packet| packet.peer == node)
            .map(id)
            .collect()
    }

    pub fn set_reader(&mut self, pace: Pace) {
        self.script.lab.nodes[0].readers[usize::from(self.peer.vc)].pace = pace;
    }

    /// Stalls the reader, and has another peer fill the VC's receive buffer to the brim.
    pub fn fill_receive_buffer(&mut self) -> Result<()> {
        self.set_reader(Pace::Never);
        let other = Peer {
            node: BYSTANDERS - 1,
            ..self.peer
        };
        self.feed(other.frame(Opcode::Open))?;
        self.expect(Opcode::OpenAck)?;
        let mut id = 1;
        for length in [1024, 128, 4] {
            loop {
                self.feed(other.frame(Opcode::Payload).tx(id).payload(vec![0; length]))?;
                match self
                    .next_frame(24)?
                    .context("no answer to a payload")?
                    .opcode
                {
                    Opcode::Ack => id += 1,
                    Opcode::NackFull => break,
                    other => anyhow::bail!("a payload was answered with {other:?}"),
                }
            }
        }
        Ok(())
    }

    /// Has other peers open links on the VC until one is refused, and tells how many got in.
    pub fn fill_link_table(&mut self) -> Result<u32> {
        for count in 0..=self.links {
            let other = Peer {
                node: BYSTANDERS + count,
                ..self.peer
            };
            self.feed(other.frame(Opcode::Open))?;
            if self.next_frame(24)?.context("no answer to an OPEN")?.opcode == Opcode::OpenNack {
                return Ok(count);
            }
        }
        anyhow::bail!("the link table never filled")
    }
}

impl Deref for Talk {
    type Target = Script;

    fn deref(&self) -> &Script {
        &self.script
    }
}

impl DerefMut for Talk {
    fn deref_mut(&mut self) -> &mut Script {
        &mut self.script
    }
}
