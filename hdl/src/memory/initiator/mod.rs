//! The initiator: turns loads, stores and commands into requests, and responses into their ends.

mod bursts;
mod collector;
mod commands;
mod exchange;
mod ledger;

use bursts::{Loads, Stores};
use commands::Commands;
use exchange::Exchange;
use ledger::{Book, LedgerEnd};
use ttpgen_spec::config::Config;

use super::axi::Axi;
use super::format::{CommandsIn, Completion};
use super::local::{Reads, Writes};
use super::types::*;
use crate::build::several;
use crate::prelude::*;
use crate::stream::{Received, Sent, Source};
use crate::ttp::types::Sighting;

const LOADS: usize = Book::Loads as usize;
const STORES: usize = Book::Stores as usize;
const COMMANDS: usize = Book::Commands as usize;
const BOOKS: usize = 3;

/// Sends this node's requests, and takes their responses. Loads, stores and commands each have a
/// ledger, so that none waits for the reader of another.
///
/// Reset forgets all that is outstanding.
#[derive(Module, Default)]
pub struct Initiator<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub windows: Vec<Signal<In, Window>>,
    pub axi: Axi<W, K>,
    pub commands: CommandsIn,
    pub completions: Source<Completion>,
    pub requests: Sent<W, K>,
    /// With a packet's last beat: an operation on its peer has records still to come.
    pub tied: Signal<Out, Bit>,
    pub responses: Received<W, K>,
    pub reads: Reads<W>,
    pub writes: Writes<W, K>,
    /// These four are as in `LedgerPort`.
    pub sighting: Signal<In, Sighting>,
    pub awaited: Signal<Out, Bit>,
    pub quarter: Signal<In, Bit>,
    pub overdue: Source<Node>,
    pub counts: Signal<Out, MemoryCounts>,
    loads: Loads<W, K>,
    stores: Stores<W, K>,
    rdma: Commands<W, K>,
    exchange: Exchange<W, K>,
}

impl<const W: usize, const K: usize> Initiator<W, K> {
    pub fn new(config: &Config) -> Self {
        Self {
            windows: several(config.memory_max_windows, |_| Signal::default()),
            loads: Loads::new(config),
            stores: Stores::new(config),
            rdma: Commands::new(config),
            exchange: Exchange::new(config),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Initiator<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, loads, stores, rdma, exchange);
        for index in 0..self.windows.len() {
            self.loads.windows[index].next = self.windows[index].val();
            self.stores.windows[index].next = self.windows[index].val();
        }

        self.loads.requests.data.next.id = self.axi.arid.val();
        self.loads.requests.data.next.address = self.axi.araddr.val();
        self.loads.requests.data.next.len = self.axi.arlen.val();
        self.loads.requests.data.next.size = self.axi.arsize.val();
        self.loads.requests.data.next.burst = self.axi.arburst.val();
        self.loads.requests.valid.next = self.axi.arvalid.val();
        self.axi.arready.next = self.loads.requests.ready.val();
        self.axi.rid.next = self.loads.replies.data.val().id;
        self.axi.rdata.next = self.loads.replies.data.val().data;
        self.axi.rresp.next = self.loads.replies.data.val().response;
        self.axi.rlast.next = self.loads.replies.data.val().last;
        self.axi.rvalid.next = self.loads.replies.valid.val();
        self.loads.replies.ready.next = self.axi.rready.val();

        self.stores.requests.data.next.id = self.axi.awid.val();
        self.stores.requests.data.next.address = self.axi.awaddr.val();
        self.stores.requests.data.next.len = self.axi.awlen.val();
        self.stores.requests.data.next.size = self.axi.awsize.val();
        self.stores.requests.data.next.burst = self.axi.awburst.val();
        self.stores.requests.valid.next = self.axi.awvalid.val();
        self.axi.awready.next = self.stores.requests.ready.val();
        self.stores.writes.data.next.data = self.axi.wdata.val();
        self.stores.writes.data.next.keep = self.axi.wstrb.val();
        self.stores.writes.data.next.last = self.axi.wlast.val();
        self.stores.writes.data.next.cut = false;
        self.stores.writes.valid.next = self.axi.wvalid.val();
        self.axi.wready.next = self.stores.writes.ready.val();
        self.axi.bid.next = self.stores.answers.data.val();
        self.axi.bresp.next = self.stores.response.val();
        self.axi.bvalid.next = self.stores.answers.valid.val();
        self.stores.answers.ready.next = self.axi.bready.val();

        CommandsIn::link(&mut self.commands, &mut self.rdma.commands);
        Source::<Completion>::link(&mut self.completions, &mut self.rdma.completions);
        Reads::<W>::link(&mut self.reads, &mut self.rdma.reads);
        self.rdma.load_begins.next = self.axi.arvalid.val() && self.axi.arready.val();
        self.rdma.load_ends.next =
            self.axi.rvalid.val() && self.axi.rready.val() && self.axi.rlast.val();
        self.rdma.store_begins.next = self.axi.awvalid.val() && self.axi.awready.val();
        self.rdma.store_ends.next = self.axi.bvalid.val() && self.axi.bready.val();
        self.rdma.result.next = self.exchange.result.val();

        comment!("In the order of their numbers in a tag.");
        LedgerEnd::join(&mut self.exchange.ledger[0], &mut self.loads.port);
        LedgerEnd::join(&mut self.exchange.ledger[1], &mut self.stores.port);
        LedgerEnd::join(&mut self.exchange.ledger[2], &mut self.rdma.port);
        Source::<Bits<W>>::join(&mut self.stores.beats, &mut self.exchange.store_beats);
        Source::<Bits<W>>::join(&mut self.rdma.beats, &mut self.exchange.command_beats);
        Writes::<W, K>::join(&mut self.exchange.load_writes, &mut self.loads.writes);
        Writes::<W, K>::link(&mut self.writes, &mut self.exchange.command_writes);
        Sent::<W, K>::link(&mut self.requests, &mut self.exchange.requests);
        Received::<W, K>::link(&mut self.responses, &mut self.exchange.responses);
        self.tied.next = self.exchange.tied.val();
        self.exchange.sighting.next = self.sighting.val();
        self.awaited.next = self.exchange.awaited.val();
        self.exchange.quarter.next = self.quarter.val();
        Source::<Node>::link(&mut self.overdue, &mut self.exchange.overdue);

        self.counts.next = self.exchange.counts.val();
        self.counts.next.mem_loads = self.rdma.load_ends.val();
        self.counts.next.mem_loads_failed = self.rdma.load_ends.val() && self.axi.rresp.val().any();
        self.counts.next.mem_stores = self.rdma.store_ends.val();
        self.counts.next.mem_stores_failed =
            self.rdma.store_ends.val() && self.axi.bresp.val().any();
        self.counts.next.mem_commands =
            self.completions.valid.val() && self.completions.ready.val();
        self.counts.next.mem_commands_failed =
            self.counts.val().mem_commands && self.completions.data.val().status.any();
    }
}
