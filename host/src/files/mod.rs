//! Output files that never harm an input, and never appear half-written.

mod output;

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use output::Output;

/// Linux's own limit.
const MOST_SYMBOLIC_LINKS: usize = 40;

/// The start of an error about an input.
pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// The start of an error about an output.
pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Refuses two roles for one file, however it is spelt or linked.
pub fn ensure_distinct(files: &[(&str, Option<&Path>)]) -> Result<()> {
    let mut seen: Vec<(&str, Identity)> = Vec::new();
    for (role, path) in files.iter().filter_map(|&(role, path)| Some((role, path?))) {
        let Some(identity) = Identity::of(path) else {
            continue;
        };
        if let Some((other, _)) = seen.iter().find(|(_, earlier)| *earlier == identity) {
            bail!(
                "{} is both the {other} and the {role}\n  remedy: give the {role} another name",
                path.display()
            );
        }
        seen.push((role, identity));
    }
    Ok(())
}

/// Whether what is written to `path` joins standard output.
pub fn is_standard_output(path: &Path) -> bool {
    duplicate_if_at(io::stdout().as_fd(), path).is_some()
}

/// Opens a file without waiting for a pipe's writer. So read it only when it is ready.
pub(crate) fn open_input(path: &Path) -> Result<File> {
    match path == Path::new("/dev/stdin") {
        true => io::stdin().as_fd().try_clone_to_owned().map(File::from),
        false => File::options()
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(path),
    }
    .with_context(|| cannot_read(path))
}

/// A second handle on `stream`, if `path` names its file.
fn duplicate_if_at(stream: BorrowedFd, path: &Path) -> Option<File> {
    let stream = File::from(stream.try_clone_to_owned().ok()?);
    let (ours, named) = (stream.metadata().ok()?, fs::metadata(path).ok()?);
    ((ours.dev(), ours.ino()) == (named.dev(), named.ino())).then_some(stream)
}

/// Where symbolic links lead, even if nothing is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_SYMBOLIC_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = folder_of(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

#[derive(PartialEq)]
enum Identity {
    Existing { device: u64, inode: u64 },
    New(PathBuf),
}

impl Identity {
    /// `None` for what cannot be overwritten, such as `/dev/null`.
    fn of(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(file) => file.is_file().then(|| Self::Existing {
                device: file.dev(),
                inode: file.ino(),
            }),
            Err(_) => {
                let path = follow_links(path).ok()?;
                Some(Self::New(
                    folder_of(&path)
                        .canonicalize()
                        .ok()?
                        .join(path.file_name()?),
                ))
            }
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
