//! `ttpgen check`.

use anyhow::Result;

use crate::config_args::ConfigArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Print the estimates as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    config: ConfigArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let config = self.config.resolve()?;
        let estimate = config.estimate();
        if self.json {
            return output::json(&estimate);
        }
        let values: String = config
            .values()
            .map(|(key, value)| format!("  {key} = {value}\n"))
            .collect();
        output::print(format_args!(
            "The configuration is valid.\n\n{values}\n{estimate}\n\n\
             These are calculated bounds; `ttpgen bench` and `ttpgen synth` measure the core."
        ))
    }
}
