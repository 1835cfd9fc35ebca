use crate::build::several;
use crate::prelude::*;
use crate::stream::{Beat, FramesIn};

/// Gathers the MAC's beats into the words of a queue. Latency 1.
///
/// A reset may end in the middle of a frame, so after one it waits for `tlast` or 8 idle cycles.
#[derive(Module, Default)]
pub struct Packer<const W: usize, const K: usize, const MW: usize, const MK: usize> {
    pub clock: Signal<In, Domain>,
    pub mac: FramesIn<MW, MK>,
    pub push: Signal<Out, Bit>,
    pub word: Signal<Out, Beat<W, K>>,
    pub bad: Signal<Out, Bit>,
    slice: Vec<Reg<Beat<MW, MK>>>,
    /// One bit, for the slice that the next beat fills.
    turn: Reg<Bits<K>>,
    complete: Reg<Bit>,
    ends: Reg<Bit>,
    spoiled: Reg<Bit>,
    in_step: Reg<Bit>,
    idle_cycles: Reg<Bits<3>>,
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> Packer<W, K, MW, MK> {
    pub fn new() -> Self {
        let without_last = Widths::from([("last", 0)]);
        Self {
            slice: several(K / MK, |_| Reg::no_reset().fit(&without_last)),
            turn: Reg::reset_to(bits(1)).narrow(K / MK),
            ends: Reg::no_reset(),
            spoiled: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize, const MW: usize, const MK: usize> Logic
    for Packer<W, K, MW, MK>
{
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, turn, in_step);
        clock!(self, clock, complete, ends, spoiled, idle_cycles);
        self.ends.d.next = self.mac.tlast.val();
        self.spoiled.d.next = self.mac.tuser.val();
        self.complete.d.next = false;
        self.idle_cycles.d.next = self.idle_cycles.q.val() + 1;
        if self.mac.tvalid.val() {
            self.idle_cycles.d.next = 0.into();
            self.turn.d.next = self.turn.q.val() << 1;
            if self.mac.tlast.val() || self.turn.q.val().get_bit(self.slice.len() - 1) {
                self.turn.d.next = 1.into();
                self.complete.d.next = self.in_step.q.val();
            }
            if self.mac.tlast.val() {
                self.in_step.d.next = true;
            }
        } else if self.idle_cycles.q.val().all() && !self.in_step.q.val() {
            self.in_step.d.next = true;
            self.turn.d.next = 1.into();
        }

        self.push.next = self.complete.q.val();
        self.bad.next = self.spoiled.q.val();
        self.word.next.last = self.ends.q.val();
        self.word.next.data = 0.into();
        self.word.next.keep = 0.into();
        for at in 0..self.slice.len() {
            dff_setup!(self, clock, slice[at]);
            if self.turn.q.val().get_bit(at) {
                self.slice[at].d.next.data = self.mac.tdata.val();
                self.slice[at].d.next.keep = !bits::<MK>(0);
                if self.mac.tlast.val() {
                    self.slice[at].d.next.keep = self.mac.tkeep.val() | 1;
                }
            } else if self.turn.q.val().get_bit(0) {
                self.slice[at].d.next.keep = 0.into();
            }
            self.word.next.data = self.word.val().data
                | (bit_cast::<W, MW>(self.slice[at].q.val().data) << (at * MW) as u64);
            self.word.next.keep = self.word.val().keep
                | (bit_cast::<K, MK>(self.slice[at].q.val().keep) << (at * MK) as u64);
        }
    }
}
