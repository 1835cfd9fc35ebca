//! The only blocks that know where a field is in a tag or a hello.

use ttpgen_spec::link::framed::{TAG_BYTES, TAG_OFFSET};

use crate::prelude::*;

/// The bits of a frame before its tag, and those of the tag.
pub const ADDRESS_BITS: usize = 8 * TAG_OFFSET;
pub const TAG_BITS: usize = 8 * TAG_BYTES;

macro_rules! framed {
    ($($list:tt)+) => {
        crate::stream::layout!(TagFields, TagReader, TagWriter, 1; $($list)+);
    };
}
ttpgen_spec::with_framed_fields!(framed);

/// What a hello says besides the sender's `Terms`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Greeting {
    pub valid: Bit,
    pub heard: Bit,
    pub rebased: Bit,
}
