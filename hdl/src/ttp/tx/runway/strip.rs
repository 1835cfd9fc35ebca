use crate::build::{constant, several};
use crate::prelude::*;
use crate::stream::Address;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Stub {
    slot: Slot,
    cell: Cell,
    port: Port,
}

/// Keeps the order of one VC's payloads on the runway, and drops those that are overtaken by events:
/// their cell is freed, or their link goes back.
///
/// The scheduler's credits keep it from overflowing. Latency 1. Reset empties it.
#[derive(Module, Default)]
pub struct Strip {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, Bit>,
    /// That payload is dropped as it comes.
    pub spared: Signal<In, Bit>,
    pub rewound: Signal<In, Bit>,
    /// The link that `push` and `rewound` are about.
    pub slot: Signal<In, Slot>,
    pub new_cell: Signal<In, Cell>,
    pub new_port: Signal<In, Port>,
    pub free: Signal<In, Bit>,
    pub freed_cell: Signal<In, Cell>,
    /// The places of the oldest payload, and of the next to come.
    pub head: Signal<Out, Address>,
    pub tail: Signal<Out, Address>,
    /// The oldest is still wanted.
    pub waiting: Signal<Out, Bit>,
    pub take: Signal<In, Bit>,
    /// A payload left in the last cycle, sent or not.
    pub left: Signal<Out, Bit>,
    /// A bit for the port of the payload that is dropped in this cycle, if one is.
    pub dropped: Signal<Out, PortFlags>,
    stub: Vec<Reg<Stub>>,
    live: Vec<Reg<Bit>>,
    oldest: Reg<Address>,
    newest: Reg<Address>,
    /// `live` at `oldest`, kept as a register for the framer's sake.
    oldest_live: Reg<Bit>,
    leaving: Reg<Bit>,
    lives: Signal<Local, Bit>,
    first_lives: Signal<Local, Bit>,
    second_lives: Signal<Local, Bit>,
    /// The place before each.
    before: Vec<Const<Address>>,
}

impl Strip {
    pub fn places(sizes: &Sizes) -> usize {
        (sizes.send_credits() + 1).next_power_of_two()
    }

    pub fn new(sizes: &Sizes) -> Self {
        let places = Self::places(sizes);
        Self {
            stub: several(places, |_| sizes.stage()),
            live: several(places, |_| Reg::default()),
            before: several(places, |place| constant((place + places - 1) % places)),
            oldest: Reg::default().narrow(clog2(places)),
            newest: Reg::default().narrow(clog2(places)),
            ..Self::default()
        }
    }
}

impl Logic for Strip {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, oldest, newest, oldest_live, leaving);
        self.head.next = self.oldest.q.val();
        self.tail.next = self.newest.q.val();
        self.left.next = self.leaving.q.val();
        self.waiting.next = self.oldest_live.q.val();
        self.leaving.d.next =
            self.take.val() || (!self.waiting.val() && self.oldest.q.val() != self.newest.q.val());
        if self.leaving.d.val() {
            self.oldest.d.next = self.oldest.q.val() + 1;
        }
        if self.push.val() {
            self.newest.d.next = self.newest.q.val() + 1;
        }

        self.dropped.next = 0.into();
        self.first_lives.next = false;
        self.second_lives.next = false;
        for place in 0..self.stub.len() {
            dff_setup!(self, clock, stub[place], live[place]);
            self.lives.next = self.live[place].q.val()
                && !(self.free.val() && self.stub[place].q.val().cell == self.freed_cell.val())
                && !(self.rewound.val() && self.stub[place].q.val().slot == self.slot.val());
            if self.push.val() && self.newest.q.val().index() == place {
                self.stub[place].d.next.slot = self.slot.val();
                self.stub[place].d.next.cell = self.new_cell.val();
                self.stub[place].d.next.port = self.new_port.val();
                self.lives.next = !self.spared.val();
            }
            self.live[place].d.next = self.lives.val();
            if self.oldest.q.val().index() == place {
                self.first_lives.next = self.lives.val();
                if !self.waiting.val() && self.oldest.q.val() != self.newest.q.val() {
                    self.dropped.next = bits::<4>(1) << self.stub[place].q.val().port;
                }
                self.live[place].d.next = self.lives.val() && !self.take.val();
            }
            if self.oldest.q.val() == self.before[place].val() {
                self.second_lives.next = self.lives.val();
            }
        }
        self.oldest_live.d.next = self.first_lives.val();
        if self.leaving.d.val() {
            self.oldest_live.d.next = self.second_lives.val();
        }
    }
}
