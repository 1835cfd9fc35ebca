use std::ops::Range;

use ttpgen_spec::config::Config;

use super::ports::Ports;
use crate::build::{several, user_ports};
use crate::bus::Axil;
use crate::link::types::ClientEnd;
use crate::memory::axi::{Axi, AxiManager};
use crate::memory::{CommandsIn, CompletionsOut};
use crate::prelude::*;
use crate::stream::{EventsOut, FramesIn, FramesOut, PacketsIn, PacketsOut};
use crate::ttp::types::Node;
use crate::ttp::{Identity, Transport, tdest_mask};

/// A TTPoE endpoint with several MAC ports: packets reach other nodes exactly once and in order,
/// over whichever ports have a way to them.
///
/// One clock. Reset is synchronous, takes 16 cycles, and forgets every link and packet. No output
/// depends on an input of the same cycle. The inputs of `s_axil` and `m_axis_event` may be tied to zero.
#[derive(Module, Default)]
pub struct Core<const W: usize, const K: usize, const VCS: usize, const P: usize, const PK: usize> {
    pub clock: Signal<In, Domain>,
    /// This node's address. Its low 22 bits are the node; peers share the upper 24.
    pub local_mac: Signal<In, Bits<48>>,
    /// Packets to send. `tdest`, read on the first beat, is the peer's node, with a lane in 23:22.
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
    /// Frames to a port's MAC, without FCS.
    pub m_axis_mac: Vec<FramesOut<P, PK>>,
    /// Frames from it, without FCS. `tuser` with `tlast` marks a bad one.
    pub s_axis_mac: Vec<FramesIn<P, PK>>,
    /// The registers.
    pub s_axil: Axil,
    /// Events: kind 7:0, VC 15:8, node 39:16, packets with an unknown outcome 63:40.
    pub m_axis_event: EventsOut,
    /// An event is waiting.
    pub irq: Signal<Out, Bit>,
    /// A bit for each VC: nothing is outstanding.
    pub tx_idle: Signal<Out, Bits<VCS>>,
    /// That port's MAC has no link. Tie it high on a port that is not used.
    pub mac_down: Vec<Signal<In, Bit>>,
    transport: Transport<W, K>,
    ports: Ports<W, K, P, PK>,
    node_mask: Const<Node>,
    nobody: Const<Identity>,
    _user_vcs: Range<usize>,
    _engines: usize,
}

impl<const W: usize, const K: usize, const VCS: usize, const P: usize, const PK: usize>
    Core<W, K, VCS, P, PK>
{
    pub fn new(config: &Config) -> Self {
        Self {
            s_axis_vc: user_ports(config),
            m_axis_vc: user_ports(config),
            s_axi_mem: Maybe::new(config.memory_enabled),
            m_axi_mem: Maybe::new(config.memory_enabled),
            s_axis_command: Maybe::new(config.memory_enabled),
            m_axis_completion: Maybe::new(config.memory_enabled),
            m_axis_message: Maybe::new(config.memory_enabled),
            m_axis_mac: several(config.ports, |_| FramesOut::default()),
            s_axis_mac: several(config.ports, |_| FramesIn::default()),
            mac_down: several(config.ports, |_| Signal::default()),
            transport: Transport::new(config),
            ports: Ports::new(config),
            node_mask: tdest_mask(config),
            _user_vcs: config.user_vcs(),
            _engines: config.memory_enabled.into(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const VCS: usize, const P: usize, const PK: usize> Logic
    for Core<W, K, VCS, P, PK>
{
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, transport, ports);
        for vc in self._user_vcs.start..self._user_vcs.end {
            PacketsIn::<W, K>::link(&mut self.s_axis_vc[vc], &mut self.transport.sent[vc]);
            self.transport.sent[vc].tdest.next =
                self.s_axis_vc[vc].tdest.val() & self.node_mask.val();
            PacketsOut::<W, K>::link(&mut self.m_axis_vc[vc], &mut self.transport.received[vc]);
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

        ClientEnd::<W, K>::join(&mut self.transport.layer, &mut self.ports.service);
        self.transport.fabric.news.next = self.ports.news.val();
        self.ports.bound_for.next = self.transport.fabric.bound_for.val();
        self.ports.link_counts.next = self.transport.fabric.counts.val();
        self.ports.lull.next = self.transport.lull.val();
        self.ports.silent.next = self.transport.silent.val();
        self.ports.bus.next = self.transport.bus.val();
        self.transport.layer_read_data.next = self.ports.read_data.val();
        self.transport.layer_busy.next = self.ports.busy.val();

        self.ports.local_mac.next = self.local_mac.val();
        for port in 0..self.mac_down.len() {
            self.ports.mac_down[port].next = self.mac_down[port].val();
            FramesOut::<P, PK>::link(&mut self.m_axis_mac[port], &mut self.ports.to_mac[port]);
            FramesIn::<P, PK>::link(&mut self.s_axis_mac[port], &mut self.ports.from_mac[port]);
        }
    }
}
