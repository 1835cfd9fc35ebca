use crate::prelude::*;

macro_rules! layer_counts {
    ($($list:tt)+) => {
        crate::bus::counts!(LayerCounts, LayerTally, LAYER_COUNTERS; $($list)+);
    };
}
ttpgen_spec::with_layer_counters!(layer_counts);
