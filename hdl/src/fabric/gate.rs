use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::NODE_BITS;
use ttpgen_spec::link::SHORTEST_FRAME_BYTES;

use super::label::{Label, Labeller};
use super::types::*;
use crate::build::{Shift, constant};
use crate::link::types::Arrival;
use crate::prelude::*;
use crate::stream::{ImageCatcher, KeepTop};

/// Where a beat is in its frame, and with the last, what is to become of the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Ruling {
    pub valid: Bit,
    pub last_beat: BeatIndex,
    /// The sender was charged for it, if its VC is lossless.
    pub priced: Bit,
    pub admitted: Bit,
    /// As in `Label`.
    pub steered: Bit,
}

/// Why a frame is not admitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Refusal {
    pub bad: Bit,
    pub foreign: Bit,
    pub unroutable: Bit,
    pub forbidden: Bit,
    pub overflow: Bit,
}

/// Reads each frame's label, and rules on the frame as it ends.
///
/// Latency 2. A frame that is refused has one reason. Reset forgets the frame under way.
#[derive(Module, Default)]
pub struct Gate<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub arrival: Signal<In, Arrival<W, K>>,
    /// As the switch's `Router` wants and gives them.
    pub destination: Signal<Out, Bits<NODE_BITS>>,
    pub label: Signal<Out, Label>,
    pub routed: Signal<In, Bit>,
    pub permitted: Signal<In, Bit>,
    /// The classes that are within their quota.
    pub roomy: Signal<In, ClassSet>,
    pub slice: Signal<Out, Slice<W>>,
    pub ruling: Signal<Out, Ruling>,
    pub refusal: Signal<Out, Refusal>,
    catcher: ImageCatcher<W, K>,
    labeller: Labeller,
    keep: KeepTop<K>,
    labelled: Reg<Label>,
    arrived: Reg<Slice<W>>,
    arrived_beat: Reg<BeatIndex>,
    arriving: Reg<Bit>,
    /// A frame that is not hidden ends in `arrived`, and how.
    ending: Reg<Bit>,
    bad: Reg<Bit>,
    poisoned: Reg<Bit>,
    ruled_slice: Reg<Slice<W>>,
    ruled: Reg<Ruling>,
    refused: Reg<Refusal>,
    last_byte: Signal<Local, Bits<12>>,
    beat_shift: Const<Shift>,
    max_frame: Const<Bits<12>>,
    nothing: Const<Refusal>,
}

impl<const W: usize, const K: usize> Gate<W, K> {
    pub fn new(config: &Config, max_frame: usize) -> Self {
        Self {
            catcher: ImageCatcher::new(),
            labeller: Labeller::new(config),
            labelled: Reg::no_reset(),
            arrived: Reg::no_reset().fit(&Widths::from([("top", clog2(K)), ("kind", 0)])),
            ruled_slice: Reg::no_reset().fit(&Widths::from([("top", clog2(K))])),
            beat_shift: constant(clog2(K)),
            max_frame: constant(max_frame),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Gate<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            catcher,
            labelled,
            arrived,
            arrived_beat,
            arriving
        );
        clock!(
            self,
            clock,
            ending,
            bad,
            poisoned,
            ruled_slice,
            ruled,
            refused
        );
        self.catcher.valid.next = self.arrival.val().valid;
        self.catcher.data.next = self.arrival.val().data;
        self.catcher.last.next = self.arrival.val().last;
        self.labeller.image.next = self.catcher.image.val();
        self.destination.next = self.labeller.label.val().destination;
        self.labelled.d.next = self.labeller.label.val();
        self.label.next = self.labelled.q.val();

        self.keep.keep.next = self.arrival.val().keep;
        self.arrived.d.next.data = self.arrival.val().data;
        self.arrived.d.next.top = self.keep.top.val();
        self.arrived.d.next.last = self.arrival.val().last;
        self.arrived.d.next.kind = 0.into();
        self.arrived_beat.d.next = self.catcher.beat.val();
        self.arriving.d.next = self.arrival.val().valid;
        self.ending.d.next =
            self.arrival.val().valid && self.arrival.val().last && !self.arrival.val().hidden;
        self.bad.d.next = self.arrival.val().bad;
        self.poisoned.d.next = self.arrival.val().poisoned;

        self.last_byte.next = (bit_cast::<12, 8>(self.arrived_beat.q.val())
            << self.beat_shift.val())
            | bit_cast::<12, 6>(self.arrived.q.val().top);
        self.ruled_slice.d.next = self.arrived.q.val();
        self.ruled_slice.d.next.kind = self.label.val().kind;
        self.ruled.d.next.valid = self.arriving.q.val();
        self.ruled.d.next.last_beat = self.arrived_beat.q.val();
        self.ruled.d.next.steered = self.label.val().steered;
        self.ruled.d.next.priced = self.ending.q.val()
            && !self.bad.q.val()
            && self.last_byte.val() >= (SHORTEST_FRAME_BYTES - 1) as u64
            && self.label.val().ours
            && self.label.val().kind.index() != CONTROL;
        self.ruled.d.next.admitted = false;
        self.refused.d.next = self.nothing.val();
        if self.ending.q.val() {
            if self.bad.q.val() || self.poisoned.q.val() {
                self.refused.d.next.bad = true;
            } else if self.last_byte.val() < (SHORTEST_FRAME_BYTES - 1) as u64
                || self.last_byte.val() >= self.max_frame.val()
                || !self.label.val().ours
            {
                self.refused.d.next.foreign = true;
            } else if !self.routed.val() {
                self.refused.d.next.unroutable = true;
            } else if !self.permitted.val() {
                self.refused.d.next.forbidden = true;
            } else if !self.roomy.val().get_bit(self.label.val().kind.index()) {
                self.refused.d.next.overflow = true;
            } else {
                self.ruled.d.next.admitted = true;
            }
        }
        self.slice.next = self.ruled_slice.q.val();
        self.ruling.next = self.ruled.q.val();
        self.refusal.next = self.refused.q.val();
    }
}
