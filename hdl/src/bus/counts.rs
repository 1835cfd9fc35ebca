/// Declares `$record`, with a flag for each counter in a list, and `$tally`, which gathers several
/// of those for a `CountersPage` of `$count` counters.
macro_rules! counts {
    ($record:ident, $tally:ident, $count:ident; $($(#[$doc:meta])* $index:literal $name:ident,)+) => {
        pub const $count: usize = [$($index),+].len();

        /// A flag for each counter, high in a cycle that adds one to it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
        pub struct $record {
            $($(#[$doc])* pub $name: Bit,)+
        }

        /// Gathers the counts of several blocks, a bit for each counter. Latency 1.
        #[derive(Module, Default)]
        pub struct $tally {
            pub clock: Signal<In, Domain>,
            pub from: Vec<Signal<In, $record>>,
            pub steps: Signal<Out, Bits<$count>>,
            gathered: Reg<$record>,
            any: Signal<Local, $record>,
        }

        impl $tally {
            pub fn new(sources: usize) -> Self {
                Self { from: $crate::build::several(sources, |_| Signal::default()), ..Self::default() }
            }
        }

        impl Logic for $tally {
            #[hdl_gen]
            fn update(&mut self) {
                clock!(self, clock, gathered);
                self.any.next = self.from[0].val();
                for source in 1..self.from.len() {
                    $(self.any.next.$name = self.any.val().$name || self.from[source].val().$name;)+
                }
                self.gathered.d.next = self.any.val();
                self.steps.next = bits::<$count>(0)$(.replace_bit($index, self.gathered.q.val().$name))+;
            }
        }
    };
}
pub(crate) use counts;
