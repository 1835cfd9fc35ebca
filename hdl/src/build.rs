//! Small aids for constructors.

use ttpgen_spec::config::Config;

use crate::prelude::*;

/// An amount to shift by.
pub type Shift = Bits<8>;

/// A number as a constant.
pub fn constant<const N: usize>(value: usize) -> Const<Bits<N>> {
    Const::new(value.to_bits())
}

/// `count` of something.
pub fn several<T>(count: usize, make: impl FnMut(usize) -> T) -> Vec<T> {
    (0..count).map(make).collect()
}

/// Builds a top module on a stack of its own. Blocks hold their children by value, so nested
/// constructors need more than a thread is given.
pub fn boxed<T: Block + 'static>(make: impl FnOnce() -> T) -> Box<dyn Block> {
    const STACK_BYTES: usize = 64 << 20;
    stacker::grow(STACK_BYTES, || Box::new(make()))
}

/// A block that is there only if `wanted`. Kernels loop over it, since they know no `Option`.
pub fn optional<T>(wanted: bool, make: impl FnOnce() -> T) -> Vec<T> {
    wanted.then(make).into_iter().collect()
}

/// A port for each VC, but for those that remote memory takes.
pub fn user_ports<T: Default>(config: &Config) -> Vec<Maybe<T>> {
    several(config.vcs, |vc| Maybe::new(config.user_vcs().contains(&vc)))
}

/// Declares an enum of `ttpgen_spec`'s for signals.
macro_rules! signal_enum {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, LogicState)]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }
    };
}
pub(crate) use signal_enum;
