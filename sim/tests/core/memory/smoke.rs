//! Each operation once, on a perfect wire.

use super::prelude::*;

with_the_engine!(
    a_store,
    a_load,
    a_write,
    a_read,
    a_write_with_immediate,
    a_message,
    an_atomic,
    a_reduction,
    a_fence,
    packets_on_the_vc_that_is_left,
);

const IMMEDIATE: u64 = 0x0123_4567_89AB_CDEF;

/// The bytes, between two words that nothing has written.
fn framed(bytes: &[u8]) -> Vec<u8> {
    [&[0; 8], bytes, &[0; 8]].concat()
}

fn a_store(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for (offset, length) in [(0x40, 8), (0x103, 1), (0x200, 256)] {
        let bytes = trial.bytes(length);
        bed.store(0, seen(1, offset), &bytes, Response::Okay)?;
        bed.expect_bytes(1, BASE + offset - 8, &framed(&bytes))?;
    }
    Ok(())
}

fn a_load(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for (offset, length) in [(0x40, 8), (0x103, 1), (0x200, 256)] {
        let bytes = bed.fill(1, BASE + offset, length);
        let answer = bed.load(0, seen(1, offset), length, Response::Okay)?;
        same_bytes("the load", &answer.data, &bytes)?;
    }
    Ok(())
}

fn a_write(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for (offset, local, length) in [(0x40, LOCAL, 64), (0xE03, LOCAL + 0xF06, 3000)] {
        let bytes = bed.fill(0, local, length);
        bed.complete(
            0,
            Command::write(at(1, offset), local, length as u32),
            Status::Done,
        )?;
        bed.expect_bytes(1, BASE + offset - 8, &framed(&bytes))?;
    }
    Ok(())
}

fn a_read(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for (offset, local, length) in [(0x40, LOCAL, 64), (0xE03, LOCAL + 0xF06, 3000)] {
        let bytes = bed.fill(1, BASE + offset, length);
        bed.complete(
            0,
            Command::read(at(1, offset), local, length as u32),
            Status::Done,
        )?;
        bed.expect_bytes(0, local - 8, &framed(&bytes))?;
    }
    Ok(())
}

/// Core 1 has had one arrival, and it is that of core 0's command.
fn expect_arrival(bed: &mut Bed, command: Command) -> Result<()> {
    let arrivals = bed.arrivals(1)?;
    let fields = |it: &Completion| (it.operation, it.node, it.key, it.length, it.value);
    let Command {
        operation,
        remote,
        length,
        operand,
        ..
    } = command;
    assert_eq!(
        Vec::from_iter(arrivals.iter().map(fields)),
        [(operation, 1, remote.key, length, operand)],
        "the arrivals' operation, node, key, length and immediate"
    );
    Ok(())
}

fn a_write_with_immediate(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for length in [0, 64, 3000] {
        let bytes = bed.fill(0, LOCAL, length);
        let command = Command::write_immediate(at(1, 0x45), LOCAL, length as u32, IMMEDIATE);
        bed.complete(0, command, Status::Done)?;
        bed.expect_bytes(1, BASE + 0x45 - 8, &framed(&bytes))?;
        expect_arrival(&mut bed, command)?;
    }
    Ok(())
}

fn a_message(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for (local, length) in [(LOCAL, 64), (LOCAL + 3, 3000)] {
        let bytes = bed.fill(0, local, length);
        let command = Command {
            operand: IMMEDIATE,
            ..Command::message(at(1, 0), local, length as u32)
        };
        bed.complete(0, command, Status::Done)?;
        expect_arrival(&mut bed, command)?;
        let (pieces, mut whole) = (
            Vec::from_iter(bed.memory(1).messages.packets.drain(..)),
            vec![],
        );
        for (number, piece) in pieces.iter().enumerate() {
            assert_eq!(
                (piece.peer, piece.first_of_life, piece.more),
                (1, number == 0, number + 1 < pieces.len()),
                "tid, tuser[1] and tuser[0] of piece {number}"
            );
            whole.extend(&piece.data);
        }
        same_bytes("the message", &whole, &bytes)?;
    }
    Ok(())
}

fn an_atomic(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    bed.memory(1)
        .ram
        .bytes
        .write(BASE + 0x48, &0xFFFF_FFFF_u64.to_le_bytes());
    let add = Command::atomic(at(1, 0x48), Atomic::Add, 8, 3, 0);
    assert_eq!(
        bed.complete(0, add, Status::Done)?.value,
        0xFFFF_FFFF,
        "what the addition found"
    );
    let swap = Command::atomic(at(1, 0x4C), Atomic::CompareSwap, 4, 9, 1);
    assert_eq!(
        bed.complete(0, swap, Status::Done)?.value,
        1,
        "what the swap found"
    );
    bed.expect_bytes(1, BASE + 0x40, &framed(&[2, 0, 0, 0, 9, 0, 0, 0]))
}

fn a_reduction(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let numbers =
        |step: u32| Vec::from_iter((0..700).flat_map(|at| (at * step + step).to_le_bytes()));
    bed.memory(0).ram.bytes.write(LOCAL + 1, &numbers(0x1001));
    bed.memory(1)
        .ram
        .bytes
        .write(BASE + 0xE04, &numbers(0x0FF0));
    let command = Command::reduce(
        at(1, 0xE04),
        Reduction::Sum,
        Element::Int32,
        LOCAL + 1,
        2800,
    );
    bed.complete(0, command, Status::Done)?;
    bed.expect_bytes(1, BASE + 0xE04 - 8, &framed(&numbers(0x1FF1)))
}

fn a_fence(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    bed.complete(0, Command::fence(), Status::Done)?;
    let bytes = bed.fill(1, BASE, 500);
    bed.send(0, Command::read(at(1, 0), LOCAL, 500));
    bed.send(0, Command::fence());
    bed.complete(0, Command::write(at(1, 0x1000), LOCAL, 500), Status::Done)?;
    bed.expect_bytes(1, BASE + 0x1000, &bytes)
}

fn packets_on_the_vc_that_is_left(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    assert_eq!(rig.node(0).senders.vcs(), 2..3);
    rig.exchange(trial, 0, 1, 10);
    rig.finish_unbroken()
}
