//! What ttpgen declares once: configuration, header layout, state table and register map.

#[doc(hidden)]
pub mod adapter;
pub mod config;
mod declare;
#[doc(hidden)]
pub mod event;
#[doc(hidden)]
pub mod fabric;
#[doc(hidden)]
pub mod header;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod network;
pub mod node;
#[doc(hidden)]
pub mod registers;
#[doc(hidden)]
pub mod states;
