//! Atomics and reductions, from one core's command to another's memory.

use super::prelude::*;

with_the_engine!(
    every_atomic_in_every_lane,
    every_reduction_at_every_alignment,
    special_floats_match_the_host,
    cores_that_add_to_one_counter_lose_and_repeat_nothing,
);

fn every_atomic_in_every_lane(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let mut block = 0;
    for (&atomic, size) in Atomic::ALL.iter().flat_map(|it| [(it, 4), (it, 8)]) {
        for lane in (0..audit.bed.width as u64).step_by(size) {
            block += 64;
            let (old, sign) = (trial.rng.u64(..), 1 << (8 * size - 1));
            audit.put(1, BASE + block + lane, &old.to_le_bytes()[..size]);
            // Back to back, each must find what the one before has left.
            for (operand, comparand) in [
                (old ^ sign, old ^ sign),
                (!old, old),
                (u64::MAX, !old),
                (1, 0),
            ] {
                audit.command(
                    0,
                    Command::atomic(at(1, block + lane), atomic, size as u32, operand, comparand),
                );
            }
        }
    }
    audit.finish_done()
}

fn every_reduction_at_every_alignment(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let width = audit.bed.width as u64;
    for (&reduction, &element) in Reduction::ALL
        .iter()
        .flat_map(|it| Element::ALL.iter().map(move |on| (it, on)))
    {
        let size = element_bytes(element) as u32;
        let lengths = (0..width)
            .step_by(size as usize)
            .map(|lane| (lane, trial.rng.u32(1..12) * size));
        for (lane, length) in Vec::from_iter(lengths)
            .into_iter()
            .chain([(8, 0), (8, 2100)])
        {
            let local = audit.local(0, trial.rng.u64(..width), length);
            let to = at(1, PAGE_BYTES - width + lane);
            audit.command(0, Command::reduce(to, reduction, element, local, length));
        }
    }
    audit.finish_done()
}

fn special_floats_match_the_host(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    for (element, fraction) in [(Element::Fp32, 23), (Element::Bf16, 7)] {
        let (size, one, infinity) = (element_bytes(element), 127 << fraction, 255 << fraction);
        let (least_normal, half_a_step) = (1 << fraction, one - ((fraction + 1) << fraction));
        let small = [
            0,
            1,
            least_normal - 1,
            least_normal,
            half_a_step,
            one,
            one + 1,
        ];
        let large = [
            infinity - 1,
            infinity,
            infinity + 1,
            infinity + least_normal / 2,
        ];
        let signs = |&bits: &u32| [bits, bits | 1 << (8 * size - 1)];
        let values = Vec::from_iter(small.iter().chain(&large).flat_map(signs));
        let column = |pick: fn(usize, usize) -> usize| {
            let picked = (0..values.len().pow(2)).map(|at| values[pick(at, values.len())]);
            Vec::from_iter(picked.flat_map(|bits| bits.to_le_bytes().into_iter().take(size)))
        };
        let (old, fresh) = (
            column(|at, count| at / count),
            column(|at, count| at % count),
        );
        for &reduction in Reduction::ALL {
            audit.put(1, BASE, &old);
            let command = Command::reduce(at(1, 0), reduction, element, LOCAL, fresh.len() as u32);
            audit.start(0, Deed::Command(command, fresh.clone()));
            audit.settle()?;
        }
    }
    audit.finish_done()
}

/// Atomics count in the low half of a word, and reductions in the high half.
fn cores_that_add_to_one_counter_lose_and_repeat_nothing(trial: &mut Trial) -> Result<()> {
    const EACH: u32 = 100;
    let mut bed = Bed::new(trial, 3)?;
    bed.wire.set_faults(Faults {
        loss: 0.05,
        duplicate: 0.1,
        ..crate::faults::HOSTILE
    });
    (
        bed.memory(2).ram.read_latency,
        bed.memory(2).ram.write_latency,
    ) = (3, 20);
    for core in 0..2 {
        bed.memory(core).ram.bytes.write(LOCAL, &[1]);
        for _ in 0..EACH {
            bed.send(core, Command::atomic(at(2, 0), Atomic::Add, 8, 1, 0));
            bed.send(
                core,
                Command::reduce(at(2, 4), Reduction::Sum, Element::Int32, LOCAL, 4),
            );
        }
    }
    bed.settle()?;
    let mut found = vec![];
    for core in 0..2 {
        let completions = &bed.memory(core).commands.completions;
        assert!(completions.iter().all(|it| it.status == Status::Done));
        found.extend(completions.iter().step_by(2).map(|it| it.value as u32));
    }
    found.sort_unstable();
    assert_eq!(found, Vec::from_iter(0..2 * EACH));
    assert!(bed.total("rx_duplicates")? > 0 && bed.total("tx_replays")? > 0);
    bed.expect_bytes(2, BASE, &(2 * EACH).to_le_bytes().repeat(2))
}
