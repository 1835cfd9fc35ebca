//! Two host endpoints, each a process, over a veth pair in a private network.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Stdio};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use wait4::Wait4;

use super::cost::MEGABYTE;
use super::row::{Goal, Row};
use crate::namespace::Namespace;
use crate::progress;

struct Run {
    gigabits_per_second: f64,
    peak_megabytes: f64,
}

pub(super) fn rows(program: &Path) -> Result<Vec<Row>> {
    let _spinner = progress::spinner("Timing the host endpoint");
    let network = Namespace::new()?;
    network.cable("near", "far")?;
    let (one_way, echoed) = (
        run(&network, program, "--discard")?,
        run(&network, program, "--echo")?,
    );
    let memory = one_way.peak_megabytes.max(echoed.peak_megabytes);
    Ok(vec![
        Row::new(
            "host/goodput",
            one_way.gigabits_per_second,
            "Gb/s",
            Some(Goal::AtLeast(1.0)),
        )
        .timed()
        .note("one way over a veth pair, in packets of 1024 bytes"),
        Row::new(
            "host/goodput-echoed",
            echoed.gigabits_per_second,
            "Gb/s",
            None,
        )
        .timed()
        .note("each way at once, every byte checked"),
        Row::new("host/memory", memory, "MB", Some(Goal::AtMost(50.0)))
            .note("the peak of any one process"),
    ])
}

fn run(network: &Namespace, program: &Path, service: &str) -> Result<Run> {
    let start = |arguments: &[&str]| {
        let mut command = network.command(program);
        command
            .arg("host")
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
            .spawn()
            .with_context(|| format!("cannot run {}", program.display()))
    };
    let mut receiver = start(&["recv", service, "--interface", "far", "--node", "1"])?;
    let mut greeting = String::new();
    BufReader::new(receiver.stderr.as_mut().context("no pipe")?).read_line(&mut greeting)?;
    ensure!(
        greeting.starts_with("Ready"),
        "`ttpgen host recv` failed: {}",
        greeting.trim()
    );
    let sender = start(&["bench", "--json", "--interface", "near"]).and_then(finish);
    kill_process(Pid::from_child(&receiver), Signal::TERM)?;
    let ((_, receiver_peak), (report, sender_peak)) = (finish(receiver)?, sender?);
    let report: serde_json::Value = serde_json::from_str(&report)?;
    let rate = report["megabits_per_second"]
        .as_f64()
        .context("the report has no rate")?;
    Ok(Run {
        gigabits_per_second: rate / 1e3,
        peak_megabytes: sender_peak.max(receiver_peak),
    })
}

/// What a process printed, and its peak memory. Its output is too short to fill a pipe.
fn finish(mut child: Child) -> Result<(String, f64)> {
    let (mut printed, mut complaint) = (String::new(), String::new());
    child
        .stdout
        .take()
        .context("no pipe")?
        .read_to_string(&mut printed)?;
    child
        .stderr
        .take()
        .context("no pipe")?
        .read_to_string(&mut complaint)?;
    let ended = child.wait4()?;
    ensure!(
        ended.status.success(),
        "`ttpgen host` failed: {}",
        complaint.trim()
    );
    Ok((printed, ended.rusage.maxrss as f64 / MEGABYTE))
}
