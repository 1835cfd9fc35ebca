use crate::build::{constant, several};
use crate::prelude::*;
use crate::stream::Address;

/// A block RAM of any depth, as a bank for each power of two in that depth.
///
/// Synthesis would stack equal banks of the smallest size, each with wires for every bit of a word.
/// A read takes a cycle. It needs no reset.
#[derive(Module, Default)]
pub struct Banks<const W: usize> {
    pub clock: Signal<In, Domain>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Address>,
    pub write_data: Signal<In, Bits<W>>,
    pub read_address: Signal<In, Address>,
    pub read_data: Signal<Out, Bits<W>>,
    /// The largest first, so each starts at a multiple of its size.
    bank: Vec<Ram<Bits<W>>>,
    start: Vec<Const<Address>>,
    /// The bits of an address that tell whether it is in a bank.
    mask: Vec<Const<Address>>,
    was_read: Vec<Reg<Bit>>,
}

impl<const W: usize> Banks<W> {
    pub fn new(depth: usize) -> Self {
        let powers = (0..=depth.ilog2()).rev().map(|bit| 1 << bit);
        let sizes: Vec<usize> = powers.filter(|size| depth & size != 0).collect();
        Self {
            bank: several(sizes.len(), |bank| Ram::new(sizes[bank]).block()),
            start: several(sizes.len(), |bank| constant(sizes[..bank].iter().sum())),
            mask: several(sizes.len(), |bank| {
                constant(depth.next_power_of_two() - sizes[bank])
            }),
            was_read: several(sizes.len() - 1, |_| Reg::no_reset()),
            ..Self::default()
        }
    }
}

impl<const W: usize> Logic for Banks<W> {
    #[hdl_gen]
    fn update(&mut self) {
        for bank in 0..self.bank.len() {
            clock!(self, clock, bank[bank]);
            self.bank[bank].write.next = self.write.val()
                && (self.write_address.val() & self.mask[bank].val()) == self.start[bank].val();
            self.bank[bank].write_address.next = self.write_address.val();
            self.bank[bank].write_data.next = self.write_data.val();
            self.bank[bank].read.next = true;
            self.bank[bank].read_address.next = self.read_address.val();
        }
        self.read_data.next = self.bank[0].read_data.val();
        for bank in 1..self.bank.len() {
            clock!(self, clock, was_read[bank - 1]);
            self.was_read[bank - 1].d.next =
                (self.read_address.val() & self.mask[bank].val()) == self.start[bank].val();
            if self.was_read[bank - 1].q.val() {
                self.read_data.next = self.bank[bank].read_data.val();
            }
        }
    }
}
