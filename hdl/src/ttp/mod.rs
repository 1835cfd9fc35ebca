//! The TTPoE transport. `docs/architecture.md` has the map.

mod congestion;
mod control;
mod core;
mod header;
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
pub use core::Core;
pub use header::Identity;
pub use patience::Patience;
pub use transport::Transport;
pub use ue_core::Core as UeCore;
