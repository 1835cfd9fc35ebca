use super::types::{PortIndex, PortSet};
use crate::prelude::*;

/// Picks the one whose turn comes after `current`, among those in `wanting`. Combinational.
#[derive(Module, Default)]
pub struct Successor {
    pub wanting: Signal<In, PortSet>,
    pub current: Signal<In, PortIndex>,
    /// Any, if none is wanting.
    pub chosen: Signal<Out, PortIndex>,
    _members: usize,
}

impl Successor {
    pub fn new(members: usize) -> Self {
        Self {
            _members: members,
            ..Self::default()
        }
    }
}

impl Logic for Successor {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("The highest below the current one, or else the highest of all.");
        self.chosen.next = 0.into();
        for member in 1..self._members {
            if self.wanting.val().get_bit(member) {
                self.chosen.next = bits::<4>(member as u64);
            }
        }
        for member in 1..self._members {
            if self.wanting.val().get_bit(member - 1) && self.current.val().index() >= member {
                self.chosen.next = bits::<4>((member - 1) as u64);
            }
        }
    }
}
