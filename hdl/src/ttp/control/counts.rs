use ttpgen_spec::registers::COUNTERS;

use crate::prelude::*;

pub const COUNTER_COUNT: usize = COUNTERS.len();

macro_rules! counts {
    ($($(#[$doc:meta])* $index:literal $name:ident,)+) => {
        /// A flag for each counter, high in a cycle that adds one to it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
        pub struct Counts {
            $($(#[$doc])* pub $name: Bit,)+
        }

        /// Gathers the counts of all engines, a bit for each counter. Latency 1.
        #[derive(Module, Default)]
        pub struct Tally {
            pub clock: Signal<In, Domain>,
            pub rx: Signal<In, Counts>,
            pub links: Signal<In, Counts>,
            pub tx: Signal<In, Counts>,
            pub events: Signal<In, Counts>,
            pub steps: Signal<Out, Bits<COUNTER_COUNT>>,
            gathered: Reg<Counts>,
        }

        impl Logic for Tally {
            #[hdl_gen]
            fn update(&mut self) {
                clock!(self, clock, gathered);
                $(self.gathered.d.next.$name = self.rx.val().$name
                    || self.links.val().$name
                    || self.tx.val().$name
                    || self.events.val().$name;)+
                self.steps.next =
                    bits::<COUNTER_COUNT>(0)$(.replace_bit($index, self.gathered.q.val().$name))+;
            }
        }
    };
}
ttpgen_spec::with_counters!(counts);
