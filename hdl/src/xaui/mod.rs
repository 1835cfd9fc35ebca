//! 10G over four lanes of 8b/10b, after IEEE 802.3 clause 48. `docs/reference/xaui.md` describes it from outside.

mod code;
mod image;
mod page;
mod pcs;
mod rx;
mod serdes;
mod status;
mod tx;

use ttpgen_spec::config::Config;

use crate::build::boxed;
use crate::image::{Fit, shaped};
use crate::prelude::Block;

const LANES: usize = 4;

/// The image of a board with XAUI, but for its service.
pub fn image(config: &Config, fit: &Fit) -> Box<dyn Block> {
    use image::XauiImage;
    shaped!(config, XauiImage::new(config, fit))
}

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
