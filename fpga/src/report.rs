//! The figures of a run, and how they are printed.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::{Arrival, CriticalPath, ModuleArea};

/// What a design takes, and how fast it runs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The top module.
    pub top: String,
    /// The part.
    pub device: &'static str,
    /// Its speed grade.
    pub speed: u8,
    /// The clock aimed for.
    pub clock_mhz: f64,
    /// The highest clock of the worst route; `None` if it was not routed.
    pub fmax_mhz: Option<f64>,
    /// The area, which is the same for every route.
    #[serde(flatten)]
    pub area: Area,
    /// The version of Yosys.
    pub yosys: String,
    /// The version of nextpnr.
    pub nextpnr: String,
    /// One route for each seed.
    pub routes: Vec<Route>,
    /// The area of each module, if that was asked for.
    pub modules: Vec<ModuleArea>,
}

/// The cells of a design.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Area {
    /// nextpnr's total of LUT4s, with carry and LUT RAM. The port registers add none.
    pub luts: usize,
    /// Those of `luts` that are in carry chains.
    pub carry_luts: usize,
    /// Those of `luts` that are RAM.
    pub ram_luts: usize,
    /// The design's own flip-flops.
    pub flip_flops: usize,
    /// The flip-flops put around it, one for each port bit.
    pub port_flip_flops: usize,
    /// 18 kbit block RAMs.
    pub block_rams: usize,
    /// 18 x 18 multipliers.
    pub multipliers: usize,
}

/// The timing of one placement and route.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Route {
    /// nextpnr's seed.
    pub seed: u32,
    /// The highest clock.
    pub fmax_mhz: f64,
    /// The path that sets it.
    pub critical_path: CriticalPath,
    /// The registers and memories that data reaches last, without their setup time.
    pub slowest_endpoints: Vec<Arrival>,
}

impl Report {
    /// Whether the design was routed, and every route reaches the clock.
    pub fn meets_timing(&self) -> bool {
        self.fmax_mhz.is_some_and(|fmax| fmax >= self.clock_mhz)
    }

    fn write_speed(&self, f: &mut Formatter) -> fmt::Result {
        let Some(fmax) = self.fmax_mhz else {
            return writeln!(f, "  Fmax        not routed");
        };
        let verdict = if self.meets_timing() {
            "meets"
        } else {
            "MISSES"
        };
        let all: Vec<_> = self
            .routes
            .iter()
            .map(|route| format!("{:.2}", route.fmax_mhz))
            .collect();
        writeln!(
            f,
            "  Fmax        {fmax:.2} MHz: {verdict} {} MHz (by seed: {})",
            self.clock_mhz,
            all.join(", ")
        )
    }

    fn write_modules(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "\nModules synthesized apart, all instances of each:")?;
        writeln!(f, "    LUT4  Flip-flops  Block RAMs  Module")?;
        self.modules.iter().try_for_each(|module| {
            writeln!(
                f,
                "  {:>6}  {:>10}  {:>10}  {} x {}",
                module.luts, module.flip_flops, module.block_rams, module.instances, module.name
            )
        })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "{} on {} speed {}, ports registered (Yosys {}, nextpnr {})",
            self.top, self.device, self.speed, self.yosys, self.nextpnr
        )?;
        self.write_speed(f)?;
        write!(f, "{}", self.area)?;
        if !self.modules.is_empty() {
            self.write_modules(f)?;
        }
        let worst = self
            .routes
            .iter()
            .find(|route| Some(route.fmax_mhz) == self.fmax_mhz);
        worst.map_or(Ok(()), |route| write!(f, "\n{route}"))
    }
}

impl Display for Area {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "  LUT4        {}, of which {} carry and {} RAM",
            self.luts, self.carry_luts, self.ram_luts
        )?;
        write!(f, "  Flip-flops  {}", self.flip_flops)?;
        if self.port_flip_flops > 0 {
            write!(f, ", and {} around the ports", self.port_flip_flops)?;
        }
        writeln!(f, "\n  Block RAMs  {}", self.block_rams)?;
        if self.multipliers > 0 {
            writeln!(f, "  Multipliers {}", self.multipliers)?;
        }
        Ok(())
    }
}

impl Display for Route {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let path = &self.critical_path;
        writeln!(
            f,
            "Critical path of seed {}, {:.2} ns logic and {:.2} ns routing:",
            self.seed, path.logic_ns, path.routing_ns
        )?;
        writeln!(f, "{path}\nSlowest endpoints:")?;
        list(f, &self.slowest_endpoints)
    }
}

impl Display for CriticalPath {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "       from  {}", self.from)?;
        list(f, &self.through)?;
        writeln!(f, "         to  {}", self.to)
    }
}

fn list(f: &mut Formatter, arrivals: &[Arrival]) -> fmt::Result {
    (arrivals.iter()).try_for_each(|step| writeln!(f, "  {:>6.2} ns  {}", step.at_ns, step.name))
}
