//! A board image, simulated from its pins.

mod phy;
mod rgmii;
mod uart;
pub mod xaui;

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ttpgen_fpga::{Image, Phy};
use ttpgen_gen::verilog::{Design, Module};
use ttpgen_spec::registers::{IMAGE_MAGIC, Register};

use crate::model::PartModel;
pub use phy::{Burst, RgmiiPhy};
pub use rgmii::{RgmiiBoard, RgmiiModel};
pub use uart::Uart;
use xaui::{XauiBoard, XauiModel};

/// A rate for the console that costs a simulation little time.
pub const BAUD: u32 = 5_000_000;

/// A read and its answer, with time to spare for the access.
const COMMAND_CHARACTERS: u32 = 200;
/// How long a board may take to answer after power-up.
const START_TIME: Duration = Duration::from_micros(50);

macro_rules! models {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("models/", $name, ".v")))),+]
    };
}

/// The vendor's primitives that any board may use.
const MODELS: &[(&str, &str)] = models!("EHXPLLL", "ODDRX1F", "IDDRX1F", "DELAYG");

/// A board's FPGA with what is wired to it: the far end of its Ethernet cable, and a terminal.
pub trait SimulatedBoard {
    /// Lets this much time pass. It fails if the design breaks the rules of a pin or a primitive.
    fn run(&mut self, time: Duration) -> Result<()>;

    /// The time since power-up.
    fn now(&self) -> Duration;

    /// Queues a frame for the board, without FCS.
    fn send_frame(&mut self, frame: &[u8]);

    /// How many of those have not wholly arrived.
    fn frames_waiting(&self) -> usize;

    /// The oldest sound frame from the board, without FCS.
    fn take_frame(&mut self) -> Option<Vec<u8>>;

    /// The terminal.
    fn uart(&mut self) -> &mut Uart;

    /// A bit for each LED that is lit.
    fn leds(&self) -> u8;

    /// Types a line, and runs until it is answered. Neither includes its line feed.
    fn command(&mut self, line: &str) -> Result<String> {
        self.uart().send(format!("{line}\n").as_bytes());
        let character = self.uart().character_time();
        let mut answer = Vec::new();
        for _ in 0..COMMAND_CHARACTERS + line.len() as u32 {
            self.run(character)?;
            answer.extend(self.uart().take());
            if let Some(text) = answer.strip_suffix(b"\n") {
                return Ok(String::from_utf8_lossy(text).into_owned());
            }
        }
        bail!("the board's console did not answer {line:?}")
    }

    /// Reads a register through the console.
    fn read(&mut self, register: Register) -> Result<u32> {
        let answer = self.command(&format!("r {:x}", register.address))?;
        u32::from_str_radix(&answer, 16)
            .with_context(|| format!("a read of {} gave {answer:?}", register.name))
    }

    /// Writes a register through the console.
    fn write(&mut self, register: Register, value: u32) -> Result<()> {
        let answer = self.command(&format!("w {:x} {value:x}", register.address))?;
        ensure!(
            answer == "ok",
            "a write to {} gave {answer:?}",
            register.name
        );
        Ok(())
    }

    /// Runs from power-up until the console has answered.
    fn await_console(&mut self) -> Result<()> {
        self.run(START_TIME)?;
        self.uart().take();
        self.read(IMAGE_MAGIC).map(drop)
    }
}

/// Compiles any board's image, or finds it in the cache, and runs it until its console answers.
pub fn power_up(image: &Image, seed: u64) -> Result<Box<dyn SimulatedBoard>> {
    let mut board: Box<dyn SimulatedBoard> = match image.board().phy {
        Phy::Rgmii(_) => Box::new(RgmiiBoard::power_up(&RgmiiModel::new(image)?, seed)?),
        Phy::Xaui(_) => Box::new(XauiBoard::power_up(&XauiModel::new(image)?, seed)?),
        phy => bail!("a board with {phy} cannot be simulated"),
    };
    board.await_console()?;
    Ok(board)
}

/// Compiles a board's top with the models of the common primitives, and with others by name and text.
pub fn compile(design: Design, prefix: &str, extra_models: &[(&str, &str)]) -> Result<PartModel> {
    PartModel::with_delays(&with_models(design, extra_models), prefix)
}

/// The design with those models among its modules.
pub fn with_models(mut design: Design, extra_models: &[(&str, &str)]) -> Design {
    let models = MODELS.iter().chain(extra_models);
    design.modules.extend(models.map(|&(name, text)| Module {
        name: name.to_owned(),
        text: text.to_owned(),
    }));
    design
}
