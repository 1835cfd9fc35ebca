//! Lays a file and settings over a preset, and remembers where each value came from.

use std::collections::HashMap;
use std::path::PathBuf;

use super::error::{ConfigError, closest, excerpt};
use super::keys::{Config, KEYS, Key};
use super::kind::Kind;
use super::presets::{PRESETS, Preset};
use super::{FORMAT, combinations, fabric, file, memory_rules};

/// Where a configuration comes from, weakest first.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The preset to start from, in place of any that the file names.
    pub preset: Option<String>,
    /// A TOML file.
    pub file: Option<PathBuf>,
    /// `KEY=VALUE` settings, applied in order.
    pub settings: Vec<String>,
}

/// One key and its value, not yet checked.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: String,
    /// `None` for a list or a table.
    pub value: Option<String>,
    /// The items of a list.
    pub list: Vec<String>,
    /// The same, if all are tables.
    pub rows: Option<Vec<Row>>,
    /// The value as its author wrote it.
    pub written: String,
    pub place: String,
}

/// A table in a list.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub fields: Vec<Entry>,
    pub place: String,
}

/// The place at which each key got its value.
pub(super) type Places = HashMap<&'static str, String>;

impl Sources {
    /// Reads every layer and checks the result.
    pub fn resolve(&self) -> Result<Config, ConfigError> {
        self.resolve_with_preset().map(|(config, _)| config)
    }

    pub(super) fn resolve_with_preset(&self) -> Result<(Config, &'static Preset), ConfigError> {
        self.resolve_over(&[])
    }

    /// `base` lies between the preset and the file.
    pub(super) fn resolve_over(
        &self,
        base: &[Entry],
    ) -> Result<(Config, &'static Preset), ConfigError> {
        let entries = [base, &self.entries()?].concat();
        // First, because a later format may have keys that this one would call unknown.
        for entry in entries.iter().filter(|entry| entry.key == "format") {
            check_format(entry)?;
        }
        let mut preset = &PRESETS[0];
        for entry in entries.iter().filter(|entry| entry.key == "preset") {
            let name = entry.value.as_deref().unwrap_or(&entry.written);
            preset = Preset::find(name).map_err(|error| error.at(&entry.place))?;
        }

        let origin = format!("preset {}", preset.name);
        let mut places: Places = KEYS.iter().map(|key| (key.name, origin.clone())).collect();
        let mut config = Config::default();
        let from_preset = preset
            .settings
            .iter()
            .map(|(key, value)| Entry::new(key, value, &origin));
        for entry in from_preset.chain(entries) {
            if !matches!(entry.key.as_str(), "format" | "preset") {
                let key = apply(&entry, &mut config)?;
                places.insert(key.name, entry.place);
            }
        }
        fabric::suit_switch(&mut config, |key| places[key] == origin);
        combinations::check(&config, &places)?;
        memory_rules::check_tables(&config, &places)?;
        Ok((config, preset))
    }

    /// The keys that the file and the settings give, `preset` included.
    pub(super) fn stated_keys(&self) -> Result<Vec<String>, ConfigError> {
        Ok(self.entries()?.into_iter().map(|entry| entry.key).collect())
    }

    fn entries(&self) -> Result<Vec<Entry>, ConfigError> {
        let mut entries = match &self.file {
            Some(path) => file::read(path)?,
            None => Vec::new(),
        };
        entries.extend(
            self.preset
                .iter()
                .map(|name| Entry::new("preset", name, "--preset")),
        );
        for setting in &self.settings {
            entries.push(Entry::from_setting(setting)?);
        }
        Ok(entries)
    }
}

impl Entry {
    pub fn new(key: &str, written: &str, place: &str) -> Self {
        let unquote = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
        let value = unquote('"').or_else(|| unquote('\'')).unwrap_or(written);
        Self {
            key: key.to_owned(),
            value: Some(value.to_owned()),
            list: Vec::new(),
            rows: None,
            written: written.to_owned(),
            place: place.to_owned(),
        }
    }

    fn from_setting(setting: &str) -> Result<Self, ConfigError> {
        let place = format!("--set {}", excerpt(setting));
        match setting.split_once('=') {
            Some((key, value)) if !value.trim().is_empty() => {
                Ok(Self::new(key.trim(), value.trim(), &place))
            }
            _ => {
                let problem = format!("the setting `{}` has no value", excerpt(setting));
                Err(ConfigError::new(problem, "write KEY=VALUE, such as max_links=32").at(place))
            }
        }
    }

    pub fn refuse(&self, problem: &str, remedy: impl Into<String>) -> ConfigError {
        let problem = format!("{} = {} {problem}", self.key, excerpt(&self.written));
        ConfigError::new(problem, remedy).at(&self.place)
    }
}

pub(super) fn check_format(entry: &Entry) -> Result<(), ConfigError> {
    if entry.value == Some(FORMAT.to_string()) {
        return Ok(());
    }
    let remedy = format!("use a newer ttpgen, or write format = {FORMAT}");
    let error = entry.refuse("is not a format that this version reads", remedy);
    Err(error.limit(FORMAT.to_string()))
}

fn apply(entry: &Entry, config: &mut Config) -> Result<&'static Key, ConfigError> {
    let key = Key::find(&entry.key).ok_or_else(|| unknown_key(entry))?;
    if let Kind::Table(table) = key.kind {
        (key.set)(config, table.read(entry)?);
        return Ok(key);
    }
    let list = matches!(key.kind, Kind::Channels).then_some(&entry.written);
    let parsed = match entry.value.as_ref().or(list) {
        Some(text) => {
            (key.kind.parse(text)).map_err(|fault| entry.refuse(&fault.problem, fault.remedy))
        }
        None => {
            let remedy = format!("write {} = {}, for example", key.name, key.literal(config));
            Err(entry.refuse("is not a single value", remedy))
        }
    };
    (key.set)(
        config,
        parsed.map_err(|error| error.limit(key.kind.limit()))?,
    );
    Ok(key)
}

fn unknown_key(entry: &Entry) -> ConfigError {
    let names: Vec<_> = (KEYS.iter().map(|key| key.name))
        .chain(["preset", "format"])
        .collect();
    let remedy = match (
        entry.key.rsplit_once('.'),
        closest(&entry.key, names.iter().copied()),
    ) {
        (Some((table, _)), _) if Key::find(table).is_some_and(Key::is_table) => {
            format!(
                "start each entry with [[{table}]], in double brackets, or set the whole list: {table}=[{{ ... }}]"
            )
        }
        (Some((table, last)), _) if names.contains(&last) => {
            format!("`{last}` belongs at the top, outside [{}]", excerpt(table))
        }
        (_, Some(meant)) => format!("did you mean `{meant}`?"),
        (_, None) => format!("remove it; the keys are {}", names.join(", ")),
    };
    ConfigError::new(format!("unknown key `{}`", excerpt(&entry.key)), remedy).at(&entry.place)
}
