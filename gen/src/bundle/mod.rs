//! Everything that `ttpgen generate` writes: the Verilog, and the papers that go with it.

mod constraints;
mod folder;
mod papers;
mod registers;

use std::path::Path;

use anyhow::Result;
use ttpgen_spec::config::Config;

use crate::verilog::{self, Design, Module};
pub use folder::{Files, InTheWay, Leftovers, write_folder};

/// A generated core, in memory. Its bytes depend only on the configuration and ttpgen's version.
#[derive(Debug)]
pub struct Bundle {
    design: Design,
    endpoint: Option<Design>,
    files: Files,
}

impl Bundle {
    /// Generates the core that `config` describes.
    pub fn new(config: &Config) -> Result<Self> {
        let (design, endpoint) = if config.mac_adapter {
            let top = ttpgen_hdl::adapter::endpoint(config);
            let [endpoint, core] = verilog::emit_with_part(top.as_ref(), &config.name, "core")?;
            (core, Some(endpoint))
        } else {
            let top = ttpgen_hdl::top(config);
            (verilog::emit(top.as_ref(), &config.name)?, None)
        };
        let outermost = endpoint.as_ref().unwrap_or(&design);
        let path = |module: &Module| format!("rtl/{}.v", module.name);
        let mut files: Files = (outermost.modules.iter())
            .map(|module| (path(module), module.text.clone()))
            .collect();
        for top in endpoint.iter().chain([&design]) {
            let mut list: Vec<_> = top.modules.iter().map(|each| path(each) + "\n").collect();
            list.sort();
            files.insert(format!("{}.f", top.top), list.concat());
            files.extend([papers::instance(top, config)?]);
        }
        files.extend(constraints::render(&outermost.top, config)?);
        files.extend(papers::render(outermost, &design.top, config)?);
        Ok(Self {
            design,
            endpoint,
            files,
        })
    }

    /// The Verilog modules, and the ports of the top one. A core comes without its MAC adapter.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The core behind its MAC adapter, if `mac.adapter` is set.
    pub fn endpoint(&self) -> Option<&Design> {
        self.endpoint.as_ref()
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
