//! Output files that never harm an input, and never appear half-written.

use std::fs::{self, File, Permissions};
use std::io::{BufWriter, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempPath;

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
    let identity = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    identity(path).is_some_and(|file| Some(file) == identity(Path::new("/dev/stdout")))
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
            Err(_) => Some(Self::New(
                folder_of(path).canonicalize().ok()?.join(path.file_name()?),
            )),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// A file that takes its name only when it is finished. A device or a pipe is written directly.
pub struct Output {
    writer: BufWriter<File>,
    draft: Option<TempPath>,
    path: PathBuf,
}

impl Output {
    /// Starts a draft beside `path`.
    pub fn create(path: &Path) -> Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            let file = File::create(path).with_context(|| cannot_write(path))?;
            return Ok(Self {
                writer: BufWriter::new(file),
                draft: None,
                path: path.to_owned(),
            });
        }
        // Write through a symbolic link instead of replacing it.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let permissions = existing.map_or(Permissions::from_mode(0o666), |file| file.permissions());
        // A missing folder is better explained by the system than by `tempfile`.
        fs::metadata(folder_of(&path)).with_context(|| cannot_write(&path))?;
        let draft = (tempfile::Builder::new()
            .prefix(".ttpgen-")
            .permissions(permissions))
        .tempfile_in(folder_of(&path))
        .map_err(|error| std::io::Error::from(error.kind()))
        .with_context(|| cannot_write(&path))?;
        let (file, draft) = draft.into_parts();
        Ok(Self {
            writer: BufWriter::new(file),
            draft: Some(draft),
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
        (self.writer.get_ref().sync_data())
            .and_then(|()| Ok(draft.persist(&self.path)?))
            .with_context(|| cannot_write(&self.path))
    }
}
