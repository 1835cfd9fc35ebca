use std::ops::Range;

use ttpgen_spec::config::Config;

use super::LANES;
use super::page::XauiPage;
use super::pcs::{Lane, Xaui};
use super::serdes::{SerdesControl, SerdesStarter};
use super::status::LinkStatus;
use crate::build::{optional, user_ports};
use crate::image::{EnginePorts, Fit, Station};
use crate::mac::Mac;
use crate::prelude::*;
use crate::stream::{PacketsIn, PacketsOut};

/// The image of a board with XAUI, from the SerDes's raw lanes to the service's streams.
///
/// Each reset is synchronous to its clock and takes 16 cycles; after power-up, any may come alone.
#[derive(Module, Default)]
pub struct XauiImage<const W: usize, const K: usize, const VCS: usize> {
    pub clock: Signal<In, Domain>,
    /// The console's input, from a pin.
    pub uart_rx: Signal<In, Bit>,
    /// Its output.
    pub uart_tx: Signal<Out, Bit>,
    /// 1 is lit: a summary, link, traffic, error, alignment, sync, receiver lock and PLL lock.
    pub leds: Signal<Out, Bits<8>>,
    /// High for a cycle: reset the core (0), the MAC's sender (1) or its receiver (2).
    pub reset_request: Signal<Out, Bits<3>>,
    /// The service's packets to send.
    pub s_axis_vc: Vec<Maybe<PacketsIn<W, K>>>,
    /// Packets for the service.
    pub m_axis_vc: Vec<Maybe<PacketsOut<W, K>>>,
    /// The service's ports on the memory engine.
    pub engine: Vec<EnginePorts<W, K>>,
    /// The SerDes's transmit clock, 156.25 MHz.
    pub mac_tx_clock: Signal<In, Domain>,
    /// The same clock, with a reset for the receiving half.
    pub mac_rx_clock: Signal<In, Domain>,
    pub lane: [Lane; LANES],
    /// A clock that does not depend on the SerDes.
    pub serdes_clock: Signal<In, Domain>,
    pub serdes: SerdesControl,
    station: Station<W, K, VCS, 64, 8>,
    mac: Mac,
    pcs: Xaui,
    starter: SerdesStarter,
    status: LinkStatus,
    page: XauiPage,
    in_sync: Signal<Local, Bits<LANES>>,
    _user_vcs: Range<usize>,
}

impl<const W: usize, const K: usize, const VCS: usize> XauiImage<W, K, VCS> {
    pub fn new(config: &Config, fit: &Fit) -> Self {
        Self {
            s_axis_vc: user_ports(config),
            m_axis_vc: user_ports(config),
            engine: optional(config.memory_enabled, EnginePorts::default),
            station: Station::new(config, fit),
            mac: Mac::new(),
            pcs: Xaui::new(),
            starter: SerdesStarter::new(),
            status: LinkStatus::new(),
            page: XauiPage::new(),
            _user_vcs: config.user_vcs(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const VCS: usize> Logic for XauiImage<W, K, VCS> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, station, page);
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

        clock!(self, mac_tx_clock, mac, pcs);
        self.station.mac_tx_clock.next = self.mac_tx_clock.val();
        self.mac.s_axis_tx.tdata.next = self.station.to_mac.tdata.val();
        self.mac.s_axis_tx.tkeep.next = self.station.to_mac.tkeep.val();
        self.mac.s_axis_tx.tvalid.next = self.station.to_mac.tvalid.val();
        self.mac.s_axis_tx.tlast.next = self.station.to_mac.tlast.val();
        self.mac.s_axis_tx.tuser.next = false;
        self.station.to_mac.tready.next = self.mac.s_axis_tx.tready.val();
        self.mac.ue_tx.numbered.next = false;
        self.mac.ue_tx.seq.next = 0.into();
        self.mac.ue_tx.poisoned.next = false;
        self.mac.ue_tx.set.next = 0.into();
        self.mac.ue_tx.set_valid.next = false;
        self.pcs.xgmii_txd.next = self.mac.xgmii_txd.val();
        self.pcs.xgmii_txc.next = self.mac.xgmii_txc.val();

        self.pcs.rx_clock.next = self.mac_rx_clock.val();
        self.mac.rx_clock.next = self.mac_rx_clock.val();
        self.station.mac_rx_clock.next = self.mac_rx_clock.val();
        self.mac.xgmii_rxd.next = self.pcs.xgmii_rxd.val();
        self.mac.xgmii_rxc.next = self.pcs.xgmii_rxc.val();
        self.station.from_mac.tdata.next = self.mac.m_axis_rx.tdata.val();
        self.station.from_mac.tkeep.next = self.mac.m_axis_rx.tkeep.val();
        self.station.from_mac.tvalid.next = self.mac.m_axis_rx.tvalid.val();
        self.station.from_mac.tlast.next = self.mac.m_axis_rx.tlast.val();
        self.station.from_mac.tuser.next = self.mac.m_axis_rx.tuser.val();
        self.station.phy_error.next = self.pcs.slipped.val();

        self.in_sync.next = 0.into();
        for index in 0..LANES {
            Lane::link(&mut self.lane[index], &mut self.pcs.lane[index]);
            self.in_sync.next = self
                .in_sync
                .val()
                .replace_bit(index, self.pcs.in_sync[index].val());
            self.page.source_clock[index].next = self.lane[index].clock.val();
            self.page.pulse[index].next = self.pcs.code_error[index].val();
        }
        self.page.source_clock[4].next = self.lane[0].clock.val();
        self.page.pulse[4].next = self.pcs.deleted.val();
        self.page.source_clock[5].next = self.mac_rx_clock.val();
        self.page.pulse[5].next = self.pcs.inserted.val();
        self.page.bus.next = self.station.phy_bus.val();
        self.station.phy_read_data.next = self.page.read_data.val();
        self.station.phy_busy.next = self.page.busy.val();

        clock!(self, serdes_clock, starter, status);
        SerdesControl::link(&mut self.serdes, &mut self.starter.serdes);
        self.starter.in_sync.next = self.status.in_sync.val();
        self.status.mac_clock.next = self.mac_tx_clock.val();
        self.status.fault.next = self.mac.local_fault.val() || self.mac.remote_fault.val();
        self.status.foreign_sync.next = self.in_sync.val();
        self.status.foreign_aligned.next = self.pcs.aligned.val();
        self.status.tx_reset.next = self.starter.serdes.tx_reset.val();
        self.status.rx_reset.next = self.starter.serdes.rx_reset.val();
        self.status.has_signal.next = self.starter.has_signal.val();
        self.station.phy_status.next = self.status.status.val();
        self.station.link.next = self.status.up.val();
        self.station.mac_down.next = self.status.down.val();
    }
}
