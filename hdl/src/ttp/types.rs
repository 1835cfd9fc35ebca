//! What the receiver, the link table and the transmitter say to each other.

pub use crate::build::Shift;
use crate::build::signal_enum;
use crate::link::types::Cost;
use crate::prelude::*;

/// The low 24 bits of a MAC address.
pub type Node = Bits<24>;
pub type Vc = Bits<2>;
/// A bit for each virtual channel.
pub type VcSet = Bits<4>;
/// A frame's number on its link.
pub type Id = Bits<32>;
/// One end's incarnation of a link.
pub type Life = Bits<16>;
/// An entry of the link table.
pub type Slot = Bits<10>;
/// The place of one payload in the replay buffer.
pub type Cell = Bits<14>;
/// A number of cells or of table entries.
pub type Count = Bits<15>;
/// A payload's length, less one.
pub type LastByte = Bits<10>;
/// Ticks since reset. It wraps after twice the longest limit.
pub type Time = Bits<27>;
/// Ticks, as far as the resend timer needs them.
pub type ShortTime = Bits<20>;
/// The base-2 logarithm of a number of ticks.
pub type Level = Bits<5>;
/// A sender's time, in units of its own choosing. 0 stands for none.
pub type Stamp = Bits<16>;
/// Bits of the wire in a tick.
pub type Rate = Bits<17>;
/// One of a core's MAC ports.
pub type Port = Bits<2>;
/// A bit for each of those.
pub type PortFlags = Bits<4>;
/// A way through a fabric: the sender's port in bits 1:0, and above them its choice of next hops.
pub type Path = Bits<6>;

ttpgen_spec::with_opcodes!(signal_enum);
ttpgen_spec::with_states!(signal_enum);
ttpgen_spec::with_event_kinds!(signal_enum);

/// The settings registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Settings {
    pub tick_cycles: Bits<16>,
    pub max_frame_age: ShortTime,
    pub give_up: Time,
    pub idle_close: Time,
    pub min_timeout: ShortTime,
    pub first_level: Level,
    pub max_timeout: ShortTime,
    pub start_id: Id,
    pub plain_first_id: Id,
    pub extensions: Bit,
    pub ack_delay: Bits<7>,
}

/// How the VCs share the wire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Policy {
    pub strict: Bit,
    /// Five bits for each VC.
    pub weights: Bits<15>,
}

/// The registers of these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Limits {
    pub common_rate: Rate,
    pub next_rate: Rate,
}

/// Why the link table is consulted.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub enum Cause {
    Nothing,
    /// A frame has arrived.
    Frame,
    /// A piece of a packet is in the replay buffer.
    Append,
    /// The link may send a payload.
    Turn,
    /// The timer scan or the evictor has reached the link.
    Scan,
    /// Software closes the link.
    Close,
    /// Software aborts the link.
    Abort,
    /// Software reads the entry.
    Peek,
    /// Software sets the link's rate.
    Limit,
    /// Remote memory aborts the link, since the peer has stopped.
    Expire,
    /// It aborts the link, since its other one with that peer has died.
    Sever,
    /// A frame is about to end. The visit tells whether the link would take it, and changes nothing.
    Preview,
}

/// One visit to the link table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Request {
    pub cause: Cause,
    /// The link is named by `node` and `vc`, not by `slot`.
    pub keyed: Bit,
    pub node: Node,
    pub vc: Vc,
    pub slot: Slot,
    /// `slot` holds the link. Until the table has the request, this leaves out `fresh`.
    pub found: Bit,
    /// `slot` was empty until this request.
    pub fresh: Bit,
    /// Without `found`: the set may never have room, as `Usher` tells.
    pub jammed: Bit,
    /// The VC whose runway has room for one payload, if any.
    pub credit: VcSet,
    /// As in `Turn`.
    pub dequeued: Bit,
    /// The visit is one of the evictor's survey.
    pub surveyed: Bit,
    /// As in `Survey`.
    pub condemned: Bit,
    /// With `fresh`: the link has a ticket, and these were its incarnations and its timeout.
    pub ticket: Bit,
    pub old_life: Life,
    pub old_peer_life: Life,
    pub old_base: Level,
    /// From here on, as in `Append`.
    pub cell: Cell,
    pub last_byte: LastByte,
    pub more: Bit,
    pub tied: Bit,
    pub spoiled: Bit,
    pub trailing: Bit,
}

/// A link's chance to send a payload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Turn {
    pub slot: Slot,
    pub credit: VcSet,
    /// The link has left the queue for it. Otherwise the turn is an extra one.
    pub dequeued: Bit,
}

/// What one visit tells the scheduler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Outcome {
    pub slot: Slot,
    pub vc: Vc,
    /// The link joins the queue for a turn.
    pub wake: Bit,
    /// The credit that the visit had, and whether it used it.
    pub credit: VcSet,
    pub sent: Bit,
    /// The link has more to send.
    pub backlogged: Bit,
}

/// A VC's need of an entry in a set that is full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Wish {
    pub valid: Bit,
    /// It is for a packet, and not for an OPEN or a command.
    pub from_lane: Bit,
    pub vc: Vc,
    /// The first entry of the set.
    pub slot: Slot,
}

/// A visit that the evictor asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Survey {
    pub slot: Slot,
    /// The link is to go, if it is still idle.
    pub condemned: Bit,
}

/// A new piece in the replay buffer, and the link that it is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Append {
    pub node: Node,
    pub vc: Vc,
    pub cell: Cell,
    pub last_byte: LastByte,
    pub more: Bit,
    /// Its packet and a later one belong together, so the link must not close between them.
    pub tied: Bit,
    /// The piece ends a malformed packet.
    pub spoiled: Bit,
    /// An earlier piece of its lane is still on its way.
    pub trailing: Bit,
}

/// What software asks of the link table: `Peek` names a slot, the others a node and a VC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Command {
    pub cause: Cause,
    pub node: Node,
    pub vc: Vc,
    pub slot: Slot,
}

/// The name of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Key {
    pub node: Node,
    pub vc: Vc,
}

/// What the link table is about to be offered, by the receiver or by the transmitter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Forecast {
    /// A preview or a short piece may come within a few cycles.
    pub nearing: Bit,
    /// The offer of the next cycle.
    pub valid: Bit,
    pub node: Node,
    pub vc: Vc,
}

/// A received frame, without its payload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Frame {
    /// It passed every check. Otherwise the other fields mean nothing.
    pub good: Bit,
    pub opcode: Opcode,
    /// It carries our extensions.
    pub marked: Bit,
    pub sender_life: Life,
    pub receiver_life: Life,
    /// The last ID that the sender has used: TxID, or the ID before it in an OPEN_ACK or a CLOSE.
    pub id: Id,
    /// The last of our IDs that the sender has: RxID, or the ID before it in a NACK.
    pub acked: Id,
    pub tx_id_zero: Bit,
    pub rx_id_zero: Bit,
    pub more: Bit,
    /// The sender has the feature of this name. Like the flags below, it is low unless `marked`.
    pub lazy_acks: Bit,
    pub tickets: Bit,
    /// The header's flags of these names.
    pub acks: Bit,
    pub patient: Bit,
    pub urgent: Bit,
    pub congested: Bit,
    pub ticket: Bit,
    /// Junk unless `marked`.
    pub stamp: Stamp,
    /// A switch has marked this frame with ECN.
    pub ecn: Bit,
    /// In a fabric: it is a switch's notice that a frame of ours on `path` was lost. It is not `good`.
    pub notice: Bit,
    /// In a fabric: the header's path, but with the port that the frame came in on, unless `notice`.
    pub path: Path,
    /// Its payload is in the receive buffer, awaiting a commit.
    pub stored: Bit,
}

/// A payload in the replay buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Piece {
    pub cell: Cell,
    pub last_byte: LastByte,
    /// More pieces of its packet follow.
    pub more: Bit,
}

/// The first piece of a link's chain, from now on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Head {
    pub valid: Bit,
    pub slot: Slot,
    pub cell: Cell,
    pub last_byte: LastByte,
    pub more: Bit,
}

/// A frame to send, without its payload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Outgoing {
    pub opcode: Opcode,
    pub node: Node,
    pub vc: Vc,
    pub marked: Bit,
    pub sender_life: Life,
    pub receiver_life: Life,
    pub tx_id: Id,
    pub rx_id: Id,
    /// The header's flags of these names.
    pub acks: Bit,
    pub patient: Bit,
    pub urgent: Bit,
    pub congested: Bit,
    pub ticket: Bit,
    pub stamp: Stamp,
    pub path: Path,
    /// Send it three times.
    pub thrice: Bit,
}

/// What one visit to the link table asks of that link's chain of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Work {
    pub slot: Slot,
    pub node: Node,
    pub vc: Vc,
    /// Add the piece in `cell` to the end of the chain, which is `last_cell` unless it was empty.
    pub append: Bit,
    pub was_empty: Bit,
    pub last_cell: Cell,
    pub cell: Cell,
    pub last_byte: LastByte,
    pub more: Bit,
    /// A payload goes to the runway.
    pub send: Bit,
    /// The link goes back to the head of its chain, as that is after this work.
    pub seeking: Bit,
    /// Free this many cells from the head.
    pub free: Count,
    pub freeing: Bit,
    /// The link has died with packets, which a later visit will free.
    pub doomed: Bit,
    /// The packets freed have an unknown outcome.
    pub lost: Bit,
    /// So has a packet whose last piece is still to come.
    pub lost_partial: Bit,
    /// The payloads that wait for the framer will be sent again anyway.
    pub rewound: Bit,
    pub report: EventKind,
}

/// An event for the user.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Event {
    pub kind: EventKind,
    pub node: Node,
    pub vc: Vc,
    pub unknown: Count,
}

/// What the user is told about a received packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Label {
    pub node: Node,
    pub more: Bit,
    /// It is the first of its link's life.
    pub first: Bit,
    /// The credits to return once it has been read.
    pub cost: Cost,
    /// Our incarnation of its link, if that is extended.
    pub incarnation: Life,
}

/// The frame that ended two cycles ago, as CBFC sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Ended {
    /// It was an undamaged TTPoE payload, for whichever node.
    pub payload: Bit,
    pub vc: Vc,
    /// The link table will rule on it.
    pub announced: Bit,
}

/// The answer to an `Append`: a bit for the VC whose piece found, or found no, table entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Placement {
    pub placed: VcSet,
    pub refused: VcSet,
}

/// What one visit to a link tells congestion control.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Feedback {
    /// An entry was visited. Otherwise the other fields mean nothing.
    pub valid: Bit,
    pub slot: Slot,
    /// The entry was empty until this visit.
    pub fresh: Bit,
    /// A life begins.
    pub begins: Bit,
    /// Payloads newly acknowledged.
    pub gain: Count,
    /// The stamp that the peer's prompt answer echoes, or 0.
    pub echo: Stamp,
    /// That answer echoes an ECN mark.
    pub congested: Bit,
    /// The link goes back on a NACK.
    pub nacked: Bit,
    /// It goes back on a timeout.
    pub timed_out: Bit,
    /// Payloads under way after this visit.
    pub cursor: Count,
    /// Others wait to be sent.
    pub backlogged: Bit,
}

/// What one visit to a link tells remote memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Sighting {
    pub valid: Bit,
    pub node: Node,
    /// Requests can leave on the link, and `life` is the peer's incarnation of it, or an older one.
    pub has_life: Bit,
    pub life: Life,
    /// Requests to the peer, or its responses, may have been lost.
    pub died: Bit,
    /// The link for requests has come up.
    pub opened: Bit,
    /// Whether or not `valid`: some death is not over, and may be sighted again.
    pub dying: Bit,
}

/// What a fabric's ports tell the transport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct PortNews {
    /// The ports that frames get through.
    pub up: PortFlags,
    /// For each port, the VCs that have credit for a payload.
    pub allowed: Bits<16>,
    /// The ports that have passed a payload to their link layer, and those that have dropped one.
    pub landed: PortFlags,
    pub refused: PortFlags,
    /// For each port, in 8 bits: the most payloads that can have been lost as it went down.
    pub doubtful: Bits<32>,
    /// The port of the frame that is arriving.
    pub origin: Port,
}

/// The ports that can take no further payload, and those that can take one at most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Room {
    pub full: PortFlags,
    pub nearly_full: PortFlags,
}
