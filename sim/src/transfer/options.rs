//! What a transfer can be asked for, and the limits.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_spec::config::{Carrier, Config};

use crate::wire::cable_delay;

const MAX_BURST: f64 = 1_000.0;
const MAX_DELAY: Duration = Duration::from_millis(20);
const MAX_BIT_ERRORS: f64 = 1e-3;
const MAX_BURSTS: f64 = 0.5;

/// The wire of a transfer, and what to record. Shares are of the frames in each direction.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The share lost, below 1.
    pub loss: f64,
    /// The mean number of frames lost in a row, up to 1000. Up to 1, each loss is independent.
    pub burst: f64,
    /// The share corrupted, below 1.
    pub corrupt: f64,
    /// The share delivered twice.
    pub duplicate: f64,
    /// The share held back while later frames pass.
    pub reorder: f64,
    /// The delay each way, up to 20 ms.
    pub delay: Duration,
    /// The share of the coded stream's bits that are flipped, up to 0.001.
    pub bit_errors: f64,
    /// The share of its 320-byte codewords that turn to noise, up to a half.
    pub error_bursts: f64,
    /// Decides the faults and the cores' power-up state.
    pub seed: u64,
    /// Where to record every frame sent.
    pub pcap: Option<PathBuf>,
    /// Where to write a VCD waveform.
    pub wave: Option<PathBuf>,
}

impl Options {
    /// A perfect wire. Its delay is 1 us, or with a link layer that of `link.cable` and `link.phy_delay`.
    pub fn new(config: &Config) -> Self {
        let delay = match config.has_link_layer() {
            true => cable_delay(config),
            false => Duration::from_micros(1),
        };
        Self {
            delay,
            ..Self::default()
        }
    }

    pub(super) fn check(&self, config: &Config) -> Result<()> {
        let Self {
            loss,
            burst,
            corrupt,
            duplicate,
            reorder,
            delay,
            ..
        } = *self;
        let fatal = [("loss", loss), ("corrupt", corrupt)];
        for (name, share) in fatal
            .into_iter()
            .chain([("duplicate", duplicate), ("reorder", reorder)])
        {
            ensure!(
                (0.0..=1.0).contains(&share),
                "{name} is {share}, but must be from 0 to 1\n  remedy: write one frame in a hundred as 0.01 or 1%"
            );
        }
        for (name, share) in fatal {
            ensure!(
                share < 1.0,
                "{name} is 1, so no frame would ever arrive\n  remedy: write one frame in a hundred as 0.01 or 1%"
            );
        }
        ensure!(
            (0.0..=MAX_BURST).contains(&burst),
            "burst is {burst}, but must be from 1 to {MAX_BURST} frames"
        );
        ensure!(
            delay <= MAX_DELAY,
            "delay is {delay:?}, but must be at most {MAX_DELAY:?}"
        );
        ensure!(
            config.link_carrier == Carrier::Framed || loss + corrupt + duplicate + reorder == 0.0,
            "the `ue` carrier's cable has bits, not frames, to lose or change\n  remedy: use --bit-errors or --error-bursts"
        );
        for (name, share, most) in [
            ("bit-errors", self.bit_errors, MAX_BIT_ERRORS),
            ("error-bursts", self.error_bursts, MAX_BURSTS),
        ] {
            ensure!(
                (0.0..=most).contains(&share),
                "{name} is {share}, but must be from 0 to {most}\n  remedy: write one in a million as 1e-6"
            );
        }
        Ok(())
    }
}
