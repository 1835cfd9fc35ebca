//! A board's image as a device.

use std::time::Duration;

use anyhow::{Result, bail};
use ttpgen_fpga::{Board, Choices, Image};
use ttpgen_hdl::image::MIN_BIT_CYCLES;
use ttpgen_spec::config::Config;
use ttpgen_spec::registers::IMAGE_STATUS;

use super::device::Device;
use crate::board::{self, BAUD, SimulatedBoard};

/// A real PHY's would take seconds to simulate.
const PHY_RESET: Duration = Duration::from_micros(20);
const LINK_PATIENCE: Duration = Duration::from_millis(5);
const LINK_BIT: u32 = 1;

pub(super) struct ServedBoard {
    board: Box<dyn SimulatedBoard>,
    clock_hz: f64,
}

impl ServedBoard {
    /// Builds the image with a fast console, and runs it until its cable has a link.
    pub fn new(board: &Board, config: &Config, mut choices: Choices, seed: u64) -> Result<Self> {
        let bit_cycles = (config.clock_hz / u64::from(BAUD)).max(MIN_BIT_CYCLES);
        choices.baud = Some((config.clock_hz / bit_cycles) as u32);
        choices.phy_reset = Some(PHY_RESET);
        let mut board = board::power_up(&Image::new(board, config, &choices)?, seed)?;
        while board.read(IMAGE_STATUS)? & LINK_BIT == 0 {
            if board.now() > LINK_PATIENCE {
                bail!("the simulated board has no link after {LINK_PATIENCE:?}");
            }
        }
        let clock_hz = config.clock_hz as f64;
        Ok(Self { board, clock_hz })
    }
}

impl Device for ServedBoard {
    fn put_frame(&mut self, frame: &[u8]) {
        self.board.send_frame(frame);
    }

    fn frames_waiting(&self) -> usize {
        self.board.frames_waiting()
    }

    fn take_frame(&mut self) -> Option<Vec<u8>> {
        self.board.take_frame()
    }

    fn run(&mut self, cycles: u64) -> Result<()> {
        self.board
            .run(Duration::from_secs_f64(cycles as f64 / self.clock_hz))
    }

    fn cycle(&self) -> u64 {
        (self.board.now().as_secs_f64() * self.clock_hz) as u64
    }

    fn command(&mut self, line: &str) -> Result<String> {
        self.board.command(line)
    }
}
