//! Remote memory's pages: its counters, and the tables of regions and windows.

use super::*;

/// Where its counters start.
pub const MEMORY_COUNTERS_PAGE: u16 = 0xD000;
const MEMORY_IDENTITY_PAGE: u16 = 0xD100;
const REGIONS_PAGE: u16 = 0xE000;
const WINDOWS_PAGE: u16 = 0xF000;

/// Hands the counters to a macro, as `index name,`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_memory_counters {
    ($then:ident) => {
        $then! {
            /// Peers' records served.
            0 mem_served,
            /// Peers' records refused: no region has their key, right and pages.
            1 mem_refused,
            /// Peers' records that broke a rule of the format.
            2 mem_malformed,
            /// Peers' records for which `m_axi_mem` gave an error.
            3 mem_faults,
            /// Request packets whose rest was dropped unanswered.
            4 mem_bad_requests,
            /// Response packets whose rest was dropped.
            5 mem_bad_responses,
            /// Responses ignored: late, or not asked for.
            6 mem_stray_responses,
            /// Loads answered.
            7 mem_loads,
            /// Those of them that failed.
            8 mem_loads_failed,
            /// Stores answered.
            9 mem_stores,
            /// Those of them that failed.
            10 mem_stores_failed,
            /// Commands completed.
            11 mem_commands,
            /// Those of them that failed.
            12 mem_commands_failed,
            /// Times that the oldest load, store or command had no response for `give_up`.
            13 mem_timeouts,
            /// Cycles in which a request or response waited for its VC's input.
            14 mem_stall_transport,
            /// Cycles in which a message or an arrival waited for its reader.
            15 mem_stall_reader,
        }
    };
}

macro_rules! counters {
    ($($(#[doc = $doc:literal])+ $index:literal $name:ident,)+) => {
        page! {
            /// Counts since reset, modulo 2^32.
            MEMORY_COUNTERS "Remote memory counters" at MEMORY_COUNTERS_PAGE:
            $($(#[doc = $doc])+ $index $name: Read, 32, zero;)+
        }
    };
}
with_memory_counters!(counters);

page! {
    /// What the engine is.
    MEMORY_IDENTITY "Remote memory" at MEMORY_IDENTITY_PAGE:
    /// Entries in the table of regions. Only a core without the engine has 0.
    0 mem_max_regions: Constant, 5, |config| config.memory_max_regions as u32;
    /// Entries in the table of windows.
    1 mem_max_windows: Constant, 5, |config| config.memory_max_windows as u32;
    /// The VC of requests.
    2 mem_request_vc: Constant, 2, |config| config.memory_request_vc as u32;
    /// The VC of responses.
    3 mem_response_vc: Constant, 2, |config| config.memory_response_vc as u32;
    /// Loads that can be outstanding, and as many stores.
    4 mem_outstanding: Constant, 11, |config| config.memory_outstanding as u32;
}

page! {
    /// What peers may reach. Reset restores the configuration's regions; entry 0 is shown.
    REGIONS "Regions" at REGIONS_PAGE:
    /// The entry that the registers below show. Past the last one, they read as 0 and ignore writes.
    0 region_select: ReadWrite, 8, zero;
    /// Its first page of 4 KiB: bits 43:12 of the address.
    1 region_first_page: ReadWrite, 32, first_region::<0>;
    /// Its last page.
    2 region_last_page: ReadWrite, 32, first_region::<1>;
    /// Bits 47:44 of those two addresses, in 3:0 and 7:4.
    3 region_high: ReadWrite, 8, first_region::<2>;
    /// Its key.
    4 region_key: ReadWrite, 32, first_region::<3>;
    /// Read (bit 0), write (1), atomic (2) and message (3); with none it is closed. Write this last:
    /// a write to any of the four above clears it.
    5 region_rights: ReadWrite, 4, first_region::<4>;
}

page! {
    /// Where loads and stores go. Reset restores the configuration's windows; entry 0 is shown.
    WINDOWS "Windows" at WINDOWS_PAGE:
    /// The entry that the registers below show. Past the last one, they read as 0 and ignore writes.
    0 window_select: ReadWrite, 8, zero;
    /// Its first page of 4 KiB on `s_axi_mem`: bits 43:12 of the address.
    1 window_first_page: ReadWrite, 32, first_window::<0>;
    /// Its last page.
    2 window_last_page: ReadWrite, 32, first_window::<1>;
    /// The peer's page that the first stands for.
    3 window_remote_page: ReadWrite, 32, first_window::<2>;
    /// Bits 47:44 of those three addresses, in 3:0, 7:4 and 11:8.
    4 window_high: ReadWrite, 12, first_window::<3>;
    /// The peer's node.
    5 window_node: ReadWrite, 24, first_window::<4>;
    /// The key of the peer's region.
    6 window_key: ReadWrite, 32, first_window::<5>;
    /// 1: it is open. Write this last: a write to any of the six above clears it.
    7 window_open: ReadWrite, 1, first_window::<6>;
}

/// The registers that show one region.
pub const REGION_ENTRY: &[Register] = REGIONS.split_at(1).1;
/// The registers that show one window.
pub const WINDOW_ENTRY: &[Register] = WINDOWS.split_at(1).1;

fn first_region<const WORD: usize>(config: &Config) -> u32 {
    (config.memory_regions.first()).map_or(0, |region| region.words()[WORD])
}

fn first_window<const WORD: usize>(config: &Config) -> u32 {
    (config.memory_windows.first()).map_or(0, |window| window.words()[WORD])
}
