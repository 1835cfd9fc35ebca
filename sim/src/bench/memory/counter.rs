//! Many cores add to one counter, over a wire that loses frames.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::Atomic;

use super::pool::{LENDER, Pool, REGION, USER};
use crate::bench::pair::{ONE_WAY_DELAY, PATIENCE_CYCLES};
use crate::bench::row::{Goal, Row};
use crate::memory::Command;
use crate::node::Node;

const USERS: usize = 8;
const ADDS_EACH: usize = 250;
const LOSS_PERCENT: f64 = 5.0;

pub(super) fn rows(config: &Config) -> Result<Vec<Row>> {
    let mut pool = Pool::new(config, USERS, ONE_WAY_DELAY, LOSS_PERCENT / 100.0)?;
    // A lost OPEN would otherwise take most of the run.
    let first_timeout = config.min_timeout.as_micros() as u32;
    (0..=USERS).try_for_each(|core| pool.network.write(core, "first_timeout", first_timeout))?;
    let (users, adds) = (USER..USER + USERS, (USERS * ADDS_EACH) as u64);
    let add = Command::atomic(pool.at(REGION.base), Atomic::Add, 8, 1, 0);
    for core in users.clone() {
        (0..ADDS_EACH).for_each(|_| pool.memory(core).commands.send(add));
    }
    let start = pool.network.time();
    pool.settle()?;
    let (time, mut found) = (pool.network.time() - start, BTreeSet::new());
    for core in users {
        found.extend(pool.completions(core)?.iter().map(|it| it.value));
    }
    // A replay that is still on its way must not count either.
    (pool.network).run_until("the links to drain", PATIENCE_CYCLES, |network| {
        let is_idle = |node: &Node| (0..config.vcs).all(|vc| node.tx_idle(vc));
        network.nodes.iter().all(is_idle) && network.wire.is_idle()
    })?;
    let mut total = [0; 8];
    (pool.memory(LENDER).ram.bytes).read_into(REGION.base, &mut total);
    let replays = pool.network.total("tx_replays")?;
    ensure!(
        replays > 0,
        "no payload was sent again, so the count proves nothing"
    );
    let row =
        |name, value: u64| Row::new(name, value as f64, "adds", Some(Goal::Exactly(adds as f64)));
    Ok(vec![
        row("counter", u64::from_le_bytes(total)).note(format!(
            "{USERS} nodes at {LOSS_PERCENT}% loss, in {} us; {replays} replays",
            time.as_micros()
        )),
        row("counter-distinct", found.range(..adds).count() as u64)
            .note("the old values below the total that were returned"),
    ])
}
