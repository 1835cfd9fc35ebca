//! What the tests share. [`Rig`] joins cores under a scoreboard; [`Script`] plays a core's peers.

mod flow;
mod flow_tests;
mod lab;
mod rig;
mod scoreboard;
mod script;
mod trial;

pub use anyhow::{Context, Result, ensure};
pub use lab::{GIVE_UP, Lab, MAX_TIMEOUT, TICK};
pub use rig::Rig;
pub use script::{Peer, Script};
pub use trial::{Trial, number_in};
pub use ttpgen_sim::frame::{Frame, Opcode};
pub use ttpgen_sim::harness::{Faults, Pace, Verdict};
pub use ttpgen_spec::event::EventKind;

/// Makes the tests `NAME::w64` and `NAME::w128` of each `fn NAME(&mut Trial) -> Result<()>`.
macro_rules! at_both_widths {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn w64() {
                crate::support::Trial::run(module_path!(), "10g", super::$name);
            }

            #[test]
            fn w128() {
                crate::support::Trial::run(module_path!(), "10g-ecp5", super::$name);
            }
        }
    )+};
}
