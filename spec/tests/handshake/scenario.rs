//! What one run of the model allows.

/// A defect planted in the ends, to show that the check would notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    None,
    /// A frame need not name the receiver's incarnation.
    NoEchoCheck,
    /// An end is not silent after a reset, nor deaf to handshakes.
    NoSilence,
    /// An end takes handshakes as soon as its silence is over.
    NoSecondPeriod,
    /// An OPEN_ACK is sent only once.
    NoOpenAckRepeat,
    /// A plain OPEN is taken straight after an abort.
    NoPause,
    /// On a plain link, a round trip may outlast the silence.
    SlowAnswers,
    /// A link that dies reports none of its packets.
    NoReport,
}

/// How often each thing may still happen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Budget {
    /// Packets that each end's user sends.
    pub packets: [u8; 2],
    /// Frames lost, repeated or refused for lack of room, and timers that run out too early.
    pub faults: u8,
    /// Frames, or copies of them, that others overtake for as long as they please.
    pub late: u8,
    /// Orderly closes and evictions.
    pub closes: u8,
    /// Aborts and give-ups.
    pub aborts: u8,
    pub resets: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    /// Whether each end offers the extensions.
    pub extensions: [bool; 2],
    pub budget: Budget,
    pub flaw: Flaw,
}

impl Scenario {
    pub fn is_extended(&self) -> bool {
        self.extensions == [true; 2]
    }
}

impl Budget {
    /// These packets on a perfect wire.
    pub fn packets(first: u8, second: u8) -> Self {
        Self {
            packets: [first, second],
            ..Self::default()
        }
    }

    pub fn faults(self, faults: u8) -> Self {
        Self { faults, ..self }
    }

    pub fn late(self, late: u8) -> Self {
        Self { late, ..self }
    }

    pub fn closes(self, closes: u8) -> Self {
        Self { closes, ..self }
    }

    pub fn aborts(self, aborts: u8) -> Self {
        Self { aborts, ..self }
    }

    pub fn resets(self, resets: u8) -> Self {
        Self { resets, ..self }
    }
}
