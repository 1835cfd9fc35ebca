//! The self-checking testbench of a bundle.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use askama::Template;
use ttpgen_spec::config::{Carrier, Config, Top};
use ttpgen_spec::fabric::{COMPACT_BYTES, COMPACT_ETHER_TYPE, COMPACT_VERSION, compact};
use ttpgen_spec::header::{self, FRAMING_BYTES, MIN_FRAME_BYTES, Opcode};
use ttpgen_spec::link::{Plan, SHORTEST_FRAME_BYTES};
use ttpgen_spec::memory::{RIGHT_READ, RIGHT_WRITE};
use ttpgen_spec::node;
use ttpgen_spec::registers::{self as map, Access, Register};

use super::papers::VERSION;
use crate::verilog::{Design, Direction, Port};

const FAULTS: usize = 3;
const XGMII_BITS: usize = 72;
const LONGEST_ETHERNET_FRAME: usize = 1514;
/// Ethernet's own for tests, which no VC map heeds.
const TEST_ETHER_TYPE: u64 = 0x9000;
const REGION_KEY: u32 = 7;

/// The logic around one instance.
#[derive(Template)]
#[template(path = "testbench/node.v", escape = "none")]
struct Node<'a> {
    design: &'a Design,
    config: &'a Config,
    registers: Vec<Register>,

    writes: Vec<(Register, u32)>,
    vcs: Range<usize>,
    /// What the MAC ports' names have in them.
    macs: Vec<String>,
    mac_bits: usize,
    line_bits: usize,
}

impl Node<'_> {
    fn reset(&self, register: &Register) -> u32 {
        (register.reset)(self.config)
    }
}

#[derive(Template)]
#[template(path = "testbench/main.v", escape = "none")]
struct Testbench<'a> {
    design: &'a Design,
    config: &'a Config,
    story: &'static str,
    nodes: usize,
    faults: usize,
    waiting_cycles: usize,
    has_cables: bool,
    mac_bits: usize,
    line_bits: usize,
    sizes: RangeInclusive<usize>,
    header: Vec<u8>,
    body: &'a str,
    names_in_body: HashSet<&'a str>,
}

impl Testbench<'_> {
    /// The clock or the reset that the port is, if it is one.
    fn timing(&self, port: &Port) -> Option<&str> {
        match port.name.rsplit('_').next()? {
            "clk" if port.name.starts_with("mac_") => Some("mac_clk"),
            "clk" => Some("clk"),
            "rst" => Some("rst"),
            _ => None,
        }
    }

    fn is_idle(&self, port: &Port) -> bool {
        port.direction == Direction::Input && !self.names_in_body.contains(port.name.as_str())
    }
}

pub fn render(design: &Design, config: &Config) -> askama::Result<String> {
    let is_pair = matches!(config.top, Top::Core | Top::Link);
    let has_cables = config.top == Top::Switch || is_pair && config.link_carrier != Carrier::Ue;
    let macs: Vec<_> = (design.ports.iter())
        .filter_map(|port| port.name.strip_prefix("m_axis_")?.strip_suffix("_tdata"))
        .filter(|name| name.starts_with("mac"))
        .map(str::to_owned)
        .collect();
    let mac_bits = match config.mac_adapter {
        true => config.mac_width,
        false => config.port_width(),
    };
    let line_bits = match has_cables {
        true => macs.len() * (mac_bits + mac_bits / 8 + 3),
        false => XGMII_BITS,
    };
    let node = Node {
        design,
        config,
        registers: map::of(config),
        writes: writes(config),
        vcs: match config.top {
            Top::Core => config.user_vcs(),
            _ => 0..1,
        },
        macs,
        mac_bits,
        line_bits,
    };
    let body = &node.render()?;
    let mends = config.top == Top::Core || config.top == Top::Link && config.link_llr;
    let testbench = Testbench {
        design,
        config,
        story: story(config),
        nodes: if is_pair { 2 } else { 1 },
        faults: if mends && has_cables { FAULTS } else { 0 },
        waiting_cycles: waiting_cycles(config),
        has_cables,
        mac_bits,
        line_bits,
        sizes: sizes(config),
        header: first_bytes(config),
        body,
        names_in_body: (body.split(|c: char| c != '_' && !c.is_ascii_alphanumeric())).collect(),
    };
    testbench.render()
}

/// For resets and handshakes, and for a link layer's timers, which grow with its cable.
fn waiting_cycles(config: &Config) -> usize {
    let timeout = config.link_llr.then(|| Plan::new(config).replay_timeout);
    100_000 + 4 * FAULTS * timeout.unwrap_or(0)
}

fn story(config: &Config) -> &'static str {
    match config.top {
        Top::Core => {
            "It checks the registers of two cores, and has one return the other's packets."
        }
        Top::Link => "It checks the registers of two ends, and has one return the other's frames.",
        Top::Switch => "It checks the registers, and sends frames from port 0 to port 1.",
        Top::Mac | Top::Pcs | Top::MacPcs => "It sends frames through a loopback.",
    }
}

/// Timers short enough for a slow simulator, and a way to the peer and its memory.
fn writes(config: &Config) -> Vec<(Register, u32)> {
    if config.top != Top::Core {
        return Vec::new();
    }
    let mut writes = vec![
        (map::GIVE_UP, 100_000),
        (map::IDLE_CLOSE, 0),
        (map::MIN_TIMEOUT, 32),
        (map::FIRST_TIMEOUT, 32),
        (map::MAX_TIMEOUT, 1024),
        (map::ACK_DELAY, 4),
        (map::TICK_CYCLES, 16),
        (map::MAX_FRAME_AGE, 1),
    ];
    if config.is_udp() {
        writes.extend([(map::NEXT_HOP_HIGH, 0), (map::NEXT_HOP_LOW, 0)]);
    }
    if config.memory_enabled {
        for window in (0..config.memory_windows.len() as u32).rev() {
            writes.extend([(map::WINDOW_SELECT, window), (map::WINDOW_OPEN, 0)]);
        }
        let page_zero = [
            map::REGION_FIRST_PAGE,
            map::REGION_LAST_PAGE,
            map::REGION_HIGH,
            map::WINDOW_FIRST_PAGE,
            map::WINDOW_LAST_PAGE,
            map::WINDOW_REMOTE_PAGE,
            map::WINDOW_HIGH,
        ];
        writes.extend(page_zero.map(|register| (register, 0)));
        writes.extend([
            (map::REGION_KEY, REGION_KEY),
            (map::REGION_RIGHTS, RIGHT_READ | RIGHT_WRITE),
            (map::WINDOW_NODE, 1),
            (map::WINDOW_KEY, REGION_KEY),
            (map::WINDOW_OPEN, 1),
        ]);
    }
    writes
}

fn sizes(config: &Config) -> RangeInclusive<usize> {
    match config.top {
        Top::Core => 1..=config.max_payload,
        Top::Link => SHORTEST_FRAME_BYTES..=config.link_max_frame,
        Top::Switch => MIN_FRAME_BYTES..=Plan::new(config).max_frame,
        Top::Mac | Top::Pcs | Top::MacPcs => SHORTEST_FRAME_BYTES..=LONGEST_ETHERNET_FRAME,
    }
}

/// As much of a frame from node 0 to node 1 as the design looks at.
fn first_bytes(config: &Config) -> Vec<u8> {
    let payload = Opcode::Payload.code().into();
    let mut bytes = vec![0; header::HEADER_BYTES];
    match config.top {
        Top::Switch if config.is_compact() => {
            bytes.truncate(COMPACT_BYTES);
            compact::VERSION.write(&mut bytes, COMPACT_VERSION);
            compact::DESTINATION.write(&mut bytes, 1);
            compact::OPCODE.write(&mut bytes, payload);
            compact::ETHER_TYPE.write(&mut bytes, COMPACT_ETHER_TYPE);
        }
        Top::Switch => {
            header::DESTINATION.write(&mut bytes, node::mac(1));
            header::ETHER_TYPE.write(&mut bytes, header::TTPOE_ETHER_TYPE);
            header::OPCODE.write(&mut bytes, payload);
        }
        Top::Link => {
            header::DESTINATION.write(&mut bytes, node::mac(1));
            header::ETHER_TYPE.write(&mut bytes, TEST_ETHER_TYPE);
            bytes.truncate(header::FORMAT.offset);
        }
        Top::Core | Top::Mac | Top::Pcs | Top::MacPcs => bytes.clear(),
    }
    bytes
}

/// In picoseconds.
fn half_period(hz: u64) -> u64 {
    500_000_000_000 / hz
}
