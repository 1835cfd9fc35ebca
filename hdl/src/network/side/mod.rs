//! The side port, through which user logic shares the core's MAC.

mod receiver;
mod sender;
mod store;

pub use receiver::SideReceiver;
pub use sender::SideSender;
