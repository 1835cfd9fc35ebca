use super::capture::Position;
use crate::build::several;
use crate::prelude::*;
use crate::stream::Word;
use crate::ttp::header::Fields;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Long enough that the link table has ruled on one frame before the next one's payload arrives,
/// even with no gap between them, and short enough that its own payload is in by then.
const DELAY: usize = 3;

/// Where a word goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Route {
    /// A bit for the VC, or none when there is no word.
    pub to: VcSet,
    pub first: Bit,
}

/// Moves each payload to byte lane 0, and sends it towards its VC's buffer if that has room.
///
/// It does not wait for the checks: a payload that fails them is never committed. Latency 3, or 1
/// towards a staging queue.
#[derive(Module, Default)]
pub struct Unpacker<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub data: Signal<In, Bits<W>>,
    pub position: Signal<In, Position>,
    pub fields: Signal<In, Fields>,
    /// The VCs with room for the longest payload.
    pub has_room: Signal<In, VcSet>,
    /// From the seam on: this frame's payload is being stored.
    pub stored: Signal<Out, Bit>,
    pub word: Signal<Out, Word<W>>,
    pub route: Signal<Out, Route>,
    words: Vec<Reg<Word<W>>>,
    routes: Vec<Reg<Route>>,
    /// The bytes of the previous beat that are past the header's place in the seam.
    carry: Reg<Bits<W>>,
    /// The payload bytes still to go, less one.
    left: Reg<LastByte>,
    target: Reg<VcSet>,
    accepted: Reg<Bit>,
    first: Reg<Bit>,
    /// The frame has ended, and `carry` may hold the end of its payload.
    flushing: Reg<Bit>,
    emits: Signal<Local, Bit>,
    ends: Signal<Local, Bit>,
    payload_code: Const<Bits<4>>,
    chosen: Signal<Local, VcSet>,
    _seam_bits: usize,
    _empty_length: usize,
}

impl<const W: usize, const K: usize> Unpacker<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        let delay = if sizes.queued { 1 } else { DELAY };
        Self {
            words: several(delay, |_| sizes.stage()),
            routes: several(delay, |_| Reg::default()),
            carry: Reg::no_reset().narrow(W - sizes.seam_bits()),
            left: Reg::no_reset(),
            payload_code: Const::new(Opcode::Payload.into()),
            _seam_bits: sizes.seam_bits(),
            _empty_length: sizes.empty_length(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Unpacker<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, carry, left, target, accepted, first, flushing);
        self.emits.next = self.position.val().valid || self.flushing.q.val();
        self.ends.next = self.left.q.val() < K as u64;
        self.words[0].d.next.data =
            (self.data.val() << (W - self._seam_bits) as u64) | self.carry.q.val();
        self.words[0].d.next.last = self.ends.val() || self.flushing.q.val();
        self.words[0].d.next.top = bits::<6>((K - 1) as u64);
        if self.ends.val() {
            self.words[0].d.next.top = self.left.q.val().get_bits::<6>(0);
        }
        self.routes[0].d.next.first = self.first.q.val();
        self.routes[0].d.next.to = 0.into();
        if self.emits.val() {
            self.routes[0].d.next.to = self.target.q.val();
            self.left.d.next = self.left.q.val() - K as u64;
            self.first.d.next = false;
            if self.ends.val() || self.flushing.q.val() {
                self.target.d.next = 0.into();
            }
        }
        self.flushing.d.next = self.position.val().valid && self.position.val().last;
        if self.position.val().valid {
            self.carry.d.next = self.data.val() >> self._seam_bits as u64;
        }

        self.chosen.next = 0.into();
        if self.fields.val().opcode.get_bits::<4>(0) == self.payload_code.val()
            && !self.position.val().overrun
        {
            self.chosen.next =
                self.has_room.val() & (bits::<4>(1) << self.fields.val().vc.get_bits::<2>(0));
        }
        if self.position.val().valid && self.position.val().seam {
            self.target.d.next = self.chosen.val();
            self.accepted.d.next = self.chosen.val().any();
            self.first.d.next = true;
            self.left.d.next =
                self.fields.val().length.get_bits::<10>(0) - (self._empty_length + 1) as u64;
        }
        self.stored.next = self.accepted.d.val();

        for stage in 0..self.words.len() {
            clock!(self, clock, words[stage], routes[stage]);
        }
        for stage in 1..self.words.len() {
            self.words[stage].d.next = self.words[stage - 1].q.val();
            self.routes[stage].d.next = self.routes[stage - 1].q.val();
        }
        self.word.next = self.words[self.words.len() - 1].q.val();
        self.route.next = self.routes[self.words.len() - 1].q.val();
    }
}
