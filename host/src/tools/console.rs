//! A board's registers, through the text console on its UART.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{FlockOperation, Mode, OFlags};
use rustix::io::Errno;
use rustix::termios::{self, ControlModes, InputModes, OptionalActions, QueueSelector};
use ttpgen_spec::registers::{MAGIC, Register, VERSION};

use crate::carrier::await_input;

/// Long, for a simulated board on a busy machine.
const PATIENCE: Duration = Duration::from_secs(3);
const LONGEST_LINE: usize = 256;
const CHECK_THE_PORT: &str = "remedy: check that this is the board's port, that its image is loaded, and that --baud is its rate";

/// A serial port with a core behind it.
pub struct Console {
    port: File,
    name: String,
}

impl Console {
    /// Opens the port for itself, and gets in step with the board.
    pub fn open(path: &Path, baud: u32) -> Result<Self> {
        let name = path.display().to_string();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let port = match rustix::fs::open(path, flags, Mode::empty()) {
            Err(Errno::NOENT) => bail!(
                "there is no {name}\n  remedy: plug the board in, and look in /dev/serial/by-id; or start `ttpgen sim serve --uart {name}`, and wait until it is ready"
            ),
            Err(Errno::ACCESS) => bail!(
                "you may not open {name}\n  remedy: `sudo usermod -aG dialout $USER`, then log in again"
            ),
            opened => File::from(opened.with_context(|| format!("cannot open {name}"))?),
        };
        ensure!(termios::isatty(&port), "{name} is not a serial port");
        ensure!(
            rustix::fs::flock(&port, FlockOperation::NonBlockingLockExclusive).is_ok(),
            "another program is using {name}\n  remedy: close it"
        );
        make_raw(&port, baud).with_context(|| format!("cannot set {name} to {baud} baud"))?;
        let mut console = Self { port, name };
        console.synchronise()?;
        Ok(console)
    }

    /// A half-typed line spoils the first request, and an earlier program's answers may still come.
    /// So it asks for the magic word until that comes, and then for something else.
    fn synchronise(&mut self) -> Result<()> {
        let (start, magic) = (Instant::now(), (MAGIC.reset)(&Default::default()));
        for (register, wants_magic) in [(MAGIC, true), (VERSION, false)] {
            self.ask(register)?;
            loop {
                let line = self.line()?;
                match number(&line) {
                    Some(value) if (value == magic) == wants_magic => break,
                    None if wants_magic && line == "?" => self.ask(register)?,
                    _ => {}
                }
                ensure!(
                    start.elapsed() < PATIENCE,
                    "what answers on {} is not a ttpgen core\n  {CHECK_THE_PORT}",
                    self.name
                );
            }
        }
        Ok(())
    }

    /// Reads a register.
    pub fn read(&mut self, register: Register) -> Result<u32> {
        self.ask(register)?;
        let (line, name) = (self.line()?, register.name);
        number(&line).with_context(|| format!("the board answered {line:?} to a read of {name}"))
    }

    /// Writes a register.
    pub fn write(&mut self, register: Register, value: u32) -> Result<()> {
        self.say(&format!("w {:x} {value:x}\n", register.address))?;
        let (line, name) = (self.line()?, register.name);
        ensure!(
            line == "ok",
            "the board answered {line:?} to a write of {name}"
        );
        Ok(())
    }

    fn ask(&mut self, register: Register) -> Result<()> {
        self.say(&format!("r {:x}\n", register.address))
    }

    fn say(&mut self, text: &str) -> Result<()> {
        (self.port.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", self.name))
    }

    fn line(&mut self) -> Result<String> {
        let (start, mut line, name) = (Instant::now(), String::new(), &self.name);
        while line.len() < LONGEST_LINE {
            let mut byte = [0];
            match self.port.read(&mut byte) {
                Ok(0) => bail!("{name} has gone"),
                Ok(_) if byte == *b"\n" => break,
                Ok(_) => line.push(byte[0].into()),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                    let Some(left) = PATIENCE.checked_sub(start.elapsed()) else {
                        bail!("nothing answers on {name}\n  {CHECK_THE_PORT}");
                    };
                    await_input([self.port.as_fd()], left)?;
                }
                Err(cause) => return Err(cause).with_context(|| format!("cannot read {name}")),
            }
        }
        Ok(line)
    }
}

fn number(line: &str) -> Option<u32> {
    u32::from_str_radix(line, 16)
        .ok()
        .filter(|_| line.len() == 8)
}

/// Sets a terminal to 8N1, with no flow control, echo or translation, and drops what it has received.
pub fn make_raw(port: impl AsFd, baud: u32) -> rustix::io::Result<()> {
    let mut modes = termios::tcgetattr(&port)?;
    modes.make_raw();
    modes.control_modes -= ControlModes::CSTOPB | ControlModes::CRTSCTS;
    modes.control_modes |= ControlModes::CLOCAL | ControlModes::CREAD;
    modes.input_modes -= InputModes::IXOFF;
    modes.set_speed(baud)?;
    termios::tcsetattr(&port, OptionalActions::Now, &modes)?;
    termios::tcflush(&port, QueueSelector::IFlush)
}
