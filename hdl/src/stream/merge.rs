use super::{Sink, Source};
use crate::build::several;
use crate::prelude::*;

/// Passes the items of up to four streams on. They take turns, of up to 32 items that come without
/// a pause of two cycles.
///
/// Combinational, but a change of turn takes a cycle. Reset gives the turn to the first.
#[derive(Module, Default)]
pub struct Merge<T: Synth> {
    pub clock: Signal<In, Domain>,
    pub sink: Vec<Sink<T>>,
    pub source: Source<T>,
    /// The item on offer ends its stream's turn.
    pub yields: Signal<In, Bit>,
    /// The stream whose turn it is.
    pub chosen: Signal<Out, Bits<2>>,
    turn: Reg<Bits<2>>,
    taken: Reg<Bits<5>>,
    paused: Reg<Bit>,
    successor: Signal<Local, Bits<2>>,
}

impl<T: Synth> Merge<T> {
    pub fn new(streams: usize) -> Self {
        Self {
            sink: several(streams, |_| Sink::default()),
            turn: Reg::default().narrow(clog2(streams)),
            ..Self::default()
        }
    }
}

impl<T: Synth> Logic for Merge<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, turn, taken, paused);
        self.chosen.next = self.turn.q.val();
        self.source.data.next = self.sink[0].data.val();
        self.source.valid.next = false;
        self.successor.next = self.turn.q.val();
        for stream in 0..self.sink.len() {
            self.sink[stream].ready.next = false;
            if self.turn.q.val().index() == stream {
                self.source.data.next = self.sink[stream].data.val();
                self.source.valid.next = self.sink[stream].valid.val();
                self.sink[stream].ready.next = self.source.ready.val();
            }
        }
        comment!(
            "The turn goes to the nearest stream below that has an item, or else to the highest."
        );
        for stream in 0..self.sink.len() {
            if self.sink[stream].valid.val() && self.turn.q.val().index() != stream {
                self.successor.next = bits::<2>(stream as u64);
            }
        }
        for stream in 0..self.sink.len() - 1 {
            if self.sink[stream].valid.val() && self.turn.q.val().index() > stream {
                self.successor.next = bits::<2>(stream as u64);
            }
        }

        self.paused.d.next = !self.source.valid.val();
        if self.source.valid.val() && self.source.ready.val() {
            self.taken.d.next = self.taken.q.val() + 1;
            if self.yields.val() || self.taken.q.val().all() {
                self.turn.d.next = self.successor.val();
            }
        } else if !self.source.valid.val() && self.paused.q.val() {
            self.taken.d.next = 0.into();
            self.turn.d.next = self.successor.val();
        }
    }
}
