//! The second half of a visit to a link: a block for each column applies the table's actions.

mod inbound;
mod outbound;
mod session;
mod timer;

pub use inbound::UpdateInbound;
pub use outbound::UpdateOutbound;
pub use session::UpdateSession;
pub use timer::UpdateTimer;
