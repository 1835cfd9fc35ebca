//! Finds the PLL settings that make the image's clocks, exactly, from the board's oscillator.

use anyhow::{Context, Result};
use ttpgen_spec::config::Unit;

const LEAST_DETECTOR_HZ: u64 = 10_000_000;
const MOST_OUTPUT_HZ: u64 = 400_000_000;
const VCO_HZ: std::ops::RangeInclusive<u64> = 400_000_000..=800_000_000;
/// Settings that keep the VCO near the middle of its range are preferred.
const BEST_VCO_HZ: u64 = 600_000_000;
const MOST_FEEDBACK_DIVIDER: u64 = 80;
const MOST_DIVIDER: u64 = 128;

/// A net of the top module, and its frequency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    pub net: &'static str,
    pub hz: u64,
}

impl Clock {
    pub fn mhz(&self) -> f64 {
        self.hz as f64 / 1e6
    }
}

/// An EHXPLLL. CLKOP is only its feedback.
#[derive(Debug)]
pub struct Pll {
    pub input: Clock,
    pub input_divider: u64,
    pub feedback_divider: u64,
    pub clkop_divider: u64,
    pub vco_hz: u64,
    /// On CLKOS and CLKOS2.
    pub outputs: Vec<Clock>,
}

impl Pll {
    fn find(input: Clock, outputs: &[Clock]) -> Option<Self> {
        let makes = |vco: u64, hz: u64| {
            vco.is_multiple_of(hz) && vco / hz <= MOST_DIVIDER && hz <= MOST_OUTPUT_HZ
        };
        let mut found = Vec::new();
        for input_divider in 1..=input.hz / LEAST_DETECTOR_HZ {
            for feedback_divider in 1..=MOST_FEEDBACK_DIVIDER {
                for clkop_divider in 2..=MOST_DIVIDER {
                    let scaled = input.hz * feedback_divider * clkop_divider;
                    let vco_hz = scaled / input_divider;
                    if scaled.is_multiple_of(input_divider)
                        && VCO_HZ.contains(&vco_hz)
                        && outputs.iter().all(|output| makes(vco_hz, output.hz))
                    {
                        found.push(Self {
                            input,
                            input_divider,
                            feedback_divider,
                            clkop_divider,
                            vco_hz,
                            outputs: outputs.to_vec(),
                        });
                    }
                }
            }
        }
        // A faster phase detector means less jitter.
        let merit = |pll: &Self| {
            (
                pll.input_divider,
                pll.vco_hz.abs_diff(BEST_VCO_HZ),
                pll.feedback_divider,
            )
        };
        found.into_iter().min_by_key(merit)
    }

    /// Each output with its port and its divider.
    pub fn taps(&self) -> impl Iterator<Item = (&'static str, Clock, u64)> {
        let outputs = ["CLKOS", "CLKOS2"].into_iter().zip(&self.outputs);
        outputs.map(|(port, &clock)| (port, clock, self.vco_hz / clock.hz))
    }
}

/// One PLL if that will do, and otherwise two: side by side, or one feeding the other.
pub fn plan(oscillator: Clock, wanted: &[Clock]) -> Result<Vec<Pll>> {
    let two = |first: Clock, second: Clock| {
        let from = |input| Pll::find(input, &[second]);
        Some(vec![
            Pll::find(oscillator, &[first])?,
            from(oscillator).or_else(|| from(first))?,
        ])
    };
    let plls = Pll::find(oscillator, wanted).map(|pll| vec![pll]);
    let plls = plls.or_else(|| match *wanted {
        [a, b] => two(a, b).or_else(|| two(b, a)),
        _ => None,
    });
    plls.with_context(|| {
        let wanted: Vec<_> = wanted.iter().map(|clock| Unit::Frequency.format(clock.hz)).collect();
        format!(
            "the PLLs cannot make exactly {} from the board's {}\n  \
             remedy: check `clock.frequency`; the core's `clock` can be changed to suit it, but not the MAC's",
            wanted.join(" and "),
            Unit::Frequency.format(oscillator.hz)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(net: &'static str, khz: u64) -> Clock {
        Clock {
            net,
            hz: khz * 1000,
        }
    }

    #[test]
    fn common_oscillators_give_exact_clocks_within_the_limits() {
        for oscillator in [
            12_000, 16_000, 20_000, 25_000, 30_000, 48_000, 50_000, 100_000, 125_000, 200_000,
        ] {
            for [core, mac] in [[50_000, 125_000], [100_000, 156_250]] {
                let wanted = [clock("core", core), clock("mac", mac)];
                let mut known = vec![clock("clk", oscillator)];
                for pll in plan(known[0], &wanted).unwrap() {
                    assert!(known.contains(&pll.input));
                    let detector = pll.input.hz as f64 / pll.input_divider as f64;
                    let vco = detector * (pll.feedback_divider * pll.clkop_divider) as f64;
                    assert!(
                        detector >= 10e6 && (400e6..=800e6).contains(&vco),
                        "{pll:?}"
                    );
                    known.extend(pll.taps().map(|(_, clock, divider)| Clock {
                        hz: (vco / divider as f64).round() as u64,
                        ..clock
                    }));
                }
                assert!(
                    wanted.iter().all(|clock| known.contains(clock)),
                    "{known:?}"
                );
            }
        }
    }

    #[test]
    fn a_clock_out_of_reach_is_refused() {
        let error = plan(clock("clk", 25_000), &[clock("core", 51_001)]).unwrap_err();
        assert!(
            error
                .to_string()
                .contains("exactly 51.001 MHz from the board's 25 MHz")
        );
    }
}
