use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::NODE_BITS;
use ttpgen_spec::link::Plan;

use super::table::RouteTable;
use super::types::*;
use crate::build::{constant, several};
use crate::bus::{Bus, Value, register_file};
use crate::prelude::*;

register_file! {
    /// The settings that a switch's ports share.
    SwitchFile,
    writes [route_node, hash_shift, mark_after, drop_after],
    reads [route_entry]
}

/// Keeps the time, the settings and the routes that all ports go by.
///
/// A port that is lost stays usable for about 15 us. The frames that are routed to it meanwhile draw
/// notices, so that their senders go back at once. Reset restores the configuration's values.
#[derive(Module, Default)]
pub struct Steward {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub up: Signal<In, PortSet>,
    pub rules: Signal<Out, Rules>,
    pub reroute: Signal<Out, Reroute>,
    file: SwitchFile,
    routes: RouteTable,
    cycle: Reg<Bits<10>>,
    tick: Reg<Bit>,
    now: Reg<Time>,
    since_toll: Reg<Time>,
    toll: Reg<Bit>,
    /// For each port, the microseconds for which it is still usable.
    grace: Vec<Reg<Bits<4>>>,
    live: Reg<PortSet>,
    usable: Reg<PortSet>,
    flags: Signal<Local, PortSet>,
    last_cycle: Const<Bits<10>>,
}

impl Steward {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            file: SwitchFile::new(config),
            routes: RouteTable::new(sizes),
            grace: several(sizes.ports, |_| Reg::default()),
            live: sizes.port_set(),
            usable: sizes.port_set(),
            last_cycle: constant(Plan::new(config).microsecond - 1),
            ..Self::default()
        }
    }
}

impl Logic for Steward {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycle, tick, now, since_toll, toll, usable);
        clock!(self, clock, file, routes, live);
        self.file.bus.next = self.bus.val();
        self.read_data.next = self.file.read_data.val();
        self.routes.bus.next = self.bus.val();
        self.routes.node.next = self.file.route_node.val().get_bits::<NODE_BITS>(0);
        self.file.route_entry.next = self.routes.entry.val();
        self.reroute.next = self.routes.reroute.val();
        self.busy.next = !self.routes.filled.val();

        self.tick.d.next = self.cycle.q.val() == self.last_cycle.val();
        self.cycle.d.next = self.cycle.q.val() + 1;
        if self.tick.d.val() {
            self.cycle.d.next = 0.into();
        }
        self.now.d.next = self.now.q.val() + self.tick.q.val();
        self.since_toll.d.next = self.since_toll.q.val() + self.tick.q.val();
        self.toll.d.next = self.tick.q.val()
            && self.file.drop_after.val().any()
            && self.since_toll.q.val() >= self.file.drop_after.val().get_bits::<16>(0);
        if self.toll.q.val() {
            self.since_toll.d.next = 0.into();
        }

        self.live.d.next = self.up.val();
        self.flags.next = 0.into();
        for port in 0..self.grace.len() {
            dff_setup!(self, clock, grace[port]);
            if self.up.val().get_bit(port) {
                self.grace[port].d.next = !bits::<4>(0);
            } else if self.tick.q.val() && self.grace[port].q.val().any() {
                self.grace[port].d.next = self.grace[port].q.val() - 1;
            }
            self.flags.next = self
                .flags
                .val()
                .replace_bit(port, self.grace[port].q.val().any());
        }
        self.usable.d.next = self.flags.val();

        self.rules.next.now = self.now.q.val();
        self.rules.next.mark_after = self.file.mark_after.val().get_bits::<16>(0);
        self.rules.next.drop_after = self.file.drop_after.val().get_bits::<16>(0);
        self.rules.next.hash_shift = self.file.hash_shift.val().get_bits::<3>(0);
        self.rules.next.toll = self.toll.q.val();
        self.rules.next.routable = self.routes.filled.val();
        self.rules.next.up = self.live.q.val();
        self.rules.next.usable = self.usable.q.val();
    }
}
