//! `ttpgen load`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use ttpgen_fpga::{Board, Load, Memory};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A name from `ttpgen boards`, or the path of a board file
    #[arg(long)]
    board: PathBuf,

    /// A bitstream, or the folder of a build [default: build/BOARD]
    bitstream: Option<PathBuf>,

    /// Write the flash, so that the image outlasts a power cycle
    #[arg(long)]
    flash: bool,

    /// openFPGALoader's name for the JTAG probe, in place of the board's own
    #[arg(long, value_name = "NAME")]
    cable: Option<String>,

    /// Print the command, and run nothing
    #[arg(long)]
    dry_run: bool,

    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,

    /// More arguments for openFPGALoader
    #[arg(last = true, value_name = "ARGUMENT")]
    extra: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let board = Board::find(&self.board)?;
        let bitstream = self
            .bitstream
            .unwrap_or_else(|| super::build::default_folder(&board));
        let (memory, place) = match self.flash {
            true => (Memory::Flash, "flash"),
            false => (Memory::Sram, "SRAM, until power is lost"),
        };
        let load = Load::new(
            &board,
            &bitstream,
            memory,
            self.cable.as_deref(),
            &self.extra,
        )?;
        if !self.dry_run {
            output::note(format_args!("Running {load}"));
            load.run()?;
        }
        match self.dry_run {
            _ if self.json => output::json(&json!({
                "board": board.name,
                "command": load.to_string(),
                "flash": self.flash,
                "loaded": !self.dry_run,
            })),
            true => output::print(load),
            false => output::print(format_args!("Loaded into {}'s {place}.", board.name)),
        }
    }
}
