//! One core against a scripted peer: the state table, the rules of `docs/reference/plain-peers.md`, bad frames
//! and the registers.

mod bad_frames;
mod counters;
mod departures;
mod entry;
mod extremes;
mod holes;
mod linux_module;
mod linux_peer;
mod previews;
mod registers;
mod table;
mod talk;
mod traps;
