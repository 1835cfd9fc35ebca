use std::ops::Range;

use ttpgen_spec::config::Config;

use super::{EnginePorts, Fit, Station};
use crate::build::{optional, user_ports};
use crate::mac::gigabit::{GigabitReceiver, GigabitSender, Half, PhyReset};
use crate::prelude::*;
use crate::stream::{PacketsIn, PacketsOut};

/// The image of a board with a gigabit PHY, from the DDR cells to the service's streams.
///
/// Each reset is synchronous to its clock and takes 16 cycles; after power-up, any may come alone.
#[derive(Module, Default)]
pub struct RgmiiImage<const W: usize, const K: usize, const VCS: usize> {
    pub clock: Signal<In, Domain>,
    /// The console's input, from a pin.
    pub uart_rx: Signal<In, Bit>,
    /// Its output.
    pub uart_tx: Signal<Out, Bit>,
    /// 1 is lit: a summary, link, traffic, error, and the PHY's in-band status.
    pub leds: Signal<Out, Bits<8>>,
    /// High for a cycle: reset the core (0), the MAC's sender (1) or its receiver (2).
    pub reset_request: Signal<Out, Bits<3>>,
    /// The service's packets to send.
    pub s_axis_vc: Vec<Maybe<PacketsIn<W, K>>>,
    /// Packets for the service.
    pub m_axis_vc: Vec<Maybe<PacketsOut<W, K>>>,
    /// The service's ports on the memory engine.
    pub engine: Vec<EnginePorts<W, K>>,
    /// 125 MHz, which TXC forwards.
    pub mac_tx_clock: Signal<In, Domain>,
    /// TX_CTL (4) and TXD at the rising edge.
    pub rgmii_tx_rise: Signal<Out, Half>,
    /// The same at the falling edge after it.
    pub rgmii_tx_fall: Signal<Out, Half>,
    /// Low during `mac_tx_rst` and for a time after, unless the board's PHY must never be reset.
    pub phy_reset_n: Signal<Out, Bit>,
    /// RXC.
    pub mac_rx_clock: Signal<In, Domain>,
    /// RX_CTL (4) and RXD at the rising edge.
    pub rgmii_rx_rise: Signal<In, Half>,
    /// The same at the falling edge after it.
    pub rgmii_rx_fall: Signal<In, Half>,
    station: Station<W, K, VCS, 8, 1>,
    sender: GigabitSender,
    receiver: GigabitReceiver,
    phy_reset: PhyReset,
    _user_vcs: Range<usize>,
}

impl<const W: usize, const K: usize, const VCS: usize> RgmiiImage<W, K, VCS> {
    pub fn new(config: &Config, fit: &Fit) -> Self {
        Self {
            s_axis_vc: user_ports(config),
            m_axis_vc: user_ports(config),
            engine: optional(config.memory_enabled, EnginePorts::default),
            station: Station::new(config, fit),
            sender: GigabitSender::new(),
            receiver: GigabitReceiver::new(),
            phy_reset: PhyReset::new(fit.phy_reset),
            _user_vcs: config.user_vcs(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const VCS: usize> Logic for RgmiiImage<W, K, VCS> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, station);
        self.station.uart_rx.next = self.uart_rx.val();
        self.uart_tx.next = self.station.uart_tx.val();
        self.leds.next = self.station.leds.val();
        self.reset_request.next = self.station.reset_request.val();
        for vc in self._user_vcs.start..self._user_vcs.end {
            PacketsIn::<W, K>::link(&mut self.s_axis_vc[vc], &mut self.station.s_axis_vc[vc]);
            PacketsOut::<W, K>::link(&mut self.m_axis_vc[vc], &mut self.station.m_axis_vc[vc]);
        }
        for only in 0..self.engine.len() {
            EnginePorts::<W, K>::link(&mut self.engine[only], &mut self.station.engine[only]);
        }

        clock!(self, mac_tx_clock, sender, phy_reset);
        self.station.mac_tx_clock.next = self.mac_tx_clock.val();
        self.sender.data.next = self.station.to_mac.tdata.val();
        self.sender.valid.next = self.station.to_mac.tvalid.val();
        self.sender.last.next = self.station.to_mac.tlast.val();
        self.station.to_mac.tready.next = self.sender.ready.val();
        self.rgmii_tx_rise.next = self.sender.rise.val();
        self.rgmii_tx_fall.next = self.sender.fall.val();
        self.phy_reset_n.next = self.phy_reset.reset_n.val();

        clock!(self, mac_rx_clock, receiver);
        self.station.mac_rx_clock.next = self.mac_rx_clock.val();
        self.receiver.rise.next = self.rgmii_rx_rise.val();
        self.receiver.fall.next = self.rgmii_rx_fall.val();
        self.station.from_mac.tdata.next = self.receiver.data.val();
        self.station.from_mac.tkeep.next = 1.into();
        self.station.from_mac.tvalid.next = self.receiver.valid.val();
        self.station.from_mac.tlast.next = self.receiver.last.val();
        self.station.from_mac.tuser.next = self.receiver.bad.val();

        comment!("Not every PHY reports its link, so frames are sent whatever it says.");
        self.station.mac_down.next = false;
        self.station.link.next = self.receiver.link.val();
        self.station.phy_status.next = bit_cast::<16, 4>(self.receiver.status.val());
        self.station.phy_error.next = self.receiver.garbled.val();
        self.station.phy_read_data.next = 0.into();
        self.station.phy_busy.next = false;
    }
}
