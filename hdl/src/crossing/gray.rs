use super::Synchronizer;
use crate::prelude::*;

/// Counts on one clock, and shows the count on another. It crosses in Gray code, so every value
/// seen is one that it has had.
///
/// Latency 3 or 4 of `far_clock`. Reset makes it jump to 0, and `seen` is unknown for that long.
#[derive(Module, Default)]
pub struct GrayCounter<const N: usize> {
    /// The clock that counts.
    pub clock: Signal<In, Domain>,
    /// Adds one.
    pub step: Signal<In, Bit>,
    /// The count, modulo 2^N.
    pub count: Signal<Out, Bits<N>>,
    /// The clock of `seen`.
    pub far_clock: Signal<In, Domain>,
    /// The count as it was.
    pub seen: Signal<Out, Bits<N>>,
    binary: Reg<Bits<N>>,
    gray: Reg<Bits<N>>,
    crossing: Synchronizer<Bits<N>>,
    decoded: Reg<Bits<N>>,
    following: Signal<Local, Bits<N>>,
    decoding: Signal<Local, Bits<N>>,
}

impl<const N: usize> Logic for GrayCounter<N> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, binary, gray);
        clock!(self, far_clock, crossing, decoded);
        self.following.next = self.binary.q.val() + 1;
        if self.step.val() {
            self.binary.d.next = self.following.val();
            self.gray.d.next = self.following.val() ^ (self.following.val() >> 1);
        }
        self.count.next = self.binary.q.val();

        self.crossing.foreign.next = self.gray.q.val();
        self.decoding.next = 0.into();
        for _place in 0..N {
            self.decoding.next = (self.decoding.val() >> 1) ^ self.crossing.settled.val();
        }
        self.decoded.d.next = self.decoding.val();
        self.seen.next = self.decoded.q.val();
    }
}
