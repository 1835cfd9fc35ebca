//! `ttpgen check`.

use anyhow::Result;
use serde::Serialize;
use ttpgen_spec::config::{Estimate, LinkEstimate, Top};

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

#[derive(Serialize)]
struct Figures {
    #[serde(flatten)]
    transport: Option<Estimate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<LinkEstimate>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let config = self.config.resolve()?;
        let figures = Figures {
            transport: (config.top == Top::Core).then(|| config.estimate()),
            link: config.link_estimate(),
        };
        if self.json {
            return output::json(&figures);
        }
        let values: String = config
            .values()
            .map(|(key, value)| format!("  {key} = {value}\n"))
            .collect();
        let transport = figures.transport.map(|figures| format!("{figures}\n\n"));
        let link = figures.link.map(|figures| format!("{figures}\n\n"));
        let paragraphs: String = transport.into_iter().chain(link).collect();
        let remark = match config.top {
            Top::Core => {
                "These are calculated bounds; `ttpgen bench` and `ttpgen synth` measure the core."
            }
            _ => "`ttpgen synth` measures the design's size and clock rate.",
        };
        output::print(format_args!(
            "The configuration is valid.\n\n{values}\n{paragraphs}{remark}"
        ))
    }
}
