use crate::build::several;
use crate::prelude::*;

/// A table of `N`-bit values, made when the block is built. Combinational.
#[derive(Module, Default)]
pub struct Lookup<const N: usize> {
    pub index: Signal<In, Bits<6>>,
    pub value: Signal<Out, Bits<N>>,
    /// One bit of every entry.
    plane: Vec<Const<Bits<64>>>,
}

impl<const N: usize> Lookup<N> {
    pub fn new(entry: impl Fn(u64) -> u64) -> Self {
        let plane = |place: usize| (0..64).map(|at| (entry(at) >> place & 1) << at).sum();
        Self {
            plane: several(N, |place| Const::new(bits(plane(place)))),
            ..Self::default()
        }
    }
}

impl<const N: usize> Logic for Lookup<N> {
    #[hdl_gen]
    fn update(&mut self) {
        self.value.next = 0.into();
        for place in 0..self.plane.len() {
            self.value.next = self.value.val().replace_bit(
                place,
                self.plane[place].val().get_bit(self.index.val().index()),
            );
        }
    }
}

/// An entry that has `value` in its low `width` bits, and flags above.
pub fn entry<const FLAGS: usize>(value: u64, width: usize, flags: [bool; FLAGS]) -> u64 {
    let flags = flags.into_iter().enumerate();
    flags.fold(value, |all, (at, flag)| {
        all | u64::from(flag) << (width + at)
    })
}
