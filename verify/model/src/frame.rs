//! What a frame says.

use std::fmt;

use ttpgen_spec::header::Opcode;

/// The first data ID of a peer whose OPEN_ACK has TxID 0 (D1).
const PLAIN_FIRST_ID: u32 = 2;

/// The fields of `docs/reference/wire-formats.md` that the protocol depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the fields have the manual's names")]
pub struct Frame {
    pub opcode: Opcode,
    pub tx_id: u32,
    pub rx_id: u32,
    pub marked: bool,
    pub sender_life: u8,
    pub receiver_life: u8,
    pub acks: bool,
    pub patient: bool,
    pub ticket: bool,
    /// Which of the sender's packets a payload carries.
    pub packet: u8,
}

impl Frame {
    /// A frame of plain TTPoE.
    pub fn plain(opcode: Opcode, tx_id: u32, rx_id: u32) -> Self {
        Self {
            opcode,
            tx_id,
            rx_id,
            marked: false,
            sender_life: 0,
            receiver_life: 0,
            acks: false,
            patient: false,
            ticket: false,
            packet: 0,
        }
    }

    /// What an end without the extensions sees of it.
    pub fn unmarked(self) -> Self {
        Self {
            packet: self.packet,
            ..Self::plain(self.opcode, self.tx_id, self.rx_id)
        }
    }

    /// The sender's last ID, as the frame has it.
    pub(crate) fn id(&self) -> u32 {
        match self.opcode {
            Opcode::OpenAck if self.tx_id == 0 => PLAIN_FIRST_ID - 1,
            Opcode::OpenAck | Opcode::Close => self.tx_id.wrapping_sub(1),
            _ => self.tx_id,
        }
    }

    /// The receiver's last ID that it acknowledges.
    pub(crate) fn acknowledged(&self) -> u32 {
        (self.rx_id).wrapping_sub((self.opcode == Opcode::Nack).into())
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({:x}, {:x})", self.opcode, self.tx_id, self.rx_id)?;
        if self.marked {
            write!(f, " {}/{}", self.sender_life, self.receiver_life)?;
        }
        let flags = [
            (self.acks, "acks"),
            (self.patient, "patient"),
            (self.ticket, "ticket"),
        ];
        (flags.iter().filter(|flag| flag.0)).try_for_each(|(_, name)| write!(f, " {name}"))
    }
}
