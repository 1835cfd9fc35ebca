use ttpgen_spec::config::Config;

use crate::build::constant;
use crate::prelude::*;

/// Tells when the frames of links that have died are all gone. Until then, a request on one lane
/// that was given up could still pass a later one on another.
///
/// No wait is longer than the configuration's `max_frame_age`: a death during it counts for the
/// next. Latency 2. Reset ends it, as the core is then silent for as long.
#[derive(Module, Default)]
pub struct Quarantine {
    pub clock: Signal<In, Domain>,
    pub died: Signal<In, Bit>,
    /// Something waits for `calm`, on account of earlier deaths only.
    pub awaited: Signal<In, Bit>,
    pub calm: Signal<Out, Bit>,
    pending: Reg<Bit>,
    /// It counts down, and the top bit says that the time is not over.
    left: Reg<Bits<40>>,
    start: Const<Bits<40>>,
    _top: usize,
}

impl Quarantine {
    pub fn new(config: &Config) -> Self {
        let cycles = (config.max_frame_age.as_secs_f64() * config.clock_hz as f64) as usize;
        let top = clog2(cycles + 1);
        Self {
            left: Reg::default().narrow(top + 1),
            start: constant(1 << top | cycles),
            _top: top,
            ..Self::default()
        }
    }
}

impl Logic for Quarantine {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, pending, left);
        self.calm.next = !self.left.q.val().get_bit(self._top);
        if self.pending.q.val() && !self.awaited.val() {
            self.pending.d.next = false;
            self.left.d.next = self.start.val();
        } else if !self.calm.val() {
            self.left.d.next = self.left.q.val() - 1;
        }
        if self.died.val() {
            self.pending.d.next = true;
        }
    }
}
