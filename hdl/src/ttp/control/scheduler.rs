use ttpgen_spec::config::Config;

use crate::build::optional;
use crate::bus::{Bus, Value, register_file};
use crate::prelude::*;
use crate::ttp::types::*;

register_file! {
    /// How the VCs share the wire.
    PolicyFile,
    writes [strict_priority, weight0, weight1, weight2],
    reads []
}

register_file! {
    /// The links' rate limits.
    LimitsFile,
    writes [common_rate, next_rate],
    reads [limit_refused]
}

/// The scheduler's page.
///
/// `read_data` follows the address by a cycle. Reset restores the configuration's values.
#[derive(Module, Default)]
pub struct SchedulerPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub limit_refused: Signal<In, Bit>,
    pub policy: Signal<Out, Policy>,
    pub limits: Signal<Out, Limits>,
    policy_file: PolicyFile,
    limits_file: Vec<LimitsFile>,
    unlimited: Const<Limits>,
}

impl SchedulerPage {
    pub fn new(config: &Config) -> Self {
        Self {
            policy_file: PolicyFile::new(config),
            limits_file: optional(config.scheduler_rate_limits, || LimitsFile::new(config)),
            ..Self::default()
        }
    }
}

impl Logic for SchedulerPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, policy_file);
        self.policy_file.bus.next = self.bus.val();
        self.read_data.next = self.policy_file.read_data.val();
        self.policy.next.strict = self.policy_file.strict_priority.val().get_bit(0);
        self.policy.next.weights = (self.policy_file.weight0.val()
            | (self.policy_file.weight1.val() << 5)
            | (self.policy_file.weight2.val() << 10))
            .get_bits::<15>(0);

        self.limits.next = self.unlimited.val();
        for only in 0..self.limits_file.len() {
            clock!(self, clock, limits_file[only]);
            self.limits_file[only].bus.next = self.bus.val();
            self.limits_file[only].limit_refused.next = bits::<32>(0) + self.limit_refused.val();
            self.read_data.next = self.read_data.val() | self.limits_file[only].read_data.val();
            self.limits.next.common_rate =
                self.limits_file[only].common_rate.val().get_bits::<17>(0);
            self.limits.next.next_rate = self.limits_file[only].next_rate.val().get_bits::<17>(0);
        }
    }
}
