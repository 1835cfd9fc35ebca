//! Printing that survives a closed pipe, which `println!` does not.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use serde::Serialize;

/// Prints a result and a newline on standard output. A reader that has left is not an error.
pub fn print(text: impl Display) -> Result<()> {
    print_if_read(text).map(drop)
}

/// The same, and says whether the reader is still there.
pub fn print_if_read(text: impl Display) -> Result<bool> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        result => result
            .map(|()| true)
            .context("cannot write to standard output"),
    }
}

/// Tells of something that is amiss, but ends nothing.
pub fn warn(text: String) {
    note(format_args!("warning: {text}"));
}

/// Prints a result as JSON.
pub fn json(report: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(report)?)
}

/// Prints a remark on standard error, where it cannot spoil a result.
pub fn note(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{text}");
}
