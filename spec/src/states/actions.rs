//! What a cell of the state table can do to a link, besides changing its state.

/// Hands the actions to a macro.
#[doc(hidden)]
#[macro_export]
macro_rules! with_actions {
    ($then:ident) => {
        $then! {
            /// One effect of a cell.
            Action {
                /// Begin a life as opener, with a fresh incarnation and start ID.
                Start,
                /// Begin a life as responder, with a fresh incarnation. Our data follows the OPEN's RxID.
                Follow,
                /// Take the peer's ID and incarnation from the frame. The link is extended if it is marked.
                Learn,
                /// Give the waiting packets to this life, and let them go on its ticket.
                Venture,
                /// Take them back: the peer has seen none.
                Retract,
                /// Take the payloads that the peer sends on its ticket.
                Honour,
                /// Give the waiting packets to this life.
                Establish,
                /// Remember that an old link at the peer is being closed.
                Clear,
                /// Count an OPEN that fits no life.
                Strike,
                /// Remember the last ID that the peer's CLOSE announces.
                NoteFinal,
                /// Remember that the peer has seen our CLOSE, and take its data again.
                Answered,
                /// End this life. Unless it is drained, all its packets go, with an unknown outcome.
                End,
                /// Drop the packets that wait for the next life too.
                Abandon,
                /// Give the entry back.
                Release,

                /// Pass the payload to the user.
                Deliver,
                /// Remember that the peer is owed an ACK.
                Defer,
                /// That ACK has gone.
                Pay,
                /// Remember to tell the peer when there is room.
                Refuse,
                /// The peer has been told that there is room.
                Invite,
                /// Move on to the next payload.
                Transmit,
                /// Free the payloads that the frame acknowledges.
                Retire,
                /// Go back to the oldest unacknowledged payload.
                Rewind,
                /// Send only one payload for each timeout, until the peer has room.
                Throttle,

                /// Start the timer for a handshake.
                Wait,
                /// Take the time since the timer started as a round trip.
                Measure,
                /// Start the timer again, for twice as long, after a loss.
                Retry,
                /// Start the timer again, for twice as long, with nothing lost.
                Doze,
                /// Start the count towards `give_up` or `idle_close` again. Implies `Confirm`.
                Heard,
                /// The peer is known to hold the link.
                Confirm,

                /// The frame sent answers with the TxID and incarnations of the frame received.
                Echo,
                /// The frame is sent only to a plain peer, and then three times.
                Nudge,
            }
        }
    };
}
