//! Expressions mean in Verilog what they mean in Rust.

use ttpgen_hdl::prelude::*;

use crate::lockstep::lockstep;

/// Declares a block with fixed inputs and the given outputs, and a test that runs it in lockstep.
macro_rules! agree {
    ($test:ident, |$me:ident| $($output:ident: $kind:ty = $value:expr;)+) => {
        #[test]
        fn $test() {
            #[derive(Module, Default)]
            struct Sums {
                a: Signal<In, Bits<8>>,
                b: Signal<In, Bits<8>>,
                n: Signal<In, Bits<3>>,
                x: Signal<In, Bit>,
                w: Signal<In, Bits<480>>,
                five: Const<Bits<4>>,
                _three: usize,
                $($output: Signal<Out, $kind>,)+
            }

            impl Logic for Sums {
                #[hdl_gen]
                fn update(&mut $me) {
                    $($me.$output.next = $value;)+
                }
            }

            let block = Sums { five: Const::new(5.into()), _three: 3, ..Sums::default() };
            lockstep(block, |block, _, random| {
                block.a.next = random.bits();
                block.b.next = if random.below(4) == 0 { block.a.next + 1 } else { random.bits() };
                block.n.next = random.bits();
                block.x.next = random.bit();
                block.w.next = random.bits();
            });
        }
    };
}

const LIMIT: u64 = 200;

agree! { arithmetic_wraps_at_the_width_of_its_operands, |self|
    window: Bit = (self.a.val() - self.b.val()) < 128;
    successor: Bit = (self.a.val() + 1) == self.b.val();
    half: Bits<8> = (self.a.val() + 3) >> 1;
    all_ones: Bit = !self.a.val() == 0;
    wide_sum: Bits<16> = bit_cast::<16, 8>(self.a.val() + self.b.val());
    wide_not: Bits<16> = bit_cast::<16, 8>(!self.a.val());
    plus_bit: Bits<8> = self.a.val() + !self.x.val();
    product: Bits<32> = self.w.val().get_bits::<16>(0) * self.w.val().get_bits::<16>(16);
    negated: Bits<8> = 0 - self.a.val();
    carry: Bit = (bit_cast::<20, 8>(self.a.val()) + bit_cast::<20, 8>(self.b.val())) > 255;
    borrow: Bit = (bit_cast::<20, 8>(self.a.val()) - bit_cast::<20, 8>(self.b.val())) > 255;
}

agree! { precedence_is_that_of_rust, |self|
    disjoint: Bit = self.a.val() & self.b.val() == 0;
    chain: Bits<8> = self.a.val() - (self.b.val() - 7) + 1;
    mixed: Bits<8> = self.a.val() | self.b.val() ^ self.a.val() & 0x3c;
    shifted: Bits<8> = self.a.val() << (self.n.val() + 1);
    either: Bit = self.x.val() || self.a.val().any() && !self.b.val().all();
    same: Bit = (self.a.val() < self.b.val()) == (self.x.val() ^ self.a.val().xor());
}

agree! { bits_are_selected_from_any_expression, |self|
    of_sum: Bits<4> = (self.a.val() + self.b.val()).get_bits::<4>(2);
    of_slice: Bits<2> = self.a.val().get_bits::<6>(1).get_bits::<2>(3);
    past_top: Bits<8> = self.a.val().get_bits::<8>(5);
    replaced: Bits<8> = self.a.val().replace_bit(2, !self.x.val());
    flag: Bits<8> = bit_cast::<8, 1>((!self.x.val()).into());
    joined: Bits<16> = (bit_cast::<16, 8>(self.a.val()) << 8) | bit_cast::<16, 8>(self.b.val());
    overlap: Bits<16> = (bit_cast::<16, 8>(self.a.val()) << 5) | bit_cast::<16, 8>(self.b.val());
    swapped: Bits<480> = (self.w.val() << 48) | (self.w.val() >> 432);
    wide_sum: Bits<100> = (self.w.val() + 1).get_bits::<100>(7);
}

agree! { offsets_may_vary, |self|
    one: Bit = self.a.val().get_bit(self.n.val().index());
    of_sum: Bit = (self.a.val() + 9).get_bit(self.n.val().index());
    of_number: Bit = bits::<8>(0xa6).get_bit(self.n.val().index());
    of_wide: Bit = self.w.val().get_bit(self.a.val().index());
    runs_off: Bits<4> = self.a.val().get_bits::<4>(self.n.val().index());
    just_past: Bits<1> = self.a.val().get_bits::<1>(self.n.val().index() + 1);
    lane: Bits<8> = self.w.val().get_bits::<8>(self.n.val().index() * 8);
    odd_lane: Bits<24> = self.w.val().get_bits::<24>(self.n.val().index() * 24 + 3);
    replaced: Bits<8> = self.a.val().replace_bit(self.n.val().index(), self.x.val());
    with_one: Bits<8> = self.a.val().replace_bit(self.n.val().index(), true);
    left: Bits<8> = self.a.val() << self.b.val();
    right: Bits<12> = bit_cast::<12, 8>(self.a.val()) >> self.n.val();
    one_hot: Bits<8> = bit_cast::<8, 64>(1 << self.n.val());
    no_wrap: Bit = self.a.val().index() + 1 == self.b.val().index();
    unlike: Bit = self.a.val().index() > self.n.val().index();
}

agree! { constants_fold, |self|
    shifted: Bits<8> = self.a.val() >> self.five.val();
    sum: Bits<8> = self.a.val() + bit_cast::<8, 4>(self.five.val());
    low: Bit = self.n.val() == bit_cast::<3, 4>(self.five.val());
    rust_constant: Bit = self.a.val() < LIMIT + 1;
    plain_field: Bit = self.a.val().get_bit(self._three);
    polynomial: Bits<32> = self.w.val().get_bits::<32>(0) ^ 0xEDB8_8320;
    beyond_64: Bits<100> = 0x1_0000_0000_0000_0001_u128.to_bits();
    never: Bit = self.n.val().index() == 8;
    at_least_zero: Bit = self.a.val() >= 0;
    at_most_all: Bit = self.a.val() <= 255;
    padded_all: Bit = bit_cast::<9, 8>(self.a.val()).all();
}
