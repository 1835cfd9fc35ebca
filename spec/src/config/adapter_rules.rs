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
    let widest = if config.data_width > 128 {
        config.data_width
    } else {
        64
    };
    let faster = match clock_needed > GIGA && width < 64 {
        true => format!("mac.width to {widest}"),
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
            holds: match config.data_width {
                ..=128 => config.mac_width <= 64,
                wide => config.mac_width == wide,
            },
            keys: &["mac.width", "data_width"],
            limit:
                "mac.width is 8 or 64 for a core of up to 128 bits, and data_width for a wider one"
                    .to_owned(),
            remedy: format!("set mac.width to {widest}"),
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
