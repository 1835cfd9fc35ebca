//! `ttpgen check`.

use anyhow::Result;

use crate::config_args::ConfigArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        output::print(self.config.resolve()?.to_toml().trim_end())
    }
}
