//! What the headers tell about the line: IEEE 802.3 figures 49-14 and 49-15.

use crate::prelude::*;

/// Blocks in 125 microseconds at 10 Gb/s.
const BER_WINDOW: u64 = 19_531;

/// Slips the gearbox until 64 headers in a row are right, and again once 16 of 64 are wrong.
#[derive(Module, Default)]
pub struct BlockLock {
    pub clock: Signal<In, Domain>,
    /// This block's header is 00 or 11.
    pub wrong: Signal<In, Bit>,
    pub locked: Signal<Out, Bit>,
    /// High for a cycle. The gearbox then has 64 cycles to move by a bit.
    pub slip: Signal<Out, Bit>,
    headers: Reg<Bits<6>>,
    wrong_headers: Reg<Bits<4>>,
    has_lock: Reg<Bit>,
    slipping: Reg<Bit>,
    settling: Reg<Bit>,
}

impl Logic for BlockLock {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            headers,
            wrong_headers,
            has_lock,
            slipping,
            settling
        );
        self.locked.next = self.has_lock.q.val();
        self.slip.next = self.slipping.q.val();
        self.slipping.d.next = false;
        self.headers.d.next = self.headers.q.val() + 1;
        self.wrong_headers.d.next = self.wrong_headers.q.val() + self.wrong.val();
        if self.wrong.val()
            && !self.settling.q.val()
            && (!self.has_lock.q.val() || self.wrong_headers.q.val().all())
        {
            self.has_lock.d.next = false;
            self.slipping.d.next = true;
            self.settling.d.next = true;
            self.headers.d.next = 0.into();
        } else if self.headers.q.val().all() {
            self.has_lock.d.next = !self.settling.q.val();
            self.settling.d.next = false;
            self.wrong_headers.d.next = 0.into();
        }
    }
}

/// Reports 16 wrong headers in one window, until a whole window has fewer.
#[derive(Module, Default)]
pub struct BerMonitor {
    pub clock: Signal<In, Domain>,
    pub wrong: Signal<In, Bit>,
    pub locked: Signal<In, Bit>,
    pub high: Signal<Out, Bit>,
    blocks: Reg<Bits<15>>,
    window_ends: Reg<Bit>,
    /// Stops at 16.
    wrong_headers: Reg<Bits<5>>,
    is_high: Reg<Bit>,
}

impl Logic for BerMonitor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, blocks, window_ends, wrong_headers, is_high);
        self.high.next = self.is_high.q.val();
        self.blocks.d.next = self.blocks.q.val() + 1;
        self.window_ends.d.next = self.blocks.q.val() == BER_WINDOW - 2;
        if self.wrong_headers.q.val().get_bit(4) {
            self.is_high.d.next = true;
        } else if self.wrong.val() {
            self.wrong_headers.d.next = self.wrong_headers.q.val() + 1;
        }
        if self.window_ends.q.val() || !self.locked.val() {
            self.blocks.d.next = 0.into();
            self.wrong_headers.d.next = 0.into();
            self.is_high.d.next = self.locked.val() && self.wrong_headers.q.val().get_bit(4);
        }
    }
}
