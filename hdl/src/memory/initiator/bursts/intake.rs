use super::{Course, Cover, Request};
use crate::build::constant;
use crate::memory::axi::{FIXED, INCR, WRAP};
use crate::prelude::*;
use crate::stream::{Sink, Source, Stage};

/// Takes bursts from an address channel, and works out what each covers.
///
/// Latency 2; a burst every other cycle. Reset empties it.
#[derive(Module, Default)]
pub struct Intake {
    pub clock: Signal<In, Domain>,
    pub requests: Sink<Request>,
    pub covers: Source<Cover>,
    /// Goes with `covers`.
    pub course: Signal<Out, Course>,
    taken: Stage<Request>,
    exit: Stage<Cover>,
    exit_course: Reg<Course>,
    request: Signal<Local, Request>,
    offset: Signal<Local, Bits<16>>,
    /// A beat's bytes and all beats' bytes, less one.
    narrow: Signal<Local, Bits<16>>,
    whole: Signal<Local, Bits<16>>,
    /// The last byte of an INCR burst, from the start of its page.
    reach: Signal<Local, Bits<16>>,
    counting: Signal<Local, Bits<12>>,
    broken: Signal<Local, Bit>,
    widest: Const<Bits<3>>,
}

impl Intake {
    pub fn new(beat_bytes: usize) -> Self {
        Self {
            taken: Stage::new(),
            exit: Stage::new(),
            exit_course: Reg::no_reset().fit(&Widths::from([("narrow", clog2(beat_bytes))])),
            widest: constant(clog2(beat_bytes)),
            ..Self::default()
        }
    }
}

impl Logic for Intake {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, exit_course);
        clock!(self, clock, taken, exit);
        Sink::<Request>::link(&mut self.requests, &mut self.taken.sink);
        self.exit.sink.valid.next = self.taken.source.valid.val();
        self.taken.source.ready.next = self.exit.sink.ready.val();
        Source::<Cover>::link(&mut self.covers, &mut self.exit.source);
        self.course.next = self.exit_course.q.val();

        self.request.next = self.taken.source.data.val();
        self.offset.next = self.request.val().address.get_bits::<16>(0) & 0xFFF;
        self.narrow.next = !(bits::<16>(0xFFFF) << self.request.val().size);
        self.whole.next = (bit_cast::<16, 8>(self.request.val().len) << self.request.val().size)
            | self.narrow.val();
        self.reach.next = (self.offset.val() & !self.narrow.val()) + self.whole.val();
        self.exit.sink.data.next.id = self.request.val().id;
        self.exit.sink.data.next.page = self.request.val().address.get_bits::<36>(12);
        self.exit.sink.data.next.first = self.offset.val().get_bits::<12>(0);
        self.exit.sink.data.next.empty = false;
        self.exit.sink.data.next.more = false;
        if self.request.val().burst == INCR {
            self.exit.sink.data.next.top = self.reach.val().get_bits::<12>(0);
            self.broken.next = (self.reach.val() >> 12).any();
            self.counting.next = 0xFFF.into();
        } else if self.request.val().burst == WRAP {
            self.exit.sink.data.next.first =
                (self.offset.val() & !self.whole.val()).get_bits::<12>(0);
            self.exit.sink.data.next.top = (self.offset.val() | self.whole.val()).get_bits::<12>(0);
            self.broken.next = (self.offset.val() & self.narrow.val()).any()
                || !((self.request.val().len | 2) == 3 || (self.request.val().len | 8) == 15);
            self.counting.next = self.whole.val().get_bits::<12>(0);
        } else {
            self.exit.sink.data.next.top =
                (self.offset.val() | self.narrow.val()).get_bits::<12>(0);
            self.broken.next =
                self.request.val().burst != FIXED || (self.request.val().len >> 4).any();
            self.counting.next = 0.into();
        }
        self.exit.sink.data.next.invalid =
            self.broken.val() || self.request.val().size > self.widest.val();
        if self.exit.loads.val() {
            self.exit_course.d.next.offset = self.offset.val().get_bits::<12>(0);
            self.exit_course.d.next.len = self.request.val().len;
            self.exit_course.d.next.narrow = self.narrow.val().get_bits::<6>(0);
            self.exit_course.d.next.counting = self.counting.val();
        }
    }
}
