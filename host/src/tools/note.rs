//! The short packets with which the commands agree on what follows.
//!
//! A note is `ttpgen`, a version byte, a kind, a tag of 8 bytes, and text. The tag is random for each
//! run, so that nothing which an echo still holds from an earlier run can pass for an answer.

const MAGIC: &[u8] = b"ttpgen\x01";
/// A note without text. No core cuts a packet this short.
pub const NOTE_BYTES: usize = MAGIC.len() + 1 + 8;
const LONGEST_TEXT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Asks for nothing but to be returned.
    Ping,
    /// A file follows, to be stored or returned.
    OfferFile,
    /// A file follows, and must be returned.
    OfferEcho,
    /// Filler follows.
    OfferFiller,
    Accepted,
    /// The text says why.
    Refused,
    /// The file is whole, and in its place.
    Stored,
}

const KINDS: [Kind; 7] = {
    use Kind::*;
    [
        Ping,
        OfferFile,
        OfferEcho,
        OfferFiller,
        Accepted,
        Refused,
        Stored,
    ]
};

#[derive(Clone, Debug)]
pub struct Note {
    pub kind: Kind,
    pub tag: u64,
    pub text: String,
}

impl Kind {
    pub fn is_offer(self) -> bool {
        matches!(self, Self::OfferFile | Self::OfferEcho | Self::OfferFiller)
    }

    pub fn packet(self, tag: u64, text: &str) -> Vec<u8> {
        let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
        [MAGIC, &[self as u8], &tag.to_be_bytes(), text.as_bytes()].concat()
    }
}

impl Note {
    pub fn parse(packet: &[u8]) -> Option<Self> {
        let (&kind, rest) = packet.strip_prefix(MAGIC)?.split_first()?;
        let (tag, text) = rest.split_first_chunk()?;
        Some(Self {
            kind: *KINDS.get(usize::from(kind))?,
            tag: u64::from_be_bytes(*tag),
            // It may be shown on a terminal.
            text: String::from_utf8_lossy(text).replace(char::is_control, " "),
        })
    }
}
