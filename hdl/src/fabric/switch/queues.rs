use super::types::*;
use crate::prelude::*;
use crate::stream::Address;

/// An input's queues of frames, one for each output and class, as lists of first cells.
///
/// A push shows in `filled` after one or two cycles, and needs its inputs for both. A pop shows
/// after one. Pushes and pops each come at most every fourth cycle. Reset empties all queues.
#[derive(Module, Default)]
pub struct Queues {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    pub pushed: Signal<In, Berth>,
    pub pushed_cell: Signal<In, Cell>,
    pub pop: Signal<In, Bit>,
    /// It stays for three cycles from `pop`.
    pub popped: Signal<In, Berth>,
    /// With `pop`.
    pub popped_cell: Signal<Out, Cell>,
    /// For each output, a `ClassSet`.
    pub filled: Signal<Out, Bits<64>>,
    heads: AsyncRam<Cell>,
    tails: AsyncRam<Cell>,
    successors: Ram<Cell>,
    flags: Reg<Bits<64>>,
    deferred: Reg<Bit>,
    /// A bit for each of the cycles after a pop that left frames behind.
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
        Self {
            heads: AsyncRam::new(queues).narrow(bits),
            tails: AsyncRam::new(queues).narrow(bits),
            successors: Ram::new(sizes.cells).narrow(bits).block(),
            flags: Reg::default().narrow(queues),
            successor: sizes.cell(),
            _queues: queues,
            ..Self::default()
        }
    }
}

impl Logic for Queues {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, heads, tails, successors, flags, deferred, advancing, successor
        );
        self.push_place.next = (bit_cast::<20, 4>(self.pushed.val().port) << 2)
            | bit_cast::<20, 2>(self.pushed.val().kind);
        self.pop_place.next = (bit_cast::<20, 4>(self.popped.val().port) << 2)
            | bit_cast::<20, 2>(self.popped.val().kind);
        comment!("A pop has the memories in its first cycle and its third, and a push gives way.");
        self.deferred.d.next =
            self.push.val() && (self.pop.val() || self.advancing.q.val().get_bit(1));
        self.pushes.next = self.deferred.q.val() || (self.push.val() && !self.deferred.d.val());
        self.was_filled.next = self
            .flags
            .q
            .val()
            .get_bit(self.push_place.val().get_bits::<6>(0).index());

        self.heads.read_address.next = self.pop_place.val();
        self.popped_cell.next = self.heads.read_data.val();
        self.tails.read_address.next = self.push_place.val();
        if self.pop.val() {
            self.tails.read_address.next = self.pop_place.val();
        }
        self.emptied.next = self.heads.read_data.val() == self.tails.read_data.val();
        self.advancing.d.next =
            (self.advancing.q.val() << 1).replace_bit(0, self.pop.val() && !self.emptied.val());
        self.successors.read.next = true;
        self.successors.read_address.next = self.heads.read_data.val();
        self.successor.d.next = self.successors.read_data.val();

        self.tails.write.next = self.pushes.val();
        self.tails.write_address.next = self.push_place.val();
        self.tails.write_data.next = self.pushed_cell.val();
        self.successors.write.next = self.pushes.val() && self.was_filled.val();
        self.successors.write_address.next = self.tails.read_data.val();
        self.successors.write_data.next = self.pushed_cell.val();
        self.heads.write.next = self.pushes.val() && !self.was_filled.val();
        self.heads.write_address.next = self.push_place.val();
        self.heads.write_data.next = self.pushed_cell.val();
        if self.advancing.q.val().get_bit(1) {
            self.heads.write.next = true;
            self.heads.write_address.next = self.pop_place.val();
            self.heads.write_data.next = self.successor.q.val();
        }

        self.changed.next = self.flags.q.val();
        for queue in 0..self._queues {
            if self.pushes.val() && self.push_place.val().index() == queue {
                self.changed.next = self.changed.val().replace_bit(queue, true);
            } else if self.pop.val() && self.emptied.val() && self.pop_place.val().index() == queue
            {
                self.changed.next = self.changed.val().replace_bit(queue, false);
            }
        }
        self.flags.d.next = self.changed.val();
        self.filled.next = self.flags.q.val();
    }
}
