use std::ops::Range;

use ttpgen_spec::config::Config;

use super::{Identity, Transport};
use crate::build::user_ports;
use crate::bus::Axil;
use crate::link::types::ClientEnd;
use crate::link::{UeCable, Xgmii};
use crate::memory::axi::{Axi, AxiManager};
use crate::memory::{CommandsIn, CompletionsOut};
use crate::prelude::*;
use crate::stream::{EventsOut, PacketsIn, PacketsOut};

/// A TTPoE endpoint: packets reach other nodes exactly once and in order, over XGMII.
///
/// One clock. Reset is synchronous, takes 16 cycles, and forgets every link and packet. No output
/// depends on an input of the same cycle. Only the streams of packets, `xgmii`, `local_mac`,
/// `clk` and `rst` are needed: every other input may be tied to zero.
#[derive(Module, Default)]
pub struct Core<const VCS: usize> {
    pub clock: Signal<In, Domain>,
    /// This node's address. Its low 24 bits are the node; peers share the upper 24.
    pub local_mac: Signal<In, Bits<48>>,
    /// Packets to send. `tdest`, read on the first beat, is the peer's node.
    pub s_axis_vc: Vec<Maybe<PacketsIn<64, 8>>>,
    /// Packets received. `tid` is the sender's node. `tuser[0]`: more pieces follow.
    /// `tuser[1]`: the first packet of a link's life.
    pub m_axis_vc: Vec<Maybe<PacketsOut<64, 8>>>,
    /// Loads and stores for the peers' memory, through the windows.
    pub s_axi_mem: Maybe<Axi<64, 8>>,
    /// This node's memory, for the peers' requests and for commands.
    pub m_axi_mem: Maybe<AxiManager<64, 8>>,
    /// RDMA commands.
    pub s_axis_command: Maybe<CommandsIn>,
    /// Their completions, and the arrivals of immediates and messages.
    pub m_axis_completion: Maybe<CompletionsOut>,
    /// Messages, piece by piece. `tid` is the sender. `tuser[0]`: more follow. `tuser[1]`: the first.
    pub m_axis_message: Maybe<PacketsOut<64, 8>>,
    /// To and from the PCS, both on `clk`.
    pub xgmii: Xgmii,
    /// The registers.
    pub s_axil: Axil,
    /// Events: kind 7:0, VC 15:8, node 39:16, packets with an unknown outcome 63:40.
    pub m_axis_event: EventsOut,
    /// An event is waiting.
    pub irq: Signal<Out, Bit>,
    /// A bit for each VC: nothing is outstanding.
    pub tx_idle: Signal<Out, Bits<VCS>>,
    transport: Transport<64, 8>,
    cable: UeCable,
    nobody: Const<Identity>,
    _user_vcs: Range<usize>,
    _engines: usize,
}

impl<const VCS: usize> Core<VCS> {
    pub fn new(config: &Config) -> Self {
        Self {
            s_axis_vc: user_ports(config),
            m_axis_vc: user_ports(config),
            s_axi_mem: Maybe::new(config.memory_enabled),
            m_axi_mem: Maybe::new(config.memory_enabled),
            s_axis_command: Maybe::new(config.memory_enabled),
            m_axis_completion: Maybe::new(config.memory_enabled),
            m_axis_message: Maybe::new(config.memory_enabled),
            transport: Transport::new(config),
            cable: UeCable::new(config),
            _user_vcs: config.user_vcs(),
            _engines: config.memory_enabled.into(),
            ..Self::default()
        }
    }
}

impl<const VCS: usize> Logic for Core<VCS> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, transport, cable);
        for vc in self._user_vcs.start..self._user_vcs.end {
            PacketsIn::<64, 8>::link(&mut self.s_axis_vc[vc], &mut self.transport.sent[vc]);
            PacketsOut::<64, 8>::link(&mut self.m_axis_vc[vc], &mut self.transport.received[vc]);
        }
        for vc in 0..VCS {
            self.cable.returned[vc].next = self.transport.returned[vc].val();
        }
        Axil::link(&mut self.s_axil, &mut self.transport.axil);
        for _only in 0..self._engines {
            Axi::<64, 8>::link(&mut self.s_axi_mem, &mut self.transport.s_axi_mem);
            AxiManager::<64, 8>::link(&mut self.m_axi_mem, &mut self.transport.m_axi_mem);
            CommandsIn::link(&mut self.s_axis_command, &mut self.transport.s_axis_command);
            CompletionsOut::link(
                &mut self.m_axis_completion,
                &mut self.transport.m_axis_completion,
            );
            PacketsOut::<64, 8>::link(&mut self.m_axis_message, &mut self.transport.m_axis_message);
        }
        EventsOut::link(&mut self.m_axis_event, &mut self.transport.events);
        self.transport.identity.next = self.nobody.val();
        self.transport.identity.next.mac = self.local_mac.val();
        self.irq.next = self.transport.events.tvalid.val();
        self.tx_idle.next = self.transport.idle.val().get_bits::<VCS>(0);

        ClientEnd::<64, 8>::join(&mut self.transport.layer, &mut self.cable.service);
        self.cable.lull.next = self.transport.lull.val();
        self.cable.bus.next = self.transport.bus.val();
        self.transport.layer_read_data.next = self.cable.read_data.val();
        self.transport.layer_busy.next = self.cable.busy.val();

        self.cable.local_mac.next = self.local_mac.val();
        Xgmii::link(&mut self.xgmii, &mut self.cable.xgmii);
    }
}
