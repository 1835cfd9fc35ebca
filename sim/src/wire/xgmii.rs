//! Compares what one core sends on XGMII with what the other receives.

use std::collections::VecDeque;

const START: u8 = 0xfb;
const TERMINATE: u8 = 0xfd;
/// Starts one of Ultra Ethernet's control ordered sets.
const CONTROL_SET: u8 = 0x5c;
const PREAMBLE_BYTES: usize = 8;
const FCS_BYTES: usize = ttpgen_spec::link::FCS_BYTES;

/// One cycle of XGMII.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub data: u64,
    pub control: u8,
}

/// Control words that arrived well-formed, but not as they were sent. Nothing can tell a receiver so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forgeries {
    /// Control ordered sets sent, forged or not.
    pub sets_sent: u64,
    /// ACKs and NACKs.
    pub acks: u64,
    /// INITs and INIT_ECHOs.
    pub inits: u64,
    /// CF_Updates.
    pub credits: u64,
    /// Frames with a good FCS, and another sequence number or none.
    pub preambles: u64,
}

impl Word {
    fn is_set(self) -> bool {
        self.control == 1 && self.data as u8 == CONTROL_SET
    }
}

/// Gathers frames, from the start character to the FCS.
#[derive(Default)]
struct Gatherer(Option<Vec<u8>>);

impl Gatherer {
    fn take(&mut self, word: Word) -> Option<Vec<u8>> {
        let mut whole = None;
        for (lane, byte) in word.data.to_le_bytes().into_iter().enumerate() {
            match (word.control >> lane & 1 != 0, byte, &mut self.0) {
                (false, _, Some(frame)) => frame.push(byte),
                (true, START, _) => self.0 = Some(vec![START]),
                (true, TERMINATE, _) => whole = self.0.take(),
                _ => self.0 = None,
            }
        }
        whole.filter(|frame| frame.len() > PREAMBLE_BYTES + FCS_BYTES)
    }
}

/// Watches one direction.
#[derive(Default)]
pub(super) struct Watcher {
    pub sent: u64,
    pub damaged: u64,
    sender: Gatherer,
    receiver: Gatherer,
    /// What is under way, each with the cycle by which it must have arrived.
    frames: VecDeque<(u64, Vec<u8>)>,
    sets: VecDeque<(u64, u64)>,
}

impl Watcher {
    /// Returns the frame that this word ends, without preamble and FCS.
    pub fn send(&mut self, word: Word, deadline: u64, tally: &mut Forgeries) -> Option<Vec<u8>> {
        if word.is_set() {
            tally.sets_sent += 1;
            self.sets.push_back((deadline, word.data));
            return None;
        }
        let frame = self.sender.take(word)?;
        let bare = frame[PREAMBLE_BYTES..frame.len() - FCS_BYTES].to_vec();
        self.sent += 1;
        self.frames.push_back((deadline, frame));
        Some(bare)
    }

    pub fn receive(&mut self, word: Word, cycle: u64, tally: &mut Forgeries) {
        self.sets.pop_front_if(|(deadline, _)| *deadline < cycle);
        let overdue = self.frames.pop_front_if(|(deadline, _)| *deadline < cycle);
        self.damaged += u64::from(overdue.is_some());
        if word.is_set() {
            if self.sets.iter().all(|&(_, set)| set != word.data) {
                count_forged_set(word.data, tally);
            }
        } else if let Some(frame) = self.receiver.take(word) {
            let same =
                |(_, sent): &(u64, Vec<u8>)| sent[PREAMBLE_BYTES..] == frame[PREAMBLE_BYTES..];
            let found = self.frames.iter().position(same);
            if let Some((_, sent)) = found.and_then(|at| self.frames.remove(at)) {
                tally.preambles += u64::from(sent != frame && is_preamble(&frame));
                self.damaged += u64::from(sent != frame);
            }
        }
    }
}

fn is_preamble(frame: &[u8]) -> bool {
    let (number, rest) = (&frame[1..4], &frame[4..PREAMBLE_BYTES]);
    (number[0] & 0xf == 7 || number == [0x55; 3]) && rest == [0x55, 0x55, 0x55, 0xd5]
}

fn count_forged_set(set: u64, tally: &mut Forgeries) {
    match set.to_le_bytes() {
        [_, 1 | 2, .., 0, 0, 0] => tally.acks += 1,
        [_, 3 | 4, .., 0] => tally.inits += 1,
        [_, 0x10, .., last] if last & 0xf == 0 => tally.credits += 1,
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_changed_set_that_is_still_well_formed_is_a_forgery() {
        let set = |bytes| Word {
            data: u64::from_le_bytes(bytes),
            control: 1,
        };
        let ack = [0x5c, 1, 0x12, 0x34, 0x56, 0, 0, 0];
        for (byte, flip, forged) in [(3, 0, 0), (3, 4, 1), (1, 3, 1), (1, 8, 0), (6, 1, 0)] {
            let (mut watcher, mut tally) = (Watcher::default(), Forgeries::default());
            let mut arriving = ack;
            arriving[byte] ^= flip;
            watcher.send(set(ack), 10, &mut tally);
            watcher.receive(set(arriving), 5, &mut tally);
            assert_eq!((tally.sets_sent, tally.acks), (1, forged), "{arriving:x?}");
        }
    }
}
