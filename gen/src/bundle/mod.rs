//! Everything that `ttpgen generate` writes: the Verilog, and the papers that go with it.

mod constraints;
mod declared;
mod dissector;
mod folder;
mod papers;
mod registers;
mod testbench;

use std::path::Path;

use anyhow::Result;
use ttpgen_spec::config::{Config, Top};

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
        let mut files: Files = (outermost.modules.iter())
            .map(|module| (path_of(module), module.text.clone()))
            .collect();
        for top in endpoint.iter().chain([&design]) {
            files.insert(format!("{}.f", top.top), file_list(top).join("\n") + "\n");
            files.extend([papers::instance(top, config)?]);
        }
        files.extend(constraints::render(&outermost.top, config)?);
        files.extend(papers::render(outermost, &design.top, config)?);
        files.extend(registers::render(&outermost.top, config)?);
        let bench = testbench::render(outermost, config)?;
        files.insert(format!("{}_tb.v", outermost.top), bench);
        if has_frames(config) {
            files.insert("ttpoe.lua".to_owned(), dissector::render(config)?);
        }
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

    /// The paths of its files, relative to their folder.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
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

fn path_of(module: &Module) -> String {
    format!("rtl/{}.v", module.name)
}

fn file_list(design: &Design) -> Vec<String> {
    let mut list: Vec<_> = design.modules.iter().map(path_of).collect();
    list.sort();
    list
}

/// The design puts frames of ttpgen's formats on the wire.
fn has_frames(config: &Config) -> bool {
    matches!(config.top, Top::Core | Top::Link | Top::Switch)
}
