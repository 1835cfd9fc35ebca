//! `ttpgen boards`.

use anyhow::Result;
use serde::Serialize;
use ttpgen_fpga::{Board, Choices, Image};
use ttpgen_spec::config::Sources;

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Print this board's file, to start your own from; given a file, check it
    board: Option<String>,

    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    name: String,
    description: String,
    part: String,
    port: String,
    experimental: bool,
    rework: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let boards = match self.board.as_deref() {
            Some(name) => match Board::built_in_file(name).filter(|_| !self.json) {
                Some(file) => return output::print(file.trim_end()),
                None => vec![checked(Board::find(name)?)?],
            },
            None => Board::built_in()?,
        };
        let rows: Vec<_> = boards.into_iter().map(row).collect();
        if self.json {
            return output::json(&rows);
        }
        for row in &rows {
            let label = if row.experimental {
                " (experimental)"
            } else {
                ""
            };
            let line = format!(
                "{:<14} {:<9} {:<23} {}{label}",
                row.name, row.port, row.part, row.description
            );
            output::print(line.trim_end())?;
        }
        output::print("\nNo image has run on a board: they are simulated and routed.")
    }
}

fn row(board: Board) -> Row {
    Row {
        part: board.chip.to_string(),
        port: board.phy.to_string(),
        name: board.name,
        description: board.description,
        experimental: board.experimental,
        rework: board.rework,
    }
}

/// Some faults, such as a clock out of reach, show only when an image is made.
fn checked(board: Board) -> Result<Board> {
    let config = board.config(&Sources::default())?;
    Image::new(&board, &config, &Choices::default())?;
    Ok(board)
}

/// Says what stands between an image and a working board.
pub fn warn(board: &Board) {
    if board.experimental {
        output::note(format_args!("warning: {} is experimental", board.name));
    }
    if !board.rework.is_empty() {
        output::note(format_args!(
            "It needs rework:\n  - {}",
            board.rework.join("\n  - ")
        ));
    }
}
