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
        self.max_links.div_ceil(Self::SET_WAYS)
    }

    /// The entries of a set, of which one is reserved for each virtual channel.
    #[doc(hidden)]
    pub const SET_WAYS: usize = 32;

    /// The sets of the link table. A small table is one set, and so holds any links at all.
    #[doc(hidden)]
    pub fn link_sets(&self) -> usize {
        match self.max_links {
            ..=64 => 1,
            links => links / Self::SET_WAYS,
        }
    }
}
