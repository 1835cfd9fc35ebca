//! What ttpgen declares once: configuration, header layout, state table and register map.

pub mod config;
