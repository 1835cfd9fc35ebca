//! The MAC adapter: width change and clock crossing between the core and a MAC.
//!
//! ```text
//! from_core -> queue -> slicer -> to_mac       (outbound)
//!   to_core <- queue <- packer <- from_mac     (inbound)
//! ```
//!
//! `W` and `K` are the core's width in bits and bytes, and `MW` and `MK` the MAC's.

mod endpoint;
mod inbound;
mod outbound;
mod packer;
mod page;
mod queue;
mod slicer;
mod writer;

pub(crate) use endpoint::Endpoint;
use inbound::Inbound;
use outbound::Outbound;
use page::AdapterPage;
use ttpgen_spec::config::Config;

use crate::bus::{Bus, Value};
use crate::crossing::Synchronizer;
use crate::prelude::*;
use crate::stream::{FramesIn, FramesOut, FramesSink, FramesSource};
pub use crate::tops::{adapter as alone, endpoint};

/// Joins the core to a MAC that has its own width, and a clock for each direction.
///
/// Each frame is stored whole before it goes on, so the MAC never runs dry and the core sees no
/// bad frame. Any of the three domains may be reset alone, which empties the queues that touch it.
#[derive(Module, Default)]
pub struct MacAdapter<const W: usize, const K: usize, const MW: usize, const MK: usize> {
    /// The core's clock.
    pub clock: Signal<In, Domain>,
    /// Frames from the core.
    pub from_core: FramesSink<W, K>,
    /// Frames to the core. `tuser` ends one that a reset of the MAC has cut short.
    pub to_core: FramesSource<W, K>,
    /// The MAC has no link, is in reset or has no clock.
    pub down: Signal<Out, Bit>,
    /// The access to the adapter's registers.
    pub bus: Signal<In, Bus>,
    /// Zero for any other page.
    pub read_data: Signal<Out, Value>,
    /// `read_data` is not there yet.
    pub busy: Signal<Out, Bit>,
    /// The clock of `to_mac`.
    pub mac_tx_clock: Signal<In, Domain>,
    /// Frames to the MAC.
    pub to_mac: FramesOut<MW, MK>,
    /// The clock of `from_mac`.
    pub mac_rx_clock: Signal<In, Domain>,
    /// Frames from the MAC.
    pub from_mac: FramesIn<MW, MK>,
    /// The MAC has no link. Straight from a register, on any clock.
    pub mac_down: Signal<In, Bit>,
    outbound: Outbound<W, K, MW, MK>,
    inbound: Inbound<W, K, MW, MK>,
    page: AdapterPage,
    no_link: Synchronizer<Bit>,
    any_down: Reg<Bit>,
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> MacAdapter<W, K, MW, MK> {
    /// The adapter between the two clocks that `config` names.
    pub fn new(config: &Config) -> Self {
        let patience = ttpgen_spec::adapter::patience(config);
        Self {
            outbound: Outbound::new(patience),
            inbound: Inbound::new(patience),
            page: AdapterPage::new(config),
            any_down: Reg::reset_to(true),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> Logic
    for MacAdapter<W, K, MW, MK>
{
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, outbound, inbound, page, no_link, any_down);
        self.no_link.foreign.next = self.mac_down.val();
        self.any_down.d.next = !self.outbound.up.val() || !self.inbound.up.val();
        self.down.next = self.any_down.q.val();

        self.outbound.mac_clock.next = self.mac_tx_clock.val();
        self.outbound.no_link.next = self.no_link.settled.val();
        FramesSink::<W, K>::link(&mut self.from_core, &mut self.outbound.core);
        FramesOut::<MW, MK>::link(&mut self.to_mac, &mut self.outbound.mac);

        self.inbound.mac_clock.next = self.mac_rx_clock.val();
        FramesIn::<MW, MK>::link(&mut self.from_mac, &mut self.inbound.mac);
        FramesSource::<W, K>::link(&mut self.to_core, &mut self.inbound.core);

        self.page.bus.next = self.bus.val();
        self.page.tx_up.next = self.outbound.up.val();
        self.page.rx_up.next = self.inbound.up.val();
        self.page.no_link.next = self.no_link.settled.val();
        self.page.tx_counts.next = self.outbound.counts.val();
        self.page.rx_counts.next = self.inbound.counts.val();
        self.read_data.next = self.page.read_data.val();
        self.busy.next = self.page.busy.val();
    }
}
