//! `ttpgen sim fabric`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ttpgen_host::files::ensure_distinct;
use ttpgen_sim::fabric::{self, Options, Pattern, Pull};

use super::cluster::bytes;
use super::share;
use crate::config_args::ConfigOptions;
use crate::output;

const TRAFFIC: &str = "Traffic";
const CABLES: &str = "Cables";

#[derive(clap::Args)]
pub struct Args {
    /// A topology file, with up to 256 nodes and 256 switches
    topology: PathBuf,

    /// Draw the topology, with the load that each link had
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// Print the report as JSON, with every link
    #[arg(long)]
    json: bool,

    /// Who sends to whom
    #[arg(long, value_name = "NAME", default_value = Pattern::AllToAll.word(), value_parser = patterns(), help_heading = TRAFFIC)]
    pattern: Pattern,

    /// What each sender sends to each of its receivers
    #[arg(long, value_name = "SIZE", default_value = "32KiB", value_parser = bytes, help_heading = TRAFFIC)]
    amount: usize,

    /// Bytes in each payload [default: max_payload]
    #[arg(long, value_name = "SIZE", value_parser = bytes, help_heading = TRAFFIC)]
    size: Option<usize>,

    /// Share each amount between this many links, up to 4, which may take different paths
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = TRAFFIC)]
    lanes: u64,

    /// Decides the losses, the payloads and a permutation; the same seed repeats a run exactly
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = TRAFFIC)]
    seed: u64,

    /// Share of frames that each cable loses, each way, as 0.01 or 1%; up to 10%
    #[arg(long, value_name = "P", default_value = "0", value_parser = share, help_heading = CABLES)]
    loss: f64,

    /// Pull a cable out, named by either end, as spine0:1@50us; may be repeated
    #[arg(long, value_name = "CABLE@TIME", value_parser = pull, help_heading = CABLES)]
    pull: Vec<Pull>,

    #[command(flatten)]
    config: ConfigOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let drawing = ("drawing", self.svg.as_deref());
        self.config.guard(&[drawing])?;
        ensure_distinct(&[("topology", Some(&self.topology)), drawing])?;
        let mut options = Options::new(self.pattern, self.amount as u64);
        (options.size, options.lanes, options.seed) = (self.size, self.lanes, self.seed);
        (options.loss, options.pulls, options.svg) = (self.loss, self.pull, self.svg);
        let report = fabric::run(&self.topology, &self.config.sources(), &options)?;
        if self.json {
            output::json(&report)
        } else {
            output::print(report)
        }
    }
}

fn patterns() -> impl TypedValueParser<Value = Pattern> {
    let find = |word: String| Pattern::ALL.into_iter().find(|it| it.word() == word);
    PossibleValuesParser::new(Pattern::ALL.map(Pattern::word))
        .try_map(move |word| find(word).ok_or("there is no such pattern"))
}

fn pull(text: &str) -> Result<Pull, String> {
    let hint = "write a cable's end and a time, such as spine0:1@50us";
    let (cable, time) = text.split_once('@').ok_or(hint)?;
    Ok(Pull {
        cable: cable.to_owned(),
        at: humantime::parse_duration(time).map_err(|error| format!("{error}; {hint}"))?,
    })
}
