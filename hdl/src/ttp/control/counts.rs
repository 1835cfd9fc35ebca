use crate::prelude::*;

macro_rules! transport_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(Counts, Tally, COUNTER_COUNT; $($list)+);
    };
}
ttpgen_spec::with_counters!(transport_counts);
