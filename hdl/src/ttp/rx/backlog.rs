use super::staging::IN_HAND;
use crate::prelude::*;
use crate::stream::{Queue, Skid, Source};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// The frames that wait for the link table, which takes each one's key first and the rest later.
///
/// A key shows two cycles after `push`. The staging queue keeps it from overflowing. Reset empties it.
#[derive(Module, Default)]
pub struct Backlog {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    pub key: Signal<In, Key>,
    pub frame: Signal<In, Frame>,
    pub keys: Source<Key>,
    /// The oldest frame that the table has not taken.
    pub arrival: Signal<Out, Frame>,
    pub arrival_taken: Signal<In, Bit>,
    waiting_keys: Queue<Key>,
    exit: Skid<Key>,
    frames: Queue<Frame>,
}

impl Backlog {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            waiting_keys: Queue::new(IN_HAND, |ram| ram),
            exit: Skid::new(&Widths::default()),
            frames: Queue::new(IN_HAND, |ram| ram.fit(&sizes.fabric_widths())),
            ..Self::default()
        }
    }
}

impl Logic for Backlog {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, waiting_keys, exit, frames);
        self.waiting_keys.push.next = self.push.val();
        self.waiting_keys.item.next = self.key.val();
        Source::<Key>::join(&mut self.waiting_keys.source, &mut self.exit.sink);
        Source::<Key>::link(&mut self.keys, &mut self.exit.source);
        self.frames.push.next = self.push.val();
        self.frames.item.next = self.frame.val();
        self.frames.source.ready.next = self.arrival_taken.val();
        self.arrival.next = self.frames.source.data.val();
    }
}
