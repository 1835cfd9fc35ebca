//! Link fault signalling, as in IEEE 802.3 clause 46.3.4.

use super::xgmii::{LOCAL_FAULT, Marks, REMOTE_FAULT, Word};
use crate::prelude::*;

/// Four reports of one kind declare a fault, and 128 columns without any end it.
#[derive(Module, Default)]
pub struct FaultMonitor {
    /// The receive clock.
    pub rx_clock: Signal<In, Domain>,
    pub word: Signal<In, Word>,
    pub marks: Signal<In, Marks>,
    /// The clock of the two outputs.
    pub clock: Signal<In, Domain>,
    pub local_fault: Signal<Out, Bit>,
    pub remote_fault: Signal<Out, Bit>,
    /// A bit for each column.
    local_reports: Reg<Bits<2>>,
    remote_reports: Reg<Bits<2>>,
    /// A one is shifted in for each report of this kind in a row.
    local_run: Reg<Bits<4>>,
    remote_run: Reg<Bits<4>>,
    quiet_words: Reg<Bits<6>>,
    /// Bit 0: down for either reason. Bit 1: the reason is local. Each crosses clocks by itself.
    status: Reg<Bits<2>>,
    crossing: Reg<Bits<2>>,
    crossed: Reg<Bits<2>>,
    locals: Signal<Local, Bits<2>>,
    remotes: Signal<Local, Bits<2>>,
    next_local_run: Signal<Local, Bits<4>>,
    next_remote_run: Signal<Local, Bits<4>>,
}

impl Logic for FaultMonitor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, rx_clock, local_reports, remote_reports);
        dff_setup!(self, rx_clock, local_run, remote_run, quiet_words, status);
        dff_setup!(self, clock, crossing, crossed);

        self.locals.next = 0.into();
        self.remotes.next = 0.into();
        for column in 0..2 {
            if self.marks.val().fault.get_bit(column * 4)
                && self.word.val().control.get_bits::<4>(column * 4) == 1
            {
                self.locals.next = self.locals.val().replace_bit(
                    column,
                    self.word.val().data.get_bits::<24>(column * 32 + 8) == LOCAL_FAULT,
                );
                self.remotes.next = self.remotes.val().replace_bit(
                    column,
                    self.word.val().data.get_bits::<24>(column * 32 + 8) == REMOTE_FAULT,
                );
            }
        }
        self.local_reports.d.next = self.locals.val();
        self.remote_reports.d.next = self.remotes.val();

        self.next_local_run.next = self.local_run.q.val();
        self.next_remote_run.next = self.remote_run.q.val();
        for column in 0..2 {
            if self.local_reports.q.val().get_bit(column) {
                self.next_local_run.next = (self.next_local_run.val() << 1) | 1;
                self.next_remote_run.next = 0.into();
            } else if self.remote_reports.q.val().get_bit(column) {
                self.next_remote_run.next = (self.next_remote_run.val() << 1) | 1;
                self.next_local_run.next = 0.into();
            }
        }
        self.local_run.d.next = self.next_local_run.val();
        self.remote_run.d.next = self.next_remote_run.val();

        if self.local_run.q.val().get_bit(3) {
            self.status.d.next = 3.into();
        } else if self.remote_run.q.val().get_bit(3) {
            self.status.d.next = 1.into();
        }
        self.quiet_words.d.next = self.quiet_words.q.val() + 1;
        if self.local_reports.q.val().any() || self.remote_reports.q.val().any() {
            self.quiet_words.d.next = 0.into();
        } else if self.quiet_words.q.val().all() {
            self.local_run.d.next = 0.into();
            self.remote_run.d.next = 0.into();
            self.status.d.next = 0.into();
        }

        self.crossing.d.next = self.status.q.val();
        self.crossed.d.next = self.crossing.q.val();
        self.local_fault.next = self.crossed.q.val() == 3;
        self.remote_fault.next = self.crossed.q.val() == 1;
    }
}
