use super::formats::{CONTROL_HEADER, Coded, DATA_HEADER, ERROR_PAYLOAD, Format, formats};
use crate::mac::xgmii::{ByteMask, Marker, Marks, Word};
use crate::prelude::*;

/// Codes each word by itself. A word that fits no format becomes an error block. Latency 3.
#[derive(Module, Default)]
pub struct BlockEncoder {
    pub clock: Signal<In, Domain>,
    pub word: Signal<In, Word>,
    pub coded: Signal<Out, Coded>,
    formats: Vec<Const<Format>>,
    marker: Marker,
    mask: ByteMask,
    /// The word with its control characters cleared.
    cleared: Reg<Word>,
    marks: Reg<Marks>,
    /// A bit for each format.
    fits: Reg<Bits<16>>,
    is_data: Reg<Bit>,
    untyped: Reg<Bits<64>>,
    out: Reg<Coded>,
    fitting: Signal<Local, Bits<16>>,
    code: Signal<Local, Bits<8>>,
}

impl BlockEncoder {
    pub fn new() -> Self {
        Self {
            formats: formats(),
            cleared: Reg::no_reset(),
            marks: Reg::no_reset(),
            fits: Reg::no_reset(),
            is_data: Reg::no_reset(),
            untyped: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for BlockEncoder {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cleared, marks, fits, is_data, untyped, out);
        self.marker.word.next = self.word.val();
        self.mask.data.next = self.word.val().data;
        self.mask.keep.next = !self.word.val().control;
        self.marks.d.next = self.marker.marks.val();
        self.cleared.d.next.data = self.mask.kept.val();
        self.cleared.d.next.control = self.word.val().control;

        self.fitting.next = 0.into();
        for format in 0..self.formats.len() {
            self.fitting.next = self.fitting.val().replace_bit(
                format,
                self.cleared.q.val().control == self.formats[format].val().control
                    && (self.marks.q.val().idle | !self.formats[format].val().idle).all()
                    && (self.marks.q.val().start | !self.formats[format].val().start).all()
                    && (self.marks.q.val().terminate | !self.formats[format].val().terminate).all()
                    && (self.marks.q.val().fault | !self.formats[format].val().fault).all()
                    && (self.marks.q.val().set || !self.formats[format].val().set),
            );
        }
        self.fits.d.next = self.fitting.val();
        self.is_data.d.next = !self.cleared.q.val().control.any();
        self.untyped.d.next = self.cleared.q.val().data;
        if self.marks.q.val().terminate.any() {
            self.untyped.d.next = self.cleared.q.val().data << 8;
        }

        self.code.next = 0.into();
        for format in 0..self.formats.len() {
            if self.fits.q.val().get_bit(format) {
                self.code.next = self.code.val() | self.formats[format].val().code;
            }
        }
        self.out.d.next.header = CONTROL_HEADER.into();
        self.out.d.next.payload = self.untyped.q.val() | bit_cast::<64, 8>(self.code.val());
        if self.is_data.q.val() {
            self.out.d.next.header = DATA_HEADER.into();
        } else if !self.fits.q.val().any() {
            self.out.d.next.payload = ERROR_PAYLOAD.into();
        }
        self.coded.next = self.out.q.val();
    }
}
