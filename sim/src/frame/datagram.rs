//! The IPv4/UDP header of a frame. Offsets are those of an untagged one.

use ttpgen_spec::header;
use ttpgen_spec::network::udp;

/// What varies in a frame's IPv4 and UDP headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Datagram {
    /// The sender's IP address.
    pub source: u32,
    /// The receiver's.
    pub destination: u32,
    /// The port, at both ends.
    pub port: u16,
    /// The two ECN bits.
    pub ecn: u8,
}

impl Datagram {
    /// `None` unless it is a whole datagram between equal ports. The checksum is not read.
    pub(super) fn read(head: &[u8]) -> Option<Self> {
        let port = udp::DESTINATION_PORT.read(head);
        let is_whole = udp::IP_FORMAT.read(head) == udp::IPV4_FORMAT
            && udp::FRAGMENT.read(head) & udp::FRAGMENT_MASK == 0
            && udp::PROTOCOL.read(head) == udp::UDP_PROTOCOL;
        (is_whole && udp::SOURCE_PORT.read(head) == port).then(|| Self {
            source: udp::SOURCE_IP.read(head) as u32,
            destination: udp::DESTINATION_IP.read(head) as u32,
            port: port as u16,
            ecn: (udp::TRAFFIC_CLASS.read(head) & udp::ECN_MASK) as u8,
        })
    }

    /// Turns a header for plain Ethernet into one for IPv4/UDP.
    pub(super) fn wrap(self, head: &mut [u8]) {
        let ip_length = header::TOTAL_LENGTH.read(head).max(udp::MIN_IP_LENGTH);
        let version = match header::FEATURES.read(head) {
            0 => udp::PLAIN_VERSION,
            features => udp::MARKED_VERSION | features,
        };
        let fields = [
            (header::ETHER_TYPE, udp::IPV4_ETHER_TYPE),
            (udp::IP_FORMAT, udp::IPV4_FORMAT),
            (udp::TRAFFIC_CLASS, self.ecn.into()),
            (udp::IP_LENGTH, ip_length),
            (udp::FRAGMENT, udp::DONT_FRAGMENT),
            (udp::TIME_TO_LIVE, udp::HOPS),
            (udp::PROTOCOL, udp::UDP_PROTOCOL),
            (udp::SOURCE_IP, self.source.into()),
            (udp::DESTINATION_IP, self.destination.into()),
            (udp::SOURCE_PORT, self.port.into()),
            (udp::DESTINATION_PORT, self.port.into()),
            (udp::UDP_LENGTH, header::LENGTH.read(head)),
            (udp::VERSION, version),
        ];
        head[udp::IP_HEADER.start..udp::TRANSPORT_OFFSET].fill(0);
        for (field, value) in fields {
            field.write(head, value);
        }
        udp::seal(head);
    }
}

/// The features of a datagram that is marked.
pub(super) fn features(head: &[u8]) -> Option<u64> {
    let version = udp::VERSION.read(head);
    (version & !udp::FEATURES_MASK == udp::MARKED_VERSION).then_some(version & udp::FEATURES_MASK)
}
