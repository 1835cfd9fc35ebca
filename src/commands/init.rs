//! `ttpgen init`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::config_args::Overrides;
use crate::needs_args::NeedsArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, which must not exist; `-` for standard output
    #[arg(default_value = "ttp.toml")]
    file: PathBuf,

    /// The same as FILE
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    output: Option<PathBuf>,

    /// Print the file's name as JSON, or with `-` its text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    overrides: Overrides,

    #[command(flatten)]
    needs: NeedsArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let sources = self.overrides.over(None);
        let sizing = self.needs.size(&sources)?;
        let text = (sizing.as_ref().map_or(&sources, |it| &it.sources)).starter_file()?;
        (sizing.into_iter().flat_map(|it| it.shortfalls)).for_each(output::warn);
        let path = self.output.unwrap_or(self.file);
        if path == Path::new("-") {
            return match self.json {
                true => output::json(&json!({ "text": text })),
                false => output::print(text.trim_end()),
            };
        }
        write_new(&path, &text)?;
        if self.json {
            return output::json(&json!({ "file": path.display().to_string() }));
        }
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
