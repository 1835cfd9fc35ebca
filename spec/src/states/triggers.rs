//! What can happen to a link.
//!
//! A frame is *ours* when it belongs to the link's present life. On an extended link it must be
//! marked and name both incarnations; on a plain link it must be unmarked; in OPEN_SENT it must
//! answer our OPEN. A link is *drained* when all the data of this life is acknowledged and no
//! packet of this life is half taken in.

/// Hands the triggers to a macro.
#[doc(hidden)]
#[macro_export]
macro_rules! with_triggers {
    ($then:ident) => {
        $then! {
            /// A frame, timer or request, as it bears on one link.
            Trigger {
                /// The abort register was written, or a packet turned out malformed after its first piece.
                Abort,
                /// The link has waited `give_up` without a reply.
                GiveUp,
                /// Packets wait for a link, and the entry is new or has paused for a timeout.
                Open,
                /// The link is drained, and is idle or was asked to close.
                Close,
                /// The link is quiet, and its entry is wanted for another.
                Evict,
                /// It is the link's turn to send, and it has a payload.
                Data,
                /// The timer ran out with data unacknowledged.
                Replay,
                /// The timer ran out with a handshake unanswered.
                Timeout,
                /// A plain link that replaced an older one has been set up.
                Granted,
                /// The link is drained, and all the data that the peer's CLOSE announced is in.
                Drained,
                /// The receive buffer has room again after a NACK_FULL.
                Room,
                /// The timer ran out with nothing awaited.
                Quiet,
                /// As `Quiet`, but on a plain link that has sent data, `first_timeout` or more apart.
                KeepAlive,
                /// The timer ran out on an extended link that has payloads but no CBFC credit, or whose
                /// peer has paused in the middle of a packet. Such a link is not idle.
                Probe,
                /// The same on a plain link, which has no frame to probe with. That credit is withheld
                /// shows at least that the other end of the cable is alive.
                Starved,

                /// An ACK has been put off for `ack_delay`.
                AckDue,

                /// As `Open`, with a ticket.
                Reopen,
                /// As `Timeout`, after `Reopen`.
                ReopenTimeout,
                /// As `Data`, after `Reopen`.
                EarlyData,
                /// An OPEN with the ticket that we hold for its link.
                OpenTicket,
                /// That OPEN again.
                OpenTicketAgain,
                /// Comes with an `OpenOffer` or `OpenAckOffer` that passes our ticket over, within
                /// 7/8 of `max_frame_age` of `Reopen`.
                TicketVoid,
                /// As `OpenNack`, in that time.
                TicketRefused,
                /// Either of those later, or an OPEN_ACK from a plain peer.
                Forfeit,

                /// An OPEN for which there is no entry.
                OpenRefused,
                /// A marked OPEN, unless the link is a plain one.
                OpenOffer,
                /// An unmarked OPEN, before any payload was taken or any CLOSE exchanged. While our own
                /// payloads are unacknowledged, only if the peer's ID was a guess. Not for one timeout
                /// after an abort or a give-up.
                OpenPlain,
                /// An unmarked OPEN, later, whose data would start at the ID we expect.
                OpenAgain,
                /// Any other OPEN.
                OpenStale,
                /// The third `OpenStale` with no other frame between.
                OpenReboot,
                /// A marked OPEN_ACK of ours.
                OpenAckOffer,
                /// An unmarked OPEN_ACK whose TxID is not 0, or any after a clearing CLOSE.
                OpenAckPlain,
                /// An unmarked OPEN_ACK with TxID 0, after the peer's own OPEN told us its ID.
                OpenAckKnown,
                /// An unmarked OPEN_ACK with TxID 0 from a peer that may still hold an old link.
                OpenAckBlind,
                /// An OPEN_NACK of ours.
                OpenNack,

                /// A CLOSE of ours with nothing left in either direction, or a plain one in OPEN_SENT.
                CloseDone,
                /// A CLOSE of ours while data is left.
                CloseEarly,
                /// A CLOSE with both IDs 0 on a plain link.
                CloseAbort,
                /// A CLOSE that is not ours.
                CloseStray,
                /// A CLOSE_ACK of ours.
                CloseAck,
                /// A CLOSE_NACK of ours.
                CloseNack,

                /// The payload that we expect, with room for it.
                PayloadNext,
                /// The same, if its ACK can wait for the next one or for a payload of ours.
                PayloadLazy,
                /// A new payload with no room, or while our CLOSE is unanswered.
                PayloadNoRoom,
                /// A payload past the one that we expect.
                PayloadGap,
                /// One of the last 255 payloads taken, again.
                PayloadOld,
                /// A payload from before the last 255 taken.
                PayloadAncient,
                /// A payload that is not ours or that this life cannot take, or a marked ACK, NACK,
                /// NACK_FULL, OPEN_ACK or CLOSE_NACK that is not ours. Plain payloads in OPEN_SENT
                /// are ignored instead.
                Stray,

                /// An ACK of ours for a payload that is outstanding, by itself or riding on a payload.
                Ack,
                /// Any other ACK of ours, on a link that is being probed.
                ProbeAnswer,
                /// Any other ACK of ours.
                AckRepeat,
                /// A NACK of ours for a payload that is outstanding.
                Nack,
                /// The same NACK again before a timeout.
                NackRepeat,
                /// A NACK_FULL of ours.
                NackFull,
                /// A NACK_NOLINK of ours.
                NoLink,
                /// A NACK_NOLINK from a plain opener that has sent nothing else since our OPEN_ACK.
                /// Heeded once for each timeout.
                NoLinkEarly,
            }
        }
    };
}
