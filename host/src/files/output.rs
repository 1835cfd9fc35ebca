//! An output: a draft that is renamed at the end, or a stream that is written directly.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tempfile::TempPath;

use super::{cannot_write, duplicate_if_at, folder_of, follow_links};
use crate::Error;

const GLANCE: Duration = Duration::from_millis(50);

/// A file that takes its name only when it is finished. A device, a pipe, and whatever is behind
/// standard output or error are written directly.
pub struct Output {
    writer: BufWriter<Sink>,
    draft: Option<TempPath>,
    path: PathBuf,
}

impl Output {
    /// Starts a draft beside `path`.
    pub fn create(path: &Path) -> Result<Self> {
        Self::stopping_on(path, Arc::default())
    }

    /// The same, but a wait for a pipe's reader fails once `stop` is raised.
    pub fn stopping_on(path: &Path, stop: Arc<AtomicBool>) -> Result<Self> {
        Self::open(path, stop).with_context(|| cannot_write(path))
    }

    fn open(path: &Path, stop: Arc<AtomicBool>) -> io::Result<Self> {
        let standard = duplicate_if_at(io::stdout().as_fd(), path)
            .or_else(|| duplicate_if_at(io::stderr().as_fd(), path));
        let (file, draft, path) = match (standard, fs::metadata(path).ok()) {
            (Some(stream), _) => (stream, None, path.to_owned()),
            (None, Some(existing)) if !existing.is_file() => {
                (open_stream(path, &existing, &stop)?, None, path.to_owned())
            }
            (None, existing) => {
                let path = follow_links(path)?;
                let (file, draft) = start_draft(&path, existing)?;
                (file, Some(draft), path)
            }
        };
        let may_stall = !file.metadata()?.is_file();
        Ok(Self {
            writer: BufWriter::new(Sink {
                file,
                may_stall,
                stop,
            }),
            draft,
            path,
        })
    }

    /// Appends to the draft.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer
            .write_all(bytes)
            .with_context(|| cannot_write(&self.path))
    }

    /// Puts the draft in the place of any file of its name.
    pub fn finish(mut self) -> Result<()> {
        self.writer
            .flush()
            .with_context(|| cannot_write(&self.path))?;
        let Some(draft) = self.draft else {
            return Ok(());
        };
        (self.writer.get_ref().file.sync_all())
            .and_then(|()| Ok(draft.persist(&self.path)?))
            .with_context(|| cannot_write(&self.path))?;
        // Some folders cannot be read or synchronised, and the file is in its place by now.
        let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

fn start_draft(path: &Path, replaced: Option<Metadata>) -> io::Result<(File, TempPath)> {
    let spelling = path.as_os_str().as_encoded_bytes();
    if !(path.file_name()).is_some_and(|name| spelling.ends_with(name.as_encoded_bytes())) {
        return Err(io::Error::other(
            "it names a folder\n  remedy: add a file's name",
        ));
    }
    // A missing folder is better explained by the system than by `tempfile`.
    fs::metadata(folder_of(path))?;
    let mode = Permissions::from_mode(replaced.as_ref().map_or(0o666, |old| old.mode() & 0o777));
    let draft = (tempfile::Builder::new()
        .prefix(".ttpgen-")
        .permissions(mode.clone()))
    .tempfile_in(folder_of(path))
    .map_err(|error| io::Error::from(error.kind()))?;
    if let Some(old) = replaced {
        // Only root may give a file away, and not every file system has owners or modes.
        let _ = fchown(&draft, None, Some(old.gid()));
        let _ = draft.as_file().set_permissions(mode);
        let _ = fchown(&draft, Some(old.uid()), None);
    }
    Ok(draft.into_parts())
}

/// A named pipe opens only once it has a reader.
fn open_stream(path: &Path, existing: &Metadata, stop: &AtomicBool) -> io::Result<File> {
    let is_pipe = existing.file_type().is_fifo();
    loop {
        match File::options()
            .write(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(path)
        {
            Err(cause) if is_pipe && cause.raw_os_error() == Some(libc::ENXIO) => go_on(stop)?,
            outcome => return outcome,
        }
        std::thread::sleep(GLANCE);
    }
}

fn go_on(stop: &AtomicBool) -> io::Result<()> {
    match stop.load(Ordering::Relaxed) {
        true => Err(io::Error::other(Error::Interrupted)),
        false => Ok(()),
    }
}

struct Sink {
    file: File,
    may_stall: bool,
    stop: Arc<AtomicBool>,
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.may_stall {
            return self.file.write(bytes);
        }
        let glance = Timespec::try_from(GLANCE).ok();
        loop {
            if poll(
                &mut [PollFd::new(&self.file, PollFlags::OUT)],
                glance.as_ref(),
            )? > 0
            {
                // Standard output may block, but a pipe that is ready has room for this much.
                match self.file.write(&bytes[..bytes.len().min(libc::PIPE_BUF)]) {
                    Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                    outcome => return outcome,
                }
            }
            go_on(&self.stop)?;
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
