//! ttpgen's hardware, described in rust-hdl.

mod link;
#[doc(hidden)]
pub mod prelude;
mod primitive;
mod stream;
mod ttp;

use ttpgen_spec::config::Config;

use prelude::Block;

/// The whole transport, with the ports of `ttp_core`.
#[doc(hidden)]
pub fn core(config: &Config) -> Box<dyn Block> {
    match config.data_width {
        64 => core_of_width::<64, 8>(config),
        128 => core_of_width::<128, 16>(config),
        width => unreachable!("a configuration cannot have {width} bits"),
    }
}

fn core_of_width<const W: usize, const K: usize>(config: &Config) -> Box<dyn Block> {
    match config.vcs {
        1 => Box::new(ttp::Core::<W, K, 1>::new(config)),
        2 => Box::new(ttp::Core::<W, K, 2>::new(config)),
        3 => Box::new(ttp::Core::<W, K, 3>::new(config)),
        vcs => unreachable!("a configuration cannot have {vcs} VCs"),
    }
}
