use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::PARTITIONS;

use super::buffer::Buffer;
use super::queues::Queues;
use super::quotas::Quotas;
use super::reader::Reader;
use super::router::Router;
use super::types::*;
use crate::build::several;
use crate::fabric::gate::Gate;
use crate::fabric::till::Till;
use crate::link::types::{Arrival, ChannelSet, Charge, Cost, Credits};
use crate::prelude::*;

/// A port's receiving half: it stores each frame, and keeps it until its output asks for it.
///
/// A frame is on offer seven cycles after its end. Reset drops all frames.
#[derive(Module, Default)]
pub struct Input<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub rules: Signal<In, Rules>,
    pub reroute: Signal<In, Reroute>,
    /// A bit for this port.
    pub own: Signal<In, PortSet>,
    pub partitions: Signal<In, Bits<PARTITIONS>>,
    /// As the link layer gives and wants them.
    pub arrival: Signal<In, Arrival<W, K>>,
    pub cost: Signal<In, Cost>,
    pub lossless: Signal<In, ChannelSet>,
    pub charge: Signal<Out, Charge>,
    pub returned: Vec<Signal<Out, Credits>>,
    pub invitation: Vec<Signal<In, Invitation>>,
    pub offer: Vec<Signal<Out, Offer>>,
    pub slice: Signal<Out, Slice<W>>,
    /// As in `Reader`.
    pub notifying: Signal<In, Bit>,
    pub passage: Signal<Out, Passage>,
    pub entry_counts: Signal<Out, SwitchCounts>,
    pub exit_counts: Signal<Out, SwitchCounts>,
    gate: Gate<W, K>,
    router: Router,
    buffer: Buffer<W>,
    till: Till,
    quotas: Quotas,
    queues: Queues,
    reader: Reader<W>,
    /// The frame last stored, and a bit for each cycle that it has waited for its hop.
    stored_kind: Reg<Class>,
    stored_last_beat: Reg<BeatIndex>,
    routing: Reg<Bits<2>>,
    nothing: Const<SwitchCounts>,
}

impl<const W: usize, const K: usize> Input<W, K> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            returned: several(sizes.vcs, |_| Signal::default()),
            invitation: several(sizes.ports, |_| Signal::default()),
            offer: several(sizes.ports, |_| Signal::default()),
            gate: Gate::new(config, sizes.max_frame),
            router: Router::new(sizes),
            buffer: Buffer::new(sizes),
            till: Till::new(sizes.vcs),
            quotas: Quotas::new(sizes),
            queues: Queues::new(sizes),
            reader: Reader::new(config, sizes),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Input<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, stored_kind, stored_last_beat, routing);
        clock!(
            self, clock, gate, router, buffer, till, quotas, queues, reader
        );
        self.gate.arrival.next = self.arrival.val();
        self.router.rules.next = self.rules.val();
        self.router.reroute.next = self.reroute.val();
        self.router.own.next = self.own.val();
        self.router.partitions.next = self.partitions.val();
        self.router.destination.next = self.gate.destination.val();
        self.router.label.next = self.gate.label.val();
        self.gate.routed.next = self.router.routed.val() && !self.gate.label.val().far;
        self.gate.permitted.next = self.router.permitted.val();
        self.gate.roomy.next = self.quotas.roomy.val();

        self.till.ruling.next = self.gate.ruling.val();
        self.till.kind.next = self.gate.slice.val().kind;
        self.till.cost.next = self.cost.val();
        self.till.lossless.next = self.lossless.val();
        self.till.stored.next = self.buffer.stored.val();
        self.till.read.next.valid = self.reader.leaving.val().valid;
        self.till.read.next.vc = bit_cast::<5, 2>(self.reader.leaving.val().kind);
        self.till.read.next.cost = self.reader.leaving_cost.val();
        self.charge.next = self.till.charge.val();
        for vc in 0..self.returned.len() {
            self.returned[vc].next = self.till.returned[vc].val();
        }

        self.buffer.now.next = self.rules.val().now;
        self.buffer.slice.next = self.gate.slice.val();
        self.buffer.ruling.next = self.gate.ruling.val();
        self.buffer.cost.next = self.till.charged.val();
        if self.gate.ruling.val().admitted {
            self.stored_kind.d.next = self.gate.slice.val().kind;
            self.stored_last_beat.d.next = self.gate.ruling.val().last_beat;
        }
        self.quotas.entering.next.valid = self.buffer.stored.val();
        self.quotas.entering.next.kind = self.stored_kind.q.val();
        self.quotas.entering.next.last_beat = self.stored_last_beat.q.val();
        self.quotas.leaving.next = self.reader.leaving.val();
        self.routing.d.next = (self.routing.q.val() << 1).replace_bit(0, self.buffer.stored.val());
        self.queues.push.next = self.routing.q.val().get_bit(1);
        self.queues.pushed.next.port = self.router.hop.val();
        self.queues.pushed.next.kind = self.stored_kind.q.val();
        self.queues.pushed_cell.next = self.buffer.stored_cell.val();

        self.reader.rules.next = self.rules.val();
        self.reader.notifying.next = self.notifying.val();
        self.queues.pop.next = self.reader.pop.val();
        self.queues.popped.next = self.reader.popped.val();
        self.reader.popped_cell.next = self.queues.popped_cell.val();
        self.buffer.docket_cell.next = self.queues.popped_cell.val();
        self.reader.docket.next = self.buffer.docket.val();
        self.buffer.read_cell.next = self.reader.read_cell.val();
        self.buffer.read_beat.next = self.reader.read_beat.val();
        self.reader.read_data.next = self.buffer.read_data.val();
        self.reader.next_cell.next = self.buffer.next_cell.val();
        self.buffer.free.next = self.reader.free.val();
        self.buffer.freed_cell.next = self.reader.freed_cell.val();

        self.slice.next = self.reader.slice.val();
        self.passage.next = self.reader.passage.val();
        for port in 0..self.offer.len() {
            self.reader.invitation[port].next = self.invitation[port].val();
            self.offer[port].next.waiting =
                self.queues.filled.val().get_bits::<CLASSES>(CLASSES * port);
            self.offer[port].next.busy = self.reader.busy.val();
            self.offer[port].next.serving = self.reader.serving.val().get_bit(port);
            self.offer[port].next.valid = self.passage.val().bound_for.get_bit(port);
            self.offer[port].next.dropped = self.reader.dropped.val();
        }

        self.entry_counts.next = self.nothing.val();
        self.entry_counts.next.switch_rx_bad = self.gate.refusal.val().bad;
        self.entry_counts.next.switch_rx_foreign = self.gate.refusal.val().foreign;
        self.entry_counts.next.switch_rx_unroutable = self.gate.refusal.val().unroutable;
        self.entry_counts.next.switch_rx_forbidden = self.gate.refusal.val().forbidden;
        self.entry_counts.next.switch_rx_overflow = self.gate.refusal.val().overflow;
        self.entry_counts.next.switch_rx_frames = self.buffer.stored.val();
        self.exit_counts.next = self.reader.counts.val();
        self.exit_counts.next.switch_rx_overflow = self.buffer.spilled.val();
    }
}
