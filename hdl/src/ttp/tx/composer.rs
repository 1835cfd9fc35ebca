use ttpgen_spec::config::{Config, Window};
use ttpgen_spec::fabric::{LANE_MASK, STEERED_BIT};
use ttpgen_spec::header::{
    ACKS_BIT, CONGESTED_BIT, EMPTY_LENGTH, EMPTY_TOTAL_LENGTH, FEATURE_INCARNATIONS,
    FEATURE_LAZY_ACKS, FEATURE_TICKETS, MARK_PATTERN, MORE_BIT, PATIENT_BIT, TICKET_BIT,
    TTPOE_ETHER_TYPE, TTPOE_FORMAT, URGENT_BIT,
};
use ttpgen_spec::network::udp::IPV4_ETHER_TYPE;

use crate::build::optional;
use crate::network::Envelope;
use crate::prelude::*;
use crate::stream::Image;
use crate::ttp::header::{Abridger, Fields, HeaderWriter, Identity};
use crate::ttp::types::*;

/// Spells out the header of a frame.
///
/// Combinational, except that the lengths and the IP checksum, from byte 16 on, are a cycle late.
/// No part of a compact header is.
#[derive(Module, Default)]
pub struct Composer {
    pub clock: Signal<In, Domain>,
    pub identity: Signal<In, Identity>,
    pub frame: Signal<In, Outgoing>,
    pub piece: Signal<In, Piece>,
    pub image: Signal<Out, Image>,
    writer: HeaderWriter,
    abridger: Vec<Abridger>,
    envelope: Vec<Envelope>,
    fields: Signal<Local, Fields>,
    /// Our address, with the link's lane in a fabric.
    source: Signal<Local, Bits<48>>,
    local_node: Signal<Local, Node>,
    opcode: Signal<Local, Bits<4>>,
    length: Reg<Bits<11>>,
    total_length: Reg<Bits<11>>,
    zeros: Const<Fields>,
    features: Const<Bits<8>>,
    is_udp: Const<Bit>,
    heeds_ecn: Const<Bit>,
    steered: Const<Bit>,
}

impl Composer {
    pub fn new(config: &Config) -> Self {
        let tickets = if config.tickets > 0 {
            FEATURE_TICKETS
        } else {
            0
        };
        Self {
            features: Const::new((FEATURE_INCARNATIONS | FEATURE_LAZY_ACKS | tickets).into()),
            abridger: optional(config.is_compact(), Abridger::default),
            envelope: optional(config.is_udp(), || Envelope::new(config)),
            is_udp: Const::new(config.is_udp()),
            heeds_ecn: Const::new(config.congestion_window == Window::Adaptive),
            steered: Const::new(config.is_fabric()),
            ..Self::default()
        }
    }
}

impl Logic for Composer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, length, total_length);
        self.length.d.next = bits::<11>(EMPTY_LENGTH);
        self.total_length.d.next = bits::<11>(EMPTY_TOTAL_LENGTH);
        if self.frame.val().opcode == Opcode::Payload {
            self.length.d.next =
                bit_cast::<11, 10>(self.piece.val().last_byte) + (EMPTY_LENGTH + 1);
            self.total_length.d.next =
                bit_cast::<11, 10>(self.piece.val().last_byte) + (EMPTY_TOTAL_LENGTH + 1);
        }

        self.source.next = self.identity.val().mac;
        if self.steered.val() {
            self.source.next = (self.identity.val().mac & !bits::<48>(LANE_MASK))
                | bit_cast::<48, 24>(self.frame.val().node & LANE_MASK);
        }
        self.local_node.next = self.source.val().get_bits::<24>(0);
        self.opcode.next = self.frame.val().opcode.into();
        self.fields.next = self.zeros.val();
        self.fields.next.destination =
            ((self.identity.val().mac >> 24) << 24) | bit_cast::<48, 24>(self.frame.val().node);
        self.fields.next.source = self.source.val();
        if self.is_udp.val() {
            self.fields.next.ether_type = bits::<16>(IPV4_ETHER_TYPE);
            if self.identity.val().routed {
                self.fields.next.destination = self.identity.val().next_hop;
            }
        } else {
            self.fields.next.ether_type = bits::<16>(TTPOE_ETHER_TYPE);
            self.fields.next.format = bits::<8>(TTPOE_FORMAT);
            self.fields.next.total_length = bit_cast::<16, 11>(self.total_length.q.val());
            self.fields.next.source_node = self.local_node.val();
            self.fields.next.destination_node = self.frame.val().node;
            self.fields.next.length = bit_cast::<16, 11>(self.length.q.val());
            if self.frame.val().marked {
                self.fields.next.mark = bit_cast::<32, 24>(self.local_node.val()) ^ MARK_PATTERN;
                self.fields.next.features = self.features.val();
                if self.steered.val() {
                    self.fields.next.steering =
                        bit_cast::<8, 6>(self.frame.val().path).replace_bit(STEERED_BIT, true);
                }
            }
        }
        self.fields.next.opcode = bit_cast::<8, 4>(self.opcode.val());
        self.fields.next.vc = bit_cast::<8, 2>(self.frame.val().vc);
        self.fields.next.tx_id = self.frame.val().tx_id;
        self.fields.next.rx_id = self.frame.val().rx_id;
        if self.frame.val().marked {
            self.fields.next.sender_life = self.frame.val().sender_life;
            self.fields.next.receiver_life = self.frame.val().receiver_life;
            self.fields.next.stamp = self.frame.val().stamp;
            self.fields.next.flags = bits::<8>(0)
                .replace_bit(MORE_BIT, self.piece.val().more)
                .replace_bit(ACKS_BIT, self.frame.val().acks)
                .replace_bit(PATIENT_BIT, self.frame.val().patient)
                .replace_bit(URGENT_BIT, self.frame.val().urgent)
                .replace_bit(CONGESTED_BIT, self.frame.val().congested)
                .replace_bit(TICKET_BIT, self.frame.val().ticket);
        }
        self.writer.fields.next = self.fields.val();
        self.image.next = self.writer.image.val();

        for only in 0..self.abridger.len() {
            self.abridger[only].fields.next = self.fields.val();
            self.abridger[only].payload_bytes.next = 0.into();
            if self.frame.val().opcode == Opcode::Payload {
                self.abridger[only].payload_bytes.next =
                    bit_cast::<11, 10>(self.piece.val().last_byte) + 1;
            }
            self.image.next = self.abridger[only].image.val();
        }
        for only in 0..self.envelope.len() {
            clock!(self, clock, envelope[only]);
            self.envelope[only].identity.next = self.identity.val();
            self.envelope[only].node.next = self.frame.val().node;
            self.envelope[only].last_byte.next = self.piece.val().last_byte;
            self.envelope[only].udp_length.next = bit_cast::<16, 11>(self.length.q.val());
            self.envelope[only].features.next = 0.into();
            if self.frame.val().marked {
                self.envelope[only].features.next = self.features.val();
            }
            self.envelope[only].ecn_capable.next = self.heeds_ecn.val()
                && self.frame.val().marked
                && self.frame.val().opcode == Opcode::Payload;
            self.image.next = self.image.val() | self.envelope[only].image.val();
        }
    }
}
