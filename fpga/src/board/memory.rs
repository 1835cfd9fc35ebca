//! The block RAM that a board lends when its core has the memory engine.

use anyhow::{Result, ensure};
use ttpgen_spec::config::{Base, Config, ConfigError, Sheet, Unit};
use ttpgen_spec::memory::{PAGE_BITS, RIGHT_MESSAGE};

use super::{Board, Chip};

const PAGE_BYTES: u64 = 1 << PAGE_BITS;
const MOST_BYTES: u64 = 256 << 10;

/// By default, about a seventh of the FPGA's block RAM.
pub(super) fn take_ram_bytes(sheet: &mut Sheet, chip: &Chip) -> Result<u64, ConfigError> {
    let Some(size) = sheet.take("ram.size") else {
        return Ok(match chip.device.rsplit('-').next() {
            Some("85k") => 64 << 10,
            Some("45k") => 32 << 10,
            _ => 16 << 10,
        });
    };
    let bytes = size.number(Unit::Bytes, PAGE_BYTES, MOST_BYTES)?;
    match bytes.is_multiple_of(PAGE_BYTES) {
        true => Ok(bytes),
        false => Err(size.refuse("is not whole pages", "write a multiple of 4 KiB")),
    }
}

impl Board {
    /// Its keys, over one region that opens all of its RAM.
    pub(super) fn core_with_region(&self) -> Base {
        let size = self.ram_bytes;
        let region =
            format!("[{{ base = 0, size = {size}, rights = 'read write atomic', key = 0 }}]");
        (self.core).with_default("memory.region", &region, &format!("board {}", self.name))
    }

    pub(super) fn check_memory(&self, config: &Config) -> Result<()> {
        ensure!(
            !config.user_vcs().is_empty(),
            "remote memory takes both VCs, and an image needs one for its tester and its service\n  \
             remedy: raise vcs to 3"
        );
        for (index, region) in config.memory_regions.iter().enumerate() {
            let end = region.base + region.size;
            ensure!(
                end <= self.ram_bytes || region.rights == RIGHT_MESSAGE,
                "memory.region[{index}] ends at {end:#x}, past the image's RAM\n   limit: {} has {} at \
                 address 0\n  remedy: move or shrink the region, or raise ram.size in a copy of the \
                 board's file",
                self.name,
                Unit::Bytes.format(self.ram_bytes)
            );
        }
        Ok(())
    }
}
