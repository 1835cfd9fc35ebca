use super::ledger::{Claim, Index, Query, Serial, Verdict};
use super::{BOOKS, COMMANDS, LOADS};
use crate::build::several;
use crate::memory::local::{Depositor, Writes};
use crate::memory::types::*;
use crate::memory::wire::{Grain, Span};
use crate::prelude::*;
use crate::stream::{Sink, Source, Stage};

/// The last status that a target may give.
const LAST_REMOTE: u64 = ttpgen_spec::memory::Status::RemoteFault as u64;

/// What is known of a response so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Finding {
    /// Its operation is outstanding.
    found: Bit,
    /// Its place in what was asked for.
    offset: Bits<16>,
    /// It starts where its read does, and where the peer's last piece ended.
    opens: Bit,
    goes_on: Bit,
    status: Status,
    landing: Place,
}

/// A peer's last response to a ledger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Progress {
    serial: Serial,
    more: Bit,
    /// Where the next piece must start.
    address: Bits<16>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Response {
    book: Bits<2>,
    index: Index,
    found: Bit,
    more: Bit,
    status: Status,
}

/// An atomic's result. It cannot wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Catch {
    pub valid: Bit,
    pub index: Index,
    pub value: Number,
}

/// Matches responses with their operations, and writes their data where those wanted it.
///
/// It waits for nothing but local memory. Latency 8 without data; a response every other cycle.
/// Reset drops those under way.
#[derive(Module, Default)]
pub struct Collector<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub parcels: Sink<Parcel>,
    pub spans: Sink<Span<W>>,
    /// For each ledger, as in `LedgerPort`.
    pub query: Vec<Signal<Out, Query>>,
    pub found: Vec<Signal<In, Bit>>,
    pub claimed: Vec<Signal<In, Claim>>,
    pub owing: Vec<Signal<In, Bits<PEERS>>>,
    pub verdict: Vec<Signal<Out, Verdict>>,
    pub result: Signal<Out, Catch>,
    /// An extent's `mark` says that it is the first of its operation.
    pub writes: Writes<W, K>,
    /// Those writes are for loads.
    pub for_loads: Signal<Out, Bit>,
    pub stray: Signal<Out, Bit>,
    asked: Stage<Parcel>,
    matched: Stage<Parcel>,
    was_found: Reg<Bit>,
    claim: Reg<Claim>,
    placed: Stage<Parcel>,
    placed_claim: Reg<Claim>,
    placing: Reg<Finding>,
    judged: Stage<Parcel>,
    judgement: Reg<Finding>,
    /// A row for each ledger and peer, and whether it has been written since the peer last owed nothing.
    progress: AsyncRam<Progress>,
    heard: Reg<Bits<64>>,
    /// The row of the response that is judged. Here `serial` is how far the row's is ahead of its own.
    row: Reg<Bits<6>>,
    has_previous: Reg<Bit>,
    previous: Reg<Progress>,
    continues: Signal<Local, Bit>,
    awaited: Signal<Local, Bit>,
    kept: Signal<Local, Bits<64>>,
    depositor: Depositor<W, K, Response>,
    resting: Reg<Bit>,
    /// The response that is being placed, judged and landed.
    arriving: Signal<Local, Parcel>,
    pending: Signal<Local, Parcel>,
    leaving: Signal<Local, Parcel>,
    reach: Signal<Local, Bits<17>>,
    response: Signal<Local, Response>,
    status: Signal<Local, Status>,
}

impl<const W: usize, const K: usize> Collector<W, K> {
    pub fn new() -> Self {
        Self {
            query: several(BOOKS, |_| Signal::default()),
            found: several(BOOKS, |_| Signal::default()),
            claimed: several(BOOKS, |_| Signal::default()),
            owing: several(BOOKS, |_| Signal::default()),
            verdict: several(BOOKS, |_| Signal::default()),
            asked: Stage::new(),
            matched: Stage::new(),
            claim: Reg::no_reset(),
            placed: Stage::new(),
            placed_claim: Reg::no_reset(),
            placing: Reg::no_reset(),
            judged: Stage::new(),
            judgement: Reg::no_reset(),
            progress: AsyncRam::new(BOOKS * PEERS),
            heard: Reg::default().narrow(BOOKS * PEERS),
            previous: Reg::no_reset(),
            depositor: Depositor::new(Grain::Bytes),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Collector<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            was_found,
            claim,
            placed_claim,
            placing,
            judgement
        );
        clock!(
            self, clock, asked, matched, placed, judged, progress, depositor, resting
        );
        dff_setup!(self, clock, heard, row, has_previous, previous);
        Sink::<Parcel>::link(&mut self.parcels, &mut self.asked.sink);
        Source::<Parcel>::join(&mut self.asked.source, &mut self.matched.sink);
        Source::<Parcel>::join(&mut self.matched.source, &mut self.placed.sink);
        Source::<Parcel>::join(&mut self.placed.source, &mut self.judged.sink);

        comment!("Ask its ledger.");
        if self.matched.loads.val() {
            self.was_found.d.next = false;
        }
        for book in 0..BOOKS {
            self.query[book].next.valid =
                self.asked.loads.val() && (self.parcels.data.val().tag >> 28).index() == book;
            self.query[book].next.node = self.parcels.data.val().node;
            self.query[book].next.life = self.parcels.data.val().key.get_bits::<16>(0);
            self.query[book].next.serial = self.parcels.data.val().tag.get_bits::<28>(0);
            if self.matched.loads.val() && (self.asked.source.data.val().tag >> 28).index() == book
            {
                self.was_found.d.next = self.found[book].val();
                self.claim.d.next = self.claimed[book].val();
            }
        }

        comment!("Find its place. Pieces can go missing with a link that was never seen here.");
        self.arriving.next = self.matched.source.data.val();
        self.progress.read_address.next = bit_cast::<20, 4>(self.claim.q.val().peer)
            | (bit_cast::<20, 2>(self.arriving.val().tag.get_bits::<2>(28)) << 4);
        if self.placed.loads.val() {
            self.placed_claim.d.next = self.claim.q.val();
            self.placing.d.next.found = self.was_found.q.val();
            self.placing.d.next.offset =
                self.arriving.val().address.get_bits::<16>(0) - self.claim.q.val().remote;
            self.placing.d.next.opens =
                self.arriving.val().address.get_bits::<16>(0) == self.claim.q.val().remote;
            self.placing.d.next.goes_on = self.progress.read_data.val().address
                == self.arriving.val().address.get_bits::<16>(0)
                && !self.arriving.val().address.get_bits::<3>(0).any();
            self.row.d.next = self.progress.read_address.val().get_bits::<6>(0);
            self.has_previous.d.next = self
                .heard
                .q
                .val()
                .get_bit(self.progress.read_address.val().get_bits::<6>(0).index());
            self.previous.d.next = self.progress.read_data.val();
            self.previous.d.next.serial =
                self.progress.read_data.val().serial - self.arriving.val().tag.get_bits::<28>(0);
        }

        comment!("Judge it.");
        self.pending.next = self.placed.source.data.val();
        self.reach.next = bit_cast::<17, 16>(self.placing.q.val().offset)
            + bit_cast::<17, 16>(self.pending.val().last);
        self.continues.next = self.has_previous.q.val()
            && self.previous.q.val().more
            && !self.previous.q.val().serial.any();
        comment!("A peer answers in order, so a response at or before its last is a repeat.");
        self.awaited.next = self.placing.q.val().found
            && (self.continues.val()
                || !self.has_previous.q.val()
                || (self.previous.q.val().serial >> 11).any());
        if self.judged.loads.val() {
            self.judgement.d.next = self.placing.q.val();
            self.judgement.d.next.found = self.awaited.val();
            self.judgement.d.next.landing =
                self.placed_claim.q.val().landing + bit_cast::<48, 16>(self.placing.q.val().offset);
            self.judgement.d.next.status = Status::Malformed;
            if self.pending.val().kind == Kind::Answer {
                if self.pending.val().detail <= LAST_REMOTE
                    && (self.pending.val().detail.any() || !self.placed_claim.q.val().reads)
                {
                    self.judgement.d.next.status =
                        self.pending.val().detail.get_bits::<3>(0).into();
                }
            } else if self.pending.val().kind == Kind::Data && self.placed_claim.q.val().reads {
                if !(self.placing.q.val().opens
                    || (self.placing.q.val().goes_on && self.continues.val()))
                {
                    self.judgement.d.next.status = Status::Unknown;
                } else if self.reach.val() == bit_cast::<17, 15>(self.placed_claim.q.val().last)
                    || (self.pending.val().more
                        && self.reach.val() < bit_cast::<17, 15>(self.placed_claim.q.val().last))
                {
                    self.judgement.d.next.status = Status::Done;
                }
            }
        }
        self.progress.write.next = self.judged.loads.val() && self.awaited.val();
        self.progress.write_address.next = bit_cast::<20, 6>(self.row.q.val());
        self.kept.next = 0.into();
        for book in 0..BOOKS {
            self.kept.next = self.kept.val()
                | (bit_cast::<64, PEERS>(self.owing[book].val()) << (book * PEERS) as u64);
        }
        self.heard.d.next = self.heard.q.val() & self.kept.val();
        if self.progress.write.val() {
            self.heard.d.next =
                (self.heard.q.val() | (bits::<64>(1) << self.row.q.val())) & self.kept.val();
        }
        self.progress.write_data.next.serial = self.pending.val().tag.get_bits::<28>(0);
        self.progress.write_data.next.more = self.pending.val().more;
        self.progress.write_data.next.address =
            self.pending.val().address.get_bits::<16>(0) + self.pending.val().last + 1;

        comment!("Land its data.");
        self.leaving.next = self.judged.source.data.val();
        self.depositor.jobs.valid.next = self.judged.source.valid.val();
        self.judged.source.ready.next = self.depositor.jobs.ready.val();
        self.depositor.jobs.data.next.laden = self.leaving.val().laden;
        self.depositor.jobs.data.next.writes = self.leaving.val().laden
            && self.judgement.q.val().found
            && self.judgement.q.val().status == Status::Done;
        self.depositor.jobs.data.next.route =
            bit_cast::<6, 2>(self.leaving.val().tag.get_bits::<2>(28));
        self.depositor.jobs.data.next.address = self.judgement.q.val().landing;
        self.depositor.jobs.data.next.last = self.leaving.val().last.get_bits::<10>(0);
        self.depositor.jobs.data.next.mark = !self.judgement.q.val().offset.any();
        self.depositor.item.next.book = self.leaving.val().tag.get_bits::<2>(28);
        self.depositor.item.next.index = self.leaving.val().tag.get_bits::<11>(0);
        self.depositor.item.next.found = self.judgement.q.val().found;
        self.depositor.item.next.more = self.leaving.val().more;
        self.depositor.item.next.status = self.judgement.q.val().status;
        Sink::<Span<W>>::link(&mut self.spans, &mut self.depositor.spans);
        Writes::<W, K>::link(&mut self.writes, &mut self.depositor.writes);
        self.for_loads.next = self.depositor.route.val().index() == LOADS;
        self.result.next.valid = self.judged.source.valid.val()
            && self.judgement.q.val().found
            && (self.leaving.val().tag >> 28).index() == COMMANDS;
        self.result.next.index = self.leaving.val().tag.get_bits::<11>(0);
        self.result.next.value = self.leaving.val().operand;

        comment!("Tell the ledger, which needs every other cycle to clear new operations.");
        self.depositor.finished.ready.next = !self.resting.q.val();
        self.resting.d.next = self.depositor.finished.valid.val() && !self.resting.q.val();
        self.response.next = self.depositor.finished.data.val();
        self.stray.next = self.resting.d.val() && !self.response.val().found;
        self.status.next = self.response.val().status;
        if self.depositor.result.val().cut {
            self.status.next = Status::Malformed;
        } else if self.depositor.result.val().fault {
            self.status.next = Status::LocalFault;
        }
        for book in 0..BOOKS {
            self.verdict[book].next.valid =
                self.resting.d.val() && self.response.val().book.index() == book;
            self.verdict[book].next.index = self.response.val().index;
            self.verdict[book].next.fails =
                self.response.val().found && self.status.val() != Status::Done;
            self.verdict[book].next.status = self.status.val();
            self.verdict[book].next.ends = self.response.val().found && !self.response.val().more;
        }
    }
}
