use ttpgen_spec::config::Config;
use ttpgen_spec::memory::RECEIPTS;

use super::applier::Receipt;
use super::censor::Censor;
use crate::memory::types::*;
use crate::memory::wire::{Grain, Packer};
use crate::prelude::*;
use crate::stream::{Fifo, Merge, Sent, Sink, Source};
use crate::ttp::types::Sighting;

const HEADROOM: usize = 4;

/// Sends the pieces of reads and the answers to all else, in the order of the requests.
///
/// The answers to one packet are let go together, so that they share one too. Reset drops them.
#[derive(Module, Default)]
pub struct Responder<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    /// A piece comes after the receipts of all requests before it.
    pub pieces: Sink<Parcel>,
    pub beats: Sink<Bits<W>>,
    pub receipts: Sink<Receipt>,
    /// `receipts` shows a request, though perhaps not yet its end.
    pub expecting: Signal<In, Bit>,
    pub sighting: Signal<In, Sighting>,
    pub responses: Sent<W, K>,
    answers: Fifo<Receipt>,
    /// No answer is left that a piece could pass.
    all_answered: Reg<Bit>,
    merge: Merge<Parcel>,
    censor: Censor,
    packer: Packer<W, K>,
    piece: Signal<Local, Parcel>,
    answer: Signal<Local, Receipt>,
    status: Signal<Local, Bits<3>>,
    blank: Const<Parcel>,
}

impl<const W: usize, const K: usize> Responder<W, K> {
    pub fn new(config: &Config) -> Self {
        Self {
            answers: Fifo::new(RECEIPTS, HEADROOM, &Widths::from([("follows", 0)])),
            merge: Merge::new(2),
            censor: Censor::new(config.is_fabric()),
            packer: Packer::new(config.max_payload, Grain::Words),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Responder<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, answers, all_answered, merge, censor, packer);
        self.all_answered.d.next = !self.answers.holding.val();
        self.piece.next = self.pieces.data.val();
        self.merge.sink[0].valid.next = self.pieces.valid.val() && self.all_answered.q.val();
        self.pieces.ready.next = self.merge.sink[0].ready.val() && self.all_answered.q.val();
        self.merge.sink[0].data.next = self.blank.val();
        self.merge.sink[0].data.next.node = self.piece.val().node;
        self.merge.sink[0].data.next.kind = self.piece.val().kind;
        self.merge.sink[0].data.next.status = self.piece.val().status;
        self.merge.sink[0].data.next.more = self.piece.val().more;
        self.merge.sink[0].data.next.tag = self.piece.val().tag;
        self.merge.sink[0].data.next.life = self.piece.val().life;
        self.merge.sink[0].data.next.address = self.piece.val().address & 0xFFFF;
        self.merge.sink[0].data.next.last = self.piece.val().last;
        self.merge.sink[0].data.next.laden = self.piece.val().kind == Kind::Data;
        self.merge.sink[0].data.next.lane =
            self.piece.val().address.get_bits::<6>(0) & bits::<6>((K - 1) as u64);

        self.receipts.ready.next = self.answers.has_room.val();
        self.answers.push.next = self.receipts.valid.val()
            && self.receipts.ready.val()
            && (!self.receipts.data.val().more || self.receipts.data.val().status != Status::Done);
        self.answers.item.next = self.receipts.data.val();
        self.answers.commit.next = !(self.expecting.val() && self.receipts.data.val().follows);
        self.answers.restart.next = false;
        self.answer.next = self.answers.source.data.val();
        self.merge.sink[1].valid.next = self.answers.source.valid.val();
        self.answers.source.ready.next = self.merge.sink[1].ready.val();
        self.merge.sink[1].data.next = self.blank.val();
        self.merge.sink[1].data.next.node = self.answer.val().node;
        self.merge.sink[1].data.next.status = self.answer.val().status;
        self.merge.sink[1].data.next.more = self.answer.val().more;
        self.merge.sink[1].data.next.tag = self.answer.val().tag;
        self.merge.sink[1].data.next.life = self.answer.val().life;
        self.merge.sink[1].data.next.full = self.answer.val().full;

        self.merge.yields.next = false;
        Source::<Parcel>::join(&mut self.merge.source, &mut self.censor.parcels);
        self.censor.parcels.data.next.operand = self.answer.val().found;
        self.censor.sighting.next = self.sighting.val();
        Source::<Parcel>::join(&mut self.censor.passed, &mut self.packer.parcels);
        self.status.next = self.censor.passed.data.val().status.into();
        self.packer.parcels.data.next.detail = bit_cast::<4, 3>(self.status.val());
        self.packer.parcels.data.next.key = bit_cast::<32, 16>(self.censor.passed.data.val().life);
        Sink::<Bits<W>>::link(&mut self.beats, &mut self.packer.beats);
        Sent::<W, K>::link(&mut self.responses, &mut self.packer.packets);
    }
}
