//! A Unix socket in QEMU's stream format: each frame follows its length, in 4 big-endian bytes.

use std::fs::Metadata;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::path::{Path, PathBuf};

use super::{Batch, Carrier, claim};
use crate::Error;

const LENGTH_BYTES: usize = 4;
/// QEMU's own limit.
const LONGEST_FRAME: usize = 68 * 1024;
/// Frames are dropped while this much waits for a reader that has stalled.
const BACKLOG_BYTES: usize = 256 * 1024;

/// One connection, which never waits.
pub struct FrameStream {
    socket: UnixStream,
    input: Vec<u8>,
    filled: usize,
    backlog: Vec<u8>,
}

impl FrameStream {
    /// Takes over a connected socket.
    pub fn new(socket: UnixStream) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self {
            socket,
            input: vec![0; LENGTH_BYTES + LONGEST_FRAME],
            filled: 0,
            backlog: Vec::new(),
        })
    }

    /// Adds the frames that have arrived. After an error the connection is of no more use.
    pub fn receive(&mut self, frames: &mut Batch) -> io::Result<()> {
        match self.socket.read(&mut self.input[self.filled..]) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(bytes) => self.filled += bytes,
            Err(cause) => return unless_busy(cause),
        }
        let mut rest = &self.input[..self.filled];
        while let Some((length, after)) = rest.split_first_chunk::<LENGTH_BYTES>() {
            let length = u32::from_be_bytes(*length) as usize;
            if length > LONGEST_FRAME {
                return Err(ErrorKind::InvalidData.into());
            }
            let Some((frame, after)) = after.split_at_checked(length) else {
                break;
            };
            frames.push(frame);
            rest = after;
        }
        let used = self.filled - rest.len();
        self.input.copy_within(used..self.filled, 0);
        self.filled -= used;
        Ok(())
    }

    /// Sends the frames, and what is left from earlier calls. If the other end has gone, they are
    /// dropped: [`Self::receive`] says so, once it has given that end's last frames.
    pub fn send<'a>(&mut self, frames: impl IntoIterator<Item = &'a [u8]>) {
        for frame in frames {
            if self.backlog.len() < BACKLOG_BYTES {
                self.backlog.extend((frame.len() as u32).to_be_bytes());
                self.backlog.extend_from_slice(frame);
            }
        }
        if !self.backlog.is_empty() {
            let written = self.socket.write(&self.backlog);
            let gone = written.or_else(|cause| unless_busy(cause).map(|()| 0));
            self.backlog.drain(..gone.unwrap_or(self.backlog.len()));
        }
    }
}

impl AsFd for FrameStream {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

fn unless_busy(cause: io::Error) -> io::Result<()> {
    match cause.kind() {
        ErrorKind::WouldBlock | ErrorKind::Interrupted => Ok(()),
        _ => Err(cause),
    }
}

/// A client of `ttpgen sim serve --socket`, or of QEMU's `-netdev stream`. It needs no privilege.
///
/// If the server goes away, the cable is out until one listens there again.
pub struct UnixSocket {
    path: PathBuf,
    stream: Option<FrameStream>,
    address: u64,
    claim: Option<UnixDatagram>,
}

impl UnixSocket {
    /// Connects to the server at `path`, for an endpoint with this MAC address.
    pub fn connect(path: &Path, address: u64) -> Result<Self, Error> {
        let name = path.display();
        let (stream, file) = dial(path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => Error::Carrier(format!(
                "nothing listens at {name}\n  remedy: start `ttpgen sim serve --socket {name}`, and wait until it is ready"
            )),
            _ => Error::carrier(&format!("cannot connect to {name}"), cause),
        })?;
        let mut socket = Self {
            path: path.to_owned(),
            stream: None,
            address,
            claim: None,
        };
        socket.attach(stream, &file)?;
        Ok(socket)
    }

    /// Each server has a file of its own, so the address is claimed anew.
    fn attach(&mut self, stream: FrameStream, file: &Metadata) -> Result<(), Error> {
        let wire = format!("{}.{}", file.dev(), file.ino());
        // The new file may have the old one's number.
        drop(self.claim.take());
        self.claim = claim(&wire, self.address, &self.path.display().to_string())?;
        self.stream = Some(stream);
        Ok(())
    }
}

fn dial(path: &Path) -> io::Result<(FrameStream, Metadata)> {
    Ok((
        FrameStream::new(UnixStream::connect(path)?)?,
        path.metadata()?,
    ))
}

impl Carrier for UnixSocket {
    fn receive(&mut self, frames: &mut Batch) -> Result<(), Error> {
        match self.stream.as_mut().map(|stream| stream.receive(frames)) {
            Some(Ok(())) => {}
            Some(Err(cause)) if cause.kind() == ErrorKind::InvalidData => {
                let name = self.path.display();
                return Err(Error::Carrier(format!(
                    "the server at {name} does not speak QEMU's stream format"
                )));
            }
            Some(Err(_)) => self.stream = None,
            None => {
                if let Ok((stream, file)) = dial(&self.path) {
                    self.attach(stream, &file)?;
                }
            }
        }
        Ok(())
    }

    fn send(&mut self, frames: &Batch) -> Result<(), Error> {
        (self.stream.iter_mut()).for_each(|stream| stream.send(frames.iter()));
        Ok(())
    }

    fn handle(&self) -> Option<BorrowedFd<'_>> {
        self.stream.as_ref().map(AsFd::as_fd)
    }
}
