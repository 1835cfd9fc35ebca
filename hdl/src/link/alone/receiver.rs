use ttpgen_spec::link::{PAUSE_FRAME_BYTES, Plan, SHORTEST_FRAME_BYTES};
use ttpgen_spec::registers::MAP_ROWS;

use super::classifier::Classifier;
use super::inbox::{Inbox, Parcel, Placing};
use super::types::*;
use crate::build::{constant, several};
use crate::link::types::{Arrival, ChannelSet, Charge, Cost, Credits};
use crate::prelude::*;
use crate::stream::KeepTop;

/// Sorts the frames received into a buffer for each VC, and accounts for their credits.
///
/// A frame is charged three cycles after its end, or four above 128 bits, and shows two cycles after that.
#[derive(Module, Default)]
pub struct Receiver<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub arrival: Signal<In, Arrival<W, K>>,
    pub cost: Signal<In, Cost>,
    pub lossless: Signal<In, ChannelSet>,
    pub trust: Signal<In, Trust>,
    pub map: Vec<Signal<In, MapRow>>,
    pub port: Vec<ChannelOut<W, K>>,
    pub charge: Signal<Out, Charge>,
    pub returned: Vec<Signal<Out, Credits>>,
    pub counts: Signal<Out, ChannelCounts>,
    classifier: Classifier<W, K>,
    keep: KeepTop<K>,
    inboxes: Vec<Inbox<W, K>>,
    /// The stages in which a frame waits for its cost and its VC.
    stages: Vec<Reg<Arrival<W, K>>>,
    flowing: Vec<Reg<Bit>>,
    /// What leaves them.
    beat: Signal<Local, Arrival<W, K>>,
    late_cost: Reg<Cost>,
    price: Signal<Local, Cost>,
    wide: Const<Bit>,
    /// The number of `beat` in its frame. It stops at its highest value.
    index: Reg<Bits<4>>,
    ending: Signal<Local, Bit>,
    accepted: Signal<Local, Bit>,
    on_lossless: Signal<Local, Bit>,
    runt: Signal<Local, Bit>,
    placing: Reg<Placing>,
    parcel: Reg<Parcel<W>>,
    chosen: Reg<ChannelSet>,
    charged: Reg<Charge>,
    bad: Reg<Bit>,
    /// A frame that is not bad was chosen in this cycle (bit 0), or the one before.
    sound: Reg<Bits<2>>,
    poisoned: Reg<Bit>,
    kept: Signal<Local, Bit>,
    no_counts: Const<ChannelCounts>,
    shortest_index: Const<Bits<4>>,
    pause_beats: Const<Bits<4>>,
}

impl<const W: usize, const K: usize> Receiver<W, K> {
    pub fn new(plan: &Plan) -> Self {
        let widths = widths(plan, K);
        let stages = if W > 128 { 3 } else { 2 };
        Self {
            map: several(MAP_ROWS, |_| Signal::default()),
            port: several(plan.vcs, |_| ChannelOut::default()),
            returned: several(plan.vcs, |_| Signal::default()),
            classifier: Classifier::new(plan.vcs),
            inboxes: several(plan.vcs, |_| Inbox::new(plan)),
            stages: several(stages, |_| Reg::no_reset().fit(&widths)),
            flowing: several(stages, |_| Reg::default()),
            late_cost: Reg::no_reset(),
            wide: Const::new(W > 128),
            parcel: Reg::no_reset().fit(&widths),
            chosen: Reg::default().narrow(plan.vcs),
            charged: Reg::default().fit(&widths),
            shortest_index: constant((SHORTEST_FRAME_BYTES - 1) / K),
            pause_beats: constant(PAUSE_FRAME_BYTES / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Receiver<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, index, placing, parcel);
        dff_setup!(self, clock, chosen, charged, bad, sound, poisoned);
        clock!(self, clock, classifier, late_cost);
        self.classifier.valid.next = self.arrival.val().valid;
        self.classifier.data.next = self.arrival.val().data;
        self.classifier.last.next = self.arrival.val().last;
        self.classifier.trust.next = self.trust.val();
        for row in 0..self.map.len() {
            self.classifier.map[row].next = self.map[row].val();
        }
        self.beat.next = self.arrival.val();
        for stage in 0..self.stages.len() {
            clock!(self, clock, stages[stage], flowing[stage]);
            self.stages[stage].d.next = self.beat.val();
            self.flowing[stage].d.next = self.beat.val().valid;
            self.beat.next = self.stages[stage].q.val();
            self.beat.next.valid = self.flowing[stage].q.val();
        }
        self.late_cost.d.next = self.cost.val();
        self.price.next = self.cost.val();
        if self.wide.val() {
            self.price.next = self.late_cost.q.val();
        }

        self.ending.next = self.beat.val().valid && self.beat.val().last;
        if self.ending.val() {
            self.index.d.next = 0.into();
        } else if self.beat.val().valid && !self.index.q.val().all() {
            self.index.d.next = self.index.q.val() + 1;
        }
        self.accepted.next = self.ending.val() && !self.beat.val().hidden && !self.beat.val().bad;
        self.on_lossless.next = self
            .lossless
            .val()
            .get_bit(self.classifier.vc.val().index());
        self.runt.next = self.index.q.val() <= self.shortest_index.val()
            && (self.index.q.val() != self.shortest_index.val()
                || (self.wide.val()
                    && !self
                        .beat
                        .val()
                        .keep
                        .get_bit((SHORTEST_FRAME_BYTES - 1) & (K - 1))));

        self.placing.d.next.valid = self.beat.val().valid;
        self.placing.d.next.first = self.beat.val().valid && !self.index.q.val().any();
        self.placing.d.next.guest = self.classifier.pause.val() && self.on_lossless.val();
        self.placing.d.next.unfit = self.runt.val()
            || (self.classifier.pause.val()
                && self.on_lossless.val()
                && self.index.q.val() >= self.pause_beats.val());
        self.keep.keep.next = self.beat.val().keep;
        self.parcel.d.next.data = self.beat.val().data;
        self.parcel.d.next.top = self.keep.top.val();
        self.parcel.d.next.last = self.beat.val().last;
        self.parcel.d.next.poisoned = self.beat.val().last && self.beat.val().poisoned;
        self.parcel.d.next.cost = 0.into();
        self.charged.d.next.valid = false;
        self.charged.d.next.vc = self.classifier.vc.val();
        self.charged.d.next.cost = self.price.val();
        if self.on_lossless.val() && !self.classifier.pause.val() {
            self.parcel.d.next.cost = self.price.val();
            self.charged.d.next.valid = self.accepted.val();
        }
        self.charge.next = self.charged.q.val();
        self.chosen.d.next = 0.into();
        if self.accepted.val() {
            self.chosen.d.next = bits::<32>(1) << self.classifier.vc.val();
        }

        self.kept.next = false;
        for vc in 0..self.inboxes.len() {
            clock!(self, clock, inboxes[vc]);
            self.inboxes[vc].placing.next = self.placing.q.val();
            self.inboxes[vc].parcel.next = self.parcel.q.val();
            self.inboxes[vc].chosen.next = self.chosen.q.val().get_bit(vc);
            ChannelOut::<W, K>::link(&mut self.port[vc], &mut self.inboxes[vc].port);
            self.returned[vc].next = self.inboxes[vc].returned.val();
            self.kept.next = self.kept.val() || self.inboxes[vc].kept.val();
        }

        self.bad.d.next = self.ending.val()
            && !self.beat.val().hidden
            && (self.beat.val().bad || self.runt.val());
        self.sound.d.next =
            (self.sound.q.val() << 1).replace_bit(0, self.accepted.val() && !self.runt.val());
        self.poisoned.d.next = self.accepted.val() && self.beat.val().poisoned;
        self.counts.next = self.no_counts.val();
        self.counts.next.channel_rx_frames = self.kept.val();
        self.counts.next.channel_rx_poisoned = self.poisoned.q.val();
        self.counts.next.channel_rx_bad = self.bad.q.val();
        self.counts.next.channel_rx_overflow = self.sound.q.val().get_bit(1) && !self.kept.val();
    }
}
