//! `ttpgen check`.

use anyhow::Result;
use serde::Serialize;
use ttpgen_spec::config::{Estimate, LinkEstimate, MemoryEstimate, Sizing, Top};

use crate::config_args::ConfigArgs;
use crate::needs_args::NeedsArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Print the estimates as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    config: ConfigArgs,

    #[command(flatten)]
    needs: NeedsArgs,
}

#[derive(Serialize)]
struct Figures {
    #[serde(flatten)]
    transport: Option<Estimate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<LinkEstimate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<MemoryEstimate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sizing: Option<Sizing>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let sources = self.config.sources();
        let sizing = self.needs.size(&sources)?;
        let config = sizing
            .as_ref()
            .map_or(&sources, |it| &it.sources)
            .resolve()?;
        let figures = Figures {
            transport: (config.top == Top::Core).then(|| config.estimate()),
            link: config.link_estimate(),
            memory: config.memory_estimate(),
            sizing,
        };
        if self.json {
            return output::json(&figures);
        }
        let values: String = config
            .values()
            .map(|(key, value)| format!("  {key} = {}\n", value.replace('\n', "\n  ")))
            .collect();
        let transport = figures.transport.map(|figures| format!("{figures}\n\n"));
        let link = figures.link.map(|figures| format!("{figures}\n\n"));
        let memory = figures.memory.map(|figures| format!("{figures}\n\n"));
        let sizing = figures.sizing.map(|figures| format!("{figures}\n\n"));
        let paragraphs: String = [transport, link, memory, sizing]
            .into_iter()
            .flatten()
            .collect();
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
