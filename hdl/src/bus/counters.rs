use super::axil::{Bus, RegisterAddress, Value};
use crate::build::{constant, several};
use crate::prelude::*;

/// A counter's number, and what a counter can gain in one round of them all.
type Small = Bits<6>;

/// One counter on its way through the adder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Visit {
    index: Small,
    gained: Small,
    /// The RAM holds a total for it, so this is not the first round.
    has_total: Bit,
}

/// A page of counters. Their totals are in RAM, and one adder takes them in turn.
///
/// A read waits for its counter's turn. Reset clears them all.
#[derive(Module, Default)]
pub struct CountersPage<const N: usize> {
    pub clock: Signal<In, Domain>,
    pub steps: Signal<In, Bits<N>>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    /// What each counter has gained since its last turn.
    recent: Vec<Reg<Small>>,
    totals: Ram<Value>,
    index: Reg<Small>,
    has_totals: Reg<Bit>,
    reading: Reg<Visit>,
    adding: Reg<Visit>,
    total: Reg<Value>,
    sum: Reg<Value>,
    sum_index: Reg<Small>,
    addressed: Reg<Bit>,
    due: Reg<Bit>,
    page: Const<RegisterAddress>,
}

impl<const N: usize> CountersPage<N> {
    pub fn new(page: u16) -> Self {
        const { assert!(N > 4 && N < 64) };
        Self {
            recent: several(N, |_| Reg::default()),
            totals: Ram::new(N.next_power_of_two()).block(),
            page: constant(page.into()),
            ..Self::default()
        }
    }
}

impl<const N: usize> Logic for CountersPage<N> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, index, has_totals);
        clock!(
            self, clock, totals, reading, adding, total, sum, sum_index, addressed, due
        );
        self.index.d.next = self.index.q.val() + 1;
        if self.index.q.val().index() == N - 1 {
            self.index.d.next = 0.into();
            self.has_totals.d.next = true;
        }

        self.reading.d.next.index = self.index.q.val();
        self.reading.d.next.has_total = self.has_totals.q.val();
        self.reading.d.next.gained = 0.into();
        for counter in 0..self.recent.len() {
            clock!(self, clock, recent[counter]);
            self.recent[counter].d.next =
                self.recent[counter].q.val() + self.steps.val().get_bit(counter);
            if self.index.q.val().index() == counter {
                self.reading.d.next.gained = self.recent[counter].q.val();
                self.recent[counter].d.next = bits::<6>(0) + self.steps.val().get_bit(counter);
            }
        }
        self.totals.read.next = self.has_totals.q.val();
        self.totals.read_address.next = bit_cast::<20, 6>(self.index.q.val());

        self.adding.d.next = self.reading.q.val();
        self.total.d.next = 0.into();
        if self.reading.q.val().has_total {
            self.total.d.next = self.totals.read_data.val();
        }
        self.sum.d.next = self.total.q.val() + bit_cast::<32, 6>(self.adding.q.val().gained);
        self.sum_index.d.next = self.adding.q.val().index;
        self.totals.write.next = true;
        self.totals.write_address.next = bit_cast::<20, 6>(self.sum_index.q.val());
        self.totals.write_data.next = self.sum.q.val();

        self.addressed.d.next = self.bus.val().address >> 8 == self.page.val() >> 8
            && self.bus.val().address.get_bits::<6>(2).index() < N;
        self.due.d.next = self.bus.val().address.get_bits::<6>(2) == self.adding.q.val().index;
        self.busy.next = self.addressed.q.val() && !self.due.q.val();
        self.read_data.next = 0.into();
        if self.addressed.q.val() {
            self.read_data.next = self.sum.q.val();
        }
    }
}
