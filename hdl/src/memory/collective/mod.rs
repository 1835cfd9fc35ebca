//! Barrier and all-reduce, as `docs/reference/collectives.md` describes them.

mod carver;
mod listener;
mod planner;
mod speaker;
mod types;
mod umpire;

use carver::Carver;
use listener::Listener;
use planner::Planner;
use speaker::{Speaker, UNDER_WAY};
use ttpgen_spec::config::Config;
use ttpgen_spec::memory as spec;
use ttpgen_spec::memory::collective::{CALL_MARK, CAUSE_SHIFT, call};
use types::*;
use umpire::Umpire;

use super::format::{Command, CommandReader, CommandWord, CommandWriter, CommandsIn, Completion};
use crate::prelude::*;
use crate::stream::{Gauge, Sink, Source, Stage};

const BARRIER: u64 = spec::Collective::Barrier.operation() as u64;
const ALL_REDUCE: u64 = spec::Collective::AllReduce.operation() as u64;
const RESTART: u64 = spec::Collective::Restart.operation() as u64;
const IMMEDIATE: u64 = spec::Operation::WriteImmediate as u64;
const MARK_LOW: usize = call::MARK.low;
const MARK_BITS: usize = call::MARK.bits;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Take,
    Sort,
    Pass,
    Drain,
    Prepare,
    Run,
    Report,
}

/// Stands between user logic and the engine. It carries each collective out with ordinary commands,
/// while the user's wait, and keeps their completions and the neighbours' calls to itself.
///
/// Other commands pass with latency 2, and completions with 1. Reset drops the collective, and
/// forgets that one has failed.
#[derive(Module, Default)]
pub struct Sequencer {
    pub clock: Signal<In, Domain>,
    pub commands: CommandsIn,
    pub completions: Source<Completion>,
    /// The commands for the engine, and its completions and arrivals.
    pub orders: Source<CommandWord>,
    pub results: Sink<Completion>,
    /// As `Metronome` gives it.
    pub quarter: Signal<In, Bit>,
    reader: CommandReader,
    writer: CommandWriter,
    planner: Planner,
    carver: Carver,
    listener: Listener,
    umpire: Umpire,
    speaker: Speaker,
    phase: Reg<Phase>,
    command: Reg<Command>,
    /// The user's commands that are in the engine.
    passed: Gauge,
    result: Stage<Completion>,
    is_call: Reg<Bit>,
    serial: Reg<Serial>,
    /// The last collective has failed.
    halted: Reg<Bit>,
    running: Signal<Local, Bit>,
    /// The result is the completion of a command of the speaker's.
    is_ours: Signal<Local, Bit>,
    status: Signal<Local, Bits<3>>,
    cause: Signal<Local, Bits<2>>,
    value: Signal<Local, Word>,
    blank: Const<Completion>,
}

impl Sequencer {
    pub fn new(config: &Config) -> Self {
        Self {
            listener: Listener::new(config),
            speaker: Speaker::new(),
            command: Reg::no_reset(),
            passed: Gauge::new(UNDER_WAY),
            result: Stage::new(),
            ..Self::default()
        }
    }
}

impl Logic for Sequencer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, command, is_call, serial, halted);
        clock!(self, clock, planner, carver, listener, umpire, speaker);
        clock!(self, clock, passed, result);
        self.reader.image.next = self.commands.tdata.val();
        self.commands.tready.next = self.phase.q.val() == Phase::Take;
        self.running.next = self.phase.q.val() == Phase::Run;
        self.umpire.refuses.next = false;
        match self.phase.q.val() {
            Phase::Take => {
                if self.commands.tvalid.val() {
                    self.command.d.next = self.reader.fields.val();
                    self.phase.d.next = Phase::Sort;
                }
            }
            Phase::Sort => {
                self.phase.d.next = Phase::Drain;
                if self.command.q.val().operation == BARRIER
                    || self.command.q.val().operation == RESTART
                {
                    self.command.d.next.detail = 0.into();
                    self.command.d.next.length = 0.into();
                    self.command.d.next.local = 0.into();
                } else if self.command.q.val().operation != ALL_REDUCE {
                    self.phase.d.next = Phase::Pass;
                }
                comment!("What would pass for a call is made too long, and so invalid.");
                if self.command.q.val().operation == IMMEDIATE
                    && !self.command.q.val().length.any()
                    && self.command.q.val().operand.get_bits::<MARK_BITS>(MARK_LOW) == CALL_MARK
                {
                    self.command.d.next.length = 0xC000_0000.into();
                }
            }
            Phase::Pass => {
                if self.orders.ready.val() {
                    self.phase.d.next = Phase::Take;
                }
            }
            Phase::Drain => {
                if self.passed.empty.val() {
                    self.phase.d.next = Phase::Prepare;
                }
            }
            Phase::Prepare => {
                if self.carver.slices.valid.val() {
                    self.phase.d.next = Phase::Report;
                    if !self.planner.valid.val()
                        || (self.halted.q.val() && self.command.q.val().operation != RESTART)
                    {
                        self.umpire.refuses.next = true;
                    } else if self.planner.plan.val().last_rank.any() {
                        self.serial.d.next = self.serial.q.val() + 1;
                        self.phase.d.next = Phase::Run;
                    }
                }
            }
            Phase::Run => {
                if self.speaker.ended.val() {
                    self.phase.d.next = Phase::Report;
                }
            }
            Phase::Report => {
                self.halted.d.next = self.umpire.failed.val();
                if self.completions.ready.val() {
                    self.phase.d.next = Phase::Take;
                }
            }
        }

        self.writer.fields.next = self.command.q.val();
        if self.running.val() {
            self.writer.fields.next = self.speaker.commands.data.val();
        }
        self.orders.data.next = self.writer.image.val();
        self.orders.valid.next =
            self.phase.q.val() == Phase::Pass || self.speaker.commands.valid.val();
        self.speaker.commands.ready.next = self.orders.ready.val();
        self.passed.up.next = self.phase.q.val() == Phase::Pass && self.orders.ready.val();

        Sink::<Completion>::link(&mut self.results, &mut self.result.sink);
        if self.result.loads.val() {
            self.is_call.d.next = self.results.data.val().arrival.any()
                && !self.results.data.val().length.any()
                && self
                    .results
                    .data
                    .val()
                    .value
                    .get_bits::<MARK_BITS>(MARK_LOW)
                    == CALL_MARK;
        }
        self.is_ours.next = self.running.val() && !self.result.source.data.val().arrival.any();
        Source::<Completion>::link(&mut self.completions, &mut self.result.source);
        if self.phase.q.val() == Phase::Report {
            self.result.source.ready.next = false;
        }
        if self.is_call.q.val() || self.is_ours.val() {
            self.completions.valid.next = false;
            self.result.source.ready.next = true;
        }
        self.passed.down.next = self.completions.valid.val()
            && self.completions.ready.val()
            && !self.result.source.data.val().arrival.any();

        self.status.next = self.umpire.outcome.val().status.into();
        self.cause.next = self.umpire.outcome.val().cause.into();
        self.value.next = bit_cast::<32, 24>(self.umpire.outcome.val().node)
            | (bit_cast::<32, 2>(self.cause.val()) << (CAUSE_SHIFT as u64));
        if self.phase.q.val() == Phase::Report {
            self.completions.valid.next = true;
            self.completions.data.next = self.blank.val();
            self.completions.data.next.operation = self.command.q.val().operation;
            self.completions.data.next.status = bit_cast::<8, 3>(self.status.val());
            self.completions.data.next.node = self.command.q.val().node;
            self.completions.data.next.id = self.command.q.val().id;
            self.completions.data.next.value = bit_cast::<64, 32>(self.value.val());
        }

        self.planner.command.next = self.command.q.val();
        self.carver.enabled.next = self.phase.q.val() == Phase::Prepare || self.running.val();
        self.carver.plan.next = self.planner.plan.val();
        self.carver.remote.next = self.listener.news.val().remote;
        self.listener.running.next = self.running.val();
        self.listener.plan.next = self.planner.plan.val();
        self.listener.serial.next = self.serial.q.val();
        self.listener.called.next = self.result.source.valid.val() && self.is_call.q.val();
        self.listener.arrival.next = self.result.source.data.val();
        self.umpire.clears.next = self.phase.q.val() == Phase::Drain;
        self.umpire.valid.next = self.planner.valid.val();
        self.umpire.running.next = self.running.val() && !self.speaker.ended.val();
        self.umpire.plan.next = self.planner.plan.val();
        self.umpire.news.next = self.listener.news.val();
        self.umpire.reported.next = self.listener.outcome.val();
        self.umpire.completes.next = self.result.source.valid.val() && self.is_ours.val();
        self.umpire.completion.next = self.result.source.data.val();
        self.umpire.quarter.next = self.quarter.val();
        self.speaker.running.next = self.running.val();
        self.speaker.plan.next = self.planner.plan.val();
        self.speaker.serial.next = self.serial.q.val();
        self.speaker.news.next = self.listener.news.val();
        Source::<Slice>::join(&mut self.carver.slices, &mut self.speaker.slices);
        self.speaker.completes.next = self.umpire.completes.val();
        self.speaker.applied.next = self.umpire.applied.val();
        self.speaker.failed.next = self.umpire.failed.val();
        self.speaker.excuse.next =
            self.value.val() | (bit_cast::<32, 3>(self.status.val()) << (STATUS_SHIFT as u64));
    }
}
