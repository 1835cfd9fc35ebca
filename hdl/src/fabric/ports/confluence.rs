use super::receiver::Landing;
use crate::build::several;
use crate::link::types::Arrival;
use crate::prelude::*;
use crate::stream::{KeepMask, Sink};
use crate::ttp::Rotation;
use crate::ttp::types::{Port, PortFlags};

/// Passes the ports' whole frames to the transport, in turn and with no cycle between them.
///
/// Latency 1. Where a frame can be a single beat, one cycle does follow each, as it would from a
/// MAC. Reset cuts a frame short.
#[derive(Module, Default)]
pub struct Confluence<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub sink: Vec<Sink<Landing<W>>>,
    pub arrival: Signal<Out, Arrival<W, K>>,
    /// Where that comes from.
    pub port: Signal<Out, Port>,
    rotation: Rotation,
    keep: KeepMask<K>,
    turn: Reg<Port>,
    word: Reg<Landing<W>>,
    flowing: Reg<Bit>,
    origin: Reg<Port>,
    waiting: Signal<Local, PortFlags>,
    resting: Signal<Local, Bit>,
    rests: Const<Bit>,
    blank: Const<Arrival<W, K>>,
}

impl<const W: usize, const K: usize> Confluence<W, K> {
    pub fn new(ports: usize) -> Self {
        Self {
            sink: several(ports, |_| Sink::default()),
            word: Reg::no_reset().fit(&Widths::from([("kind", 0), ("cost", 0)])),
            rests: Const::new(K >= ttpgen_spec::link::SHORTEST_FRAME_BYTES),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Confluence<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, turn, word, flowing, origin);
        self.resting.next = self.rests.val() && self.flowing.q.val() && self.word.q.val().last;
        self.waiting.next = 0.into();
        self.word.d.next = self.sink[0].data.val();
        for port in 0..self.sink.len() {
            self.waiting.next = self
                .waiting
                .val()
                .replace_bit(port, self.sink[port].valid.val());
            self.sink[port].ready.next = self.turn.q.val().index() == port && !self.resting.val();
            if self.turn.q.val().index() == port {
                self.word.d.next = self.sink[port].data.val();
            }
        }
        self.flowing.d.next =
            self.waiting.val().get_bit(self.turn.q.val().index()) && !self.resting.val();
        self.origin.d.next = self.turn.q.val();
        comment!("A frame shows only when it is whole, so it never pauses.");
        self.rotation.wanting.next = self.waiting.val();
        self.rotation.current.next = self.turn.q.val();
        if !self.resting.val() && (!self.flowing.d.val() || self.word.d.val().last) {
            self.turn.d.next = self.rotation.chosen.val();
        }

        self.keep.top.next = self.word.q.val().top;
        self.arrival.next = self.blank.val();
        self.arrival.next.valid = self.flowing.q.val();
        self.arrival.next.data = self.word.q.val().data;
        self.arrival.next.keep = self.keep.keep.val();
        self.arrival.next.last = self.word.q.val().last;
        self.port.next = self.origin.q.val();
    }
}
