//! Everything that `ttpgen generate` writes: the Verilog, and the papers that go with it.

mod folder;
mod papers;
mod registers;

use std::path::Path;

use anyhow::Result;
use ttpgen_spec::config::Config;

use crate::verilog::{self, Design};
pub use folder::{Files, InTheWay, Leftovers, write_folder};

/// A generated core, in memory. Its bytes depend only on the configuration and ttpgen's version.
#[derive(Debug)]
pub struct Bundle {
    design: Design,
    files: Files,
}

impl Bundle {
    /// Generates the core that `config` describes.
    pub fn new(config: &Config) -> Result<Self> {
        let design = verilog::emit(ttpgen_hdl::top(config).as_ref(), &config.name)?;
        let mut files: Files = (design.modules.iter())
            .map(|module| (format!("rtl/{}.v", module.name), module.text.clone()))
            .collect();
        let list = files.keys().map(|path| format!("{path}\n")).collect();
        files.insert(format!("{}.f", design.top), list);
        files.extend(papers::render(&design, config)?);
        Ok(Self { design, files })
    }

    /// The Verilog modules, and the ports of the top one.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Writes every file into `dir`, or none, and removes those that an earlier core left there.
    ///
    /// It fails rather than replace a file that it did not write, or that was edited since.
    pub fn write(&self, dir: impl AsRef<Path>) -> Result<Leftovers> {
        write_folder(dir.as_ref(), &self.files, InTheWay::Refuse)
    }

    /// Like [`write`](Self::write), but replaces any file that is in the way.
    pub fn overwrite(&self, dir: impl AsRef<Path>) -> Result<Leftovers> {
        write_folder(dir.as_ref(), &self.files, InTheWay::Overwrite)
    }
}
