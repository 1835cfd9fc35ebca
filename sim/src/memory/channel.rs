//! The five channels of an AXI4 port, from either side.

use std::marker::PhantomData;

use anyhow::Result;
use fastrand::Rng;

use super::{Burst, BurstKind, Response};
use crate::model::{Pins, Port, WIDEST_PORT};
use crate::node::Pace;

/// When our side of each channel offers a new transfer, or is ready for one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Paces {
    pub aw: Pace,
    pub w: Pace,
    pub b: Pace,
    pub ar: Pace,
    pub r: Pace,
}

pub(super) type Lanes = [u8; WIDEST_PORT];

/// For the lanes that the core must ignore.
pub(super) fn noise(width: usize, rng: &mut Rng) -> Lanes {
    let mut lanes = [0; WIDEST_PORT];
    rng.fill(&mut lanes[..width]);
    lanes
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct WriteBeat {
    pub data: Lanes,
    pub strobes: u64,
    pub last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Reply {
    pub id: u8,
    pub response: Response,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ReadBeat {
    pub reply: Reply,
    pub data: Lanes,
    pub last: bool,
}

/// What a channel carries. `ports` are in the order of `SIGNALS`.
pub(super) trait Payload: Copy {
    const SIGNALS: &[&str];
    fn get(ports: &[Port]) -> Self;
    fn put(&self, ports: &[Port]);
}

impl Payload for Burst {
    const SIGNALS: &[&str] = &["id", "addr", "len", "size", "burst"];

    fn get(ports: &[Port]) -> Self {
        Self {
            id: ports[0].get() as u8,
            address: ports[1].get() as u64,
            len: ports[2].get() as u8,
            size: ports[3].get() as u8,
            kind: BurstKind::ALL[ports[4].get() as usize],
        }
    }

    fn put(&self, ports: &[Port]) {
        ports[0].set(self.id.into());
        ports[1].set(self.address.into());
        ports[2].set(self.len.into());
        ports[3].set(self.size.into());
        ports[4].set(self.kind as u128);
    }
}

impl Payload for WriteBeat {
    const SIGNALS: &[&str] = &["data", "strb", "last"];

    fn get(ports: &[Port]) -> Self {
        Self {
            data: ports[0].lanes(),
            strobes: ports[1].get() as u64,
            last: ports[2].is_high(),
        }
    }

    fn put(&self, ports: &[Port]) {
        ports[0].set_lanes(&self.data);
        ports[1].set(self.strobes.into());
        ports[2].drive(self.last);
    }
}

impl Payload for Reply {
    const SIGNALS: &[&str] = &["id", "resp"];

    fn get(ports: &[Port]) -> Self {
        Self {
            id: ports[0].get() as u8,
            response: Response::ALL[ports[1].get() as usize],
        }
    }

    fn put(&self, ports: &[Port]) {
        ports[0].set(self.id.into());
        ports[1].set(self.response as u128);
    }
}

impl Payload for ReadBeat {
    const SIGNALS: &[&str] = &["id", "resp", "data", "last"];

    fn get(ports: &[Port]) -> Self {
        Self {
            reply: Reply::get(ports),
            data: ports[2].lanes(),
            last: ports[3].is_high(),
        }
    }

    fn put(&self, ports: &[Port]) {
        self.reply.put(ports);
        ports[2].set_lanes(&self.data);
        ports[3].drive(self.last);
    }
}

/// A channel just before a clock edge.
#[derive(Clone, Copy)]
pub(super) struct Seen<T> {
    pub offered: Option<T>,
    pub ready: bool,
}

impl<T> Seen<T> {
    pub fn taken(&self) -> Option<&T> {
        self.offered.as_ref().filter(|_| self.ready)
    }
}

pub(super) struct Channel<T> {
    pub valid: Port,
    pub ready: Port,
    ports: Vec<Port>,
    payload: PhantomData<T>,
}

impl<T: Payload> Channel<T> {
    fn new(pins: &Pins, name: &str) -> Result<Self> {
        let port = |signal: &&str| pins.port(&format!("{name}{signal}"));
        Ok(Self {
            valid: port(&"valid")?,
            ready: port(&"ready")?,
            ports: T::SIGNALS.iter().map(port).collect::<Result<_>>()?,
            payload: PhantomData,
        })
    }

    /// Starts a cycle on a channel that we drive. `next` is asked unless an offer still stands.
    pub fn offer(&self, stands: bool, next: impl FnOnce() -> Option<T>) {
        if !stands {
            let next = next().inspect(|payload| payload.put(&self.ports));
            self.valid.drive(next.is_some());
        }
    }

    fn look(&self) -> Seen<T> {
        Seen {
            offered: self.valid.is_high().then(|| T::get(&self.ports)),
            ready: self.ready.is_high(),
        }
    }
}

/// A port just before a clock edge.
#[derive(Clone, Copy)]
pub(super) struct Snapshot {
    pub aw: Seen<Burst>,
    pub w: Seen<WriteBeat>,
    pub b: Seen<Reply>,
    pub ar: Seen<Burst>,
    pub r: Seen<ReadBeat>,
}

pub(super) struct Channels {
    pub aw: Channel<Burst>,
    pub w: Channel<WriteBeat>,
    pub b: Channel<Reply>,
    pub ar: Channel<Burst>,
    pub r: Channel<ReadBeat>,
    /// In bytes.
    pub width: usize,
}

impl Channels {
    pub fn new(pins: &Pins, port: &str) -> Result<Self> {
        Ok(Self {
            aw: Channel::new(pins, &format!("{port}_aw"))?,
            w: Channel::new(pins, &format!("{port}_w"))?,
            b: Channel::new(pins, &format!("{port}_b"))?,
            ar: Channel::new(pins, &format!("{port}_ar"))?,
            r: Channel::new(pins, &format!("{port}_r"))?,
            width: pins.port(&format!("{port}_wdata"))?.bytes(),
        })
    }

    pub fn look(&self) -> Snapshot {
        Snapshot {
            aw: self.aw.look(),
            w: self.w.look(),
            b: self.b.look(),
            ar: self.ar.look(),
            r: self.r.look(),
        }
    }
}
