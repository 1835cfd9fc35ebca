use crate::prelude::*;
use crate::stream::Gauge;

/// More bursts than can be under way.
const UNDER_WAY: usize = 4096;

/// Tells when the bursts that had begun at some moment have all ended. They end in order.
///
/// `cleared` is right from three cycles after `mark`. Reset forgets all bursts.
#[derive(Module, Default)]
pub struct Backlog {
    pub clock: Signal<In, Domain>,
    pub begins: Signal<In, Bit>,
    pub ends: Signal<In, Bit>,
    /// This is the moment.
    pub mark: Signal<In, Bit>,
    pub cleared: Signal<Out, Bit>,
    began: Reg<Bit>,
    ended: Reg<Bit>,
    marked: Reg<Bit>,
    under_way: Gauge,
    left: Reg<Bits<16>>,
    none_left: Reg<Bit>,
}

impl Backlog {
    pub fn new() -> Self {
        Self {
            under_way: Gauge::new(UNDER_WAY),
            left: Reg::default().narrow(clog2(UNDER_WAY)),
            ..Self::default()
        }
    }
}

impl Logic for Backlog {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, left);
        clock!(self, clock, began, ended, marked, under_way, none_left);
        self.began.d.next = self.begins.val();
        self.ended.d.next = self.ends.val();
        self.marked.d.next = self.mark.val();
        self.under_way.up.next = self.began.q.val();
        self.under_way.down.next = self.ended.q.val();
        if self.marked.q.val() {
            self.left.d.next = self.under_way.level.val() - (bits::<16>(0) + self.ended.q.val());
        } else if self.ended.q.val() && self.left.q.val().any() {
            self.left.d.next = self.left.q.val() - 1;
        }
        self.none_left.d.next = !self.left.q.val().any();
        self.cleared.next = self.none_left.q.val();
    }
}
