//! All that goes into one bitstream: the image, its service, the top module and its constraints.

mod clocks;
mod service;
mod top;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use askama::Template;
use ttpgen_gen::verilog::{Design, Module, emit};
use ttpgen_gen::{Files, InTheWay, write_folder};
use ttpgen_hdl::image::{Fit, MIN_BIT_CYCLES};
use ttpgen_spec::config::{Config, Unit};
use ttpgen_spec::node;
use ttpgen_spec::node::node_of;

pub(crate) use clocks::Clock;
pub use service::Service;

use crate::{Board, Phy};

/// How far a UART's rate may be off, as a share of it.
const BAUD_TOLERANCE: f64 = 0.02;

/// What is decided for one bitstream, besides its board and its core.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choices {
    /// The board's address.
    pub local_mac: u64,
    /// The node that the tester sends to from reset on.
    pub peer: Option<u32>,
    /// What takes the place of the echo service.
    pub service: Option<Service>,
    /// The UART's rate, in place of the board's.
    pub baud: Option<u32>,
    /// How long the PHY is held in reset, in place of the board's time. Simulations shorten it.
    pub phy_reset: Option<Duration>,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            local_mac: node::mac(1),
            peer: None,
            service: None,
            baud: None,
            phy_reset: None,
        }
    }
}

/// A design for one board, in memory.
#[derive(Debug)]
pub struct Image {
    board: Board,
    config: Config,
    fit: Fit,
    /// Without the user's service.
    design: Design,
    service: Option<Service>,
    clocks: Vec<Clock>,
}

#[derive(Template)]
#[template(path = "board.lpf", escape = "none")]
struct Constraints<'a> {
    image: &'a Image,
}

#[derive(Template)]
#[template(path = "board.ys", escape = "none")]
struct Script<'a> {
    design: &'a Design,
    service: Vec<&'a String>,
}

impl Image {
    /// Generates the design. `config` comes from [`Board::config`].
    pub fn new(board: &Board, config: &Config, choices: &Choices) -> Result<Self> {
        board.check(config)?;
        let reset_time = match board.phy {
            Phy::Rgmii(rgmii) => rgmii.reset_time,
            Phy::Xaui(_) => Duration::ZERO,
        };
        let fit = Fit {
            local_mac: choices.local_mac,
            peer: choices.peer,
            baud: choices.baud.unwrap_or(board.baud),
            phy_reset: choices.phy_reset.unwrap_or(reset_time).min(reset_time),
            ram_bytes: board.ram_bytes as usize,
        };
        check_baud(fit.baud, config.clock_hz)?;
        let mut nodes = [Some(node_of(fit.local_mac)), fit.peer]
            .into_iter()
            .flatten();
        if let Some(node) = nodes.find(|node| node >> config.node_bits() != 0) {
            bail!(
                "node {node:x} has more than the {} bits of this fabric's nodes\n  remedy: choose a lower one",
                config.node_bits()
            );
        }
        let block = match board.phy {
            Phy::Rgmii(_) => ttpgen_hdl::image::rgmii(config, &fit),
            Phy::Xaui(_) => ttpgen_hdl::xaui::image(config, &fit),
        };
        let image = emit(block.as_ref(), &config.name)?;
        let mut echo = emit(ttpgen_hdl::image::echo(config).as_ref(), &config.name)?;
        if let Some(service) = &choices.service {
            // The echo's parts stay, for a service that began as a copy of it.
            echo.modules.retain(|module| module.name != echo.top);
            echo.top.clone_from(&service.top);
        }
        let (design, clocks) = top::assemble(board, config, image, echo)?;
        if let Some(service) = &choices.service {
            ensure!(
                design
                    .modules
                    .iter()
                    .all(|module| module.name != service.top),
                "the image has a module `{}` of its own\n  remedy: rename the service",
                service.top
            );
        }
        Ok(Self {
            board: board.clone(),
            config: config.clone(),
            fit,
            design,
            service: choices.service.clone(),
            clocks,
        })
    }

    /// The board that it is for.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The configuration of its core.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Its address, and what else was fixed for it.
    #[doc(hidden)]
    pub fn fit(&self) -> &Fit {
        &self.fit
    }

    /// All its Verilog but the vendor's primitives, for a simulation.
    pub fn design(&self) -> Design {
        let own = self
            .service_files()
            .filter(|(name, _)| service::is_source(name));
        let own = own.map(|(name, text)| Module {
            name: format!("service.{name}"),
            text: text.clone(),
        });
        let mut design = self.design.clone();
        design.modules.splice(..0, own);
        design
    }

    /// Writes `dir/sources`: the Verilog, the constraints and Yosys's script. An earlier build's
    /// bitstream and report are removed.
    pub fn write_sources(&self, dir: &Path) -> Result<()> {
        let sources = dir.join("sources");
        self.service
            .iter()
            .try_for_each(|service| service.keep_out_of(&sources))?;
        let (design, top) = (&self.design, &self.design.top);
        let modules = design.modules.iter();
        let mut files: Files = modules
            .map(|module| (format!("{}.v", module.name), module.text.clone()))
            .collect();
        files.extend(
            self.service_files()
                .map(|(name, text)| (format!("service/{name}"), text.clone())),
        );
        let service = self.service_files().map(|(name, _)| name);
        let service = service.filter(|name| service::is_source(name)).collect();
        files.extend([
            (format!("{top}.lpf"), Constraints { image: self }.render()?),
            (format!("{top}.ys"), Script { design, service }.render()?),
            (format!("{top}.toml"), self.config.to_toml()),
        ]);
        write_folder(&sources, &files, InTheWay::Refuse)?;
        crate::build::forget(dir);
        Ok(())
    }

    pub(crate) fn top(&self) -> &str {
        &self.design.top
    }

    fn service_files(&self) -> impl Iterator<Item = (&String, &String)> {
        self.service.iter().flat_map(|service| &service.files)
    }
}

fn check_baud(baud: u32, clock_hz: u64) -> Result<()> {
    let bit_cycles = clock_hz as f64 / f64::from(baud);
    ensure!(
        bit_cycles >= MIN_BIT_CYCLES as f64
            && (bit_cycles.round() / bit_cycles - 1.0).abs() <= BAUD_TOLERANCE,
        "a clock of {} cannot make {baud} baud\n   limit: a bit lasts {MIN_BIT_CYCLES} cycles or more, \
         and a whole number of them to within {}%\n  remedy: lower `uart.baud`",
        Unit::Frequency.format(clock_hz),
        100.0 * BAUD_TOLERANCE
    );
    Ok(())
}
