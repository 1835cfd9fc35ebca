use ttpgen_spec::link::{Plan, SHORTEST_FRAME_BYTES};
use ttpgen_spec::registers::MAP_ROWS;

use super::classifier::Classifier;
use super::intake::Offer;
use super::types::*;
use crate::build::{constant, several};
use crate::link::types::Channel;
use crate::prelude::*;
use crate::stream::{KeepTop, LaneIndex};

/// Pads each frame offered, writes it into its port's buffer, and commits it unless it is refused.
///
/// A beat is pushed one cycle after it came, and the commit follows the last by two, or by three
/// above 128 bits.
#[derive(Module, Default)]
pub struct Admission<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, Bit>,
    pub offer: Signal<In, Offer<W, K>>,
    pub trust: Signal<In, Trust>,
    pub map: Vec<Signal<In, MapRow>>,
    /// The buffer that the other outputs are for.
    pub vc: Signal<Out, Channel>,
    pub push: Signal<Out, Bit>,
    pub first: Signal<Out, Bit>,
    pub word: Signal<Out, Word<W>>,
    pub marks: Signal<Out, Marks>,
    /// `channel_tx_frames` is the commit.
    pub counts: Signal<Out, ChannelCounts>,
    classifier: Classifier<W, K>,
    keep: KeepTop<K>,
    kept: Signal<Local, Bits<W>>,
    lane: Reg<Channel>,
    pushing: Reg<Bit>,
    starting: Reg<Bit>,
    stored: Reg<Word<W>>,
    poisoned: Reg<Bit>,
    oversize: Reg<Bit>,
    malformed: Reg<Bit>,
    /// A frame ended one cycle ago (bit 0), or two, or three.
    ended: Reg<Bits<3>>,
    verdict: Reg<ChannelCounts>,
    no_counts: Const<ChannelCounts>,
    shortest_index: Const<BeatIndex>,
    shortest_top: Const<LaneIndex>,
    longest_index: Const<BeatIndex>,
    /// The lanes that the longest frame leaves empty in its last beat.
    beyond_longest: Const<Bits<K>>,
    /// The bit of `ended` with which the classifier has its answer.
    _classified: usize,
}

impl<const W: usize, const K: usize> Admission<W, K> {
    pub fn new(plan: &Plan) -> Self {
        let (shortest, longest) = (SHORTEST_FRAME_BYTES - 1, plan.max_frame - 1);
        Self {
            map: several(MAP_ROWS, |_| Signal::default()),
            classifier: Classifier::new(plan.vcs),
            lane: Reg::default().narrow(clog2(plan.vcs)),
            stored: Reg::no_reset().fit(&widths(plan, K)),
            shortest_index: constant(shortest / K),
            shortest_top: constant(shortest % K),
            longest_index: constant(longest / K),
            beyond_longest: Const::new(!bits::<K>(1) << (longest % K) as u64),
            _classified: if W > 128 { 2 } else { 1 },
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Admission<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, lane, pushing, starting, stored, poisoned);
        dff_setup!(self, clock, oversize, malformed, ended, verdict);
        clock!(self, clock, classifier);
        self.kept.next = 0.into();
        for lane in 0..K {
            if self.offer.val().keep.get_bit(lane) {
                self.kept.next = self.kept.val()
                    | (bit_cast::<W, 8>(self.offer.val().data.get_bits::<8>(lane * 8))
                        << (lane * 8) as u64);
            }
        }
        self.classifier.valid.next = self.valid.val();
        self.classifier.data.next = self.kept.val();
        self.classifier.last.next = self.offer.val().last;
        self.classifier.trust.next = self.trust.val();
        for row in 0..self.map.len() {
            self.classifier.map[row].next = self.map[row].val();
        }

        self.keep.keep.next = self.offer.val().keep;
        self.stored.d.next.data = self.kept.val();
        self.stored.d.next.last = self.offer.val().last;
        self.stored.d.next.top = self.keep.top.val();
        if !self.offer.val().last {
            self.stored.d.next.top = bits::<6>((K - 1) as u64);
        } else if self.offer.val().index == self.shortest_index.val()
            && self.keep.top.val() < self.shortest_top.val()
        {
            self.stored.d.next.top = self.shortest_top.val();
        }
        self.starting.d.next = self.valid.val() && !self.offer.val().index.any();
        self.pushing.d.next =
            self.valid.val() && self.offer.val().index <= self.longest_index.val();
        self.ended.d.next =
            (self.ended.q.val() << 1).replace_bit(0, self.valid.val() && self.offer.val().last);

        self.verdict.d.next = self.no_counts.val();
        if self.ended.q.val().get_bit(self._classified) {
            self.oversize.d.next = false;
            self.malformed.d.next = false;
            if self.oversize.q.val() {
                self.verdict.d.next.channel_tx_oversize = true;
            } else if self.malformed.q.val() || self.classifier.reserved.val() {
                self.verdict.d.next.channel_tx_malformed = true;
            } else if self.classifier.pause.val() || self.classifier.vc.val() == self.lane.q.val() {
                self.verdict.d.next.channel_tx_frames = true;
            } else {
                self.verdict.d.next.channel_tx_wrong_vc = true;
            }
        }
        if self.valid.val() {
            self.lane.d.next = self.offer.val().vc;
            self.poisoned.d.next = self.offer.val().poisoned;
            if self.offer.val().index == self.longest_index.val()
                && (!self.offer.val().last
                    || (self.offer.val().keep & self.beyond_longest.val()).any())
            {
                self.oversize.d.next = true;
            }
            if !(self.offer.val().padding
                || self.offer.val().keep.all()
                || (self.offer.val().ended && self.keep.solid.val()))
            {
                self.malformed.d.next = true;
            }
        }

        self.vc.next = self.lane.q.val();
        self.push.next = self.pushing.q.val();
        self.first.next = self.starting.q.val();
        self.word.next = self.stored.q.val();
        self.marks.next.poisoned = self.poisoned.q.val();
        self.marks.next.pause = self.classifier.pause.val();
        self.counts.next = self.verdict.q.val();
    }
}
