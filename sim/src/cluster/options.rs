//! What a cluster can be asked for, and the limits.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use ttpgen_spec::config::{Config, Unit, Window};
use ttpgen_spec::header::{HEADER_BYTES, MIN_FRAME_BYTES};
use ttpgen_spec::network::vlan::TAG_BYTES;
use ttpgen_spec::registers::TICK;

const MAX_NODES: usize = 64;
const MAX_BUFFER: usize = 64 << 20;
const MAX_DELAY: Duration = Duration::from_millis(1);
const MAX_TARGET: Duration = Duration::from_millis(1);
const MIN_DURATION: Duration = Duration::from_micros(10);
const MAX_TIME: Duration = Duration::from_secs(1);

/// Who sends to whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pattern {
    /// All other nodes send to node 1.
    Incast,
    /// Each node sends to all the others in turn.
    AllToAll,
}

/// The nodes, their switch and their traffic.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Who sends to whom.
    pub pattern: Pattern,
    /// Cores, from 2 to 64.
    pub nodes: usize,
    /// Bytes that each output port can queue, up to 64 MiB.
    pub buffer: usize,
    /// The delay between a core and the switch, up to 1 ms. A round trip has four of them.
    pub delay: Duration,
    /// The queue lengths, in bytes, from which some frames are marked and from which all are.
    pub ecn: Option<(usize, usize)>,
    /// Bytes in each payload.
    pub size: usize,
    /// A fixed window in place of the adaptive one, in payloads; 0 is the whole replay buffer.
    pub window: Option<usize>,
    /// A round trip for the adaptive window to aim for, in place of `congestion.target`.
    pub target: Option<Duration>,
    /// How much later than the others the last node starts.
    pub late: Duration,
    /// The time for which traffic runs before it is measured, up to 1 s.
    pub settle: Duration,
    /// The time for which it is measured, from 10 us to 1 s.
    pub duration: Duration,
    /// Decides the marks, the payloads and the cores' power-up state.
    pub seed: u64,
    /// Where to record every frame sent.
    pub pcap: Option<PathBuf>,
}

impl Options {
    /// Eight nodes with full payloads, 128 KiB ports and 2 us of round trip, for 0.5 + 1.5 ms.
    pub fn new(pattern: Pattern, config: &Config) -> Self {
        Self {
            pattern,
            nodes: 8,
            buffer: 128 << 10,
            delay: Duration::from_nanos(500),
            ecn: None,
            size: config.max_payload,
            window: None,
            target: None,
            late: Duration::ZERO,
            settle: Duration::from_micros(500),
            duration: Duration::from_micros(1_500),
            seed: 1,
            pcap: None,
        }
    }

    pub(super) fn check(&self, config: &Config) -> Result<()> {
        self.check_nodes(config)?;
        self.check_window(config)?;
        self.check_switch(config)?;
        let (duration, settle, late) = (self.duration, self.settle, self.late);
        ensure!(
            (MIN_DURATION..=MAX_TIME).contains(&duration),
            "duration is {duration:?}, but must be from {MIN_DURATION:?} to {MAX_TIME:?}"
        );
        ensure!(
            settle <= MAX_TIME,
            "settle is {settle:?}, but must be at most {MAX_TIME:?}"
        );
        ensure!(
            late < settle + duration,
            "late is {late:?}, so the last node would never start\n  remedy: lengthen --settle"
        );
        Ok(())
    }

    fn check_nodes(&self, config: &Config) -> Result<()> {
        let (nodes, size) = (self.nodes, self.size);
        crate::node::first_user_vc(config)?;
        ensure!(
            !config.has_link_layer(),
            "a link layer ends at the next port, and this switch has none\n  remedy: use --set link.llr=false --set link.cbfc=false"
        );
        ensure!(
            (2..=MAX_NODES).contains(&nodes),
            "nodes is {nodes}, but must be from 2 to {MAX_NODES}"
        );
        let entries = crate::node::links_of_one_vc(config);
        ensure!(
            nodes - 1 <= entries,
            "each of {nodes} nodes has {} peers, but one VC of this core has room for {entries}\n  remedy: raise max_links, or lower --nodes",
            nodes - 1
        );
        ensure!(
            (1..=config.max_payload).contains(&size),
            "size is {size}, but must be from 1 to max_payload, which is {}",
            config.max_payload
        );
        Ok(())
    }

    fn check_window(&self, config: &Config) -> Result<()> {
        let cells = config.replay_cells();
        ensure!(
            config.congestion_window == Window::Adaptive
                || (self.window, self.target) == (None, None),
            "this core has no congestion control to set\n  remedy: add --set congestion.window=adaptive"
        );
        if let Some(target) = self.target {
            ensure!(
                (TICK..=MAX_TARGET).contains(&target),
                "target is {target:?}, but must be from {TICK:?} to {MAX_TARGET:?}"
            );
        }
        if let Some(window) = self.window {
            ensure!(
                window <= cells,
                "window is {window}, but the replay buffer holds {cells} payloads"
            );
        }
        Ok(())
    }

    fn check_switch(&self, config: &Config) -> Result<()> {
        let bytes = |size: usize| Unit::Bytes.format(size as u64);
        let tag = config.network_vlan.map_or(0, |_| TAG_BYTES);
        let frame = (HEADER_BYTES + self.size).max(MIN_FRAME_BYTES) + tag;
        ensure!(
            (frame..=MAX_BUFFER).contains(&self.buffer),
            "buffer is {}, but must be from {}, which is one frame, to {}",
            bytes(self.buffer),
            bytes(frame),
            bytes(MAX_BUFFER)
        );
        ensure!(
            self.delay <= MAX_DELAY,
            "delay is {:?}, but must be at most {MAX_DELAY:?}",
            self.delay
        );
        if let Some((low, high)) = self.ecn {
            ensure!(
                config.is_udp(),
                "only IP packets have ECN bits\n  remedy: add --set network.encapsulation=udp"
            );
            ensure!(
                low <= high && high <= self.buffer,
                "ecn is {} to {}, but must rise, and end within the buffer of {}",
                bytes(low),
                bytes(high),
                bytes(self.buffer)
            );
        }
        Ok(())
    }
}
