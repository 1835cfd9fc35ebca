//! Any other design under Verilator, driven port by port.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use ttpgen_gen::verilog::{Design, Direction};

use super::{Group, Model, Port, Recipe};

const RESET_CYCLES: usize = 16;

/// A compiled design. It stays loaded for good, so make one and share it.
pub struct PartModel {
    model: &'static Model,
    inputs: Vec<String>,
}

impl PartModel {
    /// Compiles `design`, which was emitted with `prefix`, unless the cache has it.
    pub fn new(design: &Design, prefix: &str) -> Result<Self> {
        Self::of(design, Recipe::of(design, prefix, false))
    }

    /// The same for a design with behavioural models in it, whose delays are kept.
    pub fn with_delays(design: &Design, prefix: &str) -> Result<Self> {
        Self::of(design, Recipe::of(design, prefix, false).with_delays())
    }

    /// The same for a netlist, which compiles sooner and runs slower than it otherwise would.
    pub fn of_netlist(design: &Design, prefix: &str) -> Result<Self> {
        let recipe = Recipe::of(design, prefix, false).with_delays();
        Self::of(design, recipe.unoptimised())
    }

    fn of(design: &Design, recipe: Recipe) -> Result<Self> {
        let ports = design.ports.iter();
        let inputs = ports.filter(|port| port.direction == Direction::Input);
        Ok(Self {
            model: Model::load(recipe)?,
            inputs: inputs.map(|port| port.name.clone()).collect(),
        })
    }

    /// An instance in a random state, with every input at zero.
    pub fn power_up(&self, seed: u64) -> Result<Part> {
        let group = Group::of(self.model, 0, 1, seed, None)?;
        let pins = group.pins(0);
        let named = |name: &String| Ok((name.clone(), pins.port(name)?));
        let ending = |end: &str| -> Result<Vec<Port>> {
            let names = self.inputs.iter().filter(|name| name.ends_with(end));
            names.map(|name| pins.port(name)).collect()
        };
        for name in &self.inputs {
            pins.input(name)?;
        }
        Ok(Part {
            ports: self.model.ports.iter().map(named).collect::<Result<_>>()?,
            clocks: ending("clk")?,
            resets: ending("rst")?,
            group,
        })
    }
}

/// One instance. Naming a port that it lacks panics.
///
/// [`Self::tick`] runs all its clocks together. To run them apart, put an [`Oscillator`](super::Oscillator)
/// on each, and call [`Self::evaluate`] after every edge.
pub struct Part {
    group: Rc<Group>,
    ports: HashMap<String, Port>,
    clocks: Vec<Port>,
    resets: Vec<Port>,
}

impl Part {
    /// Drives an input. The value must fit it.
    pub fn set(&self, name: &str, value: impl Into<u64>) {
        self.port(name).set(value.into().into());
    }

    /// The low 64 bits of a port, as of the last [`Self::tick`] or [`Self::settle`].
    pub fn get(&self, name: &str) -> u64 {
        self.port(name).get() as u64
    }

    /// Whether a port is other than zero.
    pub fn is_high(&self, name: &str) -> bool {
        self.get(name) != 0
    }

    /// Lets the outputs follow the inputs, without a rising edge.
    pub fn settle(&self) {
        self.clock(false);
    }

    /// One clock cycle.
    pub fn tick(&self) {
        self.settle();
        self.clock(true);
    }

    /// Holds every reset for as long as a design may ask.
    pub fn reset(&self) {
        self.resets.iter().for_each(|reset| reset.drive(true));
        (0..RESET_CYCLES).for_each(|_| self.tick());
        self.resets.iter().for_each(|reset| reset.drive(false));
    }

    /// Whether it has a port of this name.
    pub fn has(&self, name: &str) -> bool {
        self.ports.contains_key(name)
    }

    /// Fails if a behavioural model has called `model_fault` on this thread since the last check.
    pub fn check(&self) -> Result<()> {
        self.group
            .take_fault()
            .map_or(Ok(()), |why| Err(anyhow!(why)))
    }

    /// A handle on a port, for a loop that is too hot to look names up.
    pub fn pin(&self, name: &str) -> Port {
        self.port(name).clone()
    }

    /// Lets the design follow its inputs at this time, which never goes back. Returns the time by
    /// which it must be called again, for the design's own delays.
    pub fn evaluate(&self, picoseconds: u64) -> u64 {
        self.group.evaluate(picoseconds)
    }

    /// Its ports, for a [`Node`](crate::node::Node).
    pub(crate) fn pins(&self) -> super::Pins {
        self.group.pins(0)
    }

    fn clock(&self, level: bool) {
        self.clocks.iter().for_each(|clock| clock.drive(level));
        self.group.clock(level, 0);
    }

    fn port(&self, name: &str) -> &Port {
        let port = self.ports.get(name);
        port.unwrap_or_else(|| panic!("the design has no port {name}"))
    }
}
