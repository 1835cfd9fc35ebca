//! Programs a board through openFPGALoader.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use ttpgen_tools::{Tool, run};

use crate::{BITSTREAM, Board};

/// More than any ECP5's bitstream.
const MOST_BYTES: u64 = 8 << 20;
/// The start of a bitstream names its part.
const HEADER_BYTES: usize = 256;
const PART_LABEL: &str = "Part: ";
/// The command that ends programming, and its padding.
const TRAILER: &[u8] = b"\x5e\0\0\0\xff\xff\xff\xff";

const NO_PERMISSION: (&str, &str) = (
    "you are not allowed to open the board's USB device",
    "install openFPGALoader's udev rules (Debian's package has them), join the group plugdev \
     (`sudo usermod -aG plugdev $USER`), log in again, and plug the board in again",
);
const NO_BOARD: (&str, &str) = (
    "no board was found on USB",
    "check its power and its JTAG cable with `openFPGALoader --scan-usb`; --cable names another kind of probe",
);
const WRONG_CHIP: (&str, &str) = (
    "the FPGA on the cable is not the one that the bitstream is for",
    "check --board",
);

/// What openFPGALoader says, what that means, and what to do. The first match counts.
const EXPLANATIONS: &[(&str, (&str, &str))] = &[
    ("usb_open() failed", NO_PERMISSION),
    ("permission", NO_PERMISSION),
    (
        "unable to claim usb device",
        (
            "another program is using the board's JTAG port",
            "close that program",
        ),
    ),
    (
        "error: no device found",
        (
            "the probe is there, but no FPGA answers it",
            "check the board's power and JTAG jumpers",
        ),
    ),
    ("device not found", NO_BOARD),
    ("no device found", NO_BOARD),
    ("mismatch between target's idcode", WRONG_CHIP),
    (
        "block protection",
        ("the flash is write-protected", "add `-- --unprotect-flash`"),
    ),
];

/// Where a bitstream goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// The FPGA itself, until power is lost.
    Sram,
    /// The flash that the FPGA starts from.
    Flash,
}

/// One call of openFPGALoader. It prints as a shell would take it.
#[derive(Debug)]
pub struct Load {
    arguments: Vec<OsString>,
}

impl Load {
    /// Checks that `bitstream`, a file or a build's folder, is for the board's FPGA. `cable`
    /// overrides the board's probe, and `extra` goes to openFPGALoader as it is.
    pub fn new(
        board: &Board,
        bitstream: &Path,
        memory: Memory,
        cable: Option<&str>,
        extra: &[OsString],
    ) -> Result<Self> {
        let mut arguments: Vec<OsString> = match (
            cable.or(board.loader_cable.as_deref()),
            &board.loader_board,
        ) {
            (Some(cable), _) => vec![format!("--cable={cable}").into()],
            (None, Some(name)) => vec![format!("--board={name}").into()],
            (None, None) => bail!(
                "the file of {} does not say how to reach it\n  remedy: add `loader.board` or `loader.cable` to it, or pass --cable",
                board.name
            ),
        };
        let flags: &[_] = match memory {
            Memory::Sram => &["--write-sram"],
            Memory::Flash => &["--write-flash", "--verify"],
        };
        arguments.extend(
            flags
                .iter()
                .map(OsString::from)
                .chain(extra.iter().cloned()),
        );

        let file = match bitstream.is_dir() {
            true => bitstream.join(BITSTREAM),
            false => bitstream.to_owned(),
        };
        check_bitstream(board, &file)?;
        if file.extension().is_none_or(|extension| extension != "bit") {
            arguments.push("--file-type=bit".into());
        }
        // A name that starts with a dash must not pass for an option.
        arguments.push(PathBuf::from_iter([Path::new("."), &file]).into());
        Ok(Self { arguments })
    }

    /// Programs the board.
    pub fn run(&self) -> Result<()> {
        let outcome = run(Tool::Loader.find()?.command().args(&self.arguments));
        outcome.map(drop).map_err(|error| {
            let said = error.to_string().to_lowercase();
            match EXPLANATIONS.iter().find(|(words, _)| said.contains(words)) {
                Some((_, (problem, remedy))) => anyhow!("{problem}\n  remedy: {remedy}\n{error}"),
                None => error,
            }
        })
    }
}

impl std::fmt::Display for Load {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", Tool::Loader.program())?;
        self.arguments.iter().try_for_each(|argument| {
            let word = argument.to_string_lossy();
            match word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_./=:".contains(c))
            {
                true => write!(f, " {word}"),
                false => write!(f, " '{}'", word.replace('\'', r"'\''")),
            }
        })
    }
}

fn check_bitstream(board: &Board, file: &Path) -> Result<()> {
    let mut bytes = Vec::new();
    match File::open(file).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(
            "there is no bitstream at {}\n  remedy: make one with `ttpgen build --board`, or name the one to load",
            file.display()
        ),
        outcome => outcome.with_context(|| format!("cannot read {}", file.display()))?,
    };
    let header = String::from_utf8_lossy(&bytes[..bytes.len().min(HEADER_BYTES)]);
    let part = header
        .split_once(PART_LABEL)
        .and_then(|(_, rest)| rest.split('\0').next());
    let part =
        part.with_context(|| format!("{} is not a bitstream from ecppack", file.display()))?;
    ensure!(
        part == board.chip.to_string(),
        "{} is for an {}, and {} has an {}\n  remedy: build it again for this board",
        file.display(),
        part.escape_debug(),
        board.name,
        board.chip
    );
    ensure!(
        bytes.ends_with(TRAILER),
        "{} has been cut short\n  remedy: build or copy it again",
        file.display()
    );
    Ok(())
}
