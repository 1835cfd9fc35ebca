use ttpgen_spec::header::{
    EMPTY_LENGTH, EMPTY_TOTAL_LENGTH, FEATURE_INCARNATIONS, MARK_PATTERN, TTPOE_ETHER_TYPE,
    TTPOE_FORMAT,
};

use crate::prelude::*;
use crate::stream::Image;
use crate::ttp::header::{Fields, HeaderWriter};
use crate::ttp::types::*;

/// Spells out the header of a frame.
///
/// Combinational, except that the two length fields are a cycle late: neither is in the first beat.
#[derive(Module, Default)]
pub struct Composer {
    pub clock: Signal<In, Domain>,
    pub local_mac: Signal<In, Bits<48>>,
    pub frame: Signal<In, Outgoing>,
    pub piece: Signal<In, Piece>,
    pub image: Signal<Out, Image>,
    writer: HeaderWriter,
    fields: Signal<Local, Fields>,
    local_node: Signal<Local, Node>,
    opcode: Signal<Local, Bits<4>>,
    length: Reg<Bits<11>>,
    total_length: Reg<Bits<11>>,
    zeros: Const<Fields>,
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

        self.local_node.next = self.local_mac.val().get_bits::<24>(0);
        self.opcode.next = self.frame.val().opcode.into();
        self.fields.next = self.zeros.val();
        self.fields.next.destination =
            ((self.local_mac.val() >> 24) << 24) | bit_cast::<48, 24>(self.frame.val().node);
        self.fields.next.source = self.local_mac.val();
        self.fields.next.ether_type = bits::<16>(TTPOE_ETHER_TYPE);
        self.fields.next.format = bits::<8>(TTPOE_FORMAT);
        self.fields.next.total_length = bit_cast::<16, 11>(self.total_length.q.val());
        self.fields.next.source_node = self.local_node.val();
        self.fields.next.destination_node = self.frame.val().node;
        self.fields.next.length = bit_cast::<16, 11>(self.length.q.val());
        self.fields.next.opcode = bit_cast::<8, 4>(self.opcode.val());
        self.fields.next.vc = bit_cast::<8, 2>(self.frame.val().vc);
        self.fields.next.tx_id = self.frame.val().tx_id;
        self.fields.next.rx_id = self.frame.val().rx_id;
        if self.frame.val().marked {
            self.fields.next.mark = bit_cast::<32, 24>(self.local_node.val()) ^ MARK_PATTERN;
            self.fields.next.features = bits::<8>(FEATURE_INCARNATIONS);
            self.fields.next.sender_life = self.frame.val().sender_life;
            self.fields.next.receiver_life = self.frame.val().receiver_life;
            self.fields.next.flags = bits::<8>(0) + self.piece.val().more;
        }
        self.writer.fields.next = self.fields.val();
        self.image.next = self.writer.image.val();
    }
}
