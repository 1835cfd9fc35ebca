use super::staging::IN_HAND;
use crate::build::several;
use crate::link::types::{ChannelSet, Charge, Cost, Credits};
use crate::prelude::*;
use crate::stream::Queue;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Frames that the link table can have in hand, unless they queue for it.
const UNRULED: usize = 4;

/// Tells CBFC what each payload frame costs, and when its credits are free again: when the user has
/// read it, or as soon as it is clear that it will not be kept. A fabric's core frees them at once,
/// so that a slow reader holds up no switch.
///
/// Credits are returned a cycle after the event. Reset forgets the frames under way.
#[derive(Module, Default)]
pub struct Meter {
    pub clock: Signal<In, Domain>,
    pub ended: Signal<In, Ended>,
    pub cost: Signal<In, Cost>,
    pub lossless: Signal<In, ChannelSet>,
    pub charge: Signal<Out, Charge>,
    /// The link table has ruled on a frame.
    pub ruled: Signal<In, Bit>,
    pub deliver: Signal<In, VcSet>,
    /// What that frame cost.
    pub ruled_cost: Signal<Out, Cost>,
    /// What the packet that a user has just finished cost, or 0.
    pub read: Vec<Signal<In, Cost>>,
    pub returned: Vec<Signal<Out, Credits>>,
    unruled: Queue<Charge>,
    sum: Vec<Reg<Credits>>,
    bill: Signal<Local, Charge>,
    unwanted: Signal<Local, Cost>,
    unseen: Signal<Local, Cost>,
    prompt: Const<Bit>,
}

impl Meter {
    pub fn new(sizes: &Sizes) -> Self {
        let (vcs, unruled) = (sizes.vcs, if sizes.queued { IN_HAND } else { UNRULED });
        Self {
            read: several(vcs, |_| Signal::default()),
            returned: several(vcs, |_| Signal::default()),
            unruled: Queue::new(unruled, |ram| ram),
            sum: several(vcs, |_| Reg::default()),
            prompt: Const::new(sizes.steered),
            ..Self::default()
        }
    }
}

impl Logic for Meter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, unruled);
        self.bill.next.vc = bit_cast::<5, 2>(self.ended.val().vc);
        self.bill.next.valid =
            self.ended.val().payload && self.lossless.val().get_bit(self.ended.val().vc.index());
        self.bill.next.cost = 0.into();
        if self.bill.val().valid {
            self.bill.next.cost = self.cost.val();
        }
        self.charge.next = self.bill.val();

        self.unruled.push.next = self.ended.val().announced;
        self.unruled.item.next = self.bill.val();
        self.unruled.source.ready.next = self.ruled.val();
        self.ruled_cost.next = self.unruled.source.data.val().cost;
        if self.prompt.val() {
            self.ruled_cost.next = 0.into();
        }

        for vc in 0..self.sum.len() {
            clock!(self, clock, sum[vc]);
            self.unwanted.next = 0.into();
            if self.ruled.val()
                && !self.deliver.val().any()
                && self.unruled.source.data.val().vc.index() == vc
            {
                self.unwanted.next = self.unruled.source.data.val().cost;
            }
            self.unseen.next = 0.into();
            if (self.prompt.val() || !self.ended.val().announced)
                && self.ended.val().vc.index() == vc
            {
                self.unseen.next = self.bill.val().cost;
            }
            self.sum[vc].d.next = bit_cast::<15, 10>(self.read[vc].val())
                + bit_cast::<15, 10>(self.unwanted.val())
                + bit_cast::<15, 10>(self.unseen.val());
            if self.prompt.val() {
                self.sum[vc].d.next = bit_cast::<15, 10>(self.unseen.val());
            }
            self.returned[vc].next = self.sum[vc].q.val();
        }
    }
}
