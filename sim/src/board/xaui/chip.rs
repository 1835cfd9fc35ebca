//! The FPGA with its oscillators, a terminal, and the cable that leads to it.

use anyhow::{Result, bail, ensure};
use ttpgen_fpga::{Image, Phy, Reference};

use super::bench::{SERDES_MODELS, with_lanes};
use super::{Cable, Lanes, WORD_HZ};
use crate::board::{Uart, compile};
use crate::model::{Oscillator, Part, PartModel, Port};

/// Only the PLLs read the board's oscillator, and their models run free long before this time.
const OSCILLATOR_PS: u64 = 50_000_000;

/// A compiled image, from which any number of boards can be powered up.
pub struct XauiModel {
    part: PartModel,
    clock_hz: u64,
    baud: u32,
    /// The LEDs' pins when none is lit.
    dark: u8,
}

impl XauiModel {
    /// Compiles the image, unless the cache has it.
    pub fn new(image: &Image) -> Result<Self> {
        let board = image.board();
        let Phy::Xaui(reference) = board.phy else {
            bail!("{} has no XAUI", board.name);
        };
        let design = with_lanes(
            image.design(),
            "board.u_serdes",
            reference == Reference::Extref1,
        );
        Ok(Self {
            part: compile(design, &image.config().name, SERDES_MODELS)?,
            clock_hz: board.clock_hz,
            baud: image.fit().baud,
            dark: board.dark_leds(),
        })
    }
}

/// One FPGA.
pub struct Chip {
    /// Its pins. `laneN_upset` and `dualN_upset` make a loop lose its lock until it is reset.
    pub part: Part,
    /// The lanes that it receives.
    pub cable: Cable,
    /// The terminal.
    pub uart: Uart,
    oscillator: Oscillator,
    reference: Option<Oscillator>,
    tx_clock: Port,
    tx: [Port; 4],
    has_signal: [Port; 4],
    dark: u8,
    /// When the models inside need their next evaluation.
    own_event_ps: u64,
}

impl Chip {
    /// Its oscillators are fast by `ppm` parts in a million. The lanes' delays are in bit times.
    pub fn power_up(model: &XauiModel, seed: u64, ppm: f64, delays: [u32; 4]) -> Result<Self> {
        let part = model.part.power_up(seed)?;
        ensure!(
            part.has("uart_rx"),
            "a board without a UART cannot be simulated\n  remedy: give it `uart` pins"
        );
        if part.has("reset_n") {
            part.set("reset_n", true);
        }
        let oscillator = |pin, hz: f64| Oscillator::new(part.pin(pin), hz * (1.0 + ppm / 1e6), 0);
        let lanes = |name| std::array::from_fn(|lane| part.pin(&format!("lane{lane}_{name}")));
        Ok(Self {
            cable: Cable::new(&part, delays),
            uart: Uart::new(&part, model.baud),
            oscillator: oscillator("clk", model.clock_hz as f64),
            reference: (part.has("reference_clk")).then(|| oscillator("reference_clk", WORD_HZ)),
            tx_clock: part.pin("tx_clk"),
            tx: lanes("tx"),
            has_signal: lanes("has_signal"),
            dark: model.dark,
            own_event_ps: 0,
            part,
        })
    }

    /// When [`Self::step`] is next due.
    pub fn next_event_ps(&self) -> u64 {
        let oscillator = Some(self.oscillator.next_edge_ps()).filter(|&ps| ps < OSCILLATOR_PS);
        let reference = self.reference.as_ref().map(Oscillator::next_edge_ps);
        let next = self
            .own_event_ps
            .min(self.cable.next_edge_ps())
            .min(self.uart.next_edge_ps());
        oscillator.into_iter().chain(reference).fold(next, u64::min)
    }

    /// Does what is due. Returns the words that it sends, if its transmit clock has just risen.
    pub fn step(&mut self, now_ps: u64) -> Option<Lanes> {
        if self.next_event_ps() > now_ps {
            return None;
        }
        if now_ps < OSCILLATOR_PS {
            self.oscillator.edge_at(now_ps);
        }
        if let Some(reference) = &mut self.reference {
            reference.edge_at(now_ps);
        }
        self.cable.step(now_ps);
        let was_high = self.tx_clock.is_high();
        self.own_event_ps = self.part.evaluate(now_ps);
        self.uart.step(now_ps);
        (self.tx_clock.is_high() && !was_high).then(|| self.tx.each_ref().map(|tx| tx.get() as u32))
    }

    /// Puts the other end's words on the cable. A transmitter in reset sends zeros, which is no signal.
    pub fn receive(&mut self, words: Lanes, now_ps: u64) {
        self.cable.send(words, now_ps);
        for (lane, pin) in self.has_signal.iter().enumerate() {
            pin.drive(words[lane] != 0 && !self.cable.lanes[lane].pulled);
        }
    }

    /// A bit for each LED that is lit.
    pub fn leds(&self) -> u8 {
        match self.part.has("leds") {
            true => self.part.get("leds") as u8 ^ self.dark,
            false => 0,
        }
    }
}
