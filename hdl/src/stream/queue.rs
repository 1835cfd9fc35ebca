use super::{Address, Source};
use crate::prelude::*;

/// A shallow first-in first-out queue in LUT RAM, for a writer that knows it cannot overflow.
///
/// Latency 1. Reset empties it.
#[derive(Module, Default)]
pub struct Queue<T: Synth> {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    pub item: Signal<In, T>,
    pub source: Source<T>,
    items: AsyncRam<T>,
    tail: Reg<Address>,
    head: Reg<Address>,
    count: Reg<Address>,
    /// `count` is not 0, kept as a register for the reader's sake.
    filled: Reg<Bit>,
    pop: Signal<Local, Bit>,
}

impl<T: Clip> Queue<T> {
    /// A queue for `depth` items, a power of two, stored in `items`.
    pub fn new(depth: usize, narrow: impl Fn(AsyncRam<T>) -> AsyncRam<T>) -> Self {
        Self {
            items: narrow(AsyncRam::new(depth)),
            tail: Reg::default().narrow(clog2(depth)),
            head: Reg::default().narrow(clog2(depth)),
            count: Reg::default().narrow(clog2(depth) + 1),
            ..Self::default()
        }
    }
}

impl<T: Synth> Logic for Queue<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, tail, head, count, filled);
        clock!(self, clock, items);
        self.items.write.next = self.push.val();
        self.items.write_address.next = self.tail.q.val();
        self.items.write_data.next = self.item.val();
        self.items.read_address.next = self.head.q.val();
        self.source.data.next = self.items.read_data.val();
        self.source.valid.next = self.filled.q.val();

        self.pop.next = self.filled.q.val() && self.source.ready.val();
        if self.push.val() {
            self.tail.d.next = self.tail.q.val() + 1;
        }
        if self.pop.val() {
            self.head.d.next = self.head.q.val() + 1;
        }
        if self.push.val() && !self.pop.val() {
            self.count.d.next = self.count.q.val() + 1;
            self.filled.d.next = true;
        } else if self.pop.val() && !self.push.val() {
            self.count.d.next = self.count.q.val() - 1;
            self.filled.d.next = self.count.q.val() != 1;
        }
    }
}
