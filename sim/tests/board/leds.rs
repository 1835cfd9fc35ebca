//! The first LED's patterns, on a clock slow enough to watch.

use anyhow::Result;
use ttpgen_gen::verilog::emit;
use ttpgen_sim::harness::{Part, PartModel};

const STEP_CYCLES: u64 = 10;
const STEPS: u64 = 16;

/// The middle of each sixteenth of the next second.
fn second(leds: &Part) -> String {
    let step = |_| {
        (0..STEP_CYCLES / 2).for_each(|_| leds.tick());
        let lit = leds.get("lit") & 1 == 1;
        (0..STEP_CYCLES / 2).for_each(|_| leds.tick());
        if lit { '#' } else { '.' }
    };
    (0..STEPS).map(step).collect()
}

#[test]
fn the_first_led_tells_the_most_important_state() -> Result<()> {
    let design = emit(&*ttpgen_hdl::image::leds(STEPS * STEP_CYCLES), "ttp")?;
    let leds = PartModel::new(&design, "ttp")?.power_up(0)?;
    leds.reset();
    for (link, traffic, error, pattern) in [
        (false, false, false, "#..............."),
        (true, false, false, ".###############"),
        (true, true, false, "....####....####"),
        (false, true, false, "....####....####"),
        (true, true, true, ".#.#.#.#.#.#.#.#"),
        (true, false, false, ".###############"),
    ] {
        leds.set("link", link);
        leds.set("traffic", traffic);
        leds.set("error", error);
        second(&leds);
        assert_eq!(second(&leds), pattern);
        let others = u64::from(link) | u64::from(traffic) << 1 | u64::from(error) << 2;
        assert_eq!(leds.get("lit") >> 1, others);
    }
    Ok(())
}
