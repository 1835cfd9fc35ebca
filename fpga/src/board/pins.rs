//! The balls that the top module's ports are on.

use std::ops::RangeInclusive;

use ttpgen_gen::verilog::Direction;
use ttpgen_spec::config::{Cell, ConfigError};

/// One bit of a port.
#[derive(Clone, Debug)]
pub struct Pin {
    pub port: &'static str,
    /// Which bit, if the port is a vector.
    pub bit: Option<usize>,
    pub direction: Direction,
    pub ball: String,
    pub io: String,
    pub pull_up: bool,
}

impl Pin {
    /// As the constraints name it.
    pub fn name(&self) -> String {
        let index = self.bit.map(|bit| format!("[{bit}]"));
        format!("{}{}", self.port, index.unwrap_or_default())
    }
}

/// The pins read so far.
#[derive(Default)]
pub struct Pins {
    pub all: Vec<Pin>,
    /// The I/O standard of those added next.
    pub io: String,
}

impl Pins {
    pub fn add(
        &mut self,
        port: &'static str,
        direction: Direction,
        cell: &Cell,
    ) -> Result<(), ConfigError> {
        self.add_vector(port, direction, cell, 1..=1)
    }

    pub fn add_vector(
        &mut self,
        port: &'static str,
        direction: Direction,
        cell: &Cell,
        widths: RangeInclusive<usize>,
    ) -> Result<(), ConfigError> {
        let balls: Vec<_> = cell.words().map(str::to_uppercase).collect();
        if !widths.contains(&balls.len()) {
            let remedy = match (*widths.start(), *widths.end()) {
                (1, 1) => "name one".to_owned(),
                (least, most) if least == most => format!("name {most}, bit 0 first"),
                (least, most) => format!("name from {least} to {most}"),
            };
            return Err(cell.refuse(&format!("names {} pins", balls.len()), &remedy));
        }
        // Yosys makes a plain wire of a vector of one bit.
        let is_vector = balls.len() > 1;
        for (bit, ball) in balls.into_iter().enumerate() {
            if !is_ball(&ball) {
                let remedy = "write the row's letters and the column's number, such as \"K23\"";
                return Err(cell.refuse("does not name a ball", remedy));
            }
            if let Some(other) = self.all.iter().find(|pin| pin.ball == ball) {
                let problem = format!("uses {ball}, which {} has", other.name());
                return Err(cell.refuse(&problem, "give each signal a ball of its own"));
            }
            self.all.push(Pin {
                port,
                bit: is_vector.then_some(bit),
                direction,
                ball,
                io: self.io.clone(),
                pull_up: false,
            });
        }
        Ok(())
    }

    pub fn pull_up(&mut self, port: &str) {
        for pin in self.all.iter_mut().filter(|pin| pin.port == port) {
            pin.pull_up = true;
        }
    }
}

/// A row and a column, or the bare number of a pin on a TQFP.
fn is_ball(name: &str) -> bool {
    let column = name.trim_start_matches(|c: char| c.is_ascii_uppercase());
    name.len() <= 4 && !column.is_empty() && column.bytes().all(|byte| byte.is_ascii_digit())
}
