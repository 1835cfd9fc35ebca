use std::ops::Range;

use ttpgen_spec::config::Config;

use super::congestion::Governor;
use super::control::Control;
use super::header::Identity;
use super::links::Links;
use super::rx::Receiver;
use super::sizes::Sizes;
use super::timebase::Timebase;
use super::tx::Transmitter;
use super::types::*;
use crate::build::{optional, several, user_ports};
use crate::bus::{Axil, Bus, Value};
use crate::fabric::FabricCounts;
use crate::link::types::{ClientEnd, Credits, Flit};
use crate::memory::axi::{Axi, AxiManager};
use crate::memory::{CommandsIn, CompletionsOut, MemoryEngine};
use crate::prelude::*;
use crate::stream::{EventsOut, PacketsIn, PacketsOut, Received, Sent, Source};

/// What joins the transport to a fabric's ports, beside the frames.
#[derive(LogicInterface, Default)]
pub struct FabricPort {
    pub news: Signal<In, PortNews>,
    /// The port of the frame to send.
    pub bound_for: Signal<Out, Port>,
    pub counts: Signal<Out, FabricCounts>,
}

/// The TTPoE engines and their registers, between user logic and a link layer or a bare MAC.
///
/// Reset forgets every link and packet.
#[derive(Module, Default)]
pub struct Transport<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub identity: Signal<In, Identity>,
    pub sent: Vec<Maybe<PacketsIn<W, K>>>,
    pub received: Vec<Maybe<PacketsOut<W, K>>>,
    pub s_axi_mem: Maybe<Axi<W, K>>,
    pub m_axi_mem: Maybe<AxiManager<W, K>>,
    pub s_axis_command: Maybe<CommandsIn>,
    pub m_axis_completion: Maybe<CompletionsOut>,
    pub m_axis_message: Maybe<PacketsOut<W, K>>,
    pub axil: Axil,
    pub events: EventsOut,
    /// The VCs that have nothing outstanding.
    pub idle: Signal<Out, VcSet>,
    pub layer: ClientEnd<W, K>,
    pub fabric: Maybe<FabricPort>,
    /// For each VC, the credits that left its receive buffer in this cycle.
    pub returned: Vec<Signal<Out, Credits>>,
    /// No packet is about to be sent.
    pub lull: Signal<Out, Bit>,
    /// Nothing may be sent yet.
    pub silent: Signal<Out, Bit>,
    /// The link layer's register pages.
    pub bus: Signal<Out, Bus>,
    pub layer_read_data: Signal<In, Value>,
    pub layer_busy: Signal<In, Bit>,
    timebase: Timebase,
    rx: Receiver<W, K>,
    links: Links,
    tx: Transmitter<W, K>,
    governor: Vec<Governor>,
    memory: Vec<MemoryEngine<W, K>>,
    control: Control,
    read_data: Signal<Local, Value>,
    stalled: Maybe<Signal<Local, VcSet>>,
    /// Several ports each drop the frames for a MAC that is down, and keep count of them.
    multiport: Const<Bit>,
    no_news: Const<PortNews>,
    _fabrics: usize,
    _user_vcs: Range<usize>,
    _request_vc: usize,
    _response_vc: usize,
}

impl<const W: usize, const K: usize> Transport<W, K> {
    pub fn new(config: &Config) -> Self {
        let sizes = Sizes::new(config);
        Self {
            sent: user_ports(config),
            received: user_ports(config),
            s_axi_mem: Maybe::new(config.memory_enabled),
            m_axi_mem: Maybe::new(config.memory_enabled),
            s_axis_command: Maybe::new(config.memory_enabled),
            m_axis_completion: Maybe::new(config.memory_enabled),
            m_axis_message: Maybe::new(config.memory_enabled),
            returned: several(config.vcs, |_| Signal::default()),
            timebase: Timebase::new(),
            rx: Receiver::new(config, &sizes),
            links: Links::new(config, &sizes),
            tx: Transmitter::new(config, &sizes),
            governor: optional(sizes.adaptive, || Governor::new(config, &sizes)),
            memory: optional(config.memory_enabled, || MemoryEngine::new(config)),
            control: Control::new(config, &sizes),
            stalled: Maybe::new(config.memory_enabled),
            fabric: Maybe::new(sizes.steered),
            multiport: Const::new(config.is_multiport()),
            _fabrics: sizes.steered.into(),
            _user_vcs: config.user_vcs(),
            _request_vc: config.memory_request_vc,
            _response_vc: config.memory_response_vc,
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Transport<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, timebase, rx, links, tx, control);
        self.silent.next = self.timebase.silent.val();
        self.timebase.settings.next = self.control.settings.val();
        for vc in self._user_vcs.start..self._user_vcs.end {
            PacketsIn::<W, K>::link(&mut self.sent[vc], &mut self.tx.port[vc]);
            PacketsOut::<W, K>::link(&mut self.received[vc], &mut self.rx.port[vc]);
        }
        for vc in 0..self.returned.len() {
            self.returned[vc].next = self.rx.returned[vc].val();
        }

        self.rx.mac.next = self.layer.arrival.val();
        self.rx.mac_port.next = 0.into();
        self.rx.cost.next = self.layer.cost.val();
        self.rx.lossless.next = self.layer.lossless.val();
        self.layer.charge.next = self.rx.charge.val();
        self.rx.ruled.next = self.links.ruled.val();
        self.rx.settings.next = self.control.settings.val();
        self.rx.identity.next = self.identity.val();
        self.rx.arrival_taken.next = self.links.arrival_taken.val();
        self.rx.admitted.next = self.links.admitted.val();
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
        self.links.wary.next = self.timebase.wary.val();
        self.links.mac_down.next = self.layer.down.val();
        self.links.arrival.next = self.rx.arrival.val();
        self.links.previewing.next = self.rx.previewing.val();
        self.links.frame_forecast.next = self.rx.forecast.val();
        self.links.append_forecast.next = self.tx.forecast.val();
        self.links.roomy.next = self.rx.roomy.val();
        self.links.allowed.next = self.layer.allowed.val().get_bits::<4>(0);
        self.links.at_rest.next = self.tx.at_rest.val();
        self.links.work_has_room.next = self.tx.work_has_room.val();
        self.links.head.next = self.tx.head.val();
        self.links.settled.next = self.tx.settled.val();
        self.links.payload_left.next = self.tx.payload_left.val();
        self.links.outranked.next = self.tx.outranked.val();
        self.links.pooled.next = self.layer.pooled.val();
        self.links.limits.next = self.control.limits.val();

        Source::<Flit<W, K>>::link(&mut self.layer.flits, &mut self.tx.flits);
        self.lull.next = self.tx.lull.val();
        self.tx.tied.next = 0.into();
        self.tx.identity.next = self.identity.val();
        self.tx.mac_down.next = self.layer.down.val() && !self.multiport.val();
        self.tx.news.next = self.no_news.val();
        self.tx.spared.next = false;
        self.tx.placement.next = self.links.placement.val();
        self.tx.work.next = self.links.work.val();
        self.tx.payload.next = self.links.payload.val();
        self.tx.piece.next = self.links.piece.val();
        self.tx.policy.next = self.control.policy.val();
        self.tx.control.next = self.links.control.val();
        self.tx.control_valid.next = self.links.control_valid.val();
        self.idle.next = self.tx.idle.val();

        Axil::link(&mut self.axil, &mut self.control.axil);
        EventsOut::link(&mut self.events, &mut self.control.events);
        self.bus.next = self.control.bus.val();
        self.read_data.next = self.layer_read_data.val();
        self.control.layer_busy.next = self.layer_busy.val();
        self.control.silent.next = self.timebase.silent.val();
        self.control.mac_down.next = self.layer.down.val();
        self.control.view.next = self.links.view.val();
        self.control.notice.next = self.tx.notice.val();
        self.control.rx_counts.next = self.rx.counts.val();
        self.control.link_counts.next = self.links.counts.val();
        self.control.tx_counts.next = self.tx.counts.val();

        for _only in 0..self._fabrics {
            self.rx.mac_port.next = self.fabric.news.val().origin;
            self.tx.news.next = self.fabric.news.val();
            self.links.steering.news.next = self.fabric.news.val();
            self.links.steering.room.next = self.tx.room.val();
            self.links.steering.own.next = self.identity.val().mac.get_bits::<2>(0);
            self.tx.spared.next = self.links.steering.spared.val();
            self.fabric.bound_for.next = self.tx.bound_for.val();
            self.fabric.counts.next = self.links.steering.counts.val();
        }

        self.links.window.next = 0.into();
        self.tx.stamp.next = 0.into();
        for only in 0..self.governor.len() {
            clock!(self, clock, governor[only]);
            self.governor[only].now.next = self.timebase.now.val();
            self.governor[only].bus.next = self.control.bus.val();
            self.read_data.next = self.read_data.val() | self.governor[only].read_data.val();
            self.governor[only].read_slot.next = self.links.read_slot.val();
            self.governor[only].feedback.next = self.links.feedback.val();
            self.links.window.next = self.governor[only].window.val();
            self.tx.stamp.next = self.governor[only].stamp.val();
        }

        for only in 0..self.memory.len() {
            clock!(self, clock, memory[only]);
            Axi::<W, K>::link(&mut self.s_axi_mem, &mut self.memory[only].accesses);
            AxiManager::<W, K>::link(&mut self.m_axi_mem, &mut self.memory[only].memory);
            CommandsIn::link(&mut self.s_axis_command, &mut self.memory[only].commands);
            CompletionsOut::link(
                &mut self.m_axis_completion,
                &mut self.memory[only].completions,
            );
            PacketsOut::<W, K>::link(&mut self.m_axis_message, &mut self.memory[only].messages);

            self.stalled.next = 0.into();
            for vc in self._request_vc..self._request_vc + 1 {
                Sent::<W, K>::join(&mut self.memory[only].requests_out, &mut self.tx.port[vc]);
                Received::<W, K>::join(&mut self.memory[only].requests_in, &mut self.rx.port[vc]);
                self.tx.tied.next = bits::<4>(0).replace_bit(vc, self.memory[only].tied.val());
                self.memory[only].life.next = self.rx.incarnation[vc].val();
            }
            for vc in self._response_vc..self._response_vc + 1 {
                Sent::<W, K>::join(&mut self.memory[only].responses_out, &mut self.tx.port[vc]);
                Received::<W, K>::join(&mut self.memory[only].responses_in, &mut self.rx.port[vc]);
            }
            for vc in 0..self.sent.len() {
                self.stalled.next = self.stalled.val().replace_bit(
                    vc,
                    self.tx.port[vc].tvalid.val() && !self.tx.port[vc].tready.val(),
                );
            }
            self.links.memory.stalled.next = self.stalled.val();
            self.memory[only].sighting.next = self.links.memory.sighting.val();
            self.links.memory.awaited.next = self.memory[only].awaited.val();
            self.memory[only].quarter.next = self.links.memory.quarter.val();
            Source::<Node>::join(
                &mut self.memory[only].overdue,
                &mut self.links.memory.overdue,
            );
            self.memory[only].bus.next = self.control.bus.val();
            self.read_data.next = self.read_data.val() | self.memory[only].read_data.val();
            self.control.layer_busy.next = self.layer_busy.val() || self.memory[only].busy.val();
        }
        self.control.layer_read_data.next = self.read_data.val();
    }
}
