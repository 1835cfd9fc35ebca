//! The link layer under the transport. One core of each width has both options, and `layer_enable`
//! picks from them.

mod cable;
mod counters;
mod credits;
mod flushes;
mod messages;
mod record;
mod retry;
mod start;
mod together;
mod ue;
mod wrap;

use ttpgen_sim::harness::Noise;
use ttpgen_sim::tagged::{Message, Tagged};
use ttpgen_spec::link::framed;

use crate::support::*;
use cable::*;
use record::*;
