//! Reads and writes run at once, against a plain memory.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ttpgen_sim::harness::Part;

on_the_parts!(
    each_reset_clears_every_word,
    reads_and_writes_meet_at_the_same_words,
    no_address_past_the_end_reaches_a_word,
);

const BEAT_BYTES: u64 = 16;
const WORDS: u64 = 768;
const PAGE_WORDS: u64 = 256;
const DECERR: u64 = 3;
/// A read may miss a write whose beat was taken this many cycles before its own beat comes.
const LAG: u64 = 4;

/// The first word and the number of beats.
type Burst = (u64, u64);

/// Every value of each word, with the cycle from which it held.
struct History(Vec<Vec<(u64, u128)>>);

impl History {
    fn new() -> Self {
        Self(vec![vec![(0, 0)]; WORDS as usize])
    }

    fn write(&mut self, word: u64, data: u128, strobes: u16, cycle: u64) {
        let lanes = std::array::from_fn(|lane| 0xFF * (strobes >> lane & 1) as u8);
        let mask = u128::from_le_bytes(lanes);
        if let Some(values) = self.0.get_mut(word as usize) {
            values.push((cycle, values.last().unwrap().1 & !mask | data & mask));
        }
    }

    fn allows(&self, word: u64, data: u128, cycle: u64) -> bool {
        self.0.get(word as usize).map_or(data == 0, |values| {
            let settled = values.iter().rposition(|&(from, _)| from + LAG <= cycle);
            (values[settled.unwrap_or(0)..].iter()).any(|&(_, value)| value == data)
        })
    }
}

fn response(word: u64) -> u64 {
    if word < WORDS { 0 } else { DECERR }
}

/// Each beat's word, and whether it is the last.
fn beats(bursts: &[Burst]) -> VecDeque<(u64, bool)> {
    let of = |&(first, count): &Burst| (0..count).map(move |n| (first + n, n + 1 == count));
    bursts.iter().flat_map(of).collect()
}

/// Offers an address, and takes it off the list if the RAM is ready.
fn ask(part: &Part, channel: &str, bursts: &mut &[Burst], rng: &mut Rng) {
    let port = |name: &str| format!("axi_{channel}{name}");
    part.set(&port("valid"), !bursts.is_empty());
    if let [(first, count), rest @ ..] = bursts {
        part.set(&port("addr"), first * BEAT_BYTES + rng.u64(..BEAT_BYTES));
        part.set(&port("len"), count - 1);
        if part.is_high(&port("ready")) {
            *bursts = rest;
        }
    }
}

/// Writes random bytes while it reads, and checks every response.
fn run(
    part: &Part,
    history: &mut History,
    [mut writes, mut reads]: [&[Burst]; 2],
    rng: &mut Rng,
) -> Result<()> {
    let (mut to_write, mut to_read) = (beats(writes), beats(reads));
    let mut unanswered = VecDeque::new();
    for values in &mut history.0 {
        *values = vec![(0, values.last().unwrap().1)];
    }
    for cycle in 1..WORDS + 8 * (to_write.len() + to_read.len()) as u64 {
        if part.is_high("axi_bvalid") {
            let word = unanswered.pop_front().context("a response too many")?;
            ensure!(
                part.get("axi_bresp") == response(word),
                "a write's response"
            );
        }
        if part.is_high("axi_rvalid") {
            let (word, last) = to_read.pop_front().context("a beat too many")?;
            let data = part.pin("axi_rdata").get();
            ensure!(
                history.allows(word, data, cycle),
                "word {word:#x} gave {data:#x}"
            );
            ensure!((part.get("axi_rresp"), part.is_high("axi_rlast")) == (response(word), last));
        }
        ask(part, "aw", &mut writes, rng);
        ask(part, "ar", &mut reads, rng);
        let offered = to_write.front().copied().filter(|_| rng.u8(..8) > 0);
        let (data, strobes) = (rng.u128(..), rng.u16(..) | rng.u16(..));
        part.pin("axi_wdata").set(data);
        part.set("axi_wstrb", strobes);
        part.set("axi_wvalid", offered.is_some());
        if let Some((word, last)) = offered {
            part.set("axi_wlast", last);
            if part.is_high("axi_wready") {
                history.write(word, data, strobes, cycle);
                unanswered.extend(last.then_some(word));
                to_write.pop_front();
            }
        }
        part.tick();
    }
    ensure!(to_write.is_empty() && unanswered.is_empty() && to_read.is_empty());
    Ok(())
}

fn every_page() -> Vec<Burst> {
    Vec::from_iter((0..WORDS / PAGE_WORDS).map(|page| (page * PAGE_WORDS, PAGE_WORDS)))
}

fn each_reset_clears_every_word(part: &Part, rng: &mut Rng) -> Result<()> {
    for _ in 0..2 {
        let (mut history, all) = (History::new(), every_page());
        for bursts in [[&[], &all[..]], [&all, &[]], [&[], &all]] {
            run(part, &mut history, bursts, rng)?;
        }
        part.reset();
    }
    Ok(())
}

fn reads_and_writes_meet_at_the_same_words(part: &Part, rng: &mut Rng) -> Result<()> {
    let mut crowd = || Vec::from_iter((0..2000).map(|_| (rng.u64(..4), rng.u64(1..=4))));
    let (writes, reads) = (crowd(), crowd());
    run(part, &mut History::new(), [&writes, &reads], rng)
}

fn no_address_past_the_end_reaches_a_word(part: &Part, rng: &mut Rng) -> Result<()> {
    let beyond = (10..44).map(|bit| 1 << bit).chain([WORDS]);
    let mixed = Vec::from_iter(beyond.flat_map(|word| [(word, 3), (rng.u64(..200), 2)]));
    let mut history = History::new();
    run(part, &mut history, [&mixed, &mixed], rng)?;
    run(part, &mut history, [&[], &every_page()], rng)
}
