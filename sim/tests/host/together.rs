//! Node 2 is an engine. Node 1 is a core, and then another engine: each must pass the same tests.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, ensure};
use ttpgen_host::EventKind::{Closed, GivenUp, Reset, Up};
use ttpgen_host::{Link, VCS};

use crate::bed::{Bed, Faults};
use crate::ends::{GIVE_UP, Habits, MAX_FRAME_AGE, MAX_TIMEOUT};
use crate::support::{Opcode, seed};

const WAYS: [(u32, u32); 2] = [(1, 2), (2, 1)];
const LOSSY: Faults = Faults {
    loss: 0.08,
    repeats: 0.05,
    lateness: 0.0,
};
const HOSTILE: Faults = Faults {
    lateness: 0.1,
    ..LOSSY
};
/// Engines cost so little that they can try many seeds.
const ENGINE_RUNS: u64 = 8;

struct Trial {
    has_core: bool,
    seed: u64,
}

impl Trial {
    /// Runs `test` on two ends whose silence is over.
    fn on(&self, habits: [Habits; 2], test: impl FnOnce(&mut Bed) -> Result<()>) {
        let mut bed = Bed::new(self.seed);
        bed.add(self.has_core, habits[0]).unwrap();
        bed.add(false, habits[1]).unwrap();
        bed.run(2 * MAX_FRAME_AGE + 50).unwrap();
        if catch_unwind(AssertUnwindSafe(|| test(&mut bed).unwrap())).is_err() {
            panic!(
                "{}This failed with TTPGEN_SEED={}",
                bed.post_mortem(),
                self.seed
            );
        }
    }

    fn on_extended(&self, test: impl FnOnce(&mut Bed) -> Result<()>) {
        self.on(Default::default(), test);
    }

    /// With either end plain, or both.
    fn on_plain(&self, test: fn(&mut Bed) -> Result<()>) {
        for plain in [[true, false], [false, true], [true, true]] {
            self.on(
                plain.map(|plain| Habits {
                    plain,
                    ..Habits::default()
                }),
                test,
            );
        }
    }
}

macro_rules! against_both {
    ($($name:ident),+) => {$(
        mod $name {
            use super::*;

            #[test]
            fn core() {
                $name(&Trial { has_core: true, seed: seed() });
            }

            #[test]
            fn engine() {
                (seed()..seed() + ENGINE_RUNS).for_each(|seed| $name(&Trial { has_core: false, seed }));
            }
        }
    )+};
}

against_both!(
    a_clean_wire_needs_no_second_try,
    faults_cost_nothing_but_time,
    plain_links_bear_loss,
    a_slow_reader_loses_nothing_and_blocks_no_other_vc,
    closes_lose_nothing,
    idle_links_close_unless_kept_alive,
    a_restart_is_reported_and_traffic_resumes,
    chaos_never_breaks_the_contract,
    a_silent_peer_is_given_up,
    a_sender_that_dies_in_a_packet_is_noticed,
    ids_wrap,
    openers_leave_room_for_the_peers,
    a_deadlock_ends_after_give_up,
    full_tables_make_room
);

fn link_to(node: u32) -> Link {
    Link { node, vc: 0 }
}

fn a_clean_wire_needs_no_second_try(trial: &Trial) {
    for (from, to) in WAYS {
        trial.on_extended(|bed| {
            for length in [2, 3, 4, 5, 1023, 1024, 1025, 2048, 5000] {
                bed.send((from, to, 0), length);
            }
            bed.settle()?;
            assert_eq!([1, 2].map(|node| bed.story(node, 0)), [[(Up, 0)]; 2]);
            assert_eq!(bed.count(from, Opcode::Open), 1);
            assert_eq!(bed.count(from, Opcode::Payload), 15);
            assert!(
                bed.frames
                    .iter()
                    .all(|(_, frame)| frame.extension.is_some())
            );
            Ok(())
        });
    }
}

/// Both ends open at once.
fn exchange_without_a_reset(bed: &mut Bed) -> Result<()> {
    bed.exchange(25);
    bed.settle()?;
    for (node, vc) in [1, 2]
        .into_iter()
        .flat_map(|node| (0..VCS).map(move |vc| (node, vc)))
    {
        assert_eq!(bed.story(node, vc), [(Up, 0)]);
    }
    Ok(())
}

fn faults_cost_nothing_but_time(trial: &Trial) {
    trial.on_extended(|bed| {
        bed.faults = HOSTILE;
        exchange_without_a_reset(bed)?;
        ensure!(bed.count(1, Opcode::Nack) > 0 && bed.count(2, Opcode::Nack) > 0);
        Ok(())
    });
}

fn plain_links_bear_loss(trial: &Trial) {
    trial.on_plain(|bed| {
        bed.faults = LOSSY;
        exchange_without_a_reset(bed)?;
        let mut marked = bed
            .frames
            .iter()
            .filter(|(_, frame)| frame.extension.is_some());
        ensure!(marked.all(|(_, frame)| frame.opcode == Opcode::Open));
        Ok(())
    });
}

fn a_slow_reader_loses_nothing_and_blocks_no_other_vc(trial: &Trial) {
    let test: fn(&mut Bed) -> Result<()> = |bed| {
        bed.faults = LOSSY;
        (bed.at(1).reads[0], bed.at(2).reads[0]) = (false, false);
        for (from, to) in WAYS {
            (0..30).for_each(|_| bed.send((from, to, 0), 1000));
            bed.send_some((from, to, 1), 10);
        }
        bed.run(GIVE_UP * 3 / 2)?;
        assert_eq!(bed.audit.owed(|(.., vc)| vc == 1), None);
        ensure!(bed.count(1, Opcode::NackFull) > 5 && bed.count(2, Opcode::NackFull) > 5);
        (bed.at(1).reads[0], bed.at(2).reads[0]) = (true, true);
        bed.settle()?;
        assert_eq!([1, 2].map(|node| bed.story(node, 0)), [[(Up, 0)]; 2]);
        Ok(())
    };
    trial.on_extended(test);
    trial.on_plain(test);
}

fn close_at_random(bed: &mut Bed) -> Result<()> {
    for _ in 0..25 {
        let (from, to) = WAYS[bed.rng.usize(..2)];
        bed.send_some((from, to, 0), 2);
        bed.send_some((to, from, 0), 1);
        let pause = bed.rng.u32(..2 * MAX_TIMEOUT);
        bed.run(pause)?;
        bed.at(from).end.close(link_to(to))?;
        if bed.rng.u8(..4) == 0 {
            bed.at(to).end.close(link_to(from))?;
        }
    }
    bed.settle()?;
    let closes = bed
        .story(2, 0)
        .iter()
        .filter(|&&(kind, _)| kind == Closed)
        .count();
    ensure!(closes > 3, "only {closes} closes");
    Ok(())
}

fn closes_lose_nothing(trial: &Trial) {
    trial.on_extended(|bed| {
        bed.faults = HOSTILE;
        close_at_random(bed)?;
        assert_eq!(bed.unknown(), 0);
        Ok(())
    });
    trial.on_plain(|bed| {
        close_at_random(bed)?;
        assert_eq!(bed.unknown(), 0);
        bed.faults = LOSSY;
        close_at_random(bed)
    });
}

fn idle_links_close_unless_kept_alive(trial: &Trial) {
    let lasting = Habits::default();
    let brief = Habits {
        idle_close: 1000,
        ..lasting
    };
    let kept = Habits {
        keep_alive: true,
        ..brief
    };
    for (habits, closes) in [
        ([brief, lasting], true),
        ([lasting, brief], true),
        ([lasting, kept], false),
    ] {
        trial.on(habits, |bed| {
            bed.send((2, 1, 0), 100);
            bed.run(if closes { 1500 } else { GIVE_UP + 1000 })?;
            let story = &[(Up, 0), (Closed, 0)][..1 + usize::from(closes)];
            assert_eq!([1, 2].map(|node| bed.story(node, 0)), [story; 2]);
            if !closes {
                bed.restart(1)?;
                bed.run(2 * MAX_FRAME_AGE + 2 * MAX_TIMEOUT)?;
                assert_eq!(bed.story(2, 0), [(Up, 0), (Reset, 0)]);
            }
            Ok(())
        });
    }
}

fn a_restart_is_reported_and_traffic_resumes(trial: &Trial) {
    let test: fn(&mut Bed) -> Result<()> = |bed| {
        for (restarted, other) in WAYS {
            // The end that restarted speaks first, and then the other does.
            for (first, second, unknown) in [(restarted, other, 0), (other, restarted, 1)] {
                bed.send_some((1, 2, 0), 2);
                bed.send_some((2, 1, 0), 2);
                bed.settle()?;
                bed.at(other).events.clear();
                bed.restart(restarted)?;
                bed.send((first, second, 0), 100);
                bed.settle()?;
                let before = bed.audit.delivered();
                bed.send_some((first, second, 0), 3);
                bed.send_some((second, first, 0), 3);
                bed.settle()?;
                assert_eq!(bed.audit.delivered(), before + 6);
                assert_eq!(bed.story(other, 0), [(Reset, unknown), (Up, 0)]);
            }
        }
        Ok(())
    };
    trial.on_extended(test);
    trial.on_plain(test);
}

fn chaos_never_breaks_the_contract(trial: &Trial) {
    trial.on_extended(|bed| {
        bed.faults = HOSTILE;
        for _ in 0..120 {
            let ((node, peer), vc) = (WAYS[bed.rng.usize(..2)], bed.rng.u8(..VCS));
            bed.exchange(usize::from(vc == 0));
            let link = Link { node: peer, vc };
            match bed.rng.u8(..12) {
                0 => bed.restart(node)?,
                1 | 2 => bed.at(node).end.abort(link)?,
                3 | 4 => bed.at(node).end.close(link)?,
                5..=7 => bed.at(node).reads[usize::from(vc)] = bed.rng.u8(..3) > 0,
                _ => {}
            }
            let pause = bed.rng.u32(..MAX_TIMEOUT);
            bed.run(pause)?;
        }
        (bed.at(1).reads, bed.at(2).reads) = ([true; 3], [true; 3]);
        bed.settle()?;
        ensure!(bed.unknown() > 0 && bed.audit.delivered() > 40);
        Ok(())
    });
}

fn a_silent_peer_is_given_up(trial: &Trial) {
    for (from, to) in WAYS {
        trial.on_extended(|bed| {
            bed.send((from, to, 0), 10);
            bed.settle()?;
            bed.at(to).cut = true;
            [10, 3000, 10]
                .into_iter()
                .for_each(|length| bed.send((from, to, 0), length));
            bed.run(GIVE_UP - 10)?;
            assert_eq!(bed.story(from, 0), [(Up, 0)]);
            bed.run(2 * MAX_TIMEOUT)?;
            assert_eq!(bed.story(from, 0), [(Up, 0), (GivenUp, 3)]);
            bed.at(to).cut = false;
            bed.send((from, to, 0), 10);
            bed.settle()?;
            assert_eq!(bed.audit.delivered(), 2);
            assert_eq!(bed.story(to, 0), [(Up, 0), (Reset, 0), (Up, 0)]);
            Ok(())
        });
    }
}

fn a_sender_that_dies_in_a_packet_is_noticed(trial: &Trial) {
    for (from, to) in WAYS {
        trial.on_extended(|bed| {
            bed.send((from, to, 0), 40_000);
            bed.run_until("some pieces", |bed| bed.count(to, Opcode::Ack) > 1)?;
            bed.restart(from)?;
            bed.run(GIVE_UP)?;
            assert_eq!(bed.story(to, 0), [(Up, 0), (Reset, 0)]);
            bed.send((from, to, 0), 2000);
            bed.settle()?;
            assert_eq!(bed.audit.delivered(), 1);
            Ok(())
        });
    }
}

fn ids_wrap(trial: &Trial) {
    let near = |start_id, plain| Habits {
        start_id: Some(start_id),
        plain,
        ..Habits::default()
    };
    trial.on([near(u32::MAX - 20, false); 2], |bed| {
        bed.faults = HOSTILE;
        bed.send_some((1, 2, 0), 40);
        bed.send_some((2, 1, 0), 40);
        bed.settle()?;
        let has_wrapped = |node| {
            let mut frames = bed.frames.iter().map(|(_, frame)| frame);
            frames.any(|it| (it.source_node(), it.opcode, it.tx_id) == (node, Opcode::Payload, 0))
        };
        ensure!(has_wrapped(1) && has_wrapped(2) && bed.unknown() == 0);
        Ok(())
    });
    trial.on([Habits::default(), near(0xEFFF_FFFC, true)], |bed| {
        bed.send_some((2, 1, 0), 6);
        bed.settle()?;
        bed.run(MAX_TIMEOUT)?;
        assert_eq!(bed.story(2, 0), [(Up, 0), (Closed, 0)]);
        Ok(())
    });
}

/// Each begins with peers that have no link to it, and whose tables are filling too.
fn openers_leave_room_for_the_peers(trial: &Trial) {
    let cramped = Habits {
        max_links: Some(2),
        ..Habits::default()
    };
    trial.on([cramped; 2], |bed| {
        for _ in 0..3 {
            bed.add(false, cramped)?;
        }
        bed.run(2 * MAX_FRAME_AGE + 50)?;
        for step in 1..=2 {
            (0..5).for_each(|from| bed.send_some((from + 1, (from + step) % 5 + 1, 0), 1));
        }
        bed.settle()?;
        assert_eq!(bed.unknown(), 0);
        Ok(())
    });
}

/// A table of one entry can keep none for the peers. A core's has room, which breaks the ring.
fn a_deadlock_ends_after_give_up(trial: &Trial) {
    let cramped = Habits {
        max_links: Some(1),
        ..Habits::default()
    };
    trial.on([cramped; 2], |bed| {
        bed.add(false, cramped)?;
        bed.run(2 * MAX_FRAME_AGE + 50)?;
        (1..=3).for_each(|from| bed.send_some((from, from % 3 + 1, 0), 1));
        bed.settle()?;
        assert_eq!(bed.unknown() == 0, trial.has_core);
        Ok(())
    });
}

fn full_tables_make_room(trial: &Trial) {
    let cramped = Habits {
        max_links: Some(3),
        ..Habits::default()
    };
    trial.on([cramped; 2], |bed| {
        bed.faults = LOSSY;
        for _ in 0..18 {
            let node = bed.add(false, Habits::default())?;
            for hub in [1, 2] {
                bed.send_some((node, hub, 0), 2);
                bed.send_some((hub, node, 0), 2);
            }
        }
        bed.settle()?;
        ensure!(bed.count(1, Opcode::OpenNack) > 0 && bed.count(2, Opcode::OpenNack) > 0);
        assert_eq!(bed.unknown(), 0);
        Ok(())
    });
}
