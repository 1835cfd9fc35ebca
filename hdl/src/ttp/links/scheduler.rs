use crate::prelude::*;
use crate::stream::{Queue, Source};
use crate::ttp::sizes::{SEND_CREDITS, Sizes};
use crate::ttp::types::*;

/// Answers "which link may send?": those with a payload take turns, while the framer has room.
///
/// A link shows on `turns` a cycle after `wake` at the earliest. Reset empties the queue.
#[derive(Module, Default)]
pub struct Scheduler {
    pub clock: Signal<In, Domain>,
    pub wake: Signal<In, Bit>,
    pub woken: Signal<In, Slot>,
    /// Each turn carries a credit.
    pub turns: Source<Slot>,
    /// No payload is ahead, so a new piece may take a credit and skip the queue.
    pub clear: Signal<Out, Bit>,
    pub skips: Signal<In, Bit>,
    /// A visit did not use its credit.
    pub returned: Signal<In, Bit>,
    /// The framer took a payload.
    pub spent: Signal<In, Bit>,
    waiting: Queue<Slot>,
    /// A bit for each credit that is out, from bit 0 up.
    lent: Reg<Bits<SEND_CREDITS>>,
    after_returns: Signal<Local, Bits<SEND_CREDITS>>,
}

impl Scheduler {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            waiting: Queue::new(sizes.links, |ram| ram.narrow(sizes.slot_bits())),
            ..Self::default()
        }
    }
}

impl Logic for Scheduler {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, waiting, lent);
        self.waiting.push.next = self.wake.val();
        self.waiting.item.next = self.woken.val();
        self.turns.data.next = self.waiting.source.data.val();
        self.turns.valid.next = self.waiting.source.valid.val() && !self.lent.q.val().all();
        self.waiting.source.ready.next = self.turns.ready.val() && !self.lent.q.val().all();
        self.clear.next = !self.waiting.source.valid.val() && !self.lent.q.val().get_bit(0);

        self.after_returns.next = self.lent.q.val();
        if self.returned.val() && self.spent.val() {
            self.after_returns.next = self.lent.q.val() >> 2;
        } else if self.returned.val() || self.spent.val() {
            self.after_returns.next = self.lent.q.val() >> 1;
        }
        self.lent.d.next = self.after_returns.val();
        if self.skips.val() || (self.turns.valid.val() && self.turns.ready.val()) {
            self.lent.d.next = (self.after_returns.val() << 1) | 1;
        }
    }
}
