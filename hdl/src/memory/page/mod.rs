//! Remote memory's registers.

mod table;

use table::Table;
use ttpgen_spec::config::Config;
use ttpgen_spec::registers::*;

use super::types::{COUNTER_COUNT, MemoryCounts, MemoryTally, Region, Window};
use crate::build::{constant, several};
use crate::bus::{Bus, CountersPage, RegisterAddress, Value};
use crate::prelude::*;

/// The blocks that count.
const SOURCES: usize = 2;
const REGION_WORDS: usize = REGION_ENTRY.len();
const WINDOW_WORDS: usize = WINDOW_ENTRY.len();

/// The engine's counters, and its tables, which come straight from registers.
///
/// Reset restores the configuration's regions and windows, and closes the others.
#[derive(Module, Default)]
pub struct MemoryPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub counts: Vec<Signal<In, MemoryCounts>>,
    pub regions: Vec<Signal<Out, Region>>,
    pub windows: Vec<Signal<Out, Window>>,
    tally: MemoryTally,
    memory_counters: CountersPage<COUNTER_COUNT>,
    region_table: Table<REGION_WORDS>,
    window_table: Table<WINDOW_WORDS>,
    fetched_identity: Reg<Value>,
    identity_address: Vec<Const<RegisterAddress>>,
    identity: Vec<Const<Value>>,
}

impl MemoryPage {
    pub fn new(config: &Config) -> Self {
        let regions: Vec<_> = config.memory_regions.iter().map(|it| it.words()).collect();
        let windows: Vec<_> = config.memory_windows.iter().map(|it| it.words()).collect();
        let address = |register: &Register| constant(register.address.into());
        let value = |register: &Register| Const::new((register.reset)(config).to_bits());
        Self {
            counts: several(SOURCES, |_| Signal::default()),
            regions: several(config.memory_max_regions, |_| Signal::default()),
            windows: several(config.memory_max_windows, |_| Signal::default()),
            tally: MemoryTally::new(SOURCES),
            memory_counters: CountersPage::new(MEMORY_COUNTERS_PAGE),
            region_table: Table::new(REGIONS, config.memory_max_regions, &regions),
            window_table: Table::new(WINDOWS, config.memory_max_windows, &windows),
            identity_address: MEMORY_IDENTITY.iter().map(address).collect(),
            identity: MEMORY_IDENTITY.iter().map(value).collect(),
            ..Self::default()
        }
    }
}

impl Logic for MemoryPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tally, memory_counters);
        clock!(self, clock, fetched_identity, region_table, window_table);
        for source in 0..self.counts.len() {
            self.tally.from[source].next = self.counts[source].val();
        }
        self.memory_counters.steps.next = self.tally.steps.val();
        self.memory_counters.bus.next = self.bus.val();
        self.region_table.bus.next = self.bus.val();
        self.window_table.bus.next = self.bus.val();
        self.busy.next = self.memory_counters.busy.val();
        self.read_data.next = self.memory_counters.read_data.val()
            | self.fetched_identity.q.val()
            | self.region_table.read_data.val()
            | self.window_table.read_data.val();

        self.fetched_identity.d.next = 0.into();
        for index in 0..self.identity.len() {
            if self.bus.val().address == self.identity_address[index].val() {
                self.fetched_identity.d.next = self.identity[index].val();
            }
        }

        comment!("The words are in the order of their registers.");
        for i in 0..self.regions.len() {
            self.regions[i].next.first_page =
                bit_cast::<36, 32>(self.region_table.words[5 * i].val())
                    | bit_cast::<36, 4>(self.region_table.words[5 * i + 2].val().get_bits::<4>(0))
                        << 32;
            self.regions[i].next.last_page =
                bit_cast::<36, 32>(self.region_table.words[5 * i + 1].val())
                    | bit_cast::<36, 4>(self.region_table.words[5 * i + 2].val().get_bits::<4>(4))
                        << 32;
            self.regions[i].next.key = self.region_table.words[5 * i + 3].val();
            self.regions[i].next.rights = self.region_table.words[5 * i + 4].val().get_bits::<4>(0);
        }
        for i in 0..self.windows.len() {
            self.windows[i].next.first_page =
                bit_cast::<36, 32>(self.window_table.words[7 * i].val())
                    | bit_cast::<36, 4>(self.window_table.words[7 * i + 3].val().get_bits::<4>(0))
                        << 32;
            self.windows[i].next.last_page =
                bit_cast::<36, 32>(self.window_table.words[7 * i + 1].val())
                    | bit_cast::<36, 4>(self.window_table.words[7 * i + 3].val().get_bits::<4>(4))
                        << 32;
            self.windows[i].next.remote_page =
                bit_cast::<36, 32>(self.window_table.words[7 * i + 2].val())
                    | bit_cast::<36, 4>(self.window_table.words[7 * i + 3].val().get_bits::<4>(8))
                        << 32;
            self.windows[i].next.node = self.window_table.words[7 * i + 4].val().get_bits::<24>(0);
            self.windows[i].next.key = self.window_table.words[7 * i + 5].val();
            self.windows[i].next.open = self.window_table.words[7 * i + 6].val().get_bit(0);
        }
    }
}
