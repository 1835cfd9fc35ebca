use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;

use super::types::*;
use super::{Engines, Ue};
use crate::build::several;
use crate::bus::{Bus, Value};
use crate::prelude::*;

/// Eight byte lanes each way, lane 0 lowest.
#[derive(LogicInterface, Default)]
pub struct Xgmii {
    pub txd: Signal<Out, Bits<64>>,
    pub txc: Signal<Out, Bits<8>>,
    pub rxd: Signal<In, Bits<64>>,
    pub rxc: Signal<In, Bits<8>>,
}

/// What lies between a client and XGMII: the link layer on its `ue` carrier.
#[derive(Module, Default)]
pub struct UeCable {
    pub clock: Signal<In, Domain>,
    pub local_mac: Signal<In, Bits<48>>,
    pub service: ServiceEnd<64, 8>,
    /// No client frame is about to come.
    pub lull: Signal<In, Bit>,
    pub returned: Vec<Signal<In, Credits>>,
    pub link_up: Signal<Out, Bit>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub xgmii: Xgmii,
    engines: Engines<64, 8>,
    ue: Ue,
}

impl UeCable {
    pub fn new(config: &Config) -> Self {
        let plan = Plan::new(config);
        Self {
            returned: several(plan.vcs, |_| Signal::default()),
            engines: Engines::new(config),
            ue: Ue::new(&plan),
            ..Self::default()
        }
    }
}

impl Logic for UeCable {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, engines, ue);
        ServiceEnd::<64, 8>::link(&mut self.service, &mut self.engines.service);
        self.engines.local_mac.next = self.local_mac.val();
        self.engines.lull.next = self.lull.val();
        for vc in 0..self.returned.len() {
            self.engines.returned[vc].next = self.returned[vc].val();
        }
        self.link_up.next = self.engines.link_up.val();
        self.engines.bus.next = self.bus.val();
        self.read_data.next = self.engines.read_data.val();
        self.busy.next = self.engines.busy.val();

        EngineEnd::<64, 8>::join(&mut self.engines.carrier, &mut self.ue.engines);
        self.xgmii.txd.next = self.ue.xgmii_txd.val();
        self.xgmii.txc.next = self.ue.xgmii_txc.val();
        self.ue.xgmii_rxd.next = self.xgmii.rxd.val();
        self.ue.xgmii_rxc.next = self.xgmii.rxc.val();
    }
}
