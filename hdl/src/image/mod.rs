//! What a board's bitstream holds around the core.
