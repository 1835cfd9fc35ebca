//! Congestion control: a window for each link.

use ttpgen_spec::config::Config;

use super::sizes::Sizes;
use super::types::*;
use crate::build::constant;
use crate::bus::{Bus, Value};
use crate::prelude::*;

/// Says how many payloads each link may have under way: as many as the replay buffer holds.
#[derive(Module, Default)]
pub struct Governor {
    pub clock: Signal<In, Domain>,
    pub now: Signal<In, Time>,
    pub bus: Signal<In, Bus>,
    /// Follows the address by a cycle, and is 0 for other pages.
    pub read_data: Signal<Out, Value>,
    pub read_slot: Signal<In, Slot>,
    /// The window of the link that `read_slot` named in the last cycle.
    pub window: Signal<Out, Count>,
    /// Each visit, three cycles after its `read_slot`. Two for one link are two cycles apart or more.
    pub feedback: Signal<In, Feedback>,
    /// The stamp for a frame that starts now.
    pub stamp: Signal<Out, Stamp>,
    cells: Const<Count>,
}

impl Governor {
    pub fn new(_config: &Config, sizes: &Sizes) -> Self {
        Self {
            cells: constant(sizes.cells),
            ..Self::default()
        }
    }
}

impl Logic for Governor {
    #[hdl_gen]
    fn update(&mut self) {
        self.read_data.next = 0.into();
        self.window.next = self.cells.val();
        self.stamp.next = 0.into();
    }
}
