//! `ttp_switch`. `docs/reference/fabric.md` describes it.

mod arbiter;
mod banks;
mod buffer;
mod input;
mod notifier;
mod output;
mod port;
mod queues;
mod quotas;
mod reader;
mod router;
mod steward;
mod stock;
mod table;
mod types;

use port::SwitchPort;
use steward::Steward;
use ttpgen_spec::config::Config;
use types::*;

use super::page::PortsPage;
use crate::build::several;
use crate::bus::{Axil, AxilBridge};
use crate::prelude::*;
use crate::stream::{FramesIn, FramesOut};

/// A lossless switch for ttpgen's cores, with link-level retry and credits on every port.
///
/// One clock. Reset is synchronous, takes 16 cycles, drops every frame, and puts node N on port N.
/// The inputs of `s_axil` may be tied to zero.
#[derive(Module, Default)]
pub struct Switch<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// The source address of the link layer's own frames.
    pub local_mac: Signal<In, Bits<48>>,
    /// Frames to a port's MAC, without FCS.
    pub m_axis_mac: Vec<FramesOut<W, K>>,
    /// Frames from it, without FCS. `tuser` with `tlast` marks a bad one.
    pub s_axis_mac: Vec<FramesIn<W, K>>,
    /// That MAC has no link. Tie it high on a port that is not used.
    pub mac_down: Vec<Signal<In, Bit>>,
    /// The registers.
    pub s_axil: Axil,
    port: Vec<SwitchPort<W, K>>,
    steward: Steward,
    page: PortsPage,
    bridge: AxilBridge,
    up: Signal<Local, PortSet>,
    no_invitation: Const<Invitation>,
    no_offer: Const<Offer>,
    no_slice: Const<Slice<W>>,
}

impl<const W: usize, const K: usize> Switch<W, K> {
    pub fn new(config: &Config) -> Self {
        let sizes = Sizes::new(config);
        Self {
            m_axis_mac: several(sizes.ports, |_| FramesOut::default()),
            s_axis_mac: several(sizes.ports, |_| FramesIn::default()),
            mac_down: several(sizes.ports, |_| Signal::default()),
            port: several(sizes.ports, |_| SwitchPort::new(config, &sizes)),
            steward: Steward::new(config, &sizes),
            page: PortsPage::new(config),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Switch<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, steward, page, bridge);
        self.up.next = 0.into();
        for here in 0..self.port.len() {
            clock!(self, clock, port[here]);
            FramesOut::<W, K>::link(&mut self.m_axis_mac[here], &mut self.port[here].to_mac);
            FramesIn::<W, K>::link(&mut self.s_axis_mac[here], &mut self.port[here].from_mac);
            self.port[here].mac_down.next = self.mac_down[here].val();
            self.port[here].local_mac.next = self.local_mac.val();
            self.port[here].rules.next = self.steward.rules.val();
            self.port[here].reroute.next = self.steward.reroute.val();
            self.port[here].own.next = bits::<16>(1) << here as u64;
            self.port[here].bus.next = self.page.port_bus[here].val();
            self.page.port_read_data[here].next = self.port[here].read_data.val();
            self.page.port_busy[here].next = self.port[here].busy.val();
            self.up.next = self.up.val().replace_bit(here, self.port[here].up.val());
            for there in 0..self.port.len() {
                if there == here {
                    self.port[here].invited[there].next = self.no_invitation.val();
                    self.port[here].offered[there].next = self.no_offer.val();
                    self.port[here].offered_slice[there].next = self.no_slice.val();
                } else {
                    self.port[here].invited[there].next = self.port[there].invitation[here].val();
                    self.port[here].offered[there].next = self.port[there].offer[here].val();
                    self.port[here].offered_slice[there].next = self.port[there].slice.val();
                }
            }
        }
        self.steward.up.next = self.up.val();
        self.page.up.next = self.up.val();

        Axil::link(&mut self.s_axil, &mut self.bridge.axil);
        self.steward.bus.next = self.bridge.bus.val();
        self.page.bus.next = self.bridge.bus.val();
        self.bridge.read_data.next = self.steward.read_data.val() | self.page.read_data.val();
        self.bridge.busy.next = self.steward.busy.val() || self.page.busy.val();
    }
}
