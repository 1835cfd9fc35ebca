use std::ops::Range;

use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{LANE_MASK, MAX_NODES};

use super::types::{Node, PortNews};
use super::{Identity, Transport};
use crate::build::{optional, user_ports};
use crate::bus::Axil;
use crate::fabric::{FabricCounts, FabricPages};
use crate::link::Cable;
use crate::link::types::{ClientEnd, Flit};
use crate::memory::axi::{Axi, AxiManager};
use crate::memory::{CommandsIn, CompletionsOut};
use crate::network::{Network, host_mask};
use crate::prelude::*;
use crate::stream::{EventsOut, FramesIn, FramesOut, FramesSink, PacketsIn, PacketsOut, Source};

/// The bits of `tdest` that a frame's header has room for.
pub fn tdest_mask(config: &Config) -> Const<Node> {
    match config {
        _ if config.has_network() => host_mask(config),
        _ if config.is_compact() => Const::new((LANE_MASK | (MAX_NODES as u64 - 1)).to_bits()),
        _ => Const::new(Node::mask()),
    }
}

/// A TTPoE endpoint: packets reach other nodes exactly once and in order, over any Ethernet MAC.
///
/// One clock. Reset is synchronous, takes 16 cycles, and forgets every link and packet. No output
/// depends on an input of the same cycle. Only the streams of packets and frames, `local_mac`,
/// `clk` and `rst` are needed: every other input may be tied to zero.
#[doc(hidden)]
#[derive(Module, Default)]
pub struct Core<const W: usize, const K: usize, const VCS: usize> {
    pub clock: Signal<In, Domain>,
    /// This node's address. Its low 24 bits are the node; peers share the upper 24.
    pub local_mac: Signal<In, Bits<48>>,
    /// Packets to send. `tdest`, read on the first beat, is the peer's node.
    pub s_axis_vc: Vec<Maybe<PacketsIn<W, K>>>,
    /// Packets received. `tid` is the sender's node. `tuser[0]`: more pieces follow.
    /// `tuser[1]`: the first packet of a link's life.
    pub m_axis_vc: Vec<Maybe<PacketsOut<W, K>>>,
    /// Loads and stores for the peers' memory, through the windows.
    pub s_axi_mem: Maybe<Axi<W, K>>,
    /// This node's memory, for the peers' requests and for commands.
    pub m_axi_mem: Maybe<AxiManager<W, K>>,
    /// RDMA commands.
    pub s_axis_command: Maybe<CommandsIn>,
    /// Their completions, and the arrivals of immediates and messages.
    pub m_axis_completion: Maybe<CompletionsOut>,
    /// Messages, piece by piece. `tid` is the sender. `tuser[0]`: more follow. `tuser[1]`: the first.
    pub m_axis_message: Maybe<PacketsOut<W, K>>,
    /// Frames to the MAC, without FCS.
    pub m_axis_mac: FramesOut<W, K>,
    /// Frames from the MAC, without FCS. `tuser` with `tlast` marks a bad one.
    pub s_axis_mac: FramesIn<W, K>,
    /// Frames of user logic for the MAC, without FCS, of up to 1536 bytes.
    pub s_axis_side: Vec<FramesSink<W, K>>,
    /// The good frames from the MAC that are not the core's, without FCS.
    pub m_axis_side: Vec<FramesOut<W, K>>,
    /// The registers.
    pub s_axil: Axil,
    /// Events: kind 7:0, VC 15:8, node 39:16, packets with an unknown outcome 63:40.
    pub m_axis_event: EventsOut,
    /// An event is waiting.
    pub irq: Signal<Out, Bit>,
    /// A bit for each VC: nothing is outstanding.
    pub tx_idle: Signal<Out, Bits<VCS>>,
    /// The MAC has no link.
    pub mac_down: Signal<In, Bit>,
    transport: Transport<W, K>,
    network: Vec<Network<W, K>>,
    cable: Cable<W, K>,
    pages: Vec<FabricPages>,
    node_mask: Const<Node>,
    no_news: Const<PortNews>,
    no_counts: Const<FabricCounts>,
    nobody: Const<Identity>,
    _user_vcs: Range<usize>,
    _engines: usize,
}

#[doc(hidden)]
impl<const W: usize, const K: usize, const VCS: usize> Core<W, K, VCS> {
    pub fn new(config: &Config) -> Self {
        Self {
            s_axis_vc: user_ports(config),
            m_axis_vc: user_ports(config),
            s_axi_mem: Maybe::new(config.memory_enabled),
            m_axi_mem: Maybe::new(config.memory_enabled),
            s_axis_command: Maybe::new(config.memory_enabled),
            m_axis_completion: Maybe::new(config.memory_enabled),
            m_axis_message: Maybe::new(config.memory_enabled),
            s_axis_side: optional(config.network_side_port, FramesSink::default),
            m_axis_side: optional(config.network_side_port, FramesOut::default),
            transport: Transport::new(config),
            network: optional(config.has_network(), || Network::new(config)),
            cable: Cable::new(config),
            pages: optional(config.is_fabric(), || FabricPages::new(config)),
            node_mask: tdest_mask(config),
            _user_vcs: config.user_vcs(),
            _engines: config.memory_enabled.into(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const VCS: usize> Logic for Core<W, K, VCS> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, transport, cable);
        for vc in self._user_vcs.start..self._user_vcs.end {
            PacketsIn::<W, K>::link(&mut self.s_axis_vc[vc], &mut self.transport.sent[vc]);
            self.transport.sent[vc].tdest.next =
                self.s_axis_vc[vc].tdest.val() & self.node_mask.val();
            PacketsOut::<W, K>::link(&mut self.m_axis_vc[vc], &mut self.transport.received[vc]);
        }
        for vc in 0..VCS {
            self.cable.returned[vc].next = self.transport.returned[vc].val();
        }
        Axil::link(&mut self.s_axil, &mut self.transport.axil);
        for _only in 0..self._engines {
            Axi::<W, K>::link(&mut self.s_axi_mem, &mut self.transport.s_axi_mem);
            AxiManager::<W, K>::link(&mut self.m_axi_mem, &mut self.transport.m_axi_mem);
            CommandsIn::link(&mut self.s_axis_command, &mut self.transport.s_axis_command);
            CompletionsOut::link(
                &mut self.m_axis_completion,
                &mut self.transport.m_axis_completion,
            );
            PacketsOut::<W, K>::link(&mut self.m_axis_message, &mut self.transport.m_axis_message);
        }
        EventsOut::link(&mut self.m_axis_event, &mut self.transport.events);
        self.transport.identity.next = self.nobody.val();
        self.transport.identity.next.mac = self.local_mac.val();
        self.irq.next = self.transport.events.tvalid.val();
        self.tx_idle.next = self.transport.idle.val().get_bits::<VCS>(0);

        ClientEnd::<W, K>::join(&mut self.transport.layer, &mut self.cable.service);
        self.cable.lull.next = self.transport.lull.val();
        self.cable.silent.next = self.transport.silent.val();
        self.cable.bus.next = self.transport.bus.val();
        self.transport.layer_read_data.next = self.cable.read_data.val();
        self.transport.layer_busy.next = self.cable.busy.val();

        self.cable.local_mac.next = self.local_mac.val();
        self.cable.mac_down.next = self.mac_down.val();
        FramesOut::<W, K>::link(&mut self.m_axis_mac, &mut self.cable.to_mac);
        FramesIn::<W, K>::link(&mut self.s_axis_mac, &mut self.cable.from_mac);

        for only in 0..self.network.len() {
            clock!(self, clock, network[only]);
            comment!("The network goes between the two. With it, the cable has no link layer.");
            Source::<Flit<W, K>>::join(
                &mut self.transport.layer.flits,
                &mut self.network[only].from_transport,
            );
            Source::<Flit<W, K>>::join(
                &mut self.network[only].to_cable,
                &mut self.cable.service.flits,
            );
            self.network[only].from_cable.next = self.cable.service.arrival.val();
            self.transport.layer.arrival.next = self.network[only].to_transport.val();
            self.network[only].down.next = self.cable.service.down.val();
            self.network[only].local_mac.next = self.local_mac.val();
            self.transport.identity.next = self.network[only].identity.val();
            self.network[only].bus.next = self.transport.bus.val();
            self.transport.layer_read_data.next = self.network[only].read_data.val();
            self.transport.layer_busy.next = self.network[only].busy.val();
        }
        for only in 0..self.pages.len() {
            clock!(self, clock, pages[only]);
            comment!("In a fabric. With no other port to go to, this one always counts as up.");
            self.transport.fabric.news.next = self.no_news.val();
            self.transport.fabric.news.next.up = 1.into();
            self.transport.fabric.news.next.allowed =
                bit_cast::<16, 4>(self.cable.service.allowed.val().get_bits::<4>(0));
            self.pages[only].up.next =
                bits::<4>(0).replace_bit(0, self.cable.link_up.val() && !self.mac_down.val());
            self.pages[only].link_counts.next = self.transport.fabric.counts.val();
            self.pages[only].port_counts.next = self.no_counts.val();
            self.pages[only].bus.next = self.transport.bus.val();
            self.cable.bus.next = self.pages[only].port_bus[0].val();
            self.pages[only].port_read_data[0].next = self.cable.read_data.val();
            self.pages[only].port_busy[0].next = self.cable.busy.val();
            self.transport.layer_read_data.next = self.pages[only].read_data.val();
            self.transport.layer_busy.next = self.pages[only].busy.val();
        }
        for only in 0..self.s_axis_side.len() {
            FramesSink::<W, K>::link(
                &mut self.s_axis_side[only],
                &mut self.network[only].from_side[only],
            );
            FramesOut::<W, K>::link(
                &mut self.m_axis_side[only],
                &mut self.network[only].to_side[only],
            );
        }
    }
}
