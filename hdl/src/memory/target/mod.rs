//! The target: serves the peers' requests from local memory.

mod applier;
mod guard;
mod splitter;

use applier::{Applier, Receipt};
use guard::Guard;
use splitter::Splitter;
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::RECEIPTS;

use super::format::Completion;
use super::local::{Fetcher, Reads, Writes};
use super::types::*;
use super::wire::{Grain, Packer, Parser, Span};
use crate::build::several;
use crate::prelude::*;
use crate::stream::{Fifo, Merge, PacketsOut, Received, Sent, Source};

const HEADROOM: usize = 4;

/// Checks the peers' requests, carries them out in the order of their arrival, and responds.
///
/// Reset drops the requests under way.
#[derive(Module, Default)]
pub struct Target<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub regions: Vec<Signal<In, Region>>,
    pub requests: Received<W, K>,
    /// Our incarnation of the link that brought the packet on `requests`.
    pub life: Signal<In, Life>,
    pub responses: Sent<W, K>,
    pub reads: Reads<W>,
    pub writes: Writes<W, K>,
    pub messages: PacketsOut<W, K>,
    pub arrivals: Source<Completion>,
    pub counts: Signal<Out, MemoryCounts>,
    parser: Parser<W, K>,
    guard: Guard,
    splitter: Splitter,
    /// Its item says that the parcel is a piece of a read.
    fetcher: Fetcher<W, Bit>,
    applier: Applier<W, K>,
    receipts: Fifo<Receipt>,
    /// No answer is left that a piece could pass.
    all_answered: Reg<Bit>,
    merge: Merge<Parcel>,
    packer: Packer<W, K>,
    ripe: Signal<Local, Parcel>,
    receipt: Signal<Local, Receipt>,
    status: Signal<Local, Bits<3>>,
    piece_leaves: Signal<Local, Bit>,
    blank: Const<Parcel>,
    nothing: Const<MemoryCounts>,
}

impl<const W: usize, const K: usize> Target<W, K> {
    pub fn new(config: &Config) -> Self {
        let checked = Widths::from([("before", 0), ("after", 0), ("lane", 0), ("last", 10)]);
        Self {
            regions: several(config.memory_max_regions, |_| Signal::default()),
            parser: Parser::new(),
            guard: Guard::new(config.memory_max_regions),
            splitter: Splitter::new(config.max_payload),
            fetcher: Fetcher::new(Status::RemoteFault, &checked),
            applier: Applier::new(),
            receipts: Fifo::new(RECEIPTS, HEADROOM, &Widths::from([("follows", 0)])),
            merge: Merge::new(2),
            packer: Packer::new(config.max_payload, Grain::Words),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Target<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, parser, guard, splitter, fetcher, applier);
        clock!(self, clock, receipts, all_answered, merge, packer);
        Received::<W, K>::link(&mut self.requests, &mut self.parser.packets);
        self.parser.life.next = self.life.val();
        for index in 0..self.regions.len() {
            self.guard.regions[index].next = self.regions[index].val();
        }
        Source::<Parcel>::join(&mut self.parser.parcels, &mut self.guard.parcels);
        Source::<Parcel>::join(&mut self.guard.checked, &mut self.splitter.parcels);
        Source::<Parcel>::join(&mut self.splitter.pieces, &mut self.fetcher.parcels);
        self.splitter.applied.next =
            self.applier.receipts.valid.val() && self.applier.receipts.ready.val();
        self.fetcher.fetches.next = self.splitter.fetches.val();
        self.fetcher.item.next = self.splitter.pieces.data.val().kind == Kind::Data;
        self.fetcher.extent.next.address = self.splitter.pieces.data.val().address;
        self.fetcher.extent.next.last = self.splitter.pieces.data.val().last.get_bits::<10>(0);
        self.fetcher.extent.next.mark = self.fetcher.item.val();
        Reads::<W>::link(&mut self.reads, &mut self.fetcher.reads);

        comment!("The pieces of a read and their marked beats are responses as they are.");
        self.ripe.next = self.fetcher.ripe.data.val();
        self.merge.sink[0].valid.next = self.fetcher.ripe.valid.val()
            && self.fetcher.ripe_item.val()
            && self.all_answered.q.val();
        self.all_answered.d.next = !self.receipts.holding.val();
        self.merge.sink[0].data.next = self.blank.val();
        self.merge.sink[0].data.next.node = self.ripe.val().node;
        self.merge.sink[0].data.next.kind = self.ripe.val().kind;
        self.merge.sink[0].data.next.status = self.ripe.val().status;
        self.merge.sink[0].data.next.more = self.ripe.val().more;
        self.merge.sink[0].data.next.tag = self.ripe.val().tag;
        self.merge.sink[0].data.next.life = self.ripe.val().life;
        self.merge.sink[0].data.next.address = self.ripe.val().address & 0xFFFF;
        self.merge.sink[0].data.next.last = self.ripe.val().last;
        self.merge.sink[0].data.next.laden = self.ripe.val().kind == Kind::Data;
        self.merge.sink[0].data.next.lane =
            self.ripe.val().address.get_bits::<6>(0) & bits::<6>((K - 1) as u64);
        self.packer.beats.data.next = self.fetcher.beats.data.val().data;
        self.packer.beats.valid.next =
            self.fetcher.beats.valid.val() && self.fetcher.beats.data.val().mark;

        self.applier.parcels.data.next = self.ripe.val();
        self.applier.parcels.valid.next =
            self.fetcher.ripe.valid.val() && !self.fetcher.ripe_item.val();
        self.applier.old.data.next = self.fetcher.beats.data.val().data;
        self.applier.old.valid.next =
            self.fetcher.beats.valid.val() && !self.fetcher.beats.data.val().mark;
        self.piece_leaves.next = self.merge.sink[0].valid.val() && self.merge.sink[0].ready.val();
        self.fetcher.ripe.ready.next = self.piece_leaves.val()
            || (self.applier.parcels.valid.val() && self.applier.parcels.ready.val());
        if self.fetcher.beats.data.val().mark {
            self.fetcher.beats.ready.next = self.packer.beats.ready.val();
        } else {
            self.fetcher.beats.ready.next = self.applier.old.ready.val();
        }
        Source::<Span<W>>::join(&mut self.parser.spans, &mut self.applier.spans);
        Writes::<W, K>::link(&mut self.writes, &mut self.applier.writes);
        PacketsOut::<W, K>::link(&mut self.messages, &mut self.applier.messages);
        Source::<Completion>::link(&mut self.arrivals, &mut self.applier.arrivals);

        comment!("The answers to one packet are let go together, so that they share one too.");
        self.receipt.next = self.applier.receipts.data.val();
        self.applier.receipts.ready.next = self.receipts.has_room.val();
        self.receipts.push.next = self.splitter.applied.val()
            && (!self.receipt.val().more || self.receipt.val().status != Status::Done);
        self.receipts.item.next = self.receipt.val();
        self.receipts.commit.next = !(self.applier.expecting.val() && self.receipt.val().follows);
        self.receipts.restart.next = false;
        self.merge.sink[1].valid.next = self.receipts.source.valid.val();
        self.receipts.source.ready.next = self.merge.sink[1].ready.val();
        self.merge.sink[1].data.next = self.blank.val();
        self.merge.sink[1].data.next.node = self.receipts.source.data.val().node;
        self.merge.sink[1].data.next.status = self.receipts.source.data.val().status;
        self.merge.sink[1].data.next.more = self.receipts.source.data.val().more;
        self.merge.sink[1].data.next.tag = self.receipts.source.data.val().tag;
        self.merge.sink[1].data.next.life = self.receipts.source.data.val().life;
        self.merge.sink[1].data.next.full = self.receipts.source.data.val().full;

        self.merge.yields.next = (self.merge.source.data.val().last >> 8).any();
        Source::<Parcel>::join(&mut self.merge.source, &mut self.packer.parcels);
        self.status.next = self.merge.source.data.val().status.into();
        self.packer.parcels.data.next.detail = bit_cast::<4, 3>(self.status.val());
        self.packer.parcels.data.next.key = bit_cast::<32, 16>(self.merge.source.data.val().life);
        self.packer.parcels.data.next.operand = self.receipts.source.data.val().found;
        Sent::<W, K>::link(&mut self.responses, &mut self.packer.packets);

        self.counts.next = self.nothing.val();
        self.counts.next.mem_bad_requests = self.parser.bad.val();
        if self.splitter.applied.val() {
            self.counts.next.mem_served = self.receipt.val().status == Status::Done;
            self.counts.next.mem_refused = self.receipt.val().status == Status::Refused;
            self.counts.next.mem_malformed = self.receipt.val().status == Status::Malformed;
            self.counts.next.mem_faults = self.receipt.val().status == Status::RemoteFault;
        }

        if self.piece_leaves.val() {
            self.counts.next.mem_served =
                self.ripe.val().kind == Kind::Data && !self.ripe.val().more;
            self.counts.next.mem_faults = self.ripe.val().kind == Kind::Answer;
        }
        self.counts.next.mem_stall_reader = (self.messages.tvalid.val()
            && !self.messages.tready.val())
            || (self.arrivals.valid.val() && !self.arrivals.ready.val());
    }
}
