//! What takes frames to the peers and back. A carrier may lose frames, as a wire does.

mod raw;
mod stream;
mod udp;

use std::io::ErrorKind;
use std::os::fd::BorrowedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::PathBuf;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use ttpgen_spec::node::{NODE_MASK, mac_text};

use crate::Error;
pub use raw::RawSocket;
#[doc(hidden)]
pub use raw::interface_request;
#[doc(hidden)]
pub use stream::FrameStream;
pub use stream::UnixSocket;
pub use udp::{UdpAddress, UdpSocket};

/// A way to the peers. Frames are Ethernet's, without an FCS. An error ends the endpoint.
pub trait Carrier: Send + 'static {
    /// Adds some of the frames that have arrived, without waiting.
    fn receive(&mut self, frames: &mut Batch) -> Result<(), Error>;

    /// Sends the frames, or drops those for which there is no room. It may wait a moment.
    fn send(&mut self, frames: &Batch) -> Result<(), Error>;

    /// What becomes readable when a frame arrives. Without one, the carrier is polled slowly.
    fn handle(&self) -> Option<BorrowedFd<'_>>;

    /// The highest node that it can reach.
    fn last_node(&self) -> u32 {
        NODE_MASK
    }
}

/// Frames, end to end in one buffer.
#[derive(Debug, Default)]
pub struct Batch {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Batch {
    /// Adds a frame.
    pub fn push(&mut self, frame: &[u8]) {
        self.bytes.extend_from_slice(frame);
        self.ends.push(self.bytes.len());
    }

    /// The frames, in order.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        (starts.zip(&self.ends)).map(|(start, &end)| &self.bytes[start..end])
    }

    /// Whether there is no frame.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Removes all frames, and keeps the memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }
}

/// Waits until a handle is readable, a signal comes or `timeout` is over. Says if it was the first.
#[doc(hidden)]
pub fn await_input<'a>(
    handles: impl IntoIterator<Item = BorrowedFd<'a>>,
    timeout: Duration,
) -> Result<bool, Error> {
    let watch = |handle| PollFd::from_borrowed_fd(handle, PollFlags::IN);
    let mut watched: Vec<_> = handles.into_iter().map(watch).collect();
    match poll(&mut watched, Timespec::try_from(timeout).ok().as_ref()) {
        Ok(ready) => Ok(ready > 0),
        Err(Errno::INTR) => Ok(false),
        Err(cause) => Err(Error::carrier("cannot wait for input", cause)),
    }
}

/// This program, for a remedy that gives it a privilege.
fn program() -> PathBuf {
    std::env::current_exe().unwrap_or_else(|_| "PROGRAM".into())
}

/// Keeps other programs on this machine from using an address on the same wire: each would deny the
/// other's links. The name is in Linux's abstract namespace, so it goes when its owner does.
fn claim(wire: &str, address: u64, place: &str) -> Result<Option<UnixDatagram>, Error> {
    let name = SocketAddr::from_abstract_name(format!("ttpgen/{wire}/{address:012x}"));
    match name.and_then(|name| UnixDatagram::bind_addr(&name)) {
        Err(cause) if cause.kind() == ErrorKind::AddrInUse => Err(Error::Carrier(format!(
            "another program is already {} on {place}\n  remedy: stop it, or choose another node with --node",
            mac_text(address)
        ))),
        claimed => Ok(claimed.ok()),
    }
}
