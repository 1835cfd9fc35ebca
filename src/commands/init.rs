//! `ttpgen init`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::config_args::Overrides;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, which must not exist; `-` for standard output
    #[arg(default_value = "ttp.toml")]
    file: PathBuf,

    /// The same as FILE
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    output: Option<PathBuf>,

    #[command(flatten)]
    overrides: Overrides,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let text = self.overrides.over(None).starter_file()?;
        let path = self.output.unwrap_or(self.file);
        if path == Path::new("-") {
            return output::print(text.trim_end());
        }
        write_new(&path, &text)?;
        output::print(format_args!(
            "Wrote {0}. Edit it, then run: ttpgen generate {0} -o DIR",
            path.display()
        ))
    }
}

fn write_new(path: &Path, text: &str) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    let mut file = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!(
                "{} exists already\n  remedy: name another file, or remove that one",
                path.display()
            )
        }
        result => result.with_context(cannot_write)?,
    };
    let written = file.write_all(text.as_bytes());
    written
        .inspect_err(|_| drop(fs::remove_file(path)))
        .with_context(cannot_write)
}
