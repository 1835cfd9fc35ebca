//! The kinds of value that a key can take, and their limits.

use std::time::Duration;

use super::channels;
use super::error::{Fault, closest};
use super::tables::Table;
use super::units::Unit;
use crate::network::Prefix;
use crate::node;

const MAX_IDENTIFIER: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Text(String),
    Flag(bool),
    /// In the base unit of the key's [`Unit`].
    Number(u64),
    /// `auto` or `none`.
    Unset,
    /// The fields of each entry of a table.
    Rows(Vec<Vec<u64>>),
}

pub(super) enum Kind {
    Identifier,
    Flag,
    Number(Range),
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A set of virtual channels.
    Channels,
    /// A number, or `auto` to have it derived.
    OrAuto(&'static Kind),
    /// A value, or `none`.
    OrNone(&'static Kind),
    /// A station's MAC address.
    Mac,
    /// An IPv4 prefix.
    Prefix,
    /// A list of entries, which is no single text to parse.
    Table(&'static Table),
}

pub(super) struct Range {
    unit: Unit,
    min: u64,
    max: u64,
    step: Step,
}

enum Step {
    MultipleOf(u64),
    PowerOfTwo,
    /// Only these, in rising order.
    Among(&'static [u64]),
}

impl Kind {
    pub const fn range(unit: Unit, min: u64, max: u64) -> Self {
        Self::multiple_of(1, unit, min, max)
    }

    pub const fn multiple_of(factor: u64, unit: Unit, min: u64, max: u64) -> Self {
        Self::number(unit, min, max, Step::MultipleOf(factor))
    }

    pub const fn power_of_two(unit: Unit, min: u64, max: u64) -> Self {
        Self::number(unit, min, max, Step::PowerOfTwo)
    }

    pub const fn among(unit: Unit, rising: &'static [u64]) -> Self {
        Self::number(
            unit,
            rising[0],
            rising[rising.len() - 1],
            Step::Among(rising),
        )
    }

    const fn number(unit: Unit, min: u64, max: u64, step: Step) -> Self {
        Self::Number(Range {
            unit,
            min,
            max,
            step,
        })
    }

    /// Reads a value and holds it to the limits.
    pub fn parse(&self, text: &str) -> Result<Value, Fault> {
        let text = text.trim();
        match self {
            Self::Identifier => check_identifier(text).map(|()| Value::Text(text.to_owned())),
            Self::Flag => match text.to_ascii_lowercase().parse() {
                Ok(flag) => Ok(Value::Flag(flag)),
                Err(_) => Err(Fault::new("is not a flag", "write true or false")),
            },
            Self::Number(range) => range.check(range.unit.parse(text)?).map(Value::Number),
            Self::Choice(words) => choose(words, text).map(|word| Value::Text(word.to_owned())),
            Self::Channels => channels::parse(text).map(|set| Value::Number(set.into())),
            Self::OrAuto(_) if text.eq_ignore_ascii_case("auto") => Ok(Value::Unset),
            Self::OrNone(_) if text.eq_ignore_ascii_case("none") => Ok(Value::Unset),
            Self::OrAuto(kind) | Self::OrNone(kind) => kind.parse(text),
            Self::Mac => parse_mac(text).map(Value::Number),
            Self::Prefix => match text.parse::<Prefix>() {
                Ok(prefix) => Ok(prefix.to_value()),
                Err(remedy) => Err(Fault::new("is not a prefix for nodes", remedy)),
            },
            Self::Table(_) => unreachable!("a table reads its own entries"),
        }
    }

    /// The limits, in words.
    pub fn limit(&self) -> String {
        match self {
            Self::Identifier => format!(
                "a letter, then letters, digits and single underscores; at most {MAX_IDENTIFIER} characters"
            ),
            Self::Flag => "true or false".to_owned(),
            Self::Number(range) => range.describe(),
            Self::Choice(words) => format!("one of {}", words.join(", ")),
            Self::Channels => channels::LIMIT.to_owned(),
            Self::OrAuto(kind) => format!("auto, or {}", kind.limit()),
            Self::OrNone(kind) => format!("none, or {}", kind.limit()),
            Self::Table(table) => table.limit(),
            Self::Mac => "a unicast MAC address".to_owned(),
            Self::Prefix => {
                let (shortest, longest) = Prefix::LENGTHS.into_inner();
                format!("an IPv4 prefix of {shortest} to {longest} bits")
            }
        }
    }

    /// The TOML that reads back as `value`.
    pub fn literal(&self, value: &Value) -> String {
        match (self, value) {
            (Self::Number(range), Value::Number(number)) => range.literal(*number),
            (Self::Channels, Value::Number(set)) => {
                format!("\"{}\"", channels::format(*set as u32))
            }
            (Self::Mac, Value::Number(mac)) => format!("\"{}\"", node::mac_text(*mac)),
            (Self::Table(table), Value::Rows(rows)) => table.literal(rows),
            (_, Value::Rows(_)) => unreachable!("only a table has rows"),
            (Self::OrNone(_), Value::Unset) => "\"none\"".to_owned(),
            (_, Value::Unset) => "\"auto\"".to_owned(),
            (Self::OrAuto(kind) | Self::OrNone(kind), _) => kind.literal(value),
            (_, Value::Number(number)) => number.to_string(),
            (_, Value::Flag(flag)) => flag.to_string(),
            (_, Value::Text(text)) => format!("\"{text}\""),
        }
    }
}

impl Range {
    fn check(&self, value: u64) -> Result<u64, Fault> {
        let (below, above, step) = match self.step {
            Step::Among(choices) if choices.contains(&value) => return Ok(value),
            Step::Among(choices) => {
                let above = choices.partition_point(|&choice| choice < value);
                let above = above.clamp(1, choices.len() - 1);
                (
                    choices[above - 1],
                    choices[above],
                    "one of the choices".to_owned(),
                )
            }
            _ if value < self.min => {
                let remedy = format!("use {} or more", self.literal(self.min));
                return Err(Fault::new("is too small", remedy));
            }
            _ if value > self.max => {
                let remedy = format!("use {} or less", self.literal(self.max));
                return Err(Fault::new("is too large", remedy));
            }
            Step::MultipleOf(factor) => (
                value - value % factor,
                value.next_multiple_of(factor),
                format!("a multiple of {factor}"),
            ),
            Step::PowerOfTwo => (
                1 << value.ilog2(),
                value.next_power_of_two(),
                "a power of two".to_owned(),
            ),
        };
        if below == above {
            return Ok(value);
        }
        let remedy = format!("use {} or {}", self.literal(below), self.literal(above));
        Err(Fault::new(format!("is not {step}"), remedy))
    }

    fn describe(&self) -> String {
        let (min, max) = (self.unit.format(self.min), self.unit.format(self.max));
        match self.step {
            Step::MultipleOf(1) => format!("{min} to {max}"),
            Step::MultipleOf(factor) => format!("a multiple of {factor} from {min} to {max}"),
            Step::Among(choices) => {
                let lower = choices.iter().filter(|&&choice| choice < self.max);
                let lower: Vec<_> = lower.map(|&choice| self.unit.format(choice)).collect();
                format!("{} or {max}", lower.join(", "))
            }
            Step::PowerOfTwo if self.max == 2 * self.min => format!("{min} or {max}"),
            Step::PowerOfTwo => format!("a power of two from {min} to {max}"),
        }
    }

    fn literal(&self, value: u64) -> String {
        let text = self.unit.format(value);
        if text.contains(' ') {
            format!("\"{text}\"")
        } else {
            text
        }
    }
}

fn choose(words: &[&'static str], text: &str) -> Result<&'static str, Fault> {
    let found = words.iter().find(|word| word.eq_ignore_ascii_case(text));
    found.copied().ok_or_else(|| {
        let remedy = match closest(text, words.iter().copied()) {
            Some(meant) => format!("did you mean \"{meant}\"?"),
            None => format!("write \"{}\", for example", words[0]),
        };
        Fault::new("is not one of the choices", remedy)
    })
}

/// A node alone is refused: a next hop seldom has the default prefix.
fn parse_mac(text: &str) -> Result<u64, Fault> {
    let remedy = match node::parse(text) {
        Ok(mac) if mac != 0 && text.len() >= 12 => return Ok(mac),
        _ => "write all six bytes, with an even first one, such as \"02:00:00:00:0a:01\"",
    };
    Err(Fault::new("is not a station's MAC address", remedy))
}

/// Verilator reserves double underscores, and a trailing one would make a pair in `NAME_core`.
fn check_identifier(text: &str) -> Result<(), Fault> {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric());
    if !text.starts_with(|c: char| c.is_ascii_alphabetic()) || !text.split('_').all(is_word) {
        let remedy = "use a name such as \"ttp\" or \"link_a\"";
        return Err(Fault::new("cannot start a Verilog module name", remedy));
    }
    if text.len() > MAX_IDENTIFIER {
        return Err(Fault::new("is too long", "shorten it"));
    }
    Ok(())
}

/// The Rust type of a key. Its [`Kind`] guarantees the variant that `from_value` gets.
pub(super) trait Field {
    fn to_value(&self) -> Value;
    fn from_value(value: Value) -> Self;
}

impl<T: Field> Field for Option<T> {
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Unset, T::to_value)
    }

    fn from_value(value: Value) -> Self {
        (value != Value::Unset).then(|| T::from_value(value))
    }
}

impl Field for Prefix {
    fn to_value(&self) -> Value {
        Value::Text(self.to_string())
    }

    fn from_value(value: Value) -> Self {
        let text = String::from_value(value);
        text.parse().expect("its kind has checked the prefix")
    }
}

macro_rules! field {
    ($type:ty, $variant:ident, $to:expr, $from:expr) => {
        impl Field for $type {
            fn to_value(&self) -> Value {
                Value::$variant($to(self))
            }

            fn from_value(value: Value) -> Self {
                match value {
                    Value::$variant(inner) => $from(inner),
                    other => unreachable!("a {} key was given {other:?}", stringify!($type)),
                }
            }
        }
    };
}

field!(String, Text, String::clone, String::from);
field!(bool, Flag, bool::clone, bool::from);
field!(u64, Number, u64::clone, u64::from);
field!(u32, Number, |n: &u32| u64::from(*n), |n| n as u32);
field!(usize, Number, |n: &usize| *n as u64, |n| n as usize);
field!(
    Duration,
    Number,
    |time: &Duration| time.as_micros() as u64,
    Duration::from_micros
);
