//! Compares what a core did with what the cells say.

use ttpgen_spec::states::{Action, Cell, State, Trigger, cell};

use super::super::entry::Entry;
use super::super::talk::{Talk, said};
use super::scenes::{Scene, Stimulus};
use super::stage::Stage;
use crate::support::*;

/// Fails with both values, without ending the test: the other cells still run.
macro_rules! same {
    ($what:literal, $seen:expr, $due:expr) => {{
        let (seen, due) = (&$seen, &$due);
        ensure!(seen == due, "{}: {seen:?} instead of {due:?}", $what);
    }};
}

/// All that can be seen of a link, and what it has put out since the last look.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub frames: Vec<Frame>,
    pub reports: Vec<(EventKind, u32)>,
    pub taken: Vec<u32>,
    pub entry: Option<Entry>,
}

impl Outcome {
    pub fn of(talk: &mut Talk) -> Result<Self> {
        Ok(Self {
            frames: talk.frames()?,
            reports: talk.reports(),
            taken: talk.taken(),
            entry: talk.entry()?,
        })
    }

    pub fn state(&self) -> State {
        self.entry.map_or(State::Closed, Entry::state)
    }
}

pub fn judge(stage: &Stage, scene: &Scene, before: &Outcome, after: &Outcome) -> Result<()> {
    let received = match &scene.stimulus {
        Stimulus::Frame(frame) => Some(frame),
        _ => None,
    };
    let mut state = before.state();
    let (mut sends, mut reports, mut actions) = (Vec::new(), Vec::new(), Vec::new());
    for &trigger in &scene.triggers {
        let cell = cell(state, trigger).with_context(|| format!("no {trigger:?} in {state:?}"))?;
        let copies = match cell.actions.contains(&Action::Nudge) {
            true if stage.extended => 0,
            true => 3,
            false => 1,
        };
        sends.extend(
            cell.send
                .into_iter()
                .flat_map(|opcode| vec![(opcode, cell.actions.contains(&Action::Echo)); copies]),
        );
        reports.extend(report(&cell, state, stage.pending));
        actions.extend(cell.actions);
        state = cell.next.unwrap_or(state);
    }

    let opcodes: Vec<_> = sends.iter().map(|&(opcode, _)| opcode).collect();
    same!(
        "frames",
        after
            .frames
            .iter()
            .map(|frame| frame.opcode)
            .collect::<Vec<_>>(),
        opcodes
    );
    same!("state", after.state(), state);
    same!("events", after.reports, reports);
    let delivered = received
        .filter(|_| actions.contains(&Action::Deliver))
        .map(|frame| frame.tx_id);
    same!("payloads delivered", after.taken, Vec::from_iter(delivered));
    if actions.contains(&Action::Release) {
        same!("entry", (before.entry.is_some(), after.entry), (true, None));
    }
    if let (Some(old), Some(new)) = (before.entry, after.entry) {
        check_entry(old, new, &actions, received)?;
    }
    let mut next_payload = after.entry.map_or(0, |entry| entry.tx_id + 1);
    for (frame, (_, echoes)) in after.frames.iter().zip(sends) {
        if frame.opcode == Opcode::Payload {
            same!("payload ID", frame.tx_id, next_payload);
            next_payload += 1;
        } else if let Some(received) = received.filter(|_| echoes) {
            check_echo(frame, received)?;
        } else if scene.triggers == [Trigger::Probe] {
            same!("a probe's RxID", frame.rx_id, 0);
        } else if let Some(entry) = after.entry.or(before.entry) {
            check_ids(frame, entry)?;
        }
    }
    Ok(())
}

/// The end of a link is reported only if it was up or packets are lost.
fn report(cell: &Cell, state: State, pending: u32) -> Option<(EventKind, u32)> {
    let kind = cell.report?;
    if kind == EventKind::Up {
        return Some((kind, 0));
    }
    let was_up = matches!(state, State::Open | State::CloseSent | State::CloseRecd);
    let lost = if was_up || cell.actions.contains(&Action::Abandon) {
        pending
    } else {
        0
    };
    (was_up || lost > 0).then_some((kind, lost))
}

fn check_entry(old: Entry, new: Entry, actions: &[Action], received: Option<&Frame>) -> Result<()> {
    let does = |action| actions.contains(&action);
    let tx_id = match received {
        Some(frame) if does(Action::Follow) => frame.rx_id,
        Some(frame) if does(Action::Retire) => {
            frame.rx_id - u32::from(frame.opcode == Opcode::Nack)
        }
        _ => old.tx_id,
    };
    same!("link_tx_id", new.tx_id, tx_id);
    let rx_id = match received {
        Some(frame) if does(Action::Learn) && frame.opcode == Opcode::OpenAck => {
            frame.tx_id.saturating_sub(1).max(1)
        }
        Some(frame) if does(Action::Learn) || does(Action::Deliver) => frame.tx_id,
        _ => old.rx_id,
    };
    same!("link_rx_id", new.rx_id, rx_id);
    same!("the peer has no room", new.flag(4), does(Action::Throttle));
    same!("we have no room", new.flag(5), does(Action::Refuse));
    if does(Action::Retry) || does(Action::Doze) {
        same!("doublings", new.doublings(), old.doublings() + 1);
    }
    Ok(())
}

fn check_echo(frame: &Frame, received: &Frame) -> Result<()> {
    same!("echoed ID", frame.rx_id, received.tx_id);
    let lives = frame
        .extension
        .map(|ours| (ours.receiver_life, ours.sender_life));
    same!(
        "echoed incarnations",
        lives,
        received
            .extension
            .map(|theirs| (theirs.sender_life, theirs.receiver_life))
    );
    Ok(())
}

fn check_ids(frame: &Frame, entry: Entry) -> Result<()> {
    let Entry {
        tx_id: retired,
        rx_id: last,
        ..
    } = entry;
    let (tx_id, rx_id) = match frame.opcode {
        Opcode::Open => (retired, retired),
        // The core sends CLOSE only once it is drained.
        Opcode::OpenAck | Opcode::Close => (retired + 1, last),
        Opcode::Nack | Opcode::CloseAck => (0, last + 1),
        Opcode::NackFull => (0, 0),
        _ => (0, last),
    };
    same!("IDs", said(frame), (frame.opcode, tx_id, rx_id));
    if frame.opcode != Opcode::Open {
        same!("mark", frame.extension.is_some(), entry.flag(3));
    }
    Ok(())
}
