//! The target: serves the peers' requests from local memory.

mod applier;
mod censor;
mod guard;
mod responder;
mod splitter;

use applier::{Applier, Receipt};
use guard::Guard;
use responder::Responder;
use splitter::Splitter;
use ttpgen_spec::config::Config;

use super::format::Completion;
use super::local::{Fetcher, Reads, Writes};
use super::types::*;
use super::wire::{Parser, Span};
use crate::build::several;
use crate::prelude::*;
use crate::stream::{PacketsOut, Received, Sent, Source};
use crate::ttp::types::Sighting;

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
    pub sighting: Signal<In, Sighting>,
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
    responder: Responder<W, K>,
    ripe: Signal<Local, Parcel>,
    receipt: Signal<Local, Receipt>,
    piece_leaves: Signal<Local, Bit>,
    nothing: Const<MemoryCounts>,
}

impl<const W: usize, const K: usize> Target<W, K> {
    pub fn new(config: &Config) -> Self {
        let checked = Widths::from([
            ("before", 0),
            ("after", 0),
            ("lane", 0),
            ("tied", 0),
            ("last", 10),
        ]);
        Self {
            regions: several(config.memory_max_regions, |_| Signal::default()),
            parser: Parser::new(),
            guard: Guard::new(config.memory_max_regions),
            splitter: Splitter::new(config),
            fetcher: Fetcher::new(Status::RemoteFault, &checked),
            applier: Applier::new(config.is_fabric()),
            responder: Responder::new(config),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Target<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, parser, guard, splitter, fetcher, applier);
        clock!(self, clock, responder);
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
        self.responder.pieces.data.next = self.ripe.val();
        self.responder.pieces.valid.next =
            self.fetcher.ripe.valid.val() && self.fetcher.ripe_item.val();
        self.responder.beats.data.next = self.fetcher.beats.data.val().data;
        self.responder.beats.valid.next =
            self.fetcher.beats.valid.val() && self.fetcher.beats.data.val().mark;
        self.applier.parcels.data.next = self.ripe.val();
        self.applier.parcels.valid.next =
            self.fetcher.ripe.valid.val() && !self.fetcher.ripe_item.val();
        self.applier.old.data.next = self.fetcher.beats.data.val().data;
        self.applier.old.valid.next =
            self.fetcher.beats.valid.val() && !self.fetcher.beats.data.val().mark;
        self.piece_leaves.next =
            self.responder.pieces.valid.val() && self.responder.pieces.ready.val();
        self.fetcher.ripe.ready.next = self.piece_leaves.val()
            || (self.applier.parcels.valid.val() && self.applier.parcels.ready.val());
        if self.fetcher.beats.data.val().mark {
            self.fetcher.beats.ready.next = self.responder.beats.ready.val();
        } else {
            self.fetcher.beats.ready.next = self.applier.old.ready.val();
        }
        Source::<Span<W>>::join(&mut self.parser.spans, &mut self.applier.spans);
        Writes::<W, K>::link(&mut self.writes, &mut self.applier.writes);
        PacketsOut::<W, K>::link(&mut self.messages, &mut self.applier.messages);
        Source::<Completion>::link(&mut self.arrivals, &mut self.applier.arrivals);

        Source::<Receipt>::join(&mut self.applier.receipts, &mut self.responder.receipts);
        self.responder.expecting.next = self.applier.expecting.val();
        self.responder.sighting.next = self.sighting.val();
        Sent::<W, K>::link(&mut self.responses, &mut self.responder.responses);

        self.receipt.next = self.applier.receipts.data.val();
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
