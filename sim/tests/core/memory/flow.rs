//! What shares a frame, and what a stall may and may not hold up.

use ttpgen_spec::memory::codec::{Record, pack, parse};

use super::prelude::*;

with_the_engine!(
    waiting_requests_share_frames_and_a_lone_one_leaves_at_once,
    every_packet_is_as_the_format_says,
    cores_that_flood_each_other_with_reads_do_not_deadlock,
    a_stalled_answer_holds_up_only_its_own_class,
    requests_wait_for_the_readers_of_messages_and_arrivals,
    memory_and_the_user_vc_do_not_block_each_other,
);

fn records(frames: &Frames, from: u32, vc: usize) -> Vec<Vec<Record>> {
    let payloads = frames.payloads(from, vc);
    payloads
        .iter()
        .map(|payload| parse(payload).unwrap())
        .collect()
}

fn waiting_requests_share_frames_and_a_lone_one_leaves_at_once(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let frames = bed.record();
    bed.store(0, seen(1, 0), &[1; 8], Response::Okay)?;
    bed.run(1_000)?;

    let (start, sent) = (bed.cycle(), bed.payload_frames());
    bed.memory(0).manager.write(seen(1, 0), &[2; 8]);
    bed.run_until("the frame", 1_000, |network| {
        network.payload_frames() > sent
    })?;
    assert!(
        bed.cycle() - start <= 60,
        "a lone store took {} cycles to leave",
        bed.cycle() - start
    );
    bed.settle()?;

    frames.clear();
    for _ in 0..1_000 {
        let offset = 8 * trial.rng.u64(..0x1000);
        bed.memory(0).manager.write(seen(1, offset), &[3; 8]);
    }
    bed.settle()?;
    assert!(
        bed.memory(0)
            .manager
            .stores
            .iter()
            .all(|it| it.response == Response::Okay)
    );
    let (requests, answers) = (frames.payloads(1, REQUESTS), records(&frames, 2, RESPONSES));
    assert_eq!(answers.concat().len(), 1_000);
    assert!(
        requests.len() <= 100 && answers.len() <= 200,
        "{} and {} frames",
        requests.len(),
        answers.len()
    );
    // A store takes 16 bytes, and 16 more where the high bits of its tag or its frame are new.
    let spare = 16 * (requests.len() + 1_000 / 64 + 1);
    assert!(
        requests.concat().len() <= 16 * 1_000 + spare,
        "{} bytes",
        requests.concat().len()
    );
    Ok(())
}

/// Packing what was parsed gives the same bytes only if all that the format leaves free is zero.
fn every_packet_is_as_the_format_says(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let frames = audit.bed.record();
    for (number, length) in (0..).zip([4, 4, 12, 100, 3_000]) {
        let to = at(1, 0x4000 * number + 0xF04);
        for &operation in Operation::ALL {
            let length = if operation == Operation::Atomic {
                4
            } else {
                length
            };
            let local = audit.local(0, 3, length);
            let offset = if operation == Operation::WriteImmediate {
                0x2000
            } else {
                0
            };
            audit.command(
                0,
                Command::new(
                    operation,
                    Remote {
                        address: to.address + offset,
                        ..to
                    },
                    local,
                    length,
                ),
            );
        }
        audit.store(0, Burst::covering(seen(1, 0x8_0003), 40, 2), 0.7);
        audit.load(
            0,
            Burst::covering(seen(1, 0x9_0003), length as usize / 4, 4),
        );
    }
    audit.command(0, Command::write_immediate(at(1, 0), 0, 0, 0));
    audit.finish_done()?;

    let mut kinds = std::collections::BTreeSet::new();
    for payload in [frames.payloads(1, REQUESTS), frames.payloads(2, RESPONSES)].concat() {
        let records =
            parse(&payload).map_err(|flaw| anyhow::anyhow!("{flaw:?} in {payload:02x?}"))?;
        same_bytes("a packet", &payload, &pack(&records))?;
        kinds.extend(records.iter().map(|record| record.kind));
    }
    assert!(kinds.iter().eq(Kind::ALL));
    assert!(
        frames
            .all()
            .iter()
            .all(|frame| frame.extension.is_some_and(|it| !it.more))
    );
    Ok(())
}

/// Each asks for far more than all its buffers hold, from a memory that does one thing at a time.
fn cores_that_flood_each_other_with_reads_do_not_deadlock(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    for (from, to) in [(0, 1), (1, 0)] {
        let ram = &mut audit.bed.memory(from).ram;
        (ram.manner, ram.read_latency) = (Manner::OneAtATime, 5);
        for number in 0..1_200 {
            audit.load(
                from,
                Burst::covering(
                    seen(to, 256 * number),
                    [8, 8, 8, 256][number as usize % 4],
                    8,
                ),
            );
        }
        for number in 0..80 {
            let local = audit.local(from, 0, 2_000);
            let operation = if number % 4 == 3 {
                Operation::Write
            } else {
                Operation::Read
            };
            audit.command(
                from,
                Command::new(operation, at(to, SIZE / 2 + 2_000 * number), local, 2_000),
            );
        }
    }
    audit.finish_done()
}

fn a_stalled_answer_holds_up_only_its_own_class(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    // Not even `give_up` of it makes anything fail.
    audit.bed.set_all("give_up", 512)?;
    for stalled in 0..3 {
        let Memory {
            manager, commands, ..
        } = audit.bed.memory(0);
        *[
            &mut manager.paces.r,
            &mut manager.paces.b,
            &mut commands.completion_pace,
        ][stalled] = Pace::Never;
        let counts = [0, 1, 2].map(|class| if class == stalled { 600 } else { 50 });
        (0..counts[0]).for_each(|it| audit.load(0, Burst::covering(seen(1, 64 * it), 64, 8)));
        (0..counts[1])
            .for_each(|it| audit.store(0, Burst::covering(seen(1, 0x1_0000 + 8 * it), 8, 8), 1.0));
        (0..counts[2]).for_each(|it| {
            audit.command(0, Command::read(at(1, 0x2_0000 + it), LOCAL + 8 * it, 8))
        });
        // The core also goes on serving its peer.
        audit.command(1, Command::read(at(0, 0), LOCAL, 2_000));
        audit.run(700 * TICK)?;
        assert_eq!(
            audit.under_way(0),
            counts.map(|count| if count == 600 { 600 } else { 0 })
        );
        assert_eq!(audit.under_way(1), [0; 3]);
        audit.bed.unpace(0);
        audit.finish_done()?;
    }
    Ok(())
}

fn requests_wait_for_the_readers_of_messages_and_arrivals(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    for stalled in 0..2 {
        let Memory {
            messages, commands, ..
        } = audit.bed.memory(1);
        *[&mut messages.pace, &mut commands.completion_pace][stalled] = Pace::Never;
        (0..100).for_each(|number| {
            audit.command(0, Command::message(at(1, 0), LOCAL + 256 * number, 200))
        });
        // Its own loads and stores go on.
        audit.run(3_000)?;
        audit.load(1, Burst::covering(seen(0, 0), 8, 8));
        audit.store(1, Burst::covering(seen(0, 8), 8, 8), 1.0);
        audit.run(1_000)?;
        assert!(audit.under_way(0)[2] > 0 && audit.under_way(1) == [0; 3]);
        audit.bed.unpace(1);
        audit.finish_done()?;
        assert!(audit.bed.read(1, "mem_stall_reader")? > 2_000 * (stalled as u32 + 1));
    }
    Ok(())
}

fn memory_and_the_user_vc_do_not_block_each_other(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let packet = trial.bytes(1_000);
    bed.nodes[1].readers[2].pace = Pace::Never;
    (0..120).for_each(|_| bed.nodes[0].senders[2].send(2, packet.clone()));
    bed.run(14_000)?;
    bed.complete(0, Command::write(at(1, 0), LOCAL, 9_000), Status::Done)?;
    assert!(bed.nodes[0].senders[2].waiting() > 0);

    bed.memory(1).ram.stopped = true;
    bed.send(0, Command::write(at(1, 0), LOCAL, 120_000));
    bed.nodes[1].readers[2].pace = Pace::Always;
    bed.run_until("the packets", PATIENCE, |it| {
        it.nodes[1].readers[2].packets.len() == 120
    })?;
    assert!(
        bed.nodes[1].readers[2]
            .packets
            .iter()
            .all(|it| it.data == packet)
    );
    bed.memory(1).ram.stopped = false;
    bed.settle()?;
    assert_eq!(bed.statuses(0), [Status::Done]);
    assert!(bed.read(0, "mem_stall_transport")? > 1_000);
    Ok(())
}
