//! Records in software: packing them into a packet, and parsing one.

use std::fmt;

use super::record::{self as field, THIS_VERSION, WORD_BYTES};
use super::{Form, Kind};

/// The most data that one record carries.
pub const MAX_DATA_BYTES: usize = 1024;
/// The most that one Read asks for.
pub const MAX_READ_BYTES: usize = 1 << field::LAST.bits;
/// Bits in a tag.
pub const TAG_BITS: usize = field::TAG_LOW.bits + field::TAG_HIGH.bits;

/// A request or a response, with the fields of `docs/reference/wire-formats.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// What it is.
    pub kind: Kind,
    /// The size of its header. Packing drops the fields that this leaves out.
    pub form: Form,
    /// More records with this tag follow.
    pub more: bool,
    /// A `Status`, an `Atomic`, a `Reduction` and its `Element`, or flags.
    pub detail: u8,
    /// The initiator's number for the operation.
    pub tag: u32,
    /// The bytes to write or read, less one.
    pub last: u16,
    /// Of the first byte, at the target.
    pub address: u64,
    /// In a request, the key. In a response, the target's incarnation of the request's link.
    pub key: u32,
    /// The pages that the whole transfer has before that of the address.
    pub before: u32,
    /// Those that it has after it.
    pub after: u32,
    /// An atomic's operand or result, or an immediate.
    pub operand: u64,
    /// An atomic's comparand, or the bytes of the transfer that an immediate ends.
    pub second: u64,
    /// The data, without the zeros around it.
    pub data: Vec<u8>,
}

/// Why the rest of a packet cannot be parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// A header names this format, and not ours.
    Version(u8),
    /// The first header has only 8 bytes.
    ShortFirst,
    /// The packet ends inside a record.
    CutShort,
    /// A record has more than [`MAX_DATA_BYTES`].
    TooLong,
}

impl Record {
    /// A record with a header of this form, and 0 in all its other fields.
    pub const fn new(kind: Kind, form: Form) -> Self {
        Self {
            kind,
            form,
            more: false,
            detail: 0,
            tag: 0,
            last: 0,
            address: 0,
            key: 0,
            before: 0,
            after: 0,
            operand: 0,
            second: 0,
            data: Vec::new(),
        }
    }

    /// The same with this data, and `last` to match.
    pub fn carrying(self, data: &[u8]) -> Self {
        Self {
            last: data.len().wrapping_sub(1) as u16,
            data: data.to_vec(),
            ..self
        }
    }

    /// The bytes to write or read.
    pub const fn length(&self) -> usize {
        self.last as usize + 1
    }

    /// The zeros between the header and the data.
    const fn lead(&self) -> usize {
        self.address as usize % WORD_BYTES
    }

    fn header(&self) -> [u8; Form::Full.bytes()] {
        let mut header = [0; Form::Full.bytes()];
        for (field, value) in [
            (field::KIND, self.kind.code().into()),
            (field::MORE, self.more.into()),
            (field::DETAIL, self.detail.into()),
            (field::TAG_LOW, self.tag.into()),
            (field::FORM, self.form.code().into()),
            (field::LAST, self.last.into()),
            (field::ADDRESS_LOW, self.address),
            (field::VERSION, THIS_VERSION),
            (field::TAG_HIGH, (self.tag >> field::TAG_LOW.bits).into()),
            (field::KEY, self.key.into()),
            (field::ADDRESS_HIGH, self.address >> field::ADDRESS_LOW.bits),
            (field::BEFORE, self.before.into()),
            (field::AFTER, self.after.into()),
            (field::OPERAND, self.operand),
            (field::SECOND, self.second),
        ] {
            field.write(&mut header, value);
        }
        header
    }

    fn from_header(header: &[u8], form: Form) -> Self {
        let read = |field: super::BitField| field.read(header);
        Self {
            kind: Kind::ALL[read(field::KIND) as usize],
            form,
            more: read(field::MORE) != 0,
            detail: read(field::DETAIL) as u8,
            tag: (read(field::TAG_HIGH) << field::TAG_LOW.bits | read(field::TAG_LOW)) as u32,
            last: read(field::LAST) as u16,
            address: read(field::ADDRESS_HIGH) << field::ADDRESS_LOW.bits
                | read(field::ADDRESS_LOW),
            key: read(field::KEY) as u32,
            before: read(field::BEFORE) as u32,
            after: read(field::AFTER) as u32,
            operand: read(field::OPERAND),
            second: read(field::SECOND),
            data: Vec::new(),
        }
    }
}

/// The packet that has these records. No rule is checked, so a test can break any.
pub fn pack(records: &[Record]) -> Vec<u8> {
    let mut packet = Vec::new();
    for record in records {
        packet.extend_from_slice(&record.header()[..record.form.bytes()]);
        if !record.data.is_empty() {
            packet.resize(packet.len() + record.lead(), 0);
            packet.extend_from_slice(&record.data);
            packet.resize(packet.len().next_multiple_of(WORD_BYTES), 0);
        }
    }
    packet
}

/// The records of a packet. Those with 8 bytes of header have what they inherit.
pub fn parse(mut packet: &[u8]) -> Result<Vec<Record>, Flaw> {
    let (mut records, mut header) = (Vec::new(), [0; Form::Full.bytes()]);
    while !packet.is_empty() {
        let first_word = packet.get(..WORD_BYTES).ok_or(Flaw::CutShort)?;
        let form = Form::ALL[field::FORM.read(first_word) as usize];
        let given = packet.split_off(..form.bytes()).ok_or(Flaw::CutShort)?;
        if form != Form::Short {
            header.fill(0);
        } else if records.is_empty() {
            return Err(Flaw::ShortFirst);
        } else {
            for own in [field::BEFORE, field::AFTER, field::OPERAND, field::SECOND] {
                own.write(&mut header, 0);
            }
        }
        header[..given.len()].copy_from_slice(given);
        let (mut record, version) = (
            Record::from_header(&header, form),
            field::VERSION.read(&header),
        );
        if version != THIS_VERSION {
            return Err(Flaw::Version(version as u8));
        } else if record.kind.has_data() {
            if record.length() > MAX_DATA_BYTES {
                return Err(Flaw::TooLong);
            }
            let end = record.lead() + record.length();
            let words = packet.split_off(..end.next_multiple_of(WORD_BYTES));
            record.data = words.ok_or(Flaw::CutShort)?[record.lead()..end].to_vec();
        }
        records.push(record);
    }
    Ok(records)
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(it) => write!(f, "a record has version {it:#x}, not {THIS_VERSION:#x}"),
            Self::ShortFirst => write!(f, "a packet begins with a header of 8 bytes"),
            Self::CutShort => write!(f, "a packet ends inside a record"),
            Self::TooLong => write!(f, "a record has more than {MAX_DATA_BYTES} bytes of data"),
        }
    }
}

impl std::error::Error for Flaw {}

#[cfg(test)]
mod tests;
