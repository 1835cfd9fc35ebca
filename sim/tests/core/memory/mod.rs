//! Remote memory, as `docs/reference/memory.md` and `docs/reference/wire-formats.md` describe it.

/// Makes the tests `NAME::w64` and `NAME::w128`, on cores with the engine.
macro_rules! with_the_engine {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            use crate::{memory::layout::with_engine, support::Trial};

            #[test]
            fn w64() {
                Trial::run_on(module_path!(), with_engine("10g", &[]), super::$name);
            }

            #[test]
            fn w128() {
                Trial::run_on(module_path!(), with_engine("10g-ecp5", &[]), super::$name);
            }
        }
    )+};
}

mod audit;
mod bed;
mod bursts;
mod collectives;
mod commands;
mod counters;
mod failures;
mod flow;
mod forged;
mod frames;
mod halfway;
mod late;
mod layout;
mod limits;
mod numbers;
mod order;
mod protection;
pub mod random;
mod smoke;
mod stripes;
mod transfers;
mod vigil;

/// What every module here uses.
mod prelude {
    pub use ttpgen_sim::memory::*;
    pub use ttpgen_spec::memory::*;

    pub use super::audit::{Audit, Deed};
    pub use super::bed::Bed;
    pub use super::frames::Frames;
    pub use super::layout::*;
    pub use crate::support::*;
}
