use super::types::*;
use crate::prelude::*;
use crate::stream::Address;

/// `has_cell` is two cycles old, and so many cells can have been taken meanwhile.
const UNCOUNTED: u64 = 2;

/// The free cells of an input's buffer. Those taken for a frame can be put back all at once.
///
/// `next_free` is the next in every cycle. Reset frees all but cell 0, one in each cycle.
#[derive(Module, Default)]
pub struct Stock {
    pub clock: Signal<In, Domain>,
    pub next_free: Signal<Out, Cell>,
    pub has_cell: Signal<Out, Bit>,
    pub take: Signal<In, Bit>,
    /// With `take`: all that have been taken are gone for good.
    pub commit: Signal<In, Bit>,
    /// Puts back those that are not.
    pub restore: Signal<In, Bit>,
    pub free: Signal<In, Bit>,
    pub freed_cell: Signal<In, Cell>,
    cells: Ram<Cell>,
    head: Reg<Address>,
    committed: Reg<Address>,
    tail: Reg<Address>,
    level: Reg<Address>,
    stocked: Reg<Bit>,
    /// The cells from 1 up to this have yet to be freed.
    unused: Reg<Cell>,
    place: Signal<Local, Address>,
}

impl Stock {
    pub fn new(sizes: &Sizes) -> Self {
        let bits = sizes.cell_bits();
        Self {
            cells: Ram::new(1 << bits).narrow(bits).block(),
            head: sizes.cell(),
            committed: sizes.cell(),
            tail: sizes.cell(),
            level: sizes.cell(),
            unused: Reg::reset_to((sizes.cells - 1).to_bits()).narrow(bits),
            ..Self::default()
        }
    }
}

impl Logic for Stock {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, head, committed, tail, level, stocked, unused);
        clock!(self, clock, cells);
        self.place.next = self.head.q.val();
        if self.restore.val() {
            self.place.next = self.committed.q.val();
        } else if self.take.val() {
            self.place.next = self.head.q.val() + 1;
        }
        self.head.d.next = self.place.val();
        if self.commit.val() {
            self.committed.d.next = self.head.q.val() + 1;
        }
        self.cells.read.next = true;
        self.cells.read_address.next = self.place.val();
        self.level.d.next = self.tail.q.val() - self.head.q.val();
        self.stocked.d.next = self.level.q.val() > UNCOUNTED;
        self.next_free.next = self.cells.read_data.val();
        self.has_cell.next = self.stocked.q.val();

        self.cells.write.next = self.free.val() || self.unused.q.val().any();
        self.cells.write_address.next = self.tail.q.val();
        self.cells.write_data.next = self.freed_cell.val();
        if !self.free.val() && self.unused.q.val().any() {
            self.cells.write_data.next = self.unused.q.val();
            self.unused.d.next = self.unused.q.val() - 1;
        }
        if self.cells.write.val() {
            self.tail.d.next = self.tail.q.val() + 1;
        }
    }
}
