use anyhow::{Result, ensure};
use fastrand::Rng;
use ttpgen_sim::harness::Part;
use ttpgen_sim::memory::arithmetic::atomic;
use ttpgen_spec::memory::Atomic;

on_the_parts!(
    every_pair_of_extremes_changes_as_on_the_host,
    numbers_that_differ_in_one_bit_are_told_apart,
);

const LATENCY: usize = 6;

/// Runs every atomic, at both sizes, each at a random place in a beat of noise.
fn check(part: &Part, [old, operand, comparand]: [u64; 3], rng: &mut Rng) -> Result<()> {
    for (&kind, size) in Atomic::ALL.iter().flat_map(|kind| [(kind, 4), (kind, 8)]) {
        let address = rng.u64(..1 << 48) & !(size as u64 - 1);
        let lane = address as usize % 16;
        let mut memory = rng.u128(..).to_le_bytes();
        memory[lane..][..size].copy_from_slice(&old.to_le_bytes()[..size]);
        part.set("parcel_detail", kind.code());
        part.set("parcel_last", size as u64 - 1);
        part.set("parcel_address", address);
        part.set("parcel_operand", operand);
        part.set("parcel_second", comparand);
        let (found, keep, data) = exchange(part, u128::from_le_bytes(memory), rng)?;

        let number = &mut memory[lane..][..size];
        let held = atomic(kind, number, operand, comparand);
        let fails = kind == Atomic::CompareSwap && held != comparand & u64::MAX >> (64 - 8 * size);
        let due_keep = if fails { 0 } else { ((1 << size) - 1) << lane };
        ensure!(
            (found, keep) == (held, due_keep) && (fails || data[lane..][..size] == *number),
            "{kind:?} of {size} bytes in lane {lane}, on {old:#x} with {operand:#x} and {comparand:#x}: \
             found {found:#x}, keep {keep:#x}, data {data:x?}"
        );
    }
    Ok(())
}

/// Offers a beat and takes the answer, after some stalls. Returns `found`, `keep` and the data.
fn exchange(part: &Part, beat: u128, rng: &mut Rng) -> Result<(u64, u64, [u8; 16])> {
    ensure!(part.is_high("beat_ready"));
    part.pin("beat_data").set(beat);
    part.set("beat_valid", true);
    for _ in 0..LATENCY {
        ensure!(!part.is_high("changed_valid"));
        part.tick();
        ensure!(!part.is_high("beat_ready"));
        part.pin("beat_data").set(rng.u128(..));
    }
    part.set("beat_valid", false);
    (0..rng.u8(..3)).for_each(|_| part.tick());
    ensure!(part.is_high("changed_valid"));
    ensure!(part.is_high("changed_last") && !part.is_high("changed_cut"));
    let (keep, data) = (part.get("changed_keep"), part.pin("changed_data").get());
    let found = part.get("found");

    part.set("changed_ready", true);
    (0..rng.u8(1..3)).for_each(|_| part.tick());
    part.set("changed_ready", false);
    ensure!(part.get("found") == found, "`found` did not last");
    Ok((found, keep, data.to_le_bytes()))
}

fn every_pair_of_extremes_changes_as_on_the_host(part: &Part, rng: &mut Rng) -> Result<()> {
    let halves = [0, 1, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF];
    let numbers = halves
        .map(|high| halves.map(|low| high << 32 | low))
        .concat();
    for &old in &numbers {
        for &operand in &numbers {
            let comparand = if rng.bool() { old } else { operand };
            check(part, [old, operand, comparand], rng)?;
        }
    }
    Ok(())
}

fn numbers_that_differ_in_one_bit_are_told_apart(part: &Part, rng: &mut Rng) -> Result<()> {
    for bit in (0..64).cycle().take(640) {
        let (old, other) = (rng.u64(..), rng.u64(..));
        check(part, [old, old ^ 1 << bit, other], rng)?;
        check(part, [old, other, old ^ 1 << bit], rng)?;
    }
    Ok(())
}
