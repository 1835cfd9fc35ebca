//! Timers and limits.

use std::time::Duration;

use crate::Error;

const LONGEST_TIME: Duration = Duration::from_secs(24 * 60 * 60);

/// How an endpoint behaves. The timers mean what the core's do, with defaults that suit a process.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Offer incarnations and piece marks in the handshake.
    pub extensions: bool,
    /// Probe silent extended links, so that a dead peer is noticed, and never close one as idle.
    pub keep_alive: bool,
    /// The resend timeout until a round trip has been measured.
    pub first_timeout: Duration,
    /// Floor of the timeout.
    pub min_timeout: Duration,
    /// Ceiling of the timeout.
    pub max_timeout: Duration,
    /// Time without a reply that ends a link.
    pub give_up: Duration,
    /// Time without traffic that closes a link; zero means never.
    pub idle_close: Duration,
    /// The longest that a frame lives in the network. An endpoint starts with twice this of silence.
    pub max_frame_age: Duration,
    /// The most payloads of one link that may await an ACK.
    pub window: usize,
    /// Links of each VC.
    pub max_links: usize,
    /// Pieces that may wait to be acknowledged, on each VC. One link may use a quarter.
    pub send_pieces: usize,
    /// Pieces that may wait to be read, on each VC.
    pub receive_pieces: usize,
    /// The ID of every OPEN, instead of a random one.
    pub start_id: Option<u32>,
    /// The first data ID of a peer whose OPEN_ACK carries TxID 0.
    pub plain_first_id: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            extensions: true,
            keep_alive: false,
            first_timeout: Duration::from_millis(20),
            min_timeout: Duration::from_millis(4),
            max_timeout: Duration::from_millis(250),
            give_up: Duration::from_secs(2),
            idle_close: Duration::from_secs(30),
            max_frame_age: Duration::from_millis(1),
            window: 128,
            max_links: 256,
            send_pieces: 4096,
            receive_pieces: 4096,
            start_id: None,
            plain_first_id: 2,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let timeouts = [self.min_timeout, self.first_timeout, self.max_timeout];
        let longest = self.give_up.max(self.idle_close).max(self.max_frame_age);
        let sizes = [self.max_links, self.send_pieces, self.receive_pieces];
        let rules = [
            (
                !self.min_timeout.is_zero() && timeouts.is_sorted(),
                "min_timeout, first_timeout and max_timeout must be above zero, and in rising order",
            ),
            (
                self.give_up / 4 >= self.max_timeout,
                "give_up must be at least 4 x max_timeout, which is 1 s by default",
            ),
            (longest <= LONGEST_TIME, "no timer may be over 24 hours"),
            (
                (1..=4096).contains(&self.window),
                "window must be from 1 to 4096",
            ),
            (
                !sizes.contains(&0),
                "max_links, send_pieces and receive_pieces must be at least 1",
            ),
        ];
        let broken = rules.into_iter().find(|(holds, _)| !holds);
        broken.map_or(Ok(()), |(_, rule)| Err(Error::Setting(rule)))
    }
}
