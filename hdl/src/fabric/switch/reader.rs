use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{DELAYED_BIT, compact};
use ttpgen_spec::header::STEERING;

use super::types::*;
use crate::build::{constant, several};
use crate::fabric::successor::Successor;
use crate::link::types::Cost;
use crate::prelude::*;

/// A beat that is being read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Fetch {
    valid: Bit,
    first: Bit,
    last: Bit,
    /// It has the steering byte.
    steers: Bit,
}

/// Takes the outputs' invitations in turn, and reads each frame from an input's buffer without a
/// pause. It marks a frame that has waited, and drops one that has waited too long or cannot leave.
///
/// The first beat shows five cycles after the invitation. It is `busy` from the next cycle, until
/// two before the last beat. Reset drops the frame under way.
#[derive(Module, Default)]
pub struct Reader<const W: usize> {
    pub clock: Signal<In, Domain>,
    pub rules: Signal<In, Rules>,
    pub invitation: Vec<Signal<In, Invitation>>,
    /// A notice is still to be sent, so no other frame may be stranded yet.
    pub notifying: Signal<In, Bit>,
    /// As `Queues` and `Buffer` want and give them.
    pub pop: Signal<Out, Bit>,
    pub popped: Signal<Out, Berth>,
    pub popped_cell: Signal<In, Cell>,
    pub docket: Signal<In, Docket>,
    pub read_cell: Signal<Out, Cell>,
    pub read_beat: Signal<Out, BeatIndex>,
    pub read_data: Signal<In, Bits<W>>,
    pub next_cell: Signal<In, Cell>,
    pub free: Signal<Out, Bit>,
    pub freed_cell: Signal<Out, Cell>,
    pub leaving: Signal<Out, Movement>,
    pub leaving_cost: Signal<Out, Cost>,
    pub busy: Signal<Out, Bit>,
    /// A bit for the output that it is busy with.
    pub serving: Signal<Out, PortSet>,
    pub slice: Signal<Out, Slice<W>>,
    pub passage: Signal<Out, Passage>,
    pub dropped: Signal<Out, Bit>,
    pub counts: Signal<Out, SwitchCounts>,
    turn: Successor,
    served: Reg<PortSet>,
    working: Reg<Bit>,
    popping: Reg<Bit>,
    starting: Reg<Bit>,
    berth: Reg<Berth>,
    accepted: Reg<Invitation>,
    reading: Reg<Bit>,
    cell: Reg<Cell>,
    beat: Reg<BeatIndex>,
    at_end: Reg<Bit>,
    frame: Reg<Docket>,
    waited: Reg<Time>,
    freeing: Reg<Bit>,
    spent_cell: Reg<Cell>,
    fetched: Reg<Fetch>,
    fetched_for: Reg<PortSet>,
    expired: Reg<Bit>,
    shown: Reg<Slice<W>>,
    shown_fetch: Reg<Fetch>,
    shown_for: Reg<PortSet>,
    shown_stranded: Reg<Bit>,
    delayed: Reg<Bit>,
    inviting: Signal<Local, PortSet>,
    ends_cell: Signal<Local, Bit>,
    marks: Signal<Local, Bit>,
    beat_mask: Const<BeatIndex>,
    steering_beat: Const<BeatIndex>,
    top_lane: Const<Bits<6>>,
    nothing: Const<SwitchCounts>,
    _delayed_bit: usize,
}

impl<const W: usize> Reader<W> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        let steering = match config.is_compact() {
            true => compact::STEERING.offset / 8,
            false => STEERING.offset,
        };
        let widths = sizes.widths();
        Self {
            invitation: several(sizes.ports, |_| Signal::default()),
            turn: Successor::new(sizes.ports),
            served: sizes.port_set(),
            berth: Reg::default().fit(&widths),
            cell: sizes.cell(),
            frame: Reg::no_reset().fit(&widths.clone().with([("stored_at", 0)])),
            waited: Reg::no_reset(),
            spent_cell: sizes.cell(),
            fetched_for: sizes.port_set(),
            shown: Reg::no_reset().fit(&widths),
            shown_for: sizes.port_set(),
            beat_mask: constant(sizes.cell_beats() - 1),
            steering_beat: constant(steering / sizes.beat_bytes),
            top_lane: constant(sizes.beat_bytes - 1),
            _delayed_bit: 8 * (steering % sizes.beat_bytes) + DELAYED_BIT,
            ..Self::default()
        }
    }
}

impl<const W: usize> Logic for Reader<W> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, served, working, popping, berth, accepted, reading
        );
        dff_setup!(
            self, clock, cell, beat, at_end, frame, waited, freeing, spent_cell
        );
        dff_setup!(
            self,
            clock,
            fetched,
            fetched_for,
            expired,
            shown,
            shown_fetch
        );
        dff_setup!(self, clock, shown_for, shown_stranded, delayed);

        comment!("Accept.");
        self.inviting.next = 0.into();
        for port in 0..self.invitation.len() {
            self.inviting.next = self.inviting.val().replace_bit(
                port,
                self.invitation[port].val().valid
                    && !(self.invitation[port].val().stranded && self.notifying.val()),
            );
        }
        self.turn.wanting.next = self.inviting.val();
        self.turn.current.next = self.berth.q.val().port;
        self.popping.d.next = !self.working.q.val() && self.inviting.val().any();
        if self.popping.d.val() {
            self.working.d.next = true;
            self.berth.d.next.port = self.turn.chosen.val();
            self.served.d.next = bits::<16>(1) << self.turn.chosen.val();
            for port in 0..self.invitation.len() {
                if self.turn.chosen.val().index() == port {
                    self.berth.d.next.kind = self.invitation[port].val().kind;
                    self.accepted.d.next = self.invitation[port].val();
                }
            }
        }
        self.pop.next = self.popping.q.val();
        self.popped.next = self.berth.q.val();
        self.busy.next = self.working.q.val();
        self.serving.next = self.served.q.val();

        comment!("Read. The docket comes with the first beat, and no frame has under four.");
        self.ends_cell.next = (self.beat.q.val() & self.beat_mask.val()) == self.beat_mask.val();
        self.fetched.d.next.valid = self.reading.q.val();
        self.fetched.d.next.first = self.reading.q.val() && !self.beat.q.val().any();
        self.fetched.d.next.last = self.at_end.q.val();
        self.fetched.d.next.steers = self.beat.q.val() == self.steering_beat.val();
        self.waited.d.next = self.rules.val().now - self.docket.val().stored_at;
        if self.fetched.d.val().first {
            self.frame.d.next = self.docket.val();
        }
        self.at_end.d.next = self.reading.q.val()
            && self.beat.q.val().any()
            && self.beat.q.val() + 1 == self.frame.q.val().last_beat;
        self.beat.d.next = self.beat.q.val() + 1;
        clock!(self, clock, starting);
        self.starting.d.next = self.popping.q.val();
        if self.starting.q.val() {
            self.reading.d.next = true;
            self.beat.d.next = 0.into();
            self.cell.d.next = self.popped_cell.val();
        } else if self.reading.q.val() && self.ends_cell.val() {
            self.cell.d.next = self.next_cell.val();
        }
        if self.at_end.q.val() {
            self.reading.d.next = false;
            self.working.d.next = false;
            self.served.d.next = 0.into();
        }
        self.read_cell.next = self.cell.q.val();
        self.read_beat.next = self.beat.q.val();
        self.freeing.d.next = self.at_end.q.val() || (self.reading.q.val() && self.ends_cell.val());
        self.spent_cell.d.next = self.cell.q.val();
        self.free.next = self.freeing.q.val();
        self.freed_cell.next = self.spent_cell.q.val();
        self.fetched_for.d.next = 0.into();
        if self.reading.q.val() {
            self.fetched_for.d.next = self.served.q.val();
        }
        self.leaving.next.valid = self.fetched.q.val().last;
        self.leaving.next.kind = self.berth.q.val().kind;
        self.leaving.next.last_beat = self.frame.q.val().last_beat;
        self.leaving_cost.next = self.frame.q.val().cost;

        comment!("Show.");
        self.shown.d.next.data = self.read_data.val();
        self.shown.d.next.last = self.fetched.q.val().last;
        self.shown.d.next.kind = self.berth.q.val().kind;
        self.shown.d.next.top = self.top_lane.val();
        if self.fetched.q.val().last {
            self.shown.d.next.top = self.frame.q.val().top;
        }
        self.shown_fetch.d.next = self.fetched.q.val();
        self.shown_for.d.next = self.fetched_for.q.val();
        if self.fetched.q.val().first {
            self.shown_stranded.d.next = self.accepted.q.val().stranded;
            self.expired.d.next = self.accepted.q.val().jammed
                || (self.rules.val().drop_after.any()
                    && self.waited.q.val() > self.rules.val().drop_after);
            self.delayed.d.next = self.frame.q.val().steered
                && self.berth.q.val().kind.index() != CONTROL
                && self.rules.val().mark_after.any()
                && self.waited.q.val() > self.rules.val().mark_after;
        }
        self.marks.next = self.delayed.q.val() && self.shown_fetch.q.val().steers;
        self.slice.next = self.shown.q.val();
        self.slice.next.data = self.shown.q.val().data.replace_bit(
            self._delayed_bit,
            self.shown.q.val().data.get_bit(self._delayed_bit) || self.marks.val(),
        );
        self.dropped.next = self.expired.q.val() || self.shown_stranded.q.val();
        self.passage.next.bound_for = self.shown_for.q.val();
        self.passage.next.valid = self.shown_fetch.q.val().valid;
        self.passage.next.first = self.shown_fetch.q.val().first;
        self.passage.next.steered = self.frame.q.val().steered;
        self.passage.next.stranded = self.shown_stranded.q.val();
        self.passage.next.stranding = self.working.q.val() && self.accepted.q.val().stranded;

        self.counts.next = self.nothing.val();
        if self.shown_fetch.q.val().first {
            self.counts.next.switch_rx_stranded = self.shown_stranded.q.val();
            self.counts.next.switch_rx_expired =
                self.expired.q.val() && !self.shown_stranded.q.val();
            self.counts.next.switch_rx_marked = self.delayed.q.val() && !self.dropped.val();
        }
    }
}
