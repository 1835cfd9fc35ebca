//! Attaches a simulated core or board to the world outside, in real time.

mod board;
mod cable;
mod device;
mod pacer;
mod socket;
mod tap;
mod terminal;

use std::fs::File;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use ttpgen_fpga::{Board, Choices};
use ttpgen_host::carrier::{Batch, await_input};
use ttpgen_spec::config::Config;
use ttpgen_spec::network::arp::BROADCAST;

use crate::files::{Output, cannot_write};
use board::ServedBoard;
use cable::Cable;
pub use cable::Report;
use device::{Device, EchoingCore};
use pacer::Pacer;
use terminal::Terminal;

/// Where the device's cable ends.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Attachment {
    /// A Unix socket in QEMU's stream format, at this path.
    Socket(PathBuf),
    /// A TAP device of this name.
    Tap(String),
}

/// How to serve.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Where frames come and go.
    pub attachment: Attachment,
    /// The share of frames lost in each direction.
    pub loss: f64,
    /// Decides the losses and the power-up state.
    pub seed: u64,
    /// Where to put a link to the console's terminal.
    pub uart: Option<PathBuf>,
    /// Where to record the device's frames, lost ones too.
    pub pcap: Option<PathBuf>,
}

/// An [`Attachment`] that is open. It never waits.
trait Outlet {
    fn receive(&mut self, frames: &mut Batch) -> Result<()>;
    fn send(&mut self, frames: &Batch);
    fn handles(&self) -> Vec<BorrowedFd<'_>>;
    fn take_warning(&mut self) -> Option<String> {
        None
    }
}

impl Options {
    /// No loss, console or capture.
    pub fn new(attachment: Attachment) -> Self {
        Self {
            attachment,
            loss: 0.0,
            seed: 1,
            uart: None,
            pcap: None,
        }
    }

    /// Tries everything, so that a mistake is not found only after a long build.
    fn check(&self, config: &Config) -> Result<()> {
        ensure!(
            !config.is_compact(),
            "a host does not speak the compact header\n  remedy: leave fabric.header out"
        );
        ensure!(
            (0.0..1.0).contains(&self.loss),
            "loss is {}, but must be from 0 to below 1\n  remedy: write one frame in a hundred as 0.01 or 1%",
            self.loss
        );
        self.pcap.as_deref().map_or(Ok(()), check_writable)?;
        self.open().map(drop)
    }

    fn open(&self) -> Result<(Box<dyn Outlet>, Option<Terminal>)> {
        let terminal = self.uart.as_deref().map(Terminal::open).transpose()?;
        Ok(match &self.attachment {
            Attachment::Socket(path) => (Box::new(socket::Hub::open(path)?), terminal),
            Attachment::Tap(name) => (Box::new(tap::Tap::open(name)?), terminal),
        })
    }
}

/// Changes nothing. A pipe is left alone, since its reader would take a trial for the end.
fn check_writable(path: &Path) -> Result<()> {
    match path.metadata() {
        Err(_) => Output::create(path).map(drop),
        Ok(file) if file.file_type().is_fifo() => Ok(()),
        Ok(_) => {
            (File::options().write(true).open(path).map(drop)).with_context(|| cannot_write(path))
        }
    }
}

/// A device that is powered up, and ready to be attached.
pub struct Server {
    device: Box<dyn Device>,
    pacer: Pacer,
    /// The destinations of the frames that it wants.
    addresses: Vec<u64>,
    options: Options,
}

impl Server {
    /// A core with this MAC address, and an echo behind it.
    pub fn core(config: &Config, address: u64, options: Options) -> Result<Self> {
        options.check(config)?;
        let device = EchoingCore::new(config, address, options.seed)?;
        Self::new(Box::new(device), config, address, options)
    }

    /// A board's image, from its pins. `config` comes from [`Board::config`].
    pub fn board(
        board: &Board,
        config: &Config,
        choices: Choices,
        options: Options,
    ) -> Result<Self> {
        options.check(config)?;
        let address = choices.local_mac;
        let device = ServedBoard::new(board, config, choices, options.seed)?;
        Self::new(Box::new(device), config, address, options)
    }

    fn new(
        mut device: Box<dyn Device>,
        config: &Config,
        address: u64,
        options: Options,
    ) -> Result<Self> {
        let arp = config.is_udp().then_some(BROADCAST);
        Ok(Self {
            pacer: Pacer::start(device.as_mut(), config)?,
            device,
            addresses: [address].into_iter().chain(arp).collect(),
            options,
        })
    }

    /// Attaches the device, calls `ready`, and serves until `stop` is raised.
    pub fn run(
        mut self,
        stop: &AtomicBool,
        ready: impl FnOnce(),
        warn: fn(String),
    ) -> Result<Report> {
        let (mut outlet, mut terminal) = self.options.open()?;
        let mut cable = Cable::new(&self.options, self.addresses)?;
        let (device, pacer) = (self.device.as_mut(), &mut self.pacer);
        let mut frames = Batch::default();
        ready();
        while !stop.load(Ordering::Relaxed) {
            frames.clear();
            outlet.receive(&mut frames)?;
            outlet.take_warning().into_iter().for_each(warn);
            for frame in frames.iter() {
                if cable.is_for_device(frame) {
                    pacer.note_activity(device)?;
                    cable.carry_in(frame, device)?;
                }
            }
            if let Some(terminal) = &mut terminal
                && let Some(line) = terminal.line()
            {
                pacer.note_activity(device)?;
                let answer = device.command(&line)?;
                if answer == "ok" {
                    pacer.check_timers(device)?;
                }
                terminal.answer(&answer);
            }
            let sleep = pacer.advance(device)?;
            frames.clear();
            let is_working = cable.carry_out(device, &mut frames)?;
            outlet.send(&frames);
            if is_working {
                pacer.note_activity(device)?;
            } else if !sleep.is_zero() {
                cable.flush()?;
                let console = terminal.as_ref().map(Terminal::handle);
                await_input(outlet.handles().into_iter().chain(console), sleep)?;
            }
        }
        cable.flush()?;
        Ok(cable.report)
    }
}
