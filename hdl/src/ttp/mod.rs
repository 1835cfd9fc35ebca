//! The TTPoE transport. `docs/reference/hardware.md` has the map.

mod congestion;
mod control;
mod core;
pub mod header;
mod links;
mod magnitude;
mod patience;
mod rotation;
mod rx;
mod sizes;
mod timebase;
mod transport;
mod tx;
pub(crate) mod types;
mod ue_core;

pub use congestion::governor;
pub use core::{Core, tdest_mask};
pub use header::Identity;
pub use links::Table;
pub use patience::Patience;
pub use rotation::Rotation;
pub use sizes::Sizes;
pub use transport::Transport;
pub use tx::{Chains, Pool};
pub use ue_core::Core as UeCore;
