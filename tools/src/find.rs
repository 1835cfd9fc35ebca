//! Looks for a tool on `PATH`, then in the `.tools` folder that `make` fills.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::{Tool, run};

/// The folders of `.tools` that hold programs.
const BIN_FOLDERS: [&str; 3] = ["conda/bin", "venv/bin", "bin"];

/// A tool that runs and is new enough.
#[derive(Clone, Debug)]
pub struct Found {
    path: PathBuf,
    version: String,
}

impl Tool {
    /// Finds the first copy that is new enough: on `PATH`, or else in the tools folder.
    ///
    /// That folder is `TTPGEN_TOOLS` if set, or else a `.tools` above the executable or the
    /// current directory.
    pub fn find(self) -> Result<Found> {
        let installed = tools_folders()
            .into_iter()
            .flat_map(|root| BIN_FOLDERS.map(|bin| root.join(bin)));
        self.find_in(
            &path_folders()
                .into_iter()
                .chain(installed)
                .collect::<Vec<_>>(),
        )
    }

    fn find_in(self, folders: &[PathBuf]) -> Result<Found> {
        let facts = self.facts();
        let candidates = folders
            .iter()
            .flat_map(|dir| facts.programs.iter().map(|name| dir.join(name)));
        let mut seen = Vec::new();
        let mut refusals = String::new();
        for path in candidates.filter(|path| path.is_file()) {
            let real = path.canonicalize().ok();
            if seen.contains(&real) {
                continue;
            }
            seen.push(real);
            match self.probe(&path) {
                Ok(found) => return Ok(found),
                Err(error) => refusals += &format!("\n  passed over {}: {error:#}", path.display()),
            }
        }
        bail!(
            "{self} {} or newer was not found; it is needed for {}{refusals}\n  \
             remedy: run `make {}` in ttpgen's source folder, or install {}",
            facts.oldest,
            self.purpose(),
            if self == Self::Loader {
                "loader"
            } else {
                "tools"
            },
            facts.source
        )
    }

    fn probe(self, path: &Path) -> Result<Found> {
        let facts = self.facts();
        let mut found = Found {
            path: std::path::absolute(path)?,
            version: String::new(),
        };
        let banner = run(found.command().arg(facts.version_flag))?;
        // Icarus says this, and still succeeds, when it is installed without its compiler.
        ensure!(
            !banner.contains("Unable to get version"),
            "it cannot run its own parts"
        );
        let version = version_in(&banner).context("it printed no version")?;
        ensure!(
            numbers(version) >= numbers(facts.oldest),
            "version {version} is too old"
        );
        found.version = version.to_owned();
        Ok(found)
    }
}

impl Found {
    /// A command that runs the tool, with the folder that it lives in on the child's `PATH`.
    ///
    /// conda-forge's Verilator finds its compiler that way, and Yosys its ABC. Give the YoWASP
    /// builds relative paths only: they see little outside their working directory.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        let mut folders = path_folders();
        let real = self
            .path
            .canonicalize()
            .unwrap_or_else(|_| self.path.clone());
        if let Some(home) = real
            .parent()
            .filter(|&home| !folders.iter().any(|dir| dir == home))
        {
            folders.insert(0, home.to_owned());
        }
        if let Ok(path) = env::join_paths(folders) {
            command.env("PATH", path);
        }
        // A `make` above us must not hand its flags and job server to the one Verilator starts.
        command
            .env_remove("MAKEFLAGS")
            .env_remove("MFLAGS")
            .env_remove("MAKELEVEL");
        command
    }

    /// The version number, such as `5.052`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Where the executable is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn path_folders() -> Vec<PathBuf> {
    env::var_os("PATH").map_or_else(Vec::new, |path| env::split_paths(&path).collect())
}

fn tools_folders() -> Vec<PathBuf> {
    if let Some(folder) = env::var_os("TTPGEN_TOOLS").filter(|folder| !folder.is_empty()) {
        return vec![folder.into()];
    }
    let above = |start: PathBuf| {
        start
            .ancestors()
            .map(|dir| dir.join(".tools"))
            .find(|dir| dir.is_dir())
    };
    [env::current_exe(), env::current_dir()]
        .into_iter()
        .flatten()
        .filter_map(above)
        .collect()
}

/// The first dotted number in a tool's banner.
fn version_in(banner: &str) -> Option<&str> {
    banner
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .map(|word| word.trim_matches('.'))
        .find(|word| word.contains('.'))
}

fn numbers(version: &str) -> Vec<u64> {
    version
        .split('.')
        .map_while(|part| part.parse().ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_from_banners() {
        for (banner, version) in [
            ("Verilator 5.006 2023-01-22 rev (Debian 5.006-3)", "5.006"),
            ("Yosys 0.69+ (git sha1 9f09efcdb, GNU 15.3.0)", "0.69"),
            (
                "Preparing nextpnr-ecp5. Wait... (Version nextpnr-0.11.1)",
                "0.11.1",
            ),
            ("Icarus Verilog version 11.0 (stable) ()", "11.0"),
        ] {
            assert_eq!(version_in(banner), Some(version));
        }
        assert!(numbers("0.11.1") > numbers("0.9"));
    }
}
