//! The arguments that size a core, shared by `check` and `init`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use ttpgen_spec::config::{Needs, Sizing, Sources, Unit};
use ttpgen_spec::header::MAX_PAYLOAD_BYTES;
use ttpgen_spec::node::NODE_MASK;

const HEADING: &str = "Sizing (keys that you set yourself are kept)";
const LINE_RATES: [u64; 2] = [10_000_000, 100_000_000_000];
const LONGEST_ROUND_TRIP_NS: u64 = 100_000_000;

#[derive(Args)]
pub struct NeedsArgs {
    /// Choose a preset and a width for this speed, such as 25G
    #[arg(long, value_name = "RATE", value_parser = within(Unit::BitRate, LINE_RATES), help_heading = HEADING)]
    line_rate: Option<u64>,

    /// Choose the replay buffer and the timers for this round trip, through MACs, cables and switches
    #[arg(long, value_name = "TIME", value_parser = within(Unit::Delay, [0, LONGEST_ROUND_TRIP_NS]), help_heading = HEADING)]
    round_trip: Option<u64>,

    /// Choose the link table for so many peers at once, on all VCs
    #[arg(long, value_name = "N", value_parser = within(Unit::Count, [1, NODE_MASK.into()]), help_heading = HEADING)]
    peers: Option<u64>,

    /// The payloads that must fill the wire over that round trip [default: max_payload]
    #[arg(long, value_name = "SIZE", requires = "round_trip", value_parser = within(Unit::Bytes, [1, MAX_PAYLOAD_BYTES as u64]), help_heading = HEADING)]
    payload: Option<u64>,
}

impl NeedsArgs {
    /// Nothing, if no need was given.
    pub fn size(&self, sources: &Sources) -> Result<Option<Sizing>> {
        let mut needs = Needs::default();
        needs.line_rate_bps = self.line_rate;
        needs.round_trip = self.round_trip.map(Duration::from_nanos);
        needs.peers = self.peers.map(|peers| peers as usize);
        needs.payload_bytes = self.payload.map(|bytes| bytes as usize);
        let sizing = (needs != Needs::default()).then(|| sources.sized(&needs));
        Ok(sizing.transpose()?)
    }
}

fn within(unit: Unit, [least, most]: [u64; 2]) -> impl Fn(&str) -> Result<u64, String> + Clone {
    move |text| match unit.read(text)? {
        value if (least..=most).contains(&value) => Ok(value),
        _ => Err(format!(
            "the limit is {} to {}",
            unit.format(least),
            unit.format(most)
        )),
    }
}
