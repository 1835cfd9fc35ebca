//! What remote memory takes and gives.

use std::fmt;

use serde::Serialize;

use super::columns::rights_text;
use super::{Config, Unit};
use crate::memory::{Region, SPANS, STORE_BEATS, Window, fetch_beats, load_beats};

/// The engine's virtual channels, its RAM and its tables.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MemoryEstimate {
    /// The virtual channel of requests.
    pub request_vc: usize,
    /// That of responses.
    pub response_vc: usize,
    /// The one that keeps its ports, if any.
    pub user_vc: Option<usize>,
    /// Its buffers of data.
    pub buffer_bytes: usize,
    /// The regions that are open after reset.
    pub regions: Vec<Region>,
    /// The windows that are open after reset.
    pub windows: Vec<Window>,
}

impl Config {
    /// Describes remote memory, if the core has it.
    pub fn memory_estimate(&self) -> Option<MemoryEstimate> {
        let beat = self.data_width / 8;
        // Initiator and target each parse a VC, and each fetch from memory.
        let beats = STORE_BEATS + load_beats(beat) + 2 * (SPANS + fetch_beats(beat));
        self.memory_enabled.then(|| MemoryEstimate {
            request_vc: self.memory_request_vc,
            response_vc: self.memory_response_vc,
            user_vc: self.user_vcs().next(),
            buffer_bytes: beats * beat,
            regions: self.memory_regions.clone(),
            windows: self.memory_windows.clone(),
        })
    }
}

fn span(base: u64, size: u64) -> String {
    let (last, size) = (base + size - 1, Unit::Bytes.format(size));
    format!("{base:#x} to {last:#x} ({size})")
}

impl fmt::Display for MemoryEstimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let left = (self.user_vc).map_or("no VC".to_owned(), |vc| format!("VC {vc}"));
        write!(
            f,
            "Memory   requests take VC {} and responses VC {}, which leaves {left} for your packets",
            self.request_vc, self.response_vc
        )?;
        let buffers = Unit::Bytes.format(self.buffer_bytes as u64);
        write!(
            f,
            "\nEngine   {buffers} more of RAM for its buffers, plus its queues and ledgers"
        )?;
        if self.regions.is_empty() {
            f.write_str("\nRegions  none, so peers reach nothing until registers open one")?;
        }
        for region in &self.regions {
            let (span, rights) = (span(region.base, region.size), rights_text(region.rights));
            write!(f, "\nRegion   {span}: {rights}, for key {:#x}", region.key)?;
        }
        if self.windows.is_empty() {
            f.write_str("\nWindows  none, so loads and stores fail until registers open one")?;
        }
        for window in &self.windows {
            let (
                span,
                Window {
                    node, remote, key, ..
                },
            ) = (span(window.base, window.size), window);
            write!(
                f,
                "\nWindow   {span}: node {node:06x} from {remote:#x}, with key {key:#x}"
            )?;
        }
        Ok(())
    }
}
