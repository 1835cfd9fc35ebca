//! Frames of the link layer's `framed` carrier, as the wire sees them.

use std::fmt;

use ttpgen_spec::link::framed::{self, BitField, TAG_BYTES, TAG_OFFSET};
use ttpgen_spec::link::{CC_UPDATE_BYTES, CC_UPDATE_SIGNATURE};

use crate::frame::Frame;

/// Where a CC_Update's signature, and then its counts, start in a frame with a tag.
const CC_SIGNATURE: BitField = BitField {
    name: "signature",
    offset: 8 * (TAG_OFFSET + TAG_BYTES),
    bits: 56,
};
const CC_COUNTS_OFFSET: usize = CC_SIGNATURE.offset + 64;
const CC_COUNT_BITS: usize = 20;

/// One of LLR's control messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    /// All up to this number has arrived.
    Ack,
    /// The same, and the next has not.
    Nack,
    /// This number comes next.
    Init,
    /// An INIT has arrived.
    InitEcho,
}

/// A frame with a tag.
#[derive(Clone, Copy, Debug)]
pub struct Tagged<'a>(&'a [u8]);

impl<'a> Tagged<'a> {
    /// `None` unless `bytes` have a tag.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let is_tagged = bytes.len() >= framed::CONTROL_FRAME_BYTES
            && framed::ETHER_TYPE.read(bytes) == framed::TAG_ETHER_TYPE;
        is_tagged.then_some(Self(bytes))
    }

    /// The value of a field.
    pub fn get(self, field: BitField) -> u32 {
        field.read(self.0) as u32
    }

    /// Whether a one-bit field is set.
    pub fn has(self, flag: BitField) -> bool {
        self.get(flag) != 0
    }

    /// Its sequence number, if LLR covers it.
    pub fn sequence(self) -> Option<u32> {
        (self.has(framed::SEQUENCED)).then(|| self.get(framed::SEQUENCE))
    }

    /// The LLR message that rides on it.
    pub fn message(self) -> Option<Message> {
        use Message::*;
        let code = self.get(framed::MESSAGE).checked_sub(1)?;
        [Ack, Nack, Init, InitEcho].get(code as usize).copied()
    }

    /// The credits consumed on one of the first sixteen VCs, if this is a CC_Update.
    pub fn consumed(self, vc: usize) -> Option<u32> {
        let is_update = self.0.len() >= TAG_BYTES + CC_UPDATE_BYTES
            && CC_SIGNATURE.read(self.0) == CC_UPDATE_SIGNATURE;
        is_update.then(|| {
            self.get(BitField {
                name: "consumed",
                offset: CC_COUNTS_OFFSET + CC_COUNT_BITS * vc,
                bits: CC_COUNT_BITS,
            })
        })
    }

    /// The frame without its tag.
    pub fn inner(self) -> Vec<u8> {
        [&self.0[..TAG_OFFSET], &self.0[TAG_OFFSET + TAG_BYTES..]].concat()
    }
}

impl fmt::Display for Tagged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use framed::*;
        let from = crate::frame::node_of(SOURCE.read(self.0));
        match Frame::parse(&self.inner()) {
            _ if self.has(CONTROL) => {
                write!(f, "{from:06x} hello")?;
                for flag in [HEARD, REBASED, LLR, CBFC, SHARED] {
                    if self.has(flag) {
                        write!(f, " {}", flag.name)?;
                    }
                }
            }
            Some(frame) => write!(f, "{frame}")?,
            None if self.consumed(0).is_none() => write!(f, "{from:06x} {} bytes", self.0.len())?,
            None => {
                let counts: Vec<_> = (0..3).filter_map(|vc| self.consumed(vc)).collect();
                write!(f, "{from:06x} CC_Update {counts:?}")?;
            }
        }
        if let Some(sequence) = self.sequence() {
            write!(f, "; number {sequence}")?;
        }
        if let Some(message) = self.message() {
            write!(f, "; {message:?} {}", self.get(MESSAGE_SEQUENCE))?;
        }
        if self.has(HAS_FREED) {
            let [a, b, c, d] = [FIRST_FREED_VC, FIRST_FREED, SECOND_FREED_VC, SECOND_FREED]
                .map(|field| self.get(field));
            write!(f, "; freed vc {a} {b}, vc {c} {d}")?;
        }
        Ok(())
    }
}
