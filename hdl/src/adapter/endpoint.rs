use ttpgen_spec::config::Config;

use super::MacAdapter;
use crate::build::{optional, several};
use crate::bus::{Annex, Axil, AxilManager};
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
    pub s_axis_vc: Vec<PacketsIn<W, K>>,
    /// Packets received. `tid` is the sender's node. `tuser[0]`: more pieces follow.
    /// `tuser[1]`: the first packet of a link's life.
    pub m_axis_vc: Vec<PacketsOut<W, K>>,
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
}

impl<const W: usize, const K: usize, const VCS: usize, const MW: usize, const MK: usize>
    Endpoint<W, K, VCS, MW, MK>
{
    pub fn new(config: &Config) -> Self {
        Self {
            s_axis_vc: several(VCS, |_| PacketsIn::default()),
            m_axis_vc: several(VCS, |_| PacketsOut::default()),
            s_axis_side: optional(config.network_side_port, FramesSink::default),
            m_axis_side: optional(config.network_side_port, FramesOut::default),
            core: Core::new(config),
            adapter: MacAdapter::new(config),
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
        for vc in 0..VCS {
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
