//! A bounded cache of build folders, keyed on content and shared safely between processes.
//!
//! ```text
//! entries/KEY/files/     what the build made
//! entries/KEY/building   locked during the build, so that it happens once
//! entries/KEY/complete   written last; its modification time is the last use
//! leases/XX              share-locked while a key starting with XX is in use, to hold off eviction
//! ```

use std::env;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// The size above which the entries used longest ago are removed.
const MAX_BYTES: u64 = 2 << 30;
const KEY_DIGITS: usize = 32;

/// A digest of everything that a build depends on.
#[derive(Clone)]
pub struct CacheKey(Sha256);

impl CacheKey {
    /// Starts a key for one kind of build.
    pub fn new(kind: &str) -> Self {
        Self(Sha256::new()).with(kind)
    }

    /// Adds an input: a source, a flag, a tool's version.
    #[must_use]
    pub fn with(mut self, input: impl AsRef<[u8]>) -> Self {
        let input = input.as_ref();
        self.0.update((input.len() as u64).to_le_bytes());
        self.0.update(input);
        self
    }

    fn name(&self) -> String {
        let digest = self.0.clone().finalize();
        digest[..KEY_DIGITS / 2]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}

/// A finished build. It is not evicted while this value lives.
#[derive(Debug)]
pub struct CacheEntry {
    files: PathBuf,
    _lease: File,
}

impl CacheEntry {
    /// The folder that the build filled.
    pub fn path(&self) -> &Path {
        &self.files
    }
}

/// The build cache.
#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
    max_bytes: u64,
}

impl Cache {
    /// Opens the folder that `TTPGEN_CACHE` names, or else `ttpgen` in the user's cache folder.
    pub fn open() -> Result<Self> {
        let set = |name| {
            env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let root = set("TTPGEN_CACHE")
            .or_else(|| Some(set("XDG_CACHE_HOME")?.join("ttpgen")))
            .or_else(|| Some(env::home_dir()?.join(".cache/ttpgen")))
            .context("there is no home folder to keep builds in; set TTPGEN_CACHE")?;
        Self::at(&root, MAX_BYTES)
    }

    fn at(root: &Path, max_bytes: u64) -> Result<Self> {
        let root = std::path::absolute(root)?;
        for folder in ["entries", "leases"] {
            fs::create_dir_all(root.join(folder)).with_context(|| {
                format!(
                    "cannot keep builds in {}; set TTPGEN_CACHE to another folder",
                    root.display()
                )
            })?;
        }
        Ok(Self { root, max_bytes })
    }

    /// Where the cache is.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// Returns the entry for `key`, first calling `build` on an empty folder if there is none.
    ///
    /// Of several threads or processes that want the same key, one builds and the others wait. A
    /// build that fails or is killed leaves its folder for inspection, and runs again next time.
    pub fn get_or_build(
        &self,
        key: &CacheKey,
        build: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<CacheEntry> {
        let name = key.name();
        let dir = self.root.join("entries").join(&name);
        let (files, complete) = (dir.join("files"), dir.join("complete"));
        let trouble = || format!("cannot use the cache entry {}", dir.display());

        let lease = self.lease(&name).with_context(trouble)?;
        lease.lock_shared().with_context(trouble)?;
        fs::create_dir_all(&dir).with_context(trouble)?;
        let building = File::create(dir.join("building")).with_context(trouble)?;
        building.lock().with_context(trouble)?;

        if !(complete.exists() && files.exists()) {
            self.evict();
            clear(&files, &complete).with_context(trouble)?;
            build(&files)?;
        }
        File::create(&complete)
            .and_then(|stamp| stamp.set_modified(SystemTime::now()))
            .with_context(trouble)?;
        Ok(CacheEntry {
            files,
            _lease: lease,
        })
    }

    /// Lease files are shared between keys, so they are few and never need removing.
    fn lease(&self, name: &str) -> io::Result<File> {
        File::create(self.root.join("leases").join(&name[..2]))
    }

    /// Removes idle entries, oldest first, until the rest fit. A failure here only costs space.
    fn evict(&self) {
        let is_key =
            |name: &String| name.len() == KEY_DIGITS && name.bytes().all(|c| c.is_ascii_hexdigit());
        let mut entries: Vec<_> = children(&self.root.join("entries"))
            .filter_map(|entry| {
                let name = entry.file_name().into_string().ok().filter(is_key)?;
                let dir = entry.path();
                let used = fs::metadata(dir.join("complete")).and_then(|stamp| stamp.modified());
                Some((used.ok(), size_of_tree(&dir), name, dir))
            })
            .collect();
        entries.sort();
        let mut total: u64 = entries.iter().map(|&(_, size, ..)| size).sum();
        for (_, size, name, dir) in entries {
            if total > self.max_bytes
                && let Ok(lease) = self.lease(&name)
                && lease.try_lock().is_ok()
                && clear(&dir.join("files"), &dir.join("complete")).is_ok()
                && fs::remove_dir_all(&dir).is_ok()
            {
                total -= size;
            }
        }
    }
}

/// Empties an entry. The stamp goes first, so that a half-removed entry never looks finished.
fn clear(files: &Path, complete: &Path) -> io::Result<()> {
    if complete.exists() {
        fs::remove_file(complete)?;
    }
    if files.exists() {
        fs::remove_dir_all(files)?;
    }
    fs::create_dir(files)
}

fn children(dir: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten()
}

fn size_of_tree(dir: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => size_of_tree(&entry.path()),
        Ok(metadata) => metadata.len(),
        Err(_) => 0,
    };
    children(dir).map(size).sum()
}

#[cfg(test)]
mod tests;
