use super::entry::Timer;
use crate::prelude::*;
use crate::ttp::types::Time;

/// Fills in the times that a visit has asked for. Combinational.
///
/// Most of the state table decides that, and 47 bits depend on it, so a small table does it a cycle later.
#[derive(Module, Default)]
pub struct TimeStamp {
    pub now: Signal<In, Time>,
    pub timer: Signal<In, Timer>,
    pub stamped: Signal<Out, Timer>,
}

impl Logic for TimeStamp {
    #[hdl_gen]
    fn update(&mut self) {
        self.stamped.next = self.timer.val();
        self.stamped.next.just_armed = false;
        self.stamped.next.just_heard = false;
        if self.timer.val().just_armed {
            self.stamped.next.armed_at = self.now.val().get_bits::<20>(0);
        }
        if self.timer.val().just_heard {
            self.stamped.next.heard_at = self.now.val();
        }
    }
}
