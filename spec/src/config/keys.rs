//! Every configuration key, declared once.
//!
//! The parser, the limits, `ttpgen init`, the resolved file and the manual's table all derive from
//! this list. A key's name may be dotted (`link.llr`), which a file can also write as a table.

use std::time::Duration;

use super::choices::{Carrier, Encapsulation, Header, Policy, Top, Window};
use super::kind::{Field, Kind, Value};
use super::memory_rules::MAX_ENTRIES;
use super::tables;
use super::units::Unit::{BitRate, Bits, Bytes, Count, Delay, Frequency, Length, Time};
use super::units::{GIGA, KIB, MEGA, MIB, MS, SECOND};
use crate::fabric::{MAX_SWITCH_PORTS, MAX_SWITCH_WAIT_US};
use crate::link::{MAX_BUFFER_BYTES, MAX_CREDITS, MAX_VCS};
use crate::memory;
use crate::network::{Prefix, udp::DEFAULT_PORT};

pub(super) struct Key {
    pub name: &'static str,
    doc: &'static [&'static str],
    pub kind: Kind,
    pub get: fn(&Config) -> Value,
    pub set: fn(&mut Config, Value),
}

impl Key {
    pub fn find(name: &str) -> Option<&'static Key> {
        KEYS.iter().find(|key| key.name == name)
    }

    pub fn is_table(&self) -> bool {
        matches!(self.kind, Kind::Table(_))
    }

    pub fn doc_lines(&self) -> impl Iterator<Item = &'static str> {
        self.doc.iter().map(|line| line.trim())
    }

    /// The key's value in `config`, as a file would write it.
    pub fn literal(&self, config: &Config) -> String {
        self.kind.literal(&(self.get)(config))
    }
}

macro_rules! keys {
    ($($(#[doc = $doc:literal])+ $name:literal => $field:ident: $type:ty = $default:expr, $kind:expr;)+) => {
        /// A configuration that has passed every limit. The default is the `10g` preset.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub struct Config {
            $($(#[doc = $doc])+ pub $field: $type,)+
        }

        impl Default for Config {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        pub(super) static KEYS: &[Key] = &[$(Key {
            name: $name,
            doc: &[$($doc),+],
            kind: $kind,
            get: |config| config.$field.to_value(),
            set: |config, value| config.$field = Field::from_value(value),
        }),+];
    };
}

keys! {
    /// Prefix of every module and file name, so that several cores can share a design.
    "name" => name: String = "ttp".to_owned(),
        Kind::Identifier;

    /// What to generate: the transport, the link layer alone, a switch, or a 10G MAC and PCS, for
    /// which only `name` matters. The module is called `NAME_TOP`.
    "top" => top: Top = Top::Core,
        Kind::Choice(Top::WORDS);

    /// Width of every packet and frame stream, in bits.
    "data_width" => data_width: usize = 64,
        Kind::power_of_two(Bits, 64, 512);

    /// Frequency of `clk`. All timers are derived from it.
    "clock" => clock_hz: u64 = 156_250_000,
        Kind::range(Frequency, 10 * MEGA, GIGA);

    /// Speed of the Ethernet link, at most `data_width` x `clock`. It paces the simulated wire,
    /// and sizes the link layer's buffers and timers.
    "line_rate" => line_rate_bps: u64 = 10 * GIGA,
        Kind::range(BitRate, 10 * MEGA, 100 * GIGA);

    /// MAC ports, each at `line_rate`: up to 4 on a core, where several make it a fabric's, and
    /// 2 or more on a switch, where the default is 4.
    "ports" => ports: usize = 1,
        Kind::range(Count, 1, MAX_SWITCH_PORTS as u64);

    /// Entries in the link table. A link is one (peer, virtual channel) pair. Above 64, they form
    /// sets of 32.
    "max_links" => max_links: usize = 16,
        Kind::power_of_two(Count, 4, 1024);

    /// Virtual channels, each with its own pair of streams.
    "vcs" => vcs: usize = 3,
        Kind::range(Count, 1, 3);

    /// Size at which sent packets are cut. The receiver always takes up to 1024 bytes.
    "max_payload" => max_payload: usize = 1024,
        Kind::multiple_of(16, Bytes, 64, 1024);

    /// Memory for packets that await acknowledgement, shared by all links. It sets the longest
    /// round trip at which the core keeps the wire full.
    "replay_buffer" => replay_buffer: usize = 64 * 1024,
        Kind::power_of_two(Bytes, 8 * KIB, 4 * MIB);

    /// Memory for received packets, for each virtual channel. `link.cbfc` enlarges it to what
    /// its credits need.
    "receive_buffer" => receive_buffer: usize = 8 * 1024,
        Kind::power_of_two(Bytes, 4 * KIB, 256 * KIB);

    /// Offer ttpgen's protocol extensions in the handshake. With `false` the core speaks only
    /// plain TTPoE.
    "extensions" => extensions: bool = true,
        Kind::Flag;

    /// The longest that a frame can live in the network. The core stays silent this long after
    /// a reset.
    "max_frame_age" => max_frame_age: Duration = Duration::from_millis(1),
        Kind::range(Time, 1, SECOND);

    /// Time without any reply after which a link is given up, at least 4 x `max_timeout`.
    "give_up" => give_up: Duration = Duration::from_secs(2),
        Kind::range(Time, 16, 60 * SECOND);

    /// Time without traffic after which a link is closed; 0 means never.
    "idle_close" => idle_close: Duration = Duration::from_secs(30),
        Kind::range(Time, 0, 60 * SECOND);

    /// Floor of the adaptive resend timeout.
    "min_timeout" => min_timeout: Duration = Duration::from_micros(32),
        Kind::range(Time, 4, 500 * MS);

    /// Resend timeout before a round trip has been measured, between `min_timeout` and
    /// `max_timeout`.
    "first_timeout" => first_timeout: Duration = Duration::from_millis(1),
        Kind::range(Time, 4, 500 * MS);

    /// Ceiling of the resend timeout as it backs off.
    "max_timeout" => max_timeout: Duration = Duration::from_millis(250),
        Kind::range(Time, 4, 500 * MS);

    /// How long an ACK may wait for a payload to ride on, or for more payloads to answer; 0 means
    /// never. At most half of `min_timeout` is used.
    "ack_delay" => ack_delay: Duration = Duration::from_micros(4),
        Kind::range(Time, 0, 127);

    /// Closed links that can reopen without waiting for the handshake.
    "tickets" => tickets: usize = 0,
        Kind::range(Count, 0, 16_384);

    /// How the virtual channels share the wire: `weighted`, or `priority` with VC 0 first.
    "scheduler.policy" => scheduler_policy: Policy = Policy::Weighted,
        Kind::Choice(Policy::WORDS);

    /// The weight of VC 0: its share of the wire, in bytes, against the others that have data.
    "scheduler.weight0" => scheduler_weight0: usize = 1,
        Kind::range(Count, 1, 31);

    /// The weight of VC 1.
    "scheduler.weight1" => scheduler_weight1: usize = 1,
        Kind::range(Count, 1, 31);

    /// The weight of VC 2.
    "scheduler.weight2" => scheduler_weight2: usize = 1,
        Kind::range(Count, 1, 31);

    /// Build a rate limiter for every link, which registers then set.
    "scheduler.rate_limits" => scheduler_rate_limits: bool = false,
        Kind::Flag;

    /// What bounds a link's payloads in flight: a `fixed` window, or an `adaptive` one that
    /// follows delay, loss and ECN.
    "congestion.window" => congestion_window: Window = Window::Fixed,
        Kind::Choice(Window::WORDS);

    /// The round trip that an adaptive window aims for, queues included.
    "congestion.target" => congestion_target: Duration = Duration::from_micros(8),
        Kind::range(Time, 1, 1_000);

    /// What carries the transport: plain `ethernet`, or `udp` over IPv4, which routers pass and
    /// switches can mark with ECN.
    "network.encapsulation" => network_encapsulation: Encapsulation = Encapsulation::Ethernet,
        Kind::Choice(Encapsulation::WORDS);

    /// What the IPv4 addresses of all peers start with. The bits after it are the node.
    "network.prefix" => network_prefix: Prefix = Prefix::default(),
        Kind::Prefix;

    /// The UDP port, at both ends.
    "network.port" => network_port: usize = DEFAULT_PORT.into(),
        Kind::range(Count, 1, 65_535);

    /// The MAC address that all datagrams are sent to, such as a router's. With `none`, each goes
    /// to the upper half of `local_mac` and the peer's node.
    "network.next_hop" => network_next_hop: Option<u64> = None,
        Kind::OrNone(&Kind::Mac);

    /// Tag every frame with this VLAN. With 0 the tag only gives a priority.
    "network.vlan" => network_vlan: Option<usize> = None,
        Kind::OrNone(&Kind::range(Count, 0, 4094));

    /// The priority in the tags of VC 0, and of ARP replies.
    "network.priority0" => network_priority0: usize = 0,
        Kind::range(Count, 0, 7);

    /// The priority of VC 1.
    "network.priority1" => network_priority1: usize = 0,
        Kind::range(Count, 0, 7);

    /// The priority of VC 2.
    "network.priority2" => network_priority2: usize = 0,
        Kind::range(Count, 0, 7);

    /// Add `s_axis_side0` and `m_axis_side0`, on which user logic sends its own frames and gets
    /// those that are not the core's.
    "network.side_port" => network_side_port: bool = false,
        Kind::Flag;

    /// Make a core with one port a fabric's: it has lanes and paths, and heeds the marks and
    /// notices of ttpgen's switches.
    "fabric.enabled" => fabric_enabled: bool = false,
        Kind::Flag;

    /// The header that all cores and switches of a fabric use: `ttpoe`, or `compact` with 24 bytes
    /// in place of 60, for nodes 0 to 1023.
    "fabric.header" => fabric_header: Header = Header::Ttpoe,
        Kind::Choice(Header::WORDS);

    /// A switch marks a payload with ECN once it has waited this long; 0 means never.
    "switch.mark_after" => switch_mark_after: Duration = Duration::from_micros(8),
        Kind::range(Time, 0, MAX_SWITCH_WAIT_US);

    /// It drops a frame that has waited this long, which bounds a frame's age; 0 means never.
    "switch.drop_after" => switch_drop_after: Duration = Duration::from_micros(300),
        Kind::range(Time, 0, MAX_SWITCH_WAIT_US);

    /// Add the remote-memory engine: loads and stores, RDMA, atomics and reductions.
    "memory.enabled" => memory_enabled: bool = false,
        Kind::Flag;

    /// The virtual channel of its requests, which then has no ports.
    "memory.request_vc" => memory_request_vc: usize = 0,
        Kind::range(Count, 0, 2);

    /// That of its responses, likewise.
    "memory.response_vc" => memory_response_vc: usize = 1,
        Kind::range(Count, 0, 2);

    /// Entries in the table of regions, which peers may reach.
    "memory.max_regions" => memory_max_regions: usize = 4,
        Kind::range(Count, 1, MAX_ENTRIES as u64);

    /// Entries in the table of windows, through which loads and stores reach peers.
    "memory.max_windows" => memory_max_windows: usize = 4,
        Kind::range(Count, 1, MAX_ENTRIES as u64);

    /// Loads that can be outstanding, and as many stores.
    "memory.outstanding" => memory_outstanding: usize = 512,
        Kind::power_of_two(Count, 16, 1024);

    /// Add the sequencer for barriers and all-reduce.
    "memory.collectives" => memory_collectives: bool = false,
        Kind::Flag;

    /// Also generate `NAME_endpoint`: the core behind an adapter, for a MAC with its own clocks or
    /// another width.
    "mac.adapter" => mac_adapter: bool = false,
        Kind::Flag;

    /// Width of that MAC's streams, in bits: at most 64, or `data_width` if that is over 128.
    "mac.width" => mac_width: usize = 64,
        Kind::among(Bits, &[8, 64, 256, 512]);

    /// Frequency of `mac_tx_clk` and `mac_rx_clk`, at least `line_rate` / `mac.width`.
    "mac.clock" => mac_clock_hz: u64 = 156_250_000,
        Kind::range(Frequency, 10 * MEGA, GIGA);

    /// Link-level retry: repair damaged frames on the cable, before the transport misses them.
    "link.llr" => link_llr: bool = false,
        Kind::Flag;

    /// Credit-based flow control: send a frame only when the other end of the cable has room.
    "link.cbfc" => link_cbfc: bool = false,
        Kind::Flag;

    /// How the link layer reaches the wire: `framed` through any MAC, or `ue` on XGMII with Ultra
    /// Ethernet's preamble and ordered sets.
    "link.carrier" => link_carrier: Carrier = Carrier::Framed,
        Kind::Choice(Carrier::WORDS);

    /// Length of the longest cable. The link layer's buffers, credits and timers follow from it.
    "link.cable" => link_cable_metres: u64 = 10,
        Kind::range(Length, 1, 10_000);

    /// Delay of the MACs, PCS and transceivers of both ends together, one way.
    "link.phy_delay" => link_phy_delay_ns: u64 = 1000,
        Kind::range(Delay, 0, 100_000);

    /// Memory for frames that await LLR's acknowledgement.
    "link.replay_buffer" => link_replay_buffer: Option<usize> = None,
        Kind::OrAuto(&Kind::power_of_two(Bytes, 4 * KIB, MAX_BUFFER_BYTES as u64));

    /// Time without an acknowledgement after which LLR replays, at least the round trip.
    "link.replay_timeout" => link_replay_timeout_ns: Option<u64> = None,
        Kind::OrAuto(&Kind::range(Delay, 100, 100 * MEGA));

    /// Bytes in one credit.
    "link.credit_size" => link_credit_size: Option<usize> = None,
        Kind::OrAuto(&Kind::power_of_two(Bytes, 32, 2 * KIB));

    /// Credits offered to the peer, for each lossless virtual channel.
    "link.credits" => link_credits: Option<usize> = None,
        Kind::OrAuto(&Kind::range(Count, 1, MAX_CREDITS as u64));

    /// Offer those credits to all virtual channels together. One can then hold up the others.
    "link.shared_credits" => link_shared_credits: bool = false,
        Kind::Flag;

    /// The virtual channels that use credits. The others are best-effort.
    "link.lossless" => link_lossless: u32 = u32::MAX,
        Kind::Channels;

    /// Virtual channels of `top = "link"`. A core has `vcs`.
    "link.vcs" => link_vcs: usize = 4,
        Kind::range(Count, 2, MAX_VCS as u64);

    /// The longest frame that `top = "link"` sends, without its FCS.
    "link.max_frame" => link_max_frame: usize = 1518,
        Kind::range(Bytes, 64, 10 * KIB);

    // Tables come last: in a file, they take all the keys below them.

    /// The regions that are open after reset: memory on `m_axi_mem` that peers with the key may
    /// reach. Rights are `read`, `write`, `atomic` and `message`.
    "memory.region" => memory_regions: Vec<memory::Region> = Vec::new(),
        Kind::Table(&tables::REGIONS);

    /// The windows that are open after reset: addresses on `s_axi_mem` that stand for a node's,
    /// from `remote` on.
    "memory.window" => memory_windows: Vec<memory::Window> = Vec::new(),
        Kind::Table(&tables::WINDOWS);
}
