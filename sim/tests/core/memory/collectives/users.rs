//! The user's own commands and arrivals, beside the sequencer's.

use ttpgen_spec::memory::collective::{CALL_MARK, call};

use super::*;

with_the_sequencer!(
    mail_gets_through_while_a_collective_runs,
    a_collective_is_a_fence,
    a_command_that_breaks_a_rule_is_invalid_and_sends_nothing,
);

#[test]
fn the_key_is_refused_without_the_engine() {
    use ttpgen_spec::config::Config;
    let error = Config::from_settings("10g", &["memory.collectives=true"]).unwrap_err();
    let error = error.to_string();
    assert!(error.contains("set memory.enabled to true"), "{error}");
}

const MARKED: u64 = CALL_MARK << call::MARK.low;

fn mail_gets_through_while_a_collective_runs(trial: &mut Trial) -> Result<()> {
    let (mut bed, all) = team(trial, 3)?;
    let job = sums(Group { size: 2, ..all }, 20_000);
    let expected = job.prepare(&mut bed.nodes[..2], &mut trial.rng);
    job.begin(&mut bed.nodes[..2]);
    bed.memory(0).commands.completion_pace = Pace::Random(0.02);
    let to = Remote {
        key: KEY,
        ..at(0, 0)
    };
    let message = Command {
        operand: MARKED,
        ..Command::message(to, LOCAL, 100)
    };
    let mail = [
        Command::write_immediate(to, LOCAL, 0, MARKED ^ 1 << call::MARK.low),
        Command::write_immediate(to, LOCAL, 8, MARKED),
        message,
    ]
    .repeat(8);
    mail.iter().for_each(|&command| bed.send(2, command));
    bed.finish(LIMIT)?;
    job.check(&mut bed.nodes[..2], &expected)?;
    bed.complete(
        2,
        Command::write_immediate(to, LOCAL, 0, MARKED),
        Status::Invalid,
    )?;
    let arrivals = bed.arrivals(0)?;
    let found = arrivals.iter().map(|it| (it.length, it.value));
    let sent = mail.iter().map(|it| (it.length, it.operand));
    ensure!(found.eq(sent), "the arrivals were {arrivals:x?}");
    ensure!(bed.memory(0).messages.packets.len() == 8);
    Ok(())
}

/// A store and a Write to a slow third node come before a barrier, and a Read after it.
fn a_collective_is_a_fence(trial: &mut Trial) -> Result<()> {
    let (mut bed, all) = team(trial, 3)?;
    let pair = Group { size: 2, ..all };
    let bytes = bed.fill(1, LOCAL, 64);
    for (offset, stores) in [(0, true), (64, false)] {
        bed.memory(2).ram.stopped = true;
        match stores {
            true => drop(bed.memory(1).manager.write(seen(2, offset), &bytes)),
            false => bed.send(1, Command::write(at(2, offset), LOCAL, 64)),
        }
        bed.run(50)?;
        (0..2).for_each(|core| bed.send(core, pair.command(Collective::Barrier, core)));
        bed.send(0, Command::read(at(2, offset), LOCAL + offset, 64));
        bed.run(3000)?;
        ensure!(bed.statuses(0).is_empty(), "the barrier did not wait");
        bed.memory(2).ram.stopped = false;
        bed.settle()?;
        ensure!(bed.statuses(0) == [Status::Done; 2]);
        bed.expect_bytes(0, LOCAL + offset, &bytes)?;
    }
    Ok(())
}

fn a_command_that_breaks_a_rule_is_invalid_and_sends_nothing(trial: &mut Trial) -> Result<()> {
    let (mut bed, alone) = team(trial, 1)?;
    let pair = Group { size: 2, ..alone };
    let good = sums(pair, 64).command(0);
    let changed = |change: fn(&mut Command)| {
        let mut command = good;
        change(&mut command);
        command
    };
    for command in [
        sums(Group { size: 0, ..pair }, 64).command(0),
        sums(Group { size: 1025, ..pair }, 64).command(0),
        pair.command(Collective::Barrier, 2),
        pair.command(Collective::Restart, 1024),
        changed(|it| it.remote.node = 0xFF_FFFF),
        changed(|it| it.detail = 3),
        changed(|it| it.detail = 12),
        changed(|it| it.detail = 16),
        changed(|it| it.length = 66),
        changed(|it| it.length = (1 << 31) + 4),
        changed(|it| it.local += 2),
        changed(|it| it.local = (1 << 48) - 60),
        changed(|it| it.local |= 1 << 48),
    ] {
        let ended = bed.complete(0, command, Status::Invalid)?;
        ensure!(ended.value == 0, "{command:x?} gave {ended:x?}");
        let ended = bed.complete(0, good, Status::Invalid)?;
        ensure!(blame(&ended).0 == Some(Cause::Halted));
        bed.complete(0, alone.command(Collective::Restart, 0), Status::Done)?;
    }
    bed.complete(0, changed(|it| it.operation = 19), Status::Invalid)?;
    let longest = AllReduce {
        address: (1 << 48) - (1 << 31),
        ..sums(alone, 1 << 31)
    };
    bed.complete(0, longest.command(0), Status::Done)?;
    ensure!(bed.wire.counts().sent == 0 && bed.touches(0) == 0);
    Ok(())
}
