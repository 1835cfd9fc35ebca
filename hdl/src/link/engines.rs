use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;
use ttpgen_spec::registers::LAYER_COUNTERS_PAGE;

use super::cbfc::{Cbfc, CbfcStatus};
use super::counts::{LAYER_COUNTERS, LayerCounts, LayerTally};
use super::llr::{Llr, LlrStatus};
use super::registers::LayerPage;
use super::types::*;
use crate::build::{optional, several};
use crate::bus::{Bus, CountersPage, Value};
use crate::prelude::*;
use crate::stream::{Skid, Source};

/// CBFC above LLR, either of them optional, with their registers.
///
/// A frame to send takes a cycle, and LLR adds one each way. Reset drops the frames
/// that LLR keeps, and starts both protocols again.
#[derive(Module, Default)]
pub struct Engines<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub local_mac: Signal<In, Bits<48>>,
    pub service: ServiceEnd<W, K>,
    /// No client frame is about to come.
    pub lull: Signal<In, Bit>,
    /// For each VC, the credits that left the client's buffer in this cycle.
    pub returned: Vec<Signal<In, Credits>>,
    pub carrier: EngineEnd<W, K>,
    /// Frames get through: LLR is running, or is not in use and the cable is in.
    pub link_up: Signal<Out, Bit>,
    /// The frames that may not have got across: all ones, unless LLR is running.
    pub unconfirmed: Signal<Out, Sequence>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    cbfc: Vec<Cbfc<W, K>>,
    llr: Vec<Llr<W, K>>,
    exit: Skid<Flit<W, K>>,
    page: LayerPage,
    tally: LayerTally,
    counters: CountersPage<LAYER_COUNTERS>,
    /// The stream between the two engines.
    middle: Signal<Local, Flit<W, K>>,
    middle_valid: Signal<Local, Bit>,
    middle_ready: Signal<Local, Bit>,
    screened: Signal<Local, Arrival<W, K>>,
    llr_status: Signal<Local, LlrStatus>,
    cbfc_status: Signal<Local, CbfcStatus>,
    no_llr: Const<LlrStatus>,
    no_cbfc: Const<CbfcStatus>,
    no_message: Const<Message>,
    no_report: Const<Freed>,
    no_counts: Const<LayerCounts>,
}

impl<const W: usize, const K: usize> Engines<W, K> {
    pub fn new(config: &Config) -> Self {
        let plan = Plan::new(config);
        Self {
            returned: several(plan.vcs, |_| Signal::default()),
            cbfc: optional(plan.cbfc, || Cbfc::new(&plan)),
            llr: optional(plan.llr, || Llr::new(&plan)),
            exit: Skid::new(&Widths::from([("charged", 0), ("vc", 0)])),
            page: LayerPage::new(config, &plan),
            tally: LayerTally::new(4),
            counters: CountersPage::new(LAYER_COUNTERS_PAGE),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Engines<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, exit, page, tally, counters);
        for source in 0..4 {
            self.tally.from[source].next = self.no_counts.val();
        }

        self.middle.next = self.service.flits.data.val();
        self.middle_valid.next = self.service.flits.valid.val();
        for only in 0..self.cbfc.len() {
            self.middle.next = self.cbfc[only].source.data.val();
            self.middle_valid.next = self.cbfc[only].source.valid.val();
        }

        self.exit.sink.data.next = self.middle.val();
        self.exit.sink.data.next.eligible = false;
        self.exit.sink.valid.next = self.middle_valid.val();
        self.middle_ready.next = self.exit.sink.ready.val();
        self.screened.next = self.carrier.arrival.val();
        self.carrier.message.next = self.no_message.val();
        self.llr_status.next = self.no_llr.val();
        for only in 0..self.llr.len() {
            clock!(self, clock, llr[only]);
            self.llr[only].settings.next = self.page.llr.val();
            self.llr[only].mode_local.next = self.page.terms.val().llr;
            self.llr[only].mode_remote.next = self.page.llr_agreed.val();
            self.llr[only].searching.next = self.carrier.peer.val().searching;
            self.llr[only].down.next = self.carrier.peer.val().down;
            self.llr[only].sink.data.next = self.middle.val();
            self.llr[only].sink.valid.next = self.middle_valid.val();
            self.middle_ready.next = self.llr[only].sink.ready.val();
            Source::<Flit<W, K>>::join(&mut self.llr[only].source, &mut self.exit.sink);
            self.llr[only].arrival.next = self.carrier.arrival.val();
            self.screened.next = self.llr[only].passed.val();
            self.carrier.message.next = self.llr[only].message.val();
            self.llr[only].message_sent.next = self.carrier.message_sent.val();
            self.llr[only].peer_message.next = self.carrier.peer_message.val();
            self.llr_status.next = self.llr[only].status.val();
            self.tally.from[0].next = self.llr[only].tx_counts.val();
            self.tally.from[1].next = self.llr[only].rx_counts.val();
        }
        Source::<Flit<W, K>>::link(&mut self.carrier.flits, &mut self.exit.source);

        self.service.flits.ready.next = self.middle_ready.val();
        self.service.allowed.next = !bits::<32>(0);
        self.service.pooled.next = false;
        self.service.arrival.next = self.screened.val();
        self.service.cost.next = 0.into();
        self.service.lossless.next = 0.into();
        self.carrier.freed.next = self.no_report.val();
        self.cbfc_status.next = self.no_cbfc.val();
        for only in 0..self.cbfc.len() {
            clock!(self, clock, cbfc[only]);
            self.cbfc[only].settings.next = self.page.cbfc.val();
            self.cbfc[only].local_mac.next = self.local_mac.val();
            self.cbfc[only].terms.next = self.page.terms.val();
            self.cbfc[only].peer.next = self.carrier.peer.val();
            self.cbfc[only].peer_terms.next = self.carrier.peer_terms.val();
            self.cbfc[only].lull.next = self.lull.val();
            self.cbfc[only].discarding.next = self.llr_status.val().discarding;
            self.cbfc[only].sink.data.next = self.service.flits.data.val();
            self.cbfc[only].sink.valid.next = self.service.flits.valid.val();
            self.service.flits.ready.next = self.cbfc[only].sink.ready.val();
            self.cbfc[only].source.ready.next = self.middle_ready.val();
            self.service.allowed.next = self.cbfc[only].allowed.val();
            self.service.pooled.next = self.carrier.peer_terms.val().shared;
            self.cbfc[only].arrival.next = self.screened.val();
            self.service.arrival.next = self.cbfc[only].passed.val();
            self.service.cost.next = self.cbfc[only].cost.val();
            self.service.lossless.next = self.cbfc[only].lossless.val();
            self.cbfc[only].charge.next = self.service.charge.val();
            for vc in 0..self.returned.len() {
                self.cbfc[only].returned[vc].next = self.returned[vc].val();
            }
            self.carrier.freed.next = self.cbfc[only].freed.val();
            self.cbfc[only].freed_sent.next = self.carrier.freed_sent.val();
            self.cbfc[only].peer_freed.next = self.carrier.peer_freed.val();
            self.cbfc_status.next = self.cbfc[only].status.val();
            self.tally.from[2].next = self.cbfc[only].tx_counts.val();
            self.tally.from[3].next = self.cbfc[only].rx_counts.val();
        }

        self.service.down.next = self.carrier.peer.val().down && !self.llr_status.val().up;
        self.unconfirmed.next = !bits::<20>(0);
        if self.llr_status.val().up {
            self.unconfirmed.next = self.llr_status.val().unconfirmed;
        }
        self.link_up.next = self.page.link_up.val();
        self.carrier.terms.next = self.page.terms.val();
        self.carrier.news.next.urgent = self.llr_status.val().urgent;
        self.carrier.news.next.ack = self.llr_status.val().ack_due;
        self.carrier.news.next.freed = self.cbfc_status.val().report_due;
        self.carrier.news.next.rebased = self.cbfc_status.val().rebased;
        self.carrier.news.next.spacing = self.page.spacing.val();

        self.page.bus.next = self.bus.val();
        self.page.peer.next = self.carrier.peer.val();
        self.page.peer_terms.next = self.carrier.peer_terms.val();
        self.page.llr_status.next = self.llr_status.val();
        self.page.cbfc_status.next = self.cbfc_status.val();
        self.page.allowed.next = self.service.allowed.val();
        self.counters.bus.next = self.bus.val();
        self.counters.steps.next = self.tally.steps.val();
        self.read_data.next = self.page.read_data.val() | self.counters.read_data.val();
        self.busy.next = self.counters.busy.val();
    }
}
