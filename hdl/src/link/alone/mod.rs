//! `ttp_link`: the link layer alone, for any Ethernet frames.

mod admission;
mod arbiter;
mod channels;
mod classifier;
mod framed;
mod inbox;
mod intake;
mod page;
mod receiver;
mod sender;
mod types;
mod ue;

pub use framed::Link as FramedLink;
pub use ue::Link as UeLink;
