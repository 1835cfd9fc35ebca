use super::banks::Banks;
use super::stock::Stock;
use super::types::*;
use crate::build::{Shift, constant};
use crate::fabric::gate::Ruling;
use crate::link::types::Cost;
use crate::prelude::*;

/// An input's frames, each in a chain of cells and with a docket.
///
/// Every frame is written as it comes, and overwrites the last unless that was admitted. `stored`
/// follows the last beat by a cycle, and a read takes one. Reset frees all cells.
#[derive(Module, Default)]
pub struct Buffer<const W: usize> {
    pub clock: Signal<In, Domain>,
    pub now: Signal<In, Time>,
    pub slice: Signal<In, Slice<W>>,
    pub ruling: Signal<In, Ruling>,
    /// With the last beat: what the frame was charged.
    pub cost: Signal<In, Cost>,
    pub stored: Signal<Out, Bit>,
    /// That frame's first cell, until the next is stored.
    pub stored_cell: Signal<Out, Cell>,
    /// An admitted frame found no cell instead.
    pub spilled: Signal<Out, Bit>,
    pub docket_cell: Signal<In, Cell>,
    pub docket: Signal<Out, Docket>,
    pub read_cell: Signal<In, Cell>,
    pub read_beat: Signal<In, BeatIndex>,
    pub read_data: Signal<Out, Bits<W>>,
    /// The cell that follows `read_cell` in its frame.
    pub next_cell: Signal<Out, Cell>,
    pub free: Signal<In, Bit>,
    pub freed_cell: Signal<In, Cell>,
    words: Banks<W>,
    links: Ram<Cell>,
    dockets: Ram<Docket>,
    stock: Stock,
    first: Reg<Cell>,
    current: Reg<Cell>,
    /// The frame has outgrown the free cells, or the longest frame.
    short: Reg<Bit>,
    kept: Reg<Bit>,
    kept_cell: Reg<Cell>,
    lost: Reg<Bit>,
    fills_cell: Signal<Local, Bit>,
    ends: Signal<Local, Bit>,
    keeps: Signal<Local, Bit>,
    cell_shift: Const<Shift>,
    beat_mask: Const<BeatIndex>,
    last_beat: Const<BeatIndex>,
}

impl<const W: usize> Buffer<W> {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            words: Banks::new(sizes.cells * sizes.cell_beats()),
            links: Ram::new(sizes.cells).narrow(sizes.cell_bits()).block(),
            dockets: Ram::new(sizes.cells).fit(&sizes.widths()).block(),
            stock: Stock::new(sizes),
            first: sizes.cell(),
            current: sizes.cell(),
            kept_cell: sizes.cell(),
            cell_shift: sizes.cell_shift(),
            beat_mask: constant(sizes.cell_beats() - 1),
            last_beat: constant(sizes.frame_beats() - 1),
            ..Self::default()
        }
    }
}

impl<const W: usize> Logic for Buffer<W> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, first, current, short, kept, kept_cell, lost);
        clock!(self, clock, words, links, dockets, stock);
        self.words.write.next = self.ruling.val().valid;
        self.words.write_address.next = (self.current.q.val() << self.cell_shift.val())
            | bit_cast::<20, 8>(self.ruling.val().last_beat & self.beat_mask.val());
        self.words.write_data.next = self.slice.val().data;
        self.links.write.next = self.ruling.val().valid;
        self.links.write_address.next = self.current.q.val();
        self.links.write_data.next = self.stock.next_free.val();

        self.ends.next = self.ruling.val().valid && self.slice.val().last;
        self.fills_cell.next = self.ruling.val().valid
            && !self.slice.val().last
            && (self.ruling.val().last_beat & self.beat_mask.val()) == self.beat_mask.val();
        self.keeps.next =
            self.ruling.val().admitted && !self.short.q.val() && self.stock.has_cell.val();
        self.stock.take.next = (self.fills_cell.val() || self.ruling.val().admitted)
            && !self.short.q.val()
            && self.stock.has_cell.val();
        self.stock.commit.next = self.keeps.val();
        self.stock.restore.next = self.ends.val() && !self.keeps.val();
        if self.stock.restore.val() {
            self.current.d.next = self.first.q.val();
        } else if self.stock.take.val() {
            self.current.d.next = self.stock.next_free.val();
        }
        if self.ends.val() {
            self.short.d.next = false;
        } else if (self.fills_cell.val() && !self.stock.has_cell.val())
            || (self.ruling.val().valid && self.ruling.val().last_beat == self.last_beat.val())
        {
            self.short.d.next = true;
        }

        self.dockets.write.next = self.ruling.val().admitted;
        self.dockets.write_address.next = self.first.q.val();
        self.dockets.write_data.next.last_beat = self.ruling.val().last_beat;
        self.dockets.write_data.next.top = self.slice.val().top;
        self.dockets.write_data.next.cost = self.cost.val();
        self.dockets.write_data.next.stored_at = self.now.val();
        self.dockets.write_data.next.steered = self.ruling.val().steered;
        self.kept.d.next = self.keeps.val();
        self.lost.d.next = self.ruling.val().admitted && !self.keeps.val();
        if self.keeps.val() {
            self.first.d.next = self.stock.next_free.val();
            self.kept_cell.d.next = self.first.q.val();
        }
        self.stored.next = self.kept.q.val();
        self.stored_cell.next = self.kept_cell.q.val();
        self.spilled.next = self.lost.q.val();

        self.dockets.read.next = true;
        self.dockets.read_address.next = self.docket_cell.val();
        self.docket.next = self.dockets.read_data.val();
        self.words.read_address.next = (self.read_cell.val() << self.cell_shift.val())
            | bit_cast::<20, 8>(self.read_beat.val() & self.beat_mask.val());
        self.read_data.next = self.words.read_data.val();
        self.links.read.next = true;
        self.links.read_address.next = self.read_cell.val();
        self.next_cell.next = self.links.read_data.val();
        self.stock.free.next = self.free.val();
        self.stock.freed_cell.next = self.freed_cell.val();
    }
}
