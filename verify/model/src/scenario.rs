//! What one run of the model allows.

/// Who is at the two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ends {
    /// Both have `extensions` off.
    Plain,
    /// The second has.
    Mixed,
    /// The second is Tesla's Linux module.
    Module,
    /// Both have incarnations and nothing more, as a link with a host does.
    Extended,
    /// They have lazy ACKs too, as two cores do.
    Lazy,
    /// And tickets.
    Ticketed,
}

/// A defect planted in the ends, to show that the check would notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The ends are as the manual has them.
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
    /// An end that has lost a link which began on a ticket begins another at once.
    NoMourning,
    /// An opener sends its data again, however late its ticket is refused.
    NeverOverdue,
    /// A link is evicted whatever it holds, and is gone at once.
    RudeEviction,
    /// An ACK is sent before its payload is taken, even if there is no room.
    HastyAck,
}

/// How often each thing may still happen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Budget {
    /// Packets that each end's user sends.
    pub packets: [u8; 2],
    /// Frames lost, repeated or refused for lack of room, timers that run out too early, and tickets
    /// that are displaced.
    pub faults: u8,
    /// Frames, or copies of them, that others overtake for as long as they please.
    pub late: u8,
    /// Orderly closes.
    pub closes: u8,
    /// Entries that are wanted for another link.
    pub evictions: u8,
    /// Aborts and give-ups.
    pub aborts: u8,
    /// Resets of one end.
    pub resets: u8,
}

/// Two ends, and what may happen to them.
#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    /// Who they are.
    pub ends: Ends,
    /// What may happen.
    pub budget: Budget,
    /// What is wrong with them.
    pub flaw: Flaw,
    /// They begin with tickets from an earlier life.
    pub acquainted: bool,
    /// An end does all that it can by itself before anything else happens, as a core with an idle
    /// wire does. Only what a test can bring about on a core's ports happens.
    pub replayable: bool,
    /// The first incarnation after a reset.
    pub first_life: u8,
}

impl Scenario {
    /// Sound ends, which have tickets already if they keep any.
    pub fn new(ends: Ends, budget: Budget) -> Self {
        Self {
            ends,
            budget,
            flaw: Flaw::None,
            acquainted: ends == Ends::Ticketed,
            replayable: false,
            first_life: 0,
        }
    }

    /// Whether this end offers the extensions.
    pub fn has_extensions(&self, side: usize) -> bool {
        self.is_extended() || (side == 0 && self.ends != Ends::Plain)
    }

    /// Whether both do.
    pub fn is_extended(&self) -> bool {
        self.ends == Ends::Extended || self.is_lazy()
    }

    /// Whether both have lazy ACKs.
    pub fn is_lazy(&self) -> bool {
        matches!(self.ends, Ends::Lazy | Ends::Ticketed)
    }
}

macro_rules! setters {
    ($($field:ident),+) => {$(
        #[doc = concat!("The same, with so many `", stringify!($field), "`.")]
        pub fn $field(self, $field: u8) -> Self {
            Self { $field, ..self }
        }
    )+};
}

impl Budget {
    /// These packets on a perfect wire.
    pub fn packets(first: u8, second: u8) -> Self {
        Self {
            packets: [first, second],
            ..Self::default()
        }
    }

    setters!(faults, late, closes, evictions, aborts, resets);
}
