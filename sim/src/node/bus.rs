//! An AXI4-Lite master that makes one access at a time.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::stream::Steady;
use crate::model::{Pins, Port};

/// The longest that the core may take over an access.
const PATIENCE_CYCLES: u32 = 2_000;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Access {
    Read(u16),
    Write(u16, u32),
}

impl Access {
    fn write(&(address, value): &(u16, u32)) -> Self {
        Self::Write(address, value)
    }
}

/// One of the five channels.
struct Channel {
    valid: Port,
    ready: Port,
}

impl Channel {
    fn moves(&self) -> bool {
        self.valid.is_high() && self.ready.is_high()
    }
}

/// A request that the master has to make, after a random wait.
struct Request {
    channel: Channel,
    value: Port,
    due: Option<u32>,
}

impl Request {
    fn drive(&self, age: u32) {
        self.channel
            .valid
            .drive(self.due.is_some_and(|due| age >= due));
    }
}

pub(crate) struct Bus {
    /// Write address, write data and read address.
    requests: [Request; 3],
    strobes: Port,
    written: Channel,
    write_status: Port,
    read: Channel,
    read_status: Port,
    read_data: Port,
    steady: Steady<(u32, u8)>,
    queue: VecDeque<Access>,
    /// Writes that are made again after every reset.
    kept: Vec<(u16, u32)>,
    /// Cycles since the oldest access began.
    age: u32,
    answer: (u32, u8),
    ended: usize,
}

impl Bus {
    pub(super) fn new(pins: &Pins) -> Result<Self> {
        let port = |name: &str| pins.input(&format!("s_axil_{name}"));
        let channel = |name: &str| -> Result<_> {
            Ok(Channel {
                valid: port(&format!("{name}valid"))?,
                ready: port(&format!("{name}ready"))?,
            })
        };
        let request = |name, value| -> Result<_> {
            Ok(Request {
                channel: channel(name)?,
                value: port(value)?,
                due: None,
            })
        };
        Ok(Self {
            requests: [
                request("aw", "awaddr")?,
                request("w", "wdata")?,
                request("ar", "araddr")?,
            ],
            strobes: port("wstrb")?,
            written: channel("b")?,
            write_status: port("bresp")?,
            read: channel("r")?,
            read_status: port("rresp")?,
            read_data: port("rdata")?,
            steady: Steady::new(),
            queue: VecDeque::new(),
            kept: Vec::new(),
            age: 0,
            answer: (0, 0),
            ended: 0,
        })
    }

    /// Queues an access, and returns a ticket for [`Self::answer`].
    pub fn start(&mut self, access: Access) -> usize {
        self.queue.push_back(access);
        self.ended + self.queue.len()
    }

    /// The data and the response code, if that access was the last to end.
    pub fn answer(&self, ticket: usize) -> Option<(u32, u8)> {
        (self.ended == ticket).then_some(self.answer)
    }

    /// Queues writes, now and after every reset.
    pub fn keep(&mut self, writes: &[(u16, u32)]) {
        self.kept.extend(writes);
        self.queue.extend(writes.iter().map(Access::write));
    }

    /// The same for one write, which replaces any that was kept for its address.
    pub fn keep_only(&mut self, address: u16, value: u32) {
        self.kept.retain(|&(kept, _)| kept != address);
        self.keep(&[(address, value)]);
    }

    pub(super) fn reset(&mut self) {
        self.queue = self.kept.iter().map(Access::write).collect();
        self.age = 0;
        self.steady = Steady::new();
        for request in &mut self.requests {
            request.due = None;
            request.drive(0);
        }
    }

    #[inline]
    pub(super) fn drive(&mut self, rng: &mut Rng) {
        let Some(&access) = self.queue.front() else {
            return;
        };
        if self.age == 0 {
            let values = match access {
                Access::Write(address, data) => [Some(address.into()), Some(data), None],
                Access::Read(address) => [None, None, Some(address.into())],
            };
            for (request, value) in self.requests.iter_mut().zip(values) {
                request.due = value.map(|_| rng.u32(..3));
                request.value.set(value.unwrap_or(0).into());
            }
            self.strobes.set(0xf);
        }
        self.requests
            .iter()
            .for_each(|request| request.drive(self.age));
        self.written.ready.drive(rng.bool());
        self.read.ready.drive(rng.bool());
    }

    #[inline]
    pub(super) fn sample(&mut self) -> Result<()> {
        let asked = self
            .queue
            .front()
            .filter(|_| self.requests.iter().all(|request| request.due.is_none()));
        ensure!(
            (!self.written.valid.is_high() || matches!(asked, Some(Access::Write(..))))
                && (!self.read.valid.is_high() || matches!(asked, Some(Access::Read(_)))),
            "s_axil gave an answer that nothing had asked for"
        );
        let Some(&access) = self.queue.front() else {
            return Ok(());
        };
        self.age += 1;
        ensure!(
            self.age < PATIENCE_CYCLES,
            "s_axil did not answer {access:x?}"
        );
        for request in self
            .requests
            .iter_mut()
            .filter(|request| request.channel.moves())
        {
            request.due = None;
        }
        let (channel, answer) = match access {
            Access::Write(..) => (&self.written, (0, self.write_status.get() as u8)),
            Access::Read(_) => (
                &self.read,
                (self.read_data.get() as u32, self.read_status.get() as u8),
            ),
        };
        let offered = channel.valid.is_high().then_some(answer);
        if let Some(answer) = self
            .steady
            .take("s_axil", offered, channel.ready.is_high())?
        {
            self.answer = answer;
            self.ended += 1;
            self.queue.pop_front();
            self.age = 0;
        }
        Ok(())
    }
}
