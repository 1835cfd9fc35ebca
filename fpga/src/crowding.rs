//! How nextpnr is run on a design that is too large for its defaults.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::floorplan;
use crate::report::Area;

/// Above this many LUT4, the default router may never end.
const CROWDED_LUTS: usize = 25_000;
/// With the weights of `--router2-alt-weights` alone, the last conflicts may stay for ever. These
/// have no flags.
const WEIGHTS: &str = r#""router2/currCongWeightMult": "0.15", "router2/histCongWeight": "1.0""#;
/// `router2` leaves out the delay that fan-out adds, so it must aim this much higher.
const AIM: f64 = 1.05;
/// The share of that aim which a placement must promise before late paths are routed again. That
/// takes hours if many cannot be mended.
const WITHIN_REACH: f64 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Usual,
    Crowded,
    /// As `Crowded`, and late paths are routed again if the placement comes close.
    Mending,
}

impl Method {
    /// Chooses by size, and puts the settings and any floorplan into the netlist. Only a design with
    /// `one_clock_hz` is mended, as a saved placement keeps no other constraint.
    pub fn prepare(area: &Area, netlist: &Path, one_clock_hz: Option<u64>) -> Result<Self> {
        let (method, settings) = match one_clock_hz {
            _ if area.luts <= CROWDED_LUTS => return Ok(Self::Usual),
            None => (Self::Crowded, WEIGHTS.to_owned()),
            Some(clock) => {
                let aim = AIM * clock as f64;
                (
                    Self::Mending,
                    format!(r#"{WEIGHTS}, "target_freq": "{aim:.1}""#),
                )
            }
        };
        let edit = || {
            let text = fs::read_to_string(netlist)?;
            let text = with_settings(text, &settings).context("it has no top module")?;
            anyhow::Ok(fs::write(netlist, floorplan::with_sites(text))?)
        };
        edit().with_context(|| format!("cannot add settings to {}", netlist.display()))?;
        Ok(method)
    }

    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Usual => &[],
            _ => &[
                "--placer=static",
                "--router=router2",
                "--router2-alt-weights",
            ],
        }
    }
}

/// As text, since the netlist has 100 MB.
fn with_settings(mut netlist: String, settings: &str) -> Option<String> {
    let top = netlist.find(r#""top": "0"#)?;
    let attributes = netlist[..top].rfind(r#""attributes""#)?;
    netlist.insert_str(attributes, &format!(r#""settings": {{{settings}}}, "#));
    Some(netlist)
}

/// By a placement's log: its report has no estimate.
pub fn is_within_reach(log: &str) -> Option<bool> {
    let (_, estimate) = log.rsplit_once("Max frequency for clock")?;
    let words = estimate.lines().next()?.split(' ');
    let mut figures = words.filter_map(|word| word.parse::<f64>().ok());
    Some(figures.next()? >= WITHIN_REACH * figures.next()?)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn the_last_estimate_counts() {
        let line =
            |mhz| format!("Info: Max frequency for clock 'clk': {mhz} MHz (FAIL at 105.00 MHz)\n");
        assert_eq!(is_within_reach(&(line(60.5) + &line(97.5))), Some(true));
        assert_eq!(is_within_reach(&(line(97.5) + &line(60.5))), Some(false));
        assert_eq!(is_within_reach("Info: Program finished normally."), None);
    }

    #[test]
    fn settings_go_to_the_top_module() {
        let netlist = json!({"modules": {
            "LUT4": {"attributes": {"blackbox": "01"}},
            "core": {"attributes": {"src": "core.v", "top": "01"}},
        }});
        let text = with_settings(format!("{netlist:#}"), WEIGHTS).unwrap();
        let modules = &serde_json::from_str::<Value>(&text).unwrap()["modules"];
        assert_eq!(modules["core"]["settings"]["router2/histCongWeight"], "1.0");
        assert_eq!(modules["LUT4"], netlist["modules"]["LUT4"]);
    }
}
