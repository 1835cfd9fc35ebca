//! The frames that have passed between cores.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use ttpgen_sim::frame::mac;

use super::prelude::*;

#[derive(Clone, Default)]
pub struct Frames(Rc<RefCell<Vec<Frame>>>);

impl Frames {
    pub fn keep(&self, frame: &Frame) {
        self.0.borrow_mut().push(frame.clone());
    }

    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }

    pub fn all(&self) -> Ref<'_, Vec<Frame>> {
        self.0.borrow()
    }

    /// Those of one node on one VC.
    pub fn of(&self, node: u32, vc: usize) -> Vec<Frame> {
        let is_wanted = |frame: &&Frame| (frame.source, usize::from(frame.vc)) == (mac(node), vc);
        self.all().iter().filter(is_wanted).cloned().collect()
    }

    /// Their payloads, without replays.
    pub fn payloads(&self, node: u32, vc: usize) -> Vec<Vec<u8>> {
        let mut ids = std::collections::HashSet::new();
        let is_new = |frame: &Frame| frame.opcode == Opcode::Payload && ids.insert(frame.tx_id);
        let frames = self.of(node, vc).into_iter().filter(is_new);
        frames.map(|frame| frame.payload).collect()
    }

    /// A node's incarnation of its latest link for requests.
    pub fn life(&self, node: u32) -> u32 {
        let latest = self.of(node, REQUESTS).pop().and_then(|it| it.extension);
        latest.unwrap().sender_life.into()
    }
}
