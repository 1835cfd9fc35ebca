//! What collectives do when nothing fails.

use super::*;
use crate::faults::HOSTILE;

with_the_sequencer!(
    any_group_length_and_operation_is_exact,
    nobody_is_touched_or_let_go_before_the_last_has_begun,
    collectives_of_overlapping_groups_follow_each_other_at_once,
    the_largest_group_is_cut_as_the_manual_says,
);

fn any_group_length_and_operation_is_exact(trial: &mut Trial) -> Result<()> {
    let (mut bed, all) = team(trial, 5)?;
    let pairs = |&element| Reduction::ALL.iter().map(move |&it| (it, element));
    let mut kinds = Element::ALL.iter().flat_map(pairs).cycle();
    for size in 1..=5 {
        let first = all.first + trial.rng.u32(..=u32::from(5 - size));
        let whole = 128 * usize::from(size);
        for elements in [0, 1, 3, whole, whole + 1, trial.rng.usize(700..2000)] {
            let (reduction, element) = kinds.next().unwrap();
            let job = AllReduce {
                reduction,
                element,
                stagger: 0x100 + element.bytes() as u64,
                ..sums(Group { first, size, ..all }, elements * element.bytes())
            };
            job.run(&mut bed, &mut trial.rng, LIMIT)?;
        }
        meet(
            &mut bed,
            &Group { first, size, ..all },
            Collective::Barrier,
            LIMIT,
        )?;
    }
    for core in 0..5 {
        let arrivals = &bed.memory(core).commands.arrivals;
        ensure!(arrivals.is_empty(), "core {core} was given {arrivals:x?}");
    }
    Ok(())
}

fn nobody_is_touched_or_let_go_before_the_last_has_begun(trial: &mut Trial) -> Result<()> {
    let (mut bed, group) = team(trial, 4)?;
    let job = sums(group, 3000);
    for (is_barrier, order) in [
        (false, [0, 1, 2, 3]),
        (false, [3, 0, 2, 1]),
        (true, [2, 1, 0, 3]),
        (true, [1, 2, 3, 0]),
    ] {
        let expected = job.prepare(&mut bed.nodes, &mut trial.rng);
        let touches = order.map(|core| bed.touches(core));
        for (core, touches) in order.into_iter().zip(touches) {
            bed.run(1500)?;
            ensure!(bed.touches(core) == touches, "core {core} was touched");
            let early = (0..4).find(|&core| !bed.memory(core).commands.completions.is_empty());
            ensure!(early.is_none(), "core {early:?} did not wait for {core}");
            let barrier = group.command(Collective::Barrier, core);
            bed.send(
                core,
                if is_barrier {
                    barrier
                } else {
                    job.command(core)
                },
            );
        }
        bed.finish(LIMIT)?;
        match is_barrier {
            true => drop(expect_done(&mut bed.nodes)?),
            false => job.check(&mut bed.nodes, &expected)?,
        }
    }
    Ok(())
}

/// Each works on the results of those before it, on a hostile wire and with memories that stall.
fn collectives_of_overlapping_groups_follow_each_other_at_once(trial: &mut Trial) -> Result<()> {
    let (mut bed, all) = team(trial, 4)?;
    bed.wire.set_faults(HOSTILE);
    bed.memory(1).ram.paces.w = Pace::Random(0.3);
    bed.memory(2).ram.paces.r = Pace::Random(0.3);
    bed.memory(2).ram.write_latency = 100;
    bed.memory(3).commands.completion_pace = Pace::Bursts { on: 5, off: 300 };
    let whole = AllReduce {
        stagger: 0,
        ..sums(all, 2500)
    };
    let mut buffers = whole.fill(&mut bed.nodes, &mut trial.rng);
    for _ in 0..16 {
        let size = trial.rng.u16(2..=4);
        let first = all.first + trial.rng.u32(..=u32::from(4 - size));
        let group = Group { first, size, ..all };
        let (job, ranks) = (AllReduce { group, ..whole }, bed.ranks(&group));
        if trial.rng.u8(..4) == 0 {
            for (rank, core) in ranks.enumerate() {
                bed.send(core, group.command(Collective::Barrier, rank));
            }
        } else {
            job.begin(&mut bed.nodes[ranks.clone()]);
            let result = job.result(&buffers[ranks.clone()]);
            buffers[ranks].fill(result);
        }
    }
    bed.finish(4 * LIMIT)?;
    for (core, buffer) in buffers.iter().enumerate() {
        let statuses = bed.statuses(core);
        let all_done = statuses.iter().all(|&it| it == Status::Done);
        ensure!(all_done, "core {core} had {statuses:?}");
        bed.expect_bytes(core, whole.address, buffer)?;
    }
    Ok(())
}

/// Two neighbours of 1024. The first sends its own share, and then waits for its predecessor.
fn the_largest_group_is_cut_as_the_manual_says(trial: &mut Trial) -> Result<()> {
    const RANK: usize = 1021;
    const SHARE: usize = 1536;
    let mut setup = trial.setup(2);
    for (core, (_, address)) in setup.cores.iter_mut().enumerate() {
        *address = ttpgen_sim::frame::mac((RANK + core) as u32);
    }
    let mut lab = Lab::hurried(trial, &setup)?;
    lab.nodes[1].keep_writes(&shared(ALL_RIGHTS).writes(0));
    lab.nodes[0].keep_writes(&shared(ALL_RIGHTS).writes(0));
    let mut bed = Bed::around(trial, lab)?;
    let group = Group {
        size: 1024,
        key: KEY,
        ..Group::default()
    };
    let job = AllReduce {
        element: Element::Int32,
        stagger: 0,
        ..sums(group, 1023 * SHARE - 4)
    };
    let bytes = bed.fill(0, job.address, job.length);
    let mut expected = Sparse::default();
    let start = RANK * SHARE;
    expected.write(job.address + start as u64, &bytes[start..][..SHARE]);
    (0..2).for_each(|core| bed.send(core, job.command(RANK + core)));
    bed.run(4000)?;
    let wrong = expected.first_difference(&bed.memory(1).ram.bytes);
    ensure!(wrong.is_none(), "the successor is wrong at {wrong:x?}");
    Ok(())
}
