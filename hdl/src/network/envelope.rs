use ttpgen_spec::config::Config;
use ttpgen_spec::header::EMPTY_TOTAL_LENGTH;
use ttpgen_spec::network::udp::{
    DONT_FRAGMENT, ECN_CAPABLE, HOPS, IPV4_FORMAT, MARKED_VERSION, MIN_IP_LENGTH, PLAIN_VERSION,
    UDP_PROTOCOL,
};

use super::format::{UdpFields, UdpWriter};
use crate::prelude::*;
use crate::stream::Image;
use crate::ttp::Identity;

/// The IP length, less the number of the payload's last byte.
const OVERHEAD: u64 = EMPTY_TOTAL_LENGTH + 1;
/// Up to this last byte, padding makes every datagram equally long.
const PADDED: u64 = MIN_IP_LENGTH - OVERHEAD;
/// What every IP header adds to its checksum.
const FIXED_SUM: u64 = (IPV4_FORMAT << 8) + OVERHEAD + DONT_FRAGMENT + (HOPS << 8) + UDP_PROTOCOL;

/// Spells out the IPv4 and UDP headers of a frame, with zeros around them.
///
/// Combinational, except that the IP length and the checksum are a cycle late. A new address takes
/// five cycles to reach the checksum.
#[derive(Module, Default)]
pub struct Envelope {
    pub clock: Signal<In, Domain>,
    pub identity: Signal<In, Identity>,
    pub node: Signal<In, Bits<24>>,
    /// The number of the payload's last byte, or 0 without one.
    pub last_byte: Signal<In, Bits<10>>,
    pub udp_length: Signal<In, Bits<16>>,
    /// None in a plain frame.
    pub features: Signal<In, Bits<8>>,
    pub ecn_capable: Signal<In, Bit>,
    pub image: Signal<Out, Image>,
    writer: UdpWriter,
    ip_length: Reg<Bits<11>>,
    /// The checksum's terms that no frame changes, added and folded step by step.
    source_sum: Reg<Bits<18>>,
    prefix_sum: Reg<Bits<18>>,
    steady_sum: Reg<Bits<19>>,
    steady_folded: Reg<Bits<17>>,
    steady: Reg<Bits<16>>,
    /// Those and the frame's own, in two parts.
    large_sum: Reg<Bits<17>>,
    small_sum: Reg<Bits<11>>,
    fields: Signal<Local, UdpFields>,
    prefix: Signal<Local, Bits<32>>,
    host: Signal<Local, Bits<32>>,
    padded_last: Signal<Local, Bits<11>>,
    sum: Signal<Local, Bits<17>>,
    host_mask: Const<Bits<32>>,
}

impl Envelope {
    pub fn new(config: &Config) -> Self {
        Self {
            ip_length: Reg::no_reset(),
            source_sum: Reg::no_reset(),
            prefix_sum: Reg::no_reset(),
            steady_sum: Reg::no_reset(),
            steady_folded: Reg::no_reset(),
            steady: Reg::no_reset(),
            large_sum: Reg::no_reset(),
            small_sum: Reg::no_reset(),
            host_mask: super::host_mask(config),
            ..Self::default()
        }
    }
}

impl Logic for Envelope {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, source_sum, prefix_sum, steady_sum);
        clock!(self, clock, steady_folded, steady);
        clock!(self, clock, ip_length, large_sum, small_sum);
        self.prefix.next = self.identity.val().ip & !self.host_mask.val();
        self.source_sum.d.next = bit_cast::<18, 16>(self.identity.val().ip.get_bits::<16>(16))
            + bit_cast::<18, 16>(self.identity.val().ip.get_bits::<16>(0));
        self.prefix_sum.d.next = bit_cast::<18, 16>(self.prefix.val().get_bits::<16>(16))
            + bit_cast::<18, 16>(self.prefix.val().get_bits::<16>(0))
            + FIXED_SUM;
        self.steady_sum.d.next = bit_cast::<19, 18>(self.source_sum.q.val())
            + bit_cast::<19, 18>(self.prefix_sum.q.val());
        self.steady_folded.d.next = bit_cast::<17, 16>(self.steady_sum.q.val().get_bits::<16>(0))
            + bit_cast::<17, 3>(self.steady_sum.q.val().get_bits::<3>(16));
        self.steady.d.next =
            self.steady_folded.q.val().get_bits::<16>(0) + self.steady_folded.q.val().get_bit(16);

        self.host.next = bit_cast::<32, 24>(self.node.val()) & self.host_mask.val();
        self.padded_last.next = bit_cast::<11, 10>(self.last_byte.val());
        if self.last_byte.val() <= PADDED {
            self.padded_last.next = bits::<11>(PADDED);
        }
        self.ip_length.d.next = self.padded_last.val() + OVERHEAD;
        comment!("ECT(0) is 2: a carry into each part.");
        self.large_sum.d.next = bit_cast::<17, 16>(self.steady.q.val())
            + bit_cast::<17, 16>(self.host.val().get_bits::<16>(0))
            + self.ecn_capable.val();
        self.small_sum.d.next =
            self.padded_last.val() + self.host.val().get_bits::<11>(16) + self.ecn_capable.val();
        self.sum.next = bit_cast::<17, 16>(self.large_sum.q.val().get_bits::<16>(0))
            + bit_cast::<17, 11>(self.small_sum.q.val())
            + self.large_sum.q.val().get_bit(16);

        self.fields.next.ip_format = bits::<8>(IPV4_FORMAT);
        self.fields.next.traffic_class = 0.into();
        if self.ecn_capable.val() {
            self.fields.next.traffic_class = bits::<8>(ECN_CAPABLE);
        }
        self.fields.next.ip_length = bit_cast::<16, 11>(self.ip_length.q.val());
        self.fields.next.fragment = bits::<16>(DONT_FRAGMENT);
        self.fields.next.time_to_live = bits::<8>(HOPS);
        self.fields.next.protocol = bits::<8>(UDP_PROTOCOL);
        self.fields.next.ip_checksum =
            !(self.sum.val().get_bits::<16>(0) + self.sum.val().get_bit(16));
        self.fields.next.source_ip = self.identity.val().ip;
        self.fields.next.destination_ip = self.prefix.val() | self.host.val();
        self.fields.next.source_port = self.identity.val().port;
        self.fields.next.destination_port = self.identity.val().port;
        self.fields.next.udp_length = self.udp_length.val();
        self.fields.next.version = bits::<8>(PLAIN_VERSION);
        if self.features.val().any() {
            self.fields.next.version = self.features.val() | MARKED_VERSION;
        }
        self.writer.fields.next = self.fields.val();
        self.image.next = self.writer.image.val();
    }
}
