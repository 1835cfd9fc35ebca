//! The self-synchronising scrambler, 1 + x^39 + x^58. Headers pass it by.

use super::formats::Coded;
use crate::prelude::*;

const NEAR_TAP: u64 = 39;
const FAR_TAP: u64 = 58;

/// Latency 1. In reset it sends wrong headers, so that the other end sees the link go down.
#[derive(Module, Default)]
pub struct Scrambler {
    pub clock: Signal<In, Domain>,
    pub plain: Signal<In, Coded>,
    pub line: Signal<Out, Coded>,
    sent: Reg<Coded>,
    /// With the taps that reach into the block before. The bits below the near tap are final.
    begun: Signal<Local, Bits<64>>,
}

impl Logic for Scrambler {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sent);
        self.begun.next = self.plain.val().payload
            ^ (self.sent.q.val().payload >> (64 - NEAR_TAP))
            ^ (self.sent.q.val().payload >> (64 - FAR_TAP));
        self.sent.d.next.header = self.plain.val().header;
        self.sent.d.next.payload =
            self.begun.val() ^ (self.begun.val() << NEAR_TAP) ^ (self.begun.val() << FAR_TAP);
        self.line.next = self.sent.q.val();
    }
}

/// Latency 1.
#[derive(Module, Default)]
pub struct Descrambler {
    pub clock: Signal<In, Domain>,
    pub line: Signal<In, Coded>,
    pub plain: Signal<Out, Coded>,
    earlier: Reg<Bits<64>>,
    out: Reg<Coded>,
}

impl Descrambler {
    pub fn new() -> Self {
        Self {
            earlier: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for Descrambler {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, earlier, out);
        self.earlier.d.next = self.line.val().payload;
        self.out.d.next.header = self.line.val().header;
        self.out.d.next.payload = self.line.val().payload
            ^ (self.line.val().payload << NEAR_TAP)
            ^ (self.line.val().payload << FAR_TAP)
            ^ (self.earlier.q.val() >> (64 - NEAR_TAP))
            ^ (self.earlier.q.val() >> (64 - FAR_TAP));
        self.plain.next = self.out.q.val();
    }
}
