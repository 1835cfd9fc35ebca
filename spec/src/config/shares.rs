//! How the replay buffer and the link table are divided.

use super::Config;

impl Config {
    /// Payloads that the replay buffer holds. Each takes `max_payload`, rounded up to a power of two.
    #[doc(hidden)]
    pub fn replay_cells(&self) -> usize {
        self.replay_buffer / self.max_payload.next_power_of_two()
    }

    /// Those of them that are reserved for each virtual channel. The rest are common.
    #[doc(hidden)]
    pub fn reserved_cells(&self) -> usize {
        (self.replay_cells() / 8).clamp(2, 8)
    }

    /// Entries of the link table that are reserved for each virtual channel. The rest are common.
    #[doc(hidden)]
    pub fn reserved_links(&self) -> usize {
        self.max_links.div_ceil(32)
    }
}
