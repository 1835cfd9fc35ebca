use super::commas::CommaAligner;
use super::sync::SyncMonitor;
use crate::prelude::*;
use crate::xaui::code::{Groups, LaneDecoder, Pair};

/// One lane on its own recovered clock, from raw bits to symbols. Latency 7.
#[derive(Module, Default)]
pub struct LaneReceiver {
    pub clock: Signal<In, Domain>,
    pub raw: Signal<In, Groups>,
    pub pair: Signal<Out, Pair>,
    pub in_sync: Signal<Out, Bit>,
    /// A code group was invalid while the lane was in sync.
    pub code_error: Signal<Out, Bit>,
    aligner: CommaAligner,
    decoder: LaneDecoder,
    monitor: SyncMonitor,
    erred: Reg<Bit>,
}

impl LaneReceiver {
    pub fn new() -> Self {
        Self {
            aligner: CommaAligner::new(),
            decoder: LaneDecoder::new(),
            ..Self::default()
        }
    }
}

impl Logic for LaneReceiver {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, aligner, decoder, monitor, erred);
        self.aligner.raw.next = self.raw.val();
        self.aligner.hunt.next = self.monitor.hunt.val();
        self.decoder.groups.next = self.aligner.groups.val();
        self.monitor.pair.next = self.decoder.pair.val();
        self.monitor.invalid.next = self.decoder.invalid.val();
        self.erred.d.next = self.monitor.in_sync.val() && self.decoder.invalid.val().any();
        self.pair.next = self.decoder.pair.val();
        self.in_sync.next = self.monitor.in_sync.val();
        self.code_error.next = self.erred.q.val();
    }
}
