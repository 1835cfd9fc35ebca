//! The memory of a core that has `memory.enabled`: reads, writes and atomics.
//!
//! ```no_run
//! use ttpgen_host::memory::{Atomic, Change, MemoryError, RemoteMemory};
//! use ttpgen_host::{Endpoint, Settings, carrier::RawSocket};
//!
//! let address = 0x98ed_5c00_00fe;
//! let endpoint = Endpoint::start(RawSocket::open("eth0", address)?, address, Settings::default())?;
//! let board = RemoteMemory::new(&endpoint, 1).with_key(0x5eed);
//! board.write(0x100, b"hello")?;
//! let mut copy = [0; 5];
//! board.read(0x100, &mut copy)?;
//! match board.atomic(0x200, Change::new(Atomic::Add, 1)) {
//!     Ok(old) => println!("the counter held {old}"),
//!     Err(MemoryError::Refused { .. }) => println!("the counter is as it was"),
//!     Err(MemoryError::Unknown { .. }) => println!("it may have been counted, or not"),
//!     Err(other) => return Err(other),
//! }
//! # Ok::<(), MemoryError>(())
//! ```

mod error;
mod exchange;
mod links;
mod pending;

use std::io::{Read, Write};
use std::ops::Range;

use ttpgen_spec::header::MAX_PAYLOAD_BYTES;
use ttpgen_spec::memory::codec::Record;
use ttpgen_spec::memory::{ADDRESS_BITS, Form, Kind, PAGE_BITS};
pub use ttpgen_spec::memory::{Atomic, MAX_TRANSFER_BYTES};

use crate::Endpoint;
pub use error::MemoryError;
use links::Links;

/// What fills a packet, in whole words.
const WRITE_BYTES: u64 = (MAX_PAYLOAD_BYTES - Form::Long.bytes()) as u64;
/// A target serves one request at a time, so others wait behind this much.
const READ_BYTES: u64 = 16 * 1024;

/// A peer's memory, as one key shows it.
///
/// Each call waits for its outcome, and nothing is retried. Calls on one endpoint take turns, and
/// drop whatever else arrives on their two VCs.
#[derive(Clone, Copy)]
pub struct RemoteMemory<'a> {
    links: Links<'a>,
    key: u32,
}

/// What an atomic does to a little-endian number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// How the number and the operand combine.
    pub operation: Atomic,
    /// The number's size: 4 or 8. With 4, only the low halves of the two below count.
    pub bytes: u8,
    /// The other number.
    pub operand: u64,
    /// What [`Atomic::CompareSwap`] expects to find.
    pub comparand: u64,
}

impl Change {
    /// An operation on 8 bytes, with a comparand of 0.
    pub const fn new(operation: Atomic, operand: u64) -> Self {
        Self {
            operation,
            bytes: 8,
            operand,
            comparand: 0,
        }
    }
}

impl<'a> RemoteMemory<'a> {
    /// The memory of `node`, with key 0, requests on VC 0 and responses on VC 1.
    pub fn new(endpoint: &'a Endpoint, node: u32) -> Self {
        let links = Links {
            endpoint,
            node,
            vcs: [0, 1],
        };
        Self { links, key: 0 }
    }

    /// The same, with the key of another region.
    pub fn with_key(self, key: u32) -> Self {
        Self { key, ..self }
    }

    /// The same, for a core with another `memory.request_vc` and `memory.response_vc`.
    pub fn on_vcs(mut self, request: u8, response: u8) -> Self {
        self.links.vcs = [request, response];
        self
    }

    /// Fills `buffer` from `address` on.
    pub fn read(&self, address: u64, buffer: &mut [u8]) -> Result<(), MemoryError> {
        self.read_to(address, buffer.len() as u64, buffer)
    }

    /// Stores `data` from `address` on, and waits until the peer's memory has taken it.
    pub fn write(&self, address: u64, data: &[u8]) -> Result<(), MemoryError> {
        self.write_from(address, data.len() as u64, data)
    }

    /// As [`Self::read`], but gives `sink` the bytes as they come.
    pub fn read_to(
        &self,
        address: u64,
        bytes: u64,
        mut sink: impl Write,
    ) -> Result<(), MemoryError> {
        let whole = span(address, bytes)?;
        let ask = |part| Ok(self.request(Kind::Read, &part, &whole));
        let requests = parts(&whole, READ_BYTES).map(ask);
        exchange::run(self.links, requests, |piece| sink.write_all(&piece.data))
    }

    /// As [`Self::write`], but takes the bytes from `source` as they are needed.
    pub fn write_from(
        &self,
        address: u64,
        bytes: u64,
        mut source: impl Read,
    ) -> Result<(), MemoryError> {
        let whole = span(address, bytes)?;
        let requests = parts(&whole, WRITE_BYTES).map(|part| {
            let mut request = self.request(Kind::Write, &part, &whole);
            request.data.resize(request.length(), 0);
            source.read_exact(&mut request.data).map(|()| request)
        });
        exchange::run(self.links, requests, |_| Ok(()))
    }

    /// Changes the number at `address`, which must be aligned to it, and returns what it was.
    pub fn atomic(&self, address: u64, change: Change) -> Result<u64, MemoryError> {
        let Change { bytes, .. } = change;
        if ![4, 8].contains(&bytes) {
            return Err(MemoryError::Invalid(format!(
                "an atomic has 4 or 8 bytes, not {bytes}"
            )));
        } else if !address.is_multiple_of(bytes.into()) {
            return Err(MemoryError::Invalid(format!(
                "an atomic on {bytes} bytes cannot be at {address:#x}\n  remedy: use an address that {bytes} divides"
            )));
        }
        let (number, mut found) = (span(address, bytes.into())?, 0);
        let request = Record {
            form: Form::Full,
            detail: change.operation.code(),
            operand: change.operand,
            second: change.comparand,
            ..self.request(Kind::Atomic, &number, &number)
        };
        exchange::run(self.links, [Ok(request)].into_iter(), |answer| {
            found = answer.operand;
            Ok(())
        })?;
        Ok(found)
    }

    /// Each request names the pages of its whole transfer, so that all are refused or none.
    fn request(&self, kind: Kind, part: &Range<u64>, whole: &Range<u64>) -> Record {
        let page = |address: u64| address >> PAGE_BITS;
        Record {
            key: self.key,
            address: part.start,
            last: (part.end - part.start - 1) as u16,
            before: (page(part.start) - page(whole.start)) as u32,
            after: (page(whole.end - 1) - page(part.start)) as u32,
            ..Record::new(kind, Form::Long)
        }
    }
}

fn span(address: u64, bytes: u64) -> Result<Range<u64>, MemoryError> {
    let end = address.saturating_add(bytes);
    let rule = if bytes > MAX_TRANSFER_BYTES {
        format!("a transfer has at most 2 GiB, not {bytes} bytes\n  remedy: move it in parts")
    } else if end > 1 << ADDRESS_BITS {
        format!("{bytes} bytes at {address:#x} pass the end of the {ADDRESS_BITS}-bit addresses")
    } else {
        return Ok(address..end);
    };
    Err(MemoryError::Invalid(rule))
}

/// Cuts a transfer at the multiples of `step`.
fn parts(whole: &Range<u64>, step: u64) -> impl Iterator<Item = Range<u64>> {
    let from = move |start: u64| {
        (start < whole.end).then(|| start..whole.end.min((start + 1).next_multiple_of(step)))
    };
    std::iter::successors(from(whole.start), move |part| from(part.end))
}
