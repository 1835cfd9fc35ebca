//! A peer that fails while a response is awaited: everything ends, and nothing is tried twice.

use std::ops::Range;

use super::prelude::*;

with_the_engine!(
    the_target_acknowledges_and_then_resets,
    the_target_acknowledges_and_then_falls_silent,
    the_target_has_no_engine_or_is_not_there,
    the_targets_memory_or_reader_stops,
    the_death_of_either_link_ends_all_and_takes_the_other_link,
    a_failure_spares_other_peers,
    an_initiator_that_falls_silent_holds_its_target_up_once,
);

/// `give_up` in these tests, in ticks and in cycles.
const SHORT: u64 = 1_024;
const WAIT: u64 = SHORT * TICK;
/// The engine may take a quarter more, and the link table a scan or two.
const LONGEST_WAIT: u64 = WAIT * 5 / 4 + 1_000;

fn impatient(mut bed: Bed) -> Result<Bed> {
    bed.set_all("give_up", SHORT)?;
    Ok(bed)
}

/// Core 0 starts two of each class towards a core.
pub fn ask(bed: &mut Bed, to: usize) {
    for _ in 0..2 {
        bed.memory(0).manager.read(seen(to, 0), 64);
        bed.memory(0).manager.write(seen(to, 64), &[1; 8]);
    }
    bed.send(0, Command::atomic(at(to, 128), Atomic::Add, 8, 1, 0));
    bed.send(0, Command::read(at(to, 0), LOCAL, 64));
}

/// Both links are up. Core 1 has acknowledged what [`ask`] sends, but its memory has stopped.
pub fn await_responses(bed: &mut Bed) -> Result<()> {
    bed.load(0, seen(1, 0), 8, Response::Okay)?;
    bed.memory(1).ram.stopped = true;
    ask(bed, 1);
    bed.run(600)?;
    ensure!(
        bed.nodes[0].tx_idle(REQUESTS),
        "the requests were not acknowledged"
    );
    Ok(())
}

/// All that [`ask`] has started ends with `status`, after a number of cycles in `time`.
pub fn expect_ends(bed: &mut Bed, status: Status, time: Range<u64>) -> Result<()> {
    let start = bed.cycle();
    bed.settle()?;
    let took = bed.cycle() - start;
    let manager = &mut bed.memory(0).manager;
    let responses = Vec::from_iter(
        manager
            .loads
            .drain(..)
            .chain(manager.stores.drain(..))
            .map(|it| it.response),
    );
    let ends = (responses, bed.statuses(0));
    let response = if status == Status::Done {
        Response::Okay
    } else {
        Response::SlvErr
    };
    ensure!(
        ends == (vec![response; 4], vec![status; 2]),
        "not all ended as {status:?}: {ends:?}"
    );
    ensure!(time.contains(&took), "it took {took} cycles, not {time:?}");
    Ok(())
}

pub fn works_again(bed: &mut Bed) -> Result<()> {
    bed.memory(1).ram.stopped = false;
    ask(bed, 1);
    expect_ends(bed, Status::Done, 0..WAIT).context("afterwards")
}

/// A probe finds it out, long before `give_up`.
fn the_target_acknowledges_and_then_resets(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    await_responses(&mut bed)?;
    bed.nodes[1].reset();
    bed.memory(1).ram.stopped = false;
    expect_ends(&mut bed, Status::Unknown, 0..PATIENCE / 3)?;
    assert_eq!(bed.read(0, "mem_timeouts")?, 0);
    works_again(&mut bed)?;
    bed.expect_bytes(1, BASE + 128, &[1, 0])
}

fn the_target_acknowledges_and_then_falls_silent(trial: &mut Trial) -> Result<()> {
    let mut bed = impatient(Bed::new(trial, 2)?)?;
    await_responses(&mut bed)?;
    bed.wire.set_cut(1, true);
    bed.memory(1).ram.stopped = false;
    expect_ends(&mut bed, Status::Unknown, WAIT - 1_000..LONGEST_WAIT)?;
    bed.run(WAIT / 2)?;
    bed.wire.set_cut(1, false);
    works_again(&mut bed)?;
    bed.expect_bytes(1, BASE + 128, &[2, 0])
}

fn the_target_has_no_engine_or_is_not_there(trial: &mut Trial) -> Result<()> {
    let mut bed = impatient(Bed::among_plain(trial, 2)?)?;
    ask(&mut bed, 1);
    expect_ends(&mut bed, Status::Unknown, WAIT..LONGEST_WAIT)?;
    assert_eq!(bed.read(0, "mem_timeouts")?, 3, "one for each class");

    // Its buffers fill, so that the link stalls but lives.
    bed.nodes[1].readers[REQUESTS].pace = Pace::Never;
    bed.complete(0, Command::write(at(1, 0), LOCAL, 1 << 31), Status::Unknown)?;

    bed.write_all(0, &window(2).writes(2))?;
    ask(&mut bed, 2);
    expect_ends(&mut bed, Status::Unknown, WAIT..LONGEST_WAIT)
}

fn the_targets_memory_or_reader_stops(trial: &mut Trial) -> Result<()> {
    let mut bed = impatient(Bed::new(trial, 2)?)?;
    await_responses(&mut bed)?;
    expect_ends(&mut bed, Status::Unknown, WAIT - 1_000..LONGEST_WAIT)?;
    works_again(&mut bed)?;
    bed.expect_bytes(1, BASE + 128, &[2, 0])?;

    bed.memory(1).messages.pace = Pace::Never;
    bed.complete(
        0,
        Command::message(at(1, 0), LOCAL, 20_000),
        Status::Unknown,
    )?;
    bed.unpace(1);
    works_again(&mut bed)?;
    assert_eq!(
        (bed.read(0, "mem_timeouts")?, bed.arrivals(1)?),
        (3 + 1, vec![])
    );

    // Each request has that long, so a whole transfer may take longer.
    let read = bed.complete(0, Command::read(at(1, 0), LOCAL, 270_000), Status::Done)?;
    assert!(read.cycle - read.issued > WAIT * 5 / 4);
    Ok(())
}

fn the_death_of_either_link_ends_all_and_takes_the_other_link(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for (core, vc) in [(0, REQUESTS), (0, RESPONSES), (1, REQUESTS), (1, RESPONSES)] {
        await_responses(&mut bed)?;
        bed.nodes[0].events.clear();
        bed.abort(core, 1 - core, vc)?;
        expect_ends(&mut bed, Status::Unknown, 0..1_000)
            .with_context(|| format!("after core {core} aborted VC {vc}"))?;
        bed.run(500)?;
        let mut ended = Vec::from_iter(
            bed.nodes[0]
                .events
                .iter()
                .map(|it| (usize::from(it.vc), it.kind)),
        );
        ended.sort_by_key(|&(vc, _)| vc);
        assert_eq!(
            ended,
            [REQUESTS, RESPONSES].map(|vc| (vc, EventKind::Reset))
        );
        works_again(&mut bed)?;
    }
    bed.expect_bytes(1, BASE + 128, &[8, 0])
}

fn a_failure_spares_other_peers(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 3)?;
    audit.bed.set_all("give_up", SHORT)?;
    audit.cut(1);
    // The long Write fills the replay buffer, so that the rest waits behind it for `give_up`.
    for (to, length) in [(2, 8), (1, 100_000), (2, 3_000), (1, 8), (2, 8)] {
        let local = audit.local(0, 0, length);
        audit.command(0, Command::write(at(to, 0), local, length));
        audit.load(0, Burst::covering(seen(to, SIZE / 2), 8, 8));
        audit.store(0, Burst::covering(seen(to, SIZE / 2 + 8), 8, 8), 1.0);
    }
    audit.settle()?;
    assert_eq!(
        (audit.tally[&Status::Done], audit.tally[&Status::Unknown]),
        (9, 6)
    );
    audit.bed.wire.set_cut(1, false);
    audit.finish()
}

/// It has asked for several times what the target's replay buffer holds.
fn an_initiator_that_falls_silent_holds_its_target_up_once(trial: &mut Trial) -> Result<()> {
    const LENGTH: u32 = 256 * 1024;
    let mut bed = Bed::new(trial, 3)?;
    bed.write(1, "give_up", SHORT as u32)?;
    let bytes = bed.fill(1, BASE, 8);
    bed.load(2, seen(1, 0), 8, Response::Okay)?;
    bed.send(0, Command::read(at(1, 0), LOCAL, LENGTH));
    bed.run(1_000)?;
    bed.wire.set_cut(0, true);
    bed.memory(2).manager.read(seen(1, 0), 8);
    let reading = u64::from(LENGTH) / bed.width as u64;
    bed.run_until("the other's load", LONGEST_WAIT + reading, |it| {
        it.nodes[2].memory().is_idle()
    })?;
    assert_eq!(bed.memory(2).manager.loads[0].data, bytes);

    bed.wire.set_cut(0, false);
    bed.settle()?;
    assert_eq!(bed.statuses(0), [Status::Unknown]);
    bed.run(500)?;
    works_again(&mut bed)
}
