//! `ttpgen completions`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use ttpgen_fpga::Board;
use ttpgen_spec::config::{Config, PRESETS};

use crate::{Cli, output};

#[derive(clap::Args)]
#[command(after_help = "For bash, add to ~/.bashrc: source <(ttpgen completions bash)")]
pub struct Args {
    /// The shell to write for
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (mut command, mut script) = (with_suggestions(Cli::command()), Vec::new());
        let name = command.get_name().to_owned();
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        output::print(String::from_utf8(script)?.trim_end())
    }
}

/// The real parser takes any text for these, so that its errors can suggest a remedy.
fn with_suggestions(command: Command) -> Command {
    let command = command.mut_args(|argument| match argument.get_long() {
        Some("preset") => {
            argument.value_parser(PossibleValuesParser::new(PRESETS.iter().map(|it| it.name)))
        }
        Some("set") => {
            let config = Config::default();
            let keys = config.values().map(|(key, _)| format!("{key}="));
            argument.value_parser(PossibleValuesParser::new(keys))
        }
        Some("board") => {
            let boards = Board::built_in().unwrap_or_default();
            argument.value_parser(PossibleValuesParser::new(
                boards.into_iter().map(|it| it.name),
            ))
        }
        _ => argument,
    });
    command.mut_subcommands(with_suggestions)
}
