//! The only blocks that know where a field is in a tag or a hello.

use crate::prelude::*;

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
