//! One module for each command.

mod check;
mod doctor;
mod init;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Write a commented configuration file to start from
    Init(init::Args),
    /// Check a configuration, and explain the goodput, reach and RAM that it gives
    Check(check::Args),
    /// List the external tools found, and what each is needed for
    Doctor(doctor::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Init(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Doctor(args) => args.run(),
        }
    }
}
