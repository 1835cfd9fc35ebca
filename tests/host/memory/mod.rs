//! The host as an initiator of remote memory.

mod commands;
mod library;
mod target;
