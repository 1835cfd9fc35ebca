//! Peers that write their own records. Each is a core without the engine, whose VCs have ports.

mod broken;
mod requests;
mod responses;

use ttpgen_spec::memory::codec::{Record, parse};

use super::prelude::*;

/// Runs until the wire has been quiet for a while, and returns what core 1 has got on a VC.
fn collect(bed: &mut Bed, vc: usize) -> Result<Vec<Record>> {
    let mut quiet = 0;
    bed.run_until("quiet", PATIENCE, |network| {
        let is_quiet = network.wire.is_idle() && network.nodes.iter().all(|it| it.has_sent_all());
        quiet = if is_quiet && network.nodes[0].memory().ram.is_idle() {
            quiet + 1
        } else {
            0
        };
        quiet > 150
    })?;
    let mut records = vec![];
    for packet in bed.nodes[1].readers[vc].packets.drain(..) {
        let parsed = parse(&packet.data);
        records.extend(parsed.map_err(|flaw| anyhow::anyhow!("{flaw:?} in {packet:02x?}"))?);
    }
    Ok(records)
}

/// Flips a few bits, most of them in the first header, and may cut the packet short.
fn mangle(mut packet: Vec<u8>, rng: &mut fastrand::Rng) -> Vec<u8> {
    for _ in 0..rng.u8(..4) {
        let reach = [4, 24, packet.len()][rng.usize(..3)].min(packet.len());
        packet[rng.usize(..reach)] ^= 1 << rng.u8(..8);
    }
    if rng.u8(..4) == 0 {
        packet.truncate(rng.usize(1..=packet.len()));
    }
    packet
}
