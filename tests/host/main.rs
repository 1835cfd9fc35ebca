//! `ttpgen host` and `ttpgen sim serve`, run as a user runs them.

#[path = "../common/mod.rs"]
mod common;
mod files;
mod interfaces;
mod memory;
mod mishaps;
mod served;
mod support;
mod udp;
