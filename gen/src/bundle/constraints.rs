//! Timing constraints for the paths between clocks. They find registers by name, at any depth.

use askama::Template;
use ttpgen_hdl::crossing::{HELD_REGISTER, SYNCHRONIZER_REGISTER};
use ttpgen_spec::config::{Config, Top};

use super::Files;
use super::papers::VERSION;

const XGMII_HZ: u64 = 156_250_000;

/// The crossings of a design, by how the names of their registers start.
pub struct Crossings {
    /// The first stage of each synchroniser.
    synchronizer: &'static str,
    /// Registers that another clock reads while they stand still.
    held: Option<&'static str>,
    /// Stages that have no `ASYNC_REG` attribute in the Verilog.
    unmarked: &'static [&'static str],
    fastest_hz: u64,
}

impl Crossings {
    pub fn of(config: &Config) -> Option<Self> {
        match config.top {
            Top::Core if config.mac_adapter => Some(Self {
                synchronizer: SYNCHRONIZER_REGISTER,
                held: Some(HELD_REGISTER),
                unmarked: &[],
                fastest_hz: config.clock_hz.max(config.mac_clock_hz),
            }),
            Top::Mac | Top::MacPcs => Some(Self {
                synchronizer: "u_faults/crossing_q",
                held: None,
                unmarked: &["u_faults/crossing_q", "u_faults/crossed_q"],
                fastest_hz: XGMII_HZ,
            }),
            Top::Core | Top::Link | Top::Pcs | Top::Switch => None,
        }
    }

    /// A cycle of the fastest clock, in nanoseconds.
    fn delay(&self) -> String {
        format!("{:.3}", 1e9 / self.fastest_hz as f64)
    }
}

#[derive(Template)]
#[template(path = "crossings.xdc", escape = "none")]
struct Xdc<'a> {
    top: &'a str,
    crossings: &'a Crossings,
}

#[derive(Template)]
#[template(path = "crossings.sdc", escape = "none")]
struct Sdc<'a> {
    top: &'a str,
    crossings: &'a Crossings,
}

pub fn render(top: &str, config: &Config) -> askama::Result<Files> {
    let Some(crossings) = &Crossings::of(config) else {
        return Ok(Files::new());
    };
    Ok(Files::from([
        (format!("{top}.xdc"), Xdc { top, crossings }.render()?),
        (format!("{top}.sdc"), Sdc { top, crossings }.render()?),
    ]))
}
