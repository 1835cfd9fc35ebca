use super::Byte;
use crate::mac::crc::{XorMatrix, advance};
use crate::prelude::*;

/// Ethernet's CRC-32, a byte a cycle. Latency 1.
///
/// In a cycle without a byte, the remainder moves down by a byte and ones come in at the top. So
/// four such cycles both read it out and start the next frame, and it needs no reset.
#[derive(Module, Default)]
pub struct ByteCrc {
    pub clock: Signal<In, Domain>,
    pub data: Signal<In, Byte>,
    pub valid: Signal<In, Bit>,
    pub remainder: Signal<Out, Bits<32>>,
    feedback: XorMatrix<8>,
    state: Reg<Bits<32>>,
}

impl ByteCrc {
    pub fn new() -> Self {
        Self {
            feedback: XorMatrix::of(|byte| advance(byte as u32, 1)),
            state: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for ByteCrc {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, state);
        self.remainder.next = self.state.q.val();
        self.feedback.operand.next = self.state.q.val().get_bits::<8>(0) ^ self.data.val();
        if self.valid.val() {
            self.state.d.next = (self.state.q.val() >> 8) ^ self.feedback.result.val();
        } else {
            self.state.d.next = !(!self.state.q.val() >> 8);
        }
    }
}
