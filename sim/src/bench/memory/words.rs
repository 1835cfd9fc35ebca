//! Loads and stores of 8 bytes.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::Form;

use super::if_10g;
use super::pool::{LENDER, Pool, REGION, USER};
use crate::bench::pair::{ONE_WAY_DELAY, ideal_cycles};
use crate::bench::row::{Goal, Row};
use crate::bench::traffic::has_latency_goal;
use crate::memory::{Response, Sparse};

const BYTES: usize = 8;
const STORES: usize = 30_000;
/// The slowest clock that the stores' goal is set for.
const STORES_CLOCK_HZ: u64 = 100_000_000;

fn any_word(pool: &mut Pool) -> u64 {
    REGION.base + pool.rng.u64(..REGION.size / BYTES as u64) * BYTES as u64
}

pub(super) fn load(config: &Config) -> Result<Vec<Row>> {
    let (mut pool, mut worst) = (Pool::open(config, Duration::ZERO)?, 0);
    // Each try meets the timer scan and the tick in another phase.
    for rest in 200..400 {
        pool.network.run(rest)?;
        let address = any_word(&mut pool);
        let word = pool.fill(LENDER, address, BYTES);
        pool.memory(USER).manager.read(address, BYTES);
        pool.settle()?;
        let answer = pool.memory(USER).manager.loads.pop_front();
        let answer = answer.filter(|it| it.response == Response::Okay && it.data == word);
        let answer = answer.with_context(|| format!("the load from {address:#x} went wrong"))?;
        worst = worst.max(answer.answered - answer.offered);
    }
    let goal = has_latency_goal(config).then_some(Goal::AtMost(120.0));
    let nanoseconds = worst as f64 * 1e9 / config.clock_hz as f64;
    let note = format!("{nanoseconds:.0} ns for {BYTES} bytes, ARVALID to RVALID");
    Ok(vec![
        Row::new("load", worst as f64, "cycles", goal).note(note),
    ])
}

pub(super) fn stores(config: &Config) -> Result<Vec<Row>> {
    let (mut pool, mut expected) = (Pool::open(config, ONE_WAY_DELAY)?, Sparse::default());
    let frames_before = pool.network.read(USER, "tx_payloads")?;
    for _ in 0..STORES {
        let (address, word) = (any_word(&mut pool), pool.rng.u64(..).to_le_bytes());
        expected.write(address, &word);
        pool.memory(USER).manager.write(address, &word);
    }
    pool.settle()?;
    let answers = &pool.memory(USER).manager.stores;
    ensure!(
        answers.iter().all(|it| it.response == Response::Okay),
        "a store failed"
    );
    let cycles = answers[STORES - 1].answered - answers[0].offered;
    if let Some(address) = expected.first_difference(&pool.memory(LENDER).ram.bytes) {
        bail!("after the stores, memory is wrong at {address:#x}");
    }
    let frames = pool.network.read(USER, "tx_payloads")? - frames_before;
    let each = cycles as f64 / STORES as f64;
    let gain = ideal_cycles(config, Form::Brief.bytes() + BYTES) / each;
    let is_built_for_it = config.clock_hz >= STORES_CLOCK_HZ
        && config.memory_outstanding >= Config::default().memory_outstanding;
    let goal = if_10g(config, Goal::AtLeast(4.0)).filter(|_| is_built_for_it);
    Ok(vec![
        Row::new("stores", gain, "times one a frame", goal).note(format!(
            "{:.1} million a second, {:.1} in a frame; {} us round trip",
            config.clock_hz as f64 / each / 1e6,
            STORES as f64 / f64::from(frames),
            2 * ONE_WAY_DELAY.as_micros()
        )),
    ])
}
