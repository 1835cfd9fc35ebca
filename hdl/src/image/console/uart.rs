//! A UART: eight data bits, no parity and one stop bit.

use crate::build::constant;
use crate::prelude::*;
use crate::stream::Sink;

pub type Byte = Bits<8>;
type Cycles = Bits<32>;

/// What came in ten bit times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Symbol {
    pub byte: Byte,
    /// The stop bit was there. A zero without it is a break.
    pub framed: Bit,
}

/// Marks the end of each bit time.
#[derive(Module, Default)]
pub struct BitTimer {
    pub clock: Signal<In, Domain>,
    /// The first bit time starts when this rises.
    pub running: Signal<In, Bit>,
    pub due: Signal<Out, Bit>,
    left: Reg<Cycles>,
    expired: Reg<Bit>,
    first: Const<Cycles>,
    later: Const<Cycles>,
}

impl BitTimer {
    fn new(first_cycles: usize, bit_cycles: usize) -> Self {
        Self {
            left: Reg::default().narrow(clog2(bit_cycles)),
            first: constant(first_cycles - 1),
            later: constant(bit_cycles - 1),
            ..Self::default()
        }
    }
}

impl Logic for BitTimer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, left, expired);
        self.due.next = self.expired.q.val();
        self.expired.d.next = self.running.val() && self.left.q.val() == 1;
        if !self.running.val() {
            self.left.d.next = self.first.val();
        } else if self.expired.q.val() {
            self.left.d.next = self.later.val();
        } else {
            self.left.d.next = self.left.q.val() - 1;
        }
    }
}

/// Samples each bit in its middle. A start bit that is over by then was a glitch.
///
/// After reset or a break it waits for the line to rise.
#[derive(Module, Default)]
pub struct UartReceiver {
    pub clock: Signal<In, Domain>,
    /// The line, already on `clock`.
    pub line: Signal<In, Bit>,
    pub symbol: Signal<Out, Symbol>,
    /// High for a cycle.
    pub arrived: Signal<Out, Bit>,
    timer: BitTimer,
    was_high: Reg<Bit>,
    receiving: Reg<Bit>,
    sampled: Reg<Bits<4>>,
    shifter: Reg<Bits<9>>,
    complete: Reg<Bit>,
}

impl UartReceiver {
    pub fn new(bit_cycles: usize) -> Self {
        Self {
            timer: BitTimer::new(bit_cycles / 2, bit_cycles),
            ..Self::default()
        }
    }
}

impl Logic for UartReceiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, was_high, receiving, sampled, shifter, complete);
        clock!(self, clock, timer);
        self.symbol.next.byte = self.shifter.q.val().get_bits::<8>(0);
        self.symbol.next.framed = self.shifter.q.val().get_bit(8);
        self.arrived.next = self.complete.q.val();
        self.timer.running.next = self.receiving.q.val();

        self.was_high.d.next = self.line.val();
        self.complete.d.next = false;
        if !self.receiving.q.val() {
            self.receiving.d.next = self.was_high.q.val() && !self.line.val();
            self.sampled.d.next = 0.into();
        } else if self.timer.due.val() {
            self.shifter.d.next = (self.shifter.q.val() >> 1).replace_bit(8, self.line.val());
            self.sampled.d.next = self.sampled.q.val() + 1;
            self.complete.d.next = self.sampled.q.val() == 9;
            if self.sampled.q.val() == 9 || (self.sampled.q.val() == 0 && self.line.val()) {
                self.receiving.d.next = false;
            }
        }
    }
}

/// Sends bytes. It is ready again when the stop bit is over. Reset leaves the line high.
#[derive(Module, Default)]
pub struct UartSender {
    pub clock: Signal<In, Domain>,
    pub bytes: Sink<Byte>,
    pub line: Signal<Out, Bit>,
    timer: BitTimer,
    sending: Reg<Bit>,
    sent: Reg<Bits<4>>,
    shifter: Reg<Bits<9>>,
}

impl UartSender {
    pub fn new(bit_cycles: usize) -> Self {
        Self {
            timer: BitTimer::new(bit_cycles, bit_cycles),
            shifter: Reg::reset_to(1.into()),
            ..Self::default()
        }
    }
}

impl Logic for UartSender {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sending, sent, shifter);
        clock!(self, clock, timer);
        self.line.next = self.shifter.q.val().get_bit(0);
        self.bytes.ready.next = !self.sending.q.val();
        self.timer.running.next = self.sending.q.val();
        if !self.sending.q.val() {
            self.sent.d.next = 0.into();
            if self.bytes.valid.val() {
                self.shifter.d.next = bit_cast::<9, 8>(self.bytes.data.val()) << 1;
                self.sending.d.next = true;
            }
        } else if self.timer.due.val() {
            self.shifter.d.next = (self.shifter.q.val() >> 1).replace_bit(8, true);
            self.sent.d.next = self.sent.q.val() + 1;
            self.sending.d.next = self.sent.q.val() != 9;
        }
    }
}
