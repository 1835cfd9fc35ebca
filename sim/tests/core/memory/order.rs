//! What takes effect in order, and what a Fence waits for.

use ttpgen_sim::frame::mac;

use super::prelude::*;

with_the_engine!(
    deeds_of_one_class_take_effect_in_order,
    a_fence_waits_for_all_before_it_and_holds_all_behind_it,
    a_fence_is_done_behind_a_failure,
    a_slow_node_delays_later_answers_from_others,
    peers_that_are_equal_modulo_16_take_turns,
    an_arrival_waits_for_all_its_data,
);

/// Slow reads would see later writes, and fast ones would miss earlier writes.
fn deeds_of_one_class_take_effect_in_order(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    for latencies in [(0, 150), (150, 0)] {
        let ram = &mut audit.bed.memory(1).ram;
        (ram.read_latency, ram.write_latency) = latencies;
        let to = at(1, 0x100);
        let kinds = [
            Command::write(to, 0, 40),
            Command::read(to, 0, 40),
            Command::read(at(1, 0), 0, 1_500),
            Command::atomic(to, Atomic::Add, 8, 0x0101, 0),
            Command::reduce(to, Reduction::Sum, Element::Int32, 0, 40),
        ];
        for command in kinds
            .iter()
            .flat_map(|&first| kinds.map(|second| [first, second]))
            .flatten()
        {
            let local = audit.local(0, 0, command.length);
            audit.command(0, Command { local, ..command });
        }
        (0..40).for_each(|number| {
            audit.store(0, Burst::covering(seen(1, 0x1000 + number % 5), 20, 4), 0.8)
        });
        audit.finish_done()?;
    }
    Ok(())
}

fn a_fence_waits_for_all_before_it_and_holds_all_behind_it(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 3)?;
    bed.complete(0, Command::write(at(2, 0), LOCAL, 8), Status::Done)?;
    let earlier: [fn(&mut Bed); _] = [
        |bed| _ = bed.memory(0).manager.read(seen(1, 0), 8),
        |bed| _ = bed.memory(0).manager.write(seen(1, 0), &[1; 8]),
        |bed| bed.send(0, Command::read(at(1, 0), LOCAL + 64, 8)),
        |bed| bed.send(0, Command::write(at(1, 0), LOCAL + 64, 8)),
        |bed| {
            bed.memory(0).manager.paces.w = Pace::Never;
            bed.memory(0).manager.write(seen(1, 0), &[1; 8]);
        },
    ];
    for (number, start) in earlier.into_iter().enumerate() {
        bed.memory(1).ram.stopped = true;
        bed.memory(0).commands.completions.clear();
        start(&mut bed);
        bed.run_until("an address to be taken", 100, |it| {
            it.nodes[0].memory().manager.waiting() == 0
        })?;
        bed.send(0, Command::fence());
        bed.send(0, Command::write(at(2, 0), LOCAL, 8));
        bed.run(1_000)?;
        assert_eq!(
            bed.memory(0).commands.completions,
            [],
            "behind deed {number}"
        );
        assert_eq!(bed.touches(2), 1 + number as u64, "behind deed {number}");

        // The Write has not even read its data.
        bed.memory(1).ram.stopped = false;
        bed.unpace(0);
        let bytes = bed.fill(0, LOCAL, 8);
        bed.settle()?;
        bed.expect_bytes(2, BASE, &bytes)?;
        let Memory {
            manager, commands, ..
        } = bed.memory(0);
        let fence = commands.completions.iter().rev().nth(1).unwrap();
        let mut answers = manager.loads.iter().chain(&manager.stores);
        assert!(answers.all(|answer| answer.answered < fence.cycle));
    }

    // A stream of later loads cannot keep it waiting.
    (0..2_000).for_each(|_| _ = bed.memory(0).manager.read(seen(1, 0), 8));
    bed.run(20)?;
    bed.send(0, Command::fence());
    bed.run_until("the fence", PATIENCE, |it| {
        it.nodes[0].memory().commands.outstanding() == 0
    })?;
    assert!(bed.memory(0).manager.outstanding() > 1_000);
    Ok(())
}

fn a_fence_is_done_behind_a_failure(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let write = |offset| Command::write(at(1, offset), LOCAL, 8);
    bed.memory(0).manager.read(0, 8);
    for command in [
        write(SIZE),
        Command::message(at(1, 0), LOCAL, 0),
        Command::fence(),
        write(0),
    ] {
        bed.send(0, command);
    }
    bed.settle()?;
    assert_eq!(
        bed.statuses(0),
        [Status::Refused, Status::Invalid, Status::Done, Status::Done]
    );
    Ok(())
}

fn a_slow_node_delays_later_answers_from_others(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 3)?;
    audit.bed.memory(1).ram.stopped = true;
    for to in [1, 2] {
        let burst = |offset| Burst {
            id: to as u8,
            ..Burst::covering(seen(to, offset), 8, 8)
        };
        audit.load(0, burst(0));
        audit.store(0, burst(64), 1.0);
        audit.command(0, Command::read(at(to, 128), LOCAL + 64 * to as u64, 64));
    }
    audit.run(2_000)?;
    assert_eq!((audit.under_way(0), audit.bed.touches(2)), ([2; 3], 3));
    audit.bed.memory(1).ram.stopped = false;
    audit.finish_done()
}

fn peers_that_are_equal_modulo_16_take_turns(trial: &mut Trial) -> Result<()> {
    let (mut setup, nodes) = (trial.setup(3), [1, 2, 0xABCD12]);
    setup.cores[2].1 = mac(nodes[2]);
    let mut bed = Bed::of(trial, &setup)?;
    bed.write_all(
        0,
        &Window {
            node: nodes[2],
            ..window(2)
        }
        .writes(2),
    )?;
    let bytes = [0, 1, 2].map(|core| bed.fill(core, BASE, 8));
    bed.memory(1).ram.stopped = true;
    let turns = [1, 2, 2, 1, 2, 1];
    for to in turns {
        bed.memory(0).manager.read(seen(to, 0), 8);
        bed.memory(0).manager.write(seen(to, 8), &bytes[to]);
        bed.send(
            0,
            Command::atomic(
                Remote {
                    node: nodes[to],
                    ..at(to, 16)
                },
                Atomic::Add,
                8,
                1,
                0,
            ),
        );
    }
    bed.run(2_000)?;
    assert_eq!(bed.touches(2), 0);
    bed.memory(1).ram.stopped = false;
    bed.settle()?;
    let Memory {
        manager, commands, ..
    } = bed.memory(0);
    assert!(
        manager
            .loads
            .iter()
            .map(|load| &load.data)
            .eq(turns.map(|to| &bytes[to]))
    );
    assert!(
        commands
            .completions
            .iter()
            .map(|it| it.value)
            .eq([0, 0, 1, 1, 2, 2])
    );
    (1..3).try_for_each(|core| bed.expect_bytes(core, BASE + 8, &bytes[core]))
}

fn an_arrival_waits_for_all_its_data(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 3)?;
    audit.bed.memory(2).ram.write_latency = 300;
    audit.bed.memory(2).messages.pace = Pace::Bursts { on: 20, off: 60 };
    for (from, length) in [8, 900, 2_500]
        .into_iter()
        .flat_map(|length| [(0, length), (1, length)])
    {
        let [first, second] = [(); 2].map(|()| audit.local(from, 1, length));
        let to = at(2, (from as u64) << 16 | (first - LOCAL));
        audit.command(from, Command::write_immediate(to, first, length, 0));
        audit.command(from, Command::message(to, second, length));
    }
    audit.finish_done()
}
