//! Frames for core 0 that it must survive.

use fastrand::Rng;
use ttpgen_sim::frame::Extension;
use ttpgen_spec::header::*;

use crate::support::Frame;

const CORE: u32 = 1;
/// The far end of the healthy link.
const PEER: u32 = 2;
/// Its links begin first, so their incarnations are below this at both ends.
const FIRST_LIVES: u16 = 4;

pub struct Junk {
    pub rng: Rng,
    pub vcs: u8,
}

impl Junk {
    /// A frame, and whether its FCS is bad.
    pub fn next(&mut self) -> (Vec<u8>, bool) {
        match self.rng.u8(..10) {
            0..4 => self.malformed(),
            4..7 => (self.of_another_life(), false),
            _ => (self.of_a_stranger(), false),
        }
    }

    /// Any opcode, with IDs that a link may well be at.
    fn frame(&mut self, from: u32) -> Frame {
        let rng = &mut self.rng;
        let opcode = Opcode::from_code(rng.u8(..=10)).unwrap();
        let mut id = || match rng.u8(..4) {
            0 => rng.u32(..),
            1 => rng.u32(..4).wrapping_sub(2),
            2 => rng.u32(..8),
            _ => rng.u32(..1 << 16),
        };
        let (tx_id, rx_id) = (id(), id());
        let length = match opcode {
            Opcode::Payload if rng.u8(..32) == 0 => rng.usize(1..=MAX_PAYLOAD_BYTES),
            Opcode::Payload => rng.usize(1..=8),
            _ => 0,
        };
        let frame = Frame::new(opcode, from, CORE, rng.u8(..self.vcs));
        frame.tx(tx_id).rx(rx_id).payload(vec![rng.u8(..); length])
    }

    fn with_any_flags(&mut self, frame: &Frame) -> Vec<u8> {
        let mut bytes = frame.to_bytes();
        if frame.extension.is_some() {
            FLAGS.write(&mut bytes, self.rng.u8(..).into());
            FEATURES.write(
                &mut bytes,
                u64::from(self.rng.u8(..)) | FEATURE_INCARNATIONS,
            );
        }
        bytes
    }

    /// From the healthy peer, often in its present life, and with one thing wrong.
    fn malformed(&mut self) -> (Vec<u8>, bool) {
        let lives = [(); 2].map(|()| self.rng.u16(..FIRST_LIVES));
        let frame = self.frame(PEER).lives(lives[0], lives[1]);
        let (mut bytes, rng) = (frame.to_bytes(), &mut self.rng);
        let mut flip = |field: Field, bit: u32| {
            let value = field.read(&bytes);
            field.write(&mut bytes, value ^ 1 << bit);
        };
        match rng.u8(..100) {
            0..15 => return (bytes, true),
            15..25 => flip(DESTINATION, rng.u32(..48)),
            25..30 => flip(SOURCE, rng.u32(24..48)),
            30..35 => flip(ETHER_TYPE, rng.u32(..16)),
            35..40 => flip(GATEWAY, 7),
            40..55 => OPCODE.write(&mut bytes, rng.u64(11..64)),
            55..65 => VC.write(&mut bytes, rng.u64(self.vcs.into()..256)),
            65..70 => LENGTH.write(&mut bytes, rng.u64(..EMPTY_LENGTH)),
            70..80 => {
                let longest = EMPTY_LENGTH + (bytes.len() - HEADER_BYTES) as u64;
                let most = if rng.bool() { longest + 8 } else { 0xFFFF };
                LENGTH.write(&mut bytes, rng.u64(longest + 1..=most));
            }
            80..92 => bytes.truncate(rng.usize(1..HEADER_BYTES)),
            92 => bytes.resize(MAX_FRAME_BYTES + rng.usize(1..64), 0),
            _ => rng.fill(&mut bytes),
        }
        (bytes, false)
    }

    /// Well formed and from the healthy peer, but at most one incarnation is right.
    fn of_another_life(&mut self) -> Vec<u8> {
        let mut frame = self.frame(PEER);
        let mut lives = [self.rng.u16(..FIRST_LIVES), self.rng.u16(FIRST_LIVES..)];
        self.rng.shuffle(&mut lives);
        // Three plain OPENs in a row are how a plain peer says that it has restarted (H2).
        if frame.opcode == Opcode::Open || self.rng.u8(..4) != 0 {
            frame = frame.lives(lives[0], lives[1]);
        }
        self.with_any_flags(&frame)
    }

    /// From one of a few nodes, whose links come and go as these frames happen to have it.
    fn of_a_stranger(&mut self) -> Vec<u8> {
        let node = 0x100 + self.rng.u32(..12);
        let mut frame = self.frame(node);
        frame.extension = (self.rng.u8(..3) == 0).then(|| Extension {
            sender_life: self.rng.u16(..2),
            receiver_life: self.rng.u16(..64),
            more: false,
        });
        self.with_any_flags(&frame)
    }

    /// From a node that will never be heard of again.
    pub fn open(&mut self) -> Vec<u8> {
        let rng = &mut self.rng;
        let frame = Frame::new(
            Opcode::Open,
            rng.u32(0x100..1 << 24),
            CORE,
            rng.u8(..self.vcs),
        )
        .tx(rng.u32(..));
        if rng.bool() {
            frame.lives(rng.u16(..), 0)
        } else {
            frame
        }
        .to_bytes()
    }
}
