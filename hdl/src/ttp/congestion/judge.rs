use ttpgen_spec::config::Config;
use ttpgen_spec::header::FRAMING_BYTES;
use ttpgen_spec::registers::TICK;

use super::entry::*;
use crate::build::constant;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::{Count, Feedback};

/// Half ticks by which two stamps of one time can differ.
const ROUNDING: usize = 2;
/// Full frames by which round trips differ with no queue: payloads are stored on the way, and
/// answers wait for the wire.
const SLACK_FRAMES: usize = 4;

/// The first half of a visit: every wide comparison. Combinational.
#[derive(Module, Default)]
pub struct Judge {
    pub tuning: Signal<In, Tuning>,
    pub feedback: Signal<In, Feedback>,
    /// Payloads under way before the visit.
    pub flight: Signal<In, Count>,
    pub trip: Signal<In, Delay>,
    pub course: Signal<In, Course>,
    pub signs: Signal<Out, Signs>,
    timed: Signal<Local, Bit>,
    comparable: Signal<Local, Bit>,
    window: Signal<Local, Count>,
    slack: Const<Delay>,
    cells: Const<Count>,
}

impl Judge {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        let bits = 8 * SLACK_FRAMES * (config.header_bytes() + config.max_payload + FRAMING_BYTES);
        let ticks = bits as f64 / config.line_rate_bps as f64 / TICK.as_secs_f64();
        Self {
            slack: constant(ROUNDING + (2.0 * ticks) as usize),
            cells: constant(sizes.cells),
            ..Self::default()
        }
    }
}

impl Logic for Judge {
    #[hdl_gen]
    fn update(&mut self) {
        self.signs.next.near = self.course.val().lowest < self.tuning.val().floor;
        self.signs.next.far = self.course.val().far && !self.signs.val().near;
        self.timed.next = self.feedback.val().echo.any();
        self.comparable.next = self.timed.val() && self.course.val().measured;
        self.signs.next.timed = self.timed.val();
        self.signs.next.record = self.timed.val()
            && (!self.course.val().measured || self.trip.val() < self.course.val().lowest);
        self.signs.next.queued = self.comparable.val() && self.trip.val() > self.course.val().clear;
        self.signs.next.late = self.comparable.val()
            && self.trip.val() > self.tuning.val().target
            && (!self.signs.val().far || self.trip.val() > self.course.val().far_target);
        self.signs.next.very_late = self.signs.val().late
            && self.trip.val() > self.tuning.val().ceiling
            && (!self.signs.val().far || (self.trip.val() >> 1) > self.course.val().lowest);
        self.signs.next.twice_target =
            self.timed.val() && (self.trip.val() >> 1) >= self.tuning.val().target;

        self.signs.next.lowest = self.trip.val();
        self.signs.next.clear = self.trip.val() + (self.trip.val() >> 4) + self.slack.val();
        self.signs.next.far_target = self.trip.val() + (self.trip.val() >> 2) + self.slack.val();

        comment!("A window that is not half used would prove nothing by growing.");
        self.window.next = self.course.val().window.get_bits::<15>(FRACTION_BITS);
        self.signs.next.wanting = self.feedback.val().backlogged
            && self.flight.val() >= (self.window.val() >> 1)
            && self.window.val() < self.cells.val();
        self.signs.next.round_ends =
            self.feedback.val().gain.any() && self.feedback.val().gain >= self.course.val().due;
        self.signs.next.can_shrink = (self.window.val() >> 1).any();
    }
}
