//! Remote memory's regions and windows: their registers, and the configuration that fills them.

mod page;
