use ttpgen_spec::config::Config;

use super::collector::{Catch, Collector};
use super::ledger::LedgerEnd;
use super::{BOOKS, COMMANDS, STORES};
use crate::build::several;
use crate::memory::local::Writes;
use crate::memory::types::*;
use crate::memory::wire::{Grain, Packer, Parser, Span};
use crate::prelude::*;
use crate::stream::{Merge, Received, Sent, Sink, Source};
use crate::ttp::types::Sighting;

/// Joins the three ledgers to the transport: their records into packets, and responses back to them.
///
/// Reset drops what is under way.
#[derive(Module, Default)]
pub struct Exchange<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub ledger: Vec<LedgerEnd>,
    /// The data of their records, and where that of the responses goes.
    pub store_beats: Sink<Bits<W>>,
    pub command_beats: Sink<Bits<W>>,
    pub load_writes: Writes<W, K>,
    pub command_writes: Writes<W, K>,
    pub result: Signal<Out, Catch>,
    pub requests: Sent<W, K>,
    /// With a packet's last beat: an operation on its peer has records still to come.
    pub tied: Signal<Out, Bit>,
    pub responses: Received<W, K>,
    /// These four are as in `LedgerPort`.
    pub sighting: Signal<In, Sighting>,
    pub awaited: Signal<Out, Bit>,
    pub quarter: Signal<In, Bit>,
    pub overdue: Source<Node>,
    pub counts: Signal<Out, MemoryCounts>,
    merge: Merge<Parcel>,
    /// For stores and for commands: the last record had `more`, and its node.
    store_open: Reg<Bit>,
    store_node: Reg<Node>,
    command_open: Reg<Bit>,
    command_node: Reg<Node>,
    packer: Packer<W, K>,
    parser: Parser<W, K>,
    collector: Collector<W, K>,
    silent_peers: Merge<Node>,
    record: Signal<Local, Parcel>,
    for_stores: Signal<Local, Bit>,
    nothing: Const<MemoryCounts>,
}

impl<const W: usize, const K: usize> Exchange<W, K> {
    pub fn new(config: &Config) -> Self {
        Self {
            ledger: several(BOOKS, |_| LedgerEnd::default()),
            merge: Merge::new(BOOKS),
            packer: Packer::new(config.max_payload, Grain::Bytes),
            parser: Parser::new(),
            collector: Collector::new(),
            silent_peers: Merge::new(BOOKS),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Exchange<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, merge, packer, parser, collector, silent_peers);
        dff_setup!(
            self,
            clock,
            store_open,
            store_node,
            command_open,
            command_node
        );
        self.awaited.next = false;
        for book in 0..BOOKS {
            Sink::<Parcel>::link(&mut self.ledger[book].records, &mut self.merge.sink[book]);
            Sink::<Node>::link(
                &mut self.ledger[book].overdue,
                &mut self.silent_peers.sink[book],
            );
            self.ledger[book].query.next = self.collector.query[book].val();
            self.collector.found[book].next = self.ledger[book].found.val();
            self.collector.claimed[book].next = self.ledger[book].claimed.val();
            self.collector.owing[book].next = self.ledger[book].owing.val();
            self.ledger[book].verdict.next = self.collector.verdict[book].val();
            self.ledger[book].sighting.next = self.sighting.val();
            self.awaited.next = self.awaited.val() || self.ledger[book].awaited.val();
            self.ledger[book].quarter.next = self.quarter.val();
        }
        self.silent_peers.yields.next = true;
        Source::<Node>::link(&mut self.overdue, &mut self.silent_peers.source);

        self.merge.yields.next =
            self.merge.source.data.val().laden && (self.merge.source.data.val().last >> 8).any();
        Source::<Parcel>::join(&mut self.merge.source, &mut self.packer.parcels);
        self.record.next = self.merge.source.data.val();
        comment!(
            "A target that was reset between two lives of a link would answer for records that it had lost."
        );
        self.packer.parcels.data.next.tied = self.record.val().more
            || (self.store_open.q.val()
                && self.merge.chosen.val().index() != STORES
                && self.store_node.q.val() == self.record.val().node)
            || (self.command_open.q.val()
                && self.merge.chosen.val().index() != COMMANDS
                && self.command_node.q.val() == self.record.val().node);
        if self.merge.source.valid.val() && self.packer.parcels.ready.val() {
            if self.merge.chosen.val().index() == STORES {
                self.store_open.d.next = self.record.val().more;
                self.store_node.d.next = self.record.val().node;
            } else if self.merge.chosen.val().index() == COMMANDS {
                self.command_open.d.next = self.record.val().more;
                self.command_node.d.next = self.record.val().node;
            }
        }
        self.tied.next = self.packer.tied.val();
        self.for_stores.next = (self.packer.tag.val() >> 28).index() == STORES;
        self.packer.beats.data.next = self.command_beats.data.val();
        self.packer.beats.valid.next = self.command_beats.valid.val();
        if self.for_stores.val() {
            self.packer.beats.data.next = self.store_beats.data.val();
            self.packer.beats.valid.next = self.store_beats.valid.val();
        }
        self.store_beats.ready.next = self.packer.beats.ready.val() && self.for_stores.val();
        self.command_beats.ready.next = self.packer.beats.ready.val() && !self.for_stores.val();
        Sent::<W, K>::link(&mut self.requests, &mut self.packer.packets);

        Received::<W, K>::link(&mut self.responses, &mut self.parser.packets);
        self.parser.life.next = 0.into();
        Source::<Parcel>::join(&mut self.parser.parcels, &mut self.collector.parcels);
        Source::<Span<W>>::join(&mut self.parser.spans, &mut self.collector.spans);
        self.result.next = self.collector.result.val();
        Writes::<W, K>::link(&mut self.load_writes, &mut self.collector.writes);
        comment!("Both see the writes. The one that is linked last answers them.");
        Writes::<W, K>::link(&mut self.command_writes, &mut self.collector.writes);
        if self.collector.for_loads.val() {
            Writes::<W, K>::link(&mut self.load_writes, &mut self.collector.writes);
            self.command_writes.extents.valid.next = false;
            self.command_writes.chunks.valid.next = false;
        } else {
            self.load_writes.extents.valid.next = false;
            self.load_writes.chunks.valid.next = false;
        }

        self.counts.next = self.nothing.val();
        self.counts.next.mem_bad_responses = self.parser.bad.val();
        self.counts.next.mem_stray_responses = self.collector.stray.val();
        self.counts.next.mem_timeouts = self.overdue.valid.val() && self.overdue.ready.val();
    }
}
