//! Between frames on plain Ethernet and what they say. Nothing else in the engine knows a byte.
//!
//! Of the extensions, only incarnations and piece marks are offered, so other bits are not read.

use ttpgen_spec::header::*;
use ttpgen_spec::node::{beside, node_of};

use crate::{Link, VCS};

const GATEWAY_FLAG: u64 = 0x80;
const OPCODE_BITS: u8 = 0x3f;
const MORE_FLAG: u64 = 1 << MORE_BIT;

/// The incarnations that a marked frame names, as seen from here whichever way it travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lives {
    pub own: u16,
    pub peer: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    pub link: Link,
    pub opcode: Opcode,
    pub tx_id: u32,
    pub rx_id: u32,
    pub lives: Option<Lives>,
    pub more: bool,
    pub payload: &'a [u8],
}

pub enum Rejected {
    Foreign,
    Malformed,
}

impl<'a> Message<'a> {
    pub fn control(link: Link, lives: Option<Lives>, opcode: Opcode, ids: (u32, u32)) -> Self {
        Self {
            link,
            opcode,
            tx_id: ids.0,
            rx_id: ids.1,
            lives,
            more: false,
            payload: &[],
        }
    }

    /// An answer that needs no link: it names the same incarnations, and echoes the TxID.
    pub fn answer(&self, opcode: Opcode) -> Message<'static> {
        Message::control(self.link, self.lives, opcode, (0, self.tx_id))
    }

    pub fn decode(frame: &'a [u8], address: u64, extensions: bool) -> Result<Self, Rejected> {
        let (head, rest) = (frame.split_at_checked(HEADER_BYTES)).ok_or(Rejected::Malformed)?;
        let node = node_of(SOURCE.read(head));
        if DESTINATION.read(head) != address
            || SOURCE.read(head) != beside(address, node)
            || node == node_of(address)
            || ETHER_TYPE.read(head) != TTPOE_ETHER_TYPE
            || GATEWAY.read(head) & GATEWAY_FLAG != 0
        {
            return Err(Rejected::Foreign);
        }
        let opcode = Opcode::from_code(OPCODE.read(head) as u8 & OPCODE_BITS);
        let size = LENGTH.read(head).checked_sub(EMPTY_LENGTH);
        let payload = size.and_then(|size| rest.get(..size as usize));
        let (Some(opcode), Some(payload)) = (opcode, payload) else {
            return Err(Rejected::Malformed);
        };
        let vc = VC.read(head) as u8;
        if vc >= VCS
            || frame.len() > MAX_FRAME_BYTES
            || payload.len() > MAX_PAYLOAD_BYTES
            || (opcode == Opcode::Payload && payload.is_empty())
        {
            return Err(Rejected::Malformed);
        }
        let marked = extensions
            && MARK.read(head) == mark_of(node)
            && FEATURES.read(head) & FEATURE_INCARNATIONS != 0;
        Ok(Self {
            link: Link { node, vc },
            opcode,
            tx_id: TX_ID.read(head) as u32,
            rx_id: RX_ID.read(head) as u32,
            lives: marked.then(|| Lives {
                own: RECEIVER_LIFE.read(head) as u16,
                peer: SENDER_LIFE.read(head) as u16,
            }),
            more: marked && FLAGS.read(head) & MORE_FLAG != 0,
            payload,
        })
    }

    pub fn encode(&self, address: u64, frame: &mut Vec<u8>) {
        let size = self.payload.len() as u64;
        frame.clear();
        frame.resize(HEADER_BYTES, 0);
        DESTINATION.write(frame, beside(address, self.link.node));
        SOURCE.write(frame, address);
        ETHER_TYPE.write(frame, TTPOE_ETHER_TYPE);
        FORMAT.write(frame, TTPOE_FORMAT);
        TOTAL_LENGTH.write(frame, EMPTY_TOTAL_LENGTH + size);
        SOURCE_NODE.write(frame, address);
        DESTINATION_NODE.write(frame, self.link.node.into());
        LENGTH.write(frame, EMPTY_LENGTH + size);
        OPCODE.write(frame, self.opcode.code().into());
        VC.write(frame, self.link.vc.into());
        TX_ID.write(frame, self.tx_id.into());
        RX_ID.write(frame, self.rx_id.into());
        if let Some(lives) = self.lives {
            MARK.write(frame, mark_of(node_of(address)));
            FEATURES.write(frame, FEATURE_INCARNATIONS);
            SENDER_LIFE.write(frame, lives.own.into());
            RECEIVER_LIFE.write(frame, lives.peer.into());
            FLAGS.write(frame, if self.more { MORE_FLAG } else { 0 });
        }
        frame.extend_from_slice(self.payload);
        frame.resize(frame.len().max(MIN_FRAME_BYTES), 0);
    }
}
