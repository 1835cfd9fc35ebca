//! From what a network asks of a core to the keys that give it.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::{Config, ConfigError, PRESETS, Sources, Top, Unit};

/// The share of the wire's limit that counts as a full wire.
const FULL: f64 = 0.995;
/// A timeout must outlast an answer that waits behind so many frames.
const FRAMES_IN_A_TIMEOUT: f64 = 8.0;

/// What a core is for. Keys that depend on a need that is left out keep their values.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Needs {
    /// The speed of the Ethernet link.
    pub line_rate_bps: Option<u64>,
    /// From one MAC port to the farthest and back, through MACs, cables and switches.
    pub round_trip: Option<Duration>,
    /// The peers that it talks to at once, on all VCs.
    pub peers: Option<usize>,
    /// The payloads that are to fill the wire, if they are shorter than `max_payload`.
    pub payload_bytes: Option<usize>,
}

/// The keys chosen for some [`Needs`], and what they give.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sizing {
    /// The sources with those choices added.
    #[serde(skip)]
    pub sources: Sources,
    /// The preset, if that was chosen too.
    pub preset: Option<&'static str>,
    /// The keys chosen, as `KEY=VALUE`.
    pub settings: Vec<String>,
    /// The payload size that the two figures below are for.
    pub payload_bytes: usize,
    /// One VC's goodput over the round trip, if one was given.
    pub predicted_gbps: Option<f64>,
    /// The same, as a share of the wire's limit.
    pub predicted_percent: Option<f64>,
    /// The needs that are not met, and why.
    pub shortfalls: Vec<String>,
}

impl Sources {
    /// Chooses the smallest core that meets `needs`. A key that these sources state is left alone.
    pub fn sized(&self, needs: &Needs) -> Result<Sizing, ConfigError> {
        let mut sizer = Sizer {
            stated: self.stated_keys()?,
            sources: self.clone(),
        };
        let preset = (needs.line_rate_bps).map_or(Ok(None), |rate| sizer.reach(rate))?;
        let config = sizer.sources.resolve()?;
        if config.top != Top::Core {
            let problem = format!("top = \"{}\" has no transport to size", config.top.word());
            let remedy = "set line_rate and link.cable, which size its buffers";
            return Err(ConfigError::new(problem, remedy));
        }
        let payload = needs.payload_bytes.unwrap_or(usize::MAX);
        let payload = payload.clamp(1, config.max_payload);
        let share = |config: &Config, round_trip| {
            config.goodput_bps(payload, round_trip) / config.wire_limit_bps(payload)
        };

        let mut shortfalls = Vec::new();
        if (needs.line_rate_bps).is_some_and(|rate| rate != config.line_rate_bps) {
            let rate = Unit::BitRate.format(config.line_rate_bps);
            shortfalls.push(format!("line_rate = {rate} is as you set it"));
        }
        if needs.payload_bytes > Some(payload) {
            shortfalls.push(format!(
                "max_payload cuts packets into {payload}-byte payloads"
            ));
        }
        if let Some(peers) = needs.peers {
            let config = sizer.fit("max_links", Unit::Count, |it| it.peers_at_once() >= peers)?;
            if config.peers_at_once() < peers {
                shortfalls.push(format!(
                    "max_links = {} {}, and is sure to hold only {} peers. More take turns, at a handshake each",
                    config.max_links,
                    sizer.why_not_more("max_links"),
                    config.peers_at_once()
                ));
            }
        }
        if let Some(round_trip) = needs.round_trip {
            let is_enough = |it: &Config| it.window_bps(payload, round_trip) >= it.top_bps(payload);
            let config = sizer.fit("replay_buffer", Unit::Bytes, is_enough)?;
            if config.window_bps(payload, round_trip) < FULL * config.top_bps(payload) {
                shortfalls.push(format!(
                    "replay_buffer = {} {}, and does not last the round trip",
                    Unit::Bytes.format(config.replay_buffer as u64),
                    sizer.why_not_more("replay_buffer")
                ));
            }
            if config.top_bps(payload) < FULL * config.wire_limit_bps(payload) {
                shortfalls.push(format!(
                    "the clock is too slow to fill the wire with {payload}-byte payloads"
                ));
            }
        }
        if needs.line_rate_bps.is_some() || needs.round_trip.is_some() {
            sizer.time(needs.round_trip.unwrap_or_default(), &mut shortfalls)?;
        }

        let config = sizer.sources.resolve()?;
        Ok(Sizing {
            preset,
            settings: sizer.sources.settings[self.settings.len()..].to_vec(),
            sources: sizer.sources,
            payload_bytes: payload,
            predicted_gbps: (needs.round_trip).map(|it| config.goodput_bps(payload, it) / 1e9),
            predicted_percent: needs.round_trip.map(|it| 100.0 * share(&config, it)),
            shortfalls,
        })
    }
}

#[derive(Clone)]
struct Sizer {
    sources: Sources,
    stated: Vec<String>,
}

impl Sizer {
    fn is_stated(&self, key: &str) -> bool {
        self.stated.iter().any(|stated| stated == key)
    }

    fn why_not_more(&self, key: &str) -> &'static str {
        match self.is_stated(key) {
            true => "is as you set it",
            false => "is the largest there is",
        }
    }

    fn with(&self, key: &str, unit: Unit, value: u64) -> Sources {
        let mut sources = self.sources.clone();
        let setting = format!("{key}={}", unit.format(value).replace(' ', ""));
        sources.settings.push(setting);
        sources
    }

    /// Takes the slowest preset that is fast enough and goes with the stated keys, and returns it.
    /// If there is none, or one is stated, the sources must carry the rate as they are.
    fn reach(&mut self, rate: u64) -> Result<Option<&'static str>, ConfigError> {
        let presets = PRESETS.iter().filter(|_| !self.is_stated("preset"));
        let rates = presets.filter_map(|it| Some((Config::preset(it.name).ok()?, it.name)));
        let mut fast = Vec::from_iter(rates.filter(|(config, _)| config.line_rate_bps >= rate));
        fast.sort_by_key(|(config, _)| config.line_rate_bps);
        for (_, name) in fast {
            let mut trial = self.clone();
            trial.sources.preset = Some(name.to_owned());
            if trial.carry(rate).is_ok() {
                *self = trial;
                return Ok(Some(name));
            }
        }
        self.sources.resolve()?;
        self.carry(rate).map(|()| None).map_err(|_| {
            let rate = Unit::BitRate.format(rate);
            ConfigError::new(
                format!("no core carries {rate} with the preset and the keys that are set"),
                "leave out preset, data_width, clock and mac.*, so that they can be chosen",
            )
        })
    }

    /// Sets the line rate, and widens the streams if they cannot carry it.
    fn carry(&mut self, rate: u64) -> Result<(), ConfigError> {
        if (self.sources.resolve()).is_ok_and(|config| config.line_rate_bps == rate) {
            return Ok(());
        }
        if !self.is_stated("line_rate") {
            self.sources = self.with("line_rate", Unit::BitRate, rate);
        }
        if let Err(error) = self.sources.resolve() {
            let widths = [128, 256, 512].into_iter();
            let mut wider = (widths.filter(|_| !self.is_stated("data_width")))
                .map(|width| self.with("data_width", Unit::Count, width));
            self.sources = wider.find(|it| it.resolve().is_ok()).ok_or(error)?;
        }
        Ok(())
    }

    /// Gives `key` the least power of two that is enough, or else the largest that it can have.
    fn fit(
        &mut self,
        key: &str,
        unit: Unit,
        is_enough: impl Fn(&Config) -> bool,
    ) -> Result<Config, ConfigError> {
        let before = self.sources.resolve()?;
        let mut best = (self.sources.clone(), before.clone());
        for shift in (0..u32::BITS).filter(|_| !self.is_stated(key)) {
            let sources = self.with(key, unit, 1 << shift);
            if let Ok(config) = sources.resolve() {
                best = (sources, config);
                if is_enough(&best.1) {
                    break;
                }
            }
        }
        if best.1 != before {
            self.sources = best.0;
        }
        Ok(best.1)
    }

    /// Raises the timers that the round trip or a slow line would outlast.
    fn time(
        &mut self,
        round_trip: Duration,
        shortfalls: &mut Vec<String>,
    ) -> Result<(), ConfigError> {
        let config = self.sources.resolve()?;
        let frames = Duration::from_secs_f64(FRAMES_IN_A_TIMEOUT * config.slot(config.max_payload));
        let answer = round_trip + frames;
        for (key, present, least) in [
            ("first_timeout", config.first_timeout, 2 * answer),
            ("min_timeout", config.min_timeout, frames),
            ("max_frame_age", config.max_frame_age, answer),
        ] {
            let least_us = least.as_nanos().div_ceil(1_000) as u64;
            let raised = self.with(key, Unit::Time, least_us);
            if present >= least {
                continue;
            } else if self.is_stated(key) || raised.resolve().is_err() {
                let least = Unit::Time.format(least_us);
                shortfalls.push(format!("{key} should be at least {least}"));
            } else {
                self.sources = raised;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Sizing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let preset = self.preset.iter().map(|name| format!("--preset {name}"));
        let settings = self.settings.iter().map(|it| format!("--set {it}"));
        match Vec::from_iter(preset.chain(settings)).join(" ").as_str() {
            "" => write!(f, "Sized    with no key to change")?,
            arguments => write!(f, "Sized    with {arguments}")?,
        }
        if let Some((gbps, percent)) = self.predicted_gbps.zip(self.predicted_percent) {
            write!(
                f,
                "\nExpect   {gbps:.3} Gb/s over that round trip with {}-byte payloads, which is {percent:.1}% of the wire's limit",
                self.payload_bytes
            )?;
        }
        (self.shortfalls.iter()).try_for_each(|text| write!(f, "\nBut      {text}"))
    }
}
