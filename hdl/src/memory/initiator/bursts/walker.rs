use super::Course;
use crate::memory::types::Offset;
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// Gives the address of each beat of a burst.
///
/// Latency 1. It rests for a cycle between bursts. Reset forgets the burst under way.
#[derive(Module, Default)]
pub struct Walker {
    pub clock: Signal<In, Domain>,
    pub courses: Sink<Course>,
    pub offsets: Source<Offset>,
    /// That beat is the burst's last.
    pub last: Signal<Out, Bit>,
    course: Reg<Course>,
    busy: Reg<Bit>,
    ending: Reg<Bit>,
}

impl Logic for Walker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, course, busy, ending);
        self.courses.ready.next = !self.busy.q.val();
        self.offsets.valid.next = self.busy.q.val();
        self.offsets.data.next = self.course.q.val().offset;
        self.last.next = self.ending.q.val();
        if !self.busy.q.val() {
            self.busy.d.next = self.courses.valid.val();
            self.course.d.next = self.courses.data.val();
            self.ending.d.next = !self.courses.data.val().len.any();
        } else if self.offsets.ready.val() {
            self.busy.d.next = !self.ending.q.val();
            self.course.d.next.len = self.course.q.val().len - 1;
            self.ending.d.next = self.course.q.val().len == 1;
            self.course.d.next.offset = (self.course.q.val().offset
                & !self.course.q.val().counting)
                | (((self.course.q.val().offset | bit_cast::<12, 6>(self.course.q.val().narrow))
                    + 1)
                    & self.course.q.val().counting);
        }
    }
}
