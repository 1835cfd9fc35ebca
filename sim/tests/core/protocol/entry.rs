//! A link as the registers show it.

use ttpgen_spec::states::State;

use super::talk::Talk;
use crate::support::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub status: u32,
    pub tx_id: u32,
    pub rx_id: u32,
    pub payloads: u32,
}

impl Entry {
    pub fn state(self) -> State {
        State::ALL[self.status as usize & 7]
    }

    pub fn flag(self, bit: u32) -> bool {
        self.status >> bit & 1 != 0
    }

    pub fn doublings(self) -> u32 {
        self.status >> 16
    }
}

impl Talk {
    /// The link's entry, if it has one.
    pub fn entry(&mut self) -> Result<Option<Entry>> {
        for slot in 0..self.links {
            self.set("link_select", slot)?;
            if self.get("link_peer")? == 1 << 31 | self.key() {
                return Ok(Some(Entry {
                    status: self.get("link_status")?,
                    tx_id: self.get("link_tx_id")?,
                    rx_id: self.get("link_rx_id")?,
                    payloads: self.get("link_payloads")?,
                }));
            }
        }
        Ok(None)
    }

    pub fn state(&mut self) -> Result<State> {
        Ok(self.entry()?.map_or(State::Closed, Entry::state))
    }
}
