//! Limits that tie remote memory to other keys.

use super::combinations::Rule;
use super::error::ConfigError;
use super::layers::Places;
use super::{Config, Top};
use crate::memory::Window;

/// The most entries that a table can have.
pub(super) const MAX_ENTRIES: usize = 16;
const MIN_PAYLOAD: usize = 512;

pub(super) fn rules(config: &Config) -> Vec<Rule> {
    let rule = |holds, keys, limit: &str, remedy: &str| Rule {
        holds,
        keys,
        limit: limit.to_owned(),
        remedy: remedy.to_owned(),
    };
    if !config.memory_enabled {
        return vec![rule(
            !config.memory_collectives,
            &["memory.collectives", "memory.enabled"][..],
            "collectives run on the memory engine",
            "set memory.enabled to true, or leave memory.collectives out",
        )];
    }
    let (request, response) = (config.memory_request_vc, config.memory_response_vc);
    let exists = |vc: usize, keys: &'static [&str]| {
        let remedy = format!("raise vcs to {}, or use VCs 0 and 1", vc + 1);
        rule(vc < config.vcs, keys, "VCs count from 0", &remedy)
    };
    vec![
        rule(
            config.top == Top::Core,
            &["memory.enabled", "top"],
            "remote memory is for top = \"core\"",
            "leave memory.enabled out, or set top to \"core\"",
        ),
        rule(
            config.vcs >= 2,
            &["memory.enabled", "vcs"],
            "requests and responses take a VC each",
            "raise vcs to 2, or to 3 to keep one for packets",
        ),
        rule(
            request != response,
            &["memory.request_vc", "memory.response_vc"],
            "requests and responses take a VC each, so that neither holds up the other",
            "give one of them another VC",
        ),
        exists(request, &["memory.request_vc", "vcs"]),
        exists(response, &["memory.response_vc", "vcs"]),
        rule(
            config.extensions,
            &["memory.enabled", "extensions"],
            "only the extensions tell one life of a link from the next",
            "set extensions to true",
        ),
        rule(
            config.max_payload >= MIN_PAYLOAD,
            &["memory.enabled", "max_payload"],
            &format!("remote memory needs payloads of {MIN_PAYLOAD} bytes"),
            &format!("raise max_payload to {MIN_PAYLOAD} or more"),
        ),
        rule(
            !(config.link_cbfc && config.link_shared_credits),
            &["memory.enabled", "link.shared_credits"],
            "waiting requests must not hold the credits that responses need",
            "set link.shared_credits to false",
        ),
    ]
}

/// What a rule cannot say, since it is about single entries.
pub(super) fn check_tables(config: &Config, places: &Places) -> Result<(), ConfigError> {
    let at = |error: ConfigError, keys: &[&str]| {
        let add = |error: ConfigError, key: &&str| error.at(format!("{} ({key})", places[key]));
        Err(keys.iter().fold(error, add))
    };
    let (regions, windows) = (&config.memory_regions, &config.memory_windows);
    for (key, count, max_key, max) in [
        (
            "memory.region",
            regions.len(),
            "memory.max_regions",
            config.memory_max_regions,
        ),
        (
            "memory.window",
            windows.len(),
            "memory.max_windows",
            config.memory_max_windows,
        ),
    ] {
        if count > 0 && !config.memory_enabled {
            let problem = format!("{key} has no effect without memory.enabled");
            let remedy = format!("set memory.enabled to true, or {key} to []");
            return at(ConfigError::new(problem, remedy), &[key, "memory.enabled"]);
        }
        if count > max {
            let problem = format!("{key} has {count} entries, and {max_key} = {max}");
            let remedy = match count {
                ..=MAX_ENTRIES => format!("raise {max_key} to {count}"),
                _ => format!("keep {} at most", MAX_ENTRIES),
            };
            return at(ConfigError::new(problem, remedy), &[key, max_key]);
        }
    }
    for (index, window) in windows.iter().enumerate() {
        let overlaps =
            |it: &Window| it.base < window.base + window.size && window.base < it.base + it.size;
        if let Some(earlier) = windows[..index].iter().position(overlaps) {
            let shared = window.base.max(windows[earlier].base);
            let problem =
                format!("memory.window[{index}] overlaps memory.window[{earlier}] at {shared:#x}");
            let error = ConfigError::new(problem, "move one, or make it smaller");
            return at(error.limit("an address has one window"), &["memory.window"]);
        }
        let (node, prefix) = (window.node, config.network_prefix);
        if config.is_udp() && node > prefix.host_mask() {
            let problem = format!("memory.window[{index}].node = {node:#x} is outside {prefix}");
            let remedy = format!("use {:#x} or less, or a shorter prefix", prefix.host_mask());
            let error = ConfigError::new(problem, remedy).limit("a node is an address's host bits");
            return at(error, &["memory.window", "network.prefix"]);
        }
    }
    Ok(())
}
