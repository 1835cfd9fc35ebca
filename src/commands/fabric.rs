//! `ttpgen fabric`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use ttpgen_fabric::{DRAWING_START, Fabric};
use ttpgen_gen::{InTheWay, write_folder};

use crate::output;

/// A folder of their own, or writing them would clear away a core in the same place as stale.
const TABLES: &str = "tables";
const CAPTION: &str =
    "Calculated load, when every node sends at full rate and evenly to all that it may talk to.";

#[derive(clap::Args)]
pub struct Args {
    /// The topology, as TOML
    file: PathBuf,

    /// Write the wiring list and each switch's register writes into DIR/tables
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// Draw the topology, with the calculated load on each link
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let fabric = Fabric::read(&self.file)?;
        let tables = self.output.map(|dir| dir.join(TABLES));
        if let (Some(svg), Some(tables)) = (&self.svg, &tables) {
            let (place, folder) = (absolute(svg)?, absolute(tables)?);
            ensure!(
                !place.starts_with(&folder) && !folder.starts_with(&place),
                "{} is a folder of -o, or is among its files\n  remedy: give --svg a file outside {}",
                svg.display(),
                tables.display()
            );
        }
        let draw = || fabric.draw(|channel| fabric.uniform_load(channel), CAPTION);
        // Put aside until the tables are in place, so that a refusal of either changes nothing.
        let draft = self.svg.as_deref().map(|path| Draft::new(path, &draw()));
        let draft = draft.transpose()?;
        let mut written = String::new();
        if let Some(dir) = tables {
            for path in write_folder(&dir, &fabric.files(), InTheWay::Refuse)?.kept {
                output::warn(format!(
                    "{path} is no longer part of the fabric, but it has been edited, so it stays"
                ));
            }
            written += &format!(
                "\n\nWrote the wiring and the register writes to {}",
                dir.display()
            );
        }
        if let Some(draft) = draft {
            written += &format!("\n\nDrew {}", draft.path.display());
            draft.keep()?;
        }
        match self.json {
            true => output::json(&fabric.report()),
            false => output::print(format_args!("{}{written}", fabric.report())),
        }
    }
}

/// A drawing that lies beside its place.
struct Draft<'a> {
    path: &'a Path,
    file: NamedTempFile,
}

impl<'a> Draft<'a> {
    fn new(path: &'a Path, svg: &str) -> Result<Self> {
        check_place(path)?;
        let write = || -> std::io::Result<_> {
            let place = absolute(path)?;
            let folder = place.parent().unwrap_or(&place);
            fs::create_dir_all(folder)?;
            // As any new file is made: a temporary one would be closed to other users.
            let mut file = (tempfile::Builder::new().prefix(".ttpgen-"))
                .make_in(folder, |path| File::create_new(path))?;
            file.write_all(svg.as_bytes())?;
            Ok(file)
        };
        let file = write().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, file })
    }

    fn keep(self) -> Result<()> {
        check_place(self.path)?;
        let kept = self
            .file
            .persist(self.path)
            .map(drop)
            .map_err(|failure| failure.error);
        kept.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Only an earlier drawing may be replaced.
fn check_place(path: &Path) -> Result<()> {
    let is_drawing = || {
        let mut start = [0; DRAWING_START.len()];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && start == DRAWING_START.as_bytes()
    };
    let is_free = match path.symlink_metadata() {
        Ok(found) => found.is_file() && is_drawing(),
        Err(_) => !path.to_string_lossy().ends_with(std::path::is_separator),
    };
    ensure!(
        is_free,
        "{} is a folder, or a file that ttpgen did not draw\n  remedy: move it away, or give --svg the name of another file",
        path.display()
    );
    Ok(())
}
