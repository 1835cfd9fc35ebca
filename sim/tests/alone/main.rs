//! Two `ttp_link`s on one cable.

mod cable;
mod credits;
mod delivery;
mod end;
mod frames;
mod maps;
mod pair;
mod start;
