use super::formats::{CONTROL_HEADER, Coded, DATA_HEADER, ENDING_BIT, Format, SET_TYPE, formats};
use crate::mac::xgmii::{ERRORS, FAULT_CONTROL, LOCAL_FAULTS, SET_O_CODE, Word};
use crate::prelude::*;

/// Decodes each block by itself. A wrong block gives a word of errors, and so does the next, into
/// which the descrambler may have spread the damage. Latency 3.
#[derive(Module, Default)]
pub struct BlockDecoder {
    pub clock: Signal<In, Domain>,
    pub coded: Signal<In, Coded>,
    /// Without this, every word reports a local fault.
    pub usable: Signal<In, Bit>,
    pub word: Signal<Out, Word>,
    formats: Vec<Const<Format>>,
    /// A bit for each format.
    fits: Reg<Bits<16>>,
    is_data: Reg<Bit>,
    untyped: Reg<Bits<64>>,
    decoded: Reg<Word>,
    unknown: Reg<Bit>,
    /// A bit for each control character of `decoded` whose place in the block was not all zeros.
    stray: Reg<Bits<8>>,
    was_wrong: Reg<Bit>,
    working: Reg<Bit>,
    out: Reg<Word>,
    fitting: Signal<Local, Bits<16>>,
    control: Signal<Local, Bits<8>>,
    filled: Signal<Local, Bits<8>>,
    characters: Signal<Local, Bits<64>>,
    wrong: Signal<Local, Bit>,
}

impl BlockDecoder {
    pub fn new() -> Self {
        Self {
            formats: formats(),
            fits: Reg::no_reset(),
            untyped: Reg::no_reset(),
            decoded: Reg::no_reset(),
            stray: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for BlockDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, fits, is_data, untyped, decoded, unknown);
        dff_setup!(self, clock, stray, was_wrong, working, out);

        self.fitting.next = 0.into();
        for format in 0..self.formats.len() {
            self.fitting.next = self.fitting.val().replace_bit(
                format,
                self.coded.val().header == CONTROL_HEADER
                    && self.coded.val().payload.get_bits::<8>(0) == self.formats[format].val().code
                    && (self.formats[format].val().code != SET_TYPE
                        || self.formats[format].val().set
                            == (self.coded.val().payload.get_bits::<4>(32) == SET_O_CODE)),
            );
        }
        self.fits.d.next = self.fitting.val();
        self.is_data.d.next = self.coded.val().header == DATA_HEADER;
        if self.coded.val().header == DATA_HEADER {
            self.untyped.d.next = self.coded.val().payload;
        } else if self.coded.val().payload.get_bit(ENDING_BIT) {
            self.untyped.d.next = self.coded.val().payload >> 8;
        } else {
            self.untyped.d.next = self.coded.val().payload & !bits::<64>(0xFF);
        }

        self.control.next = 0.into();
        self.characters.next = 0.into();
        for format in 0..self.formats.len() {
            if self.fits.q.val().get_bit(format) {
                self.control.next = self.control.val() | self.formats[format].val().control;
                self.characters.next =
                    self.characters.val() | self.formats[format].val().characters;
            }
        }
        self.filled.next = 0.into();
        for lane in 0..8 {
            self.filled.next = self
                .filled
                .val()
                .replace_bit(lane, self.untyped.q.val().get_bits::<8>(lane * 8).any());
        }
        self.decoded.d.next.data = self.untyped.q.val() | self.characters.val();
        self.decoded.d.next.control = self.control.val();
        self.unknown.d.next = !self.is_data.q.val() && !self.fits.q.val().any();
        self.stray.d.next = self.filled.val() & self.control.val();

        self.wrong.next = self.unknown.q.val() || self.stray.q.val().any();
        self.was_wrong.d.next = self.wrong.val();
        self.working.d.next = self.usable.val();
        if !self.working.q.val() {
            self.out.d.next.data = LOCAL_FAULTS.into();
            self.out.d.next.control = FAULT_CONTROL.into();
        } else if self.wrong.val() || self.was_wrong.q.val() {
            self.out.d.next.data = ERRORS.into();
            self.out.d.next.control = 0xFF.into();
        } else {
            self.out.d.next = self.decoded.q.val();
        }
        self.word.next = self.out.q.val();
    }
}
