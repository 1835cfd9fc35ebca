//! Every failure ends in a status on every member, in time, and a restart mends it.

use super::*;

with_the_sequencer!(
    members_that_disagree_all_fail,
    a_refusal_or_a_fault_is_told_to_all,
    a_member_that_never_comes_is_awaited_as_long_as_asked,
    a_member_that_dies_or_resets_fails_the_others,
);

const CORES: usize = 4;
/// `give_up` in these tests, in ticks and in cycles.
const SHORT: u64 = 1_024;
const WAIT: u64 = SHORT * TICK;
/// The usual patience with its quarter more, and then the end of a member's own commands.
const LONGEST_WAIT: u64 = WAIT * 5 / 4 + 5 * WAIT;

fn impatient(trial: &mut Trial) -> Result<(Bed, Group)> {
    let (mut bed, group) = team(trial, CORES)?;
    bed.set_all("give_up", SHORT)?;
    Ok((bed, group))
}

type End = (Status, Option<Cause>, u32);

/// Takes all completions.
fn ends(bed: &mut Bed) -> Vec<End> {
    let memories = bed.nodes.iter_mut().flat_map(|node| &mut node.memory);
    let completions = memories.flat_map(|it| it.commands.completions.drain(..));
    (completions.map(|it| (it.status, blame(&it).0, blame(&it).1))).collect()
}

/// Each member repeats the restart at once until it is done. Then an all-reduce must work.
fn mend(bed: &mut Bed, group: Group, rng: &mut fastrand::Rng) -> Result<()> {
    let deadline = bed.cycle() + 8 * WAIT;
    let mut done = [false; CORES];
    while done != [true; CORES] {
        ensure!(bed.cycle() < deadline, "only {done:?} have restarted");
        for (core, done) in done.iter_mut().enumerate() {
            *done |= bed.statuses(core) == [Status::Done];
            if !*done && bed.memory(core).commands.outstanding() == 0 {
                bed.send(core, group.command(Collective::Restart, core));
            }
        }
        bed.run(1)?;
    }
    sums(group, 2000).run(bed, rng, LIMIT).map(drop)
}

fn members_that_disagree_all_fail(trial: &mut Trial) -> Result<()> {
    let (mut bed, group) = impatient(trial)?;
    let job = sums(group, 4000);
    let changes: [fn(&mut AllReduce); 5] = [
        |it| it.length += 4,
        |it| it.reduction = Reduction::Max,
        |it| it.element = Element::Int32,
        |it| it.group.tag = 0x8000,
        |it| it.group.size += 1,
    ];
    let changed = changes.map(|change| {
        let mut other = job;
        change(&mut other);
        other.command(1)
    });
    let shifted = Group { first: 0, ..group };
    let others = [
        sums(shifted, job.length).command(2),
        group.command(Collective::Barrier, 1),
    ];
    for odd in changed.into_iter().chain(others) {
        let touches = bed.touches(1);
        for core in 0..CORES {
            bed.send(core, if core == 1 { odd } else { job.command(core) });
        }
        bed.finish(WAIT / 2)?;
        let ends = ends(&mut bed);
        let told = |it: &End| matches!(it, (Status::Malformed, Some(Cause::Mismatch), 2 | 3));
        ensure!(ends.iter().all(told), "{odd:x?} gave {ends:?}");
        ensure!(bed.touches(1) == touches, "{odd:x?} touched memory");
        mend(&mut bed, group, &mut trial.rng)?;
    }
    Ok(())
}

/// Only one slice fails, so those after it succeed. The all-reduce behind must not begin.
fn a_refusal_or_a_fault_is_told_to_all(trial: &mut Trial) -> Result<()> {
    let (mut bed, group) = impatient(trial)?;
    let job = sums(group, 8192);
    // The first slice that core 2 sends, and the last that it is sent as a Reduce.
    for (offset, status, node) in [
        (None, Status::Refused, 3),
        (Some(4200), Status::LocalFault, 4),
        (Some(8000), Status::RemoteFault, 3),
    ] {
        match offset.map(|offset| job.buffer(2) + offset) {
            Some(byte) => bed.memory(2).ram.faulty.push(byte..byte + 1),
            None => bed.write_all(2, &shared(RIGHT_WRITE | RIGHT_MESSAGE).writes(SHARED))?,
        }
        job.begin(&mut bed.nodes);
        job.begin(&mut bed.nodes);
        bed.finish(WAIT / 2)?;
        let expected = [
            (status, Some(Cause::Command), node),
            (Status::Invalid, Some(Cause::Halted), 0),
        ];
        let ends = ends(&mut bed);
        ensure!(ends == expected.repeat(CORES), "{status:?} gave {ends:?}");
        bed.memory(2).ram.faulty.clear();
        bed.write_all(2, &shared(ALL_RIGHTS).writes(SHARED))?;
        mend(&mut bed, group, &mut trial.rng)?;
    }
    Ok(())
}

fn a_member_that_never_comes_is_awaited_as_long_as_asked(trial: &mut Trial) -> Result<()> {
    let (mut bed, group) = impatient(trial)?;
    for (patience, quarters) in [(0, 4), (1, 1), (7, 7)] {
        let job = sums(Group { patience, ..group }, 2000);
        job.begin(&mut bed.nodes[..3]);
        let took = bed.finish(LIMIT)?;
        let time = quarters * WAIT / 4..(quarters + 1) * WAIT / 4 + 1500;
        ensure!(time.contains(&took), "it took {took} cycles, not {time:?}");
        let ends = ends(&mut bed);
        let silent = |it: &End| matches!(it, (Status::Unknown, Some(Cause::Silence), _));
        ensure!(ends.len() == 3 && ends.iter().all(silent), "{ends:?}");
        mend(&mut bed, group, &mut trial.rng)?;
    }
    Ok(())
}

/// At any moment of an all-reduce. Whoever is Done must have the result.
fn a_member_that_dies_or_resets_fails_the_others(trial: &mut Trial) -> Result<()> {
    let (mut bed, group) = impatient(trial)?;
    let job = sums(group, 40_000);
    let whole = job.run(&mut bed, &mut trial.rng, LIMIT)?;
    let mut failures = 0;
    // The slices of the last are larger than the replay buffer.
    for (resets, percent, length) in [
        (false, 0, job.length),
        (false, 40, job.length),
        (true, 20, job.length),
        (true, 97, job.length),
        (false, 40, 1_500_000),
    ] {
        let job = AllReduce { length, ..job };
        let result = job.result(&job.fill(&mut bed.nodes, &mut trial.rng));
        job.begin(&mut bed.nodes);
        bed.run(whole * percent / 100 + trial.rng.u64(..whole / 40))?;
        match resets {
            true => bed.nodes[2].reset(),
            false => bed.wire.set_cut(2, true),
        }
        bed.finish(LONGEST_WAIT)?;
        for core in 0..CORES {
            match bed.statuses(core)[..] {
                [Status::Done] => bed.expect_bytes(core, job.buffer(core), &result)?,
                [Status::Unknown] => failures += 1,
                ref other => ensure!(resets && core == 2, "core {core} had {other:?}"),
            }
        }
        bed.wire.set_cut(2, false);
        mend(&mut bed, group, &mut trial.rng)?;
    }
    ensure!(failures >= 15, "only {failures} failed");
    Ok(())
}
