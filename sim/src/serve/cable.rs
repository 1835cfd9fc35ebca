//! Between the outside and the device: an address filter, loss, a queue and a capture.

use std::fmt;
use std::time::SystemTime;

use anyhow::Result;
use fastrand::Rng;
use serde::Serialize;
use ttpgen_host::carrier::Batch;

use super::Options;
use super::device::Device;
use crate::capture::CaptureWriter;
use crate::frame;

/// Frames that may wait for the device, as in a switch. A longer queue would outlast the timers.
const QUEUE_FRAMES: usize = 64;

/// What became of the frames.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Frames sent to the device.
    pub frames_in: u64,
    /// Frames that it sent.
    pub frames_out: u64,
    /// Those of both that were lost on purpose.
    pub lost: u64,
    /// Frames dropped because too many were waiting for the device.
    pub overflowed: u64,
}

pub(super) struct Cable {
    pub report: Report,
    addresses: Vec<u64>,
    loss: f64,
    rng: Rng,
    capture: Option<CaptureWriter>,
}

impl Cable {
    pub fn new(options: &Options, addresses: Vec<u64>) -> Result<Self> {
        Ok(Self {
            report: Report::default(),
            addresses,
            loss: options.loss,
            rng: Rng::with_seed(options.seed),
            capture: options
                .pcap
                .as_deref()
                .map(CaptureWriter::create)
                .transpose()?,
        })
    }

    /// Other frames would only cost time.
    pub fn is_for_device(&self, frame: &[u8]) -> bool {
        frame::destination(frame).is_some_and(|address| self.addresses.contains(&address))
    }

    pub fn carry_in(&mut self, frame: &[u8], device: &mut dyn Device) -> Result<()> {
        self.report.frames_in += 1;
        match self.passes(frame)? {
            true if device.frames_waiting() < QUEUE_FRAMES => device.put_frame(frame),
            true => self.report.overflowed += 1,
            false => {}
        }
        Ok(())
    }

    /// Returns whether the device sent any TTPoE. A link layer's own frames are no sign of work.
    pub fn carry_out(&mut self, device: &mut dyn Device, frames: &mut Batch) -> Result<bool> {
        let mut is_working = false;
        while let Some(frame) = device.take_frame() {
            self.report.frames_out += 1;
            is_working |= frame::Frame::parse(&frame).is_some();
            if self.passes(&frame)? {
                frames.push(&frame);
            }
        }
        Ok(is_working)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.capture.as_mut().map_or(Ok(()), CaptureWriter::flush)
    }

    fn passes(&mut self, frame: &[u8]) -> Result<bool> {
        if let Some(capture) = &mut self.capture {
            capture.write(SystemTime::UNIX_EPOCH.elapsed()?, frame)?;
        }
        let is_lost = self.rng.f64() < self.loss;
        self.report.lost += u64::from(is_lost);
        Ok(!is_lost)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} frames in and {} out; {} lost, and {} dropped from a full queue",
            self.frames_in, self.frames_out, self.lost, self.overflowed
        )
    }
}
