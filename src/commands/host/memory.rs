//! `ttpgen host read`, `write` and `atomic`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ttpgen_host::memory::{self, Change, MAX_TRANSFER_BYTES, RemoteMemory};
use ttpgen_host::tools::memory::Place;
use ttpgen_spec::config::Unit;
use ttpgen_spec::memory::ADDRESS_BITS;

use super::connection::{Connection, channel};
use super::peer::Peer;
use super::{Format, dash_as};

/// In the order of their codes.
const OPERATIONS: [&str; memory::Atomic::ALL.len()] = [
    "add",
    "swap",
    "compare-swap",
    "min",
    "max",
    "and",
    "or",
    "xor",
    "min-unsigned",
    "max-unsigned",
];

#[derive(clap::Args)]
#[command(mut_arg("plain", |plain| plain.hide(true)))]
struct Target {
    /// The first byte at the peer, in decimal or after 0x
    #[arg(value_parser = address)]
    address: u64,

    /// The key of the peer's region, in decimal or after 0x
    #[arg(long, default_value = "0", value_parser = key)]
    key: u32,

    /// The peer's node, in hexadecimal, or with --udp its IPv4 address
    #[arg(long, value_name = "NODE", default_value = "1")]
    to: Peer,

    /// The peer's memory.request_vc
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = channel())]
    request_vc: u8,

    /// Its memory.response_vc
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = channel())]
    response_vc: u8,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
pub struct Read {
    #[command(flatten)]
    target: Target,

    /// How many bytes, such as 256 or 64KiB, up to 2GiB
    #[arg(value_parser = length)]
    length: u64,

    /// Where to write them, once all have come; - is standard output [default: print a hex dump]
    #[arg(short, long, value_name = "OUT", value_parser = dash_as("/dev/stdout"))]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Write {
    #[command(flatten)]
    target: Target,

    /// The file to write there, of up to 2 GiB; a pipe will do, and - is standard input
    #[arg(value_parser = dash_as("/dev/stdin"))]
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Atomic {
    #[command(flatten)]
    target: Target,

    /// What to do; min and max are signed
    #[arg(value_parser = operation())]
    operation: memory::Atomic,

    /// The other number, in decimal or after 0x; it may be negative
    #[arg(value_parser = number, allow_hyphen_values = true)]
    operand: i128,

    /// With compare-swap: what memory must hold for the operand to be stored
    #[arg(long, value_name = "NUMBER", value_parser = number, allow_hyphen_values = true)]
    compare: Option<i128>,

    /// The size of the number, to which the address is aligned
    #[arg(long, value_name = "BYTES", default_value = "8", value_parser = PossibleValuesParser::new(["4", "8"]).try_map(|size| size.parse::<u8>()))]
    size: u8,
}

impl Target {
    fn reach<T>(&self, work: impl FnOnce(Place) -> Result<T>) -> Result<T> {
        self.connection.reach(self.to, |endpoint, node| {
            let memory = RemoteMemory::new(endpoint, node).with_key(self.key);
            work(Place {
                endpoint,
                node,
                memory: memory.on_vcs(self.request_vc, self.response_vc),
                address: self.address,
            })
        })
    }
}

impl Read {
    pub fn run(self) -> Result<()> {
        let (Self { target, length, .. }, output) = (&self, self.output.as_deref());
        let report = match output {
            Some(path) => target.reach(|place| place.read(*length, path))?,
            None if target.format.json => target.reach(|place| place.quote(*length))?,
            None => return target.reach(|place| place.dump(*length)),
        };
        target.format.print_beside(output, &report)
    }
}

impl Write {
    pub fn run(self) -> Result<()> {
        let report = self.target.reach(|place| place.write(&self.file))?;
        self.target.format.print(&report)
    }
}

impl Atomic {
    pub fn run(self) -> Result<()> {
        match (self.operation == memory::Atomic::CompareSwap, self.compare) {
            (true, None) => bail!("compare-swap needs a number to expect\n  remedy: add --compare"),
            (false, Some(_)) => bail!("only compare-swap takes --compare"),
            _ => {}
        }
        let change = Change {
            operation: self.operation,
            bytes: self.size,
            operand: self.bits_of(self.operand)?,
            comparand: self.bits_of(self.compare.unwrap_or_default())?,
        };
        let report = self.target.reach(|place| place.atomic(change))?;
        self.target.format.print(&report)
    }

    /// A negative number is in two's complement.
    fn bits_of(&self, number: i128) -> Result<u64> {
        let count = 1 << (8 * self.size);
        ensure!(
            (-count / 2..count).contains(&number),
            "{number} does not fit in {} bytes",
            self.size
        );
        Ok(number.rem_euclid(count) as u64)
    }
}

fn operation() -> impl TypedValueParser<Value = memory::Atomic> {
    PossibleValuesParser::new(OPERATIONS).map(|name| {
        let code = OPERATIONS.iter().take_while(|&&each| each != name).count();
        memory::Atomic::ALL[code]
    })
}

fn address(text: &str) -> Result<u64, String> {
    match Unit::Bytes.read(text) {
        Ok(address) if address >> ADDRESS_BITS == 0 => Ok(address),
        _ => Err(format!(
            "write an address of up to {ADDRESS_BITS} bits, such as 4096 or 0x1000"
        )),
    }
}

fn length(text: &str) -> Result<u64, String> {
    match Unit::Bytes.read(text)? {
        bytes @ 1..=MAX_TRANSFER_BYTES => Ok(bytes),
        _ => Err("a transfer has from 1 byte to 2 GiB".into()),
    }
}

fn key(text: &str) -> Result<u32, &'static str> {
    (number(text).ok().and_then(|key| key.try_into().ok()))
        .ok_or("write a key of up to 32 bits, such as 7 or 0x5eed")
}

fn number(text: &str) -> Result<i128, &'static str> {
    let text = text.replace('_', "");
    let hex = |digits| u64::from_str_radix(digits, 16).map(i128::from);
    match text.split_once("0x") {
        Some(("", digits)) => hex(digits),
        Some(("-", digits)) => hex(digits).map(|magnitude| -magnitude),
        _ => text.parse(),
    }
    .or(Err(
        "write a whole number of up to 64 bits, such as -1 or 0xff",
    ))
}
