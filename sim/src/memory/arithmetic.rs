//! What atomics and reducing writes do to memory, by the host's own arithmetic.

use std::cmp::{max_by, min_by};

use ttpgen_spec::memory::{Atomic, Element, Reduction};

/// The one NaN that a reduction gives.
const NAN: u32 = 0x7FC0_0000;

/// Combines `fresh` into `memory`. Both hold the same whole number of elements.
pub fn reduce(reduction: Reduction, element: Element, memory: &mut [u8], fresh: &[u8]) {
    let size = if element == Element::Bf16 { 2 } else { 4 };
    assert!(memory.len() == fresh.len() && fresh.len().is_multiple_of(size));
    for (old, fresh) in memory.chunks_mut(size).zip(fresh.chunks(size)) {
        let new = combine(reduction, element, number(old) as u32, number(fresh) as u32);
        old.copy_from_slice(&new.to_le_bytes()[..size]);
    }
}

/// The same for one element, which is in the low bits.
pub fn combine(reduction: Reduction, element: Element, old: u32, fresh: u32) -> u32 {
    match (element, reduction) {
        (Element::Int32, Reduction::Sum) => old.wrapping_add(fresh),
        (Element::Int32, Reduction::Min) => min_by(old, fresh, signed_order),
        (Element::Int32, Reduction::Max) => max_by(old, fresh, signed_order),
        (Element::Fp32, _) => combine_floats(reduction, old, fresh),
        // Rounding a sum twice is harmless, since FP32 has over twice BF16's precision.
        (Element::Bf16, _) => {
            let wide = combine_floats(reduction, old << 16, fresh << 16);
            (wide + 0x7FFF + (wide >> 16 & 1)) >> 16
        }
    }
}

/// Applies an atomic to the 4 or 8 bytes of `memory`, and returns what they held.
pub fn atomic(atomic: Atomic, memory: &mut [u8], operand: u64, comparand: u64) -> u64 {
    assert!(matches!(memory.len(), 4 | 8));
    let old = number(memory);
    // At the top of 64 bits, a short number has its sign in place and nothing above it.
    let spare = 64 - 8 * memory.len();
    let [held, operand, comparand] = [old, operand, comparand].map(|number| number << spare);
    let new = match atomic {
        Atomic::Add => held.wrapping_add(operand),
        Atomic::Swap => operand,
        Atomic::CompareSwap if held == comparand => operand,
        Atomic::CompareSwap => held,
        Atomic::Min => (held as i64).min(operand as i64) as u64,
        Atomic::Max => (held as i64).max(operand as i64) as u64,
        Atomic::And => held & operand,
        Atomic::Or => held | operand,
        Atomic::Xor => held ^ operand,
        Atomic::MinUnsigned => held.min(operand),
        Atomic::MaxUnsigned => held.max(operand),
    };
    memory.copy_from_slice(&(new >> spare).to_le_bytes()[..memory.len()]);
    old
}

fn combine_floats(reduction: Reduction, old: u32, fresh: u32) -> u32 {
    let (old, fresh) = (f32::from_bits(old), f32::from_bits(fresh));
    let new = match reduction {
        Reduction::Sum => old + fresh,
        Reduction::Min => min_by(old, fresh, f32::total_cmp),
        Reduction::Max => max_by(old, fresh, f32::total_cmp),
    };
    match old.is_nan() || fresh.is_nan() || new.is_nan() {
        true => NAN,
        false => new.to_bits(),
    }
}

fn signed_order(a: &u32, b: &u32) -> std::cmp::Ordering {
    (*a as i32).cmp(&(*b as i32))
}

fn number(bytes: &[u8]) -> u64 {
    (bytes.iter().rev()).fold(0, |number, &byte| number << 8 | u64::from(byte))
}
