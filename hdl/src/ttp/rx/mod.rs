//! The receive engine.

mod buffer;
mod capture;
mod inspector;
mod meter;
mod opcode;
mod unpacker;

use buffer::ReceiveBuffer;
use capture::Capture;
use inspector::Inspector;
use meter::Meter;
use ttpgen_spec::config::Config;
use unpacker::Unpacker;

use super::control::Counts;
use super::header::Identity;
use super::sizes::Sizes;
use super::types::*;
use crate::build::optional;
use crate::build::several;
use crate::link::types::{Arrival, ChannelSet, Charge, Cost, Credits};
use crate::prelude::*;
use crate::stream::{PacketsOut, Source};

/// The receive engine: frames from the MAC to the link table, and the payloads that the table
/// accepts to the user.
///
/// A packet starts seven cycles after its frame's last beat. Reset drops all packets.
#[derive(Module, Default)]
pub struct Receiver<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub identity: Signal<In, Identity>,
    pub silent: Signal<In, Bit>,
    pub wary: Signal<In, Bit>,
    pub mac: Signal<In, Arrival<W, K>>,
    pub port: Vec<PacketsOut<W, K>>,
    pub frames: Source<Key>,
    pub arrival: Signal<Out, Frame>,
    /// The link table takes `arrival` in this cycle.
    pub arrival_taken: Signal<In, Bit>,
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
    meter: Vec<Meter>,
    has_room: Signal<Local, VcSet>,
    no_charge: Const<Charge>,
}

impl<const W: usize, const K: usize> Receiver<W, K> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            port: several(sizes.vcs, |_| PacketsOut::default()),
            returned: several(sizes.vcs, |_| Signal::default()),
            meter: optional(sizes.metered, || Meter::new(sizes.vcs)),
            capture: Capture::new(config, sizes),
            inspector: Inspector::new(config),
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
        Source::<Key>::link(&mut self.frames, &mut self.capture.keys);
        self.capture.silent.next = self.silent.val();

        self.inspector.settings.next = self.settings.val();
        self.inspector.identity.next = self.identity.val();
        self.inspector.wary.next = self.wary.val();
        self.inspector.position.next = self.capture.position.val();
        self.inspector.fields.next = self.capture.fields.val();
        self.inspector.stored.next = self.unpacker.stored.val();
        self.arrival.next = self.inspector.frame.val();
        self.counts.next = self.inspector.counts.val();

        self.has_room.next = 0.into();
        self.roomy.next = 0.into();
        for vc in 0..self.buffer.len() {
            clock!(self, clock, buffer[vc]);
            PacketsOut::<W, K>::link(&mut self.port[vc], &mut self.buffer[vc].port);
            self.buffer[vc].push.next = self.unpacker.route.val().to.get_bit(vc);
            self.buffer[vc].first.next = self.unpacker.route.val().first;
            self.buffer[vc].word.next = self.unpacker.word.val();
            self.buffer[vc].deliver.next = self.deliver.val().get_bit(vc);
            self.buffer[vc].label.next = self.label.val();
            self.returned[vc].next = 0.into();
            self.has_room.next = self
                .has_room
                .val()
                .replace_bit(vc, self.buffer[vc].has_room.val());
            self.roomy.next = self
                .roomy
                .val()
                .replace_bit(vc, self.buffer[vc].half_empty.val());
            if self.buffer[vc].port.tvalid.val() && !self.port[vc].tready.val() {
                self.counts.next.stall_reader = true;
            }
        }
        self.unpacker.data.next = self.capture.data.val();
        self.unpacker.position.next = self.capture.position.val();
        self.unpacker.fields.next = self.capture.fields.val();
        self.unpacker.has_room.next = self.has_room.val();

        self.charge.next = self.no_charge.val();
        for only in 0..self.meter.len() {
            clock!(self, clock, meter[only]);
            self.meter[only].ended.next = self.inspector.ended.val();
            self.meter[only].cost.next = self.cost.val();
            self.meter[only].lossless.next = self.lossless.val();
            self.meter[only].ruled.next = self.ruled.val();
            self.meter[only].deliver.next = self.deliver.val();
            self.charge.next = self.meter[only].charge.val();
            for vc in 0..self.buffer.len() {
                self.buffer[vc].label.next.cost = self.meter[only].ruled_cost.val();
                self.meter[only].read[vc].next = self.buffer[vc].read_cost.val();
                self.returned[vc].next = self.meter[only].returned[vc].val();
            }
        }
    }
}
