//! Reads a board file. Nothing in it reaches a tool unless it is a number or a checked word.

use std::time::Duration;

use ttpgen_gen::verilog::Direction::{Input, Output};
use ttpgen_spec::config::{Cell, ConfigError, Sheet, Unit};

use super::memory::take_ram_bytes;
use super::pins::Pins;
use super::{Board, Chip, Phy, Reference, Rgmii};

type Result<T> = std::result::Result<T, ConfigError>;

const DEVICES: &[&str] = &[
    "12k", "25k", "45k", "85k", "um-25k", "um-45k", "um-85k", "um5g-25k", "um5g-45k", "um5g-85k",
];
const PACKAGES: &[&str] = &[
    "CABGA256",
    "CABGA381",
    "CABGA554",
    "CABGA756",
    "CSFBGA285",
    "TQFP144",
];
/// The first is the default, and the last is only for clocks.
const IO_STANDARDS: &[&str] = &[
    "LVCMOS33", "LVCMOS25", "LVCMOS18", "LVCMOS15", "LVCMOS12", "LVTTL33", "LVDS",
];
const MOST_LEDS: usize = 8;
const MOST_TAPS: u64 = 127;
const DEFAULT_BAUD: u64 = 115_200;
const DEFAULT_RESET_US: u64 = 20_000;
const MEGA: u64 = 1_000_000;

pub fn read(name: &str, mut sheet: Sheet) -> Result<Board> {
    let board = take_board(name, &mut sheet);
    // A misspelt key explains more than whatever followed from its lack.
    match board {
        Err(error) if !sheet.lacks_a_key() => Err(error),
        _ => sheet.finish().and(board),
    }
}

fn take_board(name: &str, sheet: &mut Sheet) -> Result<Board> {
    let mut pins = Pins::default();
    let chip = take_chip(sheet)?;

    pins.io = io_standard(sheet, "clock.io")?;
    pins.add("clk", Input, &sheet.need("clock.pin", "P3"))?;
    let clock = sheet.need("clock.frequency", "25 MHz");

    pins.io = io_standard(sheet, "reset.io")?;
    if let Some(button) = sheet.take("reset.pin") {
        pins.add("reset_n", Input, &button)?;
        pins.pull_up("reset_n");
    }

    let has_uart = sheet.has_table("uart");
    pins.io = io_standard(sheet, "uart.io")?;
    if has_uart {
        pins.add("uart_tx", Output, &sheet.need("uart.tx", "J17"))?;
        pins.add("uart_rx", Input, &sheet.need("uart.rx", "H18"))?;
        pins.pull_up("uart_rx");
    }
    let baud = or(sheet.take("uart.baud"), DEFAULT_BAUD, |cell| {
        cell.number(Unit::Count, 9600, 12 * MEGA)
    })?;

    pins.io = io_standard(sheet, "leds.io")?;
    if let Some(leds) = sheet.take("leds.pins") {
        pins.add_vector("leds", Output, &leds, 0..=MOST_LEDS)?;
    }
    let lit = or(sheet.take("leds.lit"), "low".to_owned(), |cell| {
        cell.choice(&["low", "high"])
    })?;

    let phy = take_phy(sheet, &chip, &mut pins)?;
    let (width, mac_clock) = (phy.mac_width().to_string(), phy.mac_hz().to_string());
    let defaults = [
        ("preset", phy.preset()),
        ("line_rate", &phy.line_rate_bps().to_string()),
        ("mac.adapter", "true"),
        ("mac.width", &width),
        ("mac.clock", &mac_clock),
    ];
    Ok(Board {
        name: printable(name),
        description: or(sheet.take("description"), String::new(), |cell| {
            cell.text().map(printable)
        })?,
        experimental: or(sheet.take("experimental"), false, Cell::flag)?,
        rework: or(sheet.take("rework"), Vec::new(), |cell| {
            Ok(cell.texts().map(printable).collect())
        })?,
        ram_bytes: take_ram_bytes(sheet, &chip)?,
        chip,
        clock_hz: clock.number(Unit::Frequency, 10 * MEGA, 400 * MEGA)?,
        baud: baud as u32,
        phy,
        pins: pins.all,
        leds_lit_low: lit == "low",
        loader_board: sheet
            .take("loader.board")
            .as_ref()
            .map(loader_name)
            .transpose()?,
        loader_cable: sheet
            .take("loader.cable")
            .as_ref()
            .map(loader_name)
            .transpose()?,
        core: sheet.take_base("core", &defaults),
    })
}

fn take_chip(sheet: &mut Sheet) -> Result<Chip> {
    let device = sheet.need("fpga.device", "45k").choice(DEVICES)?;
    let package = sheet.need("fpga.package", "CABGA381").choice(PACKAGES)?;
    let grade = sheet.need("fpga.speed", "8");
    let speed = grade.number(Unit::Count, 6, 8)? as u8;
    if device.starts_with("um5g") && speed != 8 {
        return Err(grade.refuse("is not a grade of the 5G parts", "write 8"));
    }
    Ok(Chip {
        device,
        package,
        speed,
    })
}

fn take_phy(sheet: &mut Sheet, chip: &Chip, pins: &mut Pins) -> Result<Phy> {
    match (sheet.has_table("rgmii"), sheet.has_table("xaui")) {
        (true, true) => {
            Err(sheet.refuse("a board has one Ethernet port", "remove [rgmii] or [xaui]"))
        }
        (false, true) => take_xaui(sheet, chip, pins).map(Phy::Xaui),
        (_, false) => take_rgmii(sheet, pins).map(Phy::Rgmii),
    }
}

fn take_rgmii(sheet: &mut Sheet, pins: &mut Pins) -> Result<Rgmii> {
    pins.io = io_standard(sheet, "rgmii.io")?;
    pins.add("rgmii_txc", Output, &sheet.need("rgmii.txc", "G1"))?;
    pins.add("rgmii_tx_ctl", Output, &sheet.need("rgmii.tx_ctl", "K1"))?;
    pins.add_vector(
        "rgmii_txd",
        Output,
        &sheet.need("rgmii.txd", "G2 H1 J1 J3"),
        4..=4,
    )?;
    pins.add("rgmii_rxc", Input, &sheet.need("rgmii.rxc", "H2"))?;
    pins.add("rgmii_rx_ctl", Input, &sheet.need("rgmii.rx_ctl", "P2"))?;
    pins.add_vector(
        "rgmii_rxd",
        Input,
        &sheet.need("rgmii.rxd", "K2 L1 N1 P1"),
        4..=4,
    )?;
    if or(sheet.take("rgmii.pull_up"), false, Cell::flag)? {
        pins.pull_up("rgmii_rxd");
    }
    if let Some(reset) = sheet.take("rgmii.reset") {
        pins.add("phy_reset_n", Output, &reset)?;
    }
    let reset_us = or(sheet.take("rgmii.reset_time"), DEFAULT_RESET_US, |cell| {
        cell.number(Unit::Time, 0, MEGA)
    })?;
    let mut taps = |key| sheet.need(key, "80").number(Unit::Count, 0, MOST_TAPS);
    Ok(Rgmii {
        tx_delay: taps("rgmii.tx_delay")? as u8,
        rx_delay: taps("rgmii.rx_delay")? as u8,
        reset_time: Duration::from_micros(reset_us),
    })
}

fn take_xaui(sheet: &mut Sheet, chip: &Chip, pins: &mut Pins) -> Result<Reference> {
    if !chip.device.starts_with("um") || chip.device.ends_with("25k") {
        let problem = format!(
            "the {} does not have the four lanes that XAUI takes",
            chip.part()
        );
        return Err(sheet.refuse(&problem, "use an LFE5UM or LFE5UM5G of 45F or 85F"));
    }
    pins.io = io_standard(sheet, "xaui.io")?;
    let reference = sheet.need("xaui.reference", "pll");
    match reference.text()?.to_lowercase().as_str() {
        "pll" => Ok(Reference::Pll),
        "extref1" => Ok(Reference::Extref1),
        _ if reference.text()?.len() > 4 => Err(reference.refuse(
            "is no source of 156.25 MHz",
            "write \"pll\", \"extref1\" or a ball",
        )),
        _ => pins
            .add("reference_clk", Input, &reference)
            .map(|()| Reference::Pin),
    }
}

fn or<T>(cell: Option<Cell>, default: T, parse: impl Fn(&Cell) -> Result<T>) -> Result<T> {
    cell.as_ref().map_or(Ok(default), parse)
}

fn io_standard(sheet: &mut Sheet, key: &'static str) -> Result<String> {
    let is_clock = matches!(key, "clock.io" | "xaui.io");
    let allowed = &IO_STANDARDS[..IO_STANDARDS.len() - usize::from(!is_clock)];
    or(sheet.take(key), IO_STANDARDS[0].to_owned(), |cell| {
        cell.choice(allowed)
    })
}

fn loader_name(cell: &Cell) -> Result<String> {
    let name = cell.text()?;
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let remedy = "`openFPGALoader --list-boards` and `--list-cables` show them";
    is_plain
        .then(|| name.to_owned())
        .ok_or_else(|| cell.refuse("is not one of openFPGALoader's names", remedy))
}

/// Keeps a text to one line of a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
