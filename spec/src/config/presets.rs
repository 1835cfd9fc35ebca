//! Named starting points.

use super::error::{ConfigError, closest, excerpt};

/// A named configuration, which a file and settings may then change.
#[derive(Debug)]
pub struct Preset {
    /// What `--preset` and the `preset` key call it.
    pub name: &'static str,
    /// What it is for.
    pub purpose: &'static str,
    /// Where it differs from the keys' defaults.
    pub(super) settings: &'static [(&'static str, &'static str)],
}

/// Every preset. The first is the default.
pub static PRESETS: &[Preset] = &[
    Preset {
        name: "10g",
        purpose: "64 bits at 156.25 MHz: a 10G MAC's own client interface",
        settings: &[],
    },
    Preset {
        name: "10g-ecp5",
        purpose: "128 bits at 100 MHz: 10G on an ECP5 with open tools",
        settings: &[("data_width", "128"), ("clock", "100 MHz")],
    },
    Preset {
        name: "25g",
        purpose: "128 bits at 200 MHz: a 25G MAC, through the adapter",
        settings: &[
            ("data_width", "128"),
            ("clock", "200 MHz"),
            ("line_rate", "25 Gb/s"),
            ("max_links", "64"),
            ("replay_buffer", "128 KiB"),
            ("mac.adapter", "true"),
            ("mac.clock", "390.625 MHz"),
        ],
    },
    Preset {
        name: "1g",
        purpose: "64 bits at 50 MHz: a gigabit MAC on a cheap board, through the adapter",
        settings: &[
            ("clock", "50 MHz"),
            ("line_rate", "1 Gb/s"),
            ("max_links", "8"),
            ("replay_buffer", "16 KiB"),
            // Frames stored whole at this rate can make an answer over 32 us late.
            ("min_timeout", "128 us"),
            ("ack_delay", "32 us"),
            // Room for LLR, whose timers are ten times those of 10G.
            ("max_frame_age", "4 ms"),
            ("mac.adapter", "true"),
            ("mac.width", "8"),
            ("mac.clock", "125 MHz"),
        ],
    },
    Preset {
        name: "dojo",
        purpose: "512 bits at 322.265625 MHz: Tesla's published scale, on a 100G MAC",
        settings: &[
            ("data_width", "512"),
            ("clock", "322.265625 MHz"),
            ("line_rate", "100 Gb/s"),
            ("max_links", "512"),
            ("replay_buffer", "1 MiB"),
            ("receive_buffer", "32 KiB"),
            ("tickets", "1024"),
            ("scheduler.rate_limits", "true"),
            ("congestion.window", "adaptive"),
            // In case `mac.adapter` is set.
            ("mac.width", "512"),
            ("mac.clock", "322.265625 MHz"),
        ],
    },
];

impl Preset {
    pub(super) fn find(name: &str) -> Result<&'static Self, ConfigError> {
        let is_named = |preset: &&Self| preset.name.eq_ignore_ascii_case(name.trim());
        PRESETS.iter().find(is_named).ok_or_else(|| {
            let names: Vec<_> = PRESETS.iter().map(|preset| preset.name).collect();
            let remedy = match closest(name, names.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "start from one of those, and change its keys".to_owned(),
            };
            ConfigError::new(format!("unknown preset `{}`", excerpt(name)), remedy)
                .limit(format!("one of {}", names.join(", ")))
        })
    }
}
