//! What the transport needs in an ordinary network: IPv4/UDP, ARP, a VLAN tag and a side port.

mod envelope;
mod examiner;
mod format;
mod listener;
mod merge;
mod outbound;
mod page;
mod responder;
mod side;
mod sorter;
mod tagger;
mod untagger;

pub use envelope::Envelope;
pub use format::UdpReader;
use outbound::NetworkOutbound;
use page::{NetworkCounts, NetworkPage};
use side::SideReceiver;
use sorter::Sorter;
use ttpgen_spec::config::Config;
use ttpgen_spec::network::vlan::TAG_OFFSET;
use untagger::VlanUntagger;

use crate::build::optional;
use crate::bus::{Bus, Value};
use crate::link::types::{Arrival, Flit};
use crate::prelude::*;
use crate::stream::{FramesOut, FramesSink, Sink, Source};
use crate::ttp::Identity;

/// The bits of an IP address, or of `tdest`, that are the node.
pub fn host_mask<const N: usize>(config: &Config) -> Const<Bits<N>> {
    Const::new(config.network_prefix.host_mask().to_bits())
}

/// In the beat that has a frame's tag, the bits before it.
fn before_tag<const W: usize>() -> Const<Bits<W>> {
    Const::new(!(Bits::<W>::mask() << (8 * TAG_OFFSET % W) as u64))
}

/// What lies between the transport and its cable, so that it sees only its own frames, untagged.
///
/// A frame takes 1 cycle longer to leave, and 3 to arrive, or up to 5 with a VLAN.
#[derive(Module, Default)]
pub struct Network<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub local_mac: Signal<In, Bits<48>>,
    pub identity: Signal<Out, Identity>,
    pub from_transport: Sink<Flit<W, K>>,
    pub to_transport: Signal<Out, Arrival<W, K>>,
    pub to_cable: Source<Flit<W, K>>,
    pub from_cable: Signal<In, Arrival<W, K>>,
    pub down: Signal<In, Bit>,
    pub from_side: Vec<FramesSink<W, K>>,
    pub to_side: Vec<FramesOut<W, K>>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    page: NetworkPage,
    outbound: NetworkOutbound<W, K>,
    sorter: Sorter<W, K>,
    untagger: Vec<VlanUntagger<W, K>>,
    side_receiver: Vec<SideReceiver<W, K>>,
    nothing: Const<NetworkCounts>,
}

impl<const W: usize, const K: usize> Network<W, K> {
    pub fn new(config: &Config) -> Self {
        Self {
            from_side: optional(config.network_side_port, FramesSink::default),
            to_side: optional(config.network_side_port, FramesOut::default),
            page: NetworkPage::new(config),
            outbound: NetworkOutbound::new(config),
            sorter: Sorter::new(config),
            untagger: optional(config.network_vlan.is_some(), VlanUntagger::new),
            side_receiver: optional(config.network_side_port, SideReceiver::new),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Network<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, page, outbound, sorter);
        self.page.local_mac.next = self.local_mac.val();
        self.page.bus.next = self.bus.val();
        self.page.sorter_counts.next = self.sorter.counts.val();
        self.page.responder_counts.next = self.outbound.responder_counts.val();
        self.page.side_rx_counts.next = self.nothing.val();
        self.page.side_tx_counts.next = self.outbound.side_counts.val();
        self.identity.next = self.page.identity.val();
        self.read_data.next = self.page.read_data.val();
        self.busy.next = self.page.busy.val();

        Sink::<Flit<W, K>>::link(&mut self.from_transport, &mut self.outbound.sink);
        Source::<Flit<W, K>>::link(&mut self.to_cable, &mut self.outbound.source);
        self.outbound.identity.next = self.page.identity.val();
        self.outbound.vlan.next = self.page.vlan.val();
        self.outbound.down.next = self.down.val();
        self.outbound.question.next = self.sorter.question.val();

        self.sorter.identity.next = self.page.identity.val();
        self.sorter.vlan.next = self.page.vlan.val().id;
        self.sorter.mac.next = self.from_cable.val();
        self.to_transport.next = self.sorter.sorted.val();
        for only in 0..self.untagger.len() {
            clock!(self, clock, untagger[only]);
            self.untagger[only].sorted.next = self.sorter.sorted.val();
            self.to_transport.next = self.untagger[only].arrival.val();
        }

        for only in 0..self.side_receiver.len() {
            clock!(self, clock, side_receiver[only]);
            FramesSink::<W, K>::link(&mut self.from_side[only], &mut self.outbound.side[only]);
            FramesOut::<W, K>::link(&mut self.to_side[only], &mut self.side_receiver[only].port);
            self.side_receiver[only].sorted.next = self.sorter.sorted.val();
            self.side_receiver[only].foreign.next = self.sorter.foreign.val();
            self.page.side_rx_counts.next = self.side_receiver[only].counts.val();
        }
    }
}
