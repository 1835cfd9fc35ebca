//! Every cell of the state table, on the emitted Verilog.

mod scenes;
mod stage;
mod verdict;

use ttpgen_spec::states::{State, Trigger, cell};

use crate::support::*;
use scenes::{Stimulus, is_possible, is_tested_elsewhere, past};
use stage::{Past, Stage};
use verdict::{Outcome, judge};

at_both_widths!(
    every_cell_does_what_the_table_says,
    frames_without_a_cell_change_nothing
);

fn every_cell_does_what_the_table_says(trial: &mut Trial) -> Result<()> {
    let mut failures = Vec::new();
    for &state in State::ALL {
        for &trigger in Trigger::ALL.iter().filter(|&&trigger| {
            cell(state, trigger).is_some() && !is_tested_elsewhere(state, trigger)
        }) {
            let peers: Vec<_> = [false, true]
                .into_iter()
                .filter(|&extended| is_possible(state, trigger, extended))
                .collect();
            ensure!(!peers.is_empty(), "{trigger:?} in {state:?} has no scene");
            for extended in peers {
                let result = if state == State::OpenRecd && !extended && trigger != Trigger::Granted
                {
                    play_in_passing(trial, trigger)
                } else {
                    play(trial, state, trigger, extended)
                };
                failures.extend(result.err().map(|error| {
                    format!("{trigger:?} in {state:?}, extended {extended}: {error:#}")
                }));
            }
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn play(trial: &mut Trial, mut state: State, mut trigger: Trigger, extended: bool) -> Result<()> {
    if trigger == Trigger::Granted {
        (state, trigger) = (State::Open, Trigger::OpenReboot);
    }
    let mut stage = Stage::new(trial, state, extended, past(state, trigger))?;
    let scene = stage.prepare(state, trigger)?;
    let before = Outcome::of(&mut stage.talk)?;
    ensure!(
        before.state() == state,
        "the link only got to {:?}",
        before.state()
    );
    stage.apply(&scene.stimulus)?;
    let after = Outcome::of(&mut stage.talk)?;
    judge(&stage, &scene, &before, &after)
}

/// Catches a plain link in OPEN_RECD, by sending the frame right behind the OPEN that leads there.
/// Whether it gets there before `Granted` depends on the scan, so each phase of that is tried.
fn play_in_passing(trial: &mut Trial, trigger: Trigger) -> Result<()> {
    for delay in 0..64 {
        let past = Past {
            taken: 1,
            ..Past::default()
        };
        let mut stage = Stage::new(trial, State::Open, false, past)?;
        stage.prepare(State::Open, Trigger::OpenReboot)?;
        Outcome::of(&mut stage.talk)?;
        stage.talk.lab.run(delay)?;
        let reboot = stage.frame_for(State::Open, Trigger::OpenReboot);
        stage.talk.feed(reboot)?;
        let mut due = vec![(Opcode::OpenAck, 601, 500), (Opcode::CloseAck, 0, 0)];
        if trigger == Trigger::OpenPlain {
            stage.feed(Opcode::Open, 700, 800)?;
            due.insert(1, (Opcode::OpenAck, 601, 700));
        }
        stage.feed(Opcode::Close, 0, 0)?;
        let answers = stage.talk.hear()?;
        ensure!(answers == due, "the core sent {answers:?}");
        ensure!(
            stage.talk.state()? == State::Closed,
            "the link is left over"
        );
        // A link that ends before it was up shows no event.
        if stage.talk.reports() == [(EventKind::Reset, 0)] {
            return Ok(());
        }
    }
    anyhow::bail!("the link was never caught in OPEN_RECD")
}

/// The frames that mean nothing in a state, from a plain peer and from an extended one.
fn meaningless(state: State) -> [&'static [Opcode]; 2] {
    use Opcode::*;
    match state {
        State::Closed => [
            &[
                OpenAck, OpenNack, CloseAck, CloseNack, Ack, Nack, NackFull, NackNoLink,
            ],
            &[OpenNack, CloseAck, NackNoLink],
        ],
        State::OpenSent => [
            &[
                CloseAck, CloseNack, Payload, Ack, Nack, NackFull, NackNoLink,
            ],
            &[CloseAck, NackNoLink],
        ],
        State::OpenRecd => [&[], &[OpenNack, CloseAck, CloseNack, Nack, NackFull]],
        State::Open => [
            &[OpenAck, OpenNack, CloseAck, CloseNack, Nack],
            &[OpenNack, CloseAck, CloseNack, Nack],
        ],
        State::CloseSent => [&[OpenAck, OpenNack, Nack, NackFull]; 2],
        State::CloseRecd => [&[OpenAck, OpenNack, Nack]; 2],
    }
}

fn frames_without_a_cell_change_nothing(trial: &mut Trial) -> Result<()> {
    for &state in State::ALL {
        for (extended, opcodes) in [false, true].into_iter().zip(meaningless(state)) {
            let mut stage = Stage::new(trial, state, extended, Past::default())?;
            let before = Outcome::of(&mut stage.talk)?;
            for &opcode in opcodes {
                let case = format!("{opcode:?} in {state:?}, extended {extended}");
                let ignored = stage.talk.get("rx_ignored")?;
                let frame = stage.talk.frame(opcode, stage.last + 1, stage.retired + 1);
                stage.apply(&Stimulus::Frame(frame))?;
                let after = Outcome::of(&mut stage.talk)?;
                assert_eq!(
                    after,
                    Outcome {
                        entry: before.entry,
                        ..Outcome::default()
                    },
                    "{case}"
                );
                assert_eq!(stage.talk.get("rx_ignored")?, ignored + 1, "{case}");
            }
        }
    }
    Ok(())
}
