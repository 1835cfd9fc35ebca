use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;

use super::outlet::Outlet;
use super::types::*;
use super::{Engines, Framed};
use crate::build::{optional, several};
use crate::bus::{Bus, Value};
use crate::prelude::*;
use crate::stream::{FramesIn, FramesOut};

/// What lies between a client and an ordinary MAC: the link layer on its `framed` carrier, or, if
/// neither LLR nor CBFC is wanted, only an output register.
#[derive(Module, Default)]
pub struct Cable<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub local_mac: Signal<In, Bits<48>>,
    pub service: ServiceEnd<W, K>,
    /// No client frame is about to come.
    pub lull: Signal<In, Bit>,
    /// Nothing may be sent yet.
    pub silent: Signal<In, Bit>,
    pub returned: Vec<Signal<In, Credits>>,
    /// Frames get through.
    pub link_up: Signal<Out, Bit>,
    /// As in `Engines`.
    pub unconfirmed: Signal<Out, Sequence>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub mac_down: Signal<In, Bit>,
    pub to_mac: FramesOut<W, K>,
    pub from_mac: FramesIn<W, K>,
    engines: Vec<Engines<W, K>>,
    framed: Vec<Framed<W, K>>,
    outlet: Vec<Outlet<W, K>>,
    cable_out: Vec<Reg<Bit>>,
    blank: Const<Arrival<W, K>>,
}

impl<const W: usize, const K: usize> Cable<W, K> {
    pub fn new(config: &Config) -> Self {
        let plan = Plan::new(config);
        let layered = plan.llr || plan.cbfc;
        Self {
            returned: several(plan.vcs, |_| Signal::default()),
            engines: optional(layered, || Engines::new(config)),
            framed: optional(layered, || Framed::new(&plan)),
            outlet: optional(!layered, Outlet::new),
            cable_out: optional(!layered, Reg::default),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Cable<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        for only in 0..self.engines.len() {
            clock!(self, clock, engines[only], framed[only]);
            ServiceEnd::<W, K>::link(&mut self.service, &mut self.engines[only].service);
            EngineEnd::<W, K>::join(
                &mut self.engines[only].carrier,
                &mut self.framed[only].engines,
            );
            FramesOut::<W, K>::link(&mut self.to_mac, &mut self.framed[only].to_mac);
            FramesIn::<W, K>::link(&mut self.from_mac, &mut self.framed[only].from_mac);
            self.engines[only].local_mac.next = self.local_mac.val();
            self.engines[only].lull.next = self.lull.val();
            self.engines[only].bus.next = self.bus.val();
            for vc in 0..self.returned.len() {
                self.engines[only].returned[vc].next = self.returned[vc].val();
            }
            self.unconfirmed.next = self.engines[only].unconfirmed.val();
            self.link_up.next = self.engines[only].link_up.val();
            self.read_data.next = self.engines[only].read_data.val();
            self.busy.next = self.engines[only].busy.val();
            self.framed[only].local_mac.next = self.local_mac.val();
            self.framed[only].lull.next = self.lull.val();
            self.framed[only].mac_down.next = self.mac_down.val() || self.silent.val();
        }

        for only in 0..self.outlet.len() {
            clock!(self, clock, outlet[only], cable_out[only]);
            FramesOut::<W, K>::link(&mut self.to_mac, &mut self.outlet[only].mac);
            self.outlet[only].sink.data.next.data = self.service.flits.data.val().data;
            self.outlet[only].sink.data.next.keep = self.service.flits.data.val().keep;
            self.outlet[only].sink.data.next.last = self.service.flits.data.val().last;
            self.outlet[only].sink.valid.next = self.service.flits.valid.val();
            self.service.flits.ready.next = self.outlet[only].sink.ready.val();
            self.cable_out[only].d.next = self.mac_down.val();
            self.service.down.next = self.cable_out[only].q.val();
            self.unconfirmed.next = !bits::<20>(0);
            self.link_up.next = !self.cable_out[only].q.val();
            self.service.arrival.next = self.blank.val();
            self.service.arrival.next.valid = self.from_mac.tvalid.val();
            self.service.arrival.next.data = self.from_mac.tdata.val();
            self.service.arrival.next.keep = self.from_mac.tkeep.val();
            self.service.arrival.next.last = self.from_mac.tlast.val();
            self.service.arrival.next.bad = self.from_mac.tuser.val();
            self.service.allowed.next = !bits::<32>(0);
            self.service.pooled.next = false;
            self.service.cost.next = 0.into();
            self.service.lossless.next = 0.into();
            self.read_data.next = 0.into();
            self.busy.next = false;
        }
    }
}
