use ttpgen_spec::config::Config;

use super::channels::Channels;
use super::types::{ChannelIn, ChannelOut};
use crate::build::several;
use crate::bus::Axil;
use crate::link::types::ClientEnd;
use crate::link::{UeCable, Xgmii};
use crate::prelude::*;

/// A link layer for any Ethernet frames, on XGMII in Ultra Ethernet's formats.
///
/// One clock. Reset is synchronous, takes 16 cycles, and drops every frame. The inputs of `s_axil`
/// may be tied to zero.
#[derive(Module, Default)]
pub struct Link {
    pub clock: Signal<In, Domain>,
    /// The source address of the link layer's own frames.
    pub local_mac: Signal<In, Bits<48>>,
    /// Frames to send, without FCS, each on the VC that its headers name. `tuser` with `tlast`
    /// poisons one.
    pub s_axis_vc: Vec<ChannelIn<64, 8>>,
    /// Frames received, without FCS. `tuser` with `tlast` marks a poisoned one.
    pub m_axis_vc: Vec<ChannelOut<64, 8>>,
    /// To and from the PCS, both on `clk`.
    pub xgmii: Xgmii,
    /// The registers.
    pub s_axil: Axil,
    /// Frames get through: LLR is running, or is not in use and the cable is in.
    pub link_up: Signal<Out, Bit>,
    channels: Channels<64, 8>,
    cable: UeCable,
}

impl Link {
    pub fn new(config: &Config) -> Self {
        Self {
            s_axis_vc: several(config.link_vcs, |_| ChannelIn::default()),
            m_axis_vc: several(config.link_vcs, |_| ChannelOut::default()),
            channels: Channels::new(config),
            cable: UeCable::new(config),
            ..Self::default()
        }
    }
}

impl Logic for Link {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, channels, cable);
        for vc in 0..self.s_axis_vc.len() {
            ChannelIn::<64, 8>::link(&mut self.s_axis_vc[vc], &mut self.channels.sent[vc]);
            ChannelOut::<64, 8>::link(&mut self.m_axis_vc[vc], &mut self.channels.received[vc]);
            self.cable.returned[vc].next = self.channels.returned[vc].val();
        }
        Axil::link(&mut self.s_axil, &mut self.channels.axil);
        ClientEnd::<64, 8>::join(&mut self.channels.layer, &mut self.cable.service);
        self.cable.lull.next = self.channels.lull.val();
        self.cable.bus.next = self.channels.bus.val();
        self.channels.layer_read_data.next = self.cable.read_data.val();
        self.channels.layer_busy.next = self.cable.busy.val();

        self.link_up.next = self.cable.link_up.val();
        self.cable.local_mac.next = self.local_mac.val();
        Xgmii::link(&mut self.xgmii, &mut self.cable.xgmii);
    }
}
