//! Reads a TOML file into entries that know their line.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::error::{ConfigError, excerpt};
use super::layers::{Entry, Row};
use super::units::{MIB, Unit};

const MAX_FILE: u64 = MIB;

pub(super) fn read(path: &Path) -> Result<Vec<Entry>, ConfigError> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            let remedy = "name a TOML file; `ttpgen init` writes one";
            ConfigError::new(format!("cannot read {name}: {error}"), remedy)
        })?;
    if bytes.len() as u64 > MAX_FILE {
        let problem = format!("{name} is too large to be a configuration");
        let error = ConfigError::new(problem, "check that this is the right file");
        return Err(error.limit(Unit::Bytes.format(MAX_FILE)));
    }
    let text = decode(&bytes).ok_or_else(|| {
        ConfigError::new(
            format!("{name} is not text"),
            "name a TOML file, saved as UTF-8",
        )
    })?;
    parse(name, text)
}

pub(super) fn parse(name: String, text: String) -> Result<Vec<Entry>, ConfigError> {
    let source = Source {
        name,
        line_ends: Some(text.match_indices('\n').map(|(end, _)| end).collect()),
        text,
    };
    let table = DeTable::parse(&source.text).map_err(|error| source.syntax_error(&error))?;
    Ok(source.entries(table.get_ref()))
}

/// Reads a setting's value as a list of tables, or as one table.
pub(super) fn inline_rows(text: &str, place: &str) -> Option<Vec<Row>> {
    let source = Source {
        name: place.to_owned(),
        text: text.to_owned(),
        line_ends: None,
    };
    let value = DeValue::parse(&source.text).ok()?;
    match value.get_ref() {
        DeValue::Array(items) => source.rows(items),
        _ => source.rows(&[value]),
    }
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Every line comes to end in `\n`, and the
/// no-break spaces of text copied from a web page become plain ones.
///
/// Any other encoding is read as Latin-1: a wrong guess is harmless in a comment, and refused in
/// a key or value.
fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8(rest.to_vec())
            .unwrap_or_else(|_| rest.iter().copied().map(char::from).collect()),
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    (!text.contains('\0')).then(|| text.replace('\u{a0}', " "))
}

struct Source {
    name: String,
    text: String,
    /// `None` for a setting, which has no lines.
    line_ends: Option<Vec<usize>>,
}

impl Source {
    fn entries(&self, table: &DeTable) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.flatten("", table, &mut entries);
        entries.sort_by_key(|&(offset, _)| offset);
        entries.into_iter().map(|(_, entry)| entry).collect()
    }

    fn rows(&self, items: &[toml::Spanned<DeValue>]) -> Option<Vec<Row>> {
        let row = |item: &toml::Spanned<DeValue>| {
            Some(Row {
                fields: self.entries(item.get_ref().as_table()?),
                place: self.place(item.span().start),
            })
        };
        items.iter().map(row).collect()
    }

    /// Lists the values under `table` by dotted name, each with its offset in the file.
    fn flatten(&self, prefix: &str, table: &DeTable, entries: &mut Vec<(usize, Entry)>) {
        for (name, value) in table {
            let key = format!("{prefix}{}", name.get_ref());
            let written = &self.text[value.span()];
            let items = value.get_ref().as_array().into_iter().flatten();
            let item_text = |item: &toml::Spanned<DeValue>| {
                item.get_ref()
                    .as_str()
                    .unwrap_or(&self.text[item.span()])
                    .to_owned()
            };
            let list = items.map(item_text).collect();
            let rows = (value.get_ref().as_array()).and_then(|items| self.rows(items));
            let value = match value.get_ref() {
                DeValue::Table(inner) if !inner.is_empty() => {
                    self.flatten(&format!("{key}."), inner, entries);
                    continue;
                }
                DeValue::Table(_) | DeValue::Array(_) => None,
                DeValue::String(text) => Some(text.to_string()),
                DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                    .map_or(Some(written.to_owned()), |number| Some(number.to_string())),
                DeValue::Float(number) => (number.as_str().parse::<f64>())
                    .map_or(Some(written.to_owned()), |number| Some(number.to_string())),
                DeValue::Boolean(_) | DeValue::Datetime(_) => Some(written.to_owned()),
            };
            let offset = name.span().start;
            let entry = Entry {
                key,
                value,
                list,
                rows,
                written: written.to_owned(),
                place: self.place(offset),
            };
            entries.push((offset, entry));
        }
    }

    fn before(&self, offset: usize) -> &str {
        &self.text[..self.text.floor_char_boundary(offset)]
    }

    fn place(&self, offset: usize) -> String {
        let Some(ends) = &self.line_ends else {
            return self.name.clone();
        };
        let line = ends.partition_point(|&end| end < offset) + 1;
        format!("{}:{line}", self.name)
    }

    fn syntax_error(&self, error: &toml::de::Error) -> ConfigError {
        let offset = error.span().map_or(0, |span| span.start);
        let start = self.before(offset).rfind('\n').map_or(0, |end| end + 1);
        let line = self.text[start..].lines().next().unwrap_or("");
        let line = line.split('#').next().unwrap_or(line).trim();
        let remedy = match line.split_once('=') {
            _ if error.message().contains("duplicate") => "set each key once".to_owned(),
            _ if line.starts_with("```") => "remove the Markdown fence around the keys".to_owned(),
            _ if line.contains(['“', '”', '‘', '’']) => {
                "use straight quotes: \"".to_owned()
            }
            Some((key, value)) if !value.is_empty() && !value.contains(['"', '\'', '[', '{']) => {
                let (key, value) = (excerpt(key.trim()), excerpt(value.trim()));
                format!("put the value in quotes: {key} = \"{value}\"")
            }
            _ => "write one KEY = VALUE a line, such as clock = \"100 MHz\"".to_owned(),
        };
        let problem = format!("`{}` is not valid TOML: {}", excerpt(line), error.message());
        ConfigError::new(problem, remedy).at(self.place(offset))
    }
}
