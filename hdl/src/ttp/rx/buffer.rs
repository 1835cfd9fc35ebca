use ttpgen_spec::header::MAX_PAYLOAD_BYTES;

use super::staging::IN_HAND;
use crate::link::types::Cost;
use crate::prelude::*;
use crate::stream::{Fifo, KeepMask, PacketsOut, Word};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Words that can be on their way in when `has_room` is read, with a margin.
const WORDS_UNDER_WAY: usize = 12;
const LABELS_UNDER_WAY: usize = 6;
/// There is a label for every so many bytes of the buffer.
const BYTES_PER_LABEL: usize = 32;

/// One VC's receive buffer.
///
/// Each payload is written as it arrives, and overwrites the last unless that was delivered. Its
/// first beat shows a cycle after `deliver`, or two if it has only just come. Only reset discards a
/// delivered payload.
#[derive(Module, Default)]
pub struct ReceiveBuffer<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    pub first: Signal<In, Bit>,
    pub word: Signal<In, Word<W>>,
    pub deliver: Signal<In, Bit>,
    pub label: Signal<In, Label>,
    /// High from `deliver` until the payload's last word is in.
    pub commit: Signal<In, Bit>,
    /// The longest payload would fit.
    pub has_room: Signal<Out, Bit>,
    pub half_empty: Signal<Out, Bit>,
    pub port: PacketsOut<W, K>,
    /// As in the `Label` of the packet on `port`.
    pub incarnation: Signal<Out, Life>,
    /// What the packet that ends in this cycle cost, or 0.
    pub read_cost: Signal<Out, Cost>,
    words: Fifo<Word<W>>,
    labels: Fifo<Label>,
    keep: KeepMask<K>,
}

impl<const W: usize, const K: usize> ReceiveBuffer<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        let (bytes, widths) = (sizes.receive_bytes, sizes.widths());
        let labels_under_way = LABELS_UNDER_WAY + if sizes.queued { IN_HAND } else { 0 };
        let words = Fifo::new(bytes / K, MAX_PAYLOAD_BYTES / K + WORDS_UNDER_WAY, &widths);
        Self {
            // Remote memory makes a core so large that a commit cannot reach the RAM in time.
            words: if sizes.watched { words } else { words.eager() },
            labels: Fifo::new(bytes / BYTES_PER_LABEL, labels_under_way, &widths).with_shortcut(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for ReceiveBuffer<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, words, labels);
        self.words.push.next = self.push.val();
        self.words.item.next = self.word.val();
        self.words.restart.next = self.first.val();
        self.words.commit.next = self.commit.val();
        self.labels.push.next = self.deliver.val();
        self.labels.item.next = self.label.val();
        self.labels.restart.next = false;
        self.labels.commit.next = true;
        self.has_room.next = self.words.has_room.val() && self.labels.has_room.val();
        self.half_empty.next = self.words.half_empty.val() && self.labels.half_empty.val();

        self.port.tvalid.next = self.words.source.valid.val() && self.labels.source.valid.val();
        self.port.tdata.next = self.words.source.data.val().data;
        self.port.tlast.next = self.words.source.data.val().last;
        self.keep.top.next = self.words.source.data.val().top;
        self.port.tkeep.next = self.keep.keep.val();
        self.port.tid.next = self.labels.source.data.val().node;
        self.incarnation.next = self.labels.source.data.val().incarnation;
        self.port.tuser.next = bits::<2>(0)
            .replace_bit(0, self.labels.source.data.val().more)
            .replace_bit(1, self.labels.source.data.val().first);
        self.words.source.ready.next = self.port.tready.val() && self.labels.source.valid.val();
        self.labels.source.ready.next =
            self.port.tvalid.val() && self.port.tready.val() && self.port.tlast.val();
        self.read_cost.next = 0.into();
        if self.labels.source.ready.val() {
            self.read_cost.next = self.labels.source.data.val().cost;
        }
    }
}
