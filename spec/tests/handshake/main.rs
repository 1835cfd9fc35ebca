//! Model check of the state table: the two ends of one link, on a faulty wire.
//!
//! Each test visits every state that its budget allows. `--ignored` adds larger budgets, and
//! `--nocapture` shows the numbers of states.

mod check;
mod classify;
mod fair;
mod link;
mod scenario;
mod steps;
mod world;

use check::Promise::{self, InOrder, NeverStuck, NeverTwice, NoSilentLoss, NothingUnknown};
use check::counterexample;
use scenario::{Budget, Flaw, Scenario};

const EXTENDED: [bool; 2] = [true, true];
const PLAIN: [bool; 2] = [false, false];
const MIXED: [bool; 2] = [true, false];

const CONTRACT: &[Promise] = &[NeverTwice, InOrder, NoSilentLoss, NeverStuck];
/// What is left of it on a plain link, once an end has lost the link.
const PLAIN_CONTRACT: &[Promise] = &[NoSilentLoss, NeverStuck];

#[track_caller]
fn holds(extensions: [bool; 2], budget: Budget, promises: &[Promise]) {
    let scenario = Scenario {
        extensions,
        budget,
        flaw: Flaw::None,
    };
    if let Some(run) = counterexample(scenario, promises) {
        panic!("{scenario:?}\n{run}");
    }
}

#[track_caller]
fn breaks(extensions: [bool; 2], budget: Budget, flaw: Flaw, promise: Promise) {
    let run = counterexample(
        Scenario {
            extensions,
            budget,
            flaw,
        },
        &[promise],
    );
    println!("{}", run.expect("the check found nothing"));
}

mod extended {
    use super::*;

    #[test]
    fn a_simultaneous_start_reports_nothing_unknown() {
        let promises = [CONTRACT, &[NothingUnknown]].concat();
        holds(EXTENDED, Budget::packets(1, 1).faults(2).late(1), &promises);
        holds(EXTENDED, Budget::packets(2, 2).faults(2), &promises);
    }

    #[test]
    fn closes_keep_the_contract() {
        holds(
            EXTENDED,
            Budget::packets(2, 1).faults(2).closes(1),
            CONTRACT,
        );
        holds(
            EXTENDED,
            Budget::packets(1, 1).faults(1).late(1).closes(2),
            CONTRACT,
        );
    }

    #[test]
    fn aborts_keep_the_contract() {
        holds(
            EXTENDED,
            Budget::packets(1, 1).faults(1).late(1).aborts(2),
            CONTRACT,
        );
    }

    #[test]
    fn resets_keep_the_contract() {
        holds(
            EXTENDED,
            Budget::packets(2, 1).faults(1).late(1).resets(1),
            CONTRACT,
        );
        holds(
            EXTENDED,
            Budget::packets(1, 1).faults(1).late(1).resets(2),
            CONTRACT,
        );
    }

    #[test]
    #[ignore = "takes minutes"]
    fn larger_budgets_keep_the_contract() {
        let one_each = Budget::packets(1, 1);
        holds(
            EXTENDED,
            one_each.faults(3).late(2),
            &[CONTRACT, &[NothingUnknown]].concat(),
        );
        holds(
            EXTENDED,
            Budget::packets(2, 1).faults(2).late(1).closes(1),
            CONTRACT,
        );
        holds(EXTENDED, Budget::packets(2, 1).late(2).resets(1), CONTRACT);
        holds(
            EXTENDED,
            one_each.faults(1).late(1).closes(1).aborts(1).resets(1),
            CONTRACT,
        );
    }
}

mod plain {
    use super::*;

    #[test]
    fn a_wire_that_keeps_order_keeps_the_contract() {
        holds(PLAIN, Budget::packets(2, 1).faults(2).closes(2), CONTRACT);
        holds(MIXED, Budget::packets(2, 1).faults(2).closes(1), CONTRACT);
    }

    #[test]
    fn aborts_and_resets_lose_nothing_silently() {
        for ends in [PLAIN, MIXED] {
            holds(
                ends,
                Budget::packets(2, 1).faults(2).aborts(1),
                PLAIN_CONTRACT,
            );
            holds(
                ends,
                Budget::packets(2, 1).faults(2).resets(1),
                PLAIN_CONTRACT,
            );
        }
    }

    #[test]
    fn a_reset_may_repeat_a_payload() {
        breaks(
            PLAIN,
            Budget::packets(1, 1).faults(1).resets(1),
            Flaw::None,
            NeverTwice,
        );
    }

    #[test]
    fn answers_that_outlast_the_silence_may_lose_a_payload() {
        breaks(
            PLAIN,
            Budget::packets(2, 0).faults(1).resets(1),
            Flaw::SlowAnswers,
            NoSilentLoss,
        );
    }

    #[test]
    fn late_frames_may_repeat_a_payload() {
        breaks(
            PLAIN,
            Budget::packets(1, 0).late(2).closes(1),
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
            EXTENDED,
            Budget::packets(1, 0).late(2).closes(1),
            Flaw::NoEchoCheck,
            NeverTwice,
        );
        breaks(
            EXTENDED,
            Budget::packets(2, 0).late(2).aborts(1),
            Flaw::NoEchoCheck,
            InOrder,
        );
    }

    #[test]
    fn without_silence_a_reset_repeats_a_payload() {
        breaks(
            EXTENDED,
            Budget::packets(1, 0).late(2).resets(1),
            Flaw::NoSilence,
            NeverTwice,
        );
    }

    #[test]
    fn without_the_second_period_a_reset_loses_a_payload() {
        breaks(
            EXTENDED,
            Budget::packets(2, 0).late(1).resets(1),
            Flaw::NoSecondPeriod,
            NoSilentLoss,
        );
    }

    #[test]
    fn without_a_pause_a_plain_abort_loses_a_payload() {
        breaks(
            PLAIN,
            Budget::packets(2, 1).faults(1).aborts(1),
            Flaw::NoPause,
            NoSilentLoss,
        );
    }

    #[test]
    fn without_repeated_open_acks_a_link_is_stuck() {
        breaks(
            EXTENDED,
            Budget::packets(1, 0).faults(1),
            Flaw::NoOpenAckRepeat,
            NeverStuck,
        );
    }

    #[test]
    fn without_reports_an_abort_loses_a_payload() {
        breaks(
            EXTENDED,
            Budget::packets(1, 0).aborts(1),
            Flaw::NoReport,
            NoSilentLoss,
        );
    }

    #[test]
    fn an_abort_is_seen_to_report_an_unknown_outcome() {
        breaks(
            EXTENDED,
            Budget::packets(1, 0).aborts(1),
            Flaw::None,
            NothingUnknown,
        );
    }
}
