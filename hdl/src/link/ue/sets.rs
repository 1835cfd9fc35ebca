//! Control ordered sets, as in Ultra Ethernet's tables 5-8 and 5-21.
//!
//! Read from its first byte down, a body is a type (8 bits), a first field (20), the O-code (4), a
//! second field (20) and zeros (4).

use crate::link::types::{Freed, Message, MessageKind};
use crate::mac::{SET_O_CODE, SetBody};
use crate::prelude::*;
use crate::stream::ByteSwap;

const ACK: u64 = MessageKind::Ack as u64;
const NACK: u64 = MessageKind::Nack as u64;
const INIT: u64 = MessageKind::Init as u64;
const INIT_ECHO: u64 = MessageKind::InitEcho as u64;
const CF_UPDATE: u64 = 0x10;

const TYPE_AT: usize = 48;
const FIRST_AT: usize = 28;
const O_CODE_AT: usize = 24;
const SECOND_AT: usize = 4;
/// Where a CF_Update's field has its VC, above the count.
const VC_AT: usize = 15;
/// Where the second field has an INIT's data, above zeros.
const DATA_AT: usize = 4;

/// Makes the body of a set from `message`, or from `freed`. Combinational.
#[derive(Module, Default)]
pub struct SetEncoder {
    pub message: Signal<In, Message>,
    pub freed: Signal<In, Freed>,
    pub of_freed: Signal<In, Bit>,
    pub body: Signal<Out, SetBody>,
    swap: ByteSwap<56, 7>,
    code: Signal<Local, Bits<8>>,
    first: Signal<Local, Bits<20>>,
    second: Signal<Local, Bits<20>>,
}

impl Logic for SetEncoder {
    #[hdl_gen]
    fn update(&mut self) {
        if self.of_freed.val() {
            self.code.next = CF_UPDATE.into();
            self.first.next = (bit_cast::<20, 5>(self.freed.val().first_vc) << VC_AT as u64)
                | bit_cast::<20, 15>(self.freed.val().first);
            self.second.next = (bit_cast::<20, 5>(self.freed.val().second_vc) << VC_AT as u64)
                | bit_cast::<20, 15>(self.freed.val().second);
        } else {
            match self.message.val().kind {
                MessageKind::Ack => self.code.next = ACK.into(),
                MessageKind::Nack => self.code.next = NACK.into(),
                MessageKind::Init => self.code.next = INIT.into(),
                _ => self.code.next = INIT_ECHO.into(),
            }
            self.first.next = self.message.val().seq;
            self.second.next = bit_cast::<20, 16>(self.message.val().data) << DATA_AT as u64;
        }
        self.swap.word.next = (bit_cast::<56, 8>(self.code.val()) << TYPE_AT as u64)
            | (bit_cast::<56, 20>(self.first.val()) << FIRST_AT as u64)
            | (bits::<56>(SET_O_CODE) << O_CODE_AT as u64)
            | (bit_cast::<56, 20>(self.second.val()) << SECOND_AT as u64);
        self.body.next = self.swap.swapped.val();
    }
}

/// Reads a set, whose O-code the MAC has checked. A set has no CRC, so one wrong fixed bit voids
/// it. Latency 1.
#[derive(Module, Default)]
pub struct SetDecoder {
    pub clock: Signal<In, Domain>,
    pub body: Signal<In, SetBody>,
    pub valid: Signal<In, Bit>,
    pub message: Signal<Out, Message>,
    pub freed: Signal<Out, Freed>,
    swap: ByteSwap<56, 7>,
    kind: Reg<MessageKind>,
    is_update: Reg<Bit>,
    first: Reg<Bits<20>>,
    second: Reg<Bits<20>>,
    code: Signal<Local, Bits<8>>,
    rest: Signal<Local, Bits<24>>,
}

impl Logic for SetDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, kind, is_update, first, second);
        self.swap.word.next = self.body.val();
        self.code.next = self.swap.swapped.val().get_bits::<8>(TYPE_AT);
        self.rest.next = self.swap.swapped.val().get_bits::<24>(0);
        self.first.d.next = self.swap.swapped.val().get_bits::<20>(FIRST_AT);
        self.second.d.next = self.rest.val().get_bits::<20>(SECOND_AT);

        self.is_update.d.next = self.valid.val()
            && self.code.val() == CF_UPDATE
            && !self.rest.val().get_bits::<4>(0).any();
        self.kind.d.next = MessageKind::Nothing;
        if self.valid.val() && !self.rest.val().get_bits::<8>(0).any() {
            if self.code.val() == INIT {
                self.kind.d.next = MessageKind::Init;
            } else if self.code.val() == INIT_ECHO {
                self.kind.d.next = MessageKind::InitEcho;
            } else if self.code.val() == ACK && !self.rest.val().any() {
                self.kind.d.next = MessageKind::Ack;
            } else if self.code.val() == NACK && !self.rest.val().any() {
                self.kind.d.next = MessageKind::Nack;
            }
        }

        self.message.next.kind = self.kind.q.val();
        self.message.next.seq = self.first.q.val();
        self.message.next.data = self.second.q.val().get_bits::<16>(DATA_AT);
        self.freed.next.valid = self.is_update.q.val();
        self.freed.next.first_vc = self.first.q.val().get_bits::<5>(VC_AT);
        self.freed.next.first = self.first.q.val().get_bits::<15>(0);
        self.freed.next.second_vc = self.second.q.val().get_bits::<5>(VC_AT);
        self.freed.next.second = self.second.q.val().get_bits::<15>(0);
    }
}
