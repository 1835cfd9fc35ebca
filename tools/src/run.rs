//! Runs a program to its end, and turns a failure into an error that says why.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The most lines of a failed program's output that an error repeats.
const QUOTED_LINES: usize = 20;

/// Runs `command` and returns what it printed: standard output, then standard error.
pub fn run(command: &mut Command) -> Result<String> {
    let name = name_of(command);
    let output =
        (command.stdin(Stdio::null()).output()).with_context(|| format!("cannot start {name}"))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(
        output.status.success(),
        "{name} failed ({}){}",
        output.status,
        gist(&text)
    );
    Ok(text)
}

/// Runs `command` with all its output going to the file `log`.
pub fn run_logged(command: &mut Command, log: &Path) -> Result<()> {
    let name = name_of(command);
    let file = File::create(log).with_context(|| format!("cannot write {}", log.display()))?;
    let status = command
        .stdin(Stdio::null())
        .stdout(file.try_clone()?)
        .stderr(file)
        .status()
        .with_context(|| format!("cannot start {name}"))?;
    ensure!(
        status.success(),
        "{name} failed ({status}); its log is {}{}",
        log.display(),
        gist(&String::from_utf8_lossy(&fs::read(log).unwrap_or_default()))
    );
    Ok(())
}

fn name_of(command: &Command) -> String {
    let program = Path::new(command.get_program());
    program
        .file_name()
        .unwrap_or(program.as_os_str())
        .display()
        .to_string()
}

/// The lines from the first complaint on, or else the last ones.
fn gist(output: &str) -> String {
    let lines: Vec<_> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let complains = |line: &&str| {
        ["%Error", "%Warning", "ERROR", "error:"]
            .iter()
            .any(|mark| line.contains(mark))
    };
    let first = lines
        .iter()
        .position(complains)
        .unwrap_or(lines.len().saturating_sub(QUOTED_LINES));
    lines[first..]
        .iter()
        .take(QUOTED_LINES)
        .map(|line| format!("\n  | {line}"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_quotes_the_first_complaint_and_names_the_log() {
        let dir = tempfile::tempdir().unwrap();
        let log = dir.path().join("tool.log");
        let script = "echo reading; echo 'ERROR: no top' >&2; echo leaving; exit 3";
        let error = run_logged(Command::new("sh").args(["-c", script]), &log).unwrap_err();

        let heading = format!("sh failed (exit status: 3); its log is {}", log.display());
        assert_eq!(
            error.to_string(),
            heading + "\n  | ERROR: no top\n  | leaving"
        );
        assert_eq!(
            fs::read_to_string(log).unwrap(),
            "reading\nERROR: no top\nleaving\n"
        );
    }
}
