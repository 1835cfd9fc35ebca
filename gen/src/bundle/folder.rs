//! Writes a set of files into a folder: all of them or none, and never over someone else's.
//!
//! A manifest records the digest of each file written. Only a file that still matches it is ours
//! to replace or remove.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const MANIFEST: &str = ".ttpgen-manifest";
const STAGING_PREFIX: &str = ".ttpgen-staging-";
/// The most files that an error lists.
const LISTED: usize = 8;

/// Text files, by their path relative to a folder.
pub type Files = BTreeMap<String, String>;

/// What to do about a file that is in the way, and is not as ttpgen wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InTheWay {
    /// Fail, and change nothing.
    Refuse,
    /// Replace it.
    Overwrite,
}

/// What became of the files that an earlier run wrote and this one has no use for.
#[derive(Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leftovers {
    /// Those removed.
    pub removed: Vec<String>,
    /// Those kept, because they have been edited.
    pub kept: Vec<String>,
}

/// Makes `dir` hold `files`. A file whose text is right already keeps its modification time.
pub fn write_folder(dir: &Path, files: &Files, in_the_way: InTheWay) -> Result<Leftovers> {
    let cannot_write = || format!("cannot write to {}", dir.display());
    let manifest: String = (files.iter())
        .map(|(path, text)| format!("{}  {path}\n", digest(text.as_bytes())))
        .collect();
    let mut wanted: Vec<(&str, &str)> = (files.iter())
        .map(|(path, text)| (path.as_str(), text.as_str()))
        .collect();

    if dir.symlink_metadata().is_err() {
        wanted.push((MANIFEST, &manifest));
        create(dir, &wanted).with_context(cannot_write)?;
        return Ok(Leftovers::default());
    }
    ensure!(
        dir.is_dir(),
        "{} is not a folder\n  remedy: name a folder, or a path that does not exist yet",
        dir.display()
    );
    // Keeps two runs apart, on the file systems that can lock a folder.
    let _lock = File::open(dir).inspect(|folder| drop(folder.lock()));

    let recorded = read_manifest(dir).with_context(cannot_write)?;
    let is_ours =
        |path: &str| digest_at(&dir.join(path)).is_some_and(|now| recorded.get(path) == Some(&now));
    let exists = |path: &str| dir.join(path).symlink_metadata().is_ok();

    wanted.retain(|(path, text)| digest_at(&dir.join(path)) != Some(digest(text.as_bytes())));
    let blocking: Vec<_> = (wanted.iter().map(|&(path, _)| path))
        .filter(|path| exists(path) && !is_ours(path))
        .filter(|path| in_the_way == InTheWay::Refuse || dir.join(path).is_dir())
        .collect();
    ensure!(blocking.is_empty(), refusal(dir, &blocking, &recorded));

    let (removed, kept): (Vec<_>, _) = (recorded.keys())
        .filter(|&path| !files.contains_key(path) && exists(path))
        .cloned()
        .partition(|path| is_ours(path));
    // Last, so that a run that is killed can be run again.
    wanted.push((MANIFEST, &manifest));
    update(dir, &wanted, &removed).with_context(cannot_write)?;
    Ok(Leftovers { removed, kept })
}

/// Line endings do not count, because git may convert them.
fn digest(bytes: &[u8]) -> String {
    let mut hasher = Sha256::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => hasher.update([text, b"\n"].concat()),
            None => hasher.update(line),
        }
    }
    hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The digest of a plain file. A link is never ours, wherever it leads.
fn digest_at(path: &Path) -> Option<String> {
    let is_file = path.symlink_metadata().ok()?.is_file();
    Some(digest(&is_file.then(|| fs::read(path))?.ok()?))
}

/// Digests by path. A line that is damaged, or leads out of the folder, claims nothing.
fn read_manifest(dir: &Path) -> Result<BTreeMap<String, String>> {
    let bytes = match fs::read(dir.join(MANIFEST)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        result => result.with_context(|| format!("cannot read {MANIFEST}"))?,
    };
    let is_inside = |path: &str| {
        Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
    };
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .filter_map(|line| line.split_once("  "))
        .filter(|(_, path)| is_inside(path))
        .map(|(digest, path)| (path.to_owned(), digest.to_owned()))
        .collect())
}

fn refusal(dir: &Path, blocking: &[&str], recorded: &BTreeMap<String, String>) -> String {
    let mut text = format!(
        "nothing was written, because files in {} would be lost",
        dir.display()
    );
    for &path in blocking.iter().take(LISTED) {
        let why = match recorded.contains_key(path) {
            _ if dir.join(path).is_dir() => "is a folder",
            true => "has been edited",
            false => "is not from ttpgen",
        };
        text += &format!("\n  {path} {why}");
    }
    if blocking.len() > LISTED {
        text += &format!("\n  and {} more", blocking.len() - LISTED);
    }
    text + "\n  remedy: move them away, or name another folder; `generate` can also overwrite them, with --force"
}

fn fill(dir: &Path, files: &[(&str, &str)]) -> io::Result<()> {
    for (path, text) in files {
        let path = dir.join(path);
        make_parent(&path)?;
        fs::write(path, text)?;
    }
    Ok(())
}

fn make_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent).map(|()| parent)
}

/// Builds the folder beside its place, and renames it into being.
fn create(dir: &Path, files: &[(&str, &str)]) -> io::Result<()> {
    let dir: PathBuf = std::path::absolute(dir)?.components().collect();
    let staging = tempfile::TempDir::with_prefix_in(STAGING_PREFIX, make_parent(&dir)?)?;
    // One level down, because a temporary folder is closed to other users.
    let new = staging.path().join("new");
    fill(&new, files)?;
    fs::rename(new, dir)
}

/// Writes everything aside first, then swaps it in by renames, which a failure takes back.
fn update(dir: &Path, files: &[(&str, &str)], stale: &[String]) -> Result<()> {
    let staging = tempfile::TempDir::with_prefix_in(STAGING_PREFIX, dir)?;
    let (new, old) = (staging.path().join("new"), staging.path().join("old"));
    fill(&new, files)?;

    let mut moves: Vec<_> = stale
        .iter()
        .map(|path| (dir.join(path), old.join(path)))
        .collect();
    for (path, _) in files {
        if dir.join(path).symlink_metadata().is_ok() {
            moves.push((dir.join(path), old.join(path)));
        }
        moves.push((new.join(path), dir.join(path)));
    }
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = make_parent(to).and_then(|_| fs::rename(from, to)) {
            let undone =
                (moves[..done].iter().rev()).try_for_each(|(from, to)| fs::rename(to, from));
            return Err(error).context(match undone {
                Ok(()) => format!("cannot put {} in place", to.display()),
                Err(_) => format!(
                    "the earlier files are in {}",
                    staging.keep().join("old").display()
                ),
            });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
