use ttpgen_spec::config::Config;
use ttpgen_spec::memory::STORE_BEATS;

use super::cutter::Cutter;
use super::intake::Intake;
use super::mapper::Mapper;
use super::walker::Walker;
use super::{Cover, Request, Respond};
use crate::build::several;
use crate::memory::axi::AxiId;
use crate::memory::initiator::ledger::{Book, Claim, Ledger, LedgerPort};
use crate::memory::types::*;

use crate::prelude::*;
use crate::stream::{Fifo, Sink, Skid, Source};

const HEADROOM: usize = 8;

/// The write channels of `s_axi_mem`: each store becomes a `Write` for every run of its strobes.
///
/// Stores wait here while the transport is busy, and so come to share packets. It takes one every
/// other cycle. Reset drops them.
#[derive(Module, Default)]
pub struct Stores<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub windows: Vec<Signal<In, Window>>,
    pub requests: Sink<Request>,
    pub writes: Sink<Chunk<W, K>>,
    pub answers: Source<AxiId>,
    pub response: Signal<Out, Bits<2>>,
    pub port: LedgerPort,
    /// The data of the records.
    pub beats: Source<Bits<W>>,
    intake: Intake,
    walker: Walker,
    store: Reg<Cover>,
    entrance: Skid<Chunk<W, K>>,
    cutter: Cutter<W, K>,
    data: Fifo<Bits<W>>,
    runs: Fifo<Cover>,
    has_room: Reg<Bit>,
    mapper: Mapper<AxiId>,
    ledger: Ledger<AxiId>,
    respond: Respond,
    no_claim: Const<Claim>,
}

impl<const W: usize, const K: usize> Stores<W, K> {
    pub fn new(config: &Config) -> Self {
        let all = Widths::default();
        let claims = Widths::from([("reads", 0), ("remote", 0), ("last", 0), ("landing", 0)]);
        Self {
            windows: several(config.memory_max_windows, |_| Signal::default()),
            intake: Intake::new(K),
            store: Reg::no_reset(),
            entrance: Skid::new(&all),
            cutter: Cutter::new(),
            data: Fifo::new(STORE_BEATS, HEADROOM, &all),
            runs: Fifo::new(STORE_BEATS, HEADROOM, &all),
            mapper: Mapper::new(Kind::Write, config.memory_max_windows, K),
            ledger: Ledger::new(Book::Stores, config.memory_outstanding, config, &claims),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Stores<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, store, has_room);
        clock!(
            self, clock, intake, walker, entrance, cutter, data, runs, mapper, ledger
        );
        Sink::<Request>::link(&mut self.requests, &mut self.intake.requests);
        self.walker.courses.data.next = self.intake.course.val();
        self.walker.courses.valid.next = self.intake.covers.valid.val();
        self.intake.covers.ready.next = self.walker.courses.ready.val();
        if self.walker.courses.ready.val() {
            self.store.d.next = self.intake.covers.data.val();
        }

        Sink::<Chunk<W, K>>::link(&mut self.writes, &mut self.entrance.sink);
        self.cutter.beats.data.next = self.entrance.source.data.val();
        self.cutter.beats.data.next.last = self.walker.last.val();
        self.cutter.beats.valid.next =
            self.entrance.source.valid.val() && self.walker.offsets.valid.val();
        self.entrance.source.ready.next =
            self.walker.offsets.valid.val() && self.cutter.beats.ready.val();
        self.walker.offsets.ready.next =
            self.entrance.source.valid.val() && self.cutter.beats.ready.val();
        self.cutter.store.next = self.store.q.val();
        self.cutter.store.next.first = self.walker.offsets.data.val();
        self.has_room.d.next = self.data.has_room.val() && self.runs.has_room.val();
        self.cutter.has_room.next = self.has_room.q.val();

        self.data.push.next = self.cutter.keep_beat.val();
        self.data.item.next = self.cutter.beat.val();
        self.data.commit.next = true;
        self.data.restart.next = false;
        Source::<Bits<W>>::link(&mut self.beats, &mut self.data.source);
        self.runs.push.next = self.cutter.keep_run.val();
        self.runs.item.next = self.cutter.run.val();
        self.runs.commit.next = true;
        self.runs.restart.next = false;

        for index in 0..self.windows.len() {
            self.mapper.windows[index].next = self.windows[index].val();
        }
        Source::<Cover>::join(&mut self.runs.source, &mut self.mapper.covers);
        self.mapper.item.next = self.runs.source.data.val().id;
        Source::<Parcel>::join(&mut self.mapper.parcels, &mut self.ledger.parcels);
        self.ledger.note.next = self.mapper.mapped_item.val();
        self.ledger.held.next = false;
        self.ledger.claim.next = self.no_claim.val();
        LedgerPort::link(&mut self.port, &mut self.ledger.port);
        Source::<AxiId>::link(&mut self.answers, &mut self.ledger.retired);
        self.respond.status.next = self.ledger.status.val();
        self.response.next = self.respond.response.val();
    }
}
