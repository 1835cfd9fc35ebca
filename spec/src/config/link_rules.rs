//! Limits that tie the link layer's keys together.

use super::combinations::Rule;
use super::units::GIGA;
use super::{Carrier, Config, Top, Unit};
use crate::link::{DATA_AGE_TIMEOUTS, MAX_BUFFER_BYTES, Plan};
use crate::registers::LLR_REPLAY_TIMER_MAX;

const SWITCH_ONE_ON: &str = "set link.llr or link.cbfc to true, or both";

pub(super) fn rules(config: &Config) -> Vec<Rule> {
    let plan = Plan::new(config);
    let mut rules = Vec::new();
    if config.top == Top::Link {
        rules.push(Rule {
            holds: config.has_link_layer(),
            keys: &["top", "link.llr", "link.cbfc"],
            limit: "a link layer has LLR or CBFC".to_owned(),
            remedy: SWITCH_ONE_ON.to_owned(),
        });
    }
    if matches!(config.top, Top::Core | Top::Switch) {
        let defaults = Config::default();
        rules.push(Rule {
            holds: (config.link_vcs, config.link_max_frame)
                == (defaults.link_vcs, defaults.link_max_frame),
            keys: &["top", "link.vcs", "link.max_frame"],
            limit: "link.vcs and link.max_frame are for top = \"link\"".to_owned(),
            remedy: "for a core, set vcs and max_payload instead".to_owned(),
        });
    }
    if config.link_carrier == Carrier::Ue {
        rules.extend(xgmii(config));
    }
    if config.top == Top::Link && config.link_cbfc {
        let beat = config.data_width / 8;
        rules.push(Rule {
            holds: plan.credit_bytes >= beat,
            keys: &["link.credit_size", "data_width"],
            limit: "frames are stored in whole beats, so a credit is at least one".to_owned(),
            remedy: format!("raise link.credit_size to {beat}, or leave it at \"auto\""),
        });
    }
    if config.link_llr {
        rules.extend(retry(config, &plan));
    }
    if config.link_cbfc {
        rules.extend(credits(config, &plan));
    }
    rules
}

fn xgmii(config: &Config) -> [Rule; 3] {
    let rate = 64 * config.clock_hz;
    [
        Rule {
            holds: config.link_llr || config.link_cbfc,
            keys: &["link.carrier", "link.llr", "link.cbfc"],
            limit: "a carrier has LLR or CBFC to carry".to_owned(),
            remedy: SWITCH_ONE_ON.to_owned(),
        },
        Rule {
            holds: config.data_width == 64,
            keys: &["link.carrier", "data_width"],
            limit: "XGMII is 64 bits wide".to_owned(),
            remedy: "set data_width to 64, or link.carrier to \"framed\"".to_owned(),
        },
        Rule {
            holds: config.line_rate_bps == rate,
            keys: &["link.carrier", "line_rate", "clock"],
            limit: "on XGMII, line_rate is 64 x clock".to_owned(),
            remedy: format!(
                "set line_rate to \"{}\", or clock to \"{}\"",
                Unit::BitRate.format(rate),
                Unit::Frequency.format(config.line_rate_bps.div_ceil(64))
            ),
        },
    ]
}

fn retry(config: &Config, plan: &Plan) -> [Rule; 4] {
    let time = |cycles: usize| Unit::Delay.format(cycles as u64 * GIGA / config.clock_hz);
    let longest_timeout = (1 << LLR_REPLAY_TIMER_MAX.bits) - 1;
    let kept_us = (DATA_AGE_TIMEOUTS * plan.replay_timeout).div_ceil(plan.microsecond) as u64;
    // Simulations lower the age to start sooner, on wires that never delay a frame that long.
    let age = config.max_frame_age.max(Config::default().max_frame_age);
    [
        Rule {
            holds: config.top != Top::Core || kept_us <= age.as_micros() as u64,
            keys: &["max_frame_age", "link.cable", "link.replay_timeout"],
            limit: format!("a frame may wait in LLR for {DATA_AGE_TIMEOUTS} replay timeouts"),
            remedy: format!("raise max_frame_age to \"{}\"", Unit::Time.format(kept_us)),
        },
        Rule {
            holds: plan.replay_bytes >= plan.least_replay_bytes(),
            keys: &["link.replay_buffer", "link.max_frame"],
            limit: "the replay buffer holds two of the longest frames".to_owned(),
            remedy: format!(
                "raise link.replay_buffer to \"{}\", or leave it at \"auto\"",
                Unit::Bytes.format(plan.least_replay_bytes() as u64)
            ),
        },
        Rule {
            holds: plan.replay_timeout >= plan.round_trip,
            keys: &["link.replay_timeout", "link.cable", "link.phy_delay"],
            limit: "link.replay_timeout is at least the round trip".to_owned(),
            remedy: format!(
                "raise link.replay_timeout to \"{}\", or leave it at \"auto\"",
                time(plan.round_trip)
            ),
        },
        Rule {
            holds: plan.replay_timeout <= longest_timeout,
            keys: &["link.replay_timeout", "clock", "line_rate"],
            limit: format!("the replay timer counts up to {longest_timeout} cycles"),
            remedy: format!(
                "set link.replay_timeout to \"{}\" or less, or lower clock",
                time(longest_timeout)
            ),
        },
    ]
}

fn credits(config: &Config, plan: &Plan) -> [Rule; 3] {
    let frames = plan.frames_in_hand + 1;
    let least = frames * plan.max_cost();
    [
        Rule {
            holds: [u32::MAX, plan.lossless].contains(&config.link_lossless),
            keys: match config.top {
                Top::Link => &["link.lossless", "link.vcs"],
                _ => &["link.lossless", "vcs"],
            },
            limit: "every lossless channel exists".to_owned(),
            remedy: format!("list only channels from 0 to {}", plan.vcs - 1),
        },
        Rule {
            holds: plan.credit_limit >= least,
            keys: &["link.credits", "link.credit_size"],
            limit: format!(
                "the credits cover {frames} frames of {} bytes, at {} bytes a credit",
                plan.max_frame, plan.credit_bytes
            ),
            remedy: format!("raise link.credits to {least}, or leave it at \"auto\""),
        },
        Rule {
            holds: plan.receive_bytes <= MAX_BUFFER_BYTES,
            keys: &["link.credits", "link.credit_size"],
            limit: format!(
                "the credits fit a receive buffer of {}",
                Unit::Bytes.format(MAX_BUFFER_BYTES as u64)
            ),
            remedy: "offer fewer credits, or smaller ones".to_owned(),
        },
    ]
}
