use super::lookout::Lookout;
use crate::build::{constant, optional};
use crate::prelude::*;
use crate::stream::{Sink, Source};
use crate::ttp::sizes::{SLOWEST_SCAN_CYCLES, Sizes};
use crate::ttp::types::*;

/// Picks the next request for the link table, and runs the timer scan in the cycles between.
///
/// Frames go first, since they cannot wait. The scan visits an entry every 4 cycles when the table
/// is free, and every 16 when it is not. Combinational from its inputs to `source`, but for what the
/// `Lookout` of an express core chooses.
#[derive(Module, Default)]
pub struct Dispatcher {
    pub clock: Signal<In, Domain>,
    /// Nothing may be sent yet.
    pub silent: Signal<In, Bit>,
    /// The queue behind the table has room.
    pub open: Signal<In, Bit>,
    pub frames: Sink<Key>,
    /// That frame has yet to end.
    pub previewing: Signal<In, Bit>,
    /// Only an express core heeds these.
    pub frame_forecast: Signal<In, Forecast>,
    pub append_forecast: Signal<In, Forecast>,
    pub commands: Sink<Command>,
    pub surveys: Sink<Survey>,
    pub turns: Sink<Turn>,
    pub appends: Sink<Append>,
    /// The VCs whose new piece may take a credit, and the one that does.
    pub may_skip: Signal<In, VcSet>,
    pub skips: Signal<Out, VcSet>,
    /// The scan is to visit this entry out of turn, and before all but frames and commands.
    pub hurry: Signal<In, Bit>,
    pub hurried_slot: Signal<In, Slot>,
    /// It is to take every free cycle for a round.
    pub alarm: Signal<In, Bit>,
    pub source: Source<Request>,
    lookout: Vec<Lookout>,
    scan_slot: Reg<Slot>,
    /// Cycles since the scan's last visit, up to 15.
    scan_age: Reg<Bits<4>>,
    scan_due: Reg<Bit>,
    scan_overdue: Reg<Bit>,
    hurrying: Reg<Bit>,
    urgent_slot: Reg<Slot>,
    /// The visits that are left of that round.
    sweep: Reg<Count>,
    links: Const<Count>,
    steered: Const<Bit>,
    moves: Signal<Local, Bit>,
    commanded: Signal<Local, Bit>,
    /// A scan could hold up a visit that is about to come, so it waits until it is overdue.
    makes_way: Signal<Local, Bit>,
    scans: Signal<Local, Bit>,
    blank: Const<Request>,
}

impl Dispatcher {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            lookout: optional(sizes.express, Lookout::new),
            scan_slot: Reg::default().narrow(sizes.slot_bits()),
            urgent_slot: Reg::no_reset().narrow(sizes.slot_bits()),
            sweep: Reg::default().narrow(sizes.slot_bits() + 1),
            links: constant(sizes.links),
            steered: Const::new(sizes.steered),
            ..Self::default()
        }
    }
}

impl Logic for Dispatcher {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, scan_slot, scan_age, scan_due, scan_overdue);
        dff_setup!(self, clock, hurrying, urgent_slot, sweep);
        self.moves.next = self.source.ready.val() && self.open.val();
        self.source.data.next = self.blank.val();

        comment!("The key is on the longest path, so it is chosen apart from the rest.");
        self.source.data.next.node = self.appends.data.val().node;
        self.source.data.next.vc = self.appends.data.val().vc;
        if self.frames.valid.val() {
            self.source.data.next.node = self.frames.data.val().node;
            self.source.data.next.vc = self.frames.data.val().vc;
        } else if self.commands.valid.val() {
            self.source.data.next.node = self.commands.data.val().node;
            self.source.data.next.vc = self.commands.data.val().vc;
        }

        self.commanded.next = self.commands.valid.val();
        self.makes_way.next = false;
        for only in 0..self.lookout.len() {
            clock!(self, clock, lookout[only]);
            self.lookout[only].frame.next = self.frame_forecast.val();
            self.lookout[only].append.next = self.append_forecast.val();
            self.lookout[only].command.next = self.commands.data.val();
            self.lookout[only].command_waits.next = self.commands.valid.val();
            self.commanded.next = self.lookout[only].commanded.val();
            self.lookout[only].command_taken.next =
                self.commanded.val() && self.moves.val() && !self.frames.valid.val();
            self.source.data.next.node = self.lookout[only].key.val().node;
            self.source.data.next.vc = self.lookout[only].key.val().vc;
            self.makes_way.next =
                self.frame_forecast.val().nearing || self.append_forecast.val().nearing;
        }

        self.source.data.next.cell = self.appends.data.val().cell;
        self.source.data.next.last_byte = self.appends.data.val().last_byte;
        self.source.data.next.more = self.appends.data.val().more;
        self.source.data.next.tied = self.appends.data.val().tied;
        self.source.data.next.spoiled = self.appends.data.val().spoiled;

        self.source.valid.next = self.open.val();

        self.source.data.next.slot = self.scan_slot.q.val();
        self.frames.ready.next = self.moves.val();
        self.commands.ready.next = false;
        self.turns.ready.next = false;
        self.appends.ready.next = false;
        self.surveys.ready.next = false;
        self.skips.next = 0.into();
        self.scans.next = false;
        if self.frames.valid.val() {
            self.source.data.next.cause = Cause::Frame;
            if self.previewing.val() {
                self.source.data.next.cause = Cause::Preview;
            }
            self.source.data.next.keyed = true;
        } else if self.commanded.val() {
            self.source.data.next.cause = self.commands.data.val().cause;
            self.source.data.next.keyed = self.commands.data.val().cause != Cause::Peek;
            self.source.data.next.slot = self.commands.data.val().slot;
            self.commands.ready.next = self.moves.val();
        } else if self.steered.val() && self.hurrying.q.val() {
            self.source.data.next.cause = Cause::Scan;
            self.source.data.next.slot = self.urgent_slot.q.val();
            self.hurrying.d.next = !self.moves.val();
        } else if self.surveys.valid.val() && !self.scan_overdue.q.val() {
            self.source.data.next.cause = Cause::Scan;
            self.source.data.next.slot = self.surveys.data.val().slot;
            self.source.data.next.condemned = self.surveys.data.val().condemned;
            self.source.data.next.surveyed = !self.surveys.data.val().condemned;
            self.surveys.ready.next = self.moves.val();
        } else if self.turns.valid.val() && !self.scan_overdue.q.val() {
            self.source.data.next.cause = Cause::Turn;
            self.source.data.next.credit = self.turns.data.val().credit;
            self.source.data.next.dequeued = self.turns.data.val().dequeued;
            self.source.data.next.slot = self.turns.data.val().slot;
            self.turns.ready.next = self.moves.val();
        } else if self.appends.valid.val() && !self.scan_overdue.q.val() && !self.silent.val() {
            self.source.data.next.cause = Cause::Append;
            self.source.data.next.keyed = true;
            self.source.data.next.trailing = self.appends.data.val().trailing;
            self.source.data.next.credit =
                self.may_skip.val() & (bits::<4>(1) << self.appends.data.val().vc);
            self.appends.ready.next = self.moves.val();
            if self.moves.val() {
                self.skips.next = self.source.data.val().credit;
            }
        } else {
            self.source.data.next.cause = Cause::Scan;
            self.source.valid.next = self.open.val() && self.scan_due.q.val();
            self.scans.next = self.moves.val() && self.scan_due.q.val();
        }

        if self.hurry.val() {
            self.hurrying.d.next = true;
            self.urgent_slot.d.next = self.hurried_slot.val();
        }
        if !self.scan_overdue.q.val() {
            self.scan_age.d.next = self.scan_age.q.val() + 1;
        }
        if self.scan_age.q.val().index() == SLOWEST_SCAN_CYCLES - 2 {
            self.scan_overdue.d.next = true;
        }
        if self.scan_age.q.val() >= 2 {
            self.scan_due.d.next = !self.makes_way.val() || self.scan_overdue.d.val();
        }
        if self.scans.val() {
            self.scan_slot.d.next = self.scan_slot.q.val() + 1;
            self.scan_age.d.next = 0.into();
            self.scan_due.d.next = false;
            self.scan_overdue.d.next = false;
        }
        if self.steered.val() && self.sweep.q.val().any() {
            self.scan_due.d.next = true;
            self.sweep.d.next = self.sweep.q.val() - (bits::<15>(0) + self.scans.val());
        }
        if self.alarm.val() {
            self.sweep.d.next = self.links.val();
        }
    }
}
