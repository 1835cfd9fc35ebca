//! Holds the bytes that the FPGA sends to Ethernet's framing.

use super::{GAP_BYTES, MIN_FRAME_BYTES, PREAMBLE};

/// A frame without its FCS, or what was wrong with it.
pub type Verdict = Result<Vec<u8>, &'static str>;

pub struct Deframer {
    burst: Vec<u8>,
    flaw: Option<&'static str>,
    gap: usize,
}

impl Deframer {
    pub fn new() -> Self {
        Self {
            burst: Vec::new(),
            flaw: None,
            gap: GAP_BYTES,
        }
    }

    /// A byte with TX_EN.
    pub fn take(&mut self, byte: u8, error: bool) {
        if self.burst.is_empty() && self.gap < GAP_BYTES {
            self.flaw = Some("a short gap before it");
        }
        if error {
            self.flaw = Some("TX_ER");
        }
        self.burst.push(byte);
        self.gap = 0;
    }

    /// A byte without, which may end a frame.
    pub fn pause(&mut self) -> Option<Verdict> {
        self.gap += 1;
        (!self.burst.is_empty()).then(|| {
            let burst = std::mem::take(&mut self.burst);
            self.flaw.take().map_or_else(|| frame_in(&burst), Err)
        })
    }
}

fn frame_in(burst: &[u8]) -> Verdict {
    let rest = burst.strip_prefix(&PREAMBLE).ok_or("a wrong preamble")?;
    match rest.split_last_chunk() {
        Some((frame, &fcs)) if frame.len() >= MIN_FRAME_BYTES => {
            let sound = crc32fast::hash(frame) == u32::from_le_bytes(fcs);
            sound.then(|| frame.to_vec()).ok_or("a wrong FCS")
        }
        _ => Err("too few bytes"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Burst;

    /// What becomes of a damaged frame, and of a sound one after it.
    fn verdicts(damage: fn(&mut Burst)) -> Vec<Result<usize, &'static str>> {
        let mut bursts = [Burst::of(&[1; 60]), Burst::of(&[2; 61])];
        damage(&mut bursts[0]);
        let (mut deframer, mut verdicts) = (Deframer::new(), Vec::new());
        for burst in bursts {
            for (place, &byte) in burst.bytes.iter().enumerate() {
                deframer.take(byte, burst.error_at == Some(place));
            }
            verdicts.extend((0..burst.gap).filter_map(|_| deframer.pause()));
        }
        let length = |verdict: Verdict| verdict.map(|frame| frame.len());
        verdicts.into_iter().map(length).collect()
    }

    #[test]
    fn each_flaw_is_named() {
        assert_eq!(verdicts(|_| {}), [Ok(60), Ok(61)]);
        assert_eq!(verdicts(|b| b.gap = 11)[1], Err("a short gap before it"));
        let flawed = |flaw| [Err(flaw), Ok(61)];
        assert_eq!(verdicts(|b| b.bytes[6] = 0), flawed("a wrong preamble"));
        assert_eq!(verdicts(|b| b.bytes[9] = 0), flawed("a wrong FCS"));
        assert_eq!(verdicts(|b| b.error_at = Some(9)), flawed("TX_ER"));
        let runt = verdicts(|b| *b = Burst::of(&[1; 59]));
        assert_eq!(runt, flawed("too few bytes"));
    }
}
