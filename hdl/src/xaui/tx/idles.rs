//! Which ordered set takes the place of each idle column: IEEE 802.3 figure 48-6.

use crate::build::several;
use crate::prelude::*;

/// What a column leaves for the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct History {
    was_idle: Bit,
    was_align: Bit,
    /// A gap has just begun, so ||R|| follows.
    owes_skip: Bit,
    /// The last gap began with ||A||, so the next begins with ||K||.
    began_with_align: Bit,
}

/// The set for an idle column: ||K|| if no other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Choice {
    pub align: Bit,
    pub skip: Bit,
    pub sequence: Bit,
}

/// One column's step. Combinational.
#[derive(Module, Default)]
struct IdleStep {
    pub earlier: Signal<In, History>,
    pub idle: Signal<In, Bit>,
    pub align_due: Signal<In, Bit>,
    pub sequence_waits: Signal<In, Bit>,
    pub coin: Signal<In, Bit>,
    pub choice: Signal<Out, Choice>,
    pub later: Signal<Out, History>,
}

impl Logic for IdleStep {
    #[hdl_gen]
    fn update(&mut self) {
        self.choice.next.align = self.idle.val()
            && self.align_due.val()
            && !self.earlier.val().was_align
            && !self.earlier.val().owes_skip
            && (self.earlier.val().was_idle || !self.earlier.val().began_with_align);
        self.choice.next.sequence =
            self.idle.val() && self.earlier.val().was_align && self.sequence_waits.val();
        self.choice.next.skip =
            self.earlier.val().was_idle && (self.earlier.val().owes_skip || self.coin.val());

        self.later.next.was_idle = self.idle.val();
        self.later.next.was_align = self.choice.val().align;
        self.later.next.owes_skip = (self.idle.val() && !self.earlier.val().was_idle)
            || (self.choice.val().sequence && self.earlier.val().owes_skip);
        self.later.next.began_with_align = self.earlier.val().began_with_align;
        if self.idle.val() && !self.earlier.val().was_idle {
            self.later.next.began_with_align = self.choice.val().align;
        }
    }
}

/// The sequence of x^7 + x^6 + 1, `STEPS` bits at a time.
#[derive(Module, Default)]
struct Dice<const STEPS: usize> {
    pub clock: Signal<In, Domain>,
    pub roll: Signal<In, Bit>,
    pub value: Signal<Out, Bits<STEPS>>,
    /// Inverted, so that all zeros is a state of the sequence.
    state: Reg<Bits<7>>,
    rolled: Signal<Local, Bits<7>>,
}

impl<const STEPS: usize> Logic for Dice<STEPS> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state);
        self.value.next = self.state.q.val().get_bits::<STEPS>(0);
        self.rolled.next = self.state.q.val();
        for _step in 0..STEPS {
            self.rolled.next = (self.rolled.val() << 1).replace_bit(
                0,
                self.rolled.val().get_bit(6) == self.rolled.val().get_bit(5),
            );
        }
        if self.roll.val() {
            self.state.d.next = self.rolled.val();
        }
    }
}

/// The least number of columns between two ||A||, less the five that pass before the count starts.
const LEAST_COUNT: u64 = 16 - 5;

/// Chooses for two columns a cycle. ||A|| falls due after 16 to 31 other columns. Latency 1.
#[derive(Module, Default)]
pub struct IdleChooser {
    pub clock: Signal<In, Domain>,
    /// A bit for each column that is idle or reports a fault.
    pub idle: Signal<In, Bits<2>>,
    /// A column reports a fault.
    pub reports: Signal<In, Bit>,
    /// `sequence` overrides `align`, and `align` overrides `skip`.
    pub choice: [Signal<Out, Choice>; 2],
    step: Vec<IdleStep>,
    coins: Dice<2>,
    spacing: Dice<4>,
    history: Reg<History>,
    chosen: Vec<Reg<Choice>>,
    sequence_waits: Reg<Bit>,
    align_due: Reg<Bits<2>>,
    /// Columns from the start of the next word until ||A|| is due, while `counting`.
    count: Reg<Bits<5>>,
    counting: Reg<Bit>,
}

impl IdleChooser {
    pub fn new() -> Self {
        Self {
            step: several(2, |_| IdleStep::default()),
            chosen: several(2, |_| Reg::default()),
            counting: Reg::reset_to(true),
            ..Self::default()
        }
    }
}

impl Logic for IdleChooser {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            history,
            sequence_waits,
            align_due,
            count,
            counting
        );
        clock!(self, clock, coins, spacing);
        self.coins.roll.next = true;
        self.step[0].earlier.next = self.history.q.val();
        self.step[1].earlier.next = self.step[0].later.val();
        self.history.d.next = self.step[1].later.val();
        for column in 0..2 {
            clock!(self, clock, chosen[column]);
            self.step[column].idle.next = self.idle.val().get_bit(column);
            self.step[column].align_due.next =
                self.align_due.q.val().get_bit(column) && !self.spacing.roll.val();
            self.step[column].sequence_waits.next = self.sequence_waits.q.val();
            self.step[column].coin.next = self.coins.value.val().get_bit(1 - column);
            self.chosen[column].d.next = self.step[column].choice.val();
            self.choice[column].next = self.chosen[column].q.val();
        }
        if self.reports.val() {
            self.sequence_waits.d.next = true;
        } else if self.chosen[0].q.val().sequence || self.chosen[1].q.val().sequence {
            self.sequence_waits.d.next = false;
        }

        self.spacing.roll.next = self.chosen[0].q.val().align || self.chosen[1].q.val().align;
        self.count.d.next = self.count.q.val() - 2;
        if self.spacing.roll.val() {
            self.count.d.next = bit_cast::<5, 4>(self.spacing.value.val())
                + LEAST_COUNT
                + self.chosen[1].q.val().align;
            self.counting.d.next = true;
            self.align_due.d.next = 0.into();
        } else if !self.counting.q.val() {
            self.align_due.d.next = 3.into();
        } else if self.count.q.val() >> 1 == 0 {
            self.counting.d.next = false;
            self.align_due.d.next = bits::<2>(2).replace_bit(0, !self.count.q.val().get_bit(0));
        }
    }
}
