use crate::prelude::*;

/// One VC's share of a round: 2 KiB of the wire for each unit of weight.
///
/// What its last frame takes beyond that counts towards the next round. Latency 1. Reset begins a
/// round.
#[derive(Module, Default)]
pub struct Share {
    pub clock: Signal<In, Domain>,
    pub weight: Signal<In, Bits<5>>,
    /// A round begins, before `charged` counts.
    pub renew: Signal<In, Bit>,
    pub charged: Signal<In, Bit>,
    pub cost: Signal<In, Bits<11>>,
    pub used: Signal<Out, Bit>,
    bytes: Reg<Bits<11>>,
    units: Reg<Bits<5>>,
    exhausted: Reg<Bit>,
    sum: Signal<Local, Bits<12>>,
    whole: Signal<Local, Bits<5>>,
}

impl Logic for Share {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, bytes, units, exhausted);
        self.used.next = self.exhausted.q.val();
        self.sum.next = bit_cast::<12, 11>(self.bytes.q.val());
        self.whole.next = self.units.q.val();
        if self.renew.val() {
            self.whole.next = 0.into();
            self.exhausted.d.next = false;
            if !self.exhausted.q.val() {
                self.sum.next = 0.into();
            }
        }
        if self.charged.val() {
            self.sum.next = self.sum.val() + bit_cast::<12, 11>(self.cost.val());
        }
        self.bytes.d.next = self.sum.val().get_bits::<11>(0);
        self.units.d.next = self.whole.val();
        if self.sum.val().get_bit(11) {
            self.units.d.next = self.whole.val() + 1;
            self.exhausted.d.next = self.whole.val() + 1 >= self.weight.val();
        }
    }
}
