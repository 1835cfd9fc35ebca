use ttpgen_spec::config::Config;
use ttpgen_spec::memory::{PAGE_BITS, load_beats};

use super::intake::Intake;
use super::landing::Landing;
use super::mapper::Mapper;
use super::walker::Walker;
use super::{Course, Cover, Request, Respond};
use crate::build::{Shift, constant, several};
use crate::memory::axi::AxiId;
use crate::memory::initiator::ledger::{Book, Ledger, LedgerPort};
use crate::memory::local::WritePort;
use crate::memory::types::*;

use crate::prelude::*;
use crate::stream::{Sink, Skid, Source};

/// A beat's place in the landing memory, with a bit for the lap.
type Berth = Bits<12>;

/// What the read data channel carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Reply<const W: usize> {
    pub id: AxiId,
    pub data: Bits<W>,
    pub response: Bits<2>,
    pub last: Bit,
}

/// What it takes to answer a load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Note {
    id: AxiId,
    /// As in `Course`.
    offset: Offset,
    len: Bits<8>,
    narrow: Bits<6>,
    counting: Offset,
    /// Where the first beat of its page would be, and the berth after its last.
    origin: Berth,
    beyond: Berth,
}

/// The read channels of `s_axi_mem`: each load becomes one `Read`.
///
/// A load gets room for its data before it is sent, so no response ever waits for `replies`. It
/// takes one every other cycle. Reset drops them.
#[derive(Module, Default)]
pub struct Loads<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub windows: Vec<Signal<In, Window>>,
    pub requests: Sink<Request>,
    pub replies: Source<Reply<W>>,
    pub port: LedgerPort,
    pub writes: WritePort<W, K>,
    intake: Intake,
    mapper: Mapper<Course>,
    ledger: Ledger<Note>,
    /// The first berth that is free, and the first that is not.
    free: Reg<Berth>,
    taken: Reg<Berth>,
    /// A whole page would fit.
    roomy: Reg<Bit>,
    landing: Landing<W, K>,
    respond: Respond,
    walker: Walker,
    note: Reg<Note>,
    response: Reg<Bits<2>>,
    /// The beat that the landing memory shows.
    reply: Reg<Reply<W>>,
    fetched: Reg<Bit>,
    exit: Skid<Reply<W>>,
    origin: Signal<Local, Berth>,
    beyond: Signal<Local, Berth>,
    lane_bits: Const<Shift>,
    most_taken: Const<Berth>,
}

impl<const W: usize, const K: usize> Loads<W, K> {
    pub fn new(config: &Config) -> Self {
        let widths = Widths::from([
            ("landing", clog2(load_beats(K) * K)),
            ("last", PAGE_BITS),
            ("narrow", clog2(K)),
        ]);
        Self {
            windows: several(config.memory_max_windows, |_| Signal::default()),
            intake: Intake::new(K),
            mapper: Mapper::new(Kind::Read, config.memory_max_windows, K),
            ledger: Ledger::new(Book::Loads, config.memory_outstanding, config, &widths),
            landing: Landing::new(),
            note: Reg::no_reset(),
            reply: Reg::no_reset().fit(&Widths::from([("data", 0)])),
            exit: Skid::new(&Widths::default()),
            lane_bits: constant(clog2(K)),
            most_taken: constant(load_beats(K) - (1 << PAGE_BITS) / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Loads<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, free, taken, note, response, reply, fetched);
        clock!(
            self, clock, intake, mapper, ledger, roomy, landing, walker, exit
        );
        Sink::<Request>::link(&mut self.requests, &mut self.intake.requests);
        for index in 0..self.windows.len() {
            self.mapper.windows[index].next = self.windows[index].val();
        }
        Source::<Cover>::join(&mut self.intake.covers, &mut self.mapper.covers);
        self.mapper.item.next = self.intake.course.val();

        comment!(
            "The ledger takes a load in its second cycle on offer, when `roomy` is up to date."
        );
        self.roomy.d.next = self.free.q.val() - self.taken.q.val() <= self.most_taken.val();
        Source::<Parcel>::join(&mut self.mapper.parcels, &mut self.ledger.parcels);
        self.ledger.held.next = !self.roomy.q.val();
        self.ledger.claim.next.peer = 0.into();
        self.ledger.claim.next.reads = self.mapper.parcels.data.val().kind == Kind::Read;
        self.ledger.claim.next.remote = self.mapper.parcels.data.val().address.get_bits::<16>(0);
        self.ledger.claim.next.last = self.mapper.parcels.data.val().last.get_bits::<15>(0);
        self.ledger.claim.next.landing = (bit_cast::<48, 12>(self.free.q.val())
            << self.lane_bits.val())
            | bit_cast::<48, 6>(self.mapper.parcels.data.val().lane);
        self.ledger.note.next.id = self.mapper.cover.val().id;
        self.ledger.note.next.offset = self.mapper.mapped_item.val().offset;
        self.ledger.note.next.len = self.mapper.mapped_item.val().len;
        self.ledger.note.next.narrow = self.mapper.mapped_item.val().narrow;
        self.ledger.note.next.counting = self.mapper.mapped_item.val().counting;
        self.origin.next =
            self.free.q.val() - (self.mapper.cover.val().first >> self.lane_bits.val());
        self.beyond.next =
            self.origin.val() + (self.mapper.cover.val().top >> self.lane_bits.val()) + 1;
        if self.mapper.cover.val().invalid {
            self.beyond.next = self.free.q.val();
        }
        self.ledger.note.next.origin = self.origin.val();
        self.ledger.note.next.beyond = self.beyond.val();
        if self.ledger.parcels.ready.val() {
            self.free.d.next = self.beyond.val();
        }
        LedgerPort::link(&mut self.port, &mut self.ledger.port);
        WritePort::<W, K>::link(&mut self.writes, &mut self.landing.port);

        self.respond.status.next = self.ledger.status.val();
        self.walker.courses.valid.next = self.ledger.retired.valid.val();
        self.ledger.retired.ready.next = self.walker.courses.ready.val();
        self.walker.courses.data.next.offset = self.ledger.retired.data.val().offset;
        self.walker.courses.data.next.len = self.ledger.retired.data.val().len;
        self.walker.courses.data.next.narrow = self.ledger.retired.data.val().narrow;
        self.walker.courses.data.next.counting = self.ledger.retired.data.val().counting;
        if self.walker.courses.ready.val() {
            self.note.d.next = self.ledger.retired.data.val();
            self.response.d.next = self.respond.response.val();
        }

        self.walker.offsets.ready.next = !self.fetched.q.val() || self.exit.sink.ready.val();
        self.landing.read.next = self.walker.offsets.ready.val();
        self.landing.read_address.next = bit_cast::<20, 12>(
            self.note.q.val().origin + (self.walker.offsets.data.val() >> self.lane_bits.val()),
        );
        if self.walker.offsets.ready.val() {
            self.fetched.d.next = self.walker.offsets.valid.val();
            self.reply.d.next.id = self.note.q.val().id;
            self.reply.d.next.response = self.response.q.val();
            self.reply.d.next.last = self.walker.last.val();
            if self.walker.offsets.valid.val() && self.walker.last.val() {
                self.taken.d.next = self.note.q.val().beyond;
            }
        }
        self.exit.sink.valid.next = self.fetched.q.val();
        self.exit.sink.data.next = self.reply.q.val();
        if !self.reply.q.val().response.any() {
            self.exit.sink.data.next.data = self.landing.read_data.val();
        }
        Source::<Reply<W>>::link(&mut self.replies, &mut self.exit.source);
    }
}
