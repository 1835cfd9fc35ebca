//! This node's own memory: the port, and what the target and the initiator both do with it.

mod burster;
mod depositor;
mod fetcher;
mod port;
mod reader;
mod writer;

pub use depositor::{Depositor, JOBS};
pub use fetcher::Fetcher;
pub use port::MemoryPort;

use super::types::*;
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// Bursts that can be under way in each direction.
const BURSTS: usize = 32;

/// At most 1024 bytes in a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Extent {
    pub address: Place,
    pub last: Bits<10>,
    /// The client's own. It comes back with the beats of a read.
    pub mark: Bit,
}

/// A beat that has been read. It cannot wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Loaded<const W: usize> {
    pub valid: Bit,
    pub data: Bits<W>,
    pub mark: Bit,
    /// It ends its extent.
    pub last: Bit,
    /// It failed, or one before it in its extent did.
    pub fault: Bit,
}

/// How the write of an extent ended. It cannot wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Stored {
    pub valid: Bit,
    pub fault: Bit,
    /// As in `Chunk`.
    pub cut: Bit,
}

/// A client's end of the port for reads.
#[derive(LogicInterface, Default)]
#[join = "ReadPort"]
pub struct Reads<const W: usize> {
    pub extents: Source<Extent>,
    pub loaded: Signal<In, Loaded<W>>,
}

#[derive(LogicInterface, Default)]
pub struct ReadPort<const W: usize> {
    pub extents: Sink<Extent>,
    pub loaded: Signal<Out, Loaded<W>>,
}

/// A client's end of the port for writes. The chunks of an extent must not wait for the network.
#[derive(LogicInterface, Default)]
#[join = "WritePort"]
pub struct Writes<const W: usize, const K: usize> {
    pub extents: Source<Extent>,
    pub chunks: Source<Chunk<W, K>>,
    pub stored: Signal<In, Stored>,
}

#[derive(LogicInterface, Default)]
pub struct WritePort<const W: usize, const K: usize> {
    pub extents: Sink<Extent>,
    pub chunks: Sink<Chunk<W, K>>,
    pub stored: Signal<Out, Stored>,
}
