//! Moves files to and from a peer's memory, and changes numbers there.

mod dump;
mod source;

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::files::{Output, cannot_read};
use crate::memory::{Atomic, Change, MemoryError, RemoteMemory};
use crate::{Counters, Endpoint};
use dump::Dump;

/// The most that a report holds.
const MOST_REPORTED_BYTES: u64 = 1 << 20;

/// A place in a peer's memory.
pub struct Place<'a> {
    /// This end.
    pub endpoint: &'a Endpoint,
    /// The peer.
    pub node: u32,
    /// Its memory.
    pub memory: RemoteMemory<'a>,
    /// The first byte.
    pub address: u64,
}

/// A transfer that has succeeded.
#[derive(Debug, Serialize)]
pub struct Moved {
    #[serde(skip)]
    verb: &'static str,
    node: u32,
    address: u64,
    bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    seconds: f64,
    megabits_per_second: f64,
    counters: Counters,
}

/// What an atomic found.
#[derive(Debug, Serialize)]
pub struct Found {
    node: u32,
    address: u64,
    bytes: u8,
    old: u64,
    old_signed: i64,
    /// Not every reader of JSON keeps 64 bits of a number.
    old_hex: String,
    /// Of a compare-and-swap: the operand was stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    swapped: Option<bool>,
}

impl Place<'_> {
    /// Writes the file at `path` here.
    pub fn write(&self, path: &Path) -> Result<Moved> {
        let (source, bytes) = source::open(path, &self.endpoint.stop_flag())?;
        let start = Instant::now();
        match self.memory.write_from(self.address, bytes, source) {
            Err(MemoryError::Stream(cause)) => Err(cause).with_context(|| {
                format!(
                    "{} to its end, so only a part is written",
                    cannot_read(path)
                )
            }),
            outcome => Ok(outcome?),
        }?;
        Ok(self.moved("Wrote", bytes, start))
    }

    /// Reads from here into the file at `path`.
    pub fn read(&self, bytes: u64, path: &Path) -> Result<Moved> {
        let (mut sink, start) = (self.sink(path)?, Instant::now());
        self.memory.read_to(self.address, bytes, &mut sink)?;
        let moved = self.moved("Read", bytes, start);
        sink.0.finish().map(|()| moved)
    }

    /// Reads from here into the report.
    pub fn quote(&self, bytes: u64) -> Result<Moved> {
        ensure!(
            bytes <= MOST_REPORTED_BYTES,
            "a report holds at most 1 MiB of data\n  remedy: name a file for it with -o"
        );
        let (mut data, start) = (Vec::new(), Instant::now());
        self.memory.read_to(self.address, bytes, &mut data)?;
        let moved = self.moved("Read", bytes, start);
        let data = Some(dump::hex(&data, ""));
        Ok(Moved { data, ..moved })
    }

    /// Reads from here, and prints a dump for as long as it has a reader.
    pub fn dump(&self, bytes: u64) -> Result<()> {
        let print = |mut sink: Sink| {
            let mut dump = Dump::new(&mut sink, self.address);
            self.memory.read_to(self.address, bytes, &mut dump)?;
            dump.flush()?;
            sink.0.finish()
        };
        let has_left = |error: &anyhow::Error| {
            let cause = error.root_cause().downcast_ref::<io::Error>();
            cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
        };
        match print(self.sink("/dev/stdout".as_ref())?) {
            Err(error) if has_left(&error) => Ok(()),
            outcome => outcome,
        }
    }

    /// Changes the number here.
    pub fn atomic(&self, change: Change) -> Result<Found> {
        let old = self.memory.atomic(self.address, change)?;
        let (digits, unused_bits) = (2 * usize::from(change.bytes), 64 - 8 * change.bytes);
        Ok(Found {
            node: self.node,
            address: self.address,
            bytes: change.bytes,
            old,
            old_signed: (old << unused_bits) as i64 >> unused_bits,
            old_hex: format!("0x{old:0digits$x}"),
            swapped: (change.operation == Atomic::CompareSwap).then_some(old == change.comparand),
        })
    }

    fn sink(&self, path: &Path) -> Result<Sink> {
        Output::stopping_on(path, self.endpoint.stop_flag()).map(Sink)
    }

    fn moved(&self, verb: &'static str, bytes: u64, start: Instant) -> Moved {
        let time = start.elapsed();
        Moved {
            verb,
            node: self.node,
            address: self.address,
            bytes,
            data: None,
            seconds: time.as_secs_f64(),
            megabits_per_second: super::megabits_per_second(bytes, time),
            counters: self.endpoint.counters(),
        }
    }
}

struct Sink(Output);

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    /// The output is flushed when it is finished.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Display for Moved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.bytes == 1 { "" } else { "s" };
        write!(
            f,
            "{} {} byte{plural} at {:#x} of node {:06x} in {:.3} s",
            self.verb, self.bytes, self.address, self.node, self.seconds
        )?;
        if self.megabits_per_second >= 0.1 {
            write!(f, ", {:.1} Mb/s", self.megabits_per_second)?;
        }
        write!(f, ".")
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "It held {} ({}", self.old, self.old_hex)?;
        if self.old_signed < 0 {
            write!(f, ", or {}", self.old_signed)?;
        }
        match self.swapped {
            None => write!(f, ")."),
            Some(true) => write!(f, "), and is swapped."),
            Some(false) => write!(f, "), and is left unchanged."),
        }
    }
}
