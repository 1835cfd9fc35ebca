//! What the lanes of a fabric mean for the engine's nodes.

use ttpgen_spec::fabric::{LANE_MASK, LANE_SHIFT};

use super::types::{Node, Peer};
use crate::prelude::*;

/// Brings a lane down to the top of a `Peer`.
const TO_PLACE: u64 = (LANE_SHIFT + 2 - Peer::BITS) as u64;

/// The bits of a node that name the peer, where nodes have lanes or where they do not.
pub fn peer_bits(has_lanes: bool) -> Const<Node> {
    Const::new(!bits(if has_lanes { LANE_MASK } else { 0 }))
}

/// Gives a node another name, whose low bits differ between the lanes of a peer, so that each gets
/// a place of its own in a table of peers. No two nodes get the same. Combinational.
#[derive(Module, Default)]
pub struct Placer {
    pub node: Signal<In, Node>,
    pub name: Signal<Out, Node>,
    has_lanes: Const<Bit>,
}

impl Placer {
    pub fn new(has_lanes: bool) -> Self {
        Self {
            has_lanes: Const::new(has_lanes),
            ..Self::default()
        }
    }
}

impl Logic for Placer {
    #[hdl_gen]
    fn update(&mut self) {
        self.name.next = self.node.val();
        if self.has_lanes.val() {
            self.name.next = self.node.val() ^ ((self.node.val() & LANE_MASK) >> TO_PLACE);
        }
    }
}
