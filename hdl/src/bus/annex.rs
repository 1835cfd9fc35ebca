use ttpgen_spec::registers::{ADAPTER_COUNTERS_PAGE, SCHEDULER_PAGE};

use super::{Axil, AxilBridge, AxilManager, Bus, Value};
use crate::prelude::*;

const FIRST_PAGE: u64 = ADAPTER_COUNTERS_PAGE as u64 >> 12;
const PAGES: u64 = (SCHEDULER_PAGE as u64 >> 12) - FIRST_PAGE;

/// Adds register pages beside the core's: accesses from 0x6000 to 0x9FFF appear on `bus`, and the
/// rest go on to the core.
///
/// It serves one access at a time, and adds a cycle. Reset drops the access under way.
#[derive(Module, Default)]
pub struct Annex {
    pub clock: Signal<In, Domain>,
    pub axil: Axil,
    pub core: AxilManager,
    pub bus: Signal<Out, Bus>,
    pub read_data: Signal<In, Value>,
    /// `read_data` is not there yet, or the last write has not taken effect.
    pub busy: Signal<In, Bit>,
    bridge: AxilBridge,
    for_core: Reg<Bit>,
    for_annex: Reg<Bit>,
    writing: Reg<Bit>,
    write: Signal<Local, Bit>,
    read: Signal<Local, Bit>,
}

impl Logic for Annex {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, for_core, for_annex, writing);
        clock!(self, clock, bridge);
        self.bus.next = self.bridge.bus.val();
        self.bridge.read_data.next = self.read_data.val();
        self.bridge.busy.next = self.busy.val();

        self.write.next = self.writing.q.val() && self.axil.awvalid.val();
        self.read.next = !self.writing.q.val() && self.axil.arvalid.val();
        self.core.awvalid.next = self.write.val() && self.for_core.q.val();
        self.core.arvalid.next = self.read.val() && self.for_core.q.val();
        self.core.awaddr.next = self.axil.awaddr.val();
        self.core.araddr.next = self.axil.araddr.val();
        self.core.wvalid.next = self.core.awvalid.val();
        self.core.wdata.next = self.axil.wdata.val();
        self.core.wstrb.next = self.axil.wstrb.val();
        self.core.bready.next = self.axil.bready.val();
        self.core.rready.next = self.axil.rready.val();
        self.bridge.axil.awvalid.next = self.write.val() && self.for_annex.q.val();
        self.bridge.axil.arvalid.next = self.read.val() && self.for_annex.q.val();
        self.bridge.axil.awaddr.next = self.axil.awaddr.val();
        self.bridge.axil.araddr.next = self.axil.araddr.val();
        self.bridge.axil.wvalid.next = self.axil.wvalid.val();
        self.bridge.axil.wdata.next = self.axil.wdata.val();
        self.bridge.axil.wstrb.next = self.axil.wstrb.val();
        self.bridge.axil.bready.next = self.axil.bready.val();
        self.bridge.axil.rready.next = self.axil.rready.val();

        self.axil.awready.next = self.core.awready.val() || self.bridge.axil.awready.val();
        self.axil.wready.next = self.core.wready.val() || self.bridge.axil.wready.val();
        self.axil.arready.next = self.core.arready.val() || self.bridge.axil.arready.val();
        self.axil.bvalid.next = self.core.bvalid.val() || self.bridge.axil.bvalid.val();
        self.axil.rvalid.next = self.core.rvalid.val() || self.bridge.axil.rvalid.val();
        self.axil.bresp.next = self.core.bresp.val() | self.bridge.axil.bresp.val();
        self.axil.rresp.next = self.core.rresp.val() | self.bridge.axil.rresp.val();
        self.axil.rdata.next = self.core.rdata.val();
        if self.for_annex.q.val() {
            self.axil.rdata.next = self.bridge.axil.rdata.val();
        }

        if self.for_core.q.val() || self.for_annex.q.val() {
            if (self.axil.bvalid.val() && self.axil.bready.val())
                || (self.axil.rvalid.val() && self.axil.rready.val())
            {
                self.for_core.d.next = false;
                self.for_annex.d.next = false;
            }
        } else if self.axil.awvalid.val()
            && self.axil.wvalid.val()
            && !(self.axil.arvalid.val() && self.writing.q.val())
        {
            self.writing.d.next = true;
            self.for_core.d.next = self.axil.awaddr.val().get_bits::<4>(12) - FIRST_PAGE >= PAGES;
            self.for_annex.d.next = self.axil.awaddr.val().get_bits::<4>(12) - FIRST_PAGE < PAGES;
        } else if self.axil.arvalid.val() {
            self.writing.d.next = false;
            self.for_core.d.next = self.axil.araddr.val().get_bits::<4>(12) - FIRST_PAGE >= PAGES;
            self.for_annex.d.next = self.axil.araddr.val().get_bits::<4>(12) - FIRST_PAGE < PAGES;
        }
    }
}
