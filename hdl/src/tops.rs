//! Chooses the top module that a configuration asks for.

use ttpgen_spec::config::{Carrier, Config, Top};

use crate::adapter::{Endpoint, MacAdapter};
use crate::build::boxed;
use crate::fabric::{MultiportCore, Switch};
use crate::link::alone::{FramedLink, UeLink};
use crate::prelude::Block;
use crate::ttp::{Core, UeCore};

/// The module that `config.top` names.
pub fn top(config: &Config) -> Box<dyn Block> {
    match config.top {
        Top::Core => core(config),
        Top::Link => link(config),
        Top::Switch => switch(config),
        Top::Mac => crate::mac(),
        Top::Pcs => crate::pcs(),
        Top::MacPcs => crate::mac_pcs(),
    }
}

/// The whole transport, with the ports of `ttp_core`.
pub fn core(config: &Config) -> Box<dyn Block> {
    match config.vcs {
        1 => core_with_vcs::<1>(config),
        2 => core_with_vcs::<2>(config),
        3 => core_with_vcs::<3>(config),
        vcs => unreachable!("a configuration cannot have {vcs} VCs"),
    }
}

fn core_with_vcs<const VCS: usize>(config: &Config) -> Box<dyn Block> {
    if config.is_multiport() {
        return multiport_core::<VCS>(config);
    }
    match (config.link_carrier, config.data_width) {
        (Carrier::Framed, 64) => boxed(|| Core::<64, 8, VCS>::new(config)),
        (Carrier::Framed, 128) => boxed(|| Core::<128, 16, VCS>::new(config)),
        (Carrier::Framed, 256) => boxed(|| Core::<256, 32, VCS>::new(config)),
        (Carrier::Framed, 512) => boxed(|| Core::<512, 64, VCS>::new(config)),
        (Carrier::Ue, 64) => boxed(|| UeCore::<VCS>::new(config)),
        other => unreachable!("a configuration cannot have {other:?}"),
    }
}

fn multiport_core<const VCS: usize>(config: &Config) -> Box<dyn Block> {
    match (config.data_width, config.port_width()) {
        (64, 64) => boxed(|| MultiportCore::<64, 8, VCS, 64, 8>::new(config)),
        (128, 64) => boxed(|| MultiportCore::<128, 16, VCS, 64, 8>::new(config)),
        (256, 64) => boxed(|| MultiportCore::<256, 32, VCS, 64, 8>::new(config)),
        (512, 64) => boxed(|| MultiportCore::<512, 64, VCS, 64, 8>::new(config)),
        (256, 128) => boxed(|| MultiportCore::<256, 32, VCS, 128, 16>::new(config)),
        (512, 128) => boxed(|| MultiportCore::<512, 64, VCS, 128, 16>::new(config)),
        other => unreachable!("a configuration cannot have the widths {other:?}"),
    }
}

/// The core behind the MAC adapter, with the ports of `ttp_endpoint`.
pub fn endpoint(config: &Config) -> Box<dyn Block> {
    match config.vcs {
        1 => endpoint_with_vcs::<1>(config),
        2 => endpoint_with_vcs::<2>(config),
        3 => endpoint_with_vcs::<3>(config),
        vcs => unreachable!("a configuration cannot have {vcs} VCs"),
    }
}

fn endpoint_with_vcs<const VCS: usize>(config: &Config) -> Box<dyn Block> {
    match (config.data_width, config.mac_width) {
        (64, 8) => boxed(|| Endpoint::<64, 8, VCS, 8, 1>::new(config)),
        (64, 64) => boxed(|| Endpoint::<64, 8, VCS, 64, 8>::new(config)),
        (128, 8) => boxed(|| Endpoint::<128, 16, VCS, 8, 1>::new(config)),
        (128, 64) => boxed(|| Endpoint::<128, 16, VCS, 64, 8>::new(config)),
        (256, 256) => boxed(|| Endpoint::<256, 32, VCS, 256, 32>::new(config)),
        (512, 512) => boxed(|| Endpoint::<512, 64, VCS, 512, 64>::new(config)),
        other => unreachable!("a configuration cannot have the widths {other:?}"),
    }
}

/// The MAC adapter without a core, for its tests.
pub fn adapter(config: &Config) -> Box<dyn Block> {
    match (config.data_width, config.mac_width) {
        (64, 8) => boxed(|| MacAdapter::<64, 8, 8, 1>::new(config)),
        (64, 64) => boxed(|| MacAdapter::<64, 8, 64, 8>::new(config)),
        (128, 8) => boxed(|| MacAdapter::<128, 16, 8, 1>::new(config)),
        (128, 64) => boxed(|| MacAdapter::<128, 16, 64, 8>::new(config)),
        (512, 512) => boxed(|| MacAdapter::<512, 64, 512, 64>::new(config)),
        other => unreachable!("a configuration cannot have the widths {other:?}"),
    }
}

fn link(config: &Config) -> Box<dyn Block> {
    match (config.link_carrier, config.data_width) {
        (Carrier::Framed, 64) => boxed(|| FramedLink::<64, 8>::new(config)),
        (Carrier::Framed, 128) => boxed(|| FramedLink::<128, 16>::new(config)),
        (Carrier::Framed, 256) => boxed(|| FramedLink::<256, 32>::new(config)),
        (Carrier::Framed, 512) => boxed(|| FramedLink::<512, 64>::new(config)),
        (Carrier::Ue, 64) => boxed(|| UeLink::new(config)),
        other => unreachable!("a configuration cannot have {other:?}"),
    }
}

fn switch(config: &Config) -> Box<dyn Block> {
    match config.data_width {
        64 => boxed(|| Switch::<64, 8>::new(config)),
        128 => boxed(|| Switch::<128, 16>::new(config)),
        other => unreachable!("a switch cannot be {other} bits wide"),
    }
}
