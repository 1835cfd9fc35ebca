//! Blocks on their own, at sizes that a prover can handle. `verify/formal` has the proofs.

use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;

use crate::build::boxed;
use crate::prelude::*;
use crate::{link, stream, ttp};

/// What the streams carry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Item {
    value: Bits<2>,
}

/// A skid buffer.
pub fn skid() -> Box<dyn Block> {
    boxed(|| stream::Skid::<Item>::new(&all_bits()))
}

/// A stage that passes an item every other cycle.
pub fn stage() -> Box<dyn Block> {
    boxed(stream::Stage::<Item>::new)
}

/// A stage that takes the next item as the last one leaves.
pub fn refilling_stage() -> Box<dyn Block> {
    boxed(stream::Stage::<Item>::refilling)
}

/// A merge of three streams.
pub fn merge() -> Box<dyn Block> {
    boxed(|| stream::Merge::<Item>::new(3))
}

/// A queue of 4 items.
pub fn queue() -> Box<dyn Block> {
    boxed(|| stream::Queue::<Item>::new(4, |ram| ram))
}

/// A FIFO of 8 items, 3 of them headroom.
pub fn fifo() -> Box<dyn Block> {
    boxed(eight_items)
}

/// The same, which heeds `commit` a cycle later.
pub fn unhurried_fifo() -> Box<dyn Block> {
    boxed(|| eight_items().unhurried())
}

/// The same, which fetches an item before it is committed.
pub fn eager_fifo() -> Box<dyn Block> {
    boxed(|| eight_items().eager())
}

/// The same, with a way past its RAM.
pub fn shortcut_fifo() -> Box<dyn Block> {
    boxed(|| eight_items().with_shortcut())
}

/// A pool of 4 cells for 2 VCs, with 1 reserved for each.
pub fn pool() -> Box<dyn Block> {
    boxed(|| ttp::Pool::new(&sizes()))
}

/// The chains of 4 links through those cells.
pub fn chains() -> Box<dyn Block> {
    boxed(|| ttp::Chains::new(&sizes()))
}

/// A link table of 4 entries.
pub fn table() -> Box<dyn Block> {
    boxed(|| ttp::Table::new(&sizes()))
}

/// The same, read with a clock as a large table is.
pub fn clocked_table() -> Box<dyn Block> {
    let mut sizes = sizes();
    sizes.few_links = false;
    boxed(|| ttp::Table::new(&sizes))
}

/// LLR's transmitter, with a ring of 32 words and a window of 4 frames of up to 4 words.
pub fn llr_sender() -> Box<dyn Block> {
    boxed(|| link::LlrSender::<64, 8>::new(&plan()))
}

/// LLR's receiver.
pub fn llr_receiver() -> Box<dyn Block> {
    boxed(link::LlrReceiver::<64, 8>::new)
}

/// What keeps the peer's messages apart at 512 bits.
pub fn spacer() -> Box<dyn Block> {
    boxed(link::Spacer::default)
}

/// CBFC's account at the sender, for 2 VCs.
pub fn cbfc_ledger() -> Box<dyn Block> {
    boxed(|| link::Ledger::new(&plan()))
}

/// CBFC's receiving side, for 2 VCs.
pub fn cbfc_receiver() -> Box<dyn Block> {
    boxed(|| link::CbfcReceiver::<64, 8>::new(&plan()))
}

fn all_bits() -> Widths {
    Widths::from([])
}

fn eight_items() -> stream::Fifo<Item> {
    stream::Fifo::new(8, 3, &all_bits())
}

fn config() -> Config {
    Config::from_settings("10g", &["vcs=2", "max_links=4"]).expect("the settings are legal")
}

fn sizes() -> ttp::Sizes {
    let mut sizes = ttp::Sizes::new(&config());
    (sizes.cells, sizes.reserved_cells) = (4, 1);
    sizes
}

fn plan() -> Plan {
    let mut plan = Plan::new(&config());
    (plan.replay_bytes, plan.max_frame) = (256, 32);
    plan
}
