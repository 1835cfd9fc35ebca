//! The host as an initiator of remote memory.

mod board;
mod commands;
mod library;
mod target;
