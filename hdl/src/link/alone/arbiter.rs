use crate::link::types::{Channel, ChannelSet};
use crate::prelude::*;

/// Gives the VCs that want it a turn each, of one frame.
///
/// A turn begins one cycle after `wanting`, which is ignored until the last turn has ended. So one
/// idle cycle parts two turns, which is all that a MAC at full rate allows.
#[derive(Module, Default)]
pub struct Arbiter {
    pub clock: Signal<In, Domain>,
    pub wanting: Signal<In, ChannelSet>,
    /// The turn ends with this cycle.
    pub done: Signal<In, Bit>,
    pub busy: Signal<Out, Bit>,
    /// Whose turn it is, or was last.
    pub vc: Signal<Out, Channel>,
    serving: Reg<Bit>,
    current: Reg<Channel>,
    _vcs: usize,
}

impl Arbiter {
    pub fn new(vcs: usize) -> Self {
        Self {
            current: Reg::default().narrow(clog2(vcs)),
            _vcs: vcs,
            ..Self::default()
        }
    }
}

impl Logic for Arbiter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, serving, current);
        self.busy.next = self.serving.q.val();
        self.vc.next = self.current.q.val();
        if self.serving.q.val() {
            self.serving.d.next = !self.done.val();
        } else {
            self.serving.d.next = self.wanting.val().any();
            comment!("The highest VC below the last one served, or else the highest of all.");
            for vc in 0..self._vcs {
                if self.wanting.val().get_bit(vc) {
                    self.current.d.next = bits::<5>(vc as u64);
                }
            }
            for vc in 1..self._vcs {
                if self.wanting.val().get_bit(vc - 1) && self.current.q.val().index() >= vc {
                    self.current.d.next = bits::<5>((vc - 1) as u64);
                }
            }
        }
    }
}
