//! What is remembered of the frames that pass.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;

use crate::capture::CaptureWriter;
use crate::frame::{self, Frame, Opcode};
use crate::tagged::Tagged;

const RECENT_FRAMES: usize = 60;

pub(super) struct Log {
    pub pcap: Option<CaptureWriter>,
    pub payloads: u64,
    pub first_frame: Option<Duration>,
    recent: VecDeque<(u64, Vec<u8>)>,
}

impl Log {
    pub fn new(pcap: Option<CaptureWriter>) -> Self {
        Self {
            pcap,
            payloads: 0,
            first_frame: None,
            recent: VecDeque::new(),
        }
    }

    pub fn record(&mut self, cycle: u64, time: Duration, bytes: Vec<u8>) -> Result<()> {
        if let Some(pcap) = &mut self.pcap {
            pcap.write(time, &bytes)?;
        }
        let inner = Tagged::new(&bytes).map(Tagged::inner);
        let inner = inner.as_ref().unwrap_or(&bytes);
        if frame::is_ttpoe(inner) {
            self.payloads += u64::from(frame::opcode(inner) == Some(Opcode::Payload));
            self.first_frame.get_or_insert(time);
        }
        if self.recent.len() == RECENT_FRAMES {
            self.recent.pop_front();
        }
        self.recent.push_back((cycle, bytes));
        Ok(())
    }

    pub fn recent(&self) -> String {
        let line = |(cycle, bytes): &(u64, Vec<u8>)| match Frame::parse(bytes) {
            Some(frame) => format!("{cycle:>10}  {frame}\n"),
            None if let Some(tagged) = Tagged::new(bytes) => format!("{cycle:>10}  {tagged}\n"),
            None => format!("{cycle:>10}  {} bytes that are not TTPoE\n", bytes.len()),
        };
        self.recent.iter().map(line).collect()
    }
}
