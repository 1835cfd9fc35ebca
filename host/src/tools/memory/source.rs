//! The bytes to write. Their number must be known first, since a transfer is allowed or refused whole.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Seek, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::SpooledTempFile;

use crate::Error;
use crate::carrier::await_input;
use crate::files::{cannot_read, open_input};
use crate::memory::MAX_TRANSFER_BYTES;

/// A copy stays in memory up to this size.
const SMALL_BYTES: usize = 1 << 20;
const BLOCK_BYTES: usize = 64 * 1024;
const GLANCE: Duration = Duration::from_millis(50);

/// The contents of `path` and their size. A pipe is copied first, and so is a small file: those
/// of the kernel give a wrong size.
pub fn open(path: &Path, stop: &AtomicBool) -> Result<(impl Read + use<>, u64)> {
    let (mut file, name) = (open_input(path)?, path.display());
    let about = file.metadata().with_context(|| cannot_read(path))?;
    ensure!(!about.is_dir(), "{name} is a folder\n  remedy: name a file");
    let (reader, bytes): (Box<dyn Read>, _) = if about.is_file() && about.len() > SMALL_BYTES as u64
    {
        let start = file.stream_position().with_context(|| cannot_read(path))?;
        (Box::new(file), about.len().saturating_sub(start))
    } else {
        let mut copy = copy(file, path, stop)?;
        let bytes = copy.stream_position()?;
        copy.rewind()?;
        (Box::new(copy), bytes)
    };
    ensure!(bytes > 0, "{name} is empty, so there is nothing to write");
    ensure!(
        bytes <= MAX_TRANSFER_BYTES,
        "{name} has more than 2 GiB, the most for one transfer\n  remedy: write it in parts"
    );
    Ok((BufReader::with_capacity(BLOCK_BYTES, reader), bytes))
}

/// Stops once there is too much.
fn copy(mut file: File, path: &Path, stop: &AtomicBool) -> Result<SpooledTempFile> {
    let (mut copy, mut block) = (SpooledTempFile::new(SMALL_BYTES), vec![0; BLOCK_BYTES]);
    let no_room = || {
        let (name, folder) = (path.display(), std::env::temp_dir());
        format!(
            "cannot keep a copy of {name} in {}, which TMPDIR can change",
            folder.display()
        )
    };
    while copy.stream_position()? <= MAX_TRANSFER_BYTES {
        let is_ready = await_input([file.as_fd()], GLANCE)?;
        // An interruption may also have ended the pipe's writer, and that is not the file's end.
        ensure!(!stop.load(Ordering::Relaxed), Error::Interrupted);
        if !is_ready {
            continue;
        }
        match file.read(&mut block) {
            Ok(0) => break,
            Ok(size) => copy.write_all(&block[..size]).with_context(no_room)?,
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
            Err(cause) => return Err(cause).with_context(|| cannot_read(path)),
        }
    }
    Ok(copy)
}
