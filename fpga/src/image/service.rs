//! The user's Verilog, in place of the echo service.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ttpgen_gen::Files;

const MOST_BYTES: u64 = 16 << 20;
const MOST_NAME_BYTES: usize = 100;

/// A module with the echo service's ports, and the files that it needs.
#[derive(Clone, Debug)]
pub struct Service {
    pub(crate) top: String,
    /// By their bare names.
    pub(crate) files: Files,
    paths: Vec<PathBuf>,
}

impl Service {
    /// Reads the files. Unless `top` names the module, it is called as the first file is.
    pub fn read(paths: &[PathBuf], top: Option<&str>) -> Result<Self> {
        let mut files = Files::new();
        for path in paths {
            let name = name_of(path)?;
            ensure!(
                files.insert(name.to_owned(), text_of(path)?).is_none(),
                "two of the service's files are called {name}\n  remedy: rename one"
            );
        }
        let first = paths.iter().find(|path| is_source(&path.to_string_lossy()));
        let first = first.context("the service has no .v or .sv file")?;
        let top = top.map_or(
            first.file_stem().unwrap_or_default().to_string_lossy(),
            Into::into,
        );
        ensure!(
            is_identifier(&top),
            "`{}` is not the name of a Verilog module\n  remedy: name the module with --service-top",
            top.escape_debug()
        );
        ensure!(
            files.values().any(|text| declares(text, &top)),
            "none of the service's files has a module `{top}`\n  remedy: name the module with --service-top"
        );
        Ok(Self {
            top: top.into_owned(),
            files,
            paths: paths.to_vec(),
        })
    }

    /// Refuses files in a folder that builds replace.
    pub(crate) fn keep_out_of(&self, folder: &Path) -> Result<()> {
        let is_inside = |path: &&PathBuf| matches!((path.canonicalize(), folder.canonicalize()), (Ok(path), Ok(folder)) if path.starts_with(&folder));
        match self.paths.iter().find(is_inside) {
            Some(path) => bail!(
                "{} is in a folder that each build replaces\n  remedy: move it elsewhere first",
                path.display()
            ),
            None => Ok(()),
        }
    }
}

/// Other files are there to be included, or read into memories.
pub(crate) fn is_source(name: &str) -> bool {
    name.ends_with(".v") || name.ends_with(".sv")
}

/// The name goes into Yosys's script, so it must be a plain one.
fn name_of(path: &Path) -> Result<&str> {
    let is_plain = |name: &&str| {
        name.len() <= MOST_NAME_BYTES
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let name = path.file_name().and_then(|name| name.to_str());
    name.filter(is_plain).with_context(|| {
        format!(
            "cannot use {path:?} in a build\n   limit: a file name has up to {MOST_NAME_BYTES} letters, \
             digits, dots, dashes and underscores\n  remedy: rename it"
        )
    })
}

fn text_of(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= MOST_BYTES,
        "{} is larger than {} MiB",
        path.display(),
        MOST_BYTES >> 20
    );
    ensure!(
        !bytes.contains(&0),
        "{} is not text\n  remedy: save it as UTF-8",
        path.display()
    );
    // Only a comment can hold anything but ASCII, and Yosys refuses a byte-order mark.
    Ok(String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .to_owned())
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Loose, so that it never refuses a good file: Yosys has the last word.
fn declares(text: &str, module: &str) -> bool {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words
        .skip_while(|&word| word != "module")
        .any(|word| word == module)
}
