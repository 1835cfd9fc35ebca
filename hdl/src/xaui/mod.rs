//! 10G over four lanes of 8b/10b, after IEEE 802.3 clause 48. `docs/xaui.md` describes it from outside.

mod code;
mod pcs;
mod rx;
mod serdes;
mod tx;

use crate::build::boxed;
use crate::prelude::Block;

const LANES: usize = 4;

/// The PCS alone.
pub fn pcs() -> Box<dyn Block> {
    boxed(pcs::Xaui::new)
}

/// One lane's encoder, for its tests.
pub fn encoder() -> Box<dyn Block> {
    boxed(code::LaneEncoder::new)
}

/// One lane's decoder, for its tests.
pub fn decoder() -> Box<dyn Block> {
    boxed(code::LaneDecoder::new)
}

/// The SerDes's reset sequence, for its tests.
pub fn starter() -> Box<dyn Block> {
    boxed(serdes::SerdesStarter::new)
}
