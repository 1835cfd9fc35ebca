//! The `ttpgen` command: arguments in, reports out.

mod commands;
mod config_args;
mod needs_args;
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

#[cfg(test)]
mod tests {
    use clap::{Command, CommandFactory};

    use super::*;

    fn without_json(command: &Command) -> Vec<String> {
        if command.has_subcommands() {
            return command.get_subcommands().flat_map(without_json).collect();
        }
        let has_json = (command.get_arguments()).any(|it| it.get_long() == Some("json"));
        Vec::from_iter((!has_json).then(|| command.get_name().to_owned()))
    }

    #[test]
    fn every_command_that_reports_takes_json() {
        assert_eq!(without_json(&Cli::command()), ["completions"]);
    }
}
