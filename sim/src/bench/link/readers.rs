//! What CBFC does for a reader that is slow, and for one that has stopped.

use std::time::Duration;

use anyhow::Result;
use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;

use super::{CLEAN_PACKETS, FORWARD, Goal, NONE, Route, Row, Streams, at_10g};
use crate::node::Pace;

const DROPS: &[&str] = &["rx_no_room", "rx_out_of_order", "rx_overrun"];
const SLOW_PACKETS: u64 = 100;
/// Far shorter than a real one, because ten of them pass.
const GIVE_UP_US: u32 = 400;

pub(super) fn rows(config: &Config) -> Result<Vec<Row>> {
    let mut streams = Streams::open(config)?;
    for node in &mut streams.network.nodes {
        node.post("give_up", GIVE_UP_US)?;
        node.post("max_timeout", GIVE_UP_US / 4)?;
        node.post("first_timeout", GIVE_UP_US / 4)?;
    }
    let usual = streams.goodput(FORWARD, CLEAN_PACKETS)?;
    let rate = |streams: &mut Streams, name, route: Route| -> Result<Row> {
        let percent = 100.0 * streams.goodput(route, CLEAN_PACKETS)? / usual;
        Ok(Row::new(
            name,
            percent,
            "% of usual",
            at_10g(config, Goal::AtLeast(99.0)),
        ))
    };
    let pace = |streams: &mut Streams, pace| streams.network.nodes[1].readers[0].pace = pace;

    pace(&mut streams, Pace::Random(0.1));
    let slow = streams.goodput(FORWARD, SLOW_PACKETS)?;
    let slow_drops = streams.count(DROPS)?;
    let mut rows = vec![
        Row::new("slow-reader-drops", slow_drops, "frames", NONE)
            .note(format!("it takes {slow:.2} Gb/s")),
    ];

    pace(&mut streams, Pace::Never);
    // More than the buffers on the way hold. Other traffic is timed once they are full.
    let packets = 2 * (config.replay_buffer + Plan::new(config).receive_bytes) / config.max_payload;
    streams.offer(FORWARD, packets as u64);
    (0..packets * config.max_payload / 8).try_for_each(|_| streams.step())?;
    let end = streams.network.time() + Duration::from_micros(10 * u64::from(GIVE_UP_US));
    if config.vcs > 1 {
        rows.push(rate(&mut streams, "stopped-reader-other-vc", (0, 1))?);
    }
    rows.push(rate(&mut streams, "stopped-reader-sends", (1, 0))?.note("on the stopped VC"));
    while streams.network.time() < end {
        streams.step()?;
    }
    pace(&mut streams, Pace::Always);
    streams.drain()?;
    let drops = streams.count(DROPS)? - slow_drops;
    rows.extend([
        Row::new("stopped-reader-drops", drops, "frames", NONE).note(format!(
            "stopped for ten give-up periods of {GIVE_UP_US} us; then every packet arrives"
        )),
        Row::new(
            "reader-nack-full",
            streams.count(&["tx_throttled"])?,
            "frames",
            NONE,
        )
        .note("slow and stopped together"),
    ]);
    Ok(rows)
}
