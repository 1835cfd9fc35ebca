//! The outcome of a cluster's run.

use std::fmt;

use serde::Serialize;

/// A stretch of time, at the switch ports that lead to the receivers.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Period {
    /// When it ended, in seconds from the start of the traffic.
    pub end: f64,
    /// Payload delivered by all receivers, in Gb/s.
    pub goodput_gbps: f64,
    /// The same, as a percentage of what their ports can carry in payloads of this size.
    pub percent_of_limit: f64,
    /// Frames that reached the ports.
    pub frames: u64,
    /// Those that were dropped.
    pub dropped: u64,
    /// Those that were marked with ECN.
    pub marked: u64,
    /// Bytes in a port's queue, on average.
    pub mean_queue: f64,
    /// Bytes in the longest queue.
    pub peak_queue: usize,
}

impl Period {
    /// Frames dropped, as a percentage.
    pub fn percent_dropped(&self) -> f64 {
        100.0 * self.dropped as f64 / self.frames.max(1) as f64
    }
}

/// A run in which every payload that arrived was the next of its flow. Times and rates are simulated.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The time that was measured.
    #[serde(flatten)]
    pub settled: Period,
    /// Jain's index of the flows' goodputs: 1 if all are equal, and 1/n if one of n has it all.
    pub fairness: f64,
    /// Each flow's goodput in Gb/s, by sender and then by receiver.
    pub flows_gbps: Vec<f64>,
    /// Payloads delivered and checked, those while settling included.
    pub payloads: u64,
    /// The whole run, in about a hundred periods.
    pub timeline: Vec<Period>,
    /// Clock cycles run.
    pub cycles: u64,
    /// The seed that repeats this run.
    pub seed: u64,
}

/// Jain's index, or 0 if nothing flows.
pub(crate) fn fairness(rates: &[f64]) -> f64 {
    let sum: f64 = rates.iter().sum();
    let squares: f64 = rates.iter().map(|rate| rate * rate).sum();
    sum * sum / (rates.len() as f64 * squares).max(f64::MIN_POSITIVE)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (settled, flows) = (&self.settled, self.flows_gbps.iter().copied());
        writeln!(
            f,
            "intact    {} payloads, each once and in order",
            self.payloads
        )?;
        writeln!(
            f,
            "goodput   {:.2} Gb/s, {:.1}% of the limit (simulated)",
            settled.goodput_gbps, settled.percent_of_limit
        )?;
        writeln!(
            f,
            "fairness  {:.3}, with flows of {:.2} to {:.2} Gb/s",
            self.fairness,
            flows.clone().fold(f64::MAX, f64::min),
            flows.fold(0.0, f64::max)
        )?;
        writeln!(
            f,
            "queue     {:.1} KiB on average, {:.1} KiB at most",
            settled.mean_queue / 1024.0,
            settled.peak_queue as f64 / 1024.0
        )?;
        write!(
            f,
            "frames    {} at the switch, {} dropped ({:.2}%), {} marked (seed {})",
            settled.frames,
            settled.dropped,
            settled.percent_dropped(),
            settled.marked,
            self.seed
        )
    }
}

#[cfg(test)]
mod tests {
    use super::fairness;

    #[test]
    fn fairness_is_jains_index() {
        assert_eq!(fairness(&[3.0; 4]), 1.0);
        assert_eq!(fairness(&[0.0, 5.0, 0.0, 0.0]), 0.25);
        assert_eq!(fairness(&[1.0, 3.0]), 0.8);
        assert_eq!(fairness(&[0.0; 2]), 0.0);
    }
}
