//! A board with an RGMII PHY.

use std::time::Duration;

use anyhow::{Result, bail};
use fastrand::Rng;
use ttpgen_fpga::{Image, Phy, Rgmii};

use super::{RgmiiPhy, SimulatedBoard, Uart, compile};
use crate::model::{Oscillator, Part, PartModel, Port};

/// How far the link partner's clock may be from the board's.
const MOST_PPM: f64 = 200.0;
/// Only the PLLs read the oscillator, and their models run free long before this time.
const OSCILLATOR_PS: u64 = 50_000_000;

/// A compiled image, from which any number of boards can be powered up.
pub struct RgmiiModel {
    part: PartModel,
    wiring: Rgmii,
    clock_hz: u64,
    baud: u32,
    /// The LEDs' pins when none is lit.
    dark: u8,
}

impl RgmiiModel {
    /// Compiles the image, unless the cache has it.
    pub fn new(image: &Image) -> Result<Self> {
        Self::of(image, compile(image.design(), &image.config().name, &[])?)
    }

    /// For another form of the image, such as its netlist.
    pub fn of(image: &Image, part: PartModel) -> Result<Self> {
        let board = image.board();
        let Phy::Rgmii(wiring) = board.phy else {
            bail!("{} has no RGMII PHY", board.name);
        };
        Ok(Self {
            part,
            wiring,
            clock_hz: board.clock_hz,
            baud: image.fit().baud,
            dark: board.dark_leds(),
        })
    }
}

/// The FPGA, its oscillator, its PHY and a terminal.
pub struct RgmiiBoard {
    /// The PHY, for a test that needs more than sound frames.
    pub phy: RgmiiPhy,
    part: Part,
    oscillator: Oscillator,
    uart: Uart,
    leds: Option<Port>,
    dark: u8,
    now_ps: u64,
    /// When the models inside need their next evaluation.
    own_event_ps: u64,
}

impl RgmiiBoard {
    /// The seed decides the registers' first values, and the phase and offset of the receive clock.
    pub fn power_up(model: &RgmiiModel, seed: u64) -> Result<Self> {
        let ppm = MOST_PPM * (2.0 * Rng::with_seed(seed).f64() - 1.0);
        Self::with_offset(model, seed, ppm)
    }

    /// The same with a receive clock that is fast by this many parts in a million.
    pub fn with_offset(model: &RgmiiModel, seed: u64, ppm: f64) -> Result<Self> {
        let part = model.part.power_up(seed)?;
        if !part.has("uart_rx") {
            bail!("a board without a UART cannot be simulated\n  remedy: give it `uart` pins");
        }
        if part.has("reset_n") {
            part.set("reset_n", true);
        }
        Ok(Self {
            phy: RgmiiPhy::new(&part, model.wiring, ppm, Rng::with_seed(seed).u64(..8000)),
            oscillator: Oscillator::new(part.pin("clk"), model.clock_hz as f64, 0),
            uart: Uart::new(&part, model.baud),
            leds: part.has("leds").then(|| part.pin("leds")),
            dark: model.dark,
            now_ps: 0,
            own_event_ps: 0,
            part,
        })
    }

    fn next_event_ps(&self) -> u64 {
        let oscillator = Some(self.oscillator.next_edge_ps()).filter(|&ps| ps < OSCILLATOR_PS);
        let outside = self.phy.rx.next_edge_ps().min(self.uart.next_edge_ps());
        let next = outside.min(self.own_event_ps);
        oscillator.map_or(next, |ps| ps.min(next)).max(self.now_ps)
    }
}

impl SimulatedBoard for RgmiiBoard {
    fn run(&mut self, time: Duration) -> Result<()> {
        let end_ps = self.now_ps + time.as_nanos() as u64 * 1000;
        while let now_ps = self.next_event_ps()
            && now_ps < end_ps
        {
            self.now_ps = now_ps;
            if now_ps < OSCILLATOR_PS {
                self.oscillator.edge_at(now_ps);
            }
            self.phy.rx.drive(now_ps);
            self.own_event_ps = self.part.evaluate(now_ps);
            self.phy.watch(now_ps)?;
            self.uart.step(now_ps);
        }
        self.now_ps = end_ps;
        self.part.check()
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.now_ps / 1000)
    }

    fn send_frame(&mut self, frame: &[u8]) {
        self.phy.send_frame(frame);
    }

    fn frames_waiting(&self) -> usize {
        self.phy.rx.bursts.len()
    }

    fn take_frame(&mut self) -> Option<Vec<u8>> {
        self.phy.tx.frames.pop_front()
    }

    fn uart(&mut self) -> &mut Uart {
        &mut self.uart
    }

    fn leds(&self) -> u8 {
        self.leds
            .as_ref()
            .map_or(0, |pins| pins.get() as u8 ^ self.dark)
    }
}
