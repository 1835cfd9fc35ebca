use ttpgen_spec::registers::Register;

use crate::build::{constant, several};
use crate::bus::{Bus, RegisterAddress, Value};
use crate::prelude::*;

/// A table of entries of `N` words, which the bus sees one at a time.
///
/// An entry's last word opens it, and a write to any other clears that in the same cycle. So one
/// that is half written is closed. `read_data` follows the address by a cycle. Reset restores the
/// configuration's entries.
#[derive(Module, Default)]
pub struct Table<const N: usize> {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    /// Entry after entry.
    pub words: Vec<Signal<Out, Value>>,
    stored: Vec<Reg<Value>>,
    select: Reg<Value>,
    /// `select`, as a flag for each entry.
    selected: Vec<Reg<Bit>>,
    /// The address, as a flag for `select` and for each word.
    named: Vec<Reg<Bit>>,
    addressed: Reg<Bit>,
    fetched: Reg<Value>,
    shown: Vec<Signal<Local, Value>>,
    page: Const<RegisterAddress>,
}

impl<const N: usize> Table<N> {
    /// `page` is the register that selects, and then those of an entry. Entries past `open` are 0.
    pub fn new(page: &[Register], entries: usize, open: &[[u32; N]]) -> Self {
        const { assert!(N < 8) };
        let stored = |index: usize| {
            let value = open.as_flattened().get(index).copied().unwrap_or(0);
            Reg::reset_to(value.to_bits()).narrow(page[1 + index % N].bits)
        };
        Self {
            words: several(entries * N, |_| Signal::default()),
            stored: several(entries * N, stored),
            select: Reg::default().narrow(page[0].bits),
            selected: several(entries, |_| Reg::no_reset()),
            named: several(1 + N, |_| Reg::no_reset()),
            shown: several(N, |_| Signal::default()),
            page: constant(page[0].address.into()),
            ..Self::default()
        }
    }
}

impl<const N: usize> Logic for Table<N> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, select);
        clock!(self, clock, addressed, fetched);
        self.addressed.d.next = self.bus.val().address >> 5 == self.page.val() >> 5;
        for register in 0..self.named.len() {
            clock!(self, clock, named[register]);
            self.named[register].d.next = self.bus.val().address >> 5 == self.page.val() >> 5
                && self.bus.val().address.get_bits::<3>(2).index() == register;
        }
        if self.bus.val().write && self.named[0].q.val() {
            self.select.d.next = self.bus.val().data;
        }

        for index in 0..self.stored.len() {
            dff_setup!(self, clock, stored[index]);
            self.words[index].next = self.stored[index].q.val();
        }
        for word in 0..self.shown.len() {
            self.shown[word].next = 0.into();
        }
        for entry in 0..self.selected.len() {
            clock!(self, clock, selected[entry]);
            self.selected[entry].d.next = self.select.q.val().index() == entry;
            for word in 0..self.shown.len() {
                if self.selected[entry].q.val() {
                    self.shown[word].next = self.shown[word].val()
                        | self.stored[entry * self.shown.len() + word].q.val();
                    if self.bus.val().write && self.named[1 + word].q.val() {
                        self.stored[(entry + 1) * self.shown.len() - 1].d.next = 0.into();
                        self.stored[entry * self.shown.len() + word].d.next = self.bus.val().data;
                    }
                }
            }
        }

        self.fetched.d.next = 0.into();
        if !self.bus.val().address.get_bits::<3>(2).any() {
            self.fetched.d.next = self.select.q.val();
        }
        for word in 0..self.shown.len() {
            if self.bus.val().address.get_bits::<3>(2).index() == 1 + word {
                self.fetched.d.next = self.shown[word].val();
            }
        }
        self.read_data.next = 0.into();
        if self.addressed.q.val() {
            self.read_data.next = self.fetched.q.val();
        }
    }
}
