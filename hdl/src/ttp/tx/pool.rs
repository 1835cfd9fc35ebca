use super::quota::Quota;
use crate::build::{constant, several};
use crate::prelude::*;
use crate::stream::Fifo;

use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct FreeCell {
    cell: Cell,
}

/// The free cells of the replay buffer, shared between the VCs.
///
/// It hands out a cell every other cycle at most, to the VC that holds the fewest, so that none can
/// keep another from its share of the wire. Reset frees them all.
#[derive(Module, Default)]
pub struct Pool {
    pub clock: Signal<In, Domain>,
    /// The VCs that already hold a cell for their next piece.
    pub stocked: Signal<In, VcSet>,
    /// Those that will need one in the next cycle.
    pub needy: Signal<In, VcSet>,
    /// Those that are filling a cell.
    pub writing: Signal<In, VcSet>,
    pub refill: Signal<Out, VcSet>,
    pub refill_cell: Signal<Out, Cell>,
    pub free: Signal<In, Bit>,
    pub freed_cell: Signal<In, Cell>,
    pub freed_vc: Signal<In, Vc>,
    /// A replay is still being read from `read_cell`, which may have been freed meanwhile.
    pub reading: Signal<In, Bit>,
    pub read_cell: Signal<In, Cell>,
    /// The VCs that have no piece in the buffer.
    pub empty: Signal<Out, VcSet>,
    returned: Fifo<FreeCell>,
    quota: Quota,
    /// Cells from this one up have never been used, which spares filling `returned` at reset.
    untouched: Reg<Count>,
    spare: Reg<Cell>,
    has_spare: Reg<Bit>,
    /// The VCs that, a cycle ago, had no cell and were allowed one.
    asking: Reg<VcSet>,
    /// For each VC, those that held fewer cells a cycle ago, or as many and have a lower number.
    poorer: Vec<Reg<VcSet>>,
    ahead: Signal<Local, VcSet>,
    yielding: Signal<Local, VcSet>,
    cells: Const<Count>,
}

impl Pool {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            returned: Fifo::new(sizes.cells, 0, &sizes.widths()),
            poorer: several(sizes.vcs, |_| Reg::default()),
            quota: Quota::new(sizes.vcs, sizes.cells, sizes.reserved_cells),
            untouched: Reg::default().narrow(sizes.count_bits()),
            spare: Reg::no_reset().narrow(sizes.cell_bits()),
            cells: constant(sizes.cells),
            ..Self::default()
        }
    }
}

impl Logic for Pool {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, untouched, spare, has_spare, asking);
        clock!(self, clock, returned, quota);
        self.returned.push.next = self.free.val();
        self.returned.item.next.cell = self.freed_cell.val();

        self.returned.commit.next = true;
        self.returned.restart.next = false;
        self.quota.give.next = self.free.val();
        self.quota.giver.next = self.freed_vc.val();

        self.refill.next = 0.into();
        self.refill_cell.next = self.spare.q.val();
        self.quota.taker.next = 0.into();
        self.empty.next = 0.into();
        self.yielding.next = 0.into();
        for vc in 0..self.quota.held.len() {
            clock!(self, clock, poorer[vc]);
            self.ahead.next = 0.into();
            for other in 0..self.quota.held.len() {
                if other < vc {
                    self.ahead.next = self.ahead.val().replace_bit(
                        other,
                        self.quota.held[other].val() <= self.quota.held[vc].val(),
                    );
                } else if other > vc {
                    self.ahead.next = self.ahead.val().replace_bit(
                        other,
                        self.quota.held[other].val() < self.quota.held[vc].val(),
                    );
                }
            }
            self.poorer[vc].d.next = self.ahead.val();
            comment!("The last cells are kept for a poorer VC that is about to ask.");
            self.yielding.next = self.yielding.val().replace_bit(
                vc,
                self.quota.scarce.val() && (self.poorer[vc].q.val() & self.writing.val()).any(),
            );
            if self.has_spare.q.val()
                && self.asking.q.val().get_bit(vc)
                && !(self.asking.q.val() & self.poorer[vc].q.val()).any()
            {
                self.refill.next = bits::<4>(1) << vc as u64;
                self.quota.taker.next = bits::<2>(vc as u64);
            }
            self.empty.next = self.empty.val().replace_bit(
                vc,
                self.quota.held[vc].val() == bits::<15>(0) + self.stocked.val().get_bit(vc),
            );
        }
        self.quota.take.next = self.refill.val().any();
        self.asking.d.next = self.quota.allowed.val() & self.needy.val() & !self.yielding.val();

        self.returned.source.ready.next = false;
        if self.has_spare.q.val() {
            self.has_spare.d.next = !self.refill.val().any();
        } else if self.untouched.q.val() != self.cells.val() {
            self.spare.d.next = self.untouched.q.val().get_bits::<14>(0);
            self.has_spare.d.next = true;
            self.untouched.d.next = self.untouched.q.val() + 1;
        } else if !self.reading.val()
            || self.returned.source.data.val().cell != self.read_cell.val()
        {
            self.spare.d.next = self.returned.source.data.val().cell;
            self.has_spare.d.next = self.returned.source.valid.val();
            self.returned.source.ready.next = true;
        }
    }
}
