//! The only blocks that know where a field is in the header.

use ttpgen_spec::config::Config;

use crate::prelude::*;
use crate::stream::Image;

macro_rules! header {
    ($($list:tt)+) => {
        crate::stream::layout!(Fields, HeaderReader, HeaderWriter, 8; $($list)+);
    };
}
ttpgen_spec::with_header_fields!(header);

/// Who this node is on the wire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Identity {
    pub mac: Bits<48>,
}

/// Names the fields of a received header. Wires only.
#[derive(Module, Default)]
pub struct Parser {
    pub image: Signal<In, Image>,
    /// The low 24 bits of `source` are the sender's node, and `length` is as on plain Ethernet.
    pub fields: Signal<Out, Fields>,
    reader: HeaderReader,
}

impl Parser {
    pub fn new(_config: &Config) -> Self {
        Self::default()
    }
}

impl Logic for Parser {
    #[hdl_gen]
    fn update(&mut self) {
        self.reader.image.next = self.image.val();
        self.fields.next = self.reader.fields.val();
    }
}
