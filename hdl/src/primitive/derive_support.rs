//! What the output of our macros refers to, and what the backend needs to read it.

use num_bigint::BigUint;
pub use rust_hdl_core::prelude::hdl_gen as translate;
pub use ttpgen_macros::discard;

pub use super::note::Note;
use crate::prelude::*;

const WIDEST_RECORD: usize = 2048;

/// In a translated kernel, a slice of this name stands for the number that is its width.
pub const PLAIN: &str = "__plain";

/// The types of plain Rust that a kernel can use.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a plain `{Self}`: use a `Const` field"
)]
pub trait Integer: TryInto<usize> {}

impl Integer for u8 {}
impl Integer for u16 {}
impl Integer for u32 {}
impl Integer for u64 {}
impl Integer for usize {}
impl Integer for i32 {}

/// A loop's bound or a Rust constant as a `usize`.
pub fn plain(value: impl Integer) -> usize {
    let value = value.try_into().ok();
    value.expect("a kernel has no negative numbers")
}

/// The number in a literal, unless it is negative. rust-hdl only shows it as text.
pub fn number(literal: &VerilogLiteral) -> Option<BigUint> {
    BigUint::parse_bytes(format!("{literal:x}").split_once("'h")?.1.as_bytes(), 16)
}

/// The fields of record `T`, each with its width, as one literal with the first in the low bits.
pub fn pack<T: Synth>(fields: &[(VerilogLiteral, usize)]) -> VerilogLiteral {
    const { assert!(T::BITS <= WIDEST_RECORD, "a record holds at most 2048 bits") };
    let packed = fields
        .iter()
        .rev()
        .fold(BigUint::ZERO, |high, (field, width)| {
            (high << width) | number(field).unwrap_or_default()
        });
    // A literal cannot be built at a width computed from `T`; its reader knows the true one.
    match u128::try_from(&packed) {
        Ok(small) => small.into(),
        Err(_) => Bits::<WIDEST_RECORD>::from(packed).into(),
    }
}
