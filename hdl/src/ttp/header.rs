//! The only blocks that know where a field is in the header.

use ttpgen_spec::config::Config;
use ttpgen_spec::network::udp::{FEATURES_MASK, MARKED_VERSION};

use crate::build::optional;
use crate::network::{UdpReader, host_mask};
use crate::prelude::*;
use crate::stream::Image;

macro_rules! header {
    ($($list:tt)+) => {
        crate::stream::layout!(Fields, HeaderReader, HeaderWriter, 8; $($list)+);
    };
}
ttpgen_spec::with_header_fields!(header);

/// Who this node is on the wire. All but `mac` is for IPv4/UDP.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Identity {
    pub mac: Bits<48>,
    pub ip: Bits<32>,
    pub port: Bits<16>,
    /// Every frame is sent to `next_hop`.
    pub routed: Bit,
    pub next_hop: Bits<48>,
}

/// Names the fields of a received header. Wires only.
#[derive(Module, Default)]
pub struct Parser {
    pub image: Signal<In, Image>,
    /// The low 24 bits of `source` are the sender's node, and `length` is as on plain Ethernet.
    /// Over UDP, only a marked frame has `features`, and `gateway` is the traffic class.
    pub fields: Signal<Out, Fields>,
    reader: HeaderReader,
    udp_reader: Vec<UdpReader>,
    host_mask: Const<Bits<32>>,
}

impl Parser {
    pub fn new(config: &Config) -> Self {
        Self {
            udp_reader: optional(config.is_udp(), UdpReader::default),
            host_mask: host_mask(config),
            ..Self::default()
        }
    }
}

impl Logic for Parser {
    #[hdl_gen]
    fn update(&mut self) {
        self.reader.image.next = self.image.val();
        self.fields.next = self.reader.fields.val();
        for only in 0..self.udp_reader.len() {
            self.udp_reader[only].image.next = self.image.val();
            self.fields.next.source = bit_cast::<48, 32>(
                self.udp_reader[only].fields.val().source_ip & self.host_mask.val(),
            );
            self.fields.next.length = self.udp_reader[only].fields.val().udp_length;
            self.fields.next.features = 0.into();
            if self.udp_reader[only].fields.val().version >> 4 == MARKED_VERSION >> 4 {
                self.fields.next.features =
                    self.udp_reader[only].fields.val().version & FEATURES_MASK;
            }
        }
    }
}
