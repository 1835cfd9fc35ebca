//! Ethernet's CRC-32 as fixed XOR equations.
//!
//! The loop only ever takes whole words, so a frame's last word is filled with zeros. The sender
//! then undoes those zeros, and the receiver expects a remainder that has been through them.

use crate::prelude::*;

/// Reflected: bit 0 is the first on the wire.
const POLYNOMIAL: u32 = 0xEDB8_8320;
/// What turns a right FCS into a poisoned one.
pub const POISON: u64 = 0xAAAA_AAAA;

/// The remainder after `bytes` more bytes of zeros.
pub fn advance(remainder: u32, bytes: usize) -> u32 {
    (0..8 * bytes).fold(remainder, |r, _| (r >> 1) ^ ((r & 1) * POLYNOMIAL))
}

/// The inverse of [`advance`].
pub fn rewind(remainder: u32, bytes: usize) -> u32 {
    (0..8 * bytes).fold(remainder, |r, _| {
        let fed_back = r >> 31;
        (r ^ (fed_back * POLYNOMIAL)) << 1 | fed_back
    })
}

/// Each bit of `result` is the XOR of some bits of `operand`. Combinational.
#[derive(Module, Default)]
pub struct XorMatrix<const N: usize> {
    pub operand: Signal<In, Bits<N>>,
    pub result: Signal<Out, Bits<32>>,
    taps: Vec<Const<Bits<N>>>,
}

impl<const N: usize> XorMatrix<N> {
    /// The equations of a function that is linear over GF(2).
    pub fn of(function: impl Fn(u64) -> u32) -> Self {
        let taps_of = |bit: usize| {
            let reaching = (0..N).filter(|tap| function(1 << tap) >> bit & 1 == 1);
            Const::new(bits(reaching.map(|tap| 1 << tap).sum()))
        };
        Self {
            taps: (0..32).map(taps_of).collect(),
            ..Self::default()
        }
    }
}

impl<const N: usize> Logic for XorMatrix<N> {
    #[hdl_gen]
    fn update(&mut self) {
        self.result.next = 0.into();
        for bit in 0..32 {
            self.result.next = self
                .result
                .val()
                .replace_bit(bit, (self.operand.val() & self.taps[bit].val()).xor());
        }
    }
}

/// The running CRC of whole words. Latency 2.
#[derive(Module, Default)]
pub struct Crc {
    pub clock: Signal<In, Domain>,
    /// Without this the whole pipeline stands still.
    pub enable: Signal<In, Bit>,
    pub data: Signal<In, Bits<64>>,
    /// `data` counts.
    pub valid: Signal<In, Bit>,
    /// Forget all words so far, and this one.
    pub restart: Signal<In, Bit>,
    pub remainder: Signal<Out, Bits<32>>,
    of_data: XorMatrix<64>,
    of_state: XorMatrix<32>,
    /// What the word adds, worked out before it enters the loop.
    share: Reg<Bits<32>>,
    adding: Reg<Bit>,
    restarting: Reg<Bit>,
    state: Reg<Bits<32>>,
}

impl Crc {
    pub fn new() -> Self {
        Self {
            of_data: XorMatrix::of(|data| {
                advance(advance(data as u32, 4) ^ (data >> 32) as u32, 4)
            }),
            of_state: XorMatrix::of(|state| advance(state as u32, 8)),
            share: Reg::no_reset(),
            state: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for Crc {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, share, adding, restarting, state);
        self.of_data.operand.next = self.data.val();
        self.of_state.operand.next = self.state.q.val();
        self.remainder.next = self.state.q.val();
        if self.enable.val() {
            self.share.d.next = self.of_data.result.val();
            self.adding.d.next = self.valid.val();
            self.restarting.d.next = self.restart.val();
            if self.restarting.q.val() {
                self.state.d.next = !bits::<32>(0);
            } else if self.adding.q.val() {
                self.state.d.next = self.of_state.result.val() ^ self.share.q.val();
            }
        }
    }
}
