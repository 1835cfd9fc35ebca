//! `ttpgen build`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;
use ttpgen_fpga::{Board, Choices, Image, Service};
use ttpgen_spec::node;

use crate::config_args::ConfigArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A name from `ttpgen boards`, or the path of a board file
    #[arg(long)]
    board: PathBuf,

    /// The folder for sources, logs, the report and the bitstream [default: build/BOARD]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// The board's address: a node in hexadecimal, or a whole MAC address
    #[arg(long, default_value = "1", value_parser = node::parse)]
    node: u64,

    /// Have the tester send to this node from power-up; the board's own means loopback
    #[arg(long, value_name = "NODE", value_parser = node::parse)]
    peer: Option<u64>,

    /// Your Verilog, in place of the echo service; may be repeated
    #[arg(long, value_name = "FILE")]
    service: Vec<PathBuf>,

    /// The service's module [default: the first file's name]
    #[arg(long, value_name = "MODULE", requires = "service")]
    service_top: Option<String>,

    /// The first of nextpnr's seeds to try
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    seed: u32,

    /// How many seeds to try, until one meets timing
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    seeds: u32,

    /// Only write the Verilog, the constraints and Yosys's script
    #[arg(long, conflicts_with_all = ["seed", "seeds"])]
    sources_only: bool,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    config: ConfigArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let board = Board::find(&self.board)?;
        let config = board.config(&self.config.sources())?;
        let image = Image::new(&board, &config, &self.choices()?)?;
        let dir = self.output.unwrap_or_else(|| default_folder(&board));
        super::boards::warn(&board);
        if self.sources_only {
            image.write_sources(&dir)?;
            let sources = dir.join("sources").display().to_string();
            return match self.json {
                true => output::json(&json!({ "sources": sources })),
                false => output::print(format_args!("Wrote {sources}")),
            };
        }

        let seeds = self.seed..=self.seed + self.seeds - 1;
        let report = image.build(&dir, seeds, |step| output::note(step))?;
        if self.json {
            output::json(&report)?;
        } else {
            output::print(report.to_string().trim_end())?;
        }
        report.require_timing()
    }

    fn choices(&self) -> Result<Choices> {
        let mut choices = Choices::default();
        choices.local_mac = self.node;
        if let Some(address) = self.peer {
            let peer = node::node_of(address);
            ensure!(
                [node::mac(peer), node::beside(self.node, peer)].contains(&address),
                "--peer {} does not share the first three bytes of --node\n  remedy: give only its last three",
                node::mac_text(address)
            );
            choices.peer = Some(peer);
        }
        if !self.service.is_empty() {
            choices.service = Some(Service::read(&self.service, self.service_top.as_deref())?);
        }
        Ok(choices)
    }
}

pub fn default_folder(board: &Board) -> PathBuf {
    ["build", &board.name].iter().collect()
}
