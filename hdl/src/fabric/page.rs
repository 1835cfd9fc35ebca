use ttpgen_spec::config::Config;

use super::types::PortSet;
use crate::build::{constant, several};
use crate::bus::{Bus, Value, register_file};
use crate::prelude::*;

register_file! {
    /// The registers about all ports.
    PortsFile,
    writes [port_select],
    reads [port_count, ports_up]
}

/// Shows the register pages of one port at a time.
///
/// It adds a cycle each way, and is `busy` meanwhile. Reset selects port 0.
#[derive(Module, Default)]
pub struct PortsPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub up: Signal<In, PortSet>,
    pub port_bus: Vec<Signal<Out, Bus>>,
    pub port_read_data: Vec<Signal<In, Value>>,
    pub port_busy: Vec<Signal<In, Bit>>,
    file: PortsFile,
    access: Reg<Bus>,
    fetched: Reg<Value>,
    waiting: Reg<Bit>,
    /// A bit for each cycle that a new address is on its way.
    settling: Reg<Bits<2>>,
    ports: Const<Value>,
}

impl PortsPage {
    pub fn new(config: &Config) -> Self {
        Self {
            port_bus: several(config.ports, |_| Signal::default()),
            port_read_data: several(config.ports, |_| Signal::default()),
            port_busy: several(config.ports, |_| Signal::default()),
            file: PortsFile::new(config),
            fetched: Reg::no_reset(),
            ports: constant(config.ports),
            ..Self::default()
        }
    }
}

impl Logic for PortsPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, file, access, fetched, waiting, settling);
        self.file.bus.next = self.bus.val();
        self.file.port_count.next = self.ports.val();
        self.file.ports_up.next = bit_cast::<32, 16>(self.up.val());

        self.access.d.next = self.bus.val();
        self.settling.d.next = (self.settling.q.val() << 1)
            .replace_bit(0, self.bus.val().address != self.access.q.val().address);
        self.fetched.d.next = 0.into();
        self.waiting.d.next = false;
        for port in 0..self.port_bus.len() {
            self.port_bus[port].next = self.access.q.val();
            if self.file.port_select.val().get_bits::<4>(0).index() == port {
                self.fetched.d.next = self.port_read_data[port].val();
                self.waiting.d.next = self.port_busy[port].val();
            } else {
                self.port_bus[port].next.write = false;
            }
        }
        self.read_data.next = self.file.read_data.val() | self.fetched.q.val();
        self.busy.next = self.waiting.q.val() || self.settling.q.val().any();
    }
}
