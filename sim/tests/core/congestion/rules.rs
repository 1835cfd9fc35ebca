//! Each rule of `docs/reference/congestion.md`, on one link of the governor alone.

use super::bench::{Bench, Visit};

const NEAR: Option<u16> = Some(5);

/// A link that always has more to send.
struct Link(Bench);

impl Link {
    /// Its handshake takes `trip`.
    fn open(window: u32, trip: Option<u16>) -> Self {
        let bench = Bench::new();
        bench.write("first_window", window);
        bench.visit(Visit {
            fresh: true,
            trip,
            ..Visit::default()
        });
        Self(bench)
    }

    /// The ACK of one payload from a full window.
    fn ack(&self, trip: Option<u16>) -> Visit {
        Visit {
            gain: 1,
            trip,
            cursor: self.0.window(0) - 1,
            backlogged: true,
            ..Visit::default()
        }
    }

    /// The window after each of some rounds, in which every ACK is changed by `change`.
    fn rounds_of(&self, count: usize, trip: Option<u16>, change: fn(&mut Visit)) -> Vec<u16> {
        let round = |_| {
            for _ in 0..self.0.window(0) {
                let mut ack = self.ack(trip);
                change(&mut ack);
                self.0.visit(ack);
            }
            self.0.window(0)
        };
        (0..count).map(round).collect()
    }

    fn rounds(&self, count: usize, trip: Option<u16>) -> Vec<u16> {
        self.rounds_of(count, trip, |_| ())
    }

    fn nack(&self, trip: Option<u16>) -> u16 {
        self.0.visit(Visit {
            nacked: true,
            trip,
            ..Visit::default()
        })
    }
}

#[test]
fn a_clear_path_doubles_the_window_up_to_the_replay_buffer() {
    for trip in [NEAR, Some(160), Some(40_000), None] {
        let link = Link::open(8, trip);
        assert_eq!(
            link.rounds(8, trip),
            [16, 32, 64, 128, 256, 512, 1024, 1024]
        );
    }
}

#[test]
fn a_window_that_is_not_needed_does_not_grow() {
    let link = Link::open(8, NEAR);
    assert_eq!(
        link.rounds_of(3, NEAR, |ack| ack.backlogged = false),
        [8; 3]
    );
    assert_eq!(
        link.rounds_of(4, NEAR, |ack| ack.cursor = 9),
        [16, 22, 22, 22]
    );
}

#[test]
fn a_queue_below_the_target_adds_half_a_payload_a_round() {
    let link = Link::open(40, NEAR);
    assert_eq!(link.rounds(4, Some(16)), [40, 41, 41, 42]);
    assert_eq!(
        link.rounds(2, None),
        [42, 43],
        "a riding ACK changes nothing"
    );
}

#[test]
fn delay_and_ecn_cut_once_a_round() {
    for (trip, congested, cut) in [(17, false, 56), (21, false, 48), (5, true, 56)] {
        let link = Link::open(64, NEAR);
        let ack = || Visit {
            congested,
            ..link.ack(Some(trip))
        };
        let windows: Vec<_> = (0..=65).map(|_| link.0.visit(ack())).collect();
        assert_eq!(windows[..65], [cut; 65]);
        assert_eq!(windows[65], cut * cut / 64);
    }
}

#[test]
fn doubling_returns_after_fifteen_good_rounds() {
    let link = Link::open(64, NEAR);
    link.0.visit(link.ack(Some(17)));
    let windows = link.rounds(18, NEAR);
    assert!(windows[14] < 64 && windows[17] > 250, "{windows:?}");
}

#[test]
fn loss_costs_little_unless_there_is_a_queue() {
    let link = Link::open(64, NEAR);
    assert_eq!((link.nack(NEAR), link.rounds(1, NEAR)), (56, vec![112]));
    for (first, trip) in [(NEAR, Some(12)), (None, None)] {
        let link = Link::open(64, first);
        assert_eq!((link.nack(trip), link.rounds(1, first)), (48, vec![48]));
    }
}

#[test]
fn timeouts_halve_the_window_down_to_one_until_the_next_life() {
    let link = Link::open(8, NEAR);
    let mut visit = Visit {
        timed_out: true,
        ..Visit::default()
    };
    assert_eq!([(); 5].map(|()| link.0.visit(visit)), [4, 2, 1, 1, 1]);
    (visit.timed_out, visit.begins) = (false, true);
    assert_eq!(link.0.visit(visit), 8);
}

#[test]
fn a_long_path_aims_for_a_quarter_more_than_its_lowest_round_trip() {
    for (trip, window) in [(202, 64), (203, 56), (322, 48)] {
        let link = Link::open(64, Some(160));
        assert_eq!(link.0.visit(link.ack(Some(trip))), window, "{trip}");
    }
}

#[test]
fn a_latecomer_keeps_to_the_target() {
    for first in [14, 20, 40] {
        let link = Link::open(64, Some(first));
        link.0.visit(Visit {
            backlogged: false,
            ..link.ack(Some(14))
        });
        assert_eq!(link.0.visit(link.ack(Some(17))), 56, "{first}");
    }
}

#[test]
fn a_round_trip_that_no_cut_shortens_becomes_the_lowest() {
    let link = Link::open(8, NEAR);
    let windows = link.rounds(40, Some(100));
    assert!(windows[15] == 1 && windows[39] > 200, "{windows:?}");
}

#[test]
fn only_a_short_path_is_excused_by_the_round_trips_that_meet_the_target() {
    for (lowest, recovers) in [(14, false), (15, true)] {
        let link = Link::open(8, Some(lowest));
        for _ in 0..30 {
            link.rounds(2, Some(17));
            link.rounds(1, Some(15));
        }
        assert_eq!(link.0.window(0) > 200, recovers, "{lowest}");
    }
}
