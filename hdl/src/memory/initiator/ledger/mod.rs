//! What an initiator has outstanding.

mod retirer;
mod roster;
mod tagger;

use retirer::Retirer;
use roster::Roster;

use tagger::Tagger;
use ttpgen_spec::config::Config;

use crate::memory::lanes::Placer;
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{Gauge, Sink, Source};
use crate::ttp::types::Sighting;

/// An operation's number in its ledger, and its place there.
pub type Serial = Bits<28>;
pub type Index = Bits<11>;

/// More responses than the collector can hold.
const RESPONSES: usize = 64;

/// The ledgers, by the number in their tags.
#[derive(Clone, Copy)]
pub enum Book {
    Loads,
    Stores,
    Commands,
}

impl Book {
    /// Its operations may be on any lane.
    fn is_striped(self, config: &Config) -> bool {
        matches!(self, Self::Commands) && config.is_multiport()
    }
}

/// What the responses to an operation may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Claim {
    pub peer: Peer,
    /// They bring the bytes from `remote` to `last` after it, for `landing`.
    pub reads: Bit,
    pub remote: Bits<16>,
    pub last: Bits<15>,
    pub landing: Place,
}

/// Where an operation went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Entry {
    pub node: Node,
    /// Its last record was not sent, so no answer will end it.
    pub unsent: Bit,
    /// Why some of it was not sent, or `Done`.
    pub status: Status,
}

/// Asks whether a response is awaited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Query {
    pub valid: Bit,
    pub node: Node,
    pub life: Life,
    pub serial: Serial,
}

/// The end of a response that was asked about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Verdict {
    pub valid: Bit,
    pub index: Index,
    /// The operation has failed, with `status`.
    pub fails: Bit,
    pub status: Status,
    /// It has had its last response.
    pub ends: Bit,
}

/// What joins a ledger to the rest of the initiator.
#[derive(LogicInterface, Default)]
pub struct LedgerPort {
    /// The records, with their tags.
    pub records: Source<Parcel>,
    pub query: Signal<In, Query>,
    /// The answer to the last query, from the next cycle on.
    pub found: Signal<Out, Bit>,
    pub claimed: Signal<Out, Claim>,
    /// The peers that owe a response.
    pub owing: Signal<Out, Bits<PEERS>>,
    /// Follows every query, in order, and at most every other cycle.
    pub verdict: Signal<In, Verdict>,
    pub sighting: Signal<In, Sighting>,
    /// That link's peer owes a response, a cycle later.
    pub awaited: Signal<Out, Bit>,
    /// As `Metronome` gives it.
    pub quarter: Signal<In, Bit>,
    /// A peer that has not responded in time. Its links must go.
    pub overdue: Source<Node>,
}

/// The other end of that.
#[derive(LogicInterface, Default)]
#[join = "LedgerPort"]
pub struct LedgerEnd {
    pub records: Sink<Parcel>,
    pub query: Signal<Out, Query>,
    pub found: Signal<In, Bit>,
    pub claimed: Signal<In, Claim>,
    pub owing: Signal<In, Bits<PEERS>>,
    pub verdict: Signal<Out, Verdict>,
    pub sighting: Signal<Out, Sighting>,
    pub awaited: Signal<In, Bit>,
    pub quarter: Signal<Out, Bit>,
    pub overdue: Sink<Node>,
}

/// Gives operations their tags, and retires them in order, each with its outcome.
///
/// An operation is the records up to one without `more`. It ends with its last response, or as
/// unknown when its peer fails. Either can happen every other cycle. Reset forgets them all.
#[derive(Module, Default)]
pub struct Ledger<T: Synth> {
    pub clock: Signal<In, Domain>,
    pub parcels: Sink<Parcel>,
    /// Both go with `parcels`: the claim with an operation's first, and the note with its last.
    pub claim: Signal<In, Claim>,
    pub note: Signal<In, T>,
    /// Take none in this cycle.
    pub held: Signal<In, Bit>,
    pub retired: Source<T>,
    /// These three go with `retired`.
    pub status: Signal<Out, Status>,
    pub node: Signal<Out, Node>,
    pub index: Signal<Out, Index>,
    pub port: LedgerPort,
    tagger: Tagger,
    roster: Roster,
    /// The roster knows nodes by these names.
    sought: Placer,
    queried: Placer,
    sighted: Placer,
    awaited: Placer,
    retirer: Retirer,
    claims: Ram<Claim>,
    entries: Ram<Entry>,
    notes: Ram<T>,
    failures: Ram<Status>,
    endings: Ram<Bit>,
    retired_note: Reg<T>,
    /// Tags from the oldest on that have been sent, or begun.
    extent: Reg<Index>,
    /// How far the last query's tag is past the oldest, and what `extent` was.
    distance: Reg<Serial>,
    queried_extent: Reg<Index>,
    queried_peer: Reg<Peer>,
    verdict: Reg<Verdict>,
    /// The words of the operation last opened have yet to be cleared.
    clearing: Reg<Bit>,
    opened: Reg<Index>,
    /// The tagger's tail, one and two cycles ago.
    recent_tail: Reg<Index>,
    cleared_tail: Reg<Index>,
    responses: Gauge,
    /// A record of the oldest operation has yet to leave, and those of other ledgers could pass it.
    lingering: Reg<Bit>,
    new_claim: Signal<Local, Claim>,
    oldest: Signal<Local, Bits<20>>,
    newest: Signal<Local, Bits<20>>,
    depth: Const<Index>,
}

impl<T: Clip> Ledger<T> {
    /// A ledger for `depth` operations, a power of two. Its claims and notes fit `widths`.
    pub fn new(book: Book, depth: usize, config: &Config, widths: &Widths) -> Self {
        let placer = || Placer::new(book.is_striped(config));
        Self {
            sought: placer(),
            queried: placer(),
            sighted: placer(),
            awaited: placer(),
            tagger: Tagger::new(book, config),
            roster: Roster::new(),
            retirer: Retirer::new(depth),
            claims: Ram::new(depth).fit(widths).block(),
            entries: Ram::new(depth).block(),
            notes: Ram::new(depth).fit(widths).block(),
            failures: Ram::new(depth).block(),
            endings: Ram::new(depth).block(),
            retired_note: Reg::no_reset().fit(widths),
            responses: Gauge::new(RESPONSES),
            depth: Const::new(depth.to_bits()),
            ..Self::default()
        }
    }
}

impl<T: Synth> Logic for Ledger<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            retired_note,
            distance,
            queried_extent,
            queried_peer
        );
        clock!(
            self, clock, tagger, roster, retirer, extent, verdict, responses, lingering
        );
        dff_setup!(self, clock, clearing, opened, recent_tail, cleared_tail);
        clock!(self, clock, claims, entries, notes, failures, endings);
        self.oldest.next = self.retirer.head.val().get_bits::<20>(0);
        self.newest.next = self.tagger.tail.val().get_bits::<20>(0);
        self.extent.d.next = self.newest.val().get_bits::<11>(0)
            - self.oldest.val().get_bits::<11>(0)
            + self.tagger.open.val();

        Sink::<Parcel>::link(&mut self.parcels, &mut self.tagger.parcels);
        Source::<Parcel>::link(&mut self.port.records, &mut self.tagger.records);
        self.sought.node.next = self.tagger.entry.val().node;
        self.roster.sought.next = self.sought.name.val();
        comment!("`extent` may miss one, and the one on `retired` still needs its index.");
        self.tagger.admitted.next =
            self.roster.admits.val() && self.extent.q.val() < self.depth.val() - 2;
        self.tagger.doomed.next = self.roster.sought_doomed.val();
        self.tagger.held.next = self.held.val();
        self.roster.enlist.next = self.tagger.opens.val();
        self.roster.enlisted.next = self.newest.val().get_bits::<11>(0);
        self.new_claim.next = self.claim.val();
        self.new_claim.next.peer = self.sought.name.val().get_bits::<4>(0);
        self.claims.write.next = self.tagger.opens.val();
        self.claims.write_address.next = self.newest.val();
        self.claims.write_data.next = self.new_claim.val();
        self.entries.write.next = self.tagger.closes.val();
        self.entries.write_address.next = self.newest.val();
        self.entries.write_data.next = self.tagger.entry.val();
        self.notes.write.next = self.tagger.closes.val();
        self.notes.write_address.next = self.newest.val();
        self.notes.write_data.next = self.note.val();

        self.queried.node.next = self.port.query.val().node;
        self.roster.query.next = self.port.query.val();
        self.roster.query.next.node = self.queried.name.val();
        self.claims.read.next = self.port.query.val().valid;
        self.claims.read_address.next = self.port.query.val().serial.get_bits::<20>(0);
        if self.port.query.val().valid {
            self.distance.d.next = self.port.query.val().serial - self.retirer.head.val();
            self.queried_extent.d.next = self.extent.d.val();
            self.queried_peer.d.next = self.queried.name.val().get_bits::<4>(0);
        }
        self.port.claimed.next = self.claims.read_data.val();
        self.port.found.next = self.roster.trusted.val()
            && !(self.distance.q.val() >> 11).any()
            && self.distance.q.val().get_bits::<11>(0) < self.queried_extent.q.val()
            && self.claims.read_data.val().peer == self.queried_peer.q.val();
        self.responses.up.next = self.port.query.val().valid;
        self.responses.down.next = self.verdict.q.val().valid;

        comment!(
            "A new operation's words are cleared in one of the next two cycles: that which has no verdict."
        );
        self.clearing.d.next =
            self.tagger.opens.val() || (self.clearing.q.val() && self.verdict.q.val().valid);
        self.recent_tail.d.next = self.newest.val().get_bits::<11>(0);
        self.cleared_tail.d.next = self.recent_tail.q.val();
        if self.tagger.opens.val() {
            self.opened.d.next = self.newest.val().get_bits::<11>(0);
        }
        self.verdict.d.next = self.port.verdict.val();
        self.failures.write.next = self.clearing.q.val();
        self.failures.write_address.next = bit_cast::<20, 11>(self.opened.q.val());
        self.failures.write_data.next = Status::Done;
        self.endings.write.next = self.clearing.q.val();
        self.endings.write_data.next = self.verdict.q.val().valid;
        if self.verdict.q.val().valid {
            self.failures.write.next = self.verdict.q.val().fails;
            self.failures.write_address.next = bit_cast::<20, 11>(self.verdict.q.val().index);
            self.failures.write_data.next = self.verdict.q.val().status;
            self.endings.write.next = self.verdict.q.val().ends;
        }
        self.endings.write_address.next = self.failures.write_address.val();

        self.retirer.tail.next = self.cleared_tail.q.val();
        self.retirer.verdict.next = self.verdict.q.val();
        comment!("An operation that is tried again at once must not meet the same death.");
        self.retirer.quiet.next = self.responses.empty.val()
            && !self.port.sighting.val().dying
            && !self.lingering.q.val();
        self.lingering.d.next = self.port.records.valid.val()
            && self.port.records.data.val().tag.get_bits::<11>(0)
                == self.oldest.val().get_bits::<11>(0);
        self.retirer.quarter.next = self.port.quarter.val();
        self.entries.read.next = self.retirer.reads.val();
        self.entries.read_address.next = self.oldest.val();
        self.notes.read.next = self.retirer.reads.val();
        self.notes.read_address.next = self.oldest.val();
        self.failures.read.next = self.retirer.reads.val();
        self.failures.read_address.next = self.oldest.val();
        self.endings.read.next = self.retirer.reads.val();
        self.endings.read_address.next = self.oldest.val();
        self.retirer.entry.next = self.entries.read_data.val();
        self.retirer.failure.next = self.failures.read_data.val();
        self.retirer.ended.next = self.endings.read_data.val();
        if self.retirer.looks.val() {
            self.retired_note.d.next = self.notes.read_data.val();
        }
        self.retired.data.next = self.retired_note.q.val();
        self.retired.valid.next = self.retirer.retired.valid.val();
        self.retirer.retired.ready.next = self.retired.ready.val();
        self.status.next = self.retirer.retired.data.val();
        self.node.next = self.retirer.overdue.data.val();
        self.index.next = self.retirer.index.val();
        Source::<Node>::link(&mut self.port.overdue, &mut self.retirer.overdue);

        self.awaited.node.next = self.node.val();
        self.roster.oldest.next = self.awaited.name.val().get_bits::<4>(0);
        self.retirer.doomed.next = self.roster.oldest_doomed.val();
        self.roster.retire.next = self.retirer.has_retired.val();
        self.roster.retired.next = self.retirer.index.val();
        self.roster.condemn.next = self.port.overdue.valid.val() && self.port.overdue.ready.val();
        self.sighted.node.next = self.port.sighting.val().node;
        self.roster.sighting.next = self.port.sighting.val();
        self.roster.sighting.next.node = self.sighted.name.val();
        self.port.owing.next = self.roster.places.val();
        self.port.awaited.next = self.roster.awaited.val();
    }
}
