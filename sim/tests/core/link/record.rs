//! Every frame on a cable, kept for a test to study.

use ttpgen_spec::header::HEADER_BYTES;
use ttpgen_spec::link::FCS_BYTES;

use super::*;

/// Sequence numbers and credits consumed have 20 bits.
pub const MASK: u32 = (1 << 20) - 1;

/// Whether `a` comes before `b`, counting round.
pub fn precedes(a: u32, b: u32) -> bool {
    (1..=MASK / 2).contains(&(b.wrapping_sub(a) & MASK))
}

/// A frame as it was sent, and what the test's rule did to it.
pub struct Seen {
    pub from: usize,
    pub sent: Vec<u8>,
    /// What went on instead, if the rule changed it.
    pub changed: Option<Vec<u8>>,
    pub verdict: Verdict,
}

impl Seen {
    pub fn tag(&self) -> Tagged<'_> {
        Tagged::new(&self.sent).expect("the frame has a tag")
    }

    /// Its tag as it went on.
    pub fn tag_on_arrival(&self) -> Tagged<'_> {
        (self.changed.as_deref().and_then(Tagged::new)).unwrap_or(self.tag())
    }
}

/// The TTPoE frame in some bytes, with or without a tag.
pub fn transport(bytes: &[u8]) -> Option<Frame> {
    Tagged::new(bytes).map_or_else(|| Frame::parse(bytes), |tag| Frame::parse(&tag.inner()))
}

pub fn payload(bytes: &[u8]) -> Option<Frame> {
    transport(bytes).filter(|frame| frame.opcode == Opcode::Payload)
}

/// What a payload costs with credits of 32 bytes and no overhead.
pub fn cost(payload_bytes: usize) -> u32 {
    ((HEADER_BYTES + payload_bytes).max(64) + FCS_BYTES).div_ceil(32) as u32
}

/// A rule that gives a share of all frames a bad FCS.
pub fn spoiling(
    trial: &mut Trial,
    share: f64,
) -> impl FnMut(usize, &mut Vec<u8>) -> Verdict + use<> {
    let mut rng = trial.rng.fork();
    move |_, _| match rng.f64() < share {
        true => Verdict::Spoil,
        false => Verdict::Pass,
    }
}

/// A rule that spoils every frame of `core` that LLR covers.
pub fn spoiling_numbered(core: usize) -> impl FnMut(usize, &mut Vec<u8>) -> Verdict {
    move |from, bytes| match Tagged::new(bytes).and_then(Tagged::sequence) {
        Some(_) if from == core => Verdict::Spoil,
        _ => Verdict::Pass,
    }
}
