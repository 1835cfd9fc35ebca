//! One module for each command.

mod bench;
mod boards;
mod build;
mod check;
mod completions;
mod doctor;
mod fabric;
mod generate;
mod host;
mod init;
mod load;
mod sim;
mod synth;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Write a core as Verilog, with its file list, template and reference
    Generate(generate::Args),
    /// Write a commented configuration file to start from
    Init(init::Args),
    /// Check or size a configuration, and explain the goodput, reach and RAM that it gives
    Check(check::Args),
    /// Check a topology of switches, and write its wiring, its routing tables and a drawing
    Fabric(fabric::Args),
    /// Measure the area and clock of a core on an ECP5, with Yosys and nextpnr
    Synth(synth::Args),
    /// List the boards that a bitstream can be built for
    Boards(boards::Args),
    /// Build a bitstream for a board, with Yosys and nextpnr
    Build(build::Args),
    /// Program a board, with openFPGALoader
    Load(load::Args),
    /// Run the generated Verilog under Verilator
    #[command(subcommand)]
    Sim(sim::Command),
    /// Talk to a board, a simulation or another host from this machine
    #[command(subcommand)]
    Host(host::Command),
    /// Measure goodput, latency and cost, and compare them with their goals
    Bench(bench::Args),
    /// List the external tools found, and what each is needed for
    Doctor(doctor::Args),
    /// Print the script that completes these commands in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Generate(args) => args.run(),
            Self::Init(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Fabric(args) => args.run(),
            Self::Synth(args) => args.run(),
            Self::Boards(args) => args.run(),
            Self::Build(args) => args.run(),
            Self::Load(args) => args.run(),
            Self::Sim(command) => command.run(),
            Self::Host(command) => command.run(),
            Self::Bench(args) => args.run(),
            Self::Doctor(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}
