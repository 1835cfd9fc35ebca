use std::ops::Range;

use ttpgen_spec::config::Config;

use super::MacAdapter;
use crate::build::{optional, user_ports};
use crate::bus::{Annex, Axil, AxilManager};
use crate::memory::axi::{Axi, AxiManager};
use crate::memory::{CommandsIn, CompletionsOut};
use crate::prelude::*;
use crate::stream::*;
use crate::ttp::Core;

/// A TTPoE endpoint for a MAC with its own clocks or width: the core behind the MAC adapter.
///
/// Everything but the MAC's two streams is on `clk`. Each reset is synchronous to its clock and
/// takes 16 cycles; after power-up, any may come alone. The registers, the events and `mac_down`
/// may be tied to zero.
#[derive(Module, Default)]
pub struct Endpoint<
    const W: usize,
    const K: usize,
    const VCS: usize,
    const MW: usize,
    const MK: usize,
> {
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
    /// The clock and reset of the MAC's transmitter, and of `m_axis_mac`.
    pub mac_tx_clock: Signal<In, Domain>,
    /// Frames to the MAC, without FCS.
    pub m_axis_mac: FramesOut<MW, MK>,
    /// The clock and reset of the MAC's receiver, and of `s_axis_mac`.
    pub mac_rx_clock: Signal<In, Domain>,
    /// Frames from the MAC, without FCS. `tuser` with `tlast` marks a bad one.
    pub s_axis_mac: FramesIn<MW, MK>,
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
    /// The MAC has no link. Straight from a register, on any clock.
    pub mac_down: Signal<In, Bit>,
    core: Core<W, K, VCS>,
    adapter: MacAdapter<W, K, MW, MK>,
    annex: Annex,
    _user_vcs: Range<usize>,
    _engines: usize,
}

impl<const W: usize, const K: usize, const VCS: usize, const MW: usize, const MK: usize>
    Endpoint<W, K, VCS, MW, MK>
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
            s_axis_side: optional(config.network_side_port, FramesSink::default),
            m_axis_side: optional(config.network_side_port, FramesOut::default),
            core: Core::new(config),
            adapter: MacAdapter::new(config),
            _user_vcs: config.user_vcs(),
            _engines: config.memory_enabled.into(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const VCS: usize, const MW: usize, const MK: usize> Logic
    for Endpoint<W, K, VCS, MW, MK>
{
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, core, adapter, annex);
        self.core.local_mac.next = self.local_mac.val();
        for vc in self._user_vcs.start..self._user_vcs.end {
            PacketsIn::<W, K>::link(&mut self.s_axis_vc[vc], &mut self.core.s_axis_vc[vc]);
            PacketsOut::<W, K>::link(&mut self.m_axis_vc[vc], &mut self.core.m_axis_vc[vc]);
        }
        for only in 0..self.s_axis_side.len() {
            FramesSink::<W, K>::link(
                &mut self.s_axis_side[only],
                &mut self.core.s_axis_side[only],
            );
            FramesOut::<W, K>::link(
                &mut self.m_axis_side[only],
                &mut self.core.m_axis_side[only],
            );
        }
        for _only in 0..self._engines {
            Axi::<W, K>::link(&mut self.s_axi_mem, &mut self.core.s_axi_mem);
            AxiManager::<W, K>::link(&mut self.m_axi_mem, &mut self.core.m_axi_mem);
            CommandsIn::link(&mut self.s_axis_command, &mut self.core.s_axis_command);
            CompletionsOut::link(
                &mut self.m_axis_completion,
                &mut self.core.m_axis_completion,
            );
            PacketsOut::<W, K>::link(&mut self.m_axis_message, &mut self.core.m_axis_message);
        }
        EventsOut::link(&mut self.m_axis_event, &mut self.core.m_axis_event);
        self.irq.next = self.core.irq.val();
        self.tx_idle.next = self.core.tx_idle.val();

        Axil::link(&mut self.s_axil, &mut self.annex.axil);
        AxilManager::join(&mut self.annex.core, &mut self.core.s_axil);
        self.adapter.bus.next = self.annex.bus.val();
        self.annex.read_data.next = self.adapter.read_data.val();
        self.annex.busy.next = self.adapter.busy.val();

        FramesSink::<W, K>::join(&mut self.adapter.from_core, &mut self.core.m_axis_mac);
        FramesSource::<W, K>::join(&mut self.adapter.to_core, &mut self.core.s_axis_mac);
        self.core.mac_down.next = self.adapter.down.val();
        self.adapter.mac_down.next = self.mac_down.val();
        self.adapter.mac_tx_clock.next = self.mac_tx_clock.val();
        self.adapter.mac_rx_clock.next = self.mac_rx_clock.val();
        FramesOut::<MW, MK>::link(&mut self.m_axis_mac, &mut self.adapter.to_mac);
        FramesIn::<MW, MK>::link(&mut self.s_axis_mac, &mut self.adapter.from_mac);
    }
}
