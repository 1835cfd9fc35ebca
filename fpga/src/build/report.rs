//! The figures of a build, and how they are printed.

use std::fmt::{self, Display, Formatter};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::nextpnr::Findings;
use crate::{Area, CriticalPath};

/// What nextpnr is told to assume of a clock with no constraint, so that such a clock stands out.
pub(super) const UNCONSTRAINED_MHZ: f64 = 0.125;

/// What a build made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BuildReport {
    /// The board's name.
    pub board: String,
    /// Its FPGA.
    pub part: String,
    /// The image's MAC address.
    pub address: String,
    /// The path of the bitstream; `None` if no route met timing.
    pub bitstream: Option<String>,
    /// nextpnr's seed.
    pub seed: u32,
    /// The area.
    #[serde(flatten)]
    pub area: Area,
    /// Every clock that has logic on it.
    pub clocks: Vec<ClockTiming>,
    /// The version of Yosys.
    pub yosys: String,
    /// The version of nextpnr.
    pub nextpnr: String,
    /// The version of ecppack.
    pub ecppack: String,
    /// The version of ttpgen.
    pub ttpgen: &'static str,
}

/// The timing of one clock, as routed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClockTiming {
    /// Its net.
    pub name: String,
    /// Its constraint.
    pub clock_mhz: f64,
    /// The most that it could be.
    pub fmax_mhz: f64,
    /// The time to spare in a cycle, negative if the clock is missed.
    pub slack_ns: f64,
    /// The path that sets it.
    pub critical_path: CriticalPath,
}

impl BuildReport {
    /// Fails unless every clock is met, and names the path of the one that is furthest off.
    pub fn require_timing(&self) -> Result<()> {
        let Some(clock) = self.tightest().filter(|clock| clock.slack_ns < 0.0) else {
            return Ok(());
        };
        anyhow::bail!(
            "no bitstream: {} reaches {:.2} MHz of its {} MHz, at best, with seed {}\n{}  \
             remedy: shorten that path, or try more seeds with --seeds",
            clock.name,
            clock.fmax_mhz,
            clock.clock_mhz,
            self.seed,
            clock.critical_path
        )
    }

    pub(super) fn slack_ns(&self) -> f64 {
        self.tightest()
            .map_or(f64::NEG_INFINITY, |clock| clock.slack_ns)
    }

    fn tightest(&self) -> Option<&ClockTiming> {
        self.clocks
            .iter()
            .min_by(|a, b| a.slack_ns.total_cmp(&b.slack_ns))
    }
}

pub(super) fn clocks(findings: &Findings) -> Result<Vec<ClockTiming>> {
    ensure!(!findings.fmax.is_empty(), "nextpnr timed no clock");
    let clocks = findings.fmax.iter().map(|(net, fmax)| {
        let name = net
            .trim_start_matches("$glbnet$")
            .trim_end_matches("$TRELLIS_IO_IN");
        ensure!(
            fmax.constraint > 2.0 * UNCONSTRAINED_MHZ,
            "the clock `{name}` has no constraint, so its logic would go untimed\n  \
             remedy: clock the service from `clk` alone, with enables where it needs a slower pace"
        );
        let mut paths = findings.critical_paths.iter();
        let path = paths
            .find(|path| path.is_within(net))
            .and_then(|path| path.summary());
        // nextpnr keeps a period in whole picoseconds.
        let clock_mhz = (fmax.constraint * 100.0).round() / 100.0;
        Ok(ClockTiming {
            name: name.to_owned(),
            clock_mhz,
            fmax_mhz: fmax.mhz(),
            slack_ns: ((1e3 / clock_mhz - 1e3 / fmax.mhz()) * 100.0).floor() / 100.0,
            critical_path: path.with_context(|| format!("nextpnr gave no path for {name}"))?,
        })
    });
    clocks.collect()
}

impl Display for BuildReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "{} ({}) at {}, routed with seed {}",
            self.board, self.part, self.address, self.seed
        )?;
        writeln!(
            f,
            "  Tools       ttpgen {}, Yosys {}, nextpnr {}, ecppack {}",
            self.ttpgen, self.yosys, self.nextpnr, self.ecppack
        )?;
        write!(f, "{}", self.area)?;
        writeln!(
            f,
            "\n  Clock                    Needs      Reaches      Slack"
        )?;
        for clock in &self.clocks {
            writeln!(
                f,
                "  {:<18} {:>7.2} MHz  {:>7.2} MHz  {:>6.2} ns",
                clock.name, clock.clock_mhz, clock.fmax_mhz, clock.slack_ns
            )?;
        }
        self.bitstream
            .as_ref()
            .map_or(Ok(()), |path| writeln!(f, "\n  Bitstream   {path}"))
    }
}
