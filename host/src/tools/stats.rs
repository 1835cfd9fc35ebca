//! What a board's registers say: all of them, or those that are named.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use serde::ser::{Serialize, SerializeMap, Serializer};
use ttpgen_spec::registers::*;

use super::console::Console;

/// The pages that a report shows, and whether they hold counters.
const PAGES: &[(&str, &[Register], bool)] = &[
    ("Image", IMAGE_SETTINGS, false),
    ("Core", IDENTITY, false),
    ("Settings", SETTINGS, false),
    ("Counters", COUNTERS, true),
    ("Remote memory", MEMORY_IDENTITY, false),
    ("Remote memory's counters", MEMORY_COUNTERS, true),
    ("Link layer", LAYER_SETTINGS, false),
    ("Link layer's counters", LAYER_COUNTERS, true),
    ("MAC adapter", ADAPTER_STATE, false),
    ("MAC adapter's counters", ADAPTER_COUNTERS, true),
    ("Image's counters", IMAGE_COUNTERS, true),
    ("XAUI's counters", XAUI_COUNTERS, true),
];

/// `NAME` to read a register, or `NAME=VALUE` to write it.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    register: Register,
    value: Option<u32>,
}

impl FromStr for Request {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text
            .split_once('=')
            .map_or((text, None), |(name, value)| (name, Some(value)));
        let register = Register::find(name).with_context(|| {
            format!(
                "there is no register {name}; without a name, --json lists all but the tables' and those that are only written"
            )
        })?;
        let Some(value) = value else {
            ensure!(
                register.access != Access::Write,
                "{name} can only be written, as {name}=VALUE"
            );
            return Ok(Self {
                register,
                value: None,
            });
        };
        let is_writable = matches!(register.access, Access::Write | Access::ReadWrite);
        ensure!(is_writable, "{name} can only be read");
        let number = match value.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => value.parse(),
        };
        let most = u32::MAX >> (32 - register.bits);
        let value = number.ok().filter(|&number| number <= most);
        ensure!(
            value.is_some(),
            "{name} takes a number from 0 to {most}, or to {most:#x}"
        );
        Ok(Self { register, value })
    }
}

/// Values by name. As JSON it is one object.
#[derive(Debug, Default)]
pub struct Report {
    sections: Vec<Section>,
}

#[derive(Debug, Default)]
struct Section {
    title: Option<&'static str>,
    hides_zeros: bool,
    values: Vec<(Register, u32)>,
}

/// Carries out the requests in order. With none, it reads every page that the board has.
pub fn run(console: &mut Console, requests: &[Request]) -> Result<Report> {
    if requests.is_empty() {
        return read_all(console);
    }
    let is_of_image = |register: &Register| image().any(|it| it.name == register.name);
    if let Some(Register { name, .. }) = requests.iter().map(|it| it.register).find(is_of_image) {
        ensure!(
            console.read(IMAGE_MAGIC)? == (IMAGE_MAGIC.reset)(&Default::default()),
            "this device is a core alone, and has no {name}\n  remedy: use a board's image, as `sim serve --board` does"
        );
    }
    let mut section = Section::default();
    for &Request { register, value } in requests {
        match value {
            Some(value) => write(console, register, value)?,
            None => section.values.push((register, console.read(register)?)),
        }
    }
    Ok(Report {
        sections: vec![section],
    })
}

/// A page that the device lacks takes any write, and reads as 0.
fn write(console: &mut Console, register: Register, value: u32) -> Result<()> {
    console.write(register, value)?;
    let is_certain = all().chain(image()).any(|it| it.name == register.name);
    let can_tell = value != 0 && register.access == Access::ReadWrite;
    ensure!(
        is_certain || !can_tell || console.read(register)? != 0,
        "this device has no {}: it still reads as 0",
        register.name
    );
    Ok(())
}

fn read_all(console: &mut Console) -> Result<Report> {
    let mut report = Report::default();
    for &(title, page, hides_zeros) in PAGES {
        let readable = page
            .iter()
            .filter(|register| register.access != Access::Write);
        let values = readable.map(|&register| Ok((register, console.read(register)?)));
        report.sections.push(Section {
            title: Some(title),
            hides_zeros,
            values: values.collect::<Result<_>>()?,
        });
    }
    Ok(report)
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (register, value) in self.sections.iter().flat_map(|section| &section.values) {
            map.serialize_entry(register.name, value)?;
        }
        map.end()
    }
}

/// A page that is all zeros is left out: the board lacks it, or it has nothing to tell.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Section {
            title,
            hides_zeros,
            values,
        } in &self.sections
        {
            match title {
                Some(_) if values.iter().all(|&(_, value)| value == 0) => continue,
                Some(title) => writeln!(f, "{title}")?,
                None => {}
            }
            let indent = if title.is_some() { "  " } else { "" };
            for &(Register { name, .. }, value) in values {
                match hides_zeros {
                    true if value == 0 => {}
                    true => writeln!(f, "{indent}{name:<26}{value:>11}")?,
                    false => writeln!(f, "{indent}{name:<26}{value:>11}  {value:#x}")?,
                }
            }
        }
        Ok(())
    }
}
