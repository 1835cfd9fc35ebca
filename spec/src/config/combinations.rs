//! Limits that tie one key to another.

use std::time::Duration;

use super::error::ConfigError;
use super::keys::{Config, Key};
use super::layers::Places;
use super::units::Unit;
use super::{adapter_rules, fabric_rules, link_rules, memory_rules, network_rules};

/// A link must be able to time out this often, fully backed off, before it is given up.
const TIMEOUTS_BEFORE_GIVING_UP: u32 = 4;

/// The most payloads that the replay buffer can tell apart.
const MAX_CELLS: usize = 16_384;

pub(super) struct Rule {
    pub holds: bool,
    pub keys: &'static [&'static str],
    pub limit: String,
    pub remedy: String,
}

pub(super) fn check(config: &Config, places: &Places) -> Result<(), ConfigError> {
    let mut all = (rules(config).into_iter())
        .chain(fabric_rules::rules(config))
        .chain(adapter_rules::rules(config))
        .chain(network_rules::rules(config))
        .chain(memory_rules::rules(config))
        .chain(link_rules::rules(config));
    let Some(rule) = all.find(|rule| !rule.holds) else {
        return Ok(());
    };
    let keys = || rule.keys.iter().filter_map(|name| Key::find(name));
    let values: Vec<_> = keys()
        .map(|key| format!("{} = {}", key.name, key.literal(config)))
        .collect();
    let problem = format!(
        "{} does not go with {}",
        values[0],
        values[1..].join(" and ")
    );
    let error = ConfigError::new(problem, rule.remedy).limit(rule.limit);
    Err(keys().fold(error, |error, key| {
        error.at(format!("{} ({})", places[key.name], key.name))
    }))
}

fn rules(config: &Config) -> [Rule; 6] {
    let beat = config.data_width / 8;
    let time = |time: Duration| Unit::Time.format(time.as_micros() as u64);
    let datapath = config.clock_hz * config.data_width as u64;
    let clock_needed = config.line_rate_bps.div_ceil(config.data_width as u64);
    let patience = config.max_timeout * TIMEOUTS_BEFORE_GIVING_UP;
    [
        Rule {
            holds: config.line_rate_bps <= datapath,
            keys: &["line_rate", "data_width", "clock"],
            limit: "line_rate is at most data_width x clock".to_owned(),
            remedy: format!(
                "lower line_rate to \"{}\" or less, or raise clock to \"{}\"",
                Unit::BitRate.format(datapath),
                Unit::Frequency.format(clock_needed)
            ),
        },
        Rule {
            holds: config.max_payload.is_multiple_of(beat),
            keys: &["max_payload", "data_width"],
            limit: "max_payload is a whole number of beats".to_owned(),
            remedy: format!(
                "raise max_payload to {}",
                config.max_payload.next_multiple_of(beat)
            ),
        },
        Rule {
            holds: config.replay_cells() <= MAX_CELLS,
            keys: &["replay_buffer", "max_payload"],
            limit: format!("the replay buffer holds at most {MAX_CELLS} payloads"),
            remedy: format!(
                "lower replay_buffer to \"{}\", or raise max_payload to {}",
                Unit::Bytes.format((MAX_CELLS * config.max_payload.next_power_of_two()) as u64),
                config.replay_buffer / MAX_CELLS
            ),
        },
        Rule {
            holds: config.min_timeout <= config.first_timeout,
            keys: &["min_timeout", "first_timeout"],
            limit: "min_timeout is at most first_timeout".to_owned(),
            remedy: format!(
                "lower min_timeout to \"{}\", or raise first_timeout to \"{}\"",
                time(config.first_timeout),
                time(config.min_timeout)
            ),
        },
        Rule {
            holds: config.first_timeout <= config.max_timeout,
            keys: &["first_timeout", "max_timeout"],
            limit: "first_timeout is at most max_timeout".to_owned(),
            remedy: format!(
                "lower first_timeout to \"{}\", or raise max_timeout to \"{}\"",
                time(config.max_timeout),
                time(config.first_timeout)
            ),
        },
        Rule {
            holds: config.give_up >= patience,
            keys: &["give_up", "max_timeout"],
            limit: format!("give_up is at least {TIMEOUTS_BEFORE_GIVING_UP} x max_timeout"),
            remedy: format!(
                "raise give_up to \"{}\", or lower max_timeout to \"{}\"",
                time(patience),
                time(config.give_up / TIMEOUTS_BEFORE_GIVING_UP)
            ),
        },
    ]
}
