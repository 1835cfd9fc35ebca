//! A pseudo-terminal that stands for the device's serial port.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use ttpgen_host::tools::console::make_raw;

use super::socket::{OwnName, make_way};

/// A longer line is cut to this, which leaves it too long to mean anything.
const LONGEST_LINE: usize = 32;
/// A pseudo-terminal ignores its rate.
const ANY_BAUD: u32 = 115_200;

pub(super) struct Terminal {
    master: File,
    line: String,
    after_return: bool,
    /// Held open, so that the terminal outlives each of its users.
    _slave: OwnedFd,
    _name: OwnName,
}

impl Terminal {
    /// Makes `path` a symbolic link to a new terminal.
    pub fn open(path: &Path) -> Result<Self> {
        let (master, slave, device) = make_pair().context("cannot make a pseudo-terminal")?;
        // A link that an earlier run left leads nowhere, or to this terminal, which has its number.
        make_way(path, |_| {
            let is_gone = |target: &Path| target.parent() == device.parent() && !target.exists();
            fs::read_link(path).is_ok_and(|target| target == device || is_gone(&target))
        })?;
        std::os::unix::fs::symlink(&device, path)
            .with_context(|| format!("cannot make {}", path.display()))?;
        Ok(Self {
            master,
            line: String::new(),
            after_return: false,
            _slave: slave,
            _name: OwnName::new(path),
        })
    }

    /// The next line that has been typed, which CR, LF or both have ended.
    pub fn line(&mut self) -> Option<String> {
        let mut byte = [0];
        while let Ok(1) = self.master.read(&mut byte) {
            let after_return = std::mem::replace(&mut self.after_return, byte == *b"\r");
            match byte[0] {
                b'\n' if after_return => {}
                b'\r' | b'\n' => return Some(std::mem::take(&mut self.line)),
                other if self.line.len() < LONGEST_LINE => self.line.push(other.into()),
                _ => {}
            }
        }
        None
    }

    pub fn answer(&mut self, line: &str) {
        // What nobody reads is lost, as on a serial port.
        let _ = self.master.write_all(format!("{line}\n").as_bytes());
    }

    pub fn handle(&self) -> BorrowedFd<'_> {
        self.master.as_fd()
    }
}

fn make_pair() -> Result<(File, OwnedFd, PathBuf)> {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
    pty::unlockpt(&master)?;
    rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK)?;
    let device = PathBuf::from(pty::ptsname(&master, Vec::new())?.into_string()?);
    let slave = rustix::fs::open(
        &device,
        OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
        Mode::empty(),
    )?;
    make_raw(&slave, ANY_BAUD)?;
    Ok((master.into(), slave, device))
}
