use ttpgen_spec::fabric::{MAX_NODES, MAX_SWITCH_PORTS, NODE_BITS, PARTITIONS};
use ttpgen_spec::registers::ROUTE_ENTRY;

use super::types::*;
use crate::build::constant;
use crate::bus::{Bus, RegisterAddress, Value};
use crate::prelude::*;

/// The copy of the routing table that software sees, and the source of all changes to the others.
///
/// A write reaches them after a cycle. After reset it puts node N on port N, an entry in each cycle.
#[derive(Module, Default)]
pub struct RouteTable {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    /// The registers `route_node` and `route_entry`.
    pub node: Signal<In, Bits<NODE_BITS>>,
    pub entry: Signal<Out, Value>,
    pub reroute: Signal<Out, Reroute>,
    pub filled: Signal<Out, Bit>,
    routes: Ram<Route>,
    change: Reg<Reroute>,
    unfilled: Reg<Bits<NODE_BITS>>,
    /// A bit for the last entry's going out, and for each cycle until it can have been read.
    finishing: Reg<Bits<5>>,
    entry_address: Const<RegisterAddress>,
}

impl RouteTable {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            routes: Ram::new(MAX_NODES).fit(&sizes.widths()).block(),
            change: Reg::default().fit(&sizes.widths()),
            entry_address: constant(ROUTE_ENTRY.address.into()),
            ..Self::default()
        }
    }
}

impl Logic for RouteTable {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, change, unfilled, finishing);
        clock!(self, clock, routes);
        self.finishing.d.next =
            (self.finishing.q.val() << 1).replace_bit(0, self.unfilled.q.val().all());
        if self.finishing.q.val().get_bit(0) {
            self.change.d.next.valid =
                self.bus.val().write && self.bus.val().address == self.entry_address.val();
            self.change.d.next.node = self.node.val();
            self.change.d.next.hops = self.bus.val().data.get_bits::<MAX_SWITCH_PORTS>(0);
            self.change.d.next.partitions =
                self.bus.val().data.get_bits::<PARTITIONS>(MAX_SWITCH_PORTS);
        } else {
            self.change.d.next.valid = true;
            self.change.d.next.node = self.unfilled.q.val();
            self.change.d.next.hops = bits::<16>(1) << self.unfilled.q.val();
            self.change.d.next.partitions = !bits::<PARTITIONS>(0);
        }
        if !self.unfilled.q.val().all() {
            self.unfilled.d.next = self.unfilled.q.val() + 1;
        }
        self.reroute.next = self.change.q.val();
        self.filled.next = self.finishing.q.val().get_bit(4);

        self.routes.write.next = self.change.q.val().valid;
        self.routes.write_address.next = bit_cast::<20, NODE_BITS>(self.change.q.val().node);
        self.routes.write_data.next.hops = self.change.q.val().hops;
        self.routes.write_data.next.partitions = self.change.q.val().partitions;
        self.routes.read.next = !self.change.q.val().valid;
        self.routes.read_address.next = bit_cast::<20, NODE_BITS>(self.node.val());
        self.entry.next = bit_cast::<32, 16>(self.routes.read_data.val().hops)
            | (bit_cast::<32, PARTITIONS>(self.routes.read_data.val().partitions)
                << MAX_SWITCH_PORTS as u64);
    }
}
