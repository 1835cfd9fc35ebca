//! ttpgen's hardware, described in rust-hdl.
