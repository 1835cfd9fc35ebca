//! Numbers that are hard to combine.

use fastrand::Rng;
use ttpgen_spec::memory::Element;

/// The bits of an element.
pub fn width(element: Element) -> u32 {
    if element == Element::Bf16 { 16 } else { 32 }
}

/// Zeros, subnormals, infinities, NaNs, extremes, and numbers that tie or cancel, with both signs.
/// As integers, they include 0, 1, -1 and both limits.
pub fn special(element: Element) -> Vec<u32> {
    let places = width(element) - 9;
    let (full, half) = ((1 << places) - 1, 1 << (places - 1));
    let fractions = [0, 1, 2, 3, half - 1, half, half + 1, full - 1, full];
    // At these distances, the smaller term falls on the bits that decide the rounding.
    let distances = [0, 1, 2, 15, 16, 31, 32, 33];
    let distances = distances.into_iter().chain(places - 1..=places + 4);
    let exponents = distances.flat_map(|distance| [distance, 127 + distance, 254 - distance]);
    let mut numbers = Vec::new();
    for exponent in exponents.chain([255]) {
        for head in [exponent, 0x100 | exponent] {
            numbers.extend(fractions.map(|fraction| head << places | fraction));
        }
    }
    numbers
}

/// Most pairs are near enough in exponent for both to count, and many nearly cancel or tie.
pub fn random_pair(element: Element, rng: &mut Rng) -> (u32, u32) {
    let places = width(element) - 9;
    let first_exponent = match rng.u8(..4) {
        0 => rng.u32(..32),
        1 => rng.u32(250..256),
        _ => rng.u32(..256),
    };
    let reach = [0, 1, places as i32 + 4, 255][rng.usize(..4)];
    let second_exponent = first_exponent.saturating_add_signed(rng.i32(-reach..=reach));
    let first_fraction = fraction(places, rng);
    let second_fraction = match rng.bool() {
        true => first_fraction ^ rng.u32(..1 << places) >> rng.u32(..=places),
        false => fraction(places, rng),
    };
    let mut number = |exponent: u32, fraction| (rng.u32(..2) << 8 | exponent) << places | fraction;
    (
        number(first_exponent, first_fraction),
        number(second_exponent.min(255), second_fraction),
    )
}

/// Often with a run of zeros or ones at its end, which rounding has to look or carry through.
fn fraction(places: u32, rng: &mut Rng) -> u32 {
    let (bits, run) = (rng.u32(..1 << places), (1 << rng.u32(..=places)) - 1);
    match rng.u8(..4) {
        0 => bits | run,
        1 => bits & !run,
        2 => bits & !run | 1 << rng.u32(..places),
        _ => bits,
    }
}
