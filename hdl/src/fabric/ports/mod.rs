//! The ports of a core that has several.

mod confluence;
mod receiver;
mod sender;

use confluence::Confluence;
use receiver::{Landing, PortReceiver};
use sender::PortSender;
use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;

use super::pages::FabricPages;
use super::types::FabricCounts;
use crate::build::several;
use crate::bus::{Bus, Value};
use crate::link::Cable;
use crate::link::types::{Flit, ServiceEnd};
use crate::prelude::*;
use crate::stream::{FramesIn, FramesOut, Source};
use crate::ttp::types::{Port, PortFlags, PortNews};

/// Several MAC ports of `P` bits, each with its link layer, as one wire of `W` bits for the transport.
///
/// A frame takes four cycles to a port's link layer. One that arrives is stored whole first. Reset
/// drops every frame.
#[derive(Module, Default)]
pub struct Ports<const W: usize, const K: usize, const P: usize, const PK: usize> {
    pub clock: Signal<In, Domain>,
    pub local_mac: Signal<In, Bits<48>>,
    /// Credits are each port's own affair, so this end asks nothing of its client about them.
    pub service: ServiceEnd<W, K>,
    /// The port of the frame to send.
    pub bound_for: Signal<In, Port>,
    pub news: Signal<Out, PortNews>,
    /// As in `Cable`.
    pub lull: Signal<In, Bit>,
    pub silent: Signal<In, Bit>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub link_counts: Signal<In, FabricCounts>,
    pub mac_down: Vec<Signal<In, Bit>>,
    pub to_mac: Vec<FramesOut<P, PK>>,
    pub from_mac: Vec<FramesIn<P, PK>>,
    cable: Vec<Cable<P, PK>>,
    sender: Vec<PortSender<W, K, P, PK>>,
    receiver: Vec<PortReceiver<W, K, P, PK>>,
    confluence: Confluence<W, K>,
    pages: FabricPages,
    plugged: Reg<PortFlags>,
    up: Reg<PortFlags>,
    now_plugged: Signal<Local, PortFlags>,
    now_up: Signal<Local, PortFlags>,
    counts: Signal<Local, FabricCounts>,
    no_news: Const<PortNews>,
    no_counts: Const<FabricCounts>,
    _vcs: usize,
}

impl<const W: usize, const K: usize, const P: usize, const PK: usize> Ports<W, K, P, PK> {
    pub fn new(config: &Config) -> Self {
        let (ports, plan) = (config.ports, Plan::new(config));
        Self {
            mac_down: several(ports, |_| Signal::default()),
            to_mac: several(ports, |_| FramesOut::default()),
            from_mac: several(ports, |_| FramesIn::default()),
            cable: several(ports, |_| Cable::new(config)),
            sender: several(ports, |_| PortSender::new(&plan)),
            receiver: several(ports, |_| PortReceiver::new(config, &plan)),
            confluence: Confluence::new(ports),
            pages: FabricPages::new(config),
            plugged: Reg::default().narrow(ports),
            up: Reg::default().narrow(ports),
            _vcs: plan.vcs,
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const P: usize, const PK: usize> Logic for Ports<W, K, P, PK> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, confluence, pages, plugged, up);
        self.now_plugged.next = 0.into();
        self.now_up.next = 0.into();
        self.counts.next = self.no_counts.val();
        self.news.next = self.no_news.val();
        self.service.flits.ready.next = false;
        for port in 0..self.cable.len() {
            clock!(self, clock, cable[port], sender[port], receiver[port]);
            FramesOut::<P, PK>::link(&mut self.to_mac[port], &mut self.cable[port].to_mac);
            FramesIn::<P, PK>::link(&mut self.from_mac[port], &mut self.cable[port].from_mac);
            self.cable[port].local_mac.next = self.local_mac.val();
            self.cable[port].mac_down.next = self.mac_down[port].val();
            self.cable[port].silent.next = self.silent.val();
            self.cable[port].lull.next = self.lull.val() && !self.sender[port].holding.val();
            self.cable[port].bus.next = self.pages.port_bus[port].val();
            self.pages.port_read_data[port].next = self.cable[port].read_data.val();
            self.pages.port_busy[port].next = self.cable[port].busy.val();
            comment!(
                "LLR would hide a cable that is out for a while, but another port is quicker."
            );
            self.now_plugged.next = self
                .now_plugged
                .val()
                .replace_bit(port, !self.mac_down[port].val());
            self.now_up.next = self.now_up.val().replace_bit(
                port,
                self.cable[port].link_up.val() && !self.mac_down[port].val(),
            );

            self.sender[port].down.next = !self.plugged.q.val().get_bit(port);
            self.sender[port].up.next = self.up.q.val().get_bit(port);
            self.sender[port].sink.data.next = self.service.flits.data.val();
            self.sender[port].sink.valid.next =
                self.service.flits.valid.val() && self.bound_for.val().index() == port;
            if self.bound_for.val().index() == port {
                self.service.flits.ready.next = self.sender[port].sink.ready.val();
            }
            Source::<Flit<P, PK>>::join(
                &mut self.sender[port].source,
                &mut self.cable[port].service.flits,
            );
            self.news.next.allowed = self.news.val().allowed
                | (bit_cast::<16, 4>(self.cable[port].service.allowed.val().get_bits::<4>(0))
                    << (4 * port) as u64);
            self.sender[port].unconfirmed.next = self.cable[port].unconfirmed.val();
            self.news.next.doubtful = self.news.val().doubtful
                | (bit_cast::<32, 8>(self.sender[port].doubtful.val()) << (8 * port) as u64);
            self.news.next.landed = self
                .news
                .val()
                .landed
                .replace_bit(port, self.sender[port].landed.val());
            self.news.next.refused = self
                .news
                .val()
                .refused
                .replace_bit(port, self.sender[port].refused.val());

            self.receiver[port].arrival.next = self.cable[port].service.arrival.val();
            self.receiver[port].cost.next = self.cable[port].service.cost.val();
            self.receiver[port].lossless.next = self.cable[port].service.lossless.val();
            self.cable[port].service.charge.next = self.receiver[port].charge.val();
            for vc in 0..self._vcs {
                self.cable[port].returned[vc].next = self.receiver[port].returned[vc].val();
            }
            Source::<Landing<W>>::join(
                &mut self.receiver[port].source,
                &mut self.confluence.sink[port],
            );

            self.counts.next.port_tx_dropped =
                self.counts.val().port_tx_dropped || self.sender[port].dropped.val();
            self.counts.next.port_rx_bad =
                self.counts.val().port_rx_bad || self.receiver[port].bad.val();
            self.counts.next.port_rx_overflow =
                self.counts.val().port_rx_overflow || self.receiver[port].overflow.val();
        }
        self.plugged.d.next = self.now_plugged.val();
        self.up.d.next = self.now_up.val();
        self.news.next.up = self.up.q.val();
        self.news.next.origin = self.confluence.port.val();

        self.service.arrival.next = self.confluence.arrival.val();
        self.service.down.next = !self.plugged.q.val().any();
        self.service.allowed.next = !bits::<32>(0);
        self.service.pooled.next = false;
        self.service.cost.next = 0.into();
        self.service.lossless.next = 0.into();

        self.pages.bus.next = self.bus.val();
        self.pages.up.next = self.up.q.val();
        self.pages.link_counts.next = self.link_counts.val();
        self.pages.port_counts.next = self.counts.val();
        self.read_data.next = self.pages.read_data.val();
        self.busy.next = self.pages.busy.val();
    }
}
