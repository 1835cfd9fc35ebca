use crate::build::several;
use crate::prelude::*;
use crate::stream::{Queue, Source};
use crate::ttp::sizes::{SEND_CREDITS, Sizes};
use crate::ttp::types::*;

const PLACES: usize = (SEND_CREDITS + 1).next_power_of_two();

/// A payload's piece, and its link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Ticket {
    slot: Slot,
    cell: Cell,
    last_byte: LastByte,
    more: Bit,
}

/// Holds the few payloads that are about to be sent, and drops those that are overtaken by events:
/// their cell is freed, or their link goes back.
///
/// A header comes from the link table at once, and its piece follows from the chains. A new piece
/// with nothing ahead of it brings its own. Latency 1. Reset empties it.
#[derive(Module, Default)]
pub struct Runway {
    pub clock: Signal<In, Domain>,
    pub work: Signal<In, Work>,
    pub header: Signal<In, Outgoing>,
    pub found: Signal<In, Bit>,
    pub found_piece: Signal<In, Piece>,
    pub rewound: Signal<In, Bit>,
    /// The link that `found` and `rewound` are about.
    pub slot: Signal<In, Slot>,
    pub free: Signal<In, Bit>,
    pub freed_cell: Signal<In, Cell>,
    pub source: Source<Outgoing>,
    /// Goes with `source`.
    pub piece: Signal<Out, Piece>,
    /// A payload left in the last cycle, sent or not.
    pub taken: Signal<Out, Bit>,
    headers: Queue<Outgoing>,
    ticket: Vec<Reg<Ticket>>,
    live: Vec<Reg<Bit>>,
    tail: Reg<Bits<2>>,
    head: Reg<Bits<2>>,
    left: Reg<Bit>,
    arrives: Signal<Local, Bit>,
    arriving: Signal<Local, Ticket>,
    leaves: Signal<Local, Bit>,
}

impl Runway {
    pub fn new(sizes: &Sizes) -> Self {
        let never_set = Widths::from([("rx_id", 0), ("thrice", 0)]);
        Self {
            headers: Queue::new(PLACES, |ram| ram.fit(&never_set)),
            ticket: several(PLACES, |_| sizes.stage()),
            live: several(PLACES, |_| Reg::default()),
            ..Self::default()
        }
    }
}

impl Logic for Runway {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, tail, head);
        clock!(self, clock, headers, left);
        self.headers.push.next = self.work.val().send;
        self.headers.item.next = self.header.val();
        self.arrives.next = self.found.val() || (self.work.val().send && self.work.val().append);
        if self.found.val() {
            self.arriving.next.slot = self.slot.val();
            self.arriving.next.cell = self.found_piece.val().cell;
            self.arriving.next.last_byte = self.found_piece.val().last_byte;
            self.arriving.next.more = self.found_piece.val().more;
        } else {
            self.arriving.next.slot = self.work.val().slot;
            self.arriving.next.cell = self.work.val().cell;
            self.arriving.next.last_byte = self.work.val().last_byte;
            self.arriving.next.more = self.work.val().more;
        }
        if self.arrives.val() {
            self.tail.d.next = self.tail.q.val() + 1;
        }

        self.source.data.next = self.headers.source.data.val();
        self.source.valid.next = false;
        self.piece.next.cell = 0.into();
        self.piece.next.last_byte = 0.into();
        self.piece.next.more = false;
        for place in 0..self.ticket.len() {
            if self.head.q.val().index() == place {
                self.source.valid.next = self.live[place].q.val();
                self.piece.next.cell = self.ticket[place].q.val().cell;
                self.piece.next.last_byte = self.ticket[place].q.val().last_byte;
                self.piece.next.more = self.ticket[place].q.val().more;
            }
        }
        self.leaves.next = self.head.q.val() != self.tail.q.val()
            && (self.source.ready.val() || !self.source.valid.val());
        self.headers.source.ready.next = self.leaves.val();
        self.left.d.next = self.leaves.val();
        self.taken.next = self.left.q.val();
        if self.leaves.val() {
            self.head.d.next = self.head.q.val() + 1;
        }

        for place in 0..self.ticket.len() {
            dff_setup!(self, clock, ticket[place], live[place]);
            if (self.source.ready.val() && self.head.q.val().index() == place)
                || (self.free.val() && self.ticket[place].q.val().cell == self.freed_cell.val())
                || (self.rewound.val() && self.ticket[place].q.val().slot == self.slot.val())
            {
                self.live[place].d.next = false;
            }
            if self.arrives.val() && self.tail.q.val().index() == place {
                self.ticket[place].d.next = self.arriving.val();
                self.live[place].d.next = true;
            }
        }
    }
}
