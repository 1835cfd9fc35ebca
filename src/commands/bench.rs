//! `ttpgen bench`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use ttpgen_sim::bench::{self, Suite};
use ttpgen_spec::config::{Config, PRESETS};

use crate::config_args::ConfigOptions;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Run one suite [default: all but `area`, `fabric` and `sizing`]
    #[arg(value_parser = PossibleValuesParser::new(Suite::ALL.iter().map(|&(name, _)| name)))]
    suite: Option<String>,

    /// With `link`, `congestion` or `sizing`: also draw a plot, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    /// Print the rows as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    config: ConfigOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.config.guard(&[("plot", self.plot.as_deref())])?;
        let cores = self.cores()?;
        let chosen = (Suite::ALL.iter()).find(|(name, _)| self.suite.as_deref() == Some(name));
        if let Some(path) = &self.plot {
            let (name, config) = &cores[0];
            match chosen {
                None | Some((_, Suite::Link)) => bench::plot(name, config, path)?,
                Some((_, Suite::Sizing)) => bench::plot_goodput(name, config, path)?,
                // It draws the runs that it measures.
                Some((_, Suite::Congestion)) => {}
                Some(_) => bail!(
                    "only the link suite, the congestion suite and the sizing suite have a plot\n  remedy: run `ttpgen bench link --plot FILE`"
                ),
            }
        }
        let program = std::env::current_exe().context("cannot find ttpgen's own executable")?;
        let rows = match chosen {
            Some((_, Suite::Congestion)) => bench::congestion(&cores, self.plot.as_deref())
                .context("the congestion suite failed")?,
            Some((name, suite)) => {
                (suite.run(&cores, &program)).with_context(|| format!("the {name} suite failed"))?
            }
            None => Suite::run_all(&cores, &program)?,
        };
        if self.json {
            output::json(&rows)?;
        } else {
            output::print(bench::table(&rows))?;
        }
        let missed: Vec<_> = rows
            .iter()
            .filter(|row| row.fails())
            .map(|row| row.name.as_str())
            .collect();
        ensure!(missed.is_empty(), "goals missed: {}", missed.join(", "));
        Ok(())
    }

    /// The configuration asked for, or else every preset.
    fn cores(&self) -> Result<Vec<(String, Config)>> {
        let preset = |name: &str| Ok((name.to_owned(), Config::preset(name)?));
        let presets: Vec<_> = PRESETS
            .iter()
            .map(|each| preset(each.name))
            .collect::<Result<_>>()?;
        if self.config.is_absent() {
            return Ok(presets);
        }
        let config = self.config.resolve_core()?;
        let known = presets.into_iter().find(|(_, preset)| *preset == config);
        Ok(vec![known.unwrap_or(("custom".to_owned(), config))])
    }
}
