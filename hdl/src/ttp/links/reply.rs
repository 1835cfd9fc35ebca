use super::entry::*;
use super::rules::{ActionFlags, OpcodeEncoder, OpcodeFlags};
use crate::prelude::*;
use crate::ttp::types::*;

/// Fills in the frame that a visit sends, from the entry as the visit left it.
///
/// A payload's header is combinational; a control frame follows a cycle later.
#[derive(Module, Default)]
pub struct Reply {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub frame: Signal<In, Frame>,
    pub action: Signal<In, ActionFlags>,
    pub send: Signal<In, OpcodeFlags>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub payload: Signal<Out, Outgoing>,
    pub control: Signal<Out, Outgoing>,
    pub control_valid: Signal<Out, Bit>,
    opcode: OpcodeEncoder,
    header: Reg<Outgoing>,
    sending: Reg<Bit>,
    tx_offset: Signal<Local, Count>,
    peer_id: Signal<Local, Id>,
}

impl Reply {
    pub fn new() -> Self {
        Self {
            header: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for Reply {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, header, sending);
        self.payload.next.opcode = Opcode::Payload;
        self.payload.next.node = self.session.val().node;
        self.payload.next.vc = self.session.val().vc;
        self.payload.next.marked = self.session.val().extended;
        self.payload.next.sender_life = self.session.val().life;
        self.payload.next.receiver_life = self.session.val().peer_life;
        self.payload.next.tx_id =
            self.outbound.val().retired_id + bit_cast::<32, 15>(self.outbound.val().cursor);
        self.payload.next.rx_id = 0.into();
        self.payload.next.thrice = false;
        self.payload.next.acks = false;
        self.payload.next.patient = false;
        self.payload.next.urgent = false;
        self.payload.next.congested = false;
        self.payload.next.ticket = false;
        self.payload.next.stamp = 0.into();

        self.opcode.flags.next = self.send.val();
        self.sending.d.next = self.opcode.any.val()
            && !self.send.val().payload
            && !(self.action.val().nudge && self.session.val().extended);
        self.header.d.next = self.payload.val();
        self.header.d.next.opcode = self.opcode.code.val();
        self.header.d.next.thrice = self.action.val().nudge;
        self.peer_id.next = self.inbound.val().last_id;
        if self.action.val().echo {
            self.header.d.next.marked = self.frame.val().marked;
            self.header.d.next.sender_life = self.frame.val().receiver_life;
            self.header.d.next.receiver_life = self.frame.val().sender_life;
            self.peer_id.next = self.frame.val().id;
        }
        self.header.d.next.rx_id = self.peer_id.val()
            + (self.send.val().nack || self.send.val().close_ack || self.send.val().close_nack);

        comment!("A CLOSE goes only when nothing is queued.");
        self.tx_offset.next = bits::<15>(0) + (self.send.val().open_ack || self.send.val().close);
        if self.send.val().close_nack {
            self.tx_offset.next = self.outbound.val().queued;
        }
        self.header.d.next.tx_id = 0.into();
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
            self.header.d.next.receiver_life = 0.into();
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
