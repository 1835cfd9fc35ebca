//! A private network, in which any user may make interfaces and open raw sockets.

use std::ffi::OsStr;
use std::io::Read;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

const NEEDS: &str =
    "remedy: install util-linux and iproute2, and allow unprivileged user namespaces";

/// A network namespace inside a user namespace. It lasts as long as its programs do.
pub struct Namespace {
    /// It waits for the end of its input, so it cannot outlive this process.
    keeper: Child,
}

impl Namespace {
    /// A network with no interface but a loopback that is down.
    pub fn new() -> Result<Self> {
        let mut keeper = Command::new("unshare")
            .args(["--map-root-user", "--net", "sh", "-c", "echo; exec cat"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run unshare\n  {NEEDS}"))?;
        if (keeper.stdout.as_mut()).is_none_or(|pipe| pipe.read_exact(&mut [0]).is_err()) {
            let complaint = keeper.wait_with_output()?.stderr;
            bail!(
                "cannot make a network namespace: {}  {NEEDS}",
                String::from_utf8_lossy(&complaint)
            );
        }
        Ok(Self { keeper })
    }

    /// A command that runs inside, as the process that is spawned.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--user", "--net", "--preserve-credentials", "--target"]);
        command.arg(self.keeper.id().to_string()).arg(program);
        // Debian keeps some tools off an ordinary user's path.
        let mut path = std::env::var_os("PATH").unwrap_or_default();
        path.push(":/usr/sbin:/sbin");
        command.env("PATH", path);
        command
    }

    /// Runs `ip` inside, with the words of `line`.
    pub fn ip(&self, line: &str) -> Result<()> {
        let output = self.command("ip").args(line.split(' ')).output();
        let output = output.with_context(|| format!("cannot run nsenter\n  {NEEDS}"))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "`ip {line}` failed: {complaint}  {NEEDS}"
        );
        Ok(())
    }

    /// Makes two interfaces that are joined by a cable, and brings them up.
    pub fn cable(&self, one: &str, other: &str) -> Result<()> {
        self.ip(&format!("link add name {one} type veth peer name {other}"))?;
        [one, other]
            .iter()
            .try_for_each(|name| self.ip(&format!("link set dev {name} up")))
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        // Waiting closes its input first. There is nothing to do about a failure.
        let _ = self.keeper.wait();
    }
}
