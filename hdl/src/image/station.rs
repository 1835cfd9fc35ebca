use std::ops::Range;

use ttpgen_spec::config::Config;

use super::console::Console;
use super::leds::Leds;
use super::loopback::Loopback;
use super::page::ImagePage;
use super::phy_monitor::PhyMonitor;
use super::tester::Tester;
use super::types::{Received, Sent};
use super::{BlockMemory, EnginePorts, Fit};
use crate::adapter::MacAdapter;
use crate::build::{optional, user_ports};
use crate::bus::{AxilManager, Bus, Value};
use crate::crossing::Synchronizer;
use crate::memory::axi::{Axi, AxiManager};
use crate::memory::{CommandsIn, CompletionsOut};
use crate::prelude::*;
use crate::stream::*;
use crate::ttp::Core;

/// All of a board's image that does not depend on its PHY: the core and its MAC adapter, with a
/// tester, loopback, a console, LEDs, and a RAM if the core has the memory engine.
///
/// After power-up, any of the three domains may be reset alone.
#[derive(Module, Default)]
pub struct Station<
    const W: usize,
    const K: usize,
    const VCS: usize,
    const MW: usize,
    const MK: usize,
> {
    /// The clock of every port that names no other.
    pub clock: Signal<In, Domain>,
    /// The console's input, from a pin.
    pub uart_rx: Signal<In, Bit>,
    /// Its output.
    pub uart_tx: Signal<Out, Bit>,
    /// 1 is lit: a summary, link, traffic, error, and bits 3:0 of `phy_status`.
    pub leds: Signal<Out, Bits<8>>,
    /// High for a cycle: reset the core (0), the MAC's sender (1) or its receiver (2).
    pub reset_request: Signal<Out, Bits<3>>,
    /// The service's packets to send.
    pub s_axis_vc: Vec<Maybe<PacketsIn<W, K>>>,
    /// Packets for the service.
    pub m_axis_vc: Vec<Maybe<PacketsOut<W, K>>>,
    /// The service's ports on the memory engine.
    pub engine: Vec<EnginePorts<W, K>>,
    /// The clock of `to_mac`.
    pub mac_tx_clock: Signal<In, Domain>,
    /// Frames to the MAC.
    pub to_mac: FramesOut<MW, MK>,
    /// The clock of `from_mac` and `phy_error`.
    pub mac_rx_clock: Signal<In, Domain>,
    /// Frames from the MAC.
    pub from_mac: FramesIn<MW, MK>,
    /// No frame can be sent. Straight from a register, on any clock.
    pub mac_down: Signal<In, Bit>,
    /// For the LEDs and a register only. Straight from a register, on any clock.
    pub link: Signal<In, Bit>,
    /// Likewise, bit by bit.
    pub phy_status: Signal<In, Bits<16>>,
    /// Counts in `phy_errors`.
    pub phy_error: Signal<In, Bit>,
    /// The access to the PHY's own registers, if it has any.
    pub phy_bus: Signal<Out, Bus>,
    /// Zero for any other page.
    pub phy_read_data: Signal<In, Value>,
    /// `phy_read_data` is not there yet.
    pub phy_busy: Signal<In, Bit>,
    core: Core<W, K, VCS>,
    ram: Vec<BlockMemory<W, K>>,
    loopback: Loopback<W, K>,
    adapter: MacAdapter<W, K, MW, MK>,
    tester: Tester<W, K>,
    line: Synchronizer<Bit>,
    console: Console,
    page: ImagePage,
    phy: PhyMonitor,
    lamps: Leds,
    cable_out: Reg<Bit>,
    delivering: Reg<Bit>,
    offered: Signal<Local, Bit>,
    local_mac: Const<Bits<48>>,
    _user_vcs: Range<usize>,
}

impl<const W: usize, const K: usize, const VCS: usize, const MW: usize, const MK: usize>
    Station<W, K, VCS, MW, MK>
{
    /// The station for one board.
    pub fn new(config: &Config, fit: &Fit) -> Self {
        Self {
            s_axis_vc: user_ports(config),
            m_axis_vc: user_ports(config),
            engine: optional(config.memory_enabled, EnginePorts::default),
            core: Core::new(config),
            ram: optional(config.memory_enabled, || BlockMemory::new(fit.ram_bytes)),
            loopback: Loopback::new(),
            adapter: MacAdapter::new(config),
            tester: Tester::new(config),
            console: Console::new(config.clock_hz, fit.baud),
            page: ImagePage::new(config, fit),
            phy: PhyMonitor::new(),
            lamps: Leds::new(config.clock_hz),
            local_mac: Const::new(fit.local_mac.to_bits()),
            _user_vcs: config.user_vcs(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const VCS: usize, const MW: usize, const MK: usize> Logic
    for Station<W, K, VCS, MW, MK>
{
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, core, loopback, adapter, tester, line, console);
        clock!(self, clock, page, phy, lamps, cable_out, delivering);
        self.core.local_mac.next = self.local_mac.val();
        for vc in self._user_vcs.start..self._user_vcs.end - 1 {
            PacketsIn::<W, K>::link(&mut self.s_axis_vc[vc], &mut self.core.s_axis_vc[vc]);
            PacketsOut::<W, K>::link(&mut self.m_axis_vc[vc], &mut self.core.m_axis_vc[vc]);
        }
        for vc in self._user_vcs.end - 1..self._user_vcs.end {
            PacketsIn::<W, K>::link(&mut self.s_axis_vc[vc], &mut self.tester.from_service);
            PacketsOut::<W, K>::link(&mut self.m_axis_vc[vc], &mut self.tester.to_service);
            Sent::<W, K>::join(&mut self.tester.to_core, &mut self.core.s_axis_vc[vc]);
            Received::<W, K>::join(&mut self.tester.from_core, &mut self.core.m_axis_vc[vc]);
        }
        for only in 0..self.ram.len() {
            clock!(self, clock, ram[only]);
            AxiManager::<W, K>::join(&mut self.core.m_axi_mem, &mut self.ram[only].axi);
            Axi::<W, K>::link(&mut self.engine[only].s_axi_mem, &mut self.core.s_axi_mem);
            CommandsIn::link(
                &mut self.engine[only].s_axis_command,
                &mut self.core.s_axis_command,
            );
            CompletionsOut::link(
                &mut self.engine[only].m_axis_completion,
                &mut self.core.m_axis_completion,
            );
            PacketsOut::<W, K>::link(
                &mut self.engine[only].m_axis_message,
                &mut self.core.m_axis_message,
            );
        }
        self.core.m_axis_event.tready.next = true;
        self.tester.event_word.next = self.core.m_axis_event.tdata.val();
        self.tester.event_valid.next = self.core.m_axis_event.tvalid.val();
        self.tester.on.next = self.page.tester_on.val();
        self.tester.run.next = self.page.run.val();

        FramesSink::<W, K>::join(&mut self.loopback.from_core, &mut self.core.m_axis_mac);
        FramesSource::<W, K>::join(&mut self.loopback.to_core, &mut self.core.s_axis_mac);
        FramesSink::<W, K>::join(&mut self.adapter.from_core, &mut self.loopback.to_cable);
        FramesSource::<W, K>::join(&mut self.adapter.to_core, &mut self.loopback.from_cable);
        self.loopback.wanted.next = self.page.loopback.val();
        self.cable_out.d.next = self.adapter.down.val() && !self.loopback.looped.val();
        self.core.mac_down.next = self.cable_out.q.val();
        self.adapter.mac_down.next = self.mac_down.val();
        self.adapter.mac_tx_clock.next = self.mac_tx_clock.val();
        self.adapter.mac_rx_clock.next = self.mac_rx_clock.val();
        FramesOut::<MW, MK>::link(&mut self.to_mac, &mut self.adapter.to_mac);
        FramesIn::<MW, MK>::link(&mut self.from_mac, &mut self.adapter.from_mac);

        self.line.foreign.next = self.uart_rx.val();
        self.console.rx.next = self.line.settled.val();
        self.uart_tx.next = self.console.tx.val();
        AxilManager::join(&mut self.console.core, &mut self.core.s_axil);
        self.adapter.bus.next = self.console.bus.val();
        self.page.bus.next = self.console.bus.val();
        self.phy_bus.next = self.console.bus.val();
        self.console.read_data.next =
            self.adapter.read_data.val() | self.page.read_data.val() | self.phy_read_data.val();
        self.console.busy.next =
            self.adapter.busy.val() || self.page.busy.val() || self.phy_busy.val();

        self.phy.mac_rx_clock.next = self.mac_rx_clock.val();
        self.phy.foreign_link.next = self.link.val();
        self.phy.foreign_status.next = self.phy_status.val();
        self.phy.foreign_error.next = self.phy_error.val();
        self.page.link.next = self.phy.link.val();
        self.page.phy_status.next = self.phy.status.val();
        self.page.phy_error.next = self.phy.error.val();
        self.page.looped.next = self.loopback.looped.val();
        self.page.tester.next = self.tester.status.val();
        self.page.tester_counts.next = self.tester.counts.val();
        self.page.console_error.next = self.console.refused.val();
        self.page.console_quiet.next = self.console.quiet.val();
        self.reset_request.next = self.page.reset_request.val();

        self.offered.next = false;
        for only in 0..self.ram.len() {
            self.offered.next = self.ram[only].axi.wvalid.val() || self.ram[only].axi.rvalid.val();
        }
        for vc in self._user_vcs.start..self._user_vcs.end {
            self.offered.next = self.offered.val() || self.core.m_axis_vc[vc].tvalid.val();
        }
        self.delivering.d.next = self.offered.val();
        self.lamps.traffic.next = self.delivering.q.val();
        self.lamps.link.next = self.phy.link.val();
        self.lamps.error.next = self.tester.status.val().failed;
        self.leds.next =
            bit_cast::<8, 4>(self.lamps.lit.val()) | (self.phy.status.val().get_bits::<8>(0) << 4);
    }
}
