use ttpgen_spec::fabric::{MAX_NODES, NODE_BITS, PARTITIONS};

use super::types::*;
use crate::build::several;
use crate::fabric::label::Label;
use crate::fabric::successor::Successor;
use crate::prelude::*;

/// The bits of the hash that picks a next hop.
const HASH_BITS: usize = 6;

/// One input's copy of the routing table, and its choice between a frame's next hops.
///
/// `routed` and `permitted` follow the label by two cycles, and `hop` follows them by four. A link's
/// frames all take one hop, as long as that is usable. It needs no reset.
#[derive(Module, Default)]
pub struct Router {
    pub clock: Signal<In, Domain>,
    pub rules: Signal<In, Rules>,
    pub reroute: Signal<In, Reroute>,
    /// A bit for this port.
    pub own: Signal<In, PortSet>,
    pub partitions: Signal<In, Bits<PARTITIONS>>,
    pub destination: Signal<In, Bits<NODE_BITS>>,
    /// In step with `routed`.
    pub label: Signal<In, Label>,
    pub routed: Signal<Out, Bit>,
    pub permitted: Signal<Out, Bit>,
    pub hop: Signal<Out, PortIndex>,
    routes: Ram<Route>,
    route: Reg<Route>,
    /// The next hops, in each later stage.
    hops: Vec<Reg<PortSet>>,
    count: Reg<Bits<5>>,
    hash: Reg<Bits<HASH_BITS>>,
    rank: Reg<PortIndex>,
    preferred: Reg<PortIndex>,
    detour: Successor,
    chosen: Reg<PortIndex>,
    mixed: Signal<Local, Bits<16>>,
    fraction: Signal<Local, Bits<10>>,
    product: Signal<Local, Bits<10>>,
    passed: Signal<Local, PortIndex>,
    _ports: usize,
}

impl Router {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            routes: Ram::new(MAX_NODES).fit(&sizes.widths()).block(),
            route: Reg::no_reset().fit(&sizes.widths()),
            hops: several(3, |_| sizes.port_set()),
            count: Reg::no_reset().narrow(clog2(sizes.ports + 1)),
            hash: Reg::no_reset(),
            rank: sizes.port(),
            preferred: sizes.port(),
            detour: Successor::new(sizes.ports),
            chosen: sizes.port(),
            _ports: sizes.ports,
            ..Self::default()
        }
    }
}

impl Logic for Router {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, routes, route, count, hash, rank, preferred, chosen
        );
        clock!(self, clock, hops[0], hops[1], hops[2]);
        self.routes.write.next = self.reroute.val().valid;
        self.routes.write_address.next = bit_cast::<20, NODE_BITS>(self.reroute.val().node);
        self.routes.write_data.next.hops = self.reroute.val().hops;
        self.routes.write_data.next.partitions = self.reroute.val().partitions;
        comment!("A frame's destination is there for two reads, so it can spare one for a write.");
        self.routes.read.next = !self.reroute.val().valid;
        self.routes.read_address.next = bit_cast::<20, NODE_BITS>(self.destination.val());
        self.route.d.next = self.routes.read_data.val();
        self.route.d.next.hops = self.routes.read_data.val().hops & !self.own.val();
        self.routed.next = self.rules.val().routable && self.route.q.val().hops.any();
        self.permitted.next = (self.route.q.val().partitions & self.partitions.val()).any();

        comment!(
            "Count the hops, and hash the link. With the source doubled, a shift of all nodes spreads evenly."
        );
        self.hops[0].d.next = self.route.q.val().hops;
        self.passed.next = 0.into();
        for port in 1..self._ports {
            self.passed.next = self.passed.val() + self.route.q.val().hops.get_bit(port);
        }
        self.count.d.next =
            bit_cast::<5, 4>(self.passed.val()) + self.route.q.val().hops.get_bit(0);
        self.mixed.next = bit_cast::<16, NODE_BITS>(self.label.val().destination)
            + (bit_cast::<16, NODE_BITS>(self.label.val().source) << 1);
        self.hash.d.next = (self.mixed.val() >> self.rules.val().hash_shift)
            .get_bits::<HASH_BITS>(0)
            + (bit_cast::<HASH_BITS, 4>(self.label.val().choice)
                + bit_cast::<HASH_BITS, 2>(self.label.val().lane));

        comment!(
            "Reversed, the hash is a fraction that moves far with each new choice of the sender's."
        );
        self.hops[1].d.next = self.hops[0].q.val();
        self.fraction.next = 0.into();
        for place in 0..HASH_BITS {
            self.fraction.next = self
                .fraction
                .val()
                .replace_bit(HASH_BITS - 1 - place, self.hash.q.val().get_bit(place));
        }
        self.product.next = 0.into();
        for place in 0..5 {
            if self.count.q.val().get_bit(place) {
                self.product.next = self.product.val() + (self.fraction.val() << place as u64);
            }
        }
        self.rank.d.next = self.product.val().get_bits::<4>(HASH_BITS);

        self.hops[2].d.next = self.hops[1].q.val();
        self.passed.next = 0.into();
        self.preferred.d.next = 0.into();
        for port in 0..self._ports {
            if self.hops[1].q.val().get_bit(port) && self.passed.val() == self.rank.q.val() {
                self.preferred.d.next = bits::<4>(port as u64);
            }
            self.passed.next = self.passed.val() + self.hops[1].q.val().get_bit(port);
        }

        comment!("Only the links of a dead hop are moved.");
        self.detour.wanting.next = self.hops[2].q.val() & self.rules.val().usable;
        self.detour.current.next = self.preferred.q.val();
        self.chosen.d.next = self.preferred.q.val();
        if self.detour.wanting.val().any()
            && !self
                .rules
                .val()
                .usable
                .get_bit(self.preferred.q.val().index())
        {
            self.chosen.d.next = self.detour.chosen.val();
        }
        self.hop.next = self.chosen.q.val();
    }
}
