//! 8b/10b from the rules by which it was made. The hardware uses tables, so each checks the other.

use std::sync::LazyLock;

/// A byte, with [`CONTROL`] set for a control character.
pub type Symbol = u16;

/// Marks a control character.
pub const CONTROL: Symbol = 0x100;

/// The 256 bytes and the 12 control characters.
pub fn symbols() -> impl Iterator<Item = Symbol> {
    let k28 = (0..8).map(|high| high << 5 | 28);
    let control = k28.chain([23, 27, 29, 30].map(|low| 7 << 5 | low));
    (0..256).chain(control.map(|byte| CONTROL | byte))
}

/// One lane's running disparity. Code groups have their first bit in bit 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Disparity {
    /// More ones than zeros have passed.
    pub positive: bool,
}

impl Disparity {
    /// The code group for one of [`symbols`].
    pub fn encode(&mut self, symbol: Symbol) -> u16 {
        let control = symbol & CONTROL != 0;
        if control && self.positive {
            let mut mirror = Self::default();
            let group = mirror.encode(symbol);
            self.positive = !mirror.positive;
            return group ^ 0x3FF;
        }
        let [a, b, c, d, e, f, g, h] = std::array::from_fn(|place| symbol >> place & 1 == 1);
        let ones = (symbol & 0xF).count_ones();
        let is_24 = ones == 1 && d && e;
        let i = match ones {
            0 | 4 => e,
            1 => e && !d,
            2 => !e || control,
            _ => false,
        };
        let six = self.balance([
            a,
            (b && ones != 4) || ones == 0,
            c || ones == 0 || is_24,
            d && ones != 4,
            (e || ones == 1) && !is_24,
            i,
        ]);
        let would_run = six >> 4 == if self.positive { 0 } else { 3 };
        let four = match f && g && h && (control || would_run) {
            true => self.balance([false, true, true, true]),
            false => self.balance([f, g || !(f || h), h, f != g && !h]),
        };
        four << 6 | six
    }

    /// The symbol of a group, if it has one at this disparity.
    pub fn decode(&mut self, group: u16) -> Option<Symbol> {
        static SYMBOLS: LazyLock<[[Option<Symbol>; 1024]; 2]> = LazyLock::new(|| {
            [false, true].map(|positive| {
                let mut table = [None; 1024];
                for symbol in symbols() {
                    table[usize::from(Disparity { positive }.encode(symbol))] = Some(symbol);
                }
                table
            })
        });
        let symbol = SYMBOLS[usize::from(self.positive)][usize::from(group)];
        self.follow(group & 0x3F, 6);
        self.follow(group >> 6, 4);
        symbol
    }

    /// Inverts a sub-block if the running disparity asks for that.
    fn balance<const N: usize>(&mut self, bits: [bool; N]) -> u16 {
        let mut block = (0..N).map(|place| u16::from(bits[place]) << place).sum();
        let (width, all) = (N as u32, (1 << N) - 1);
        let is_wrong = match (2 * u16::count_ones(block)).cmp(&width) {
            std::cmp::Ordering::Equal => self.positive && block == all >> (N / 2),
            excess => excess.is_gt() == self.positive,
        };
        if is_wrong {
            block ^= all;
        }
        self.follow(block, width);
        block
    }

    fn follow(&mut self, block: u16, width: u32) {
        let first_half = (1 << (width / 2)) - 1;
        if 2 * block.count_ones() != width {
            self.positive = 2 * block.count_ones() > width;
        } else if block & first_half == 0 || block == first_half {
            self.positive = block != first_half;
        }
    }
}
