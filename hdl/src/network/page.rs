use ttpgen_spec::config::Config;
use ttpgen_spec::registers::NETWORK_COUNTERS_PAGE;

use crate::build::optional;
use crate::bus::{Bus, CountersPage, Value, register_file};
use crate::prelude::*;
use crate::ttp::Identity;

macro_rules! network_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(NetworkCounts, NetworkTally, COUNTER_COUNT; $($list)+);
    };
}
ttpgen_spec::with_network_counters!(network_counts);

register_file! {
    /// The addresses of IPv4/UDP.
    UdpFile,
    writes [ip_address, udp_port, next_hop_high, next_hop_low],
    reads []
}

register_file! {
    /// What goes into a VLAN tag.
    VlanFile,
    writes [vlan_id, vlan_priorities],
    reads []
}

/// What goes into a VLAN tag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Vlan {
    pub id: Bits<12>,
    /// Four bits for each VC, of which the low three count.
    pub priorities: Bits<16>,
}

/// The network's registers and counters. Reset restores the configuration's values.
#[derive(Module, Default)]
pub struct NetworkPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub local_mac: Signal<In, Bits<48>>,
    pub identity: Signal<Out, Identity>,
    pub vlan: Signal<Out, Vlan>,
    pub sorter_counts: Signal<In, NetworkCounts>,
    pub responder_counts: Signal<In, NetworkCounts>,
    pub side_rx_counts: Signal<In, NetworkCounts>,
    pub side_tx_counts: Signal<In, NetworkCounts>,
    tally: NetworkTally,
    network_counters: CountersPage<COUNTER_COUNT>,
    udp_file: Vec<UdpFile>,
    vlan_file: Vec<VlanFile>,
    ip: Vec<Reg<Bits<32>>>,
    routed: Vec<Reg<Bit>>,
    prefix: Const<Bits<32>>,
    host_mask: Const<Bits<32>>,
    nobody: Const<Identity>,
    no_vlan: Const<Vlan>,
}

impl NetworkPage {
    pub fn new(config: &Config) -> Self {
        Self {
            tally: NetworkTally::new(4),
            network_counters: CountersPage::new(NETWORK_COUNTERS_PAGE),
            udp_file: optional(config.is_udp(), || UdpFile::new(config)),
            vlan_file: optional(config.network_vlan.is_some(), || VlanFile::new(config)),
            ip: optional(config.is_udp(), Reg::no_reset),
            routed: optional(config.is_udp(), Reg::no_reset),
            prefix: Const::new(config.network_prefix.address_of(0).to_bits()),
            host_mask: super::host_mask(config),
            ..Self::default()
        }
    }
}

impl Logic for NetworkPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tally, network_counters);
        self.tally.from[0].next = self.sorter_counts.val();
        self.tally.from[1].next = self.responder_counts.val();
        self.tally.from[2].next = self.side_rx_counts.val();
        self.tally.from[3].next = self.side_tx_counts.val();
        self.network_counters.steps.next = self.tally.steps.val();
        self.network_counters.bus.next = self.bus.val();
        self.read_data.next = self.network_counters.read_data.val();
        self.busy.next = self.network_counters.busy.val();

        self.identity.next = self.nobody.val();
        self.identity.next.mac = self.local_mac.val();
        for only in 0..self.udp_file.len() {
            clock!(self, clock, udp_file[only], ip[only], routed[only]);
            self.udp_file[only].bus.next = self.bus.val();
            self.read_data.next = self.read_data.val() | self.udp_file[only].read_data.val();
            self.ip[only].d.next = self.udp_file[only].ip_address.val();
            if !self.udp_file[only].ip_address.val().any() {
                self.ip[only].d.next = self.prefix.val()
                    | (self.local_mac.val().get_bits::<32>(0) & self.host_mask.val());
            }
            self.identity.next.ip = self.ip[only].q.val();
            self.identity.next.port = self.udp_file[only].udp_port.val().get_bits::<16>(0);
            self.identity.next.next_hop =
                (bit_cast::<48, 32>(self.udp_file[only].next_hop_high.val()) << 32)
                    | bit_cast::<48, 32>(self.udp_file[only].next_hop_low.val());
            self.routed[only].d.next = self.identity.val().next_hop.any();
            self.identity.next.routed = self.routed[only].q.val();
        }

        self.vlan.next = self.no_vlan.val();
        for only in 0..self.vlan_file.len() {
            clock!(self, clock, vlan_file[only]);
            self.vlan_file[only].bus.next = self.bus.val();
            self.read_data.next = self.read_data.val() | self.vlan_file[only].read_data.val();
            self.vlan.next.id = self.vlan_file[only].vlan_id.val().get_bits::<12>(0);
            self.vlan.next.priorities =
                self.vlan_file[only].vlan_priorities.val().get_bits::<16>(0);
        }
    }
}
