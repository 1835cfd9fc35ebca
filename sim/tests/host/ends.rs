//! An engine and a core behind one interface, with the same short timers.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use anyhow::Result;
use ttpgen_host::{Engine, Error, EventKind, Incoming, Link, Settings, VCS};
use ttpgen_sim::frame::mac;
use ttpgen_sim::harness::{FASTEST_TICK, Network, Pace, Setup};
use ttpgen_spec::config::Config;
use ttpgen_spec::header::MAX_PAYLOAD_BYTES;

// Times are in ticks.
pub const MAX_FRAME_AGE: u32 = 300;
pub const MAX_TIMEOUT: u32 = 256;
pub const GIVE_UP: u32 = 4_096;
const FIRST_TIMEOUT: u32 = 128;
const MIN_TIMEOUT: u32 = 32;

pub enum Output {
    Frame(Vec<u8>),
    /// The data, whether more follows, and whether it is the first of its life.
    Piece(Link, Vec<u8>, bool, bool),
    /// With the number of packets that are unknown, and that had been accepted by then.
    Event(Link, EventKind, usize, usize),
}

/// What a test may choose for either kind of end.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub plain: bool,
    pub start_id: Option<u32>,
    pub idle_close: u32,
    /// For an engine.
    pub keep_alive: bool,
    pub max_links: Option<usize>,
}

pub trait End {
    fn send(&mut self, link: Link, packet: Vec<u8>);
    /// Runs for a tick, and takes some of the frames that have arrived.
    fn tick(&mut self, arrived: &mut VecDeque<Vec<u8>>, reads: [bool; 3]) -> Result<Vec<Output>>;
    fn close(&mut self, link: Link) -> Result<()>;
    fn abort(&mut self, link: Link) -> Result<()>;
    fn restart(&mut self);
    fn accepted(&self, link: Link) -> usize;
    fn has_sent_all(&self) -> bool;
}

fn ticks(count: u32) -> Duration {
    Duration::from_micros(count.into())
}

pub struct Host {
    engine: Engine,
    node: u32,
    settings: Settings,
    seed: u64,
    now: u32,
    unsent: BTreeMap<Link, (VecDeque<Vec<u8>>, usize)>,
}

impl Host {
    pub fn new(node: u32, habits: Habits, seed: u64) -> Self {
        let mut settings = Settings::default();
        (settings.extensions, settings.start_id) = (!habits.plain, habits.start_id);
        (settings.idle_close, settings.keep_alive) = (ticks(habits.idle_close), habits.keep_alive);
        (settings.min_timeout, settings.first_timeout) = (ticks(MIN_TIMEOUT), ticks(FIRST_TIMEOUT));
        (settings.max_timeout, settings.give_up) = (ticks(MAX_TIMEOUT), ticks(GIVE_UP));
        (settings.max_frame_age, settings.window) = (ticks(MAX_FRAME_AGE), 8);
        (settings.send_pieces, settings.receive_pieces) = (64, 16);
        settings.max_links = habits.max_links.unwrap_or(settings.max_links);
        Self {
            engine: Engine::new(mac(node), settings.clone(), seed).unwrap(),
            node,
            settings,
            seed,
            now: 0,
            unsent: BTreeMap::new(),
        }
    }
}

impl End for Host {
    fn send(&mut self, link: Link, packet: Vec<u8>) {
        self.unsent.entry(link).or_default().0.push_back(packet);
    }

    fn tick(&mut self, arrived: &mut VecDeque<Vec<u8>>, reads: [bool; 3]) -> Result<Vec<Output>> {
        self.now += 1;
        let (engine, now, mut outputs) = (&mut self.engine, ticks(self.now), Vec::new());
        arrived
            .drain(..)
            .for_each(|frame| engine.accept(now, &frame));
        // Only when it asks, so that a timer which it forgets to mention is a stall.
        if engine.next_timer().is_some_and(|timer| timer <= now) {
            engine.transmit(now, |frame| outputs.push(Output::Frame(frame.to_vec())));
        }
        for (&link, (packets, accepted)) in &mut self.unsent {
            let outcome = packets.front().map(|packet| engine.send(link, packet));
            let loss = match outcome {
                Some(Ok(())) => {
                    (_, *accepted) = (packets.pop_front(), *accepted + 1);
                    None
                }
                Some(Err(Error::Lost(event))) => Some(event),
                Some(Err(Error::Full)) | None => engine.take_loss(link),
                Some(Err(error)) => return Err(error.into()),
            };
            outputs.extend(loss.map(|it| Output::Event(link, it.kind, it.unknown, *accepted)));
        }
        for vc in (0..VCS).filter(|&vc| reads[usize::from(vc)]) {
            outputs.extend(engine.receive(vc).and_then(|incoming| match incoming {
                Incoming::Piece(it) => {
                    Some(Output::Piece(it.link, it.data, it.more, it.first_of_life))
                }
                Incoming::Event(it) => {
                    (it.unknown == 0).then_some(Output::Event(it.link, it.kind, 0, 0))
                }
            }));
        }
        Ok(outputs)
    }

    fn close(&mut self, link: Link) -> Result<()> {
        self.engine.close(link);
        Ok(())
    }

    fn abort(&mut self, link: Link) -> Result<()> {
        self.engine.abort(link);
        Ok(())
    }

    fn restart(&mut self) {
        (self.now, self.seed) = (0, self.seed + 1);
        self.engine = Engine::new(mac(self.node), self.settings.clone(), self.seed).unwrap();
    }

    fn accepted(&self, link: Link) -> usize {
        self.unsent.get(&link).map_or(0, |&(_, accepted)| accepted)
    }

    fn has_sent_all(&self) -> bool {
        (self.unsent.iter())
            .all(|(&link, (packets, _))| packets.is_empty() && self.engine.held(link) == 0)
    }
}

pub struct Core {
    network: Network,
    /// The peer of each packet offered, for each VC.
    offered: [Vec<u32>; VCS as usize],
}

impl Core {
    pub fn new(node: u32, habits: Habits, seed: u64) -> Result<Self> {
        let mut setup = Setup::new([&Config::default()], seed);
        setup.cores[0].1 = mac(node);
        let mut network = Network::new(&setup)?;
        for (register, value) in [
            ("tick_cycles", FASTEST_TICK),
            ("max_frame_age", MAX_FRAME_AGE),
            ("min_timeout", MIN_TIMEOUT),
            ("first_timeout", FIRST_TIMEOUT),
            ("max_timeout", MAX_TIMEOUT),
            ("give_up", GIVE_UP),
            ("idle_close", habits.idle_close),
            ("extensions", (!habits.plain).into()),
            ("start_id", habits.start_id.unwrap_or(1)),
        ] {
            network.nodes[0].keep_setting(register, value)?;
        }
        let offered = Default::default();
        Ok(Self { network, offered })
    }

    fn command(&mut self, register: &str, link: Link) -> Result<()> {
        self.network.nodes[0].post(register, u32::from(link.vc) << 24 | link.node)
    }
}

impl End for Core {
    fn send(&mut self, link: Link, packet: Vec<u8>) {
        self.offered[usize::from(link.vc)].push(link.node);
        self.network.nodes[0].senders[usize::from(link.vc)].send(link.node, packet);
    }

    fn tick(&mut self, arrived: &mut VecDeque<Vec<u8>>, reads: [bool; 3]) -> Result<Vec<Output>> {
        let mut outputs = Vec::new();
        if let Some(frame) = arrived.pop_front_if(|_| !self.network.wire.is_delivering(0)) {
            self.network.inject(0, frame, false)?;
        }
        for _ in 0..FASTEST_TICK {
            self.network.step()?;
            if let Some(event) = self.network.nodes[0].events.pop_front() {
                let (node, vc, unknown) = (event.node, event.vc, event.unknown as usize);
                let link = Link { node, vc };
                outputs.push(Output::Event(
                    link,
                    event.kind,
                    unknown,
                    self.accepted(link),
                ));
            }
        }
        for (vc, reader) in (0..).zip(self.network.nodes[0].readers.iter_mut()) {
            reader.pace = if reads[usize::from(vc)] {
                Pace::Always
            } else {
                Pace::Never
            };
            for it in reader.packets.drain(..) {
                let link = Link { node: it.peer, vc };
                outputs.push(Output::Piece(link, it.data, it.more, it.first_of_life));
            }
        }
        outputs.extend(self.network.wire.strays.drain(..).map(Output::Frame));
        Ok(outputs)
    }

    fn close(&mut self, link: Link) -> Result<()> {
        self.command("link_close", link)
    }

    fn abort(&mut self, link: Link) -> Result<()> {
        self.command("link_abort", link)
    }

    fn restart(&mut self) {
        self.network.nodes[0].reset();
    }

    /// A packet counts once `max_payload` bytes of it have been taken, or it has been cut short.
    fn accepted(&self, link: Link) -> usize {
        let sender = &self.network.nodes[0].senders[usize::from(link.vc)];
        let is_too_little = (1..MAX_PAYLOAD_BYTES).contains(&sender.bytes_taken());
        let taken = sender.begun() as usize - usize::from(is_too_little);
        let peers = &self.offered[usize::from(link.vc)][..taken];
        peers.iter().filter(|&&peer| peer == link.node).count()
    }

    fn has_sent_all(&self) -> bool {
        self.network.nodes[0].has_sent_all()
    }
}
