use super::Step;
use crate::prelude::*;
use crate::stream::KeepMask;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Clears all but the payload in what the replay buffer shows. A compact frame can have 40 bytes
/// of padding, which must not give away what a cell held before.
///
/// Combinational from `read_data` to `data`. Reset does nothing.
#[derive(Module, Default)]
pub struct Blanker<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub step: Signal<In, Step>,
    pub last_byte: Signal<In, LastByte>,
    pub read_data: Signal<In, Bits<W>>,
    pub data: Signal<Out, Bits<W>>,
    last_keep: KeepMask<K>,
    /// The bytes of `read_data` that are payload.
    keep: Reg<Bits<K>>,
    beat_shift: Const<Shift>,
}

impl<const W: usize, const K: usize> Blanker<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            keep: Reg::no_reset(),
            beat_shift: sizes.beat_shift(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Blanker<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, keep);
        self.last_keep.top.next = self.last_byte.val().get_bits::<6>(0) & (K - 1) as u64;
        if self.step.val().advances {
            if !self.step.val().reads {
                self.keep.d.next = 0.into();
            } else if self.step.val().word == self.last_byte.val() >> self.beat_shift.val() {
                self.keep.d.next = self.last_keep.keep.val();
            } else {
                self.keep.d.next = !bits::<K>(0);
            }
        }
        self.data.next = 0.into();
        for lane in 0..K {
            if self.keep.q.val().get_bit(lane) {
                self.data.next = self.data.val()
                    | (bit_cast::<W, 8>(self.read_data.val().get_bits::<8>(8 * lane))
                        << (8 * lane) as u64);
            }
        }
    }
}
