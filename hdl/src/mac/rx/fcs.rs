use super::parser::Piece;
use crate::mac::crc::{Crc, POISON, advance};
use crate::prelude::*;

/// Judges each frame's FCS. The verdict shows three cycles after the frame's last piece, and
/// stays until the next.
#[derive(Module, Default)]
pub struct FcsChecker {
    pub clock: Signal<In, Domain>,
    pub piece: Signal<In, Piece>,
    pub right: Signal<Out, Bit>,
    pub poisoned: Signal<Out, Bit>,
    crc: Crc,
    /// The remainders that frames leave, by the number of bytes in their last piece.
    when_right: Vec<Const<Bits<32>>>,
    when_poisoned: Vec<Const<Bits<32>>>,
    bytes: Reg<Bits<3>>,
    right_remainder: Reg<Bits<32>>,
    poisoned_remainder: Reg<Bits<32>>,
    /// A frame ended one and two cycles ago.
    ended: Reg<Bits<2>>,
    is_right: Reg<Bit>,
    is_poisoned: Reg<Bit>,
}

impl FcsChecker {
    pub fn new() -> Self {
        // A right FCS turns the remainder into all ones, which its own four bytes then advance.
        let remainders = |flipped: u32| {
            let remainder = |bytes: usize| advance(!flipped, 4 + 8 - bytes);
            (0..8)
                .map(|bytes| Const::new(remainder(bytes).to_bits()))
                .collect()
        };
        Self {
            crc: Crc::new(),
            when_right: remainders(0),
            when_poisoned: remainders(POISON as u32),
            right_remainder: Reg::no_reset(),
            poisoned_remainder: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for FcsChecker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, bytes, right_remainder, poisoned_remainder);
        dff_setup!(self, clock, ended, is_right, is_poisoned);
        clock!(self, clock, crc);
        self.crc.enable.next = true;
        self.crc.data.next = self.piece.val().data;
        self.crc.valid.next = self.piece.val().valid;
        self.crc.restart.next = self.piece.val().start;

        self.bytes.d.next = 0.into();
        for count in 1..8 {
            if self.piece.val().keep.get_bit(count - 1) {
                self.bytes.d.next = bits::<3>(count as u64);
            }
        }
        self.right_remainder.d.next = self.when_right[0].val();
        self.poisoned_remainder.d.next = self.when_poisoned[0].val();
        for count in 1..8 {
            if self.bytes.q.val() == bits::<3>(count as u64) {
                self.right_remainder.d.next = self.when_right[count].val();
                self.poisoned_remainder.d.next = self.when_poisoned[count].val();
            }
        }

        self.ended.d.next = (self.ended.q.val() << 1).replace_bit(
            0,
            self.piece.val().valid && !self.piece.val().keep.get_bit(7),
        );
        if self.ended.q.val().get_bit(1) {
            self.is_right.d.next = self.crc.remainder.val() == self.right_remainder.q.val();
            self.is_poisoned.d.next = self.crc.remainder.val() == self.poisoned_remainder.q.val();
        }
        self.right.next = self.is_right.q.val();
        self.poisoned.next = self.is_poisoned.q.val();
    }
}
