use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::PARTITIONS;
use ttpgen_spec::registers::SWITCH_COUNTERS_PAGE;

use super::input::Input;
use super::notifier::Notifier;
use super::output::Output;
use super::types::*;
use crate::build::several;
use crate::bus::{Bus, CountersPage, Value, register_file};
use crate::link::Cable;
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{FramesIn, FramesOut, Source};

register_file! {
    /// The setting that each port of a switch has.
    SwitchPortFile,
    writes [port_partitions],
    reads []
}

/// One port of the switch: its link layer, its input and its output, and their registers.
///
/// Reset drops every frame.
#[derive(Module, Default)]
pub struct SwitchPort<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub local_mac: Signal<In, Bits<48>>,
    pub rules: Signal<In, Rules>,
    pub reroute: Signal<In, Reroute>,
    /// A bit for this port.
    pub own: Signal<In, PortSet>,
    pub to_mac: FramesOut<W, K>,
    pub from_mac: FramesIn<W, K>,
    pub mac_down: Signal<In, Bit>,
    /// Frames get through. It falls with `mac_down` at once, though LLR would hide that for a while.
    pub up: Signal<Out, Bit>,
    /// The input's side of the crossbar.
    pub invited: Vec<Signal<In, Invitation>>,
    pub offer: Vec<Signal<Out, Offer>>,
    pub slice: Signal<Out, Slice<W>>,
    /// The output's.
    pub invitation: Vec<Signal<Out, Invitation>>,
    pub offered: Vec<Signal<In, Offer>>,
    pub offered_slice: Vec<Signal<In, Slice<W>>>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    cable: Cable<W, K>,
    receiver: Input<W, K>,
    sender: Output<W, K>,
    notifier: Notifier<W, K>,
    live: Reg<Bit>,
    file: SwitchPortFile,
    tally: SwitchTally,
    counters: CountersPage<SWITCH_COUNTERS>,
}

impl<const W: usize, const K: usize> SwitchPort<W, K> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            invited: several(sizes.ports, |_| Signal::default()),
            offer: several(sizes.ports, |_| Signal::default()),
            invitation: several(sizes.ports, |_| Signal::default()),
            offered: several(sizes.ports, |_| Signal::default()),
            offered_slice: several(sizes.ports, |_| Signal::default()),
            cable: Cable::new(config),
            receiver: Input::new(config, sizes),
            sender: Output::new(sizes),
            notifier: Notifier::new(config, sizes),
            file: SwitchPortFile::new(config),
            tally: SwitchTally::new(2),
            counters: CountersPage::new(SWITCH_COUNTERS_PAGE),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for SwitchPort<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, cable, receiver, sender, notifier, live, file, tally, counters
        );
        FramesOut::<W, K>::link(&mut self.to_mac, &mut self.cable.to_mac);
        FramesIn::<W, K>::link(&mut self.from_mac, &mut self.cable.from_mac);
        self.cable.local_mac.next = self.local_mac.val();
        self.cable.mac_down.next = self.mac_down.val();
        self.cable.silent.next = false;
        self.live.d.next = self.cable.link_up.val() && !self.mac_down.val();
        self.up.next = self.live.q.val();

        self.receiver.rules.next = self.rules.val();
        self.receiver.reroute.next = self.reroute.val();
        self.receiver.own.next = self.own.val();
        self.receiver.partitions.next = self.file.port_partitions.val().get_bits::<PARTITIONS>(0);
        self.receiver.arrival.next = self.cable.service.arrival.val();
        self.receiver.cost.next = self.cable.service.cost.val();
        self.receiver.lossless.next = self.cable.service.lossless.val();
        self.cable.service.charge.next = self.receiver.charge.val();
        for vc in 0..self.receiver.returned.len() {
            self.cable.returned[vc].next = self.receiver.returned[vc].val();
        }
        self.slice.next = self.receiver.slice.val();
        for port in 0..self.offer.len() {
            self.receiver.invitation[port].next = self.invited[port].val();
            self.offer[port].next = self.receiver.offer[port].val();
            self.invitation[port].next = self.sender.invitation[port].val();
            self.sender.offer[port].next = self.offered[port].val();
            self.sender.slice[port].next = self.offered_slice[port].val();
        }

        self.sender.toll.next = self.rules.val().toll;
        self.sender.down.next = !self.live.q.val();
        self.sender.allowed.next = self.cable.service.allowed.val();
        self.cable.lull.next = self.sender.lull.val();
        Source::<Flit<W, K>>::join(&mut self.sender.flits, &mut self.notifier.sink);
        Source::<Flit<W, K>>::join(&mut self.notifier.source, &mut self.cable.service.flits);
        self.notifier.down.next = !self.live.q.val();
        self.notifier.slice.next = self.receiver.slice.val();
        self.notifier.passage.next = self.receiver.passage.val();
        self.notifier.up.next = self.rules.val().up;
        self.receiver.notifying.next = self.notifier.notifying.val();

        self.tally.from[0].next = self.receiver.entry_counts.val();
        self.tally.from[1].next = self.receiver.exit_counts.val();
        self.tally.from[1].next.switch_tx_notices = self.notifier.sent.val();
        self.tally.from[1].next.switch_tx_frames = self.sender.flits.valid.val()
            && self.notifier.sink.ready.val()
            && self.sender.flits.data.val().last;
        self.counters.steps.next = self.tally.steps.val();
        self.counters.bus.next = self.bus.val();
        self.file.bus.next = self.bus.val();
        self.cable.bus.next = self.bus.val();
        self.read_data.next =
            self.file.read_data.val() | self.counters.read_data.val() | self.cable.read_data.val();
        self.busy.next = self.counters.busy.val() || self.cable.busy.val();
    }
}
