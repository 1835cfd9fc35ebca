//! What a fabric amounts to, for people and as JSON.

use std::fmt;

use serde::Serialize;
use ttpgen_spec::config::{Config, Unit};
use ttpgen_spec::registers::Register;

use crate::{Attachment, Fabric};

/// `max_frame_age` is rounded up to this.
const AGE_STEP_US: u64 = 100;
/// Loads that differ by less than one part in this differ only by rounding.
const LOAD_STEPS: f64 = 1e6;

/// The sizes of a fabric, and what is calculated of its routes.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    topology: &'static str,
    nodes: usize,
    planes: usize,
    switches_per_plane: usize,
    switch_ports: usize,
    cables_per_plane: usize,
    partitions: Vec<Partition>,
    routing: &'static str,
    routes_by_hand: usize,
    longest_route: usize,
    drop_after_us: u64,
    link_wait_us: u64,
    max_frame_age_us: u64,
    busiest_link: Link,
    writes_per_switch: usize,
}

#[derive(Clone, Debug, Serialize)]
struct Partition {
    name: String,
    nodes: String,
}

#[derive(Clone, Debug, Serialize)]
struct Link {
    switch: String,
    port: usize,
    to: String,
    load: f64,
}

impl Fabric {
    /// Its sizes, its longest route and its busiest link.
    pub fn report(&self) -> Report {
        let (drop_after_us, link_wait_us) = default_waits();
        let hops = self.longest_route() as u64;
        let ends = self
            .switches
            .iter()
            .map(|switch| switch.neighbours().count());
        let partition = |(name, nodes): (&str, _)| Partition {
            name: name.to_owned(),
            nodes,
        };
        Report {
            topology: self.kind,
            nodes: self.nodes(),
            planes: self.planes,
            switches_per_plane: self.switches.len(),
            switch_ports: self.switch_ports(),
            cables_per_plane: self.nodes() + ends.sum::<usize>() / 2,
            partitions: self.partitions.lists().map(partition).collect(),
            routing: self.routing.word(),
            routes_by_hand: self.routes_by_hand,
            longest_route: self.longest_route(),
            drop_after_us,
            link_wait_us,
            max_frame_age_us: (hops * drop_after_us + (hops + 1) * link_wait_us)
                .next_multiple_of(AGE_STEP_US),
            busiest_link: self.busiest_link(),
            writes_per_switch: self.switches[0].writes().len(),
        }
    }

    /// The first of the switches' outputs with the most load. No uplink has more.
    fn busiest_link(&self) -> Link {
        let steps = |&(index, port): &(usize, usize)| {
            (self.survey.load[index][port] * LOAD_STEPS).round() as u64
        };
        let ports = |index| (0..self.switch_ports()).map(move |port| (index, port));
        let outputs = (0..self.switches.len()).flat_map(ports);
        let busiest @ (index, port) = outputs.rev().max_by_key(steps).expect("there is a switch");
        Link {
            switch: self.switches[index].name.clone(),
            port,
            to: self.name_of(self.switches[index].ports[port]),
            load: steps(&busiest) as f64 / LOAD_STEPS,
        }
    }

    pub(crate) fn name_of(&self, attachment: Attachment) -> String {
        match attachment {
            Attachment::Node(node) => format!("node {node}"),
            Attachment::Switch { index, port } => {
                format!("{} port {port}", self.switches[index].name)
            }
            Attachment::Unused => "nothing".to_owned(),
        }
    }
}

/// The microseconds for which a default switch, and its link layer, may keep a frame.
fn default_waits() -> (u64, u64) {
    let config =
        Config::from_settings("10g", &["top=switch"]).expect("the default switch is valid");
    let timer = Register::find("llr_data_age_timer_max").expect("the link layer has it");
    let link_wait = (u64::from((timer.reset)(&config)) * 1_000_000).div_ceil(config.clock_hz);
    (config.switch_drop_after.as_micros() as u64, link_wait)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |us| Unit::Time.format(us);
        let (hops, link) = (self.longest_route, &self.busiest_link);
        let each = if self.planes > 1 {
            " in each plane"
        } else {
            ""
        };
        let by_hand = match self.routes_by_hand {
            0 => String::new(),
            entries => format!("; table entries by hand: {entries}"),
        };
        let mut rows = vec![
            ("topology", self.topology.to_owned()),
            ("nodes", self.nodes.to_string()),
            ("planes", self.planes.to_string()),
            (
                "switches",
                format!(
                    "{}{each}, of {} ports",
                    self.switches_per_plane, self.switch_ports
                ),
            ),
            ("cables", format!("{}{each}", self.cables_per_plane)),
            ("routing", format!("{}{by_hand}", self.routing)),
            (
                "longest route",
                format!("{hops} switch{}", if hops == 1 { "" } else { "es" }),
            ),
            (
                "max_frame_age",
                format!(
                    "{}: {hops} x {} in a switch and {} x {} in a link layer, at the 10g preset's defaults",
                    time(self.max_frame_age_us),
                    time(self.drop_after_us),
                    hops + 1,
                    time(self.link_wait_us)
                ),
            ),
            (
                "busiest link",
                format!(
                    "{} port {} to {}: {:.0}% of its rate under uniform all-to-all, calculated",
                    link.switch,
                    link.port,
                    link.to,
                    100.0 * link.load
                ),
            ),
        ];
        let partition =
            |Partition { name, nodes }: &Partition| ("partition", format!("{name}: nodes {nodes}"));
        rows.extend(self.partitions.iter().map(partition));
        writeln!(f, "Every route arrives, and none can deadlock.")?;
        rows.iter()
            .try_for_each(|(name, value)| write!(f, "\n  {name:<15}{value}"))
    }
}
