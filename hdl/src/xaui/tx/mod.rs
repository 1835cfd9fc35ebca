//! The transmit half of the PCS.

mod idles;

use super::LANES;
use super::code::{ALIGN, CONTROL, Groups, LaneEncoder, Pair, SKIP, SYNC, Symbol};
use crate::build::several;
use crate::mac::xgmii::{ERROR, IDLE, SEQUENCE, SET, START, TERMINATE, Word};
use crate::prelude::*;
use idles::IdleChooser;

/// A word in which every control character has a code, and what its two columns are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Sorted {
    data: Bits<64>,
    control: Bits<8>,
    /// A bit for each lane.
    idle: Bits<8>,
    /// A bit for each lane that has a control character with no code.
    unknown: Bits<8>,
    /// A bit for each column that reports a fault.
    reports: Bits<2>,
}

/// Turns XGMII into four lanes of code groups. Latency 7.
///
/// A control character that 10G Ethernet does not use is sent as an error.
#[derive(Module, Default)]
pub struct Transmitter {
    pub clock: Signal<In, Domain>,
    pub word: Signal<In, Word>,
    pub groups: [Signal<Out, Groups>; LANES],
    chooser: IdleChooser,
    encoder: Vec<LaneEncoder>,
    sorted: Reg<Sorted>,
    idle_columns: Reg<Bits<2>>,
    /// The symbols of the eight bytes, and the same a cycle later.
    early: Vec<Reg<Symbol>>,
    late: Vec<Reg<Symbol>>,
    late_idle_columns: Reg<Bits<2>>,
    /// The last fault report.
    report: Reg<Bits<32>>,
    pair: Vec<Reg<Pair>>,
    character: Signal<Local, Bits<8>>,
    symbol: Signal<Local, Symbol>,
    both: Signal<Local, Pair>,
    found: Signal<Local, Sorted>,
    idles: Signal<Local, Bits<2>>,
}

impl Transmitter {
    pub fn new() -> Self {
        Self {
            chooser: IdleChooser::new(),
            encoder: several(LANES, |_| LaneEncoder::new()),
            sorted: Reg::no_reset(),
            early: several(2 * LANES, |_| Reg::no_reset()),
            late: several(2 * LANES, |_| Reg::no_reset()),
            report: Reg::no_reset(),
            pair: several(LANES, |_| Reg::no_reset()),
            ..Self::default()
        }
    }
}

impl Logic for Transmitter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sorted, idle_columns, late_idle_columns, report);
        clock!(self, clock, chooser);
        self.found.next.data = self.word.val().data;
        self.found.next.control = self.word.val().control;
        self.found.next.idle = 0.into();
        self.found.next.unknown = 0.into();
        self.found.next.reports = 0.into();
        for lane in 0..8 {
            self.character.next = self.word.val().data.get_bits::<8>(lane * 8);
            self.found.next.idle = self.found.val().idle.replace_bit(
                lane,
                self.word.val().control.get_bit(lane) && self.character.val() == IDLE,
            );
            self.found.next.unknown = self.found.val().unknown.replace_bit(
                lane,
                self.word.val().control.get_bit(lane)
                    && self.character.val() != START
                    && self.character.val() != TERMINATE
                    && self.character.val() != SEQUENCE
                    && self.character.val() != SET,
            );
        }
        for column in 0..2 {
            self.found.next.reports = self.found.val().reports.replace_bit(
                column,
                self.word.val().control.get_bits::<4>(column * 4) == 1
                    && self.word.val().data.get_bits::<8>(column * 32) == SEQUENCE,
            );
        }
        self.sorted.d.next = self.found.val();

        self.idles.next = self.sorted.q.val().reports;
        for column in 0..2 {
            if self.sorted.q.val().idle.get_bits::<4>(column * 4).all() {
                self.idles.next = self.idles.val().replace_bit(column, true);
            }
            if self.sorted.q.val().reports.get_bit(column) {
                self.report.d.next = self.sorted.q.val().data.get_bits::<32>(column * 32);
            }
        }
        self.idle_columns.d.next = self.idles.val();
        self.late_idle_columns.d.next = self.idle_columns.q.val();
        self.chooser.idle.next = self.idle_columns.q.val();
        self.chooser.reports.next = self.sorted.q.val().reports.any();
        for lane in 0..8 {
            clock!(self, clock, early[lane], late[lane]);
            self.early[lane].d.next =
                bit_cast::<9, 8>(self.sorted.q.val().data.get_bits::<8>(lane * 8))
                    .replace_bit(8, self.sorted.q.val().control.get_bit(lane));
            if self.sorted.q.val().idle.get_bit(lane) {
                self.early[lane].d.next = SYNC.into();
            } else if self.sorted.q.val().unknown.get_bit(lane) {
                self.early[lane].d.next = (CONTROL | ERROR).into();
            }
            self.late[lane].d.next = self.early[lane].q.val();
        }

        for lane in 0..LANES {
            self.both.next = 0.into();
            for column in 0..2 {
                if !self.late_idle_columns.q.val().get_bit(column) {
                    self.symbol.next = self.late[column * 4 + lane].q.val();
                } else if self.chooser.choice[column].val().sequence {
                    self.symbol.next =
                        bit_cast::<9, 8>(self.report.q.val().get_bits::<8>(lane * 8));
                    if lane == 0 {
                        self.symbol.next = (CONTROL | SEQUENCE).into();
                    }
                } else if self.chooser.choice[column].val().align {
                    self.symbol.next = ALIGN.into();
                } else if self.chooser.choice[column].val().skip {
                    self.symbol.next = SKIP.into();
                } else {
                    self.symbol.next = SYNC.into();
                }
                self.both.next =
                    self.both.val() | (bit_cast::<18, 9>(self.symbol.val()) << (column as u64 * 9));
            }
            clock!(self, clock, pair[lane], encoder[lane]);
            self.pair[lane].d.next = self.both.val();
            self.encoder[lane].pair.next = self.pair[lane].q.val();
            self.groups[lane].next = self.encoder[lane].groups.val();
        }
    }
}
