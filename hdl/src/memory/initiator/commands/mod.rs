//! RDMA: from commands to completions.

mod backlog;
mod examiner;
mod quarantine;
mod slicer;

use backlog::Backlog;
use examiner::{Examiner, Transfer};
use quarantine::Quarantine;
use slicer::Slicer;
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::OPEN_TRANSFERS;

use super::collector::Catch;
use super::ledger::{Book, Ledger, LedgerPort};
use crate::build::optional;
use crate::memory::format::{CommandsIn, Completion};
use crate::memory::lanes::peer_bits;
use crate::memory::local::{Fetcher, Reads};
use crate::memory::types::*;

use crate::prelude::*;
use crate::stream::{Gauge, Source, Stage};

/// More than the fetcher and the ledger can hold together.
const UNRETIRED: usize = 4 * OPEN_TRANSFERS;

/// What goes with a record, for its ledger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Errand {
    /// As in the command.
    pub id: Bits<16>,
    pub operation: Bits<8>,
    /// It is the command's last record.
    pub ends: Bit,
    /// Where its data comes from, or is to go.
    pub local: Place,
}

/// Carries commands out, as operations of at most 128 records, and completes them in order.
///
/// Reset drops the commands under way.
#[derive(Module, Default)]
pub struct Commands<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub commands: CommandsIn,
    pub completions: Source<Completion>,
    /// A load, and a store, has had its address taken, or its response.
    pub load_begins: Signal<In, Bit>,
    pub load_ends: Signal<In, Bit>,
    pub store_begins: Signal<In, Bit>,
    pub store_ends: Signal<In, Bit>,
    pub reads: Reads<W>,
    pub port: LedgerPort,
    /// The data of the records.
    pub beats: Source<Bits<W>>,
    pub result: Signal<In, Catch>,
    examiner: Examiner,
    loads: Backlog,
    stores: Backlog,
    slicer: Slicer,
    quarantine: Vec<Quarantine>,
    fetcher: Fetcher<W, Errand>,
    ledger: Ledger<Errand>,
    results: Ram<Number>,
    /// Operations and commands that the slicer has done with, and that have not retired.
    operations: Gauge,
    finished: Gauge,
    /// The oldest command's first failure.
    status: Reg<Status>,
    /// `results` shows the value of the operation that is retired.
    looked_up: Reg<Bit>,
    exit: Stage<Completion>,
    sliced: Signal<Local, Bit>,
    retires: Signal<Local, Bit>,
    outcome: Signal<Local, Status>,
    /// A striped transfer is about to complete with a failure.
    suspect: Signal<Local, Bit>,
    code: Signal<Local, Bits<3>>,
    blank: Const<Completion>,
    peer_bits: Const<Node>,
}

const ATOMIC: u64 = ttpgen_spec::memory::Operation::Atomic as u64;

impl<const W: usize, const K: usize> Commands<W, K> {
    pub fn new(config: &Config) -> Self {
        let parcels = Widths::from([
            ("tag", 0),
            ("life", 0),
            ("follows", 0),
            ("tied", 0),
            ("lane", clog2(K)),
        ]);
        let all = Widths::default();
        Self {
            examiner: Examiner::new(),
            loads: Backlog::new(),
            stores: Backlog::new(),
            slicer: Slicer::new(config),
            quarantine: optional(config.is_multiport(), || Quarantine::new(config)),
            peer_bits: peer_bits(config.is_multiport()),
            fetcher: Fetcher::new(Status::LocalFault, &parcels),
            ledger: Ledger::new(Book::Commands, OPEN_TRANSFERS, config, &all),
            results: Ram::new(OPEN_TRANSFERS).block(),
            operations: Gauge::new(UNRETIRED),
            finished: Gauge::new(UNRETIRED),
            exit: Stage::new(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Commands<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, status);
        clock!(
            self, clock, examiner, loads, stores, slicer, fetcher, ledger
        );
        clock!(self, clock, results, operations, finished, looked_up, exit);
        CommandsIn::link(&mut self.commands, &mut self.examiner.commands);
        self.loads.begins.next = self.load_begins.val();
        self.loads.ends.next = self.load_ends.val();
        self.loads.mark.next = self.commands.tvalid.val() && self.commands.tready.val();
        self.stores.begins.next = self.store_begins.val();
        self.stores.ends.next = self.store_ends.val();
        self.stores.mark.next = self.loads.mark.val();
        self.examiner.settled.next =
            self.loads.cleared.val() && self.stores.cleared.val() && self.operations.empty.val();
        Source::<Transfer>::join(&mut self.examiner.transfers, &mut self.slicer.transfers);
        self.slicer.drained.next = self.operations.empty.val();
        self.slicer.failing.next = self.finished.empty.val() && self.status.q.val() != Status::Done;

        Source::<Parcel>::join(&mut self.slicer.parcels, &mut self.fetcher.parcels);
        self.fetcher.item.next = self.slicer.errand.val();
        self.fetcher.fetches.next = self.slicer.parcels.data.val().laden;
        self.fetcher.extent.next.address = self.slicer.errand.val().local;
        self.fetcher.extent.next.last = self.slicer.parcels.data.val().last.get_bits::<10>(0);
        self.fetcher.extent.next.mark = false;
        Reads::<W>::link(&mut self.reads, &mut self.fetcher.reads);
        self.beats.data.next = self.fetcher.beats.data.val().data;
        self.beats.valid.next = self.fetcher.beats.valid.val();
        self.fetcher.beats.ready.next = self.beats.ready.val();
        self.sliced.next = self.slicer.parcels.valid.val() && self.slicer.parcels.ready.val();
        self.operations.up.next = self.sliced.val() && !self.slicer.parcels.data.val().more;
        self.finished.up.next = self.sliced.val() && self.slicer.errand.val().ends;

        Source::<Parcel>::join(&mut self.fetcher.ripe, &mut self.ledger.parcels);
        self.ledger.parcels.data.next.laden =
            self.fetcher.ripe.data.val().laden && self.fetcher.ripe.data.val().kind != Kind::Answer;
        self.ledger.held.next = false;
        self.ledger.note.next = self.fetcher.ripe_item.val();
        self.ledger.note.next.local = 0.into();
        self.ledger.claim.next.peer = 0.into();
        self.ledger.claim.next.reads = self.fetcher.ripe.data.val().kind == Kind::Read;
        self.ledger.claim.next.remote = self.fetcher.ripe.data.val().address.get_bits::<16>(0);
        self.ledger.claim.next.last = self.fetcher.ripe.data.val().last.get_bits::<15>(0);
        self.ledger.claim.next.landing = self.fetcher.ripe_item.val().local;
        LedgerPort::link(&mut self.port, &mut self.ledger.port);

        self.results.write.next = self.result.val().valid;
        self.results.write_address.next = bit_cast::<20, 11>(self.result.val().index);
        self.results.write_data.next = self.result.val().value;
        self.results.read.next = true;
        self.results.read_address.next = bit_cast::<20, 11>(self.ledger.index.val());
        self.retires.next = self.looked_up.q.val() && self.exit.sink.ready.val();
        self.looked_up.d.next = self.ledger.retired.valid.val() && !self.retires.val();
        self.ledger.retired.ready.next = self.retires.val();
        self.operations.down.next = self.retires.val();
        self.exit.sink.valid.next = self.retires.val() && self.ledger.retired.data.val().ends;
        self.finished.down.next = self.exit.sink.valid.val();
        self.outcome.next = self.status.q.val();
        if self.status.q.val() == Status::Done {
            self.outcome.next = self.ledger.status.val();
        }
        if self.finished.down.val() {
            self.status.d.next = Status::Done;
        } else if self.retires.val() {
            self.status.d.next = self.outcome.val();
        }

        self.slicer.calm.next = true;
        self.suspect.next = self.slicer.striping.val()
            && self.ledger.retired.valid.val()
            && self.ledger.retired.data.val().ends
            && self.outcome.val() != Status::Done;
        for only in 0..self.quarantine.len() {
            clock!(self, clock, quarantine[only]);
            comment!("An overdue operation retires before its link is seen to die.");
            self.quarantine[only].died.next = (self.port.sighting.val().valid
                && self.port.sighting.val().died)
                || (self.ledger.port.overdue.valid.val() && self.port.overdue.ready.val());
            self.quarantine[only].awaited.next = self.suspect.val() || self.slicer.poised.val();
            self.slicer.calm.next = self.quarantine[only].calm.val();
            if self.suspect.val() && !self.quarantine[only].calm.val() {
                self.looked_up.d.next = false;
            }
        }

        self.code.next = self.outcome.val().into();
        self.exit.sink.data.next = self.blank.val();
        self.exit.sink.data.next.operation = self.ledger.retired.data.val().operation;
        self.exit.sink.data.next.status = bit_cast::<8, 3>(self.code.val());
        self.exit.sink.data.next.node = self.ledger.node.val() & self.peer_bits.val();
        self.exit.sink.data.next.id = self.ledger.retired.data.val().id;
        if self.ledger.retired.data.val().operation == ATOMIC && self.outcome.val() == Status::Done
        {
            self.exit.sink.data.next.value = self.results.read_data.val();
        }
        Source::<Completion>::link(&mut self.completions, &mut self.exit.source);
    }
}
