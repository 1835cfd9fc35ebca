//! Restates nextpnr's timing report in the names of the Verilog.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

const SLOWEST_ENDPOINTS: usize = 20;

/// The slowest path of a route.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CriticalPath {
    /// The register or memory that starts it.
    pub from: String,
    /// The register or memory that ends it.
    pub to: String,
    /// Time in cells, with clock-to-output and setup.
    pub logic_ns: f64,
    /// Time in wires.
    pub routing_ns: f64,
    /// The signals on the way that synthesis left a name or a line of Verilog.
    pub through: Vec<Arrival>,
}

/// When a signal settles, after the clock edge.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Arrival {
    /// The signal.
    pub name: String,
    /// The time.
    pub at_ns: f64,
}

#[derive(Deserialize)]
pub(crate) struct TimedPath {
    from: String,
    to: String,
    path: Vec<Segment>,
}

#[derive(Deserialize)]
struct Segment {
    #[serde(rename = "type")]
    kind: String,
    delay: f64,
    to: Pin,
    net: Option<String>,
    #[serde(default)]
    sources: Vec<String>,
}

#[derive(Deserialize)]
struct Pin {
    cell: String,
}

#[derive(Deserialize)]
pub(crate) struct NetTiming {
    endpoints: Vec<Endpoint>,
}

#[derive(Deserialize)]
struct Endpoint {
    cell: String,
    /// The earliest and the latest arrival.
    delay: (f64, f64),
}

impl TimedPath {
    pub fn is_within(&self, clock: &str) -> bool {
        self.from.ends_with(clock) && self.to.ends_with(clock)
    }

    pub fn summary(&self) -> Option<CriticalPath> {
        let (mut now, mut routing) = (0.0, 0.0);
        let mut through: Vec<Arrival> = Vec::new();
        for segment in &self.path {
            now += segment.delay;
            if segment.kind == "routing" {
                routing += segment.delay;
            }
            if let Some(name) = segment.signal() {
                // A carry chain is many nets of one line.
                through.pop_if(|last| last.name == name);
                through.push(Arrival {
                    name,
                    at_ns: rounded(now),
                });
            }
        }
        let start = self
            .path
            .iter()
            .find(|segment| segment.kind == "clk-to-q")?;
        Some(CriticalPath {
            from: plain(&start.to.cell).to_owned(),
            to: plain(&self.path.last()?.to.cell).to_owned(),
            logic_ns: rounded(now - routing),
            routing_ns: rounded(routing),
            through,
        })
    }
}

impl Segment {
    fn signal(&self) -> Option<String> {
        let net = self.net.as_ref()?;
        if !net.contains('$') {
            return Some(plain(net).to_owned());
        }
        let place = self
            .sources
            .iter()
            .find(|place| place.starts_with("sources/"))?;
        let (file, span) = place.split_once(':')?;
        Some(format!("{file}:{}", span.split('.').next()?))
    }
}

/// The registers and memories that data reaches last, each once however many bits it has.
pub(crate) fn slowest_endpoints(nets: &[NetTiming]) -> Vec<Arrival> {
    let mut endpoints: Vec<_> = nets.iter().flat_map(|net| &net.endpoints).collect();
    endpoints.sort_by(|a, b| b.delay.1.total_cmp(&a.delay.1));
    let mut seen = HashSet::new();
    endpoints
        .iter()
        .map(|endpoint| (whole(plain(&endpoint.cell)), endpoint.delay.1))
        .filter(|&(name, _)| seen.insert(name))
        .take(SLOWEST_ENDPOINTS)
        .map(|(name, at)| Arrival {
            name: name.to_owned(),
            at_ns: rounded(at),
        })
        .collect()
}

/// A name without the wrapper's instance, or the tools' suffixes.
fn plain(name: &str) -> &str {
    let name = name.strip_prefix("core.").unwrap_or(name);
    name.split(['\\', '$'])
        .next()
        .filter(|stem| !stem.is_empty())
        .unwrap_or(name)
}

/// A register without its bit number, or a memory without its bank numbers.
fn whole(mut name: &str) -> &str {
    while let Some((stem, index)) = name.rsplit_once(['.', '['])
        && index.trim_end_matches(']').parse::<u32>().is_ok()
    {
        name = stem;
    }
    name
}

fn rounded(ns: f64) -> f64 {
    (ns * 100.0).round() / 100.0
}
