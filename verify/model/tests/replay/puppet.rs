//! A simulated core that takes the model's steps.
//!
//! Its clock stands still. A timer runs out when its register is lowered for a moment. Of the table's
//! four entries, three are held by rate limits, so the link is the only one that can be evicted. One of
//! those has a link of its own, which can fill the receive buffer.

use anyhow::{Context, Result, ensure};
use ttpgen_model::{Effect, End, Ends, Frame, Phase, Scenario, Step};
use ttpgen_sim::frame::{self as wire, Opcode};
use ttpgen_sim::harness::{Network, Pace, Setup};
use ttpgen_spec::config::Config;
use ttpgen_spec::header::*;
use ttpgen_spec::states::State;

const CORE: u32 = 1;
const PEER: u32 = 2;
const FILLER: u32 = 3;
/// Nodes that only hold an entry, or ask for one.
const SPARE: u32 = 4;
const OTHER_SPARE: u32 = 5;
const STRANGER: u32 = 6;
/// The filler's link takes the incarnation before it.
pub const FIRST_LIFE: u8 = 1;

/// Enough for the timer scan to come round, and for a few frames to leave.
const SETTLING_CYCLES: u64 = 150;
const TICK_CYCLES: u32 = 40;
const FROZEN: [(&str, u32); 8] = [
    ("tick_cycles", 0xFFFF),
    ("max_frame_age", 4000),
    ("min_timeout", 1000),
    ("first_timeout", 1),
    ("max_timeout", 100_000),
    ("ack_delay", 127),
    ("give_up", 100_000),
    ("idle_close", 0),
];

pub struct Puppet {
    network: Network,
    features: u64,
    filler_id: u32,
}

impl Puppet {
    pub fn new(scenario: &Scenario, side: usize, seed: u64) -> Result<Self> {
        let settings = [
            "vcs=1",
            "max_links=4",
            "receive_buffer=4 KiB",
            "tickets=4",
            "scheduler.rate_limits=true",
        ];
        let config = Config::from_settings("10g", &settings)?;
        let mut network = Network::new(&Setup::new([&config], seed))?;
        let extensions = ("extensions", scenario.has_extensions(side).into());
        for (register, value) in FROZEN.into_iter().chain([extensions]) {
            network.nodes[0].keep_setting(register, value)?;
        }
        let offered = |has: bool, feature| if has { feature } else { 0 };
        let mut puppet = Self {
            network,
            features: FEATURE_INCARNATIONS
                | offered(scenario.is_lazy(), FEATURE_LAZY_ACKS)
                | offered(scenario.ends == Ends::Ticketed, FEATURE_TICKETS),
            filler_id: 0,
        };
        puppet.end_silence()?;
        puppet.lower("max_frame_age", 0)?;
        Ok(puppet)
    }

    /// Brings a step about. `end` is the model's before it, and `frame` the one that it concerns.
    pub fn take(
        &mut self,
        scenario: &Scenario,
        step: Step,
        end: &End,
        frame: Option<Frame>,
    ) -> Result<()> {
        let frame = || frame.context("that step has no frame");
        match step {
            Step::Arrive(_) | Step::Repeat(_) | Step::DelayCopy(_) => self.receive(frame()?)?,
            Step::Refuse(_) if frame()?.opcode == Opcode::Open => {
                // The entry lingers. If it too were held, the table would be jammed, and say nothing.
                self.hold_entry(STRANGER, true)?;
                self.hold_entry(STRANGER, false)?;
                self.receive(frame()?)?;
                self.tick(1)?;
                self.free_entry(STRANGER)?;
            }
            Step::Refuse(_) => {
                self.fill_buffer()?;
                self.receive(frame()?)?;
                self.network.nodes[0].readers[0].pace = Pace::Always;
                self.network.run(600)?;
            }
            Step::Send(_) => self.network.nodes[0].senders[0].send(PEER, [end.next_packet()]),
            Step::Close(_) => self.set("link_close", PEER)?,
            Step::Abort(_) => self.set("link_abort", PEER)?,
            Step::Timeout(_) | Step::EarlyTimeout(_) => self.run_out("max_timeout", 1)?,
            Step::AckDue(_) => self.run_out("ack_delay", 1)?,
            Step::GiveUp(_) => self.run_out("give_up", 0)?,
            Step::Evict(_) => self.evict(end.link.state)?,
            Step::EndMourning(_) => self.tick(2)?,
            Step::Reset(_) => self.network.nodes[0].reset(),
            Step::Age(_) => {
                if end.is_silent(scenario) && (scenario.is_extended() || end.phase == Phase::Deaf) {
                    self.end_silence()?;
                }
                if end.phase == Phase::Deaf {
                    self.lower("max_frame_age", 0)?;
                }
            }
            Step::Lose(_) | Step::Delay(_) | Step::Overdue(_) => {}
            Step::Work(_) | Step::Room(_) | Step::Displace(_) => {
                anyhow::bail!("a core does that by itself")
            }
        }
        self.settle()
    }

    /// Makes the times that a core works out from `max_frame_age` have passed, or not, as in the model.
    pub fn follow_clock(&mut self, end: &End) -> Result<()> {
        let link = &end.link;
        let has_mourned = link.exposed && link.state == State::Closed && !link.mourning;
        match link.life.overdue || has_mourned {
            _ if end.phase != Phase::Ready => Ok(()),
            true => self.set("max_frame_age", 0),
            false => self.restore("max_frame_age"),
        }
    }

    /// What it has done on this link since the last call.
    pub fn effects(&mut self) -> Result<Vec<Effect>> {
        let node = &mut self.network.nodes[0];
        let packets = node.readers[0]
            .packets
            .drain(..)
            .filter(|it| it.peer == PEER);
        let mut effects = Vec::from_iter(packets.map(|packet| Effect::Delivered(packet.data[0])));
        let events = node.events.drain(..).filter(|event| event.node == PEER);
        effects.extend(events.map(|event| Effect::Reported(event.kind, event.unknown as u8)));
        for bytes in self.network.wire.strays.drain(..) {
            let frame = wire::Frame::parse(&bytes).context("the core sent no TTPoE")?;
            if frame.destination_node() == PEER {
                effects.push(Effect::Sent(decode(&frame, FLAGS.read(&bytes)), 1));
            }
        }
        Ok(effects)
    }

    /// The link's entry as the registers show it, in the form of [`entry_of`].
    pub fn entry(&mut self) -> Result<Option<[u32; 4]>> {
        for slot in 0..4 {
            self.set("link_select", slot)?;
            let mut read = |register| self.network.read(0, register);
            if read("link_peer")? == 1 << 31 | PEER {
                let (status, payloads) = (read("link_status")? & 0x3f, read("link_payloads")?);
                return Ok(Some(masked([
                    status,
                    payloads,
                    read("link_tx_id")?,
                    read("link_rx_id")?,
                ])));
            }
        }
        Ok(None)
    }

    fn set(&mut self, register: &str, value: u32) -> Result<()> {
        self.network.write(0, register, value)
    }

    fn restore(&mut self, register: &str) -> Result<()> {
        let frozen = FROZEN.iter().find(|(name, _)| *name == register);
        self.set(register, frozen.context("that is no timer")?.1)
    }

    fn settle(&mut self) -> Result<()> {
        self.network.run(SETTLING_CYCLES)
    }

    /// Lets at least this many ticks pass, and at most one more.
    fn tick(&mut self, ticks: u32) -> Result<()> {
        self.set("tick_cycles", TICK_CYCLES)?;
        self.network.run((ticks * TICK_CYCLES).into())?;
        self.restore("tick_cycles")
    }

    fn lower(&mut self, register: &str, value: u32) -> Result<()> {
        self.set(register, value)?;
        self.settle()?;
        self.restore(register)
    }

    fn run_out(&mut self, register: &str, value: u32) -> Result<()> {
        self.tick(1)?;
        self.lower(register, value)
    }

    /// Ends the first `max_frame_age` after a reset, but not the second, and fills the table.
    fn end_silence(&mut self) -> Result<()> {
        self.settle()?;
        self.tick(8)?;
        self.lower("max_frame_age", 7)?;
        self.filler_id = 0;
        self.feed(FILLER, Opcode::Open, 0, 0)?;
        [FILLER, SPARE, OTHER_SPARE]
            .into_iter()
            .try_for_each(|node| self.hold_entry(node, true))
    }

    fn hold_entry(&mut self, node: u32, held: bool) -> Result<()> {
        self.set("next_rate", if held { 100_000 } else { 0 })?;
        self.set("link_limit", node)?;
        ensure!(
            self.network.read(0, "limit_refused")? == 0,
            "no entry is free"
        );
        Ok(())
    }

    /// That also ends the core's wish for one. The link's own timer must have been started just now.
    fn free_entry(&mut self, node: u32) -> Result<()> {
        self.hold_entry(node, false)?;
        self.lower("max_timeout", 1)
    }

    fn evict(&mut self, state: State) -> Result<()> {
        // Only a link that has been quiet for some timeouts is evicted. A plain one would nudge its peer.
        self.set("first_timeout", 1 << 18)?;
        let timeouts = match state {
            State::Open => 1,
            State::OpenRecd => 6,
            _ => 0,
        };
        (0..timeouts).try_for_each(|_| self.run_out("max_timeout", 1))?;
        self.restore("first_timeout")?;
        let is_repeat = |bytes: &Vec<u8>| OPCODE.read(bytes) == Opcode::OpenAck as u64;
        self.network.wire.strays.retain(|bytes| !is_repeat(bytes));
        self.tick(1)?;
        self.feed(STRANGER, Opcode::Open, 0, 0)?;
        if state != State::Closed {
            self.free_entry(SPARE)?;
            self.hold_entry(SPARE, true)?;
        }
        Ok(())
    }

    fn fill_buffer(&mut self) -> Result<()> {
        self.network.nodes[0].readers[0].pace = Pace::Never;
        let before = self.network.read(0, "rx_no_room")?;
        while self.network.read(0, "rx_no_room")? == before {
            self.filler_id += 1;
            self.feed(FILLER, Opcode::Payload, self.filler_id, 1024)?;
        }
        self.filler_id -= 1;
        Ok(())
    }

    fn feed(&mut self, from: u32, opcode: Opcode, id: u32, length: usize) -> Result<()> {
        let frame = wire::Frame::new(opcode, from, CORE, 0)
            .tx(id)
            .payload(vec![0; length]);
        self.network.inject(0, frame.to_bytes(), false)?;
        self.network.run(length as u64 / 8)?;
        self.settle()
    }

    fn receive(&mut self, frame: Frame) -> Result<()> {
        let mut real = wire::Frame::new(frame.opcode, PEER, CORE, 0)
            .tx(frame.tx_id)
            .rx(frame.rx_id);
        if frame.opcode == Opcode::Payload {
            real = real.payload([frame.packet]);
        }
        if frame.marked {
            real = real.lives(frame.sender_life.into(), frame.receiver_life.into());
        }
        let mut bytes = real.to_bytes();
        if frame.marked {
            let flags = [
                (frame.acks, ACKS_BIT),
                (frame.patient, PATIENT_BIT),
                (frame.ticket, TICKET_BIT),
            ];
            FLAGS.write(
                &mut bytes,
                flags.iter().map(|&(set, bit)| u64::from(set) << bit).sum(),
            );
            FEATURES.write(&mut bytes, self.features);
        }
        self.network.inject(0, bytes, false)?;
        self.settle()
    }
}

fn decode(frame: &wire::Frame, flags: u64) -> Frame {
    let lives = frame
        .extension
        .map(|it| (it.sender_life as u8, it.receiver_life as u8));
    let (sender_life, receiver_life) = lives.unwrap_or_default();
    Frame {
        marked: lives.is_some(),
        sender_life,
        receiver_life,
        acks: flags >> ACKS_BIT & 1 != 0,
        patient: flags >> PATIENT_BIT & 1 != 0,
        ticket: flags >> TICKET_BIT & 1 != 0,
        packet: frame.payload.first().copied().unwrap_or(0),
        ..Frame::plain(frame.opcode, frame.tx_id, frame.rx_id)
    }
}

/// What `link_status`, `link_payloads`, `link_tx_id` and `link_rx_id` should show.
pub fn entry_of(end: &End) -> Option<[u32; 4]> {
    let (link, life) = (&end.link, &end.link.life);
    let flags = [life.extended, life.throttled, life.refused].map(u32::from);
    let status = link.state as u32 | flags[0] << 3 | flags[1] << 4 | flags[2] << 5;
    let payloads = u32::from(link.packets()) | u32::from(life.outstanding) << 16;
    (link.has_entry()).then_some(masked([status, payloads, life.retired, life.last]))
}

/// Clears what a core keeps from an earlier life.
fn masked(entry @ [status, payloads, tx_id, _]: [u32; 4]) -> [u32; 4] {
    match State::ALL[status as usize & 7] {
        State::Closed => [0, payloads, 0, 0],
        State::OpenSent => [status, payloads, tx_id, 0],
        _ => entry,
    }
}
