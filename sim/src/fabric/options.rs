//! What a fabric's simulation can be asked for, and the limits.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_fabric::Fabric;
use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{LANE_MASK, LANE_SHIFT};

use super::Pattern;
use super::rack::Flow;
use crate::node::{first_user_vc, links_of_one_vc};

const MAX_NODES: usize = 256;
/// Of all planes together.
const MAX_SWITCHES: usize = 256;
/// The time of each payload's arrival is kept.
const MAX_PAYLOADS: u64 = 1 << 24;
const MAX_LANES: u64 = (LANE_MASK >> LANE_SHIFT) + 1;
const MAX_LOSS: f64 = 0.1;
const LATEST_PULL: Duration = Duration::from_secs(1);

/// A cable to pull out for good.
#[derive(Clone, Debug)]
pub struct Pull {
    /// The name of either end.
    pub cable: String,
    /// When, from the start of the traffic.
    pub at: Duration,
}

/// The traffic, and what happens to the cables.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Who sends to whom.
    pub pattern: Pattern,
    /// Bytes from each sender to each of its receivers, rounded up to whole payloads on each lane.
    pub amount: u64,
    /// Bytes in each payload, if not `max_payload`.
    pub size: Option<usize>,
    /// The links that share each such amount, from 1 to 4.
    pub lanes: u64,
    /// The share of frames that each cable loses, each way, up to 0.1.
    pub loss: f64,
    /// The cables to pull.
    pub pulls: Vec<Pull>,
    /// Decides the losses, the payloads, a permutation and the power-up state.
    pub seed: u64,
    /// Where to draw the topology, with the load on each link.
    pub svg: Option<PathBuf>,
}

impl Options {
    /// `amount` bytes in full payloads on one lane, over clean cables.
    pub fn new(pattern: Pattern, amount: u64) -> Self {
        Self {
            pattern,
            amount,
            size: None,
            lanes: 1,
            loss: 0.0,
            pulls: Vec::new(),
            seed: 1,
            svg: None,
        }
    }

    /// The flows that are asked for, if all is within the limits.
    pub(super) fn flows(&self, fabric: &Fabric, core: &Config) -> Result<Vec<Flow>> {
        check_size(fabric)?;
        let (vc, size) = (first_user_vc(core)?, self.size.unwrap_or(core.max_payload));
        self.check_ranges(core, size)?;
        let pairs = self.pattern.pairs(fabric, self.seed);
        ensure!(
            !pairs.is_empty(),
            "no pair of this pattern shares a partition\n  remedy: choose another --pattern"
        );
        self.check_links(fabric, core, &pairs)?;
        let payloads = self.amount.div_ceil(size as u64 * self.lanes);
        let total = payloads.saturating_mul(pairs.len() as u64 * self.lanes);
        ensure!(
            (1..=MAX_PAYLOADS).contains(&total),
            "the traffic has {total} payloads, but must have from 1 to {MAX_PAYLOADS}\n  remedy: change --amount"
        );
        let lanes = |(from, to)| {
            let flow = Flow::new(from, to, size, payloads);
            (0..self.lanes as u32).map(move |lane| Flow { vc, lane, ..flow })
        };
        Ok(pairs.into_iter().flat_map(lanes).collect())
    }

    fn check_ranges(&self, core: &Config, size: usize) -> Result<()> {
        let (lanes, loss, most) = (self.lanes, self.loss, core.max_payload);
        ensure!(
            (1..=most).contains(&size),
            "size is {size}, but must be from 1 to max_payload, which is {most}"
        );
        ensure!(
            (1..=MAX_LANES).contains(&lanes),
            "lanes is {lanes}, but must be from 1 to {MAX_LANES}"
        );
        ensure!(
            (0.0..=MAX_LOSS).contains(&loss),
            "loss is {loss}, but must be from 0 to {MAX_LOSS}"
        );
        for Pull { cable, at } in &self.pulls {
            ensure!(
                *at <= LATEST_PULL,
                "{cable} is pulled after {at:?}, but that must be at most {LATEST_PULL:?}"
            );
        }
        Ok(())
    }

    fn check_links(&self, fabric: &Fabric, core: &Config, pairs: &[(usize, usize)]) -> Result<()> {
        let mut peers = vec![BTreeSet::new(); fabric.nodes()];
        for &(from, to) in pairs {
            peers[from].insert(to);
            peers[to].insert(from);
        }
        let needed = peers.iter().map(BTreeSet::len).max().unwrap_or(0) * self.lanes as usize;
        let room = links_of_one_vc(core);
        ensure!(
            needed <= room,
            "a node has {needed} links in this pattern, but one VC of this core has room for {room}\n  remedy: raise max_links, or choose another --pattern or fewer --lanes"
        );
        Ok(())
    }
}

fn check_size(fabric: &Fabric) -> Result<()> {
    let (nodes, switches) = (fabric.nodes(), fabric.planes() * fabric.switches().len());
    ensure!(
        nodes <= MAX_NODES && switches <= MAX_SWITCHES,
        "the topology has {nodes} nodes and {switches} switches, but at most {MAX_NODES} and {MAX_SWITCHES} can be simulated\n  remedy: simulate a smaller one of the same shape"
    );
    Ok(())
}
