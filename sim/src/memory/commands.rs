//! User logic that gives commands, and reads their completions.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ttpgen_spec::memory::{Collective, Operation, Status};

use super::channel::Lanes;
use super::{Command, Completion};
use crate::model::{Pins, Port};
use crate::node::{Pace, Steady};

const COMPLETIONS: &str = "m_axis_completion";

struct Stream {
    data: Port,
    valid: Port,
    ready: Port,
}

impl Stream {
    fn new(pins: &Pins, name: &str) -> Result<Self> {
        Ok(Self {
            data: pins.port(&format!("{name}_tdata"))?,
            valid: pins.port(&format!("{name}_tvalid"))?,
            ready: pins.port(&format!("{name}_tready"))?,
        })
    }
}

/// It checks that each command gets one completion, in order.
pub struct Commands {
    /// When a new command may be offered.
    pub pace: Pace,
    /// When a completion or an arrival may be taken.
    pub completion_pace: Pace,
    /// Those of our own commands, oldest first.
    pub completions: VecDeque<Completion>,
    /// Those of the peers' immediates and messages, oldest first.
    pub arrivals: VecDeque<Completion>,
    waiting: VecDeque<Command>,
    offering: bool,
    /// With the cycle in which each was taken.
    running: VecDeque<(Command, u64)>,
    steady: Steady<Lanes>,
    input: Stream,
    output: Stream,
}

impl Commands {
    pub(super) fn new(pins: &Pins) -> Result<Self> {
        Ok(Self {
            pace: Pace::Always,
            completion_pace: Pace::Always,
            completions: VecDeque::new(),
            arrivals: VecDeque::new(),
            waiting: VecDeque::new(),
            offering: false,
            running: VecDeque::new(),
            steady: Steady::new(),
            input: Stream::new(pins, "s_axis_command")?,
            output: Stream::new(pins, COMPLETIONS)?,
        })
    }

    pub fn send(&mut self, command: Command) {
        self.waiting.push_back(command);
    }

    /// Commands that have been queued, and not completed.
    pub fn outstanding(&self) -> usize {
        self.waiting.len() + self.running.len()
    }

    /// Those of them that the core has not taken.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn reset(&mut self) {
        (self.waiting, self.offering, self.running, self.steady) = Default::default();
        self.input.valid.drive(false);
    }

    pub(super) fn drive(&mut self, cycle: u64, rng: &mut Rng) {
        if let Some(command) = self.waiting.front()
            && !self.offering
            && self.pace.allows(cycle, rng)
        {
            self.input.data.set_lanes(&command.encode());
            self.offering = true;
        }
        self.input.valid.drive(self.offering);
        (self.output.ready).drive(self.completion_pace.allows(cycle, rng));
    }

    pub(super) fn sample(&mut self, cycle: u64) -> Result<()> {
        let Stream { data, valid, ready } = &self.output;
        let offered = valid.is_high().then(|| data.lanes());
        if let Some(bytes) = self.steady.take(COMPLETIONS, offered, ready.is_high())? {
            (Completion::decode(bytes, cycle).and_then(|completion| self.file(completion)))
                .with_context(|| format!("{COMPLETIONS} gave a wrong completion"))?;
        }
        if self.offering && self.input.ready.is_high() {
            self.offering = false;
            (self.running).extend(self.waiting.pop_front().map(|command| (command, cycle)));
        }
        Ok(())
    }

    fn file(&mut self, completion: Completion) -> Result<()> {
        let Completion {
            operation,
            status,
            node,
            id,
            key,
            length,
            value,
            ..
        } = completion;
        if completion.is_arrival {
            ensure!(
                (id, status) == (0, Status::Done),
                "{completion:x?} has an ID or a status"
            );
            self.arrivals.push_back(completion);
            return Ok(());
        }
        let (command, issued) = (self.running.pop_front())
            .with_context(|| format!("no command awaits {completion:x?}"))?;
        let has_value = match status {
            Status::Done => operation == Operation::Atomic.code(),
            _ => (Collective::ALL.iter()).any(|it| it.operation() == operation),
        };
        ensure!(
            (operation, node, id) == (command.operation, command.remote.node, command.id)
                && (key, length) == (0, 0)
                && (has_value || value == 0),
            "{completion:x?} does not fit the oldest command, {command:x?}"
        );
        self.completions.push_back(Completion {
            issued,
            ..completion
        });
        Ok(())
    }
}
