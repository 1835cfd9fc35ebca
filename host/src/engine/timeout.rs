//! The resend timeout, which follows the round trip as TCP's does (RFC 6298).

use std::time::Duration;

use crate::Settings;

/// Enough to take any timeout to its ceiling.
const MAX_DOUBLINGS: u32 = 24;

#[derive(Default)]
pub struct Timeout {
    /// The mean round trip and its mean deviation.
    measured: Option<(Duration, Duration)>,
    doublings: u32,
}

impl Timeout {
    /// The timeout before backing off.
    pub fn base(&self, settings: &Settings) -> Duration {
        let expected = self.measured.map(|(mean, deviation)| mean + 4 * deviation);
        (expected.unwrap_or(settings.first_timeout))
            .clamp(settings.min_timeout, settings.max_timeout)
    }

    pub fn current(&self, settings: &Settings) -> Duration {
        (self.base(settings) * (1 << self.doublings)).min(settings.max_timeout)
    }

    pub fn measure(&mut self, round_trip: Duration) {
        self.measured = Some(match self.measured {
            None => (round_trip, round_trip / 2),
            Some((mean, deviation)) => (
                (7 * mean + round_trip) / 8,
                (3 * deviation + mean.abs_diff(round_trip)) / 4,
            ),
        });
        self.recover();
    }

    pub fn back_off(&mut self) {
        self.doublings = MAX_DOUBLINGS.min(self.doublings + 1);
    }

    pub fn recover(&mut self) {
        self.doublings = 0;
    }
}
