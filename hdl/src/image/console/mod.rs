//! The register bus, as lines of text on a UART.

mod lexer;
mod manager;
mod parser;
mod printer;
mod uart;

use lexer::{Lexer, Token};
use manager::{Answer, Manager};
use parser::{Parser, Request, Verb};
use printer::Printer;
use uart::{Byte, UartReceiver, UartSender};

use super::MIN_BIT_CYCLES;
use crate::bus::{AxilManager, Bus, Value};
use crate::prelude::*;
use crate::stream::Source;

/// Reads and writes registers: `r 2000` is answered with eight hex digits, `w 1000 1` with `ok`,
/// and any other line with `?`.
///
/// Reset drops the lines that have not been answered.
#[derive(Module, Default)]
pub struct Console {
    pub clock: Signal<In, Domain>,
    /// The line in, already on `clock`.
    pub rx: Signal<In, Bit>,
    pub tx: Signal<Out, Bit>,
    pub core: AxilManager,
    /// The pages outside the core.
    pub bus: Signal<Out, Bus>,
    pub read_data: Signal<In, Value>,
    pub busy: Signal<In, Bit>,
    /// The last answer has left, to its stop bit.
    pub quiet: Signal<Out, Bit>,
    pub refused: Signal<Out, Bit>,
    receiver: UartReceiver,
    lexer: Lexer,
    parser: Parser,
    manager: Manager,
    printer: Printer,
    sender: UartSender,
}

impl Console {
    pub fn new(clock_hz: u64, baud: u32) -> Self {
        let bit_cycles = (clock_hz + u64::from(baud / 2)) / u64::from(baud);
        assert!(bit_cycles >= MIN_BIT_CYCLES, "{baud} baud is too fast");
        Self {
            receiver: UartReceiver::new(bit_cycles as usize),
            lexer: Lexer::new(),
            sender: UartSender::new(bit_cycles as usize),
            ..Self::default()
        }
    }
}

impl Logic for Console {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, receiver, lexer, parser);
        clock!(self, clock, manager, printer, sender);
        self.receiver.line.next = self.rx.val();
        self.lexer.symbol.next = self.receiver.symbol.val();
        self.lexer.arrived.next = self.receiver.arrived.val();
        Source::<Token>::join(&mut self.lexer.tokens, &mut self.parser.tokens);
        Source::<Request>::join(&mut self.parser.requests, &mut self.manager.requests);
        Source::<Answer>::join(&mut self.manager.answers, &mut self.printer.answers);
        Source::<Byte>::join(&mut self.printer.bytes, &mut self.sender.bytes);
        self.tx.next = self.sender.line.val();

        AxilManager::link(&mut self.core, &mut self.manager.core);
        self.bus.next = self.manager.bus.val();
        self.manager.read_data.next = self.read_data.val();
        self.manager.busy.next = self.busy.val();
        self.quiet.next = !self.parser.requests.valid.val() && self.sender.bytes.ready.val();
        self.refused.next = self.manager.requests.ready.val()
            && self.parser.requests.data.val().verb == Verb::Refuse;
    }
}
