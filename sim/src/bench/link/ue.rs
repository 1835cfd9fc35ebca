//! The `ue` carrier through the emitted PCS, and what bit errors do to its unprotected control words.

use anyhow::Result;
use ttpgen_spec::config::Config;

use super::{CLEAN_PACKETS, FORWARD, Goal, OF_PLAIN, Row, Streams};
use crate::wire::Noise;

/// Each bit error rate, and the packets sent at it.
const RUNS: [(f64, u64); 3] = [(1e-6, 3_000), (1e-5, 3_000), (1e-4, 500)];
/// The share of codewords that fail, and the packets sent.
const BURSTS: (f64, u64) = (1e-3, 3_000);

/// `best` is the goodput of plain TTPoE on a clean cable. A packet lost or damaged is an error.
pub(super) fn rows(config: &Config, best: f64) -> Result<Vec<Row>> {
    let percent = |goodput: f64| 100.0 * goodput / best;
    let clean = Streams::open(config)?.goodput(FORWARD, CLEAN_PACKETS)?;
    let mut rows = vec![Row::new(
        "ue-goodput",
        percent(clean),
        OF_PLAIN,
        Some(Goal::AtLeast(98.0)),
    )];

    let flips = RUNS.map(|(bit_errors, packets)| {
        (
            format!("ue-ber-{bit_errors:e}"),
            Noise {
                bit_errors,
                bursts: 0.0,
            },
            packets,
        )
    });
    let (bursts, packets) = BURSTS;
    let bursts = (
        format!("ue-bursts-{bursts:e}"),
        Noise {
            bit_errors: 0.0,
            bursts,
        },
        packets,
    );
    for (name, noise, packets) in flips.into_iter().chain([bursts]) {
        let mut streams = Streams::open(config)?;
        streams.network.wire.set_noise(noise);
        let sets_before = streams.network.wire.forgeries().sets_sent;
        let goodput = streams.goodput(FORWARD, packets)?;
        let forged = streams.network.wire.forgeries();
        let words = forged.acks + forged.inits + forged.credits + forged.preambles;
        let (flushes, retries) = (
            streams.count(&["llr_flushes"])?,
            streams.count(&["llr_tx_replay"])?,
        );
        let replays = streams.count(&["tx_replays"])?;
        rows.extend([
            Row::new(format!("{name}/goodput"), percent(goodput), OF_PLAIN, None).note(format!(
                "{packets} packets, each delivered once and in order"
            )),
            Row::new(format!("{name}/forged"), words as f64, "words", None).note(format!(
                "{} ACK or NACK, {} INIT and {} CF_Update of {} sets; {} preambles",
                forged.acks,
                forged.inits,
                forged.credits,
                forged.sets_sent - sets_before,
                forged.preambles
            )),
            Row::new(
                format!("{name}/transport-replays"),
                replays,
                "payloads",
                None,
            )
            .note(format!("LLR had {retries} replays and {flushes} flushes")),
        ]);
    }
    Ok(rows)
}
