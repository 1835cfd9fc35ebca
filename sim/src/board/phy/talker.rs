//! The PHY's receive side, which drives the FPGA.

use std::collections::VecDeque;

use super::{Burst, CONTROL};
use crate::model::{Oscillator, Part, Port};

/// In-band status: a link at 1000 Mb/s, full duplex.
const GIGABIT_LINK: u8 = 0b1101;

/// Drives RXC, RXD and RX_CTL.
pub struct Talker {
    /// What is still to be sent. The first may be under way.
    pub bursts: VecDeque<Burst>,
    /// The four bits on RXD between frames.
    pub status: u8,
    /// How long before its edge of RXC each half of a byte appears. It is under 4 ns.
    pub lead_ps: u64,
    clock: Oscillator,
    data: Port,
    control: Port,
    /// The place in the first burst, or in its gap.
    place: usize,
    driven: u8,
    /// What the next edge must find on the pins.
    coming: u8,
    /// The falling edge's half of the byte under way.
    second_half: u8,
}

impl Talker {
    pub(super) fn new(part: &Part, hertz: f64, start_ps: u64, lead_ps: u64) -> Self {
        Self {
            bursts: VecDeque::new(),
            status: GIGABIT_LINK,
            lead_ps,
            clock: Oscillator::new(part.pin("rgmii_rxc"), hertz, start_ps),
            data: part.pin("rgmii_rxd"),
            control: part.pin("rgmii_rx_ctl"),
            place: 0,
            driven: 0,
            coming: 0,
            second_half: 0,
        }
    }

    /// Some PHYs stop their clock when they have no link.
    pub fn set_stopped(&mut self, stopped: bool) {
        self.clock.set_stopped(stopped);
    }

    /// When a pin changes next.
    #[inline]
    pub(in crate::board) fn next_edge_ps(&self) -> u64 {
        let lead_ps = self.lead_ps * u64::from(self.coming != self.driven);
        self.clock.next_edge_ps() - lead_ps
    }

    /// Changes the pins that are due.
    #[inline]
    pub(in crate::board) fn drive(&mut self, now_ps: u64) {
        if now_ps < self.next_edge_ps() {
            return;
        }
        self.driven = self.coming;
        self.data.set((self.driven & !CONTROL).into());
        self.control.drive(self.driven & CONTROL != 0);
        match self.clock.edge_at(now_ps) {
            Some(true) => self.coming = self.second_half,
            Some(false) => [self.coming, self.second_half] = self.next_byte(),
            None => {}
        }
    }

    fn next_byte(&mut self) -> [u8; 2] {
        let Some(burst) = self.bursts.front() else {
            return [self.status; 2];
        };
        let halves = burst
            .bytes
            .get(self.place)
            .map_or([self.status; 2], |byte| {
                let sound = burst.error_at != Some(self.place);
                [
                    byte & 0xF | CONTROL,
                    byte >> 4 | (CONTROL * u8::from(sound)),
                ]
            });
        self.place += 1;
        if self.place >= burst.bytes.len() + burst.gap {
            self.bursts.pop_front();
            self.place = 0;
        }
        halves
    }
}
