//! The state table. `docs/reference/plain-peers.md` explains the rule numbers.

/// Hands the rows to a macro.
#[doc(hidden)]
#[macro_export]
macro_rules! with_state_table {
    ($then:ident) => {
        $then! {
            // Opening.
            Open in Closed => send Open, go OpenSent, [Start, Wait];
            Timeout in OpenSent => send Open, [Retry];
            Timeout in OpenRecd => send OpenAck, [Retry];
            OpenRefused in Closed => send OpenNack, [Echo];
            OpenNack in OpenSent => go Closed, [End, Measure, Heard];

            // Between extended ends, a link is up once each has seen its own incarnation echoed.
            OpenOffer in Closed => send OpenAck, go OpenRecd, [Follow, Learn, Wait, Heard];
            OpenOffer in OpenSent => send OpenAck, go OpenRecd, [Learn, Heard];
            OpenAckOffer in OpenSent | OpenRecd =>
                send Ack, go Open, report Up, [Learn, Establish, Measure, Heard];
            OpenAckOffer in Open => send Ack, [];
            AckRepeat in OpenRecd => go Open, report Up, [Establish, Measure, Heard];
            // A later OPEN is stale, or the peer has lost the link. A frame of this life tells
            // which: only a peer that has lost it answers NACK_NOLINK.
            OpenOffer in OpenRecd => send OpenAck, [];
            OpenOffer in Open | CloseSent | CloseRecd => send Ack, [];

            // Reopening on a ticket.
            Reopen in Closed => send Open, go OpenSent, [Start, Venture, Wait, Heard];
            ReopenTimeout in OpenSent => send Open, [Rewind, Retry];
            EarlyData in OpenSent => send Payload, [Transmit];
            OpenTicket in Closed =>
                send OpenAck, go Open, report Up, [Follow, Learn, Honour, Establish, Heard];
            OpenTicketAgain in Open | CloseSent | CloseRecd => send OpenAck, [Echo];
            TicketVoid in OpenSent => [Rewind];
            TicketRefused in OpenSent => go Closed, [End, Retract, Measure, Heard];
            Forfeit in OpenSent => go Closed, report Reset, [End, Heard];

            // Opening with a plain peer (D1 to D5, D10, H2, H3).
            OpenPlain in Closed => send OpenAck, go Open, report Up, [Follow, Learn, Establish, Heard];
            OpenPlain in OpenSent | OpenRecd | Open => send OpenAck, [Learn];
            OpenAgain in Open | CloseSent | CloseRecd => send OpenAck, [];
            OpenStale in OpenRecd | Open | CloseSent | CloseRecd => [Strike];
            OpenReboot in OpenRecd | Open | CloseSent | CloseRecd =>
                send OpenAck, go OpenRecd, report Reset, [End, Follow, Learn, Wait, Heard];
            Granted in OpenRecd => go Open, report Up, [Establish];
            OpenAckPlain in OpenSent => go Open, report Up, [Learn, Establish, Measure, Heard];
            OpenAckKnown in OpenSent => go Open, report Up, [Establish, Measure, Heard];
            OpenAckBlind in OpenSent => send Close, go CloseSent, [Learn, Clear, Measure, Wait, Heard];
            NoLinkEarly in Open => send OpenAck, [Rewind];

            // Receiving. Any payload of this life also completes the handshake.
            PayloadNext in Open | CloseSent | CloseRecd => send Ack, [Echo, Deliver, Heard];
            PayloadNext in OpenRecd =>
                send Ack, go Open, report Up, [Echo, Deliver, Establish, Measure, Heard];
            PayloadLazy in Open => [Deliver, Defer, Heard];
            AckDue in Open | CloseSent | CloseRecd => send Ack, [Pay];
            PayloadNoRoom in Open | CloseSent | CloseRecd => send NackFull, [Refuse, Heard];
            PayloadNoRoom in OpenRecd =>
                send NackFull, go Open, report Up, [Refuse, Establish, Measure, Heard];
            PayloadGap in Open | CloseSent | CloseRecd => send Nack, [Heard];
            PayloadGap in OpenRecd => send Nack, go Open, report Up, [Establish, Measure, Heard];
            PayloadOld in Open | CloseSent | CloseRecd => send Ack, [Echo, Heard];
            PayloadAncient in Open | CloseSent | CloseRecd => send Ack, [Heard];
            Room in Open | CloseSent | CloseRecd => send Nack, [Invite];
            Stray in Closed | OpenSent | OpenRecd | Open | CloseSent | CloseRecd => send NackNoLink, [Echo];

            // Sending (D6 to D9, H7).
            Data in Open | CloseRecd => send Payload, [Transmit];
            Ack in Open | CloseRecd => [Retire, Heard];
            AckRepeat in Open | CloseSent | CloseRecd => [Confirm];
            Nack in Open | CloseRecd => [Retire, Rewind, Heard];
            NackRepeat in Open | CloseRecd => [Heard];
            NackFull in Open | CloseRecd => [Throttle, Heard];
            Replay in Open | CloseRecd => [Rewind, Retry];
            Quiet in Open | CloseRecd => [Doze];
            KeepAlive in Open => send Ack, [Doze];

            // Waiting on a live peer. A repeated OPEN_ACK needs no credit, and draws an ACK or a NACK_NOLINK.
            Probe in Open | CloseRecd => send OpenAck, [Doze];
            ProbeAnswer in Open | CloseRecd => [Heard];
            Starved in Open | CloseRecd => [Doze, Heard];

            // Closing (D13 to D15, H1).
            Close in Open => send Close, go CloseSent, [Wait, Heard];
            Evict in Open => send Close, go CloseSent, [Wait, Heard];
            Evict in OpenRecd => go Closed, [End];
            Timeout in CloseSent | CloseRecd => send Close, [Retry];
            CloseDone in OpenSent | OpenRecd | Open | CloseSent | CloseRecd =>
                send CloseAck, go Closed, report Closed, [Echo, End, Heard];
            CloseAbort in OpenRecd | Open | CloseSent | CloseRecd =>
                send CloseAck, go Closed, report Closed, [Echo, End, Heard];
            CloseEarly in Open | CloseRecd => send CloseNack, go CloseRecd, [Echo, NoteFinal, Retire, Heard];
            CloseEarly in CloseSent => send CloseNack, [Echo, Answered, Heard];
            CloseStray in Closed | OpenSent | OpenRecd | Open | CloseSent | CloseRecd => send CloseAck, [Echo];
            CloseNack in CloseSent | CloseRecd => [Answered, Heard];
            CloseAck in CloseSent => send CloseAck, go Closed, report Closed, [Nudge, End, Heard];
            CloseAck in CloseRecd => go Closed, report Closed, [End, Heard];
            Drained in CloseRecd => send CloseAck, go Closed, report Closed, [End];
            Quiet in Closed => [Release];

            // Failing (D12, H5).
            NoLink in OpenRecd | Open | CloseRecd => go Closed, report Reset, [End, Heard];
            NoLink in CloseSent => go Closed, report Closed, [End, Heard];
            Abort in OpenRecd | Open | CloseSent | CloseRecd =>
                send NackNoLink, go Closed, report Reset, [End, Abandon];
            Abort in Closed | OpenSent => go Closed, report Reset, [End, Abandon];
            GiveUp in Closed | OpenSent | OpenRecd | Open | CloseSent | CloseRecd =>
                go Closed, report GivenUp, [End, Abandon];
        }
    };
}
