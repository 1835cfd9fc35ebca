//! A terminal on the board's UART.

use std::collections::VecDeque;
use std::time::Duration;

use crate::model::{Part, Port};

/// A start bit, eight data bits and a stop bit.
const CHARACTER_BITS: u32 = 10;
const NEVER: u64 = u64::MAX;

/// Drives `uart_rx` and listens to `uart_tx`, with eight data bits, no parity and one stop bit.
pub struct Uart {
    to_board: Port,
    from_board: Port,
    bit_ps: u64,
    /// Levels still to drive, each with how long it lasts.
    levels: VecDeque<(bool, u64)>,
    next_level_ps: u64,
    was_high: bool,
    next_sample_ps: u64,
    samples: Vec<bool>,
    received: Vec<u8>,
}

impl Uart {
    /// Idles the line.
    pub fn new(part: &Part, baud: u32) -> Self {
        let to_board = part.pin("uart_rx");
        to_board.drive(true);
        Self {
            to_board,
            from_board: part.pin("uart_tx"),
            bit_ps: (1e12 / f64::from(baud)) as u64,
            levels: VecDeque::new(),
            next_level_ps: NEVER,
            was_high: false,
            next_sample_ps: NEVER,
            samples: Vec::new(),
            received: Vec::new(),
        }
    }

    /// How long a character lasts.
    pub fn character_time(&self) -> Duration {
        Duration::from_nanos(self.bit_ps * u64::from(CHARACTER_BITS) / 1000)
    }

    /// Queues characters, with no pause between them.
    pub fn send(&mut self, bytes: &[u8]) {
        self.send_stretched(bytes, 1.0);
    }

    /// The same from a terminal whose bits are longer by this factor.
    pub fn send_stretched(&mut self, bytes: &[u8], factor: f64) {
        for &byte in bytes {
            let character = 0x200 | u16::from(byte) << 1;
            (0..CHARACTER_BITS).for_each(|bit| self.hold(character >> bit & 1 == 1, factor));
        }
    }

    /// Queues a level that lasts this many bit times.
    pub fn hold(&mut self, level: bool, bits: f64) {
        self.levels
            .push_back((level, (bits * self.bit_ps as f64) as u64));
        if self.next_level_ps == NEVER {
            self.next_level_ps = 0;
        }
    }

    /// Whether something queued has not wholly gone.
    pub fn is_sending(&self) -> bool {
        self.next_level_ps != NEVER
    }

    /// The well-framed characters that have come since the last call.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.received)
    }

    /// When [`Self::step`] is due next. That may be in the past.
    #[inline]
    pub fn next_edge_ps(&self) -> u64 {
        self.next_level_ps.min(self.next_sample_ps)
    }

    /// Follows the pins. Call it after every evaluation of the design.
    #[inline]
    pub fn step(&mut self, now_ps: u64) {
        let high = self.from_board.is_high();
        if high != self.was_high || now_ps >= self.next_edge_ps() {
            self.drive(now_ps);
            self.listen(now_ps, high);
        }
    }

    fn drive(&mut self, now_ps: u64) {
        if now_ps >= self.next_level_ps {
            let next = self.levels.pop_front();
            self.to_board.drive(next.is_none_or(|(level, _)| level));
            self.next_level_ps = next.map_or(NEVER, |(_, length)| now_ps + length);
        }
    }

    fn listen(&mut self, now_ps: u64, high: bool) {
        if now_ps >= self.next_sample_ps {
            self.samples.push(high);
            self.next_sample_ps += self.bit_ps;
            if self.samples.len() == CHARACTER_BITS as usize {
                if let [false, data @ .., true] = &self.samples[..] {
                    let byte = data.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
                    self.received.push(byte);
                }
                self.samples.clear();
                self.next_sample_ps = NEVER;
            }
        } else if self.next_sample_ps == NEVER && self.was_high && !high {
            self.next_sample_ps = now_ps + self.bit_ps / 2;
        }
        self.was_high = high;
    }
}
