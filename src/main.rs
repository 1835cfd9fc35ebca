//! The `ttpgen` command: arguments in, reports out.

mod commands;
mod config_args;
mod output;

use std::process::ExitCode;

use clap::Parser;

/// Generates a reliable Ethernet transport (TTPoE) as plain Verilog.
#[derive(Parser)]
#[command(name = "ttpgen", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
