//! What is served: frames in and out, a console, and cycles to run.

use std::collections::VecDeque;

use anyhow::Result;
use ttpgen_spec::config::Config;

use crate::network::{Network, Setup};
use crate::node::Pace;

/// Frames have no FCS, and lines no ending.
pub(super) trait Device {
    fn put_frame(&mut self, frame: &[u8]);
    fn frames_waiting(&self) -> usize;
    fn take_frame(&mut self) -> Option<Vec<u8>>;
    fn run(&mut self, cycles: u64) -> Result<()>;
    /// Cycles of the core's clock so far.
    fn cycle(&self) -> u64;
    /// Runs until the console has answered a line.
    fn command(&mut self, line: &str) -> Result<String>;
}

/// A core alone. Its echo and its console are played here, as an image's behave.
pub(super) struct EchoingCore {
    network: Network,
    arriving: VecDeque<Vec<u8>>,
}

impl EchoingCore {
    pub fn new(config: &Config, address: u64, seed: u64) -> Result<Self> {
        let mut setup = Setup::new([config], seed);
        setup.cores[0].1 = address;
        Ok(Self {
            network: Network::new(&setup)?,
            arriving: VecDeque::new(),
        })
    }
}

impl Device for EchoingCore {
    fn put_frame(&mut self, frame: &[u8]) {
        self.arriving.push_back(frame.to_vec());
    }

    fn frames_waiting(&self) -> usize {
        self.arriving.len()
    }

    fn take_frame(&mut self) -> Option<Vec<u8>> {
        self.network.wire.strays.pop_front()
    }

    fn run(&mut self, cycles: u64) -> Result<()> {
        for _ in 0..cycles {
            let is_free = !self.network.wire.is_delivering(0);
            if let Some(frame) = self.arriving.pop_front_if(|_| is_free) {
                self.network.inject(0, frame, false)?;
            }
            let node = &mut self.network.nodes[0];
            node.events.clear();
            (node.memory.iter_mut()).for_each(|memory| memory.discard_mail());
            for (reader, sender) in node.readers.iter_mut().zip(node.senders.iter_mut()) {
                if let Some(packet) = reader.packets.pop_front() {
                    sender.send(packet.peer, packet.data);
                }
                reader.pace = if sender.waiting() < 2 {
                    Pace::Always
                } else {
                    Pace::Never
                };
            }
            self.network.step()?;
        }
        Ok(())
    }

    fn cycle(&self) -> u64 {
        self.network.cycle()
    }

    fn command(&mut self, line: &str) -> Result<String> {
        let number = |text: &str, digits| {
            let is_hex =
                text.len() <= digits && text.bytes().all(|digit| digit.is_ascii_hexdigit());
            u32::from_str_radix(text, 16).ok().filter(|_| is_hex)
        };
        let address = |text| number(text, 4).filter(|at| at % 4 == 0).map(|at| at as u16);
        Ok(match line.split(' ').collect::<Vec<_>>()[..] {
            ["r", at] if let Some(at) = address(at) => {
                format!("{:08x}", self.network.read_at(0, at)?)
            }
            ["w", at, value] if let (Some(at), Some(value)) = (address(at), number(value, 8)) => {
                self.network.write_at(0, at, value)?;
                "ok".to_owned()
            }
            _ => "?".to_owned(),
        })
    }
}
