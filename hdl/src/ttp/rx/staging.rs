use ttpgen_spec::header::MAX_PAYLOAD_BYTES;

use super::unpacker::Route;
use crate::build::{constant, several};
use crate::link::types::Cost;
use crate::prelude::*;
use crate::stream::{Address, Fifo, LaneIndex, Queue, Word};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// The most frames that can have ended and not yet left the staging queue.
pub const IN_HAND: usize = 32;
/// Frames, and words, that can be on their way in when a frame is admitted, with a margin.
const UNDER_WAY: usize = 7;
/// The queue holds what comes during a slow ruling, and room for the longest payload besides.
const STAGED_PAYLOADS: usize = 4;
const FEWEST_WORDS: usize = 128;

/// A frame that has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Case {
    /// Its payload is in the staging queue.
    pub staged: Bit,
    /// The link table will rule on it.
    pub judged: Bit,
}

/// A `Word`, and the VC that it is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Staged<const W: usize> {
    data: Bits<W>,
    top: LaneIndex,
    last: Bit,
    to: VcSet,
}

/// The link table's answer, with the payload's `Label`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Ruling {
    deliver: Bit,
    node: Node,
    more: Bit,
    first: Bit,
    cost: Cost,
    incarnation: Life,
}

/// Keeps each payload's last word, and so all later ones, until the link table has ruled on it. A
/// buffer thus has one payload at most that it may have to forget.
///
/// A staged word already counts against its VC's buffer, so whatever is delivered fits. A last word
/// leaves two cycles after its ruling. Reset empties the queue.
#[derive(Module, Default)]
pub struct Staging<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub arriving: Signal<In, Word<W>>,
    pub bound_for: Signal<In, VcSet>,
    /// With neither flag, there is no frame.
    pub ended: Signal<In, Case>,
    /// No further frame may be admitted.
    pub crowded: Signal<Out, Bit>,
    pub ruled: Signal<In, Bit>,
    pub deliver: Signal<In, Bit>,
    pub ruled_label: Signal<In, Label>,
    pub word: Signal<Out, Word<W>>,
    pub route: Signal<Out, Route>,
    /// With a last word: the VC that keeps the payload.
    pub accepted: Signal<Out, VcSet>,
    pub label: Signal<Out, Label>,
    /// The VCs whose user takes a word in this cycle.
    pub read: Signal<In, VcSet>,
    /// The VCs whose buffer will have room for the longest payload.
    pub has_room: Signal<Out, VcSet>,
    words: Fifo<Staged<W>>,
    cases: Queue<Case>,
    rulings: Queue<Ruling>,
    in_hand: Reg<Bits<6>>,
    too_many: Reg<Bit>,
    /// Words of the oldest payload that have left.
    gone: Reg<Bits<8>>,
    leaving_word: Reg<Word<W>>,
    leaving_route: Reg<Route>,
    leaving_label: Reg<Label>,
    kept: Reg<VcSet>,
    dropped: Reg<VcSet>,
    dropped_words: Reg<Bits<8>>,
    /// For each VC, its words here and in its buffer.
    claimed: Vec<Reg<Address>>,
    was_read: Reg<VcSet>,
    roomy: Reg<VcSet>,
    /// The oldest frame's fate is known.
    decided: Signal<Local, Bit>,
    oldest: Signal<Local, Staged<W>>,
    released: Signal<Local, Address>,
    fits: Signal<Local, VcSet>,
    most_claimed: Const<Address>,
}

impl<const W: usize, const K: usize> Staging<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        let (widths, buffer_words) = (sizes.widths(), sizes.receive_bytes / K);
        let depth = (STAGED_PAYLOADS * MAX_PAYLOAD_BYTES / K).max(FEWEST_WORDS);
        let headroom = MAX_PAYLOAD_BYTES / K + UNDER_WAY;
        let count = |_| Reg::default().narrow(clog2(buffer_words) + 1);
        Self {
            words: Fifo::new(depth, headroom, &widths),
            cases: Queue::new(IN_HAND, |ram| ram),
            rulings: Queue::new(IN_HAND, |ram| ram.fit(&widths)),
            leaving_word: sizes.stage(),
            leaving_label: sizes.stage(),
            claimed: several(sizes.vcs, count),
            most_claimed: constant(buffer_words - headroom),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Staging<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_hand, gone);
        clock!(self, clock, kept, dropped_words);
        clock!(
            self, clock, words, cases, rulings, too_many, dropped, was_read
        );
        clock!(
            self,
            clock,
            leaving_word,
            leaving_route,
            leaving_label,
            roomy
        );
        self.words.push.next = self.bound_for.val().any();
        self.words.item.next.data = self.arriving.val().data;
        self.words.item.next.top = self.arriving.val().top;
        self.words.item.next.last = self.arriving.val().last;
        self.words.item.next.to = self.bound_for.val();
        self.words.commit.next = true;
        self.words.restart.next = false;
        self.cases.push.next = self.ended.val().staged || self.ended.val().judged;
        self.cases.item.next = self.ended.val();
        self.rulings.push.next = self.ruled.val();
        self.rulings.item.next.deliver = self.deliver.val();
        self.rulings.item.next.node = self.ruled_label.val().node;
        self.rulings.item.next.more = self.ruled_label.val().more;
        self.rulings.item.next.first = self.ruled_label.val().first;
        self.rulings.item.next.cost = self.ruled_label.val().cost;
        self.rulings.item.next.incarnation = self.ruled_label.val().incarnation;

        comment!("Settle the oldest frame.");
        self.decided.next = self.cases.source.valid.val()
            && (self.rulings.source.valid.val() || !self.cases.source.data.val().judged);
        self.oldest.next = self.words.source.data.val();
        self.words.source.ready.next =
            !self.oldest.val().last || (self.decided.val() && self.cases.source.data.val().staged);
        self.cases.source.ready.next = self.decided.val()
            && (!self.cases.source.data.val().staged
                || (self.words.source.valid.val() && self.oldest.val().last));
        self.rulings.source.ready.next =
            self.cases.source.ready.val() && self.cases.source.data.val().judged;
        self.leaving_word.d.next.data = self.oldest.val().data;
        self.leaving_word.d.next.top = self.oldest.val().top;
        self.leaving_word.d.next.last = self.oldest.val().last;
        self.leaving_label.d.next.node = self.rulings.source.data.val().node;
        self.leaving_label.d.next.more = self.rulings.source.data.val().more;
        self.leaving_label.d.next.first = self.rulings.source.data.val().first;
        self.leaving_label.d.next.cost = self.rulings.source.data.val().cost;
        self.leaving_label.d.next.incarnation = self.rulings.source.data.val().incarnation;
        self.leaving_route.d.next.first = !self.gone.q.val().any();
        self.leaving_route.d.next.to = 0.into();
        self.kept.d.next = 0.into();
        self.dropped.d.next = 0.into();
        self.dropped_words.d.next = self.gone.q.val() + 1;
        if self.words.source.valid.val() && self.words.source.ready.val() {
            self.leaving_route.d.next.to = self.oldest.val().to;
            self.gone.d.next = 0.into();
            if !self.oldest.val().last {
                self.gone.d.next = self.gone.q.val() + 1;
            } else if self.cases.source.data.val().judged && self.rulings.source.data.val().deliver
            {
                self.kept.d.next = self.oldest.val().to;
            } else {
                self.dropped.d.next = self.oldest.val().to;
            }
        }
        self.accepted.next = self.kept.q.val();
        self.word.next = self.leaving_word.q.val();
        self.route.next = self.leaving_route.q.val();
        self.label.next = self.leaving_label.q.val();

        comment!("Keep the books.");
        self.in_hand.d.next = self.in_hand.q.val() + self.cases.push.val()
            - (bits::<6>(0) + self.cases.source.ready.val());
        self.too_many.d.next = self.in_hand.q.val() > (IN_HAND - UNDER_WAY) as u64;
        self.crowded.next = self.too_many.q.val() || !self.words.has_room.val();
        self.was_read.d.next = self.read.val();
        self.fits.next = 0.into();
        for vc in 0..self.claimed.len() {
            clock!(self, clock, claimed[vc]);
            self.released.next = bits::<20>(0) + self.was_read.q.val().get_bit(vc);
            if self.dropped.q.val().get_bit(vc) {
                self.released.next =
                    self.released.val() + bit_cast::<20, 8>(self.dropped_words.q.val());
            }
            self.claimed[vc].d.next =
                self.claimed[vc].q.val() + self.bound_for.val().get_bit(vc) - self.released.val();
            self.fits.next = self
                .fits
                .val()
                .replace_bit(vc, self.claimed[vc].q.val() <= self.most_claimed.val());
        }
        self.roomy.d.next = self.fits.val();
        self.has_room.next = self.roomy.q.val();
    }
}
