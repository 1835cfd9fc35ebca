//! TTPoE frames as values, for scripted peers, filters and reports.

#[doc(hidden)]
pub mod compact;
mod datagram;

use std::fmt;

use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{LANE_MASK, STEERED_BIT};
pub use ttpgen_spec::header::Opcode;
use ttpgen_spec::header::{self, HEADER_BYTES, MIN_FRAME_BYTES};
use ttpgen_spec::network::{udp, vlan};
pub use ttpgen_spec::node::mac;
pub(crate) use ttpgen_spec::node::{NODE_MASK, mac_text, node_of};

pub use datagram::Datagram;

const OPCODE_MASK: u8 = 0x3f;

/// The destination of a frame, without its lane. Only the start need be there, unless the frame is
/// a fabric's.
pub(crate) fn destination(bytes: &[u8]) -> Option<u64> {
    if compact::is_compact(bytes) {
        return Some(mac(
            ttpgen_spec::fabric::compact::DESTINATION.read(bytes) as u32
        ));
    }
    let lane = if is_steered(bytes) { LANE_MASK } else { 0 };
    (bytes.len() >= header::DESTINATION.bytes).then(|| header::DESTINATION.read(bytes) & !lane)
}

fn is_steered(bytes: &[u8]) -> bool {
    bytes.len() >= HEADER_BYTES
        && header::ETHER_TYPE.read(bytes) == header::TTPOE_ETHER_TYPE
        && header::MARK.read(bytes) == header::mark_of(node_of(header::SOURCE.read(bytes)))
        && header::STEERING.read(bytes) >> STEERED_BIT & 1 == 1
}

/// Whether it has a whole header of TTPoE, in any of its forms.
pub(crate) fn is_ttpoe(bytes: &[u8]) -> bool {
    let head = bytes[vlan::shift(bytes)..].get(..HEADER_BYTES);
    compact::is_compact(bytes)
        || head.is_some_and(|head| match header::ETHER_TYPE.read(head) {
            udp::IPV4_ETHER_TYPE => Datagram::read(head).is_some(),
            other => other == header::TTPOE_ETHER_TYPE,
        })
}

pub(crate) fn opcode(bytes: &[u8]) -> Option<Opcode> {
    if compact::is_compact(bytes) {
        return Opcode::from_code(ttpgen_spec::fabric::compact::OPCODE.read(bytes) as u8);
    }
    Opcode::from_code(bytes.get(vlan::shift(bytes) + header::OPCODE.offset)? & OPCODE_MASK)
}

/// The fields of a frame that bears the mark of ttpgen's extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extension {
    /// The sender's incarnation of the link.
    pub sender_life: u16,
    /// The receiver's, as the sender knows it.
    pub receiver_life: u16,
    /// More pieces of this packet follow.
    pub more: bool,
}

/// A well-formed frame. For any other, change what [`Frame::to_bytes`] gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// What it says.
    pub opcode: Opcode,
    /// The sender's MAC address.
    pub source: u64,
    /// The receiver's MAC address.
    pub destination: u64,
    /// The priority (15:13) and the VLAN (11:0), if it has a tag.
    pub tag: Option<u16>,
    /// `None` on plain Ethernet.
    pub datagram: Option<Datagram>,
    /// The virtual channel.
    pub vc: u8,
    /// An ID of the sender's.
    pub tx_id: u32,
    /// An ID of the receiver's.
    pub rx_id: u32,
    /// `None` in plain TTPoE.
    pub extension: Option<Extension>,
    /// The data.
    pub payload: Vec<u8>,
}

impl Frame {
    /// A plain frame between two nodes, with both IDs 0 and no payload.
    pub fn new(opcode: Opcode, from: u32, to: u32, vc: u8) -> Self {
        Self {
            opcode,
            source: mac(from),
            destination: mac(to),
            tag: None,
            datagram: None,
            vc,
            tx_id: 0,
            rx_id: 0,
            extension: None,
            payload: Vec::new(),
        }
    }

    /// Sets TxID.
    pub fn tx(self, tx_id: u32) -> Self {
        Self { tx_id, ..self }
    }

    /// Sets RxID.
    pub fn rx(self, rx_id: u32) -> Self {
        Self { rx_id, ..self }
    }

    /// Sets the payload.
    pub fn payload(self, payload: impl Into<Vec<u8>>) -> Self {
        Self {
            payload: payload.into(),
            ..self
        }
    }

    /// Marks the frame as extended, with these incarnations.
    pub fn lives(self, sender_life: u16, receiver_life: u16) -> Self {
        Self {
            extension: Some(Extension {
                sender_life,
                receiver_life,
                more: false,
            }),
            ..self
        }
    }

    /// Gives it the tag and the IPv4/UDP header that a core with `config` would.
    pub fn on_network(self, config: &Config) -> Self {
        let priority = match self.vc {
            0 => config.network_priority0,
            1 => config.network_priority1,
            _ => config.network_priority2,
        };
        let address = |mac| config.network_prefix.address_of(node_of(mac));
        Self {
            tag: (config.network_vlan).map(|id| (priority << vlan::PRIORITY_SHIFT | id) as u16),
            datagram: config.is_udp().then(|| Datagram {
                source: address(self.source),
                destination: address(self.destination),
                port: config.network_port as u16,
                ecn: 0,
            }),
            ..self
        }
    }

    /// The low 24 bits of the sender's IP address, or else of its MAC address.
    pub fn source_node(&self) -> u32 {
        node_of(self.datagram.map_or(self.source, |ip| ip.source.into()))
    }

    /// The same of the receiver's.
    pub fn destination_node(&self) -> u32 {
        node_of((self.datagram).map_or(self.destination, |ip| ip.destination.into()))
    }

    /// `None` unless `bytes` hold TTPoE with a known opcode and all of its payload.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        if let Some(expanded) = compact::expand(bytes) {
            return Self::parse(&expanded);
        }
        let (head, rest) = bytes[vlan::shift(bytes)..].split_at_checked(HEADER_BYTES)?;
        let source = header::SOURCE.read(bytes);
        let (datagram, length, features) = match header::ETHER_TYPE.read(head) {
            header::TTPOE_ETHER_TYPE => {
                let is_marked = header::MARK.read(head) == header::mark_of(node_of(source));
                let features = is_marked.then(|| header::FEATURES.read(head));
                (None, header::LENGTH, features)
            }
            udp::IPV4_ETHER_TYPE => {
                let datagram = Datagram::read(head)?;
                (Some(datagram), udp::UDP_LENGTH, datagram::features(head))
            }
            _ => return None,
        };
        let length = length.read(head).checked_sub(header::EMPTY_LENGTH)?;
        let marked = features.unwrap_or(0) & header::FEATURE_INCARNATIONS != 0;
        Some(Self {
            opcode: opcode(bytes)?,
            source,
            destination: header::DESTINATION.read(bytes),
            tag: vlan::control(bytes),
            datagram,
            vc: header::VC.read(head) as u8,
            tx_id: header::TX_ID.read(head) as u32,
            rx_id: header::RX_ID.read(head) as u32,
            extension: marked.then(|| Extension {
                sender_life: header::SENDER_LIFE.read(head) as u16,
                receiver_life: header::RECEIVER_LIFE.read(head) as u16,
                more: header::FLAGS.read(head) & 1 != 0,
            }),
            payload: rest.get(..length as usize)?.to_vec(),
        })
    }

    /// The frame on the wire, padded and without FCS.
    pub fn to_bytes(&self) -> Vec<u8> {
        let length = self.payload.len() as u64;
        let plain = [
            (header::DESTINATION, self.destination),
            (header::SOURCE, self.source),
            (header::ETHER_TYPE, header::TTPOE_ETHER_TYPE),
            (header::FORMAT, header::TTPOE_FORMAT),
            (header::TOTAL_LENGTH, header::EMPTY_TOTAL_LENGTH + length),
            (header::SOURCE_NODE, self.source),
            (header::DESTINATION_NODE, self.destination),
            (header::LENGTH, header::EMPTY_LENGTH + length),
            (header::OPCODE, self.opcode as u64),
            (header::VC, self.vc.into()),
            (header::TX_ID, self.tx_id.into()),
            (header::RX_ID, self.rx_id.into()),
        ];
        let extended = self.extension.map(|extension| {
            [
                (header::MARK, header::mark_of(node_of(self.source))),
                (header::FEATURES, header::FEATURE_INCARNATIONS),
                (header::SENDER_LIFE, extension.sender_life.into()),
                (header::RECEIVER_LIFE, extension.receiver_life.into()),
                (header::FLAGS, extension.more.into()),
            ]
        });
        let mut bytes = vec![0; HEADER_BYTES];
        for (field, value) in plain.into_iter().chain(extended.into_iter().flatten()) {
            field.write(&mut bytes, value);
        }
        if let Some(datagram) = self.datagram {
            datagram.wrap(&mut bytes);
        }
        bytes.extend(&self.payload);
        bytes.resize(bytes.len().max(MIN_FRAME_BYTES), 0);
        if let Some(control) = self.tag {
            vlan::insert(&mut bytes, control);
        }
        bytes
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            opcode,
            vc,
            tx_id,
            rx_id,
            ..
        } = self;
        let (from, to) = (self.source_node(), self.destination_node());
        write!(
            f,
            "{from:06x} > {to:06x} vc {vc} {opcode:?} tx {tx_id} rx {rx_id}"
        )?;
        if !self.payload.is_empty() {
            write!(f, ", {} bytes", self.payload.len())?;
        }
        if let Some(Extension {
            sender_life,
            receiver_life,
            more,
        }) = self.extension
        {
            let more = if more { ", more" } else { "" };
            write!(f, ", lives {sender_life:04x} {receiver_life:04x}{more}")?;
        }
        Ok(())
    }
}
