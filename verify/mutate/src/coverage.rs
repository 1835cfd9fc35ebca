//! Merges Verilator's line coverage over all tests and all the designs that they build.
//!
//! A line is the same in every module of its block that has it. It is covered if, in one of them,
//! each of the counters that name it has counted.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use crate::folder::Folder;
use crate::suite::Run;
use crate::wrapper::Built;

pub struct Line {
    pub block: String,
    /// The first module that was seen to have it.
    pub module: String,
    pub text: String,
    /// The numbers of the runs that cover it by themselves.
    pub runs: BTreeSet<usize>,
    pub is_covered: bool,
}

pub struct Coverage {
    pub lines: Vec<Line>,
    /// The blocks of each design.
    pub designs: BTreeMap<String, BTreeSet<String>>,
}

/// A line of one module: its number in [`Coverage::lines`], and for each of its points the counters of
/// all instances.
type Needs = (usize, Vec<Vec<usize>>);

impl Coverage {
    pub fn new(folder: &Folder, runs: &[Run]) -> Result<Self> {
        let (mut lines, mut numbers, mut blocks) = (Vec::new(), HashMap::new(), BTreeMap::new());
        let mut designs: BTreeMap<&str, (Vec<Needs>, Vec<u8>)> = BTreeMap::new();
        for (number, run) in runs.iter().enumerate() {
            for (design, hits) in &run.coverage {
                let (needs, all_hits) = match designs.entry(design) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let built: Built = folder.load(&folder.design(design))?;
                        let of_design = built.modules.iter().map(|it| it.block().to_owned());
                        blocks.insert(design.clone(), of_design.collect());
                        new.insert((index(&built, &mut lines, &mut numbers), hits.clone().into()))
                    }
                };
                for line in covered(needs, hits.as_bytes()) {
                    lines[line].runs.insert(number);
                }
                (all_hits.iter_mut().zip(hits.bytes())).for_each(|(all, hit)| *all |= hit);
            }
        }
        for (needs, hits) in designs.values() {
            covered(needs, hits).for_each(|line| lines[line].is_covered = true);
        }
        Ok(Self {
            lines,
            designs: blocks,
        })
    }

    /// For each run, how much of a block it reaches that few others do.
    pub fn affinities(&self, block: &str, runs: usize) -> Vec<f64> {
        let mut affinities = vec![0.0; runs];
        for line in self.lines.iter().filter(|line| line.block == block) {
            (line.runs.iter()).for_each(|&run| affinities[run] += 1.0 / line.runs.len() as f64);
        }
        affinities
    }
}

fn covered<'a>(needs: &'a [Needs], hits: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    let has_counted = |instances: &Vec<usize>| instances.iter().any(|&it| hits[it] == b'1');
    (needs.iter()).filter_map(move |(line, points)| points.iter().all(has_counted).then_some(*line))
}

fn index(
    built: &Built,
    lines: &mut Vec<Line>,
    numbers: &mut HashMap<(String, String), usize>,
) -> Vec<Needs> {
    let mut needs = Vec::new();
    for (at, module) in built.modules.iter().enumerate() {
        let mut points: BTreeMap<usize, BTreeMap<&str, Vec<usize>>> = BTreeMap::new();
        for point in built.points.iter().filter(|point| point.module == at) {
            for &line in &point.lines {
                let of_line = points.entry(line).or_default();
                // A process runs whenever its design does, but Verilator may count it only at power-up.
                if !point.place.ends_with(" block") {
                    of_line.entry(&point.place).or_default().push(point.counter);
                }
            }
        }
        let keyed = module.line_keys().into_iter().zip(module.text.lines());
        for ((key, text), line) in keyed.zip(1..) {
            let Some((key, points)) = key.zip(points.remove(&line)) else {
                continue;
            };
            let block = module.block().to_owned();
            let number = numbers.entry((block.clone(), key)).or_insert_with(|| {
                lines.push(Line {
                    block,
                    module: module.name.clone(),
                    text: text.trim().to_owned(),
                    runs: BTreeSet::new(),
                    is_covered: false,
                });
                lines.len() - 1
            });
            needs.push((*number, points.into_values().collect()));
        }
    }
    needs
}
