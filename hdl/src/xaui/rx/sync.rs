use crate::prelude::*;
use crate::xaui::code::{Pair, SYNC};

/// Whether a lane is in sync: IEEE 802.3 figure 48-7.
///
/// Four commas with no invalid group among them give sync. Then each invalid group is a strike, four
/// valid ones in a row take one back, and the fourth strike ends it. Reset ends it too.
#[derive(Module, Default)]
pub struct SyncMonitor {
    pub clock: Signal<In, Domain>,
    pub pair: Signal<In, Pair>,
    pub invalid: Signal<In, Bits<2>>,
    pub in_sync: Signal<Out, Bit>,
    /// No comma has been seen since the last invalid group, so the offset may change.
    pub hunt: Signal<Out, Bit>,
    /// A bit for each group.
    is_comma: Reg<Bits<2>>,
    is_invalid: Reg<Bits<2>>,
    /// A one is shifted in for each.
    commas: Reg<Bits<4>>,
    strikes: Reg<Bits<4>>,
    valid_run: Reg<Bits<4>>,
    synced: Reg<Bit>,
    hunting: Reg<Bit>,
    next_commas: Signal<Local, Bits<4>>,
    next_strikes: Signal<Local, Bits<4>>,
    next_valid_run: Signal<Local, Bits<4>>,
}

impl Logic for SyncMonitor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_comma, is_invalid, commas, strikes);
        dff_setup!(self, clock, valid_run, synced, hunting);
        self.in_sync.next = self.synced.q.val();
        self.hunt.next = self.hunting.q.val();
        self.is_invalid.d.next = self.invalid.val();
        self.is_comma.d.next = bits::<2>(0)
            .replace_bit(0, self.pair.val().get_bits::<9>(0) == SYNC)
            .replace_bit(1, self.pair.val().get_bits::<9>(9) == SYNC);

        self.next_commas.next = self.commas.q.val();
        self.next_strikes.next = self.strikes.q.val();
        self.next_valid_run.next = self.valid_run.q.val();
        for half in 0..2 {
            if self.is_invalid.q.val().get_bit(half) {
                self.next_commas.next = 0.into();
                self.next_strikes.next = (self.next_strikes.val() << 1) | 1;
                self.next_valid_run.next = 0.into();
            } else {
                if self.is_comma.q.val().get_bit(half) {
                    self.next_commas.next = (self.next_commas.val() << 1) | 1;
                }
                self.next_valid_run.next = (self.next_valid_run.val() << 1) | 1;
                if self.next_valid_run.val().get_bit(3) {
                    self.next_strikes.next = self.next_strikes.val() >> 1;
                    self.next_valid_run.next = 0.into();
                }
            }
        }
        self.valid_run.d.next = self.next_valid_run.val();
        self.hunting.d.next = !self.synced.q.val() && !self.commas.q.val().get_bit(0);
        if self.synced.q.val() {
            self.commas.d.next = 0.into();
            self.strikes.d.next = self.next_strikes.val();
            self.synced.d.next = !self.strikes.q.val().get_bit(3);
        } else {
            self.commas.d.next = self.next_commas.val();
            self.strikes.d.next = 0.into();
            self.synced.d.next = self.commas.q.val().get_bit(3);
        }
    }
}
