//! The `ttpgen` command.

fn main() {}
