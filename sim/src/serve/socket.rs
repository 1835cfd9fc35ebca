//! A Unix socket whose clients share one wire with the device, as on a hub.

use std::fs;
use std::io::ErrorKind;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ttpgen_host::carrier::{Batch, FrameStream};

use super::Outlet;

const MAX_CLIENTS: usize = 16;

/// A name that this process has made. It is removed at the end, unless it has become another's.
pub(super) struct OwnName {
    path: PathBuf,
    identity: Option<(u64, i64, i64)>,
}

impl OwnName {
    pub fn new(path: &Path) -> Self {
        let (path, identity) = (path.to_owned(), identity(path));
        Self { path, identity }
    }
}

/// An inode's number may be given out again at once, but not with the same time.
fn identity(path: &Path) -> Option<(u64, i64, i64)> {
    let file = fs::symlink_metadata(path).ok()?;
    Some((file.ino(), file.mtime(), file.mtime_nsec()))
}

impl Drop for OwnName {
    fn drop(&mut self) {
        if identity(&self.path) == self.identity {
            // What is left behind is stale, and the next run replaces it.
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Clears `path` if it holds something of this user's that `is_stale`, and refuses anything else.
pub(super) fn make_way(path: &Path, is_stale: impl FnOnce(fs::FileType) -> bool) -> Result<()> {
    let Ok(file) = fs::symlink_metadata(path) else {
        return Ok(());
    };
    ensure!(
        file.uid() == rustix::process::geteuid().as_raw() && is_stale(file.file_type()),
        "{} exists, and is in use or is not ttpgen's\n  remedy: choose another path, or stop the server that has it",
        path.display()
    );
    fs::remove_file(path).with_context(|| format!("cannot replace {}", path.display()))
}

pub(super) struct Hub {
    listener: UnixListener,
    clients: Vec<FrameStream>,
    /// A client has been turned away since the last was taken. It tries again and again.
    is_crowded: bool,
    warning: Option<String>,
    _name: OwnName,
}

impl Hub {
    pub fn open(path: &Path) -> Result<Self> {
        let is_deaf = || {
            UnixStream::connect(path)
                .is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused)
        };
        make_way(path, |kind| kind.is_socket() && is_deaf())?;
        let listener = UnixListener::bind(path)
            .with_context(|| format!("cannot listen at {}", path.display()))?;
        listener.set_nonblocking(true)?;
        Ok(Self {
            listener,
            clients: Vec::new(),
            is_crowded: false,
            warning: None,
            _name: OwnName::new(path),
        })
    }
}

impl Outlet for Hub {
    fn receive(&mut self, frames: &mut Batch) -> Result<()> {
        while let Ok((client, _)) = self.listener.accept() {
            if self.clients.len() < MAX_CLIENTS {
                self.clients.push(FrameStream::new(client)?);
                self.is_crowded = false;
            } else if !std::mem::replace(&mut self.is_crowded, true) {
                self.warning = Some(format!(
                    "a client was turned away: the socket already has {MAX_CLIENTS}"
                ));
            }
        }
        for index in (0..self.clients.len()).rev() {
            let earlier = frames.iter().count();
            let mut client = self.clients.swap_remove(index);
            let is_there = client.receive(frames).is_ok();
            (self.clients.iter_mut()).for_each(|other| other.send(frames.iter().skip(earlier)));
            self.clients.extend(is_there.then_some(client));
        }
        Ok(())
    }

    fn send(&mut self, frames: &Batch) {
        (self.clients.iter_mut()).for_each(|client| client.send(frames.iter()));
    }

    fn take_warning(&mut self) -> Option<String> {
        self.warning.take()
    }

    fn handles(&self) -> Vec<BorrowedFd<'_>> {
        (self
            .clients
            .iter()
            .map(AsFd::as_fd)
            .chain([self.listener.as_fd()]))
        .collect()
    }
}
