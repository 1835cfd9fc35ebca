//! What the link table keeps for each link, in columns. A new entry is all zeros.

use crate::prelude::*;
use crate::ttp::types::*;

/// Who the peer is, and how far the handshakes have got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Session {
    pub node: Node,
    pub vc: Vc,
    pub state: State,
    /// This life has been reported as up.
    pub up: Bit,
    pub extended: Bit,
    pub life: Life,
    pub peer_life: Life,
    /// The peer has told us its ID in this life.
    pub learned: Bit,
    /// A CLOSE has gone out to clear an old link at the peer (H3).
    pub cleared: Bit,
    /// We answered an OPEN and have heard nothing else (D10), or dropped the link unknown to the peer.
    pub unconfirmed: Bit,
    /// OPENs in a row that fit no life (H2).
    pub strikes: Bits<2>,
    pub close_wanted: Bit,
    /// The peer has put our CLOSE off, and so has data left.
    pub answered: Bit,
    /// The peer has the feature of this name.
    pub lazy_acks: Bit,
    pub tickets: Bit,
    /// The last life was extended, and was closed in order.
    pub parted: Bit,
    /// Both ends had tickets too, so its incarnations can open the next.
    pub ticket: Bit,
    /// We have reopened on a ticket, and send data in OPEN_SENT.
    pub early: Bit,
    /// The peer began this life on a ticket.
    pub resumed: Bit,
    /// It may not know yet that the ticket was good.
    pub exposed: Bit,
    /// The link has a rate of its own, and so keeps its entry.
    pub pinned: Bit,
}

/// The peer's data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Inbound {
    pub last_id: Id,
    /// Payloads taken in this life, up to 255.
    pub taken: Bits<8>,
    /// The peer was told that there is no room.
    pub full: Bit,
    /// The last payload taken does not end its packet.
    pub unfinished: Bit,
    /// The low bits of the last ID that the peer's CLOSE announced.
    pub final_id: Bits<11>,
    /// An ACK has been put off, at the time with these low bits.
    pub owed: Bit,
    pub owed_since: Bits<10>,
}

/// Our data. The counts all start at the oldest cell: `cursor <= sent <= queued <= total`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Outbound {
    /// The last ID acknowledged.
    pub retired_id: Id,
    /// Cells in the link's chain.
    pub total: Count,
    /// Those that belong to this life.
    pub queued: Count,
    /// Those that have ever been sent.
    pub sent: Count,
    /// Those sent since the last rewind.
    pub cursor: Count,
    /// The newest cell does not end its packet.
    pub partial: Bit,
    /// As in that cell's `Append`.
    pub tied: Bit,
    /// The rest of a packet whose link died is still to come.
    pub discarding: Bit,
    /// The link is in the queue for a turn.
    pub scheduled: Bit,
    /// The peer has no room.
    pub throttled: Bit,
    /// A NACK for the oldest cell has been heeded (D8).
    pub rewound: Bit,
    pub has_sent: Bit,
    /// The link has died with packets. It does nothing more until its VC's input is at rest, and
    /// they have been freed and reported as `fate`.
    pub doomed: Bit,
    pub fate: EventKind,
}

/// The resend timer, which runs for 2^(`base` + `backoff`) ticks, and the count to giving up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Timer {
    pub armed_at: ShortTime,
    pub heard_at: Time,
    /// That time is the present, and has yet to be filled in. No RAM holds these set.
    pub just_armed: Bit,
    pub just_heard: Bit,
    pub base: Level,
    pub backoff: Bits<4>,
    /// `base` comes from a round trip.
    pub measured: Bit,
    /// The timer was armed by a frame that has been sent once, with nothing before it.
    pub timing: Bit,
    /// The timer has run out since then.
    pub retried: Bit,
    /// It was armed while extended handshakes were still ignored after reset.
    pub premature: Bit,
    /// `Facts::watched`, at the last visit.
    pub watched: Bit,
}

/// What remote memory wants of a link whose peer owes it a response.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Watch {
    pub probed: Bit,
    pub kept: Bit,
}

/// The comparisons that the rest of a visit depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Facts {
    /// The frame belongs to this life, which is past OPEN_SENT.
    pub ours: Bit,
    /// In OPEN_SENT, the frame answers our OPEN.
    pub answers: Bit,
    pub names_our_life: Bit,
    pub same_peer_life: Bit,
    /// The frame's ID is the last one taken.
    pub id_same: Bit,
    /// It is the one after.
    pub id_next: Bit,
    /// It is any later one.
    pub id_newer: Bit,
    /// It is at most 1024 later.
    pub id_near: Bit,
    /// It is among those counted in `taken`.
    pub id_recent: Bit,
    /// All that the peer's CLOSE announced is in.
    pub complete: Bit,
    /// How many cells the frame acknowledges.
    pub gain: Count,
    /// That is between 1 and `sent`.
    pub gains: Bit,
    /// As a NACK, the frame names a payload that has been sent.
    pub names_sent: Bit,
    pub drained: Bit,
    /// The link expects something of the peer.
    pub waiting: Bit,
    /// A piece appended now belongs to this life.
    pub admitting: Bit,
    /// A piece appended now is the next to send.
    pub caught_up: Bit,
    /// The link has a piece that it may send.
    pub sendable: Bit,
    /// It would have, but perhaps for its rate or for `unsettled`.
    pub eager: Bit,
    /// It has gone back, and the chains have yet to say to which cell.
    pub unsettled: Bit,
    /// The visit has a credit of the link's VC.
    pub credited: Bit,
    /// The chain has no piece, or one, from the cursor on.
    pub none_ahead: Bit,
    pub one_ahead: Bit,
    /// The window allows one more payload at most.
    pub window_ends: Bit,
    /// The frame's ACK could wait.
    pub deferrable: Bit,
    pub ack_due: Bit,
    /// New data is held off until the peer has seen our CLOSE (H9).
    pub close_unanswered: Bit,
    /// The link has payloads and none under way, for want of CBFC credit or of priority.
    pub starved: Bit,
    /// The link has nothing to send, and the peer has paused in the middle of a packet or owes a response.
    pub interrupted: Bit,
    /// It is open, and the peer owes a response.
    pub watched: Bit,
    /// It must not be evicted, for either reason.
    pub kept: Bit,
    /// The `base` that would suit, if the timer has run for a round trip.
    pub fitting: Level,
    /// The timer has run out. As `Compare` gives it, this covers only `max_timeout`.
    pub expired: Bit,
    /// It has run for `min_timeout`, and for its own time. The table counts both together as `expired`.
    pub past_minimum: Bit,
    pub past_level: Bit,
    /// The timer runs for `first_timeout` or longer.
    pub slow: Bit,
    pub past_give_up: Bit,
    pub past_idle_close: Bit,
    /// The link's receive buffer is half empty.
    pub roomy: Bit,
    /// The link has heard nothing for nearly `max_frame_age`.
    pub overdue: Bit,
    /// It ended while `exposed`, so recently that the peer could take a new life for a refusal.
    pub mourning: Bit,
    /// It may use a ticket: a repeated OPEN would still be answered before it is `overdue`.
    pub near: Bit,
    /// Our incarnation is in the half of their range that was given out last.
    pub unspent: Bit,
    /// The link's VC is held, and has no piece on its way to the table.
    pub at_rest: Bit,
}

/// What a visit found that the entry no longer shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Notes {
    /// The state table had a cell for it.
    pub listed: Bit,
    /// The link joins the queue for a turn.
    pub wake: Bit,
    /// No payload had been taken in this life.
    pub first_payload: Bit,
    /// The payload under the cursor had been sent before.
    pub replayed: Bit,
    /// The payload sent is the last that the window allows.
    pub window_ends: Bit,
    /// For the evictor: the link could be closed, or its entry released, or it will go by itself.
    pub idle: Bit,
    pub spent: Bit,
    pub leaving: Bit,
    /// Its life has carried no data, and has none waiting.
    pub barren: Bit,
}

/// What a link means to others that want its entry. `docs/reference/transport.md` has the rules for full tables.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub enum Standing {
    /// Its packets all wait for a life to begin. An entry that is free or just filled has this too.
    Opener,
    /// It has a rate of its own, or has long waited for the rest of a packet.
    Stuck,
    /// It will be idle when its traffic ends, however long any opener waits.
    Busy,
    /// It could be evicted now.
    Idle,
}

/// How a visit has left its link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Appraisal {
    pub valid: Bit,
    pub slot: Slot,
    pub standing: Standing,
}
