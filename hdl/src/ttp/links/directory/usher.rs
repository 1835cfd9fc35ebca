use super::ways::{Tag, split};
use crate::build::{constant, several};
use crate::prelude::*;
use crate::ttp::links::entry::{Appraisal, Standing};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Keeps full tables from deadlocking. An opener holds its entry until its peer has one too, so cores
/// whose tables hold nothing else would wait for each other for ever.
///
/// It keeps the last common way of a set for the peers, and tells when a set is jammed even so.
/// `withheld` is combinational, and `jammed` follows a cycle later. It is cleared with the ways.
#[derive(Module, Default)]
pub struct Usher {
    pub clock: Signal<In, Domain>,
    pub clearing: Signal<In, Bit>,
    pub cleared_set: Signal<In, Slot>,
    pub appraisal: Signal<In, Appraisal>,
    /// Its `slot` gives the set, which has these `tags`.
    pub sought: Signal<In, Request>,
    pub tags: Vec<Signal<In, Tag>>,
    /// It brings a piece, which may not have a common way.
    pub withheld: Signal<Out, Bit>,
    /// The set has no link of its VC that is busy or idle.
    pub jammed: Signal<Out, Bit>,
    registers: Vec<Reg<Standing>>,
    rams: Vec<AsyncRam<Standing>>,
    standing: Vec<Signal<Local, Standing>>,
    writes: Vec<Signal<Local, Bit>>,
    written: Signal<Local, Standing>,
    written_set: Signal<Local, Slot>,
    lifeless: Reg<Bit>,
    /// These four are of the common ways.
    one_free: Signal<Local, Bit>,
    two_free: Signal<Local, Bit>,
    any_opener: Signal<Local, Bit>,
    any_idle: Signal<Local, Bit>,
    is_common: Vec<Const<Bit>>,
    last_way: Const<Slot>,
    set_shift: Const<Shift>,
}

impl Usher {
    pub fn new(sizes: &Sizes) -> Self {
        let (ways, (in_registers, in_rams)) = (sizes.ways(), split(sizes));
        let reserved = sizes.vcs * sizes.reserved_ways();
        Self {
            tags: several(ways, |_| Signal::default()),
            registers: several(in_registers, |_| Reg::no_reset()),
            rams: several(in_rams, |_| AsyncRam::new(sizes.sets)),
            standing: several(ways, |_| Signal::default()),
            writes: several(ways, |_| Signal::default()),
            lifeless: Reg::no_reset(),
            is_common: several(ways, |way| Const::new(way >= reserved)),
            last_way: constant(ways - 1),
            set_shift: sizes.set_shift(),
            ..Self::default()
        }
    }
}

impl Logic for Usher {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, lifeless);
        self.written.next = self.appraisal.val().standing;
        self.written_set.next = self.appraisal.val().slot >> self.set_shift.val();
        if self.clearing.val() {
            self.written.next = Standing::Opener;
            self.written_set.next = self.cleared_set.val();
        }
        for way in 0..self.writes.len() {
            self.writes[way].next = self.clearing.val()
                || (self.appraisal.val().valid
                    && (self.appraisal.val().slot & self.last_way.val()).index() == way);
        }
        for way in 0..self.registers.len() {
            dff_setup!(self, clock, registers[way]);
            if self.writes[way].val() {
                self.registers[way].d.next = self.written.val();
            }
            self.standing[way].next = self.registers[way].q.val();
        }
        for way in 0..self.rams.len() {
            clock!(self, clock, rams[way]);
            self.rams[way].write.next = self.writes[way].val();
            self.rams[way].write_address.next = bit_cast::<20, 10>(self.written_set.val());
            self.rams[way].write_data.next = self.written.val();
            self.rams[way].read_address.next =
                bit_cast::<20, 10>(self.sought.val().slot >> self.set_shift.val());
            self.standing[way].next = self.rams[way].read_data.val();
        }

        self.one_free.next = false;
        self.two_free.next = false;
        self.any_opener.next = false;
        self.any_idle.next = false;
        self.lifeless.d.next = true;
        for way in 0..self.tags.len() {
            if (self.standing[way].val() == Standing::Busy
                || self.standing[way].val() == Standing::Idle)
                && self.tags[way].val().vc == self.sought.val().vc
            {
                self.lifeless.d.next = false;
            }
            if self.is_common[way].val() {
                if self.tags[way].val().in_use {
                    self.any_opener.next =
                        self.any_opener.val() || self.standing[way].val() == Standing::Opener;
                    self.any_idle.next =
                        self.any_idle.val() || self.standing[way].val() == Standing::Idle;
                } else {
                    self.two_free.next = self.two_free.val() || self.one_free.val();
                    self.one_free.next = true;
                }
            }
        }
        self.withheld.next = self.sought.val().cause == Cause::Append
            && !self.two_free.val()
            && self.any_opener.val()
            && !self.any_idle.val();
        self.jammed.next = self.lifeless.q.val();
    }
}
