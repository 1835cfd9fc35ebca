use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{
    COMPACT_ETHER_TYPE, COMPACT_VERSION, LANE_SHIFT, NODE_BITS, NOTICE_OPCODE, STEERED_BIT,
};
use ttpgen_spec::header::{FEATURE_INCARNATIONS, MARK_PATTERN, Opcode, TTPOE_ETHER_TYPE};

use super::types::{CONTROL, Class};
use crate::build::{constant, optional};
use crate::prelude::*;
use crate::stream::Image;
use crate::ttp::header::{CompactReader, HeaderReader};

const PAYLOAD: u64 = Opcode::Payload as u64;

/// As much of a header as it takes to forward the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Label {
    /// The frame has the fabric's header, and a VC that exists.
    pub ours: Bit,
    pub kind: Class,
    pub destination: Bits<NODE_BITS>,
    /// The destination has more bits than that.
    pub far: Bit,
    pub source: Bits<NODE_BITS>,
    pub lane: Bits<2>,
    /// Its sender wants marks and notices. A notice itself has neither.
    pub steered: Bit,
    /// The sender's choice of next hops, or 0.
    pub choice: Bits<4>,
}

/// Reads a frame's label from either header. Combinational.
#[derive(Module, Default)]
pub struct Labeller {
    pub image: Signal<In, Image>,
    pub label: Signal<Out, Label>,
    plain: Vec<HeaderReader>,
    compact: Vec<CompactReader>,
    known: Signal<Local, Bit>,
    marked: Signal<Local, Bit>,
    opcode: Signal<Local, Bits<6>>,
    vc: Signal<Local, Bits<8>>,
    steering: Signal<Local, Bits<8>>,
    vcs: Const<Bits<8>>,
}

impl Labeller {
    pub fn new(config: &Config) -> Self {
        Self {
            plain: optional(!config.is_compact(), HeaderReader::default),
            compact: optional(config.is_compact(), CompactReader::default),
            vcs: constant(config.vcs),
            ..Self::default()
        }
    }
}

impl Logic for Labeller {
    #[hdl_gen]
    fn update(&mut self) {
        for only in 0..self.plain.len() {
            self.plain[only].image.next = self.image.val();
            self.known.next = self.plain[only].fields.val().ether_type == TTPOE_ETHER_TYPE;
            self.marked.next = (self.plain[only].fields.val().features & FEATURE_INCARNATIONS)
                .any()
                && self.plain[only].fields.val().mark
                    == (bit_cast::<32, 24>(self.plain[only].fields.val().source.get_bits::<24>(0))
                        ^ MARK_PATTERN);
            self.opcode.next = self.plain[only].fields.val().opcode.get_bits::<6>(0);
            self.vc.next = self.plain[only].fields.val().vc;
            self.steering.next = self.plain[only].fields.val().steering;
            self.label.next.destination = self.plain[only]
                .fields
                .val()
                .destination
                .get_bits::<NODE_BITS>(0);
            self.label.next.far = (self.plain[only]
                .fields
                .val()
                .destination
                .get_bits::<LANE_SHIFT>(0)
                >> NODE_BITS as u64)
                .any();
            self.label.next.source = self.plain[only]
                .fields
                .val()
                .source
                .get_bits::<NODE_BITS>(0);
            self.label.next.lane = self.plain[only]
                .fields
                .val()
                .destination
                .get_bits::<2>(LANE_SHIFT);
        }
        for only in 0..self.compact.len() {
            self.compact[only].image.next = self.image.val();
            self.known.next = self.compact[only].fields.val().ether_type == COMPACT_ETHER_TYPE
                && self.compact[only].fields.val().version == COMPACT_VERSION;
            self.marked.next =
                (self.compact[only].fields.val().features & FEATURE_INCARNATIONS).any();
            self.opcode.next = bit_cast::<6, 4>(self.compact[only].fields.val().opcode);
            self.vc.next = bit_cast::<8, 2>(self.compact[only].fields.val().vc);
            self.steering.next = self.compact[only].fields.val().steering;
            self.label.next.destination = self.compact[only].fields.val().destination;
            self.label.next.far = false;
            self.label.next.source = self.compact[only].fields.val().source;
            self.label.next.lane = self.compact[only].fields.val().lane;
        }

        self.label.next.ours = self.known.val() && self.vc.val() < self.vcs.val();
        self.label.next.kind = bits::<2>(CONTROL as u64);
        if self.opcode.val() == PAYLOAD {
            self.label.next.kind = self.vc.val().get_bits::<2>(0);
        }
        comment!("Without the mark, the steering byte may be junk.");
        self.label.next.steered = self.marked.val()
            && self.steering.val().get_bit(STEERED_BIT)
            && self.opcode.val() != NOTICE_OPCODE;
        self.label.next.choice = 0.into();
        if self.marked.val() {
            self.label.next.choice = self.steering.val().get_bits::<4>(2);
        }
    }
}
