//! The reducer and the atomic unit without a core, at 128 bits, against the host's arithmetic.

/// Makes the test `NAME::w128` of each `fn NAME(&Part, &mut Rng) -> Result<()>`.
macro_rules! on_the_alu {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn w128() {
                crate::support::Trial::run(module_path!(), "10g-ecp5", |trial| {
                    let part = crate::memory_alu::MODEL.power_up(trial.rng.u64(..))?;
                    part.reset();
                    super::$name(&part, &mut trial.rng)
                });
            }
        }
    )+};
}

mod atomics;
mod numbers;
mod reductions;

use std::sync::LazyLock;

use ttpgen_gen::verilog::emit;
use ttpgen_sim::harness::PartModel;

static MODEL: LazyLock<PartModel> = LazyLock::new(|| {
    PartModel::new(&emit(&*ttpgen_hdl::memory_alu(), "ttp").unwrap(), "ttp").unwrap()
});
