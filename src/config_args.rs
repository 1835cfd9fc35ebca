//! The arguments that choose a configuration, shared by every command that needs a core.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use ttpgen_host::files::ensure_distinct;
use ttpgen_spec::config::{Config, PRESETS, Sources, Top};

const HEADING: &str = "Configuration";

/// `[FILE] --preset --set`. It takes `--config FILE` too, so that one spelling works everywhere.
#[derive(Args)]
pub struct ConfigArgs {
    /// A TOML configuration; `ttpgen init` writes one
    #[arg(value_name = "FILE", conflicts_with = "config")]
    file: Option<PathBuf>,

    #[command(flatten)]
    options: ConfigOptions,
}

/// `--config FILE --preset --set`, for a command that has a positional argument of its own.
#[derive(Args)]
pub struct ConfigOptions {
    /// Read the configuration from a TOML file
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    config: Option<PathBuf>,

    #[command(flatten)]
    overrides: Overrides,
}

/// `--preset --set`.
#[derive(Args)]
pub struct Overrides {
    #[arg(long, value_name = "NAME", help = preset_help(), help_heading = HEADING)]
    preset: Option<String>,

    /// Set one key, over the preset and the file; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE", help_heading = HEADING)]
    settings: Vec<String>,
}

impl ConfigArgs {
    pub fn resolve(&self) -> Result<Config> {
        Ok(self.sources().resolve()?)
    }

    pub fn sources(&self) -> Sources {
        Sources {
            file: self.file.clone().or(self.options.config.clone()),
            ..self.options.sources()
        }
    }
}

impl ConfigOptions {
    pub fn is_absent(&self) -> bool {
        let Overrides { preset, settings } = &self.overrides;
        self.config.is_none() && preset.is_none() && settings.is_empty()
    }

    pub fn resolve(&self) -> Result<Config> {
        Ok(self.sources().resolve()?)
    }

    pub fn sources(&self) -> Sources {
        self.overrides.over(self.config.clone())
    }

    /// Refuses an output that would replace the configuration file. Each is given with its role.
    pub fn guard(&self, outputs: &[(&str, Option<&Path>)]) -> Result<()> {
        let config = ("configuration", self.config.as_deref());
        (outputs.iter()).try_for_each(|&output| ensure_distinct(&[config, output]))
    }

    /// For a command that sends packets through the transport.
    pub fn resolve_core(&self) -> Result<Config> {
        let config = self.resolve()?;
        ensure!(
            config.top == Top::Core,
            "this command runs the transport, which top = \"{}\" does not have; add --set top=core",
            config.top.word()
        );
        Ok(config)
    }
}

impl Overrides {
    pub fn over(&self, file: Option<PathBuf>) -> Sources {
        Sources {
            preset: self.preset.clone(),
            file,
            settings: self.settings.clone(),
        }
    }
}

fn preset_help() -> String {
    let others: Vec<_> = PRESETS[1..].iter().map(|preset| preset.name).collect();
    format!(
        "Start from a preset: {} (default), {}",
        PRESETS[0].name,
        others.join(", ")
    )
}
