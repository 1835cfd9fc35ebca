//! Keys that hold a list of entries: `[[memory.region]]` and `[[memory.window]]`.

use super::columns::{BASE, Column, END, KEY, NODE, REMOTE, RIGHTS, SIZE};
use super::error::{ConfigError, closest, excerpt};
use super::file;
use super::keys::KEYS;
use super::kind::{Field, Value};
use super::layers::{Entry, Row};
use crate::memory::{Region, Window};

/// The fields of each entry. All are needed.
pub(super) struct Table(&'static [Column]);

macro_rules! table {
    ($name:ident of $type:ident { $($field:ident: $column:ident),+ }) => {
        pub(super) const $name: Table = Table(&[$($column),+]);

        impl Field for Vec<$type> {
            fn to_value(&self) -> Value {
                Value::Rows(self.iter().map(|row| vec![$(row.$field.into()),+]).collect())
            }

            fn from_value(value: Value) -> Self {
                let Value::Rows(rows) = value else {
                    unreachable!("a table was given {value:?}")
                };
                let entry = |row: Vec<u64>| {
                    let [$($field),+] = row.try_into().expect("a row has every field");
                    $type { $($field: $field as _),+ }
                };
                rows.into_iter().map(entry).collect()
            }
        }
    };
}

table!(REGIONS of Region { base: BASE, size: SIZE, rights: RIGHTS, key: KEY });
table!(WINDOWS of Window { base: BASE, size: SIZE, node: NODE, remote: REMOTE, key: KEY });

impl Table {
    /// The limits, in words.
    pub fn limit(&self) -> String {
        format!("entries with {}", self.names().join(", "))
    }

    /// The entries as an inline array, one a line.
    pub fn literal(&self, rows: &[Vec<u64>]) -> String {
        let lines = rows.iter().map(|row| format!("\n  {},", self.inline(row)));
        match rows {
            [] => "[]".to_owned(),
            _ => format!("[{}\n]", lines.collect::<String>()),
        }
    }

    /// The entries as `[[key]]` sections. With none, an example that is commented out.
    pub fn sections(&self, key: &str, rows: &[Vec<u64>]) -> String {
        let section = |row: &Vec<u64>| format!("[[{key}]]\n{}\n", self.fields(row).join("\n"));
        if rows.is_empty() {
            let example = section(&self.example());
            return example.lines().map(|line| format!("# {line}\n")).collect();
        }
        rows.iter().map(section).collect::<Vec<_>>().join("\n")
    }

    /// Reads the entries, and holds each to its limits.
    pub fn read(&self, entry: &Entry) -> Result<Value, ConfigError> {
        let rows = match &entry.value {
            Some(text) => file::inline_rows(text, &entry.place),
            None => entry.rows.clone(),
        };
        let rows = rows.ok_or_else(|| {
            let remedy = format!(
                "start each with [[{}]], or write [{}]",
                entry.key,
                self.inline(&self.example())
            );
            let error = entry.refuse("is not a list of entries", remedy);
            error.limit(self.limit())
        })?;
        let read = |(index, row)| self.read_row(&format!("{}[{index}]", entry.key), row);
        let rows: Result<_, _> = rows.iter().enumerate().map(read).collect();
        rows.map(Value::Rows)
    }

    fn read_row(&self, name: &str, row: &Row) -> Result<Vec<u64>, ConfigError> {
        let is_known = |field: &&Entry| self.names().contains(&field.key.as_str());
        if let Some(field) = row.fields.iter().find(|field| !is_known(field)) {
            return Err(self.unknown_field(name, field));
        }
        let values = self.0.iter().map(|column| read_field(name, row, column));
        let values: Vec<_> = values.collect::<Result<_, _>>()?;

        let named = || self.names().into_iter().zip(values.iter().copied());
        let size = named().find_map(|(field, value)| (field == SIZE.name).then_some(value));
        let mut starts = named().filter(|(field, _)| [BASE.name, REMOTE.name].contains(field));
        if let Some((field, start)) = starts.find(|(_, start)| size > Some(END - start)) {
            let problem = format!("{name} passes the end of the 48-bit addresses");
            let remedy = format!("lower {field}, or size to {}", (SIZE.literal)(END - start));
            let error = ConfigError::new(problem, remedy).at(&row.place);
            return Err(error.limit(format!("{field} + size is at most {END:#x}")));
        }
        Ok(values)
    }

    fn unknown_field(&self, name: &str, field: &Entry) -> ConfigError {
        let (word, names) = (excerpt(&field.key), self.names());
        let is_key = |key: &str| key == word || key.ends_with(&format!(".{word}"));
        let remedy = match closest(&word, names.iter().copied()) {
            _ if KEYS.iter().any(|key| is_key(key.name)) => {
                "move it up: a [[...]] takes all the keys below it".to_owned()
            }
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("remove it; the fields are {}", names.join(", ")),
        };
        ConfigError::new(format!("{name} has an unknown field `{word}`"), remedy).at(&field.place)
    }

    fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|column| column.name).collect()
    }

    fn example(&self) -> Vec<u64> {
        self.0.iter().map(|column| column.example).collect()
    }

    fn fields(&self, row: &[u64]) -> Vec<String> {
        let pairs = self.0.iter().zip(row);
        pairs.map(|(column, &value)| field(column, value)).collect()
    }

    fn inline(&self, row: &[u64]) -> String {
        format!("{{ {} }}", self.fields(row).join(", "))
    }
}

fn field(column: &Column, value: u64) -> String {
    format!("{} = {}", column.name, (column.literal)(value))
}

fn read_field(name: &str, row: &Row, column: &Column) -> Result<u64, ConfigError> {
    let example = field(column, column.example);
    let Some(entry) = row.fields.iter().find(|entry| entry.key == column.name) else {
        let problem = format!("{name} has no `{}`", column.name);
        return Err(ConfigError::new(problem, format!("add it, such as {example}")).at(&row.place));
    };
    let entry = Entry {
        key: format!("{name}.{}", column.name),
        ..entry.clone()
    };
    let list = (column.name == RIGHTS.name).then(|| entry.list.join(" "));
    let parsed = match entry.value.as_ref().or(list.as_ref()) {
        Some(text) => {
            (column.parse)(text.trim()).map_err(|fault| entry.refuse(&fault.problem, fault.remedy))
        }
        None => Err(entry.refuse(
            "is not a single value",
            format!("write {example}, for example"),
        )),
    };
    parsed.map_err(|error| error.limit(column.limit))
}
