use ttpgen_spec::config::Config;

use super::axi::{Axi, AxiManager};
use super::collective::Sequencer;
use super::format::{CommandsIn, Completion, CompletionWriter, CompletionsOut};
use super::initiator::Initiator;
use super::local::{MemoryPort, Reads, Writes};
use super::page::MemoryPage;
use super::target::Target;
use super::types::*;
use crate::build::optional;
use crate::bus::{Bus, Value};
use crate::prelude::*;
use crate::stream::{Merge, PacketsOut, Received, Sent, Source, Stage};
use crate::ttp::types::Sighting;

/// Remote memory: an initiator and a target, on the packets of two VCs.
///
/// Reset forgets all that is outstanding, and restores the configuration's regions and windows.
#[derive(Module, Default)]
pub struct MemoryEngine<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub accesses: Axi<W, K>,
    pub memory: AxiManager<W, K>,
    pub commands: CommandsIn,
    pub completions: CompletionsOut,
    pub messages: PacketsOut<W, K>,
    pub requests_out: Sent<W, K>,
    /// With a packet's last beat: an operation on its peer has records still to come.
    pub tied: Signal<Out, Bit>,
    pub requests_in: Received<W, K>,
    /// Our incarnation of the link that brought the packet on `requests_in`.
    pub life: Signal<In, Life>,
    pub responses_out: Sent<W, K>,
    pub responses_in: Received<W, K>,
    /// These four are as the link table's `Vigil` has them.
    pub sighting: Signal<In, Sighting>,
    pub awaited: Signal<Out, Bit>,
    pub quarter: Signal<In, Bit>,
    pub overdue: Source<Node>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    page: MemoryPage,
    sequencer: Vec<Sequencer>,
    initiator: Initiator<W, K>,
    target: Target<W, K>,
    port: MemoryPort<W, K>,
    merge: Merge<Completion>,
    exit: Stage<Completion>,
    writer: CompletionWriter,
}

impl<const W: usize, const K: usize> MemoryEngine<W, K> {
    pub fn new(config: &Config) -> Self {
        Self {
            page: MemoryPage::new(config),
            sequencer: optional(config.memory_collectives, || Sequencer::new(config)),
            initiator: Initiator::new(config),
            target: Target::new(config),
            port: MemoryPort::new(2),
            merge: Merge::new(2),
            exit: Stage::new(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for MemoryEngine<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, page, initiator, target, port, merge, exit);
        Axi::<W, K>::link(&mut self.accesses, &mut self.initiator.axi);
        CommandsIn::link(&mut self.commands, &mut self.initiator.commands);
        Sent::<W, K>::link(&mut self.requests_out, &mut self.initiator.requests);
        Received::<W, K>::link(&mut self.responses_in, &mut self.initiator.responses);
        self.tied.next = self.initiator.tied.val();
        self.initiator.sighting.next = self.sighting.val();
        self.awaited.next = self.initiator.awaited.val();
        self.initiator.quarter.next = self.quarter.val();
        Source::<Node>::link(&mut self.overdue, &mut self.initiator.overdue);

        Received::<W, K>::link(&mut self.requests_in, &mut self.target.requests);
        self.target.sighting.next = self.sighting.val();
        self.target.life.next = self.life.val();
        Sent::<W, K>::link(&mut self.responses_out, &mut self.target.responses);
        PacketsOut::<W, K>::link(&mut self.messages, &mut self.target.messages);

        Reads::<W>::join(&mut self.target.reads, &mut self.port.reads[0]);
        Reads::<W>::join(&mut self.initiator.reads, &mut self.port.reads[1]);
        Writes::<W, K>::join(&mut self.target.writes, &mut self.port.writes[0]);
        Writes::<W, K>::join(&mut self.initiator.writes, &mut self.port.writes[1]);
        AxiManager::<W, K>::link(&mut self.memory, &mut self.port.axi);

        Source::<Completion>::join(&mut self.initiator.completions, &mut self.merge.sink[0]);
        Source::<Completion>::join(&mut self.target.arrivals, &mut self.merge.sink[1]);
        self.merge.yields.next = true;
        Source::<Completion>::join(&mut self.merge.source, &mut self.exit.sink);
        for only in 0..self.sequencer.len() {
            clock!(self, clock, sequencer[only]);
            CommandsIn::link(&mut self.commands, &mut self.sequencer[only].commands);
            self.initiator.commands.tdata.next = self.sequencer[only].orders.data.val();
            self.initiator.commands.tvalid.next = self.sequencer[only].orders.valid.val();
            self.sequencer[only].orders.ready.next = self.initiator.commands.tready.val();
            Source::<Completion>::join(&mut self.merge.source, &mut self.sequencer[only].results);
            Source::<Completion>::join(&mut self.sequencer[only].completions, &mut self.exit.sink);
            self.sequencer[only].quarter.next = self.quarter.val();
        }
        self.writer.fields.next = self.exit.source.data.val();
        self.completions.tdata.next = self.writer.image.val();
        self.completions.tvalid.next = self.exit.source.valid.val();
        self.exit.source.ready.next = self.completions.tready.val();

        self.page.bus.next = self.bus.val();
        self.read_data.next = self.page.read_data.val();
        self.busy.next = self.page.busy.val();
        for index in 0..self.page.regions.len() {
            self.target.regions[index].next = self.page.regions[index].val();
        }
        for index in 0..self.page.windows.len() {
            self.initiator.windows[index].next = self.page.windows[index].val();
        }
        self.page.counts[0].next = self.target.counts.val();
        self.page.counts[1].next = self.initiator.counts.val();
        self.page.counts[1].next.mem_stall_transport = (self.requests_out.tvalid.val()
            && !self.requests_out.tready.val())
            || (self.responses_out.tvalid.val() && !self.responses_out.tready.val());
    }
}
