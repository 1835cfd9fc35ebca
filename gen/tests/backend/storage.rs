//! Registers and memories.

use ttpgen_hdl::prelude::*;

use crate::lockstep::{lockstep, lockstep_with};
use crate::statements::{Frame, frame};
use crate::tools::text;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Idle,
    Counting,
    CoolDown,
}

/// Counts up to a limit, then rests for a cycle.
#[derive(Module, Default)]
struct Timer {
    clock: Signal<In, Domain>,
    /// Starts a count.
    start: Signal<In, Bit>,
    /// The count is over.
    done: Signal<Out, Bit>,
    /// The last value of a count.
    limit: Const<Bits<20>>,
    phase: Reg<Phase>,
    /// Cycles since the start.
    count: Reg<Bits<20>>,
}

impl Logic for Timer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, count);
        self.done.next = self.phase.q.val() == Phase::CoolDown;
        match self.phase.q.val() {
            Phase::Idle => {
                if self.start.val() {
                    self.phase.d.next = Phase::Counting;
                    self.count.d.next = 0.into();
                }
            }
            Phase::Counting => {
                comment!("The limit itself is counted too.");
                self.count.d.next = self.count.q.val() + 1;
                if self.count.q.val() == self.limit.val() {
                    self.phase.d.next = Phase::CoolDown;
                }
            }
            Phase::CoolDown => self.phase.d.next = Phase::Idle,
        }
    }
}

#[test]
fn a_state_machine() {
    let block = Timer {
        limit: Const::new(9.into()),
        count: Reg::no_reset().narrow(4),
        ..Timer::default()
    };
    let design = lockstep(block, |block, clock, random| {
        block.clock.next = clock;
        block.start.next = random.bit();
    });
    insta::assert_snapshot!(text(&design));
}

#[derive(Module, Default)]
struct Registers {
    clock: Signal<In, Domain>,
    slow_clock: Signal<In, Domain>,
    given: Signal<In, Frame<70>>,
    held: Signal<Out, Frame<70>>,
    delayed: Signal<Out, Bits<10>>,
    ahead: Signal<Out, Bits<10>>,
    ticks: Signal<Out, Bits<10>>,
    frame: Reg<Frame<70>>,
    stages: Vec<Reg<Bits<10>>>,
    sum: Reg<Bits<10>>,
    slow: Reg<Bits<10>>,
    nothing: Reg<Bits<10>>,
}

impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, frame, sum, nothing);
        dff_setup!(self, slow_clock, slow);
        if self.given.val().last {
            self.frame.d.next = self.given.val();
            if self.given.val().next > 500 {
                self.frame.d.next.body = self.frame.q.val().body;
            }
        }
        self.held.next = self.frame.q.val();
        for i in 0..self.stages.len() {
            dff_setup!(self, clock, stages[i]);
        }
        self.stages[0].d.next = self.given.val().next;
        for i in 1..self.stages.len() {
            self.stages[i].d.next = self.stages[i - 1].q.val();
        }
        self.delayed.next = self.stages[2].q.val() + self.nothing.q.val();
        self.nothing.d.next = self.given.val().next;
        self.ahead.next = self.sum.d.val();
        self.sum.d.next = self.sum.q.val() + self.given.val().next;
        self.slow.d.next = self.slow.q.val() + 1;
        self.ticks.next = self.slow.q.val();
    }
}

#[test]
fn registers_reset_narrow_and_keep_their_own_clocks() {
    let block = Registers {
        frame: Reg::default().fit(&[("next", 6), ("body", 40), ("last", 0)].into()),
        stages: vec![
            Reg::reset_to(1000.into()).narrow(7),
            Reg::no_reset(),
            Reg::default(),
        ],
        sum: Reg::reset_to(5.into()).narrow(6),
        nothing: Reg::default().narrow(0),
        ..Registers::default()
    };
    lockstep(block, |block, clock, random| {
        block.clock.next = clock;
        let clk = (random.bit() || clock.rst) && clock.clk;
        block.slow_clock.next = Domain { clk, ..clock };
        block.given.next = frame(random);
    });
}

#[derive(Module, Default)]
struct Memories {
    clock: Signal<In, Domain>,
    write: Signal<In, Bit>,
    read: Signal<In, Bit>,
    to: Signal<In, Bits<20>>,
    from: Signal<In, Bits<20>>,
    given: Signal<In, Frame<70>>,
    later: Signal<Out, Frame<70>>,
    at_once: Signal<Out, Bits<10>>,
    frames: Ram<Frame<70>>,
    links: AsyncRam<Bits<10>>,
}

impl Logic for Memories {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, frames, links);
        self.frames.write.next = self.write.val();
        self.frames.write_address.next = self.to.val();
        self.frames.write_data.next = self.given.val();
        self.frames.read.next = self.read.val();
        self.frames.read_address.next = self.from.val();
        self.later.next = self.frames.read_data.val();
        self.links.write.next = self.write.val();
        self.links.write_address.next = self.to.val();
        self.links.write_data.next = self.given.val().next;
        self.links.read_address.next = self.from.val();
        self.at_once.next = self.links.read_data.val();
    }
}

#[test]
fn memories_of_any_depth() {
    memories("", 1);
    insta::assert_snapshot!(memories("", 5));
    assert!(memories("", 8).contains("ram_style"));
}

#[test]
#[should_panic(expected = "`later_")]
fn a_collision_can_be_made_to_give_junk() {
    memories("`define DUT_RAM_COLLISION_JUNK", 1);
}

fn memories(directives: &str, depth: usize) -> String {
    let frames = Ram::new(depth).fit(&[("next", 0), ("body", 33)].into());
    let block = Memories {
        frames: if depth == 8 { frames.block() } else { frames },
        links: AsyncRam::new(depth).narrow(7),
        ..Memories::default()
    };
    let design = lockstep_with(directives, block, |block, clock, random| {
        block.clock.next = clock;
        (block.write.next, block.read.next) = (random.bit(), random.bit());
        block.to.next = (random.below(depth) + 8 * random.below(9)).to_bits();
        block.from.next = random.below(depth).to_bits();
        block.given.next = frame(random);
    });
    text(&design)
}

#[derive(Module, Default)]
struct Across {
    write_clock: Signal<In, Domain>,
    read_clock: Signal<In, Domain>,
    read: Signal<In, Bit>,
    to: Signal<In, Bits<20>>,
    from: Signal<In, Bits<20>>,
    given: Signal<In, Bits<10>>,
    later: Signal<Out, Bits<10>>,
    words: TwoClockRam<Bits<10>>,
}

impl Logic for Across {
    #[hdl_gen]
    fn update(&mut self) {
        self.words.write_clock.next = self.write_clock.val();
        self.words.write.next = self.given.val().get_bit(9);
        self.words.write_address.next = self.to.val();
        self.words.write_data.next = self.given.val();
        self.words.read_clock.next = self.read_clock.val();
        self.words.read.next = self.read.val();
        self.words.read_address.next = self.from.val();
        self.later.next = self.words.read_data.val();
    }
}

fn across(directives: &str) {
    let block = Across {
        words: TwoClockRam::new(4).narrow(7),
        ..Across::default()
    };
    lockstep_with(directives, block, |block, clock, random| {
        let writes = random.bit();
        block.write_clock.next.clk = clock.clk && writes;
        block.read_clock.next.clk = clock.clk && !writes;
        (block.read.next, block.given.next) = (random.bit(), random.bits());
        block.to.next = random.below(4).to_bits();
        block.from.next = random.below(4).to_bits();
    });
}

#[test]
fn a_memory_may_have_a_clock_for_each_port() {
    across("");
}

#[test]
#[should_panic(expected = "`later`")]
fn a_collision_between_clocks_can_be_made_to_give_junk() {
    across("`define DUT_RAM_COLLISION_JUNK");
}
