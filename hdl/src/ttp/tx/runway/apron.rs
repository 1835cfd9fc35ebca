use ttpgen_spec::fabric::PORT_PAYLOADS;

use crate::build::several;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Counts the payloads that are on their way from the link table to each port's link layer.
///
/// Their limit keeps a slow port from holding up the framer, and within CBFC's margin. `sent` shows
/// in `room` at once, and the others after a cycle. Reset clears the counts.
#[derive(Module, Default)]
pub struct Apron {
    pub clock: Signal<In, Domain>,
    pub sent: Signal<In, PortFlags>,
    /// Each has a bit for every port of which a payload is gone: to the wire, or dropped somewhere.
    pub gone: Vec<Signal<In, PortFlags>>,
    pub room: Signal<Out, Room>,
    count: Vec<Reg<Bits<3>>>,
    raised: Signal<Local, Bits<3>>,
    departures: Signal<Local, Bits<3>>,
}

impl Apron {
    pub fn new(sizes: &Sizes, exits: usize) -> Self {
        Self {
            gone: several(exits, |_| Signal::default()),
            count: several(sizes.ports, |_| Reg::default()),
            ..Self::default()
        }
    }
}

impl Logic for Apron {
    #[hdl_gen]
    fn update(&mut self) {
        self.room.next.full = 0.into();
        self.room.next.nearly_full = 0.into();
        for port in 0..self.count.len() {
            clock!(self, clock, count[port]);
            self.raised.next = self.count[port].q.val() + self.sent.val().get_bit(port);
            self.departures.next = 0.into();
            for exit in 0..self.gone.len() {
                self.departures.next = self.departures.val() + self.gone[exit].val().get_bit(port);
            }
            self.count[port].d.next = self.raised.val() - self.departures.val();
            self.room.next.full = self
                .room
                .val()
                .full
                .replace_bit(port, self.raised.val().index() >= PORT_PAYLOADS);
            self.room.next.nearly_full = self
                .room
                .val()
                .nearly_full
                .replace_bit(port, self.raised.val().index() >= PORT_PAYLOADS - 1);
        }
    }
}
