use super::{Address, Skid, Source};
use crate::build::optional;
use crate::prelude::*;

/// A first-in first-out queue in block RAM, whose writer can take items back.
///
/// The writer is never stalled: it watches `has_room`, which falls early by a headroom of its
/// choice. An item shows two cycles after `commit`, and no sooner than three after `push`.
/// Reset empties it.
#[derive(Module, Default)]
pub struct Fifo<T: Synth> {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    pub item: Signal<In, T>,
    /// Lets the reader have everything pushed, in this cycle too.
    pub commit: Signal<In, Bit>,
    /// With `push`: first forget the items that were not committed.
    pub restart: Signal<In, Bit>,
    /// Two cycles ago, the headroom was free.
    pub has_room: Signal<Out, Bit>,
    /// Two cycles ago, half the queue was free.
    pub half_empty: Signal<Out, Bit>,
    /// A committed item is in the queue or on its way out.
    pub holding: Signal<Out, Bit>,
    pub source: Source<T>,
    items: Ram<T>,
    exit: Skid<T>,
    tail: Reg<Address>,
    committed: Reg<Address>,
    head: Reg<Address>,
    /// The RAM's output holds an item.
    fetched: Reg<Bit>,
    /// That item has not been committed.
    early: Vec<Reg<Bit>>,
    level: Reg<Address>,
    below_limit: Reg<Bit>,
    below_half: Reg<Bit>,
    place: Signal<Local, Address>,
    unread: Signal<Local, Bit>,
    limit: Const<Address>,
    half: Const<Address>,
    has_shortcut: Const<Bit>,
    is_unhurried: Const<Bit>,
}

impl<T: Clip> Fifo<T> {
    /// A queue for `depth` items, a power of two.
    pub fn new(depth: usize, headroom: usize, widths: &Widths) -> Self {
        let pointer = || Reg::default().narrow(clog2(depth) + 1);
        Self {
            items: Ram::new(depth).fit(widths).block(),
            exit: Skid::new(widths),
            tail: pointer(),
            committed: pointer(),
            head: pointer(),
            level: pointer(),
            limit: Const::new((depth - headroom).to_bits()),
            half: Const::new((depth / 2).to_bits()),
            ..Self::default()
        }
    }

    /// Heeds `commit` a cycle later, which takes it off the reader's paths.
    pub fn unhurried(self) -> Self {
        Self {
            is_unhurried: Const::new(true),
            ..self
        }
    }

    /// Fetches the next item before it is committed, so that it shows a cycle after `commit`.
    pub fn eager(self) -> Self {
        Self {
            early: optional(true, Reg::default),
            ..self
        }
    }

    /// Lets an item that is pushed and committed with none before it pass the RAM by, and show in
    /// the next cycle.
    pub fn with_shortcut(self) -> Self {
        Self {
            has_shortcut: Const::new(true),
            ..self
        }
    }
}

impl<T: Synth> Logic for Fifo<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, tail, committed, head, fetched);
        dff_setup!(self, clock, level, below_limit, below_half);
        clock!(self, clock, items, exit);

        self.place.next = self.tail.q.val();
        if self.restart.val() {
            self.place.next = self.committed.q.val();
        }
        self.items.write.next = self.push.val();
        self.items.write_address.next = self.place.val();
        self.items.write_data.next = self.item.val();
        if self.commit.val() {
            self.committed.d.next = self.tail.q.val();
        }
        if self.push.val() {
            self.tail.d.next = self.place.val() + 1;
            if self.commit.val() {
                self.committed.d.next = self.place.val() + 1;
            }
        }

        if self.commit.val() && !self.restart.val() && !self.is_unhurried.val() {
            self.unread.next = self.head.q.val() != self.tail.q.val();
        } else {
            self.unread.next = self.head.q.val() != self.committed.q.val();
        }
        for only in 0..self.early.len() {
            if self.early[only].q.val() && (!self.commit.val() || self.restart.val()) {
                self.unread.next = false;
            }
        }
        self.items.read.next = false;
        self.items.read_address.next = self.head.q.val();
        if !self.fetched.q.val() || self.exit.sink.ready.val() {
            self.fetched.d.next = self.unread.val();
            comment!("Not `unread`: the RAMs may be far from whatever commits.");
            self.items.read.next = self.head.q.val() != self.tail.q.val();
            if self.unread.val() {
                self.head.d.next = self.head.q.val() + 1;
            }
        }
        self.exit.sink.data.next = self.items.read_data.val();
        self.exit.sink.valid.next = self.fetched.q.val();
        for only in 0..self.early.len() {
            dff_setup!(self, clock, early[only]);
            if self.early[only].q.val() && self.push.val() && self.restart.val() {
                self.exit.sink.valid.next = false;
                self.fetched.d.next = false;
                self.early[only].d.next = false;
                self.head.d.next = self.committed.q.val();
            } else if self.early[only].q.val() {
                self.early[only].d.next = !self.commit.val();
                if !self.commit.val() {
                    self.exit.sink.valid.next = false;
                    self.fetched.d.next = true;
                    self.items.read.next = false;
                }
            } else if !self.fetched.q.val()
                && self.head.q.val() != self.tail.q.val()
                && !self.unread.val()
                && !self.restart.val()
            {
                self.fetched.d.next = true;
                self.early[only].d.next = true;
                self.head.d.next = self.head.q.val() + 1;
            }
        }
        if self.has_shortcut.val() && !self.fetched.q.val() {
            self.exit.sink.data.next = self.item.val();
            if self.push.val()
                && self.commit.val()
                && !self.unread.val()
                && self.exit.sink.ready.val()
            {
                self.exit.sink.valid.next = true;
                self.head.d.next = self.head.q.val() + 1;
            }
        }
        Source::<T>::link(&mut self.source, &mut self.exit.source);
        self.holding.next =
            self.unread.val() || self.fetched.q.val() || self.exit.source.valid.val();

        self.level.d.next = self.tail.q.val() - self.head.q.val();
        self.below_limit.d.next = self.level.q.val() <= self.limit.val();
        self.below_half.d.next = self.level.q.val() < self.half.val();
        self.has_room.next = self.below_limit.q.val();
        self.half_empty.next = self.below_half.q.val();
    }
}
