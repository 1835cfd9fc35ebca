//! `ttpgen generate`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use ttpgen_gen::Bundle;

use crate::config_args::ConfigArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write; it may hold an earlier core, and files of your own
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// Overwrite files in the way that were edited, or are not from ttpgen
    #[arg(long)]
    force: bool,

    /// Print the files written, removed and kept as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    config: ConfigArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let bundle = Bundle::new(&self.config.resolve()?)?;
        let leftovers = if self.force {
            bundle.overwrite(&self.output)?
        } else {
            bundle.write(&self.output)?
        };
        for path in &leftovers.kept {
            output::note(format_args!(
                "warning: {path} is no longer part of the core, but it has been edited, so it stays"
            ));
        }
        let design = bundle.endpoint().unwrap_or(bundle.design());
        if self.json {
            return output::json(&json!({
                "top": design.top,
                "folder": self.output.display().to_string(),
                "files": Vec::from_iter(bundle.paths()),
                "removed": leftovers.removed,
                "kept": leftovers.kept,
            }));
        }
        if !leftovers.removed.is_empty() {
            output::print(format_args!(
                "Removed files of the earlier core: {}",
                leftovers.removed.len()
            ))?;
        }
        output::print(format_args!(
            "Wrote {} in {} modules. Start with {}",
            design.top,
            design.modules.len(),
            self.output.join("README.md").display()
        ))
    }
}
