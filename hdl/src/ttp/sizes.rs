//! The numbers that blocks take from the configuration.

use ttpgen_spec::config::{Config, Window};
use ttpgen_spec::header::{EMPTY_LENGTH, FRAMING_BYTES, MIN_FRAME_BYTES};
use ttpgen_spec::network::vlan;
use ttpgen_spec::registers::TICK_CYCLES;

use crate::build::{Shift, constant};
use crate::prelude::*;

/// The timer scan visits an entry at least this often, in cycles.
pub const SLOWEST_SCAN_CYCLES: usize = 16;

const SHORTEST_SLOT_BITS: u64 = 8 * (MIN_FRAME_BYTES + FRAMING_BYTES) as u64;
/// The cycles that a short packet takes, unless the core is brisk.
const LEISURELY_CYCLES: u64 = 7;

/// The sizes of one core.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub links: usize,
    /// So few that they are read without a clock, from LUTs.
    pub few_links: bool,
    pub vcs: usize,
    reserved_links: usize,
    pub reserved_cells: usize,
    pub beat_bytes: usize,
    pub cells: usize,
    /// Words of the replay buffer from one cell to the next.
    pub cell_words: usize,
    /// Words in the longest piece.
    pub piece_words: usize,
    pub receive_bytes: usize,
    /// Frames have the compact header.
    pub compact: bool,
    pub header_bytes: usize,
    /// What a payload takes of the wire besides itself, in bytes.
    pub wire_overhead: usize,
    /// Payloads cost credits.
    pub metered: bool,
    /// The wire is so fast for the clock that the framer must save a cycle a frame, at the cost of
    /// a longer path.
    pub brisk: bool,
    /// A beat lasts at least 1.6 cycles on the wire.
    pub slow_wire: bool,
    /// Sets of the link table. A small table is one set.
    pub sets: usize,
    /// Frames can arrive faster than the link table rules on them, so they wait in a queue.
    pub queued: bool,
    /// Frames last so many cycles that the link table has some to spare. It previews each payload, so
    /// that the user can have it as its frame ends, and pauses where that saves a long path. CBFC and
    /// remote memory rule this out, as they need a payload's ruling before its first beat.
    pub express: bool,
    /// The wire leaves the framer two idle cycles after every frame.
    pub long_gaps: bool,
    /// Closed links that are remembered.
    pub tickets: usize,
    /// Each link has a window.
    pub adaptive: bool,
    /// Remote memory watches over some links.
    pub watched: bool,
    /// Each link has a path through a fabric.
    pub steered: bool,
    pub ports: usize,
    /// Each link has a rate limit.
    pub paced: bool,
    /// The ticks that a round of the timer scan can take.
    pub slowest_scan_ticks: usize,
}

impl Sizes {
    pub fn new(config: &Config) -> Self {
        let beat_bytes = config.data_width / 8;
        Self {
            links: config.max_links,
            few_links: config.max_links <= 32,
            vcs: config.vcs,
            reserved_links: config.reserved_links(),
            reserved_cells: config.reserved_cells(),
            beat_bytes,
            cells: config.replay_cells(),
            cell_words: config.max_payload.next_power_of_two() / beat_bytes,
            piece_words: config.max_payload / beat_bytes,
            receive_bytes: config.receive_bytes(),
            compact: config.is_compact(),
            header_bytes: config.header_bytes(),
            wire_overhead: config.header_bytes()
                + FRAMING_BYTES
                + config.network_vlan.map_or(0, |_| vlan::TAG_BYTES),
            metered: config.link_cbfc && !config.is_multiport(),
            brisk: SHORTEST_SLOT_BITS * config.clock_hz < LEISURELY_CYCLES * config.line_rate_bps,
            slow_wire: 5 * config.data_width as u64 * config.clock_hz >= 8 * config.line_rate_bps,
            sets: config.link_sets(),
            queued: config.queues_frames(),
            express: beat_bytes == 8
                && !(config.queues_frames() || config.link_cbfc || config.memory_enabled),
            long_gaps: beat_bytes == 8 && 64 * config.clock_hz >= config.line_rate_bps,
            tickets: config.tickets,
            adaptive: config.congestion_window == Window::Adaptive,
            watched: config.memory_enabled,
            steered: config.is_fabric(),
            ports: config.ports,
            paced: config.scheduler_rate_limits,
            slowest_scan_ticks: (SLOWEST_SCAN_CYCLES * config.max_links).div_ceil((TICK_CYCLES
                .reset)(
                config
            )
                as usize),
        }
    }

    pub fn slot_bits(&self) -> usize {
        clog2(self.links)
    }

    /// The entries in a set.
    pub fn ways(&self) -> usize {
        self.links / self.sets
    }

    /// Those of them that are reserved for each VC.
    pub fn reserved_ways(&self) -> usize {
        self.reserved_links / self.sets
    }

    /// Turns a slot into its set.
    pub fn set_shift(&self) -> Const<Shift> {
        constant(clog2(self.ways()))
    }

    /// The payloads of one VC that may be on their way from the link table to the framer. They cover
    /// that trip at the highest frame rate, and CBFC's margin allows for three.
    pub fn send_credits(&self) -> usize {
        if self.beat_bytes > 16 && !self.metered {
            7
        } else {
            3
        }
    }

    pub fn cell_bits(&self) -> usize {
        clog2(self.cells)
    }

    pub fn count_bits(&self) -> usize {
        self.cell_bits() + 1
    }

    pub fn replay_words(&self) -> usize {
        self.cells * self.cell_words
    }

    /// Turns a count of beats into bytes.
    pub fn beat_shift(&self) -> Const<Shift> {
        constant(clog2(self.beat_bytes))
    }

    /// Turns a cell into its first word.
    pub fn cell_shift(&self) -> Const<Shift> {
        constant(clog2(self.cell_words))
    }

    /// The beat that has the payload's first byte.
    pub fn seam_beat(&self) -> usize {
        self.header_bytes / self.beat_bytes
    }

    /// The bits of the header in that beat.
    pub fn seam_bits(&self) -> usize {
        8 * (self.header_bytes % self.beat_bytes)
    }

    /// What a header's length is without a payload.
    pub fn empty_length(&self) -> usize {
        if self.compact {
            0
        } else {
            EMPTY_LENGTH as usize
        }
    }

    /// The bits that registers and memories keep of the record fields with these names.
    pub fn widths(&self) -> Widths {
        let count = self.count_bits();
        let only = |wanted: bool| if wanted { usize::MAX } else { 0 };
        let ticketed = only(self.tickets > 0);
        Widths::from([
            ("slot", self.slot_bits()),
            ("cell", self.cell_bits()),
            ("last_cell", self.cell_bits()),
            ("credit", self.vcs),
            ("top", clog2(self.beat_bytes)),
            ("total", count),
            ("queued", count),
            ("sent", count),
            ("cursor", count),
            ("gain", count),
            ("free", count),
            ("unknown", count),
            ("cost", only(self.metered)),
            ("path", only(self.steered)),
            ("notice", only(self.steered)),
            ("port", clog2(self.ports)),
            ("across", if self.ports > 1 { count } else { 0 }),
            ("pinned", only(self.paced)),
            ("incarnation", only(self.watched)),
            ("watched", only(self.watched)),
            ("tied", only(self.watched)),
            ("ticket", ticketed),
            ("tickets", ticketed),
            ("early", ticketed),
            ("resumed", ticketed),
            ("exposed", ticketed),
            ("old_life", ticketed),
            ("old_peer_life", ticketed),
            ("old_base", ticketed),
        ])
    }

    /// The same, of only the fields that a fabric adds to a frame.
    pub fn fabric_widths(&self) -> Widths {
        let steering = if self.steered { usize::MAX } else { 0 };
        Widths::from([
            ("path", steering),
            ("notice", steering),
            ("port", clog2(self.ports)),
        ])
    }

    /// A memory of records. That of a large table is block RAM, so that links cost no logic.
    pub fn ram<T: Clip>(&self, depth: usize) -> Ram<T> {
        let ram = Ram::new(depth).fit(&self.widths());
        if self.sets > 1 { ram.block() } else { ram }
    }

    /// A register for a record, with no reset.
    pub fn stage<T: Clip>(&self) -> Reg<T> {
        Reg::no_reset().fit(&self.widths())
    }
}
