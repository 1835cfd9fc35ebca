//! The only blocks that know where a field is in the header.

use crate::prelude::*;

macro_rules! header {
    ($($list:tt)+) => {
        crate::stream::layout!(Fields, HeaderReader, HeaderWriter, 8; $($list)+);
    };
}
ttpgen_spec::with_header_fields!(header);
