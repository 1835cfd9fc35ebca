//! What the link layer's clients, engines and carriers say to each other.

use crate::build::signal_enum;
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// LLR's frame number.
pub type Sequence = Bits<20>;
pub type Channel = Bits<5>;
/// A bit for each virtual channel.
pub type ChannelSet = Bits<32>;
/// A number of credits, or a running count of those freed.
pub type Credits = Bits<15>;
/// A running count of credits consumed.
pub type Consumed = Bits<20>;
/// The credits of one frame.
pub type Cost = Bits<10>;
/// A frame's size, without tag and FCS.
pub type FrameBytes = Bits<14>;

/// One beat of a frame to send. A frame has 60 bytes or more, and no pause once it has begun. The
/// fields after `last` hold for the whole frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Flit<const W: usize, const K: usize> {
    pub data: Bits<W>,
    pub keep: Bits<K>,
    pub last: Bit,
    /// The frame is on `vc`, and costs credits if that is lossless. Otherwise it never does.
    pub charged: Bit,
    pub vc: Channel,
    /// Before LLR: the frame wants it. After: the frame has it, and `seq` is its number.
    pub eligible: Bit,
    pub poisoned: Bit,
    pub seq: Sequence,
}

/// One beat of a frame received, which cannot be stalled. The fields after `last` count only with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Arrival<const W: usize, const K: usize> {
    pub valid: Bit,
    pub data: Bits<W>,
    pub keep: Bits<K>,
    pub last: Bit,
    /// The FCS is wrong, and not just poisoned.
    pub bad: Bit,
    pub poisoned: Bit,
    /// The frame is not for the client, which must forget it without a trace.
    pub hidden: Bit,
    pub eligible: Bit,
    pub seq: Sequence,
}

ttpgen_spec::with_llr_messages!(signal_enum);

/// One of LLR's control messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Message {
    pub kind: MessageKind,
    pub seq: Sequence,
    /// Only INIT and INIT_ECHO have any; otherwise 0.
    pub data: Bits<16>,
}

/// A CF_Update: the credits that two VCs have freed so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Freed {
    pub valid: Bit,
    pub first_vc: Channel,
    pub first: Credits,
    pub second_vc: Channel,
    pub second: Credits,
}

/// What one end wants, and what it offers as a receiver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Terms {
    pub llr: Bit,
    pub cbfc: Bit,
    pub lossless: ChannelSet,
    /// The base-2 logarithm of the credit size.
    pub credit_shift: Bits<4>,
    /// Bytes added to each frame, in two's complement.
    pub overhead: Bits<8>,
    pub limit: Credits,
    /// `limit` is for all VCs together.
    pub shared: Bit,
}

/// What a carrier knows about the other end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Peer {
    /// It has a link layer, and its terms are known.
    pub present: Bit,
    /// It is too early to say that it has none. Lossless VCs wait meanwhile.
    pub searching: Bit,
    /// It has obeyed a CC_Update of all zeros, and has counted nothing since.
    pub rebased: Bit,
    /// The cable is out. The carrier takes frames and drops them.
    pub down: Bit,
}

/// What the engines would tell the peer now. It may change in any cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct News {
    /// `message` is an INIT, an INIT_ECHO or a NACK.
    pub urgent: Bit,
    /// `message` is an ACK that the peer needs. ACKs are on offer without this too.
    pub ack: Bit,
    /// `freed` is due. It is on offer without this too.
    pub freed: Bit,
    /// What the peer should learn as `Peer::rebased`.
    pub rebased: Bit,
    /// Bytes between LLR's ordered sets.
    pub spacing: Bits<15>,
}

/// The engines' end of the joint with a carrier. Everything on it comes from registers.
#[derive(LogicInterface, Default)]
#[join = "CarrierEnd"]
pub struct EngineEnd<const W: usize, const K: usize> {
    pub flits: Source<Flit<W, K>>,
    pub message: Signal<Out, Message>,
    /// The carrier has taken `message` as it is in this cycle.
    pub message_sent: Signal<In, Bit>,
    pub freed: Signal<Out, Freed>,
    pub freed_sent: Signal<In, Bit>,
    pub news: Signal<Out, News>,
    pub terms: Signal<Out, Terms>,
    pub arrival: Signal<In, Arrival<W, K>>,
    /// Each message received, for one cycle, before any frame that followed it ends.
    pub peer_message: Signal<In, Message>,
    pub peer_freed: Signal<In, Freed>,
    pub peer: Signal<In, Peer>,
    pub peer_terms: Signal<In, Terms>,
}

/// The carrier's end.
#[derive(LogicInterface, Default)]
pub struct CarrierEnd<const W: usize, const K: usize> {
    pub flits: Sink<Flit<W, K>>,
    pub message: Signal<In, Message>,
    pub message_sent: Signal<Out, Bit>,
    pub freed: Signal<In, Freed>,
    pub freed_sent: Signal<Out, Bit>,
    pub news: Signal<In, News>,
    pub terms: Signal<In, Terms>,
    pub arrival: Signal<Out, Arrival<W, K>>,
    pub peer_message: Signal<Out, Message>,
    pub peer_freed: Signal<Out, Freed>,
    pub peer: Signal<Out, Peer>,
    pub peer_terms: Signal<Out, Terms>,
}

/// A frame that a client has received, and that costs credits if its VC is lossless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Charge {
    pub valid: Bit,
    pub vc: Channel,
    pub cost: Cost,
}

/// The engines' end of the joint with their client.
#[derive(LogicInterface, Default)]
pub struct ServiceEnd<const W: usize, const K: usize> {
    pub flits: Sink<Flit<W, K>>,
    /// The VCs that may begin a frame, and `Plan::frames_in_hand - 1` more after this falls.
    pub allowed: Signal<Out, ChannelSet>,
    /// The VCs share their credits, so that limit is for all of them together.
    pub pooled: Signal<Out, Bit>,
    /// Frames would be lost: the cable is out, and LLR does not hide that.
    pub down: Signal<Out, Bit>,
    pub arrival: Signal<Out, Arrival<W, K>>,
    /// What the frame that ended on `arrival` two cycles ago costs on a lossless VC.
    pub cost: Signal<Out, Cost>,
    /// The VCs on which frames received cost credits.
    pub lossless: Signal<Out, ChannelSet>,
    /// For each frame on one of those that is neither bad nor hidden: two to four cycles after its end.
    pub charge: Signal<In, Charge>,
}

/// The client's end.
#[derive(LogicInterface, Default)]
#[join = "ServiceEnd"]
pub struct ClientEnd<const W: usize, const K: usize> {
    pub flits: Source<Flit<W, K>>,
    pub allowed: Signal<In, ChannelSet>,
    pub pooled: Signal<In, Bit>,
    pub down: Signal<In, Bit>,
    pub arrival: Signal<In, Arrival<W, K>>,
    pub cost: Signal<In, Cost>,
    pub lossless: Signal<In, ChannelSet>,
    pub charge: Signal<Out, Charge>,
}
