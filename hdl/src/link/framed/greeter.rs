use ttpgen_spec::link::Plan;

use super::format::Greeting;
use crate::build::constant;
use crate::bus::Value;
use crate::link::stopwatch::Stopwatch;
use crate::link::types::*;
use crate::prelude::*;

/// Microseconds between hellos while looking for a peer, and otherwise.
const SEARCH_PACE_US: usize = 16;
const STEADY_PACE_US: usize = 128;
/// Microseconds, besides a few round trips, after which a peer that has not answered is taken to
/// have no link layer, and after which one that has fallen silent is taken to be gone.
const SEARCH_US: usize = 128;
const ABSENCE_US: usize = 1024;

/// Finds out, from hellos, whether the peer has a link layer and what it wants.
///
/// A peer is present once its hello says that it has had ours. Reset forgets it.
#[derive(Module, Default)]
pub struct Greeter {
    pub clock: Signal<In, Domain>,
    pub down: Signal<In, Bit>,
    /// A good frame with a tag has arrived.
    pub alive: Signal<In, Bit>,
    pub greeting: Signal<In, Greeting>,
    pub greeting_terms: Signal<In, Terms>,
    pub peer: Signal<Out, Peer>,
    pub peer_terms: Signal<Out, Terms>,
    /// We have had a hello.
    pub heard: Signal<Out, Bit>,
    /// A hello is owed in answer to one.
    pub answer: Signal<Out, Bit>,
    /// It is time for the regular hello.
    pub due: Signal<Out, Bit>,
    pub hello_sent: Signal<In, Bit>,
    known: Reg<Bit>,
    present: Reg<Bit>,
    rebased: Reg<Bit>,
    terms: Reg<Terms>,
    pace: Stopwatch,
    search: Stopwatch,
    absence: Stopwatch,
    search_pace: Const<Value>,
    steady_pace: Const<Value>,
    search_limit: Const<Value>,
    absence_limit: Const<Value>,
}

impl Greeter {
    pub fn new(plan: &Plan) -> Self {
        let steady_pace = STEADY_PACE_US * plan.microsecond;
        let search = SEARCH_US * plan.microsecond + 4 * plan.round_trip;
        let absence = ABSENCE_US * plan.microsecond + 4 * plan.round_trip;
        Self {
            pace: Stopwatch::up_to(steady_pace),
            search: Stopwatch::up_to(search),
            absence: Stopwatch::up_to(absence),
            search_pace: constant(SEARCH_PACE_US * plan.microsecond),
            steady_pace: constant(steady_pace),
            search_limit: constant(search),
            absence_limit: constant(absence),
            ..Self::default()
        }
    }
}

impl Logic for Greeter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, known, present, rebased, terms);
        clock!(self, clock, pace, search, absence);
        self.answer.next = false;
        if self.greeting.val().valid && !self.down.val() {
            self.known.d.next = true;
            self.present.d.next = self.greeting.val().heard;
            self.rebased.d.next = self.greeting.val().rebased;
            self.terms.d.next = self.greeting_terms.val();
            self.answer.next = !self.greeting.val().heard || !self.known.q.val();
        } else if self.absence.expired.val() {
            self.known.d.next = false;
            self.present.d.next = false;
        }
        self.absence.limit.next = self.absence_limit.val();
        self.absence.run.next = true;
        self.absence.clear.next = self.alive.val() || !self.known.q.val();
        self.search.limit.next = self.search_limit.val();
        self.search.run.next = true;
        self.search.clear.next = self.present.q.val() || self.down.val();

        self.peer.next.present = self.present.q.val();
        self.peer.next.searching = !self.present.q.val() && !self.search.expired.val();
        self.peer.next.rebased = self.rebased.q.val();
        self.peer.next.down = self.down.val();
        self.peer_terms.next = self.terms.q.val();
        self.heard.next = self.known.q.val();

        self.pace.limit.next = self.steady_pace.val();
        if self.peer.val().searching {
            self.pace.limit.next = self.search_pace.val();
        }
        self.pace.run.next = true;
        self.pace.clear.next = self.hello_sent.val();
        self.due.next = self.pace.expired.val();
    }
}
