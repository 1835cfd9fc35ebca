//! Numbers with units, read and written exactly: no value passes through floating point.

use super::error::Fault;

pub(super) const KIB: u64 = 1 << 10;
pub(super) const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
const TIB: u64 = 1 << 40;
const KILO: u64 = 1_000;
pub(super) const MEGA: u64 = 1_000_000;
pub(super) const GIGA: u64 = 1_000_000_000;
pub(super) const MS: u64 = 1_000;
pub(super) const SECOND: u64 = 1_000_000;

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// A plain number.
    Count,
    /// A width, in bits.
    Bits,
    /// A size, in bytes.
    Bytes,
    /// A frequency, in hertz.
    Frequency,
    /// A rate, in bits per second.
    BitRate,
    /// A time, in microseconds: the core's tick.
    Time,
    /// A time, in nanoseconds.
    Delay,
    /// A length, in metres.
    Length,
}

/// A multiple of the base unit, and its spellings. The first is the one we write.
type Scale = (u64, &'static [&'static str]);

impl Unit {
    /// Writes `value` in the largest unit that suits it, such as `156.25 MHz`.
    pub fn format(self, value: u64) -> String {
        let suits = |&&(scale, _): &&Scale| match self {
            Self::Bytes if value <= KIB => scale == 1,
            Self::Bytes => value.is_multiple_of(scale),
            _ => value >= scale,
        };
        let Some(&(scale, spellings)) = self.scales().iter().rev().find(suits) else {
            return value.to_string();
        };
        let places = scale.ilog10() as usize;
        let number = format!("{}.{:0places$}", value / scale, value % scale);
        let number = number.trim_end_matches('0').trim_end_matches('.');
        format!("{number} {}", spellings[0]).trim_end().to_owned()
    }

    fn scales(self) -> &'static [Scale] {
        match self {
            Self::Count => &[(1, &[""])],
            Self::Bits => &[(1, &["", "bit", "bits"])],
            Self::Bytes => &[
                (1, &["B", "", "byte", "bytes"]),
                (KIB, &["KiB"]),
                (MIB, &["MiB"]),
                (GIB, &["GiB"]),
                (TIB, &["TiB"]),
            ],
            Self::Frequency => &[
                (1, &["Hz", ""]),
                (KILO, &["kHz"]),
                (MEGA, &["MHz"]),
                (GIGA, &["GHz"]),
            ],
            Self::BitRate => &[
                (1, &["b/s", "", "bps", "bit/s"]),
                (KILO, &["kb/s", "kbps", "kbit/s"]),
                (MEGA, &["Mb/s", "Mbps", "Mbit/s", "Mbit", "M"]),
                (GIGA, &["Gb/s", "Gbps", "Gbit/s", "Gbit", "G"]),
            ],
            Self::Time => &[
                (1, &["us", "µs", "μs", "usec"]),
                (MS, &["ms", "msec"]),
                (SECOND, &["s", "sec", "second", "seconds"]),
            ],
            Self::Delay => &[
                (1, &["ns", "nsec"]),
                (KILO, &["us", "µs", "μs", "usec"]),
                (MEGA, &["ms", "msec"]),
            ],
            Self::Length => &[
                (1, &["m", "metre", "metres", "meter", "meters"]),
                (KILO, &["km"]),
            ],
        }
    }

    /// Reads a value as a configuration would, or says what is wrong with it and what to do.
    pub fn read(self, text: &str) -> Result<u64, String> {
        (self.parse(text)).map_err(|fault| format!("it {}; {}", fault.problem, fault.remedy))
    }

    /// Reads a number and its unit, in any case and with or without a space between them.
    pub(super) fn parse(self, text: &str) -> Result<u64, Fault> {
        if text.starts_with('-') {
            return Err(Fault::new("is negative", "drop the minus sign"));
        }
        let Some((number, suffix)) = Decimal::split(text) else {
            return Err(Fault::new("is not a number", self.how_to_write()));
        };
        if suffix.starts_with(',') {
            let remedy = "write a fraction with a point, and thousands without a separator";
            return Err(Fault::new("has a comma in its number", remedy));
        }
        if number.digits == 0 && suffix.is_empty() {
            return Ok(0);
        }
        let (number, scale) = match self {
            Self::Time if suffix.eq_ignore_ascii_case("ns") => (number.thousandth(), 1),
            Self::Time if suffix.eq_ignore_ascii_case("min") => (number, 60 * SECOND),
            _ => (number, self.scale_of(suffix)?),
        };
        let is_rate = matches!(self, Self::Frequency | Self::BitRate);
        match number.times(scale) {
            // Whoever writes `clock = 100` means megahertz.
            value if is_rate && suffix.is_empty() && value < Some(MEGA) => {
                Err(Fault::new("has no unit", self.how_to_write()))
            }
            value => value.ok_or_else(|| self.not_whole()),
        }
    }

    fn scale_of(self, suffix: &str) -> Result<u64, Fault> {
        // Case is free everywhere else, but here it is a factor of eight.
        if self == Self::BitRate && (suffix.ends_with("B/s") || suffix.ends_with("Bps")) {
            let remedy = "give the rate in bits per second, such as \"10 Gb/s\"";
            return Err(Fault::new("is in bytes per second", remedy));
        }
        let spelt = |name: &&str| name.eq_ignore_ascii_case(suffix);
        if let Some(&(scale, _)) = self.scales().iter().find(|(_, all)| all.iter().any(spelt)) {
            return Ok(scale);
        }
        Err(match (self, suffix.to_ascii_lowercase().as_str()) {
            (Self::Bytes, "k" | "kb" | "m" | "mb" | "g" | "gb") => Fault::new(
                format!("is ambiguous: {suffix} can count in steps of 1000 or 1024"),
                "write KiB, MiB or GiB, or the number of bytes",
            ),
            (_, "") => Fault::new("has no unit", self.how_to_write()),
            _ => Fault::new("has an unknown unit", self.how_to_write()),
        })
    }

    fn not_whole(self) -> Fault {
        let problem = match self {
            Self::Count | Self::Bits => "is not a whole number",
            Self::Bytes => "is not a whole number of bytes",
            Self::Frequency => "is not a whole number of hertz",
            Self::BitRate => "is not a whole number of bits per second",
            Self::Time => "is not a whole number of microseconds",
            Self::Delay => "is not a whole number of nanoseconds",
            Self::Length => "is not a whole number of metres",
        };
        Fault::new(problem, self.how_to_write())
    }

    fn how_to_write(self) -> &'static str {
        match self {
            Self::Count | Self::Bits => "write a plain whole number",
            Self::Bytes => "write a size in B, KiB or MiB, such as \"64 KiB\"",
            Self::Frequency => "write a frequency in Hz, kHz, MHz or GHz, such as \"156.25 MHz\"",
            Self::BitRate => "write a rate in Mb/s or Gb/s, such as \"10 Gb/s\"",
            Self::Time => "write a time in us, ms or s, such as \"250 us\"",
            Self::Delay => "write a time in ns, us or ms, such as \"500 ns\"",
            Self::Length => "write a length in m or km, rounded up, such as \"10 m\"",
        }
    }
}

/// The number `digits / 10^places`.
#[derive(Clone, Copy)]
struct Decimal {
    digits: u128,
    places: u32,
}

impl Decimal {
    /// Splits `text` into its leading number and the rest.
    fn split(text: &str) -> Option<(Self, &str)> {
        let text = text.strip_prefix('+').unwrap_or(text);
        if let Some(hex) = text.strip_prefix("0x") {
            let digits = u128::from_str_radix(&hex.replace('_', ""), 16).ok()?;
            return Some((Self { digits, places: 0 }, ""));
        }
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '_');
        let number = text[..text.len() - rest.len()].replace('_', "");
        let (whole, fraction) = number.split_once('.').unwrap_or((&number, ""));
        let number = Self {
            digits: format!("{whole}{fraction}").parse().ok()?,
            places: fraction.len().try_into().ok()?,
        };
        Some((number, rest.trim()))
    }

    fn thousandth(self) -> Self {
        let places = self.places.saturating_add(3);
        Self { places, ..self }
    }

    /// The product if it is whole. One too large saturates, and so fails the key's limit.
    fn times(self, scale: u64) -> Option<u64> {
        let divisor = 10_u128.checked_pow(self.places)?;
        let Some(product) = self.digits.checked_mul(scale.into()) else {
            return Some(u64::MAX);
        };
        product
            .is_multiple_of(divisor)
            .then(|| (product / divisor).try_into().unwrap_or(u64::MAX))
    }
}
