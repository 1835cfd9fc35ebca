//! Compiles a core's Verilog into a shared library, once for each distinct text.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use ttpgen_gen::Bundle;
use ttpgen_gen::verilog::Design;
use ttpgen_spec::config::Config;
use ttpgen_tools::{Cache, CacheEntry, CacheKey, Found, Tool, run_logged};

use crate::progress;

pub(super) const LIBRARY: &str = "core.so";

const FLAGS: &[&[&str]] = &[
    &["--cc", "--exe", "--build", "-j", "2", "--prefix", "Vcore"],
    &["-O3", "--timescale", "1ns/1ps", "-Wno-fatal"],
    // What hardware leaves undefined starts out random.
    &["--x-initial", "unique", "--x-assign", "unique"],
    // Hidden symbols keep the runtimes of two models apart, and make calls direct.
    &[
        "-CFLAGS",
        "-fPIC -fvisibility=hidden",
        "-LDFLAGS",
        "-shared",
    ],
    // Short functions in one file at -O1 compile in half the time, and run as fast as at -O2.
    &["--output-split-cfuncs", "1000"],
    &[
        "-MAKEFLAGS",
        "VM_PARALLEL_BUILDS=0 OPT_FAST=-O1 OPT_GLOBAL=-O1",
    ],
    &["--Mdir", "obj", "-o", LIBRARY],
];

/// Everything that Verilator is given.
pub(super) struct Recipe {
    pub ports: Vec<String>,
    files: Vec<(String, String)>,
    arguments: Vec<String>,
}

impl Recipe {
    pub fn new(config: &Config, traced: bool) -> Result<Self> {
        Ok(Self::of(
            Bundle::new(config)?.design(),
            &config.name,
            traced,
        ))
    }

    pub fn of(design: &Design, prefix: &str, traced: bool) -> Self {
        let Design {
            top,
            modules,
            ports,
            ..
        } = design;
        let ports: Vec<_> = ports.iter().map(|port| port.name.clone()).collect();
        let mut files: Vec<_> = modules
            .iter()
            .map(|module| (format!("{}.v", module.name), module.text.clone()))
            .collect();
        files.push(("shim.cpp".to_owned(), include_str!("shim.cpp").to_owned()));

        let mut arguments: Vec<_> = FLAGS.concat().into_iter().map(String::from).collect();
        arguments.extend(traced.then(|| "--trace".to_owned()));
        arguments.push(format!("-D{}_RAM_COLLISION_JUNK", prefix.to_uppercase()));
        arguments.extend(["--top-module".to_owned(), top.clone()]);
        arguments.extend(files.iter().map(|(name, _)| name.clone()));

        let list = ports.iter().map(|name| format!("PORT({name})\n")).collect();
        files.push(("ports.inc".to_owned(), list));
        Self {
            ports,
            files,
            arguments,
        }
    }

    pub fn with_delays(mut self) -> Self {
        let faults = "faults.cpp".to_owned();
        // Verilator 5.006 gives an inlined module's delays the time unit of its parent.
        let flags = ["--timing", "--timescale-override", "1ps/1ps", &faults];
        self.arguments.extend(flags.map(String::from));
        self.files
            .push((faults, include_str!("faults.cpp").to_owned()));
        self
    }

    /// For a design that is large and runs briefly.
    pub fn unoptimised(mut self) -> Self {
        for argument in &mut self.arguments {
            *argument = argument.replace("OPT_FAST=-O1", "OPT_FAST=-O0");
        }
        self
    }

    /// The cache entry that holds [`LIBRARY`].
    pub fn build(&self) -> Result<CacheEntry> {
        let verilator = Tool::Verilator.find()?;
        let texts = self.files.iter().map(|(_, text)| text);
        let key = CacheKey::new("verilated core").with(verilator.version());
        let key = self.arguments.iter().chain(texts).fold(key, CacheKey::with);
        let _spinner =
            progress::spinner("Compiling the core with Verilator (once for each configuration)");
        Cache::open()?.get_or_build(&key, |entry| self.compile(&verilator, entry))
    }

    /// Works in a scratch folder: the objects are large, and `make` refuses a path with a space.
    fn compile(&self, verilator: &Found, entry: &Path) -> Result<()> {
        let scratch = tempfile::tempdir().context("cannot make a scratch folder")?;
        for (name, text) in &self.files {
            fs::write(scratch.path().join(name), text)?;
        }
        let mut command = verilator.command();
        command.current_dir(&scratch).args(&self.arguments);
        run_logged(&mut command, &entry.join("verilator.log"))?;
        fs::copy(
            scratch.path().join("obj").join(LIBRARY),
            entry.join(LIBRARY),
        )?;
        Ok(())
    }
}
