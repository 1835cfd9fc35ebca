use super::types::*;
use crate::prelude::*;
use crate::stream::Address;

/// An input's queues of frames, one for each output and class, as lists of first cells.
///
/// A push shows in `filled` after two to four cycles, and a pop after two. Pushes come at most every
/// fourth cycle, and pops every eighth. Reset empties all queues.
#[derive(Module, Default)]
pub struct Queues {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    pub pushed: Signal<In, Berth>,
    pub pushed_cell: Signal<In, Cell>,
    pub pop: Signal<In, Bit>,
    /// It stays for four cycles from `pop`.
    pub popped: Signal<In, Berth>,
    /// In the cycle after `pop`.
    pub popped_cell: Signal<Out, Cell>,
    /// For each output, a `ClassSet`.
    pub filled: Signal<Out, Bits<64>>,
    heads: AsyncRam<Cell>,
    tails: AsyncRam<Cell>,
    successors: Ram<Cell>,
    flags: Reg<Bits<64>>,
    /// The push that waits for the memories.
    pending: Reg<Bit>,
    entry: Reg<Bits<6>>,
    entry_cell: Reg<Cell>,
    /// What the last cycle read.
    head: Reg<Cell>,
    tail: Reg<Cell>,
    /// A push has put `linked_cell` behind `tail`.
    linking: Reg<Bit>,
    linked_cell: Reg<Cell>,
    /// The cycle after a pop, and the two after that if it has left frames behind.
    comparing: Reg<Bit>,
    advancing: Reg<Bits<2>>,
    successor: Reg<Cell>,
    pushes: Signal<Local, Bit>,
    was_filled: Signal<Local, Bit>,
    emptied: Signal<Local, Bit>,
    changed: Signal<Local, Bits<64>>,
    push_place: Signal<Local, Address>,
    pop_place: Signal<Local, Address>,
    _queues: usize,
}

impl Queues {
    pub fn new(sizes: &Sizes) -> Self {
        let (queues, bits) = (CLASSES * sizes.ports, sizes.cell_bits());
        let cell = || Reg::no_reset().narrow(bits);
        Self {
            heads: AsyncRam::new(queues).narrow(bits),
            tails: AsyncRam::new(queues).narrow(bits),
            successors: Ram::new(sizes.cells).narrow(bits).block(),
            flags: Reg::default().narrow(queues),
            entry: Reg::default().narrow(clog2(queues)),
            entry_cell: cell(),
            head: cell(),
            tail: cell(),
            linked_cell: cell(),
            successor: cell(),
            _queues: queues,
            ..Self::default()
        }
    }
}

impl Logic for Queues {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, pending, entry, entry_cell);
        clock!(self, clock, heads, tails, successors, flags, head, tail);
        clock!(
            self,
            clock,
            linking,
            linked_cell,
            comparing,
            advancing,
            successor
        );
        comment!(
            "A pop has the memories in its first, second and fourth cycle, and a push gives way."
        );
        self.pushes.next = self.pending.q.val()
            && !self.pop.val()
            && !self.comparing.q.val()
            && !self.advancing.q.val().get_bit(1);
        self.pending.d.next = self.push.val() || (self.pending.q.val() && !self.pushes.val());
        if self.push.val() {
            self.entry.d.next = (bit_cast::<6, 4>(self.pushed.val().port) << 2)
                | bit_cast::<6, 2>(self.pushed.val().kind);
            self.entry_cell.d.next = self.pushed_cell.val();
        }
        self.push_place.next = bit_cast::<20, 6>(self.entry.q.val());
        self.pop_place.next = (bit_cast::<20, 4>(self.popped.val().port) << 2)
            | bit_cast::<20, 2>(self.popped.val().kind);
        self.heads.read_address.next = self.pop_place.val();
        self.tails.read_address.next = self.push_place.val();
        if self.pop.val() {
            self.tails.read_address.next = self.pop_place.val();
        }
        self.head.d.next = self.heads.read_data.val();
        self.tail.d.next = self.tails.read_data.val();

        self.popped_cell.next = self.head.q.val();
        self.comparing.d.next = self.pop.val();
        self.emptied.next = self.head.q.val() == self.tail.q.val();
        self.advancing.d.next = (self.advancing.q.val() << 1)
            .replace_bit(0, self.comparing.q.val() && !self.emptied.val());
        self.successors.read.next = true;
        self.successors.read_address.next = self.head.q.val();
        self.successor.d.next = self.successors.read_data.val();

        self.was_filled.next = self.flags.q.val().get_bit(self.entry.q.val().index());
        self.tails.write.next = self.pushes.val();
        self.tails.write_address.next = self.push_place.val();
        self.tails.write_data.next = self.entry_cell.q.val();
        self.linking.d.next = self.pushes.val() && self.was_filled.val();
        self.linked_cell.d.next = self.entry_cell.q.val();
        self.successors.write.next = self.linking.q.val();
        self.successors.write_address.next = self.tail.q.val();
        self.successors.write_data.next = self.linked_cell.q.val();
        self.heads.write.next = self.pushes.val() && !self.was_filled.val();
        self.heads.write_address.next = self.push_place.val();
        self.heads.write_data.next = self.entry_cell.q.val();
        if self.advancing.q.val().get_bit(1) {
            self.heads.write.next = true;
            self.heads.write_address.next = self.pop_place.val();
            self.heads.write_data.next = self.successor.q.val();
        }

        self.changed.next = self.flags.q.val();
        for queue in 0..self._queues {
            if self.pushes.val() && self.push_place.val().index() == queue {
                self.changed.next = self.changed.val().replace_bit(queue, true);
            } else if self.comparing.q.val()
                && self.emptied.val()
                && self.pop_place.val().index() == queue
            {
                self.changed.next = self.changed.val().replace_bit(queue, false);
            }
        }
        self.flags.d.next = self.changed.val();
        self.filled.next = self.flags.q.val();
    }
}
