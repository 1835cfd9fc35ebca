use ttpgen_spec::config::Config;
use ttpgen_spec::registers::{CHANNEL_COUNTERS_PAGE, CHANNEL_MAPS};

use super::types::*;
use crate::build::{constant, several};
use crate::bus::{Bus, CountersPage, RegisterAddress, Value, register_file};
use crate::prelude::*;

register_file! {
    /// The settings of the channels.
    ChannelFile,
    writes [channel_trust, channel_default],
    reads [channel_count, channel_max_frame]
}

/// The maps from headers to VCs, their settings, and the counts of frames.
#[derive(Module, Default)]
pub struct ChannelPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub trust: Signal<Out, Trust>,
    pub map: Vec<Signal<Out, MapRow>>,
    pub sent: Signal<In, ChannelCounts>,
    pub received: Signal<In, ChannelCounts>,
    file: ChannelFile,
    rows: Vec<Reg<MapRow>>,
    fetched: Reg<MapRow>,
    tally: ChannelTally,
    counters: CountersPage<CHANNEL_COUNTERS>,
    row_address: Vec<Const<RegisterAddress>>,
    vcs: Const<Value>,
    max_frame: Const<Value>,
}

impl ChannelPage {
    pub fn new(config: &Config) -> Self {
        let rows = CHANNEL_MAPS.len();
        Self {
            map: several(rows, |_| Signal::default()),
            file: ChannelFile::new(config),
            rows: several(rows, |row| {
                Reg::reset_to((CHANNEL_MAPS[row].reset)(config).to_bits())
            }),
            tally: ChannelTally::new(2),
            counters: CountersPage::new(CHANNEL_COUNTERS_PAGE),
            row_address: several(rows, |row| constant(CHANNEL_MAPS[row].address.into())),
            vcs: constant(config.link_vcs),
            max_frame: constant(config.link_max_frame),
            ..Self::default()
        }
    }
}

impl Logic for ChannelPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, file, fetched, tally, counters);
        self.file.bus.next = self.bus.val();
        self.file.channel_count.next = self.vcs.val();
        self.file.channel_max_frame.next = self.max_frame.val();
        self.trust.next.pcp = self.file.channel_trust.val().get_bit(0);
        self.trust.next.dscp = self.file.channel_trust.val().get_bit(1);
        self.trust.next.default_vc = self.file.channel_default.val().get_bits::<5>(0);

        self.fetched.d.next = 0.into();
        for row in 0..self.rows.len() {
            dff_setup!(self, clock, rows[row]);
            self.map[row].next = self.rows[row].q.val();
            if self.bus.val().address == self.row_address[row].val() {
                self.fetched.d.next = self.rows[row].q.val();
                if self.bus.val().write {
                    self.rows[row].d.next = self.bus.val().data.get_bits::<24>(0);
                }
            }
        }

        self.tally.from[0].next = self.sent.val();
        self.tally.from[1].next = self.received.val();
        self.counters.steps.next = self.tally.steps.val();
        self.counters.bus.next = self.bus.val();
        self.read_data.next = self.file.read_data.val()
            | bit_cast::<32, 24>(self.fetched.q.val())
            | self.counters.read_data.val();
        self.busy.next = self.counters.busy.val();
    }
}
