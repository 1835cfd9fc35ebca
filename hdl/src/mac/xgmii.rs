//! XGMII's words and control characters.

use crate::prelude::*;

pub const IDLE: u64 = 0x07;
pub const START: u64 = 0xFB;
pub const TERMINATE: u64 = 0xFD;
pub const ERROR: u64 = 0xFE;
/// Begins a column that reports a fault.
pub const SEQUENCE: u64 = 0x9C;
/// Begins a control ordered set.
pub const SET: u64 = 0x5C;
/// The low half of a control ordered set's byte 4.
pub const SET_O_CODE: u64 = 6;

const EVERY_LANE: u64 = 0x0101_0101_0101_0101;
pub const IDLES: u64 = IDLE * EVERY_LANE;
pub const ERRORS: u64 = ERROR * EVERY_LANE;
pub const PREAMBLE: u64 = 0xD555_5555_5555_5500 | START;
/// The low half of byte 1 in a preamble that holds a sequence number.
pub const NUMBERED: u64 = 7;

/// The three bytes after `SEQUENCE`.
pub const LOCAL_FAULT: u64 = 0x01_0000;
pub const REMOTE_FAULT: u64 = 0x02_0000;
const BOTH_COLUMNS: u64 = 0x1_0000_0001;
pub const LOCAL_FAULTS: u64 = (LOCAL_FAULT << 8 | SEQUENCE) * BOTH_COLUMNS;
pub const REMOTE_FAULTS: u64 = (REMOTE_FAULT << 8 | SEQUENCE) * BOTH_COLUMNS;
pub const FAULT_CONTROL: u64 = 0x11;

/// Eight lanes, the first in the low bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Word {
    pub data: Bits<64>,
    pub control: Bits<8>,
}

/// The lanes of a word that hold each control character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Marks {
    pub idle: Bits<8>,
    pub start: Bits<8>,
    pub terminate: Bits<8>,
    pub fault: Bits<8>,
    /// The word is a control ordered set.
    pub set: Bit,
}

/// Finds the control characters in a word. Combinational.
#[derive(Module, Default)]
pub struct Marker {
    pub word: Signal<In, Word>,
    pub marks: Signal<Out, Marks>,
}

impl Logic for Marker {
    #[hdl_gen]
    fn update(&mut self) {
        self.marks.next.idle = 0.into();
        self.marks.next.start = 0.into();
        self.marks.next.terminate = 0.into();
        self.marks.next.fault = 0.into();
        for lane in 0..8 {
            self.marks.next.idle = self.marks.val().idle.replace_bit(
                lane,
                self.word.val().control.get_bit(lane)
                    && self.word.val().data.get_bits::<8>(lane * 8) == IDLE,
            );
            self.marks.next.start = self.marks.val().start.replace_bit(
                lane,
                self.word.val().control.get_bit(lane)
                    && self.word.val().data.get_bits::<8>(lane * 8) == START,
            );
            self.marks.next.terminate = self.marks.val().terminate.replace_bit(
                lane,
                self.word.val().control.get_bit(lane)
                    && self.word.val().data.get_bits::<8>(lane * 8) == TERMINATE,
            );
            self.marks.next.fault = self.marks.val().fault.replace_bit(
                lane,
                self.word.val().control.get_bit(lane)
                    && self.word.val().data.get_bits::<8>(lane * 8) == SEQUENCE,
            );
        }
        self.marks.next.set = self.word.val().control == 1
            && self.word.val().data.get_bits::<8>(0) == SET
            && self.word.val().data.get_bits::<4>(32) == SET_O_CODE;
    }
}

/// Clears the bytes of a word that are not kept. Combinational.
#[derive(Module, Default)]
pub struct ByteMask {
    pub data: Signal<In, Bits<64>>,
    pub keep: Signal<In, Bits<8>>,
    pub kept: Signal<Out, Bits<64>>,
}

impl Logic for ByteMask {
    #[hdl_gen]
    fn update(&mut self) {
        self.kept.next = self.data.val();
        for lane in 0..8 {
            if !self.keep.val().get_bit(lane) {
                self.kept.next = self.kept.val() & !(bits::<64>(0xFF) << (lane as u64 * 8));
            }
        }
    }
}
