//! Congestion control: a window for each link. `docs/reference/congestion.md` has the rules.

mod adjust;
mod entry;
mod judge;
mod page;
mod stopwatch;

use ttpgen_spec::config::Config;

use super::links::column::Column;
use super::sizes::Sizes;
use super::types::*;
use crate::build::boxed;
use crate::bus::{Bus, Value};
use crate::prelude::*;
use adjust::Adjust;
use entry::{Allowance, Course, Signs};
use judge::Judge;
use page::CongestionPage;
use stopwatch::Stopwatch;

/// Says how many payloads each link may have under way.
///
/// A visit reads the link's state, judges in the next cycle and adjusts in the third. A read in
/// that cycle already gives the new window. An entry needs no reset, but is junk until it is `fresh`.
#[derive(Module, Default)]
pub struct Governor {
    pub clock: Signal<In, Domain>,
    pub now: Signal<In, Time>,
    pub bus: Signal<In, Bus>,
    /// Follows the address by a cycle, and is 0 for other pages.
    pub read_data: Signal<Out, Value>,
    pub read_slot: Signal<In, Slot>,
    /// The window of the link that `read_slot` named in the last cycle.
    pub window: Signal<Out, Count>,
    /// Each visit, three cycles after its `read_slot`. Two for one link are two cycles apart or more.
    pub feedback: Signal<In, Feedback>,
    /// The stamp for a frame that starts now.
    pub stamp: Signal<Out, Stamp>,
    page: CongestionPage,
    stopwatch: Stopwatch,
    judge: Judge,
    adjust: Adjust,
    courses: Column<Course>,
    /// The windows again, since the table and the feedback each need a read port.
    allowances: Column<Allowance>,
    judged: Reg<Feedback>,
    flight: Reg<Count>,
    adjusted: Reg<Feedback>,
    signs: Reg<Signs>,
    written: Reg<Feedback>,
}

impl Governor {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            page: CongestionPage::new(config, sizes),
            stopwatch: Stopwatch::new(config),
            judge: Judge::new(config, sizes),
            courses: Column::new(sizes),
            allowances: Column::new(sizes),
            judged: sizes.stage(),
            flight: Reg::no_reset().narrow(sizes.count_bits()),
            adjusted: sizes.stage(),
            signs: sizes.stage(),
            written: sizes.stage(),
            ..Self::default()
        }
    }
}

/// The governor without a core, for its tests.
pub fn governor(config: &Config) -> Box<dyn Block> {
    boxed(|| Governor::new(config, &Sizes::new(config)))
}

impl Logic for Governor {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, page, stopwatch, courses, allowances);
        dff_setup!(self, clock, judged, flight, adjusted, signs, written);
        self.page.bus.next = self.bus.val();
        self.read_data.next = self.page.read_data.val();
        self.stopwatch.now.next = self.now.val();
        self.stamp.next = self.stopwatch.stamp.val();

        comment!("Read.");
        self.judged.d.next = self.feedback.val();
        self.flight.d.next = self.feedback.val().cursor + self.feedback.val().gain;
        self.stopwatch.echo.next = self.feedback.val().echo;
        self.courses.access.next.read_slot = self.feedback.val().slot;
        self.courses.access.next.stored = !self.feedback.val().fresh && !self.feedback.val().begins;
        self.courses.access.next.forwarded = !self.feedback.val().fresh
            && !self.feedback.val().begins
            && self.adjusted.q.val().valid
            && self.adjusted.q.val().slot == self.feedback.val().slot;

        comment!("Judge.");
        self.judge.tuning.next = self.page.tuning.val();
        self.judge.feedback.next = self.judged.q.val();
        self.judge.flight.next = self.flight.q.val();
        self.judge.trip.next = self.stopwatch.trip.val();
        self.judge.course.next = self.courses.fetched.val();
        self.signs.d.next = self.judge.signs.val();
        self.adjusted.d.next = self.judged.q.val();

        comment!("Adjust.");
        self.adjust.first_window.next = self.page.tuning.val().first_window;
        self.adjust.feedback.next = self.adjusted.q.val();
        self.adjust.signs.next = self.signs.q.val();
        self.adjust.old.next = self.courses.held.val();
        self.courses.updated.next = self.adjust.updated.val();
        self.courses.access.next.write = self.adjusted.q.val().valid;
        self.courses.access.next.write_slot = self.adjusted.q.val().slot;
        self.allowances.updated.next = self.adjust.allowance.val();
        self.allowances.access.next.write = self.adjusted.q.val().valid;
        self.allowances.access.next.write_slot = self.adjusted.q.val().slot;
        self.written.d.next = self.adjusted.q.val();
        self.page.visited.next = self.written.q.val().valid;
        self.page.slot.next = self.written.q.val().slot;
        self.page.course.next = self.courses.written.val();

        comment!("The table's own read.");
        self.allowances.access.next.read_slot = self.read_slot.val();
        self.allowances.access.next.forwarded =
            self.adjusted.q.val().valid && self.adjusted.q.val().slot == self.read_slot.val();
        self.allowances.access.next.stored = true;
        self.window.next = self.page.tuning.val().fixed_window;
        if self.page.tuning.val().adaptive {
            self.window.next = self.allowances.fetched.val().window;
        }
    }
}
