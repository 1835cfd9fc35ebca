//! Where a run keeps its work. Each result is a file of its own, so a run that stops loses little.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fault::Fault;

/// Tells the stand-in for Verilator where the folder is.
pub const FOLDER_VARIABLE: &str = "TTPGEN_MUTATE";

pub struct Folder(pub PathBuf);

impl Folder {
    pub fn at(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(std::path::absolute(path)?))
    }

    /// The tests' executables, and the stand-in.
    pub fn programs(&self) -> PathBuf {
        self.0.join("programs")
    }

    /// What the stand-in gives as its version.
    pub fn banner(&self) -> PathBuf {
        self.0.join("banner")
    }

    pub fn sample(&self) -> PathBuf {
        self.0.join("faults.json")
    }

    pub fn design(&self, name: &str) -> PathBuf {
        self.0.join(format!("designs/{name}.json"))
    }

    pub fn results(&self) -> PathBuf {
        self.0.join("results")
    }

    /// The result of this kind for a test or a fault.
    pub fn result(&self, kind: &str, name: &str) -> PathBuf {
        self.results().join(format!("{kind}/{name}.json"))
    }

    pub fn faults(&self) -> Result<Vec<Fault>> {
        self.load(&self.sample())
    }

    pub fn load<T: DeserializeOwned>(&self, path: &Path) -> Result<T> {
        let trouble = || format!("cannot read {}; run the earlier steps", path.display());
        serde_json::from_slice(&fs::read(path).with_context(trouble)?).with_context(trouble)
    }

    pub fn save(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
        let draft = path.with_extension(std::process::id().to_string());
        fs::write(&draft, serde_json::to_vec(value)?)?;
        Ok(fs::rename(draft, path)?)
    }
}
