//! Writes configurations as TOML.

use super::FORMAT;
use super::error::ConfigError;
use super::keys::{Config, KEYS, Key};
use super::kind::{Kind, Value};
use super::layers::Sources;
use super::presets::PRESETS;

impl Config {
    /// Every key with its value, as a file would write it.
    pub fn values(&self) -> impl Iterator<Item = (&'static str, String)> {
        KEYS.iter().map(|key| (key.name, key.literal(self)))
    }

    /// A file that states every key, and so reads back as `self` whatever the preset.
    pub fn to_toml(&self) -> String {
        let lines = self
            .values()
            .map(|(key, value)| format!("{key} = {value}\n"));
        format!("format = {FORMAT}\n{}", lines.collect::<String>())
    }
}

impl Sources {
    /// A commented file to start from. Keys that keep the preset's value are commented out.
    pub fn starter_file(&self) -> Result<String, ConfigError> {
        let (config, preset) = self.resolve_with_preset()?;
        let base = Config::preset(preset.name)?;
        let presets: String = PRESETS
            .iter()
            .map(|preset| format!("#   {:<9} {}\n", preset.name, preset.purpose))
            .collect();
        let keys: String = KEYS
            .iter()
            .map(|key| paragraph(key, &config, &base))
            .collect();
        Ok(format!(
            "# A ttpgen configuration. To change a key, remove the # before it.\n\
             format = {FORMAT}\n\n\
             # The preset gives every key that this file leaves out.\n\
             {presets}preset = \"{}\"\n{keys}",
            preset.name
        ))
    }
}

fn paragraph(key: &Key, config: &Config, base: &Config) -> String {
    let doc: String = key.doc_lines().map(|line| format!("# {line}\n")).collect();
    let value = key.literal(config);
    let comment = if value == key.literal(base) { "# " } else { "" };
    let setting = match (&key.kind, (key.get)(config)) {
        (Kind::Table(table), Value::Rows(rows)) => table.sections(key.name, &rows),
        _ => format!("{comment}{} = {value}\n", key.name),
    };
    format!("\n{doc}# Limit: {}.\n{setting}", key.kind.limit())
}

/// The manual's table of keys, in Markdown.
pub fn reference_table() -> String {
    let row = |key: &Key| {
        let meaning = key.doc_lines().collect::<Vec<_>>().join(" ");
        let default = key.literal(&Config::default());
        format!(
            "| `{}` | `{default}` | {} | {meaning} |\n",
            key.name,
            key.kind.limit()
        )
    };
    let rows: String = KEYS.iter().map(row).collect();
    format!("| Key | Default | Limit | Meaning |\n|---|---|---|---|\n{rows}")
}
