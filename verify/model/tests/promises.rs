//! What the model keeps and breaks. Each test visits every state that its budgets allow.
//!
//! `--ignored` adds larger budgets, and `--nocapture` shows the numbers of states and the counterexamples.

use ttpgen_model::Ends::{self, Extended, Lazy, Mixed, Module, Plain, Ticketed};
use ttpgen_model::Promise::{self, *};
use ttpgen_model::{Budget, Flaw, Scenario, counterexample, narrate};

const CONTRACT: &[Promise] = &[NeverTwice, InOrder, NoSilentLoss, NeverStuck];
/// It holds with nothing unknown, too.
const WHOLE: &[Promise] = &[
    NeverTwice,
    InOrder,
    NoSilentLoss,
    NeverStuck,
    NothingUnknown,
];
/// What is left of it on a plain link, once an end has lost the link.
const PLAIN_CONTRACT: &[Promise] = &[NoSilentLoss, NeverStuck];

fn packets(first: u8, second: u8) -> Budget {
    Budget::packets(first, second)
}

#[track_caller]
fn holds(ends: Ends, budget: Budget, promises: &[Promise]) {
    let scenario = Scenario::new(ends, budget);
    if let Some(run) = counterexample(scenario, promises) {
        let story = narrate(&scenario, &run.steps);
        panic!("{scenario:?}\n\"{}\" is broken by:\n{story}", run.broken);
    }
}

#[track_caller]
fn breaks(ends: Ends, budget: Budget, flaw: Flaw, promise: Promise) {
    let scenario = Scenario {
        flaw,
        ..Scenario::new(ends, budget)
    };
    let run = counterexample(scenario, &[promise]).expect("the check found nothing");
    println!(
        "\"{}\" is broken by:\n{}",
        run.broken,
        narrate(&scenario, &run.steps)
    );
}

mod extended {
    use super::*;

    #[test]
    fn a_simultaneous_start_reports_nothing_unknown() {
        holds(Extended, packets(1, 1).faults(2).late(1), WHOLE);
    }

    #[test]
    fn coalesced_acks_keep_the_contract() {
        holds(Lazy, packets(2, 2).faults(1), WHOLE);
        holds(Lazy, packets(2, 0).faults(2).late(1), WHOLE);
    }

    #[test]
    fn closes_keep_the_contract() {
        holds(Lazy, packets(2, 1).faults(2).closes(1), CONTRACT);
        holds(Lazy, packets(1, 1).faults(1).late(1).closes(2), CONTRACT);
    }

    #[test]
    fn evictions_keep_the_contract() {
        holds(Lazy, packets(2, 1).faults(1).evictions(2), CONTRACT);
        holds(Lazy, packets(1, 1).faults(1).late(1).evictions(2), CONTRACT);
    }

    /// A link whose handshake is unfinished is dropped with no CLOSE, while the peer may have sent.
    #[test]
    fn an_eviction_may_report_an_unknown_outcome() {
        breaks(Lazy, packets(1, 0).evictions(1), Flaw::None, NothingUnknown);
    }

    #[test]
    fn aborts_keep_the_contract() {
        holds(Lazy, packets(1, 1).faults(1).late(1).aborts(1), CONTRACT);
    }

    #[test]
    fn resets_keep_the_contract() {
        holds(Lazy, packets(1, 1).faults(1).late(1).resets(1), CONTRACT);
    }

    #[test]
    #[ignore = "make model"]
    fn larger_budgets_keep_the_contract() {
        holds(Lazy, packets(2, 2).faults(2), WHOLE);
        holds(Lazy, packets(4, 0).faults(2).late(1), WHOLE);
        holds(Lazy, packets(1, 1).faults(1).late(1).aborts(2), CONTRACT);
        holds(Lazy, packets(2, 1).faults(1).late(1).resets(1), CONTRACT);
        holds(
            Extended,
            packets(1, 1).faults(1).late(1).resets(2),
            CONTRACT,
        );
    }
}

mod tickets {
    use super::*;

    #[test]
    fn reopening_with_no_wait_keeps_the_contract() {
        holds(Ticketed, packets(1, 1).faults(2).late(1), CONTRACT);
    }

    #[test]
    fn a_lost_link_repeats_nothing() {
        holds(
            Ticketed,
            packets(1, 1).faults(1).late(1).aborts(1),
            CONTRACT,
        );
        holds(
            Ticketed,
            packets(1, 1).faults(1).late(1).resets(1),
            CONTRACT,
        );
    }

    #[test]
    fn a_late_refusal_reports_an_unknown_outcome() {
        breaks(
            Ticketed,
            packets(1, 0).faults(2),
            Flaw::None,
            NothingUnknown,
        );
    }

    #[test]
    #[ignore = "make model"]
    fn larger_budgets_keep_the_contract() {
        holds(
            Ticketed,
            packets(2, 0).faults(1).late(1).closes(1).evictions(1),
            CONTRACT,
        );
    }
}

mod plain {
    use super::*;

    #[test]
    fn a_wire_that_keeps_order_keeps_the_contract() {
        holds(
            Plain,
            packets(2, 1).faults(2).closes(1).evictions(1),
            CONTRACT,
        );
        holds(Mixed, packets(2, 1).faults(2).closes(1), CONTRACT);
    }

    #[test]
    fn aborts_and_resets_lose_nothing_silently() {
        for ends in [Plain, Mixed] {
            holds(ends, packets(2, 1).faults(2).aborts(1), PLAIN_CONTRACT);
            holds(ends, packets(2, 1).faults(2).resets(1), PLAIN_CONTRACT);
        }
    }

    #[test]
    fn an_abandoned_open_may_report_an_unknown_outcome() {
        breaks(
            Plain,
            packets(2, 1).faults(3).closes(1),
            Flaw::None,
            NothingUnknown,
        );
    }

    #[test]
    fn a_reset_may_repeat_a_payload() {
        breaks(
            Plain,
            packets(1, 1).faults(1).resets(1),
            Flaw::None,
            NeverTwice,
        );
    }

    #[test]
    fn answers_that_outlast_the_silence_may_lose_a_payload() {
        breaks(
            Plain,
            packets(2, 0).faults(1).resets(1),
            Flaw::SlowAnswers,
            NoSilentLoss,
        );
    }

    #[test]
    fn late_frames_may_repeat_a_payload() {
        breaks(
            Plain,
            packets(1, 0).late(2).closes(1),
            Flaw::None,
            NeverTwice,
        );
    }
}

mod module {
    use super::*;

    #[test]
    fn data_one_way_keeps_the_contract() {
        holds(Module, packets(3, 0).faults(2), WHOLE);
        holds(Module, packets(0, 3).faults(2), WHOLE);
    }

    #[test]
    fn data_both_ways_keeps_the_contract() {
        holds(Module, packets(1, 1).faults(1), CONTRACT);
    }

    #[test]
    fn closes_keep_the_contract() {
        holds(Module, packets(2, 0).faults(1).closes(1), CONTRACT);
        holds(Module, packets(0, 2).faults(1).closes(1), CONTRACT);
    }

    #[test]
    fn it_drops_its_data_on_any_close() {
        breaks(Module, packets(1, 1), Flaw::None, NothingDropped);
    }

    #[test]
    fn it_repeats_a_payload_once_we_have_lost_the_link() {
        breaks(
            Module,
            packets(0, 1).faults(1).resets(1),
            Flaw::None,
            NeverTwice,
        );
    }
}

/// Each safeguard is needed, and each promise can be seen to fail.
mod planted {
    use super::*;

    #[test]
    fn without_the_echo_check_old_payloads_arrive() {
        breaks(
            Extended,
            packets(1, 0).late(2).closes(1),
            Flaw::NoEchoCheck,
            NeverTwice,
        );
        breaks(
            Extended,
            packets(2, 0).late(2).aborts(1),
            Flaw::NoEchoCheck,
            InOrder,
        );
    }

    #[test]
    fn without_silence_a_reset_repeats_a_payload() {
        breaks(
            Extended,
            packets(1, 0).late(2).resets(1),
            Flaw::NoSilence,
            NeverTwice,
        );
    }

    #[test]
    fn without_the_second_period_a_reset_loses_a_payload() {
        breaks(
            Extended,
            packets(2, 0).late(1).resets(1),
            Flaw::NoSecondPeriod,
            NoSilentLoss,
        );
    }

    #[test]
    fn without_a_pause_a_plain_abort_loses_a_payload() {
        breaks(
            Plain,
            packets(2, 1).faults(1).aborts(1),
            Flaw::NoPause,
            NoSilentLoss,
        );
    }

    #[test]
    fn without_repeated_open_acks_a_link_is_stuck() {
        breaks(
            Extended,
            packets(1, 0).faults(1),
            Flaw::NoOpenAckRepeat,
            NeverStuck,
        );
    }

    #[test]
    fn without_reports_an_abort_loses_a_payload() {
        breaks(
            Extended,
            packets(1, 0).aborts(1),
            Flaw::NoReport,
            NoSilentLoss,
        );
    }

    #[test]
    fn without_mourning_or_its_deadline_a_ticket_repeats_a_payload() {
        for flaw in [Flaw::NoMourning, Flaw::NeverOverdue] {
            breaks(
                Ticketed,
                packets(1, 0).faults(1).late(1).aborts(1),
                flaw,
                NeverTwice,
            );
        }
    }

    #[test]
    fn an_eviction_that_does_not_wait_loses_a_payload() {
        breaks(
            Lazy,
            packets(1, 0).evictions(1),
            Flaw::RudeEviction,
            NoSilentLoss,
        );
    }

    #[test]
    fn an_ack_for_a_payload_that_was_not_stored_loses_it() {
        breaks(Lazy, packets(1, 0).faults(1), Flaw::HastyAck, NoSilentLoss);
    }

    #[test]
    fn an_abort_is_seen_to_report_an_unknown_outcome() {
        breaks(
            Extended,
            packets(1, 0).aborts(1),
            Flaw::None,
            NothingUnknown,
        );
    }
}
