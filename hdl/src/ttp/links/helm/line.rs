use crate::build::several;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// A visit, as far as the ports' places go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Call {
    pub valid: Bit,
    pub slot: Slot,
    pub port: Port,
    /// The link has a payload to send, and the visit is its turn.
    pub eager: Bit,
    pub in_turn: Bit,
    /// Its port had no place for it.
    pub barred: Bit,
    pub sends: Bit,
    /// What it sends is left out, and so does not use up its turn.
    pub spared: Bit,
}

/// Keeps each port's next place for one of the links that wait, other than the last to send. They ask
/// in a steady rhythm, so the same one could otherwise win every place.
///
/// `taken` is combinational, and follows a call by a cycle. Reset frees all places.
#[derive(Module, Default)]
pub struct Line {
    pub clock: Signal<In, Domain>,
    pub slot: Signal<In, Slot>,
    /// The ports whose next place is kept for another link than that.
    pub taken: Signal<Out, PortFlags>,
    pub call: Signal<In, Call>,
    /// For each port, the link that it is kept for, or else the last to send.
    link: Vec<Reg<Slot>>,
    kept: Vec<Reg<Bit>>,
    waits: Signal<Local, Bit>,
}

impl Line {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            link: several(sizes.ports, |_| Reg::default().narrow(sizes.slot_bits())),
            kept: several(sizes.ports, |_| Reg::default()),
            ..Self::default()
        }
    }
}

impl Logic for Line {
    #[hdl_gen]
    fn update(&mut self) {
        self.taken.next = 0.into();
        self.waits.next =
            self.call.val().eager && (self.call.val().barred || !self.call.val().in_turn);
        if self.call.val().sends {
            self.waits.next = self.call.val().spared;
        }
        for port in 0..self.link.len() {
            dff_setup!(self, clock, link[port], kept[port]);
            self.taken.next = self.taken.val().replace_bit(
                port,
                self.kept[port].q.val() && self.link[port].q.val() != self.slot.val(),
            );
            if self.call.val().valid && self.call.val().slot == self.link[port].q.val() {
                self.kept[port].d.next = self.kept[port].q.val()
                    && self.waits.val()
                    && self.call.val().port.index() == port;
            } else if self.call.val().valid
                && self.call.val().port.index() == port
                && !self.kept[port].q.val()
            {
                self.kept[port].d.next = self.waits.val() && self.call.val().in_turn;
                if self.kept[port].d.val() || self.call.val().sends {
                    self.link[port].d.next = self.call.val().slot;
                }
            }
        }
    }
}
