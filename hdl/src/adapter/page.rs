use ttpgen_spec::config::Config;
use ttpgen_spec::registers::ADAPTER_COUNTERS_PAGE;

use crate::bus::{Bus, CountersPage, Value, register_file};
use crate::prelude::*;

macro_rules! adapter_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(AdapterCounts, AdapterTally, COUNTER_COUNT; $($list)+);
    };
}
ttpgen_spec::with_adapter_counters!(adapter_counts);

register_file! {
    /// The adapter's status register.
    AdapterFile,
    writes [],
    reads [adapter_status]
}

/// The adapter's registers. Only the core's reset clears the counters.
#[derive(Module, Default)]
pub struct AdapterPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub tx_up: Signal<In, Bit>,
    pub rx_up: Signal<In, Bit>,
    pub no_link: Signal<In, Bit>,
    pub tx_counts: Signal<In, AdapterCounts>,
    pub rx_counts: Signal<In, AdapterCounts>,
    tally: AdapterTally,
    adapter_counters: CountersPage<COUNTER_COUNT>,
    file: AdapterFile,
    tx_was_up: Reg<Bit>,
    rx_was_up: Reg<Bit>,
}

impl AdapterPage {
    pub fn new(config: &Config) -> Self {
        Self {
            tally: AdapterTally::new(2),
            adapter_counters: CountersPage::new(ADAPTER_COUNTERS_PAGE),
            file: AdapterFile::new(config),
            ..Self::default()
        }
    }
}

impl Logic for AdapterPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tally, adapter_counters, file);
        clock!(self, clock, tx_was_up, rx_was_up);
        self.tx_was_up.d.next = self.tx_up.val();
        self.rx_was_up.d.next = self.rx_up.val();
        self.tally.from[0].next = self.tx_counts.val();
        self.tally.from[0].next.adapter_tx_restarts = self.tx_was_up.q.val() && !self.tx_up.val();
        self.tally.from[1].next = self.rx_counts.val();
        self.tally.from[1].next.adapter_rx_restarts = self.rx_was_up.q.val() && !self.rx_up.val();
        self.adapter_counters.steps.next = self.tally.steps.val();
        self.adapter_counters.bus.next = self.bus.val();

        self.file.bus.next = self.bus.val();
        self.file.adapter_status.next = bits::<32>(0)
            .replace_bit(0, self.tx_up.val())
            .replace_bit(1, self.rx_up.val())
            .replace_bit(2, self.no_link.val());
        self.read_data.next = self.adapter_counters.read_data.val() | self.file.read_data.val();
        self.busy.next = self.adapter_counters.busy.val();
    }
}
