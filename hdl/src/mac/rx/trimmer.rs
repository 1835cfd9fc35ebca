use super::parser::Piece;
use crate::prelude::*;

/// A beat of a frame without its FCS. The fields after `last` count only with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Received {
    pub valid: Bit,
    pub data: Bits<64>,
    pub keep: Bits<8>,
    pub last: Bit,
    pub bad: Bit,
    pub numbered: Bit,
    pub seq: Bits<20>,
}

/// Cuts the last four bytes off each frame. The last beat shows one or two cycles after the last
/// piece.
#[derive(Module, Default)]
pub struct FcsTrimmer {
    pub clock: Signal<In, Domain>,
    pub piece: Signal<In, Piece>,
    pub beat: Signal<Out, Received>,
    /// A piece waits here until the next tells how much of it is FCS.
    held: Reg<Piece>,
    holding: Reg<Bit>,
    out: Reg<Received>,
}

impl FcsTrimmer {
    pub fn new() -> Self {
        Self {
            held: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for FcsTrimmer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, holding, out);
        self.beat.next = self.out.q.val();
        self.out.d.next.data = self.held.q.val().data;
        self.out.d.next.numbered = self.held.q.val().numbered;
        self.out.d.next.seq = self.held.q.val().seq;
        if self.holding.q.val() && !self.held.q.val().keep.get_bit(7) {
            self.out.d.next.valid = true;
            self.out.d.next.keep = self.held.q.val().keep >> 4;
            self.out.d.next.last = true;
            self.out.d.next.bad = self.held.q.val().malformed;
            self.holding.d.next = false;
        } else {
            self.out.d.next.valid = self.holding.q.val() && self.piece.val().valid;
            self.out.d.next.keep = (self.piece.val().keep << 4) | 0x0F;
            self.out.d.next.last =
                self.holding.q.val() && self.piece.val().valid && !self.piece.val().keep.get_bit(4);
            self.out.d.next.bad = self.piece.val().malformed;
        }
        if self.piece.val().valid {
            self.held.d.next = self.piece.val();
            self.holding.d.next = self.piece.val().keep.get_bit(4);
        }
    }
}
