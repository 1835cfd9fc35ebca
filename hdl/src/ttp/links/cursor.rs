use super::column::{Access, Column};
use super::entry::*;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Where a link stands in its chain of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Place {
    /// The piece to send next, if there is one.
    cell: Cell,
    last_byte: LastByte,
    more: Bit,
    last_cell: Cell,
    /// The link has gone back. The next piece is the head of the chain, once that has settled.
    adrift: Bit,
}

/// The column of the link table that follows each link's chain, so that a visit can both add a piece
/// and send one.
///
/// It keeps step with the other columns, and needs no reset.
#[derive(Module, Default)]
pub struct Cursor {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, Access>,
    pub head: Signal<In, Head>,
    /// The link being compared has gone back.
    pub adrift: Signal<Out, Bit>,
    /// The visit being updated, and what it does.
    pub request: Signal<In, Request>,
    pub facts: Signal<In, Facts>,
    pub work: Signal<In, Work>,
    /// The piece that it sends, and the cell that it appends to.
    pub piece: Signal<Out, Piece>,
    pub last_cell: Signal<Out, Cell>,
    places: Column<Place>,
    heads: Ram<Piece>,
    /// For each cell, the piece that follows it.
    successors: Ram<Piece>,
    upcoming: Reg<Piece>,
    new_piece: Signal<Local, Piece>,
    following: Signal<Local, Piece>,
}

impl Cursor {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            places: Column::new(sizes),
            heads: sizes.ram(sizes.links),
            successors: sizes.ram(sizes.cells),
            upcoming: sizes.stage(),
            ..Self::default()
        }
    }
}

impl Logic for Cursor {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, places, heads, successors, upcoming);
        self.places.access.next = self.access.val();
        self.heads.write.next = self.head.val().valid;
        self.heads.write_address.next = bit_cast::<20, 10>(self.head.val().slot);
        self.heads.write_data.next.cell = self.head.val().cell;
        self.heads.write_data.next.last_byte = self.head.val().last_byte;
        self.heads.write_data.next.more = self.head.val().more;
        self.heads.read.next = true;
        self.heads.read_address.next = bit_cast::<20, 10>(self.access.val().read_slot);

        comment!("Compare.");
        self.adrift.next = self.places.fetched.val().adrift;
        self.upcoming.d.next.cell = self.places.fetched.val().cell;
        self.upcoming.d.next.last_byte = self.places.fetched.val().last_byte;
        self.upcoming.d.next.more = self.places.fetched.val().more;
        if self.adrift.val() {
            self.upcoming.d.next = self.heads.read_data.val();
        }
        self.successors.read.next = true;
        self.successors.read_address.next = bit_cast::<20, 14>(self.upcoming.d.val().cell);

        comment!("Update.");
        self.new_piece.next.cell = self.request.val().cell;
        self.new_piece.next.last_byte = self.request.val().last_byte;
        self.new_piece.next.more = self.request.val().more;
        self.piece.next = self.upcoming.q.val();
        self.following.next = self.successors.read_data.val();
        if self.facts.val().none_ahead {
            self.piece.next = self.new_piece.val();
        }
        if self.facts.val().none_ahead || self.facts.val().one_ahead {
            self.following.next = self.new_piece.val();
        }
        self.last_cell.next = self.places.held.val().last_cell;
        self.successors.write.next = self.work.val().append && !self.work.val().was_empty;
        self.successors.write_address.next = bit_cast::<20, 14>(self.last_cell.val());
        self.successors.write_data.next = self.new_piece.val();

        self.places.updated.next = self.places.held.val();
        if self.work.val().append {
            self.places.updated.next.last_cell = self.request.val().cell;
        }
        if self.work.val().send || (self.work.val().append && self.facts.val().none_ahead) {
            self.places.updated.next.cell = self.following.val().cell;
            self.places.updated.next.last_byte = self.following.val().last_byte;
            self.places.updated.next.more = self.following.val().more;
            self.places.updated.next.adrift = false;
        }
        if self.work.val().seeking {
            self.places.updated.next.adrift = true;
        }
    }
}
