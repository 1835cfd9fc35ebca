//! A 10G Ethernet MAC on 64-bit XGMII, with Ultra Ethernet's hooks, a 64b/66b PCS, and a gigabit MAC.

mod crc;
mod fault;
pub(crate) mod gigabit;
mod pcs;
mod ports;
mod rx;
mod tops;
mod tx;
pub(crate) mod xgmii;

pub use pcs::Pcs;
pub use ports::SetBody;
pub use tops::{Mac, MacPcs};
pub use xgmii::SET_O_CODE;
