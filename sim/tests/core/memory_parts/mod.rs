//! The reducer, the atomic unit and an image's block RAM without a core, at 128 bits.

/// Makes the test `NAME::w128` of each `fn NAME(&Part, &mut Rng) -> Result<()>`.
macro_rules! on_the_parts {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn w128() {
                crate::support::Trial::run(module_path!(), "10g-ecp5", |trial| {
                    let part = crate::memory_parts::MODEL.power_up(trial.rng.u64(..))?;
                    part.reset();
                    super::$name(&part, &mut trial.rng)
                });
            }
        }
    )+};
}

mod atomics;
mod block_ram;
mod numbers;
mod reductions;

use std::sync::LazyLock;

use ttpgen_gen::verilog::emit;
use ttpgen_sim::harness::PartModel;

static MODEL: LazyLock<PartModel> = LazyLock::new(|| {
    PartModel::new(&emit(&*ttpgen_hdl::memory_parts(), "ttp").unwrap(), "ttp").unwrap()
});
