//! The images of the RGMII boards, from their pins.

/// Makes the tests `NAME::ecpix5` and `NAME::colorlight_i9` of each `fn NAME(&Build) -> Result<()>`.
macro_rules! on_both_boards {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn ecpix5() -> anyhow::Result<()> {
                super::$name(&crate::builds::ECPIX5)
            }

            #[test]
            fn colorlight_i9() -> anyhow::Result<()> {
                super::$name(&crate::builds::COLORLIGHT)
            }
        }
    )+};
}

mod builds;
mod checker;
mod console;
mod leds;
mod lint;
mod loopback;
mod memory;
mod models;
mod netlist;
mod phy;
mod resets;
mod rig;
mod service;
mod tester;
