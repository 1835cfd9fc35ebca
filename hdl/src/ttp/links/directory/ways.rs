use crate::build::{constant, several};
use crate::prelude::*;
use crate::stream::Address;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// A bit for each way of a set.
type WaySet = Bits<64>;

/// Whose an entry is. `node` lacks the low bits, which follow from the set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Tag {
    pub in_use: Bit,
    pub node: Node,
    pub vc: Vc,
}

/// How many ways are kept in registers, and how many in RAMs.
pub fn split(sizes: &Sizes) -> (usize, usize) {
    match sizes.sets {
        1 => (sizes.ways(), 0),
        _ => (0, sizes.ways()),
    }
}

/// The names of all links: a small RAM for each way, or a register if there is one set.
///
/// The first ways of a set are reserved for one VC each. A match is combinational, and a vacancy
/// follows a cycle later. After reset it clears a set in each cycle.
#[derive(Module, Default)]
pub struct Ways {
    pub clock: Signal<In, Domain>,
    pub clearing: Signal<Out, Bit>,
    pub cleared_set: Signal<Out, Slot>,
    /// Its `slot` gives the set.
    pub sought: Signal<In, Request>,
    pub tags: Vec<Signal<Out, Tag>>,
    /// It may have none but its VC's reserved ways.
    pub withheld: Signal<In, Bit>,
    /// An entry has its node and VC. If it is not keyed: its `slot` is in use.
    pub matched: Signal<Out, Bit>,
    pub matching: Signal<Out, Slot>,
    /// The request of the last cycle may have `vacant`.
    pub has_vacancy: Signal<Out, Bit>,
    pub vacant: Signal<Out, Slot>,
    /// The first entry of its set.
    pub first: Signal<Out, Slot>,
    /// Gives `vacant` to the link `filled`.
    pub fill: Signal<In, Bit>,
    pub filled: Signal<In, Key>,
    /// Never together with `fill`.
    pub empty: Signal<In, Bit>,
    pub emptied: Signal<In, Slot>,
    registers: Vec<Reg<Tag>>,
    rams: Vec<AsyncRam<Tag>>,
    uncleared: Reg<Slot>,
    dirty: Reg<Bit>,
    lowest_free: Reg<Slot>,
    any_free: Reg<Bit>,
    set: Signal<Local, Slot>,
    /// The ways that are in use, that have the key, and that are free for its VC.
    used: Signal<Local, WaySet>,
    hits: Signal<Local, WaySet>,
    open: Signal<Local, WaySet>,
    target: Signal<Local, Slot>,
    target_set: Signal<Local, Address>,
    new_tag: Signal<Local, Tag>,
    writes: Vec<Signal<Local, Bit>>,
    /// For each way, the VCs that may have it.
    open_to: Vec<Const<VcSet>>,
    reserved: Const<WaySet>,
    /// For each bit of a way's number, the ways in which it is set.
    with_bit: Vec<Const<WaySet>>,
    last_way: Const<Slot>,
    set_shift: Const<Shift>,
    set_bits: Const<Shift>,
}

impl Ways {
    pub fn new(sizes: &Sizes) -> Self {
        let (ways, set_bits) = (sizes.ways(), clog2(sizes.sets));
        let (in_registers, in_rams) = split(sizes);
        let widths = Widths::from([("node", Node::BITS - set_bits)]);
        let open_to = |way| match way / sizes.reserved_ways() {
            vc if vc < sizes.vcs => 1usize << vc,
            _ => 0xF,
        };
        Self {
            registers: several(in_registers, |_| Reg::no_reset()),
            rams: several(in_rams, |_| AsyncRam::new(sizes.sets).fit(&widths)),
            tags: several(ways, |_| Signal::default()),
            uncleared: Reg::reset_to((sizes.sets - 1).to_bits()).narrow(set_bits.max(1)),
            dirty: Reg::reset_to(true),
            lowest_free: Reg::no_reset().narrow(sizes.slot_bits()),
            writes: several(ways, |_| Signal::default()),
            open_to: several(ways, |way| constant(open_to(way))),
            reserved: constant((1 << (sizes.vcs * sizes.reserved_ways())) - 1),
            with_bit: several(clog2(ways), |bit| {
                constant((0..ways).map(|way| (way >> bit & 1) << way).sum())
            }),
            last_way: constant(ways - 1),
            set_shift: sizes.set_shift(),
            set_bits: constant(set_bits),
            ..Self::default()
        }
    }
}

impl Logic for Ways {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, uncleared, dirty, lowest_free, any_free);
        self.clearing.next = self.dirty.q.val();
        self.cleared_set.next = self.uncleared.q.val();
        self.target.next = self.emptied.val();
        if self.fill.val() {
            self.target.next = self.lowest_free.q.val();
        }
        self.target_set.next = bit_cast::<20, 10>(self.target.val() >> self.set_shift.val());
        if self.dirty.q.val() {
            self.target_set.next = bit_cast::<20, 10>(self.uncleared.q.val());
            self.uncleared.d.next = self.uncleared.q.val() - 1;
            self.dirty.d.next = self.uncleared.q.val().any();
        }
        self.new_tag.next.in_use = self.fill.val();
        self.new_tag.next.node = self.filled.val().node >> self.set_bits.val();
        self.new_tag.next.vc = self.filled.val().vc;
        for way in 0..self.writes.len() {
            self.writes[way].next = self.dirty.q.val()
                || (self.fill.val()
                    && (self.lowest_free.q.val() & self.last_way.val()).index() == way)
                || (self.empty.val() && (self.emptied.val() & self.last_way.val()).index() == way);
        }

        self.set.next = self.sought.val().slot & !self.last_way.val();
        for way in 0..self.registers.len() {
            dff_setup!(self, clock, registers[way]);
            comment!(
                "A free way takes every name, so that only one of its bits waits for `writes`."
            );
            if !self.registers[way].q.val().in_use {
                self.registers[way].d.next.node = self.new_tag.val().node;
                self.registers[way].d.next.vc = self.new_tag.val().vc;
            }
            if self.writes[way].val() {
                self.registers[way].d.next.in_use = self.new_tag.val().in_use;
            }
            self.tags[way].next = self.registers[way].q.val();
        }
        for way in 0..self.rams.len() {
            clock!(self, clock, rams[way]);
            self.rams[way].write.next = self.writes[way].val();
            self.rams[way].write_address.next = self.target_set.val();
            self.rams[way].write_data.next = self.new_tag.val();
            self.rams[way].read_address.next =
                bit_cast::<20, 10>(self.set.val() >> self.set_shift.val());
            self.tags[way].next = self.rams[way].read_data.val();
        }

        comment!("A bit for each way, so that they are joined by trees and not in a row.");
        self.used.next = 0.into();
        self.hits.next = 0.into();
        self.open.next = 0.into();
        for way in 0..self.tags.len() {
            self.used.next = self
                .used
                .val()
                .replace_bit(way, self.tags[way].val().in_use);
            self.hits.next = self.hits.val().replace_bit(
                way,
                self.tags[way].val().in_use
                    && self.tags[way].val().node == self.sought.val().node >> self.set_bits.val()
                    && self.tags[way].val().vc == self.sought.val().vc,
            );
            self.open.next = self.open.val().replace_bit(
                way,
                !self.tags[way].val().in_use
                    && self.open_to[way]
                        .val()
                        .get_bit(self.sought.val().vc.index()),
            );
        }
        self.matched.next = self
            .used
            .val()
            .get_bit((self.sought.val().slot & self.last_way.val()).index());
        self.matching.next = self.sought.val().slot;
        if self.sought.val().keyed {
            self.matched.next = self.hits.val().any();
            for bit in 0..self.with_bit.len() {
                self.matching.next = self
                    .matching
                    .val()
                    .replace_bit(bit, (self.hits.val() & self.with_bit[bit].val()).any());
            }
        }

        self.any_free.d.next = (self.open.val() & self.reserved.val()).any()
            || (self.open.val().any() && !self.withheld.val());
        self.lowest_free.d.next = self.set.val();
        for way in 0..self.tags.len() {
            if self.open.val().get_bit(self.tags.len() - 1 - way) {
                self.lowest_free.d.next =
                    self.set.val() | bits::<10>((self.tags.len() - 1 - way) as u64);
            }
        }
        self.has_vacancy.next = self.any_free.q.val();
        self.vacant.next = self.lowest_free.q.val();
        self.first.next = self.lowest_free.q.val() & !self.last_way.val();
    }
}
