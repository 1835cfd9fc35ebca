//! Errors on a cable's stream of 66-bit blocks.

use fastrand::Rng;

/// Bits in a block: the sync header, lowest, and then 64 that are scrambled.
pub(super) const BLOCK_BITS: u64 = 66;
pub(super) const BLOCK_MASK: u128 = (1 << BLOCK_BITS) - 1;
/// An RS(272,258) codeword carries 320 bytes.
const CODEWORD_BLOCKS: u64 = 40;
/// Further than any run goes, with room to count on.
const NEVER: u64 = u64::MAX / 256;

/// What a cable does to the coded stream, in each direction. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Noise {
    /// The share of bits flipped, each by itself.
    pub bit_errors: f64,
    /// The share of codewords, 40 blocks each, whose bits all turn random.
    pub bursts: f64,
}

/// Draws the errors of one direction.
pub(super) struct Errors {
    noise: Noise,
    rng: Rng,
    /// The next block's number.
    block: u64,
    /// The numbers of the next bit to flip, and of the next codeword to fail.
    bit: u64,
    codeword: u64,
}

impl Errors {
    pub fn new(rng: Rng) -> Self {
        Self {
            noise: Noise::default(),
            rng,
            block: 0,
            bit: NEVER,
            codeword: NEVER,
        }
    }

    pub fn set(&mut self, noise: Noise) {
        self.noise = noise;
        self.bit = self.block * BLOCK_BITS + self.gap(noise.bit_errors);
        self.codeword = self.block / CODEWORD_BLOCKS + self.gap(noise.bursts);
    }

    pub fn is_silent(&self) -> bool {
        self.noise == Noise::default()
    }

    /// Lets the blocks before number `block` pass unseen. Returns whether there were any.
    pub fn skip_to(&mut self, block: u64) -> bool {
        if block <= self.block {
            return false;
        }
        self.block = block;
        if self.bit < block * BLOCK_BITS {
            self.bit = block * BLOCK_BITS + self.gap(self.noise.bit_errors);
        }
        if self.codeword < block / CODEWORD_BLOCKS {
            self.codeword = block / CODEWORD_BLOCKS + self.gap(self.noise.bursts);
        }
        true
    }

    /// The bits to flip in the next block.
    #[inline]
    pub fn next(&mut self) -> u128 {
        let (start, mut flips) = (self.block * BLOCK_BITS, 0);
        while self.bit < start + BLOCK_BITS {
            flips |= 1 << (self.bit - start);
            self.bit += 1 + self.gap(self.noise.bit_errors);
        }
        let in_burst = self.block / CODEWORD_BLOCKS == self.codeword;
        self.block += 1;
        if in_burst {
            flips = self.rng.u128(..) & BLOCK_MASK;
            if self.block.is_multiple_of(CODEWORD_BLOCKS) {
                self.codeword += 1 + self.gap(self.noise.bursts);
            }
        }
        flips
    }

    /// The misses before the next hit, if each try hits by `chance`.
    fn gap(&mut self, chance: f64) -> u64 {
        if chance <= 0.0 {
            return NEVER;
        }
        (((1.0 - self.rng.f64()).ln() / (-chance).ln_1p()) as u64).min(NEVER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flips(bit_errors: f64, bursts: f64) -> Vec<u128> {
        let mut errors = Errors::new(Rng::with_seed(3));
        errors.set(Noise { bit_errors, bursts });
        (0..400_000).map(|_| errors.next()).collect()
    }

    #[test]
    fn bits_flip_at_the_rate_asked_for_and_in_every_place() {
        let flips = flips(1e-4, 0.0);
        let count: u32 = flips.iter().map(|block| block.count_ones()).sum();
        assert!((2_450..2_830).contains(&count), "{count}, not about 2640");
        assert_eq!(flips.iter().fold(0, |all, block| all | block), BLOCK_MASK);
    }

    #[test]
    fn a_burst_is_one_whole_codeword() {
        let flips = flips(0.0, 0.05);
        let hit = |codeword: &[u128]| codeword.iter().filter(|&&block| block != 0).count();
        let failed: Vec<_> = flips.chunks(40).map(hit).filter(|&hit| hit > 0).collect();
        assert!(failed.iter().all(|&hit| hit == 40));
        assert!((420..580).contains(&failed.len()), "{}", failed.len());
    }
}
