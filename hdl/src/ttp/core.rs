use ttpgen_spec::config::Config;

use super::control::{Axil, Control};
use super::links::Links;
use super::rx::Receiver;
use super::sizes::{Sizes, several};
use super::timebase::Timebase;
use super::tx::Transmitter;
use super::types::*;
use crate::prelude::*;
use crate::stream::{EventsOut, FramesIn, FramesOut, PacketsIn, PacketsOut, Source};

/// A TTPoE endpoint: packets reach other nodes exactly once and in order, over any Ethernet MAC.
///
/// One clock. Reset is synchronous, takes 16 cycles, and forgets every link and packet. No output
/// depends on an input of the same cycle. Only the streams of packets and frames, `local_mac`,
/// `clk` and `rst` are needed: every other input may be tied to zero.
#[derive(Module, Default)]
pub struct Core<const W: usize, const K: usize, const VCS: usize> {
    pub clock: Signal<In, Domain>,
    /// This node's address. Its low 24 bits are the node; peers share the upper 24.
    pub local_mac: Signal<In, Bits<48>>,
    /// Packets to send. `tdest`, read on the first beat, is the peer's node.
    pub s_axis_vc: Vec<PacketsIn<W, K>>,
    /// Packets received. `tid` is the sender's node. `tuser[0]`: more pieces follow.
    /// `tuser[1]`: the first packet of a link's life.
    pub m_axis_vc: Vec<PacketsOut<W, K>>,
    /// Frames to the MAC, without FCS.
    pub m_axis_mac: FramesOut<W, K>,
    /// Frames from the MAC, without FCS. `tuser` with `tlast` marks a bad one.
    pub s_axis_mac: FramesIn<W, K>,
    /// The registers.
    pub s_axil: Axil,
    /// Events: kind 7:0, VC 15:8, node 39:16, packets with an unknown outcome 63:40.
    pub m_axis_event: EventsOut,
    /// An event is waiting.
    pub irq: Signal<Out, Bit>,
    /// A bit for each VC: nothing is outstanding.
    pub tx_idle: Signal<Out, Bits<VCS>>,
    /// The MAC has no link.
    pub mac_down: Signal<In, Bit>,
    timebase: Timebase,
    rx: Receiver<W, K>,
    links: Links,
    tx: Transmitter<W, K>,
    control: Control,
    cable_out: Reg<Bit>,
}

impl<const W: usize, const K: usize, const VCS: usize> Core<W, K, VCS> {
    pub fn new(config: &Config) -> Self {
        let sizes = Sizes::new(config);
        Self {
            s_axis_vc: several(VCS, |_| PacketsIn::default()),
            m_axis_vc: several(VCS, |_| PacketsOut::default()),
            timebase: Timebase::new(),
            rx: Receiver::new(&sizes),
            links: Links::new(&sizes),
            tx: Transmitter::new(&sizes),
            control: Control::new(config, &sizes),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const VCS: usize> Logic for Core<W, K, VCS> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, timebase, rx, links, tx, control, cable_out);
        self.cable_out.d.next = self.mac_down.val();
        self.timebase.settings.next = self.control.settings.val();
        for vc in 0..VCS {
            PacketsIn::<W, K>::link(&mut self.s_axis_vc[vc], &mut self.tx.port[vc]);
            PacketsOut::<W, K>::link(&mut self.m_axis_vc[vc], &mut self.rx.port[vc]);
        }

        FramesIn::<W, K>::link(&mut self.s_axis_mac, &mut self.rx.mac);
        self.rx.settings.next = self.control.settings.val();
        self.rx.local_mac.next = self.local_mac.val();
        self.rx.silent.next = self.timebase.silent.val();
        self.rx.wary.next = self.timebase.wary.val();
        self.rx.deliver.next = self.links.deliver.val();
        self.rx.label.next = self.links.label.val();

        Source::<Key>::join(&mut self.rx.frames, &mut self.links.frames);
        Source::<Append>::join(&mut self.tx.appends, &mut self.links.appends);
        Source::<Command>::join(&mut self.control.commands, &mut self.links.commands);
        self.links.settings.next = self.control.settings.val();
        self.links.now.next = self.timebase.now.val();
        self.links.silent.next = self.timebase.silent.val();
        self.links.mac_down.next = self.cable_out.q.val();
        self.links.arrival.next = self.rx.arrival.val();
        self.links.roomy.next = self.rx.roomy.val();
        self.links.at_rest.next = self.tx.at_rest.val();
        self.links.work_has_room.next = self.tx.work_has_room.val();
        self.links.payload_taken.next = self.tx.payload_taken.val();

        FramesOut::<W, K>::link(&mut self.m_axis_mac, &mut self.tx.mac);
        self.tx.local_mac.next = self.local_mac.val();
        self.tx.mac_down.next = self.cable_out.q.val();
        self.tx.placement.next = self.links.placement.val();
        self.tx.work.next = self.links.work.val();
        self.tx.payload.next = self.links.payload.val();
        self.tx.control.next = self.links.control.val();
        self.tx.control_valid.next = self.links.control_valid.val();
        self.tx_idle.next = self.tx.idle.val().get_bits::<VCS>(0);

        Axil::link(&mut self.s_axil, &mut self.control.axil);
        EventsOut::link(&mut self.m_axis_event, &mut self.control.events);
        self.irq.next = self.control.events.tvalid.val();
        self.control.silent.next = self.timebase.silent.val();
        self.control.mac_down.next = self.cable_out.q.val();
        self.control.view.next = self.links.view.val();
        self.control.notice.next = self.tx.notice.val();
        self.control.rx_counts.next = self.rx.counts.val();
        self.control.link_counts.next = self.links.counts.val();
        self.control.tx_counts.next = self.tx.counts.val();
    }
}
