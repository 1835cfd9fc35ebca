//! A topology as the parts and cables of a rack, and the names of their ends.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ttpgen_fabric::{Attachment, Channel, Fabric};
use ttpgen_spec::config::Config;

use super::Pull;
use super::rack::{Device, End, Layout, Rack, switch_for};

pub(super) struct Wiring<'a> {
    fabric: &'a Fabric,
    pub cables: Vec<[End; 2]>,
}

impl Layout {
    /// The parts and cables of a topology. The switches are numbered plane by plane.
    pub fn of(fabric: &Fabric, core: &Config, seed: u64) -> Result<Self> {
        let switch = switch_for(core, fabric.switch_ports())?;
        Ok(Self {
            cores: vec![core.clone(); fabric.nodes()],
            switches: vec![switch; fabric.planes() * fabric.switches().len()],
            cables: Wiring::new(fabric).cables,
            seed,
            ..Self::default()
        })
    }
}

impl Rack {
    /// The rack of [`Layout::of`], whose switches get their tables after every reset.
    pub fn of(fabric: &Fabric, core: &Config, seed: u64) -> Result<Self> {
        let mut rack = Self::new(&Layout::of(fabric, core, seed)?)?;
        let planned = fabric.switches().iter().cycle();
        for (device, switch) in rack.switches().into_iter().zip(planned) {
            rack.keep_writes(device, &switch.writes());
        }
        Ok(rack)
    }
}

impl<'a> Wiring<'a> {
    pub fn new(fabric: &'a Fabric) -> Self {
        let mut cables = Vec::new();
        for plane in 0..fabric.planes() {
            let first = plane * fabric.switches().len();
            for (at, switch) in fabric.switches().iter().enumerate() {
                for (own, &attachment) in switch.ports.iter().enumerate() {
                    let other = match attachment {
                        Attachment::Node(node) => End::core(node as usize, plane),
                        Attachment::Switch { index, port } if index < at => {
                            End::switch(first + index, port)
                        }
                        _ => continue,
                    };
                    cables.push([other, End::switch(first + at, own)]);
                }
            }
        }
        Self { fabric, cables }
    }

    /// The port that sends on a channel.
    pub fn sender(&self, channel: Channel) -> End {
        match channel {
            Channel::Uplink { plane, node } => End::core(node as usize, plane),
            Channel::Output {
                plane,
                switch,
                port,
            } => End::switch(plane * self.fabric.switches().len() + switch, port),
        }
    }

    /// Such as `node3:0` or `leaf1:4`, and with several planes `plane0/leaf1:4`.
    pub fn name(&self, End { device, port }: End) -> String {
        let switches = self.fabric.switches();
        match device {
            Device::Core(node) => format!("node{node}:{port}"),
            Device::Switch(index) => {
                let (plane, name) = (
                    index / switches.len(),
                    &switches[index % switches.len()].name,
                );
                match self.fabric.planes() {
                    1 => format!("{name}:{port}"),
                    _ => format!("plane{plane}/{name}:{port}"),
                }
            }
        }
    }

    /// An end of each cable that is to be pulled, with the time. Every node must keep a cable.
    pub fn find_all(&self, pulls: &[Pull]) -> Result<Vec<(End, Duration)>> {
        let find = |pull: &Pull| Ok((self.find(&pull.cable)?, pull.at));
        let found: Vec<_> = pulls.iter().map(find).collect::<Result<_>>()?;
        for node in 0..self.fabric.nodes() {
            let is_pulled = |port| found.iter().any(|&(end, _)| end == End::core(node, port));
            ensure!(
                !(0..self.fabric.planes()).all(is_pulled),
                "node {node} would have no cable left\n  remedy: pull one between switches, or give the topology more planes"
            );
        }
        Ok(found)
    }

    /// A cable's first end, which is the node's if it has one.
    fn find(&self, name: &str) -> Result<End> {
        let is_named = |cable: &&[End; 2]| cable.iter().any(|&end| self.name(end) == name);
        let cable = self.cables.iter().find(is_named).with_context(|| {
            let [first, last] = [self.cables[0][0], self.cables[self.cables.len() - 1][1]];
            format!(
                "no cable ends at {name:?}\n  remedy: name either end, such as {} or {}",
                self.name(first),
                self.name(last)
            )
        })?;
        Ok(cable[0])
    }
}
