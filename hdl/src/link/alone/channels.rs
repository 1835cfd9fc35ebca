use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;

use super::page::ChannelPage;
use super::receiver::Receiver;
use super::sender::Sender;
use super::types::{ChannelIn, ChannelOut};
use crate::build::several;
use crate::bus::{Axil, AxilBridge, Bus, Value};
use crate::link::types::{ClientEnd, Credits, Flit};
use crate::prelude::*;
use crate::stream::Source;

/// A pair of streams for each VC and the registers, between user logic and a link layer.
///
/// Reset drops every frame.
#[derive(Module, Default)]
pub struct Channels<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub sent: Vec<ChannelIn<W, K>>,
    pub received: Vec<ChannelOut<W, K>>,
    pub axil: Axil,
    pub layer: ClientEnd<W, K>,
    /// For each VC, the credits that left its receive buffer in this cycle.
    pub returned: Vec<Signal<Out, Credits>>,
    /// No frame is about to be sent.
    pub lull: Signal<Out, Bit>,
    /// The link layer's register pages.
    pub bus: Signal<Out, Bus>,
    pub layer_read_data: Signal<In, Value>,
    pub layer_busy: Signal<In, Bit>,
    tx: Sender<W, K>,
    rx: Receiver<W, K>,
    bridge: AxilBridge,
    page: ChannelPage,
}

impl<const W: usize, const K: usize> Channels<W, K> {
    pub fn new(config: &Config) -> Self {
        let plan = Plan::new(config);
        Self {
            sent: several(plan.vcs, |_| ChannelIn::default()),
            received: several(plan.vcs, |_| ChannelOut::default()),
            returned: several(plan.vcs, |_| Signal::default()),
            tx: Sender::new(&plan),
            rx: Receiver::new(&plan),
            page: ChannelPage::new(config),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Channels<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tx, rx, bridge, page);
        for vc in 0..self.sent.len() {
            ChannelIn::<W, K>::link(&mut self.sent[vc], &mut self.tx.port[vc]);
            ChannelOut::<W, K>::link(&mut self.received[vc], &mut self.rx.port[vc]);
            self.returned[vc].next = self.rx.returned[vc].val();
        }

        Source::<Flit<W, K>>::link(&mut self.layer.flits, &mut self.tx.flits);
        self.tx.allowed.next = self.layer.allowed.val();
        if self.layer.down.val() {
            self.tx.allowed.next = 0.into();
        }
        self.lull.next = self.tx.lull.val();
        self.rx.arrival.next = self.layer.arrival.val();
        self.rx.cost.next = self.layer.cost.val();
        self.rx.lossless.next = self.layer.lossless.val();
        self.layer.charge.next = self.rx.charge.val();

        Axil::link(&mut self.axil, &mut self.bridge.axil);
        self.bus.next = self.bridge.bus.val();
        self.page.bus.next = self.bridge.bus.val();
        self.bridge.read_data.next = self.page.read_data.val() | self.layer_read_data.val();
        self.bridge.busy.next = self.page.busy.val() || self.layer_busy.val();
        self.page.sent.next = self.tx.counts.val();
        self.page.received.next = self.rx.counts.val();
        self.tx.trust.next = self.page.trust.val();
        self.rx.trust.next = self.page.trust.val();
        for row in 0..self.page.map.len() {
            self.tx.map[row].next = self.page.map[row].val();
            self.rx.map[row].next = self.page.map[row].val();
        }
    }
}
