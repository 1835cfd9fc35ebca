use ttpgen_spec::header::{ACK_EVERY, SHORT_BYTES};

use super::entry::*;
use super::rules::{ActionFlags, OpcodeEncoder, OpcodeFlags};
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// A sender asks for a prompt ACK of every so many payloads, to time its round trip.
const PROMPT_ACK_EVERY: u64 = 32;
/// Short payloads, with so many under way, are taken for a stream that will go on. Waiting for proof
/// of that would cost the link table a visit for each ACK, which they leave no time for.
const STREAM_PAYLOADS: u64 = 8;

/// Fills in the frame that a visit sends, from the entry as the visit left it.
///
/// A payload's header is combinational; a control frame follows a cycle later.
#[derive(Module, Default)]
pub struct Reply {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub notes: Signal<In, Notes>,
    pub piece: Signal<In, Piece>,
    pub action: Signal<In, ActionFlags>,
    pub send: Signal<In, OpcodeFlags>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub path: Signal<In, Path>,
    pub payload: Signal<Out, Outgoing>,
    pub control: Signal<Out, Outgoing>,
    pub control_valid: Signal<Out, Bit>,
    opcode: OpcodeEncoder,
    header: Reg<Outgoing>,
    sending: Reg<Bit>,
    tx_offset: Signal<Local, Count>,
    peer_id: Signal<Local, Id>,
    lazy: Signal<Local, Bit>,
    plain: Signal<Local, Outgoing>,
    adaptive: Const<Bit>,
    blank: Const<Outgoing>,
}

impl Reply {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            header: sizes.stage(),
            adaptive: Const::new(sizes.adaptive),
            ..Self::default()
        }
    }
}

impl Logic for Reply {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, header, sending);
        self.plain.next = self.blank.val();
        self.plain.next.node = self.session.val().node;
        self.plain.next.vc = self.session.val().vc;
        self.plain.next.path = self.path.val();
        self.plain.next.marked = self.session.val().extended;
        self.plain.next.sender_life = self.session.val().life;
        self.plain.next.receiver_life = self.session.val().peer_life;

        self.lazy.next = self.session.val().lazy_acks;
        self.payload.next = self.plain.val();
        self.payload.next.opcode = Opcode::Payload;
        self.payload.next.tx_id =
            self.outbound.val().retired_id + bit_cast::<32, 15>(self.outbound.val().cursor);
        self.payload.next.ticket = self.session.val().early;
        if self.lazy.val() {
            self.payload.next.acks = true;
            self.payload.next.rx_id = self.inbound.val().last_id;
            self.payload.next.patient = (self.payload.val().tx_id & (ACK_EVERY - 1)).any()
                && !self.outbound.val().throttled
                && (self.outbound.val().cursor != self.outbound.val().queued
                    || (self.piece.val().last_byte < SHORT_BYTES
                        && self.outbound.val().cursor >= STREAM_PAYLOADS));
            self.payload.next.urgent = self.notes.val().window_ends
                || (self.adaptive.val()
                    && !(self.payload.val().tx_id & (PROMPT_ACK_EVERY - 1)).any());
        }

        self.opcode.flags.next = self.send.val();
        comment!(
            "A refusal would keep the opener waiting on a jammed set. But one with a ticket has data at stake."
        );
        self.sending.d.next = self.opcode.any.val()
            && !self.send.val().payload
            && !(self.send.val().open_nack
                && self.request.val().jammed
                && !self.frame.val().ticket)
            && !(self.action.val().nudge && self.session.val().extended);
        self.header.d.next = self.plain.val();
        self.header.d.next.opcode = self.opcode.code.val();
        self.header.d.next.thrice = self.action.val().nudge;
        self.peer_id.next = self.inbound.val().last_id;
        if self.action.val().echo {
            self.header.d.next.marked = self.frame.val().marked;
            comment!("What is sent on a ticket names our last incarnation.");
            if !(self.frame.val().ticket && (self.send.val().ack || self.send.val().open_ack)) {
                self.header.d.next.sender_life = self.frame.val().receiver_life;
            }
            self.header.d.next.receiver_life = self.frame.val().sender_life;
            self.peer_id.next = self.frame.val().id;
        }
        self.header.d.next.rx_id = self.peer_id.val()
            + (self.send.val().nack || self.send.val().close_ack || self.send.val().close_nack);

        if self.request.val().cause == Cause::Frame
            && self.frame.val().lazy_acks
            && (self.frame.val().opcode == Opcode::Payload
                || self.frame.val().opcode == Opcode::Open)
        {
            self.header.d.next.stamp = self.frame.val().stamp;
            self.header.d.next.congested = self.frame.val().ecn;
        }
        self.header.d.next.ticket = (self.send.val().open && self.session.val().early)
            || (self.send.val().open_ack && self.session.val().resumed);

        comment!("A CLOSE goes only when nothing is queued.");
        self.tx_offset.next = bits::<15>(0) + (self.send.val().open_ack || self.send.val().close);
        if self.send.val().close_nack {
            self.tx_offset.next = self.outbound.val().queued;
        }

        if self.send.val().open
            || self.send.val().open_ack
            || self.send.val().close
            || self.send.val().close_nack
        {
            self.header.d.next.tx_id =
                self.outbound.val().retired_id + bit_cast::<32, 15>(self.tx_offset.val());
        }
        comment!(
            "An OPEN offers the extensions, and its RxID sets where the peer's data starts (D2)."
        );
        if self.send.val().open {
            self.header.d.next.marked = self.settings.val().extensions;
            if !self.session.val().early {
                self.header.d.next.receiver_life = 0.into();
            }
            self.header.d.next.rx_id = self.outbound.val().retired_id;
        }
        comment!(
            "A probe names no ID, lest a peer that was reset take it for the answer to its OPEN."
        );
        if self.send.val().open_ack && self.action.val().doze {
            self.header.d.next.rx_id = 0.into();
        }
        self.control.next = self.header.q.val();
        self.control_valid.next = self.sending.q.val();
    }
}
