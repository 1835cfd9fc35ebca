//! The receive engine.

mod backlog;
mod buffer;
mod capture;
mod inspector;
mod meter;
mod opcode;
mod scout;
mod staging;
mod unpacker;

use backlog::Backlog;
use buffer::ReceiveBuffer;
use capture::Capture;
use inspector::Inspector;
use meter::Meter;
use scout::Scout;
use staging::Staging;
use ttpgen_spec::config::Config;
use unpacker::{Route, Unpacker};

use super::control::Counts;
use super::header::Identity;
use super::sizes::Sizes;
use super::types::*;
use crate::build::optional;
use crate::build::several;
use crate::link::types::{Arrival, ChannelSet, Charge, Cost, Credits};
use crate::prelude::*;
use crate::stream::{PacketsOut, Source, Word};

/// The receive engine: frames from the MAC to the link table, and the payloads that the table
/// accepts to the user.
///
/// A packet starts six cycles after its frame's last beat, or two if the table has previewed it. Where
/// frames can come faster than the table rules on them, they queue for it, which takes a few cycles
/// more. Reset drops all packets.
#[derive(Module, Default)]
pub struct Receiver<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub identity: Signal<In, Identity>,
    pub silent: Signal<In, Bit>,
    pub wary: Signal<In, Bit>,
    pub mac: Signal<In, Arrival<W, K>>,
    /// The port that `mac` comes from.
    pub mac_port: Signal<In, Port>,
    pub port: Vec<PacketsOut<W, K>>,
    /// As in the `Label` of the packet on each port.
    pub incarnation: Vec<Signal<Out, Life>>,
    pub frames: Source<Key>,
    pub arrival: Signal<Out, Frame>,
    /// The link table takes `arrival` in this cycle.
    pub arrival_taken: Signal<In, Bit>,
    /// Of use only in an express core.
    pub forecast: Signal<Out, Forecast>,
    /// The key on `frames` is for a preview, and that of three cycles ago was `admitted`.
    pub previewing: Signal<Out, Bit>,
    pub admitted: Signal<In, Bit>,
    /// The VCs whose buffer is half empty.
    pub roomy: Signal<Out, VcSet>,
    pub deliver: Signal<In, VcSet>,
    pub label: Signal<In, Label>,
    /// The link table has ruled on a frame.
    pub ruled: Signal<In, Bit>,
    pub cost: Signal<In, Cost>,
    pub lossless: Signal<In, ChannelSet>,
    pub charge: Signal<Out, Charge>,
    pub returned: Vec<Signal<Out, Credits>>,
    pub counts: Signal<Out, Counts>,
    capture: Capture<W, K>,
    inspector: Inspector,
    unpacker: Unpacker<W, K>,
    buffer: Vec<ReceiveBuffer<W, K>>,
    scout: Vec<Scout<K>>,
    meter: Vec<Meter>,
    backlog: Vec<Backlog>,
    staging: Vec<Staging<W, K>>,
    /// The frame that `inspector` shows has its payload in `staging`.
    staged: Vec<Reg<Bit>>,
    ended: Signal<Local, Ended>,
    ruled_label: Signal<Local, Label>,
    /// What the buffers are given.
    word: Signal<Local, Word<W>>,
    route: Signal<Local, Route>,
    accepted: Signal<Local, VcSet>,
    committed: Signal<Local, VcSet>,
    accepted_label: Signal<Local, Label>,
    has_room: Signal<Local, VcSet>,
    read: Signal<Local, VcSet>,
    queued: Const<Bit>,
    no_charge: Const<Charge>,
}

impl<const W: usize, const K: usize> Receiver<W, K> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            port: several(sizes.vcs, |_| PacketsOut::default()),
            incarnation: several(sizes.vcs, |_| Signal::default()),
            returned: several(sizes.vcs, |_| Signal::default()),
            scout: optional(sizes.express, || Scout::new(sizes)),
            meter: optional(sizes.metered, || Meter::new(sizes)),
            backlog: optional(sizes.queued, || Backlog::new(sizes)),
            staging: optional(sizes.queued, || Staging::new(sizes)),
            queued: Const::new(sizes.queued),
            staged: optional(sizes.queued, Reg::default),
            capture: Capture::new(config, sizes),
            inspector: Inspector::new(config, sizes),
            unpacker: Unpacker::new(sizes),
            buffer: several(sizes.vcs, |_| ReceiveBuffer::new(sizes)),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Receiver<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, capture, inspector, unpacker);
        self.capture.mac.next = self.mac.val();
        self.capture.mac_port.next = self.mac_port.val();
        self.capture.silent.next = self.silent.val();

        self.inspector.settings.next = self.settings.val();
        self.inspector.identity.next = self.identity.val();
        self.inspector.wary.next = self.wary.val();
        self.inspector.position.next = self.capture.position.val();
        self.inspector.fields.next = self.capture.fields.val();
        self.inspector.stored.next = self.unpacker.stored.val();
        self.counts.next = self.inspector.counts.val();
        self.unpacker.data.next = self.capture.data.val();
        self.unpacker.position.next = self.capture.position.val();
        self.unpacker.fields.next = self.capture.fields.val();

        self.has_room.next = 0.into();
        self.roomy.next = 0.into();
        self.read.next = 0.into();
        for vc in 0..self.buffer.len() {
            PacketsOut::<W, K>::link(&mut self.port[vc], &mut self.buffer[vc].port);
            self.incarnation[vc].next = self.buffer[vc].incarnation.val();
            self.has_room.next = self
                .has_room
                .val()
                .replace_bit(vc, self.buffer[vc].has_room.val());
            self.roomy.next = self
                .roomy
                .val()
                .replace_bit(vc, self.buffer[vc].half_empty.val());
            self.read.next = self.read.val().replace_bit(
                vc,
                self.buffer[vc].port.tvalid.val() && self.port[vc].tready.val(),
            );
            if self.buffer[vc].port.tvalid.val() && !self.port[vc].tready.val() {
                self.counts.next.stall_reader = true;
            }
            self.returned[vc].next = 0.into();
        }

        comment!("Only a frame that passed its checks is worth a place in a queue.");
        self.ended.next = self.inspector.ended.val();
        if self.queued.val() && !self.inspector.sound.val() {
            self.ended.next.announced = false;
        }
        self.charge.next = self.no_charge.val();
        self.ruled_label.next = self.label.val();
        for only in 0..self.meter.len() {
            clock!(self, clock, meter[only]);
            self.meter[only].ended.next = self.ended.val();
            self.meter[only].cost.next = self.cost.val();
            self.meter[only].lossless.next = self.lossless.val();
            self.meter[only].ruled.next = self.ruled.val();
            self.meter[only].deliver.next = self.deliver.val();
            self.charge.next = self.meter[only].charge.val();
            self.ruled_label.next.cost = self.meter[only].ruled_cost.val();
            for vc in 0..self.buffer.len() {
                self.meter[only].read[vc].next = self.buffer[vc].read_cost.val();
                self.returned[vc].next = self.meter[only].returned[vc].val();
            }
        }

        self.frames.data.next = self.capture.keys.data.val();
        self.frames.valid.next = self.capture.keys.valid.val();
        self.capture.keys.ready.next = self.frames.ready.val();
        self.capture.crowded.next = false;
        self.arrival.next = self.inspector.frame.val();
        self.unpacker.has_room.next = self.has_room.val();
        self.word.next = self.unpacker.word.val();
        self.route.next = self.unpacker.route.val();
        self.accepted.next = self.deliver.val();
        self.accepted_label.next = self.ruled_label.val();
        for only in 0..self.staging.len() {
            clock!(self, clock, backlog[only], staging[only], staged[only]);
            self.backlog[only].push.next = self.ended.val().announced;
            self.backlog[only].key.next = self.capture.keys.data.val();
            self.backlog[only].frame.next = self.inspector.frame.val();
            self.frames.data.next = self.backlog[only].keys.data.val();
            self.frames.valid.next = self.backlog[only].keys.valid.val();
            self.backlog[only].keys.ready.next = self.frames.ready.val();
            self.arrival.next = self.backlog[only].arrival.val();
            self.backlog[only].arrival_taken.next = self.arrival_taken.val();

            self.staged[only].d.next = self.capture.position.val().valid
                && self.capture.position.val().last
                && self.capture.position.val().past_header
                && self.unpacker.stored.val();
            self.staging[only].ended.next.staged = self.staged[only].q.val();
            self.staging[only].ended.next.judged = self.ended.val().announced;
            self.staging[only].arriving.next = self.unpacker.word.val();
            self.staging[only].bound_for.next = self.unpacker.route.val().to;
            self.staging[only].ruled.next = self.ruled.val();
            self.staging[only].deliver.next = self.deliver.val().any();
            self.staging[only].ruled_label.next = self.ruled_label.val();
            self.staging[only].read.next = self.read.val();
            self.capture.crowded.next = self.staging[only].crowded.val();
            self.unpacker.has_room.next = self.has_room.val() & self.staging[only].has_room.val();
            self.word.next = self.staging[only].word.val();
            self.route.next = self.staging[only].route.val();
            self.accepted.next = self.staging[only].accepted.val();
            self.accepted_label.next = self.staging[only].label.val();
        }

        self.committed.next = self.accepted.val();
        self.previewing.next = self.capture.previewing.val();
        self.capture.previews.next = false;
        self.forecast.next = self.capture.forecast.val();
        for only in 0..self.scout.len() {
            clock!(self, clock, scout[only]);
            self.scout[only].glimpse.next = self.capture.glimpse.val();
            self.scout[only].keep.next = self.mac.val().keep;
            self.scout[only].length.next = self.capture.fields.val().length.get_bits::<11>(0);
            self.scout[only].vc.next = self.capture.fields.val().vc.get_bits::<2>(0);
            self.scout[only].promising.next = self.inspector.promising.val();
            self.scout[only].admitted.next = self.admitted.val();
            self.scout[only].deliver.next = self.deliver.val();
            self.capture.previews.next = self.scout[only].previews.val();
            self.forecast.next.nearing = self.scout[only].nearing.val();
            self.accepted.next = self.scout[only].labelled.val();
            self.committed.next = self.scout[only].committed.val();
        }

        for vc in 0..self.buffer.len() {
            clock!(self, clock, buffer[vc]);
            self.buffer[vc].commit.next = self.committed.val().get_bit(vc);
            self.buffer[vc].push.next = self.route.val().to.get_bit(vc);
            self.buffer[vc].first.next = self.route.val().first;
            self.buffer[vc].word.next = self.word.val();
            self.buffer[vc].deliver.next = self.accepted.val().get_bit(vc);
            self.buffer[vc].label.next = self.accepted_label.val();
        }
    }
}
