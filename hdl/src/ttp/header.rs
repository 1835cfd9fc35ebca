//! The only blocks that know where a field is in the header.

use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{COMPACT_ETHER_TYPE, COMPACT_VERSION, LANE_SHIFT};
use ttpgen_spec::header::{MARK_PATTERN, TTPOE_ETHER_TYPE};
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

macro_rules! compact {
    ($($list:tt)+) => {
        crate::stream::layout!(CompactFields, CompactReader, CompactWriter, 1; $($list)+);
    };
}
ttpgen_spec::with_compact_fields!(compact);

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
    /// A compact header is as `Expander` gives it.
    pub fields: Signal<Out, Fields>,
    reader: HeaderReader,
    udp_reader: Vec<UdpReader>,
    expander: Vec<Expander>,
    host_mask: Const<Bits<32>>,
}

impl Parser {
    pub fn new(config: &Config) -> Self {
        Self {
            udp_reader: optional(config.is_udp(), UdpReader::default),
            expander: optional(config.is_compact(), Expander::default),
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
        for only in 0..self.expander.len() {
            self.expander[only].image.next = self.image.val();
            self.fields.next = self.expander[only].fields.val();
        }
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

/// Gives a compact header the fields of TTPoE's. Addresses have no prefix, and `length` counts only
/// the payload. Any other frame has EtherType 0. Combinational.
#[derive(Module, Default)]
struct Expander {
    pub image: Signal<In, Image>,
    pub fields: Signal<Out, Fields>,
    reader: CompactReader,
    short: Signal<Local, CompactFields>,
    lane: Signal<Local, Bits<48>>,
    zeros: Const<Fields>,
}

impl Logic for Expander {
    #[hdl_gen]
    fn update(&mut self) {
        self.reader.image.next = self.image.val();
        self.short.next = self.reader.fields.val();
        self.lane.next = bit_cast::<48, 2>(self.short.val().lane) << LANE_SHIFT as u64;
        self.fields.next = self.zeros.val();
        self.fields.next.destination =
            self.lane.val() | bit_cast::<48, 10>(self.short.val().destination);
        self.fields.next.source = self.lane.val() | bit_cast::<48, 10>(self.short.val().source);
        if self.short.val().ether_type == COMPACT_ETHER_TYPE
            && self.short.val().version == COMPACT_VERSION
        {
            self.fields.next.ether_type = bits::<16>(TTPOE_ETHER_TYPE);
        }
        self.fields.next.mark = self.fields.val().source.get_bits::<32>(0) ^ MARK_PATTERN;
        self.fields.next.features = bit_cast::<8, 5>(self.short.val().features);
        self.fields.next.steering = self.short.val().steering;
        self.fields.next.length = bit_cast::<16, 11>(self.short.val().payload_bytes);
        self.fields.next.opcode = bit_cast::<8, 4>(self.short.val().opcode);
        self.fields.next.vc = bit_cast::<8, 2>(self.short.val().vc);
        self.fields.next.sender_life = self.short.val().sender_life;
        self.fields.next.receiver_life = self.short.val().receiver_life;
        self.fields.next.stamp = self.short.val().stamp;
        self.fields.next.flags = self.short.val().flags;
        self.fields.next.tx_id = self.short.val().tx_id;
        self.fields.next.rx_id = self.short.val().rx_id;
    }
}

/// Spells the fields of TTPoE's header as a compact one. Wires only.
#[derive(Module, Default)]
pub struct Abridger {
    pub fields: Signal<In, Fields>,
    pub payload_bytes: Signal<In, Bits<11>>,
    pub image: Signal<Out, Image>,
    writer: CompactWriter,
}

impl Logic for Abridger {
    #[hdl_gen]
    fn update(&mut self) {
        self.writer.fields.next.version = bits::<2>(COMPACT_VERSION);
        self.writer.fields.next.lane = self.fields.val().destination.get_bits::<2>(LANE_SHIFT);
        self.writer.fields.next.vc = self.fields.val().vc.get_bits::<2>(0);
        self.writer.fields.next.destination = self.fields.val().destination.get_bits::<10>(0);
        self.writer.fields.next.opcode = self.fields.val().opcode.get_bits::<4>(0);
        self.writer.fields.next.source = self.fields.val().source.get_bits::<10>(0);
        self.writer.fields.next.steering = self.fields.val().steering;
        self.writer.fields.next.flags = self.fields.val().flags;
        self.writer.fields.next.features = self.fields.val().features.get_bits::<5>(0);
        self.writer.fields.next.payload_bytes = self.payload_bytes.val();
        self.writer.fields.next.tx_id = self.fields.val().tx_id;
        self.writer.fields.next.ether_type = bits::<16>(COMPACT_ETHER_TYPE);
        self.writer.fields.next.rx_id = self.fields.val().rx_id;
        self.writer.fields.next.sender_life = self.fields.val().sender_life;
        self.writer.fields.next.receiver_life = self.fields.val().receiver_life;
        self.writer.fields.next.stamp = self.fields.val().stamp;
        self.image.next = self.writer.image.val();
    }
}
