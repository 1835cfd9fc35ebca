use ttpgen_spec::config::Config;
use ttpgen_spec::registers::FABRIC_COUNTERS_PAGE;

use super::page::PortsPage;
use super::types::{FABRIC_COUNTERS, FabricCounts, FabricTally};
use crate::build::several;
use crate::bus::{Bus, CountersPage, Value};
use crate::prelude::*;
use crate::ttp::types::PortFlags;

/// The registers of a fabric's core: its ports, and its counts of what became of paths and frames.
#[derive(Module, Default)]
pub struct FabricPages {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub up: Signal<In, PortFlags>,
    pub link_counts: Signal<In, FabricCounts>,
    pub port_counts: Signal<In, FabricCounts>,
    /// As in `PortsPage`.
    pub port_bus: Vec<Signal<Out, Bus>>,
    pub port_read_data: Vec<Signal<In, Value>>,
    pub port_busy: Vec<Signal<In, Bit>>,
    page: PortsPage,
    tally: FabricTally,
    counters: CountersPage<FABRIC_COUNTERS>,
}

impl FabricPages {
    pub fn new(config: &Config) -> Self {
        Self {
            port_bus: several(config.ports, |_| Signal::default()),
            port_read_data: several(config.ports, |_| Signal::default()),
            port_busy: several(config.ports, |_| Signal::default()),
            page: PortsPage::new(config),
            tally: FabricTally::new(2),
            counters: CountersPage::new(FABRIC_COUNTERS_PAGE),
            ..Self::default()
        }
    }
}

impl Logic for FabricPages {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, page, tally, counters);
        self.page.bus.next = self.bus.val();
        self.page.up.next = bit_cast::<16, 4>(self.up.val());
        for port in 0..self.port_bus.len() {
            self.port_bus[port].next = self.page.port_bus[port].val();
            self.page.port_read_data[port].next = self.port_read_data[port].val();
            self.page.port_busy[port].next = self.port_busy[port].val();
        }
        self.tally.from[0].next = self.link_counts.val();
        self.tally.from[1].next = self.port_counts.val();
        self.counters.steps.next = self.tally.steps.val();
        self.counters.bus.next = self.bus.val();
        self.read_data.next = self.page.read_data.val() | self.counters.read_data.val();
        self.busy.next = self.page.busy.val() || self.counters.busy.val();
    }
}
