use super::lookup::{Lookup, entry};
use super::tables::{ALTERNATE_7, FOUR, K28, SIX, Table};
use super::{CONTROL, Groups, Pair, Symbol};
use crate::build::several;
use crate::mac::xgmii::ERROR;
use crate::prelude::*;

// The flags of a sub-block, above five bits of value.
const FITS_NEGATIVE: usize = 5;
const FITS_POSITIVE: usize = 6;
const LEAVES_NEGATIVE: usize = 7;
const LEAVES_POSITIVE: usize = 8;
/// Of the six bits.
const IS_K28: usize = 9;
const MAY_BE_CONTROL: usize = 10;
/// Of the four bits.
const IS_PRIMARY_7: usize = 9;
const IS_ALTERNATE_7: usize = 10;

/// `read` gives the bits of the byte and the last two flags, from a value of the table.
fn sub_block_entry(table: Table, bits: u64, read: fn(usize) -> (usize, bool, bool)) -> u64 {
    let code = table.received(bits);
    let [negative, positive] = [false, true].map(|positive| table.value(code, positive));
    let (value, ninth, tenth) = read(negative.or(positive).unwrap_or(0));
    let flags = [
        negative.is_some(),
        positive.is_some(),
        code.leaves() == Some(false),
        code.leaves() == Some(true),
        ninth,
        tenth,
    ];
    entry(value as u64, FITS_NEGATIVE, flags)
}

fn read_six(value: usize) -> (usize, bool, bool) {
    match value {
        K28 => (28, true, true),
        _ => (value, false, [23, 27, 29, 30].contains(&value)),
    }
}

fn read_four(value: usize) -> (usize, bool, bool) {
    (value.min(7), value == 7, value == ALTERNATE_7)
}

/// What a code group gives before the running disparity is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Reading {
    symbol: Symbol,
    fits_negative: Bit,
    fits_positive: Bit,
    wrong_form_of_7: Bit,
    leaves_negative: Bit,
    leaves_positive: Bit,
}

/// Decodes one code group. Latency 3.
#[derive(Module, Default)]
struct SymbolDecoder {
    pub clock: Signal<In, Domain>,
    pub group: Signal<In, Bits<10>>,
    /// The running disparity before it and after it, two cycles later.
    pub positive: Signal<In, Bit>,
    pub leaves_positive: Signal<Out, Bit>,
    pub symbol: Signal<Out, Symbol>,
    pub invalid: Signal<Out, Bit>,
    sixes: Lookup<11>,
    fours: Lookup<11>,
    six: Reg<Bits<11>>,
    four: Reg<Bits<11>>,
    /// `e`, `i` and `g` are equal, so the primary form of 7 would make five in a row.
    runs: Reg<Bit>,
    reading: Reg<Reading>,
    out: Reg<Symbol>,
    out_invalid: Reg<Bit>,
    high_bits: Signal<Local, Bits<3>>,
    four_is_neutral: Signal<Local, Bit>,
    fits: Signal<Local, Bit>,
}

impl SymbolDecoder {
    fn new() -> Self {
        Self {
            sixes: Lookup::new(|bits| sub_block_entry(SIX, bits, read_six)),
            fours: Lookup::new(|bits| sub_block_entry(FOUR, bits, read_four)),
            six: Reg::no_reset(),
            four: Reg::no_reset(),
            runs: Reg::no_reset(),
            reading: Reg::no_reset(),
            out: Reg::no_reset(),
            out_invalid: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for SymbolDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, six, four, runs, reading, out, out_invalid);
        self.sixes.index.next = self.group.val().get_bits::<6>(0);
        self.fours.index.next = bit_cast::<6, 4>(self.group.val().get_bits::<4>(6));
        self.six.d.next = self.sixes.value.val();
        self.four.d.next = self.fours.value.val();
        self.runs.d.next = self.group.val().get_bit(4) == self.group.val().get_bit(7)
            && self.group.val().get_bit(5) == self.group.val().get_bit(7);

        self.four_is_neutral.next = !self.four.q.val().get_bits::<2>(LEAVES_NEGATIVE).any();
        self.high_bits.next = self.four.q.val().get_bits::<3>(0);
        if self.six.q.val().get_bit(IS_K28)
            && self.six.q.val().get_bit(LEAVES_NEGATIVE)
            && self.four_is_neutral.val()
        {
            self.high_bits.next = !self.four.q.val().get_bits::<3>(0);
        }
        self.reading.d.next.symbol = ((bit_cast::<9, 3>(self.high_bits.val()) << 5)
            | bit_cast::<9, 5>(self.six.q.val().get_bits::<5>(0)))
        .replace_bit(
            8,
            self.six.q.val().get_bit(IS_K28)
                || (self.six.q.val().get_bit(MAY_BE_CONTROL)
                    && self.four.q.val().get_bit(IS_ALTERNATE_7)),
        );
        self.reading.d.next.fits_negative = self.six.q.val().get_bit(FITS_NEGATIVE)
            && ((self.six.q.val().get_bit(LEAVES_POSITIVE)
                && self.four.q.val().get_bit(FITS_POSITIVE))
                || (!self.six.q.val().get_bit(LEAVES_POSITIVE)
                    && self.four.q.val().get_bit(FITS_NEGATIVE)));
        self.reading.d.next.fits_positive = self.six.q.val().get_bit(FITS_POSITIVE)
            && ((self.six.q.val().get_bit(LEAVES_NEGATIVE)
                && self.four.q.val().get_bit(FITS_NEGATIVE))
                || (!self.six.q.val().get_bit(LEAVES_NEGATIVE)
                    && self.four.q.val().get_bit(FITS_POSITIVE)));
        self.reading.d.next.wrong_form_of_7 = (self.four.q.val().get_bit(IS_PRIMARY_7)
            && (self.runs.q.val() || self.six.q.val().get_bit(IS_K28)))
            || (self.four.q.val().get_bit(IS_ALTERNATE_7)
                && !self.runs.q.val()
                && !self.six.q.val().get_bit(MAY_BE_CONTROL));
        self.reading.d.next.leaves_negative = self.four.q.val().get_bit(LEAVES_NEGATIVE)
            || (self.four_is_neutral.val() && self.six.q.val().get_bit(LEAVES_NEGATIVE));
        self.reading.d.next.leaves_positive = self.four.q.val().get_bit(LEAVES_POSITIVE)
            || (self.four_is_neutral.val() && self.six.q.val().get_bit(LEAVES_POSITIVE));

        self.leaves_positive.next = self.reading.q.val().leaves_positive
            || (self.positive.val() && !self.reading.q.val().leaves_negative);
        self.fits.next = self.reading.q.val().fits_negative;
        if self.positive.val() {
            self.fits.next = self.reading.q.val().fits_positive;
        }
        self.out.d.next = self.reading.q.val().symbol;
        self.out_invalid.d.next = false;
        if !self.fits.val() || self.reading.q.val().wrong_form_of_7 {
            self.out.d.next = (CONTROL | ERROR).into();
            self.out_invalid.d.next = true;
        }
        self.symbol.next = self.out.q.val();
        self.invalid.next = self.out_invalid.q.val();
    }
}

/// Decodes a lane's two code groups a cycle. Latency 3. Reset makes the running disparity negative.
#[derive(Module, Default)]
pub struct LaneDecoder {
    pub clock: Signal<In, Domain>,
    pub groups: Signal<In, Groups>,
    /// With an error character for each invalid group.
    pub pair: Signal<Out, Pair>,
    /// A bit for each group that is no code at its running disparity.
    pub invalid: Signal<Out, Bits<2>>,
    half: Vec<SymbolDecoder>,
    positive: Reg<Bit>,
}

impl LaneDecoder {
    pub fn new() -> Self {
        Self {
            half: several(2, |_| SymbolDecoder::new()),
            ..Self::default()
        }
    }
}

impl Logic for LaneDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, half[0], half[1], positive);
        self.half[0].group.next = self.groups.val().get_bits::<10>(0);
        self.half[1].group.next = self.groups.val().get_bits::<10>(10);
        self.half[0].positive.next = self.positive.q.val();
        self.half[1].positive.next = self.half[0].leaves_positive.val();
        self.positive.d.next = self.half[1].leaves_positive.val();
        self.pair.next = (bit_cast::<18, 9>(self.half[1].symbol.val()) << 9)
            | bit_cast::<18, 9>(self.half[0].symbol.val());
        self.invalid.next = bits::<2>(0)
            .replace_bit(0, self.half[0].invalid.val())
            .replace_bit(1, self.half[1].invalid.val());
    }
}
