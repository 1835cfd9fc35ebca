//! What is known about single faults, from `notes.toml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

/// Each table goes by the faults' names.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notes {
    /// Why no port can ever show the fault. That is believed only while no run contradicts it.
    pub harmless: BTreeMap<String, String>,
    /// What the fault changes, and why no test minds.
    pub survivors: BTreeMap<String, String>,
    /// A test that the hunt would come to late.
    pub try_first: BTreeMap<String, String>,
}

impl Notes {
    pub fn read() -> Result<Self> {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("notes.toml");
        let trouble = || format!("cannot read {}", path.display());
        toml::from_str(&fs::read_to_string(&path).with_context(trouble)?).with_context(trouble)
    }
}
