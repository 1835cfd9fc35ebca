//! Any other file of keys, read with a configuration's tolerance and refused in its words.

use std::path::Path;

use super::error::{ConfigError, closest, excerpt};
use super::kind::{Field, Kind};
use super::layers::{Entry, check_format};
use super::{Config, Sources, Unit, file};

/// The keys of a TOML file, which its reader takes one by one.
#[derive(Clone, Debug)]
pub struct Sheet {
    name: String,
    entries: Vec<Entry>,
    /// Every key that was asked for, to suggest in place of one that was not.
    asked: Vec<&'static str>,
    missing: Option<ConfigError>,
}

/// A key's value, not yet checked.
pub struct Cell(Entry);

/// Configuration keys that lie under a user's own.
#[derive(Clone, Debug, Default)]
pub struct Base(Vec<Entry>);

impl Sheet {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        Self::new(&path.display().to_string(), file::read(path)?)
    }

    /// Reads a file's text.
    pub fn parse(name: &str, text: &str) -> Result<Self, ConfigError> {
        Self::new(name, file::parse(name.to_owned(), text.to_owned())?)
    }

    fn new(name: &str, entries: Vec<Entry>) -> Result<Self, ConfigError> {
        let mut sheet = Self {
            name: name.to_owned(),
            entries,
            asked: Vec::new(),
            missing: None,
        };
        if let Some(Cell(format)) = sheet.take("format") {
            check_format(&format)?;
        }
        Ok(sheet)
    }

    /// Whether any key is in this table.
    pub fn has_table(&self, table: &str) -> bool {
        let mut keys = self.entries.iter().map(|entry| entry.key.split('.').next());
        keys.any(|first| first == Some(table))
    }

    /// A key that may be left out.
    pub fn take(&mut self, key: &'static str) -> Option<Cell> {
        self.asked.push(key);
        let index = self.entries.iter().position(|entry| entry.key == key)?;
        Some(Cell(self.entries.remove(index)))
    }

    /// A key that must be there. If it is not, `example` stands in until [`Self::finish`], which
    /// would rather name the key that was misspelt.
    pub fn need(&mut self, key: &'static str, example: &str) -> Cell {
        self.take(key).unwrap_or_else(|| {
            let error = self.refuse(
                &format!("`{key}` is missing"),
                &format!("add it, such as {key} = \"{example}\""),
            );
            self.missing.get_or_insert(error);
            Cell(Entry::new(key, example, &self.name))
        })
    }

    /// Whether [`Self::need`] has had to stand in for a key.
    pub fn lacks_a_key(&self) -> bool {
        self.missing.is_some()
    }

    /// The keys of `table`, as configuration keys over `defaults`.
    pub fn take_base(&mut self, table: &str, defaults: &[(&str, &str)]) -> Base {
        let prefix = format!("{table}.");
        let own = self
            .entries
            .extract_if(.., |entry| entry.key.starts_with(&prefix));
        let own = own.map(|mut entry| {
            entry.key.drain(..prefix.len());
            entry
        });
        let defaults = (defaults.iter()).map(|(key, value)| Entry::new(key, value, &self.name));
        Base(defaults.chain(own).collect())
    }

    /// An error about the file as a whole.
    pub fn refuse(&self, problem: &str, remedy: &str) -> ConfigError {
        ConfigError::new(problem, remedy).at(&self.name)
    }

    /// Refuses a key that nobody took, or else the lack of one that was needed.
    pub fn finish(&self) -> Result<(), ConfigError> {
        let is_known_table = |entry: &&Entry| {
            let mut tables = self.asked.iter().filter_map(|key| key.split_once('.'));
            entry.value.is_none() && tables.any(|(table, _)| table == entry.key)
        };
        let Some(entry) = self.entries.iter().find(|entry| !is_known_table(entry)) else {
            return self.missing.clone().map_or(Ok(()), Err);
        };
        let remedy = match closest(&entry.key, self.asked.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("remove it; the keys are {}", self.asked.join(", ")),
        };
        let problem = format!("unknown key `{}`", excerpt(&entry.key));
        Err(ConfigError::new(problem, remedy).at(&entry.place))
    }
}

impl Cell {
    /// Its text.
    pub fn text(&self) -> Result<&str, ConfigError> {
        let text = self.0.value.as_deref().map(str::trim);
        text.ok_or_else(|| self.refuse("is not a single value", "write one, without brackets"))
    }

    /// The items of a list, or the one text.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.value.iter().chain(&self.0.list).map(String::as_str)
    }

    /// The same, cut at spaces and commas.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let words = self
            .texts()
            .flat_map(|text| text.split([' ', ',', '\t', '\n']));
        words.filter(|word| !word.is_empty())
    }

    /// The tables of a list, such as the entries `[[key]]`, each with its own keys.
    pub fn sheets(&self) -> Result<Vec<Sheet>, ConfigError> {
        let remedy = format!("start each entry with a line [[{}]]", self.0.key);
        let rows = self.0.rows.as_ref();
        let rows = rows.ok_or_else(|| self.refuse("is not a list of tables", &remedy))?;
        let sheets = rows
            .iter()
            .map(|row| Sheet::new(&row.place, row.fields.clone()));
        sheets.collect()
    }

    /// Its file and line.
    pub fn place(&self) -> &str {
        &self.0.place
    }

    /// An error about one word of a list.
    pub fn refuse_word(&self, word: &str, problem: &str, remedy: &str) -> ConfigError {
        self.refuse(&format!("has `{}`, which {problem}", excerpt(word)), remedy)
    }

    /// A number from `min` to `max`.
    pub fn number(&self, unit: Unit, min: u64, max: u64) -> Result<u64, ConfigError> {
        self.parse(&Kind::range(unit, min, max))
    }

    /// True or false.
    pub fn flag(&self) -> Result<bool, ConfigError> {
        self.parse(&Kind::Flag)
    }

    /// One of `words`.
    pub fn choice(&self, words: &'static [&'static str]) -> Result<String, ConfigError> {
        self.parse(&Kind::Choice(words))
    }

    fn parse<T: Field>(&self, kind: &Kind) -> Result<T, ConfigError> {
        let refuse = |fault: super::error::Fault| self.refuse(&fault.problem, &fault.remedy);
        let value = kind
            .parse(self.text()?)
            .map_err(|fault| refuse(fault).limit(kind.limit()))?;
        Ok(T::from_value(value))
    }

    /// An error that starts with the key and its value.
    pub fn refuse(&self, problem: &str, remedy: &str) -> ConfigError {
        self.0.refuse(problem, remedy)
    }
}

impl Base {
    /// The same with one more default, which any other mention of `key` replaces.
    pub fn with_default(&self, key: &str, value: &str, place: &str) -> Self {
        Self([&[Entry::new(key, value, place)], &self.0[..]].concat())
    }

    /// The configuration that `sources` make of it.
    pub fn resolve(&self, sources: &Sources) -> Result<Config, ConfigError> {
        let (config, _) = sources.resolve_over(&self.0)?;
        Ok(config)
    }
}
