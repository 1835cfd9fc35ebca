//! Limits that tie the MAC adapter to other keys.

use super::combinations::Rule;
use super::units::GIGA;
use super::{Carrier, Config, Top, Unit};

pub(super) fn rules(config: &Config) -> Vec<Rule> {
    if !config.mac_adapter {
        return Vec::new();
    }
    let width = config.mac_width as u64;
    let mac_rate = width * config.mac_clock_hz;
    let clock_needed = config.line_rate_bps.div_ceil(width);
    let faster = match clock_needed > GIGA && width < 64 {
        true => "mac.width to 64".to_owned(),
        false => format!("mac.clock to \"{}\"", Unit::Frequency.format(clock_needed)),
    };
    vec![
        Rule {
            holds: config.top == Top::Core,
            keys: &["mac.adapter", "top"],
            limit: "the adapter is for top = \"core\"".to_owned(),
            remedy: "set mac.adapter to false, or top to \"core\"".to_owned(),
        },
        Rule {
            holds: config.link_carrier == Carrier::Framed,
            keys: &["mac.adapter", "link.carrier"],
            limit: "the ue carrier brings its own MAC, on clk".to_owned(),
            remedy: "set mac.adapter to false, or link.carrier to \"framed\"".to_owned(),
        },
        Rule {
            holds: config.data_width <= 128,
            keys: &["mac.adapter", "data_width"],
            limit: "the adapter is for cores of up to 128 bits".to_owned(),
            remedy: "set mac.adapter to false, or data_width to 128".to_owned(),
        },
        Rule {
            holds: config.line_rate_bps <= mac_rate,
            keys: &["line_rate", "mac.width", "mac.clock"],
            limit: "line_rate is at most mac.width x mac.clock".to_owned(),
            remedy: format!(
                "lower line_rate to \"{}\" or less, or raise {faster}",
                Unit::BitRate.format(mac_rate)
            ),
        },
    ]
}
