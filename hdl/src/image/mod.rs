//! What a board's image holds around the core. `docs/reference/image.md` describes it from outside.

mod block_memory;
mod console;
mod echo;
mod engine_ports;
mod leds;
mod loopback;
mod page;
mod phy_monitor;
mod rgmii;
mod station;
mod tester;
mod types;

use std::time::Duration;

use ttpgen_spec::config::Config;

use crate::build::boxed;
use crate::mac::gigabit::{GigabitReceiver, GigabitSender};
use crate::prelude::Block;
pub(crate) use block_memory::BlockMemory;
pub(crate) use engine_ports::EnginePorts;
pub use station::Station;

/// The fewest cycles of the core's clock that a bit on the UART may last.
pub const MIN_BIT_CYCLES: u64 = 8;

/// What fits an image to one board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fit {
    /// The core's MAC address.
    pub local_mac: u64,
    /// The node that the tester sends to from reset on. Its own node also turns loopback on.
    pub peer: Option<u32>,
    /// The console's bits a second.
    pub baud: u32,
    /// How long the PHY stays in reset after the MAC's sender. With zero it is never reset.
    pub phy_reset: Duration,
    /// The block RAM behind the memory engine, if the core has one: a multiple of 4 KiB.
    pub ram_bytes: usize,
}

/// Builds an `$image<W, K, VCS>` for the configuration's width and VCs.
macro_rules! shaped {
    ($config:ident, $image:ident::new $arguments:tt) => {{
        use $crate::build::boxed;
        match ($config.data_width, $config.vcs) {
            (64, 1) => boxed(|| $image::<64, 8, 1>::new $arguments),
            (64, 2) => boxed(|| $image::<64, 8, 2>::new $arguments),
            (64, 3) => boxed(|| $image::<64, 8, 3>::new $arguments),
            (128, 1) => boxed(|| $image::<128, 16, 1>::new $arguments),
            (128, 2) => boxed(|| $image::<128, 16, 2>::new $arguments),
            (128, 3) => boxed(|| $image::<128, 16, 3>::new $arguments),
            other => unreachable!("a configuration cannot have {other:?}"),
        }
    }};
}
pub(crate) use shaped;

/// The image of a board with an RGMII PHY, but for its service.
pub fn rgmii(config: &Config, fit: &Fit) -> Box<dyn Block> {
    use rgmii::RgmiiImage;
    shaped!(config, RgmiiImage::new(config, fit))
}

/// The echo service.
pub fn echo(config: &Config) -> Box<dyn Block> {
    match config.data_width {
        64 => boxed(|| echo::Echo::<64, 8>::new(config)),
        128 => boxed(|| echo::Echo::<128, 16>::new(config)),
        other => unreachable!("a configuration cannot have {other} bits"),
    }
}

/// The gigabit MAC's sender and receiver, for their tests.
pub fn gigabit_mac() -> [Box<dyn Block>; 2] {
    [boxed(GigabitSender::new), boxed(GigabitReceiver::new)]
}

/// The LEDs alone, as if the clock had this frequency, for their tests.
pub fn leds(clock_hz: u64) -> Box<dyn Block> {
    boxed(|| leds::Leds::new(clock_hz))
}
