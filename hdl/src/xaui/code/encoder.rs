use super::lookup::{Lookup, entry};
use super::tables::{ALTERNATE_7, FOUR, K28, SIX};
use super::{Groups, Pair, Symbol};
use crate::build::several;
use crate::prelude::*;

/// What a symbol gives before the running disparity is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Draft {
    /// For negative disparity.
    six: Bits<6>,
    six_has_twin: Bit,
    six_turns: Bit,
    four_turns: Bit,
    high_bits: Bits<3>,
    control: Bit,
}

/// By the low five bits, and whether the symbol is a control character.
fn six_entry(index: u64) -> u64 {
    let value = match index as usize {
        index if index == 32 + 28 => K28,
        index => index % 32,
    };
    let code = SIX.code(value, false);
    entry(code.bits, 6, [code.leaves().is_some(), !code.is_balanced()])
}

/// By the high three bits, control, the disparity, and whether `e` and `i` would run on into a 7.
fn four_entry(index: u64) -> u64 {
    let [control, positive, runs] = [3, 4, 5].map(|place| index >> place & 1 == 1);
    let code = match index as usize % 8 {
        7 if control || runs => FOUR.code(ALTERNATE_7, positive),
        value => FOUR.code(value, positive),
    };
    match control && !positive && code.leaves().is_none() {
        true => code.complement().bits,
        false => code.bits,
    }
}

/// Codes one symbol. Latency 3.
#[derive(Module, Default)]
struct SymbolEncoder {
    pub clock: Signal<In, Domain>,
    /// If it is a control character, one of the twelve that have a code.
    pub symbol: Signal<In, Symbol>,
    /// The running disparity before it and after it, a cycle later.
    pub positive: Signal<In, Bit>,
    pub leaves_positive: Signal<Out, Bit>,
    pub group: Signal<Out, Bits<10>>,
    sixes: Lookup<8>,
    fours: Lookup<4>,
    draft: Reg<Draft>,
    six: Reg<Bits<6>>,
    four_index: Reg<Bits<6>>,
    out: Reg<Bits<10>>,
    high_bits: Signal<Local, Bits<3>>,
    midway_positive: Signal<Local, Bit>,
    runs: Signal<Local, Bit>,
}

impl SymbolEncoder {
    fn new() -> Self {
        Self {
            sixes: Lookup::new(six_entry),
            fours: Lookup::new(four_entry),
            draft: Reg::no_reset(),
            six: Reg::no_reset(),
            four_index: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for SymbolEncoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, draft, six, four_index, out);
        self.sixes.index.next = self
            .symbol
            .val()
            .get_bits::<6>(0)
            .replace_bit(5, self.symbol.val().get_bit(8));
        self.high_bits.next = self.symbol.val().get_bits::<3>(5);
        self.draft.d.next.six = self.sixes.value.val().get_bits::<6>(0);
        self.draft.d.next.six_has_twin = self.sixes.value.val().get_bit(6);
        self.draft.d.next.six_turns = self.sixes.value.val().get_bit(7);
        self.draft.d.next.four_turns =
            self.high_bits.val() == 0 || self.high_bits.val() == 4 || self.high_bits.val() == 7;
        self.draft.d.next.high_bits = self.high_bits.val();
        self.draft.d.next.control = self.symbol.val().get_bit(8);

        self.midway_positive.next = self.positive.val() ^ self.draft.q.val().six_turns;
        self.leaves_positive.next = self.midway_positive.val() ^ self.draft.q.val().four_turns;
        self.six.d.next = self.draft.q.val().six;
        if self.positive.val() && self.draft.q.val().six_has_twin {
            self.six.d.next = !self.draft.q.val().six;
        }
        self.runs.next = !self.draft.q.val().six_has_twin
            && (self.draft.q.val().six.get_bit(4) ^ self.positive.val())
            && (self.draft.q.val().six.get_bit(5) ^ self.positive.val());
        self.four_index.d.next = bit_cast::<6, 3>(self.draft.q.val().high_bits)
            .replace_bit(3, self.draft.q.val().control)
            .replace_bit(4, self.midway_positive.val())
            .replace_bit(5, self.runs.val());

        self.fours.index.next = self.four_index.q.val();
        self.out.d.next =
            (bit_cast::<10, 4>(self.fours.value.val()) << 6) | bit_cast::<10, 6>(self.six.q.val());
        self.group.next = self.out.q.val();
    }
}

/// Codes a lane's two symbols a cycle. Latency 3. Reset makes the running disparity negative.
#[derive(Module, Default)]
pub struct LaneEncoder {
    pub clock: Signal<In, Domain>,
    pub pair: Signal<In, Pair>,
    pub groups: Signal<Out, Groups>,
    half: Vec<SymbolEncoder>,
    positive: Reg<Bit>,
}

impl LaneEncoder {
    pub fn new() -> Self {
        Self {
            half: several(2, |_| SymbolEncoder::new()),
            ..Self::default()
        }
    }
}

impl Logic for LaneEncoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, half[0], half[1], positive);
        self.half[0].symbol.next = self.pair.val().get_bits::<9>(0);
        self.half[1].symbol.next = self.pair.val().get_bits::<9>(9);
        self.half[0].positive.next = self.positive.q.val();
        self.half[1].positive.next = self.half[0].leaves_positive.val();
        self.positive.d.next = self.half[1].leaves_positive.val();
        self.groups.next = (bit_cast::<20, 10>(self.half[1].group.val()) << 10)
            | bit_cast::<20, 10>(self.half[0].group.val());
    }
}
