use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Enough to cover the way to the link table and back at the highest rate of packets.
const PLACES: usize = 4;

/// Keeps a lane's pieces until the link table has placed them, and offers them all again when it
/// refuses the oldest.
///
/// A piece that comes with none waiting is on offer in the same cycle. Reset empties it.
#[derive(Module, Default)]
pub struct Outbox {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    pub new_piece: Signal<In, Append>,
    pub holding: Signal<Out, Bit>,
    pub full: Signal<Out, Bit>,
    /// An earlier piece has yet to be offered.
    pub waiting: Signal<Out, Bit>,
    /// That one, or else `new_piece`. All have the node and VC of `new_piece`.
    pub piece: Signal<Out, Append>,
    /// `piece` is taken, if there is one.
    pub offered: Signal<In, Bit>,
    pub placed: Signal<In, Bit>,
    pub refused: Signal<In, Bit>,
    pieces: AsyncRam<Append>,
    tail: Reg<Bits<2>>,
    next: Reg<Bits<2>>,
    head: Reg<Bits<2>>,
    /// A bit for each piece, from bit 0 up.
    unplaced: Reg<Bits<PLACES>>,
    unoffered: Reg<Bits<PLACES>>,
    remaining: Signal<Local, Bits<PLACES>>,
}

impl Outbox {
    pub fn new(sizes: &Sizes) -> Self {
        let widths = sizes
            .widths()
            .with([("node", 0), ("vc", 0), ("trailing", 0)]);
        Self {
            pieces: AsyncRam::new(PLACES).fit(&widths),
            ..Self::default()
        }
    }
}

impl Logic for Outbox {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, tail, next, head, unplaced, unoffered);
        clock!(self, clock, pieces);
        self.holding.next = self.unplaced.q.val().get_bit(0);
        self.full.next = self.unplaced.q.val().get_bit(PLACES - 1);
        self.waiting.next = self.unoffered.q.val().get_bit(0);

        self.pieces.write.next = !self.full.val();
        self.pieces.write_address.next = bit_cast::<20, 2>(self.tail.q.val());
        self.pieces.write_data.next = self.new_piece.val();
        self.pieces.read_address.next = bit_cast::<20, 2>(self.next.q.val());
        self.piece.next = self.new_piece.val();
        if self.waiting.val() {
            self.piece.next = self.pieces.read_data.val();
            self.piece.next.node = self.new_piece.val().node;
            self.piece.next.vc = self.new_piece.val().vc;
        }
        self.piece.next.trailing = self.next.q.val() != self.head.q.val();

        self.remaining.next = self.unplaced.q.val();
        if self.placed.val() {
            self.remaining.next = self.unplaced.q.val() >> 1;
            self.head.d.next = self.head.q.val() + 1;
        }
        self.unplaced.d.next = self.remaining.val();
        if self.push.val() {
            self.unplaced.d.next = (self.remaining.val() << 1) | 1;
            self.tail.d.next = self.tail.q.val() + 1;
        }

        if self.refused.val() {
            self.next.d.next = self.head.q.val();
            self.unoffered.d.next = self.unplaced.d.val();
        } else if self.offered.val() && (self.waiting.val() || self.push.val()) {
            self.next.d.next = self.next.q.val() + 1;
            if !self.push.val() {
                self.unoffered.d.next = self.unoffered.q.val() >> 1;
            }
        } else if self.push.val() {
            self.unoffered.d.next = (self.unoffered.q.val() << 1) | 1;
        }
    }
}
