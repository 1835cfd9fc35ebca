use ttpgen_spec::config::Config;

use super::channels::Channels;
use super::types::{ChannelIn, ChannelOut};
use crate::build::several;
use crate::bus::Axil;
use crate::link::Cable;
use crate::link::types::ClientEnd;
use crate::prelude::*;
use crate::stream::{FramesIn, FramesOut};

/// A link layer for any Ethernet frames, through any Ethernet MAC.
///
/// One clock. Reset is synchronous, takes 16 cycles, and drops every frame. The inputs of `s_axil`
/// may be tied to zero.
#[derive(Module, Default)]
pub struct Link<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// The source address of the link layer's own frames.
    pub local_mac: Signal<In, Bits<48>>,
    /// Frames to send, without FCS, each on the VC that its headers name. `tuser` with `tlast`
    /// poisons one.
    pub s_axis_vc: Vec<ChannelIn<W, K>>,
    /// Frames received, without FCS. `tuser` with `tlast` marks a poisoned one.
    pub m_axis_vc: Vec<ChannelOut<W, K>>,
    /// Frames to the MAC, without FCS.
    pub m_axis_mac: FramesOut<W, K>,
    /// Frames from the MAC, without FCS. `tuser` with `tlast` marks a bad one.
    pub s_axis_mac: FramesIn<W, K>,
    /// The MAC has no link.
    pub mac_down: Signal<In, Bit>,
    /// The registers.
    pub s_axil: Axil,
    /// Frames get through: LLR is running, or is not in use and the cable is in.
    pub link_up: Signal<Out, Bit>,
    channels: Channels<W, K>,
    cable: Cable<W, K>,
}

impl<const W: usize, const K: usize> Link<W, K> {
    pub fn new(config: &Config) -> Self {
        Self {
            s_axis_vc: several(config.link_vcs, |_| ChannelIn::default()),
            m_axis_vc: several(config.link_vcs, |_| ChannelOut::default()),
            channels: Channels::new(config),
            cable: Cable::new(config),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Link<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, channels, cable);
        for vc in 0..self.s_axis_vc.len() {
            ChannelIn::<W, K>::link(&mut self.s_axis_vc[vc], &mut self.channels.sent[vc]);
            ChannelOut::<W, K>::link(&mut self.m_axis_vc[vc], &mut self.channels.received[vc]);
            self.cable.returned[vc].next = self.channels.returned[vc].val();
        }
        Axil::link(&mut self.s_axil, &mut self.channels.axil);
        ClientEnd::<W, K>::join(&mut self.channels.layer, &mut self.cable.service);
        self.cable.lull.next = self.channels.lull.val();
        self.cable.bus.next = self.channels.bus.val();
        self.channels.layer_read_data.next = self.cable.read_data.val();
        self.channels.layer_busy.next = self.cable.busy.val();

        self.link_up.next = self.cable.link_up.val();
        self.cable.local_mac.next = self.local_mac.val();
        self.cable.silent.next = false;
        self.cable.mac_down.next = self.mac_down.val();
        FramesOut::<W, K>::link(&mut self.m_axis_mac, &mut self.cable.to_mac);
        FramesIn::<W, K>::link(&mut self.s_axis_mac, &mut self.cable.from_mac);
    }
}
