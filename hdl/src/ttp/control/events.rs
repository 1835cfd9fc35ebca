use ttpgen_spec::event::{NODE_BIT, UNKNOWN_BIT, VC_BIT};

use super::counts::Counts;
use crate::prelude::*;
use crate::stream::{EventsOut, Fifo};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Room for every link to come up and end twice.
const EVENTS_PER_LINK: usize = 4;
const FEWEST_EVENTS: usize = 256;
const HEADROOM: usize = 4;

/// Queues events for the user. When the queue is full, new ones are dropped and counted.
///
/// Latency 3. Reset empties it.
#[derive(Module, Default)]
pub struct EventQueue {
    pub clock: Signal<In, Domain>,
    pub notice: Signal<In, Event>,
    pub port: EventsOut,
    pub counts: Signal<Out, Counts>,
    events: Fifo<Event>,
    arrives: Signal<Local, Bit>,
    kind: Signal<Local, Bits<3>>,
    nothing: Const<Counts>,
}

impl EventQueue {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            events: Fifo::new(
                FEWEST_EVENTS.max(EVENTS_PER_LINK * sizes.links),
                HEADROOM,
                &sizes.widths(),
            ),
            ..Self::default()
        }
    }
}

impl Logic for EventQueue {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, events);
        self.arrives.next = self.notice.val().kind != EventKind::Nothing;
        self.events.push.next = self.arrives.val() && self.events.has_room.val();
        self.events.item.next = self.notice.val();
        self.events.commit.next = true;
        self.events.restart.next = false;
        self.counts.next = self.nothing.val();
        self.counts.next.events_dropped = self.arrives.val() && !self.events.has_room.val();

        self.kind.next = self.events.source.data.val().kind.into();
        self.port.tdata.next = bit_cast::<64, 3>(self.kind.val())
            | (bit_cast::<64, 2>(self.events.source.data.val().vc) << VC_BIT as u64)
            | (bit_cast::<64, 24>(self.events.source.data.val().node) << NODE_BIT as u64)
            | (bit_cast::<64, 15>(self.events.source.data.val().unknown) << UNKNOWN_BIT as u64);
        self.port.tvalid.next = self.events.source.valid.val();
        self.events.source.ready.next = self.port.tready.val();
    }
}
