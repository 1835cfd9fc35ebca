//! Boards: what a board file says, and the ones that come with ttpgen.

mod file;
mod memory;
mod phy;
mod pins;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use ttpgen_spec::config::{Base, Carrier, Config, Sheet, Sources, Top, Unit};

pub use phy::{Phy, Reference, Rgmii};
pub(crate) use pins::Pin;

macro_rules! built_in {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../constraints/", $name, ".toml")))),+]
    };
}

const BUILT_IN: &[(&str, &str)] = built_in!("ecpix5", "colorlight-i9", "ecp5-evn");

/// A board with an ECP5 and an Ethernet port.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Board {
    /// What `--board` calls it, or the stem of its file.
    pub name: String,
    /// Its maker's name for it.
    pub description: String,
    /// Nobody is known to have run its kind of port with open tools.
    pub experimental: bool,
    /// What must be done to the board first.
    pub rework: Vec<String>,
    /// Its FPGA.
    pub chip: Chip,
    /// The oscillator's frequency.
    pub clock_hz: u64,
    /// The UART's rate.
    pub baud: u32,
    /// How it reaches Ethernet.
    pub phy: Phy,
    /// The block RAM that an image with `memory.enabled` has at address 0.
    pub ram_bytes: u64,
    pub(crate) pins: Vec<Pin>,
    pub(crate) leds_lit_low: bool,
    pub(crate) loader_board: Option<String>,
    pub(crate) loader_cable: Option<String>,
    core: Base,
}

/// An ECP5 in its package.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chip {
    /// nextpnr's name for the device, such as `um5g-85k`.
    pub device: String,
    /// Such as `CABGA381`.
    pub package: String,
    /// The speed grade.
    pub speed: u8,
}

impl Board {
    /// The boards that come with ttpgen.
    pub fn built_in() -> Result<Vec<Self>> {
        BUILT_IN.iter().map(|(name, _)| Self::find(name)).collect()
    }

    /// The file of a board that comes with ttpgen.
    pub fn built_in_file(name: &str) -> Option<&'static str> {
        built_in(name).map(|(_, text)| text)
    }

    /// The built-in board of this name, or else the one in the file at this path.
    pub fn find(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        if let Some((name, text)) = path.to_str().and_then(built_in) {
            return Ok(file::read(
                name,
                Sheet::parse(&format!("board {name}"), text)?,
            )?);
        }
        if path.extension().is_none() && !path.is_file() {
            let names: Vec<_> = BUILT_IN.iter().map(|&(name, _)| name).collect();
            bail!(
                "unknown board `{}`\n   limit: one of {}, or the path of a board file\n  \
                 remedy: `ttpgen boards {}` prints a file to start your own from",
                path.display().to_string().escape_debug(),
                names.join(", "),
                names[0]
            );
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(file::read(&stem, Sheet::read(path)?)?)
    }

    /// The board's own configuration, with the user's on top.
    pub fn config(&self, sources: &Sources) -> Result<Config> {
        let mut config = self.core.resolve(sources)?;
        if config.memory_enabled {
            config = self.core_with_region().resolve(sources)?;
        }
        self.check(&config)?;
        Ok(config)
    }

    /// Refuses a core that does not fit the board's port, or its RAM.
    pub(crate) fn check(&self, config: &Config) -> Result<()> {
        let quoted = |unit: Unit, value| format!("\"{}\"", unit.format(value));
        let (width, clock, rate) = (
            self.phy.mac_width(),
            self.phy.mac_hz(),
            self.phy.line_rate_bps(),
        );
        for (holds, setting) in [
            (config.top == Top::Core, "top = \"core\"".to_owned()),
            (
                config.link_carrier == Carrier::Framed,
                "link.carrier = \"framed\"".to_owned(),
            ),
            (
                config.line_rate_bps == rate,
                format!("line_rate = {}", quoted(Unit::BitRate, rate)),
            ),
            (
                config.data_width <= 128,
                "data_width = 64 or 128".to_owned(),
            ),
            (
                !config.network_side_port,
                "network.side_port = false".to_owned(),
            ),
            (config.mac_adapter, "mac.adapter = true".to_owned()),
            (config.mac_width == width, format!("mac.width = {width}")),
            (
                config.mac_clock_hz == clock,
                format!("mac.clock = {}", quoted(Unit::Frequency, clock)),
            ),
        ] {
            ensure!(
                holds,
                "{} on {} needs {setting}\n  remedy: leave that key to the board",
                self.phy,
                self.name
            );
        }
        self.check_memory(config)
    }

    /// The levels of the LEDs' pins when none is lit.
    #[doc(hidden)]
    pub fn dark_leds(&self) -> u8 {
        let pins = (1u16 << self.width_of("leds")) - 1;
        u8::from(self.leds_lit_low) * pins as u8
    }

    /// How many pins this port of the top module has.
    pub(crate) fn width_of(&self, port: &str) -> usize {
        self.pins.iter().filter(|pin| pin.port == port).count()
    }
}

fn built_in(name: &str) -> Option<(&'static str, &'static str)> {
    let mut all = BUILT_IN.iter().copied();
    all.find(|(known, _)| known.eq_ignore_ascii_case(name))
}

impl Chip {
    /// Lattice's name for the device, such as `LFE5UM5G-85F`.
    pub fn part(&self) -> String {
        let (family, size) = self.device.split_once('-').unwrap_or(("u", &self.device));
        format!("LFE5{}-{}", family.to_uppercase(), size.replace('k', "F"))
    }
}

impl std::fmt::Display for Chip {
    /// As a bitstream's header has it.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{}-{}{}", self.part(), self.speed, self.package))
    }
}
