//! Cores whose every operation is held against a plain model of their memories.
//!
//! Done means applied exactly, and refused means untouched. After any other end each byte is old or
//! new, and each number changed at most once. No other byte changes, and nothing fails without a cause.

mod job;
mod mail;
mod shadow;
mod tests;
mod verdict;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::prelude::*;
pub use job::Deed;
use job::{Job, overlap};
use mail::Mailbox;
use shadow::Shadow;

/// A pair of cores must work again after this many operations that failed.
const RETRIES: usize = 2;

/// What the model knows of a core.
#[derive(Default)]
struct Book {
    shadow: Shadow,
    /// By class, oldest first.
    jobs: [VecDeque<Job>; 3],
    mailbox: Mailbox,
    /// The bytes of `LOCAL` that have been handed out.
    local: u64,
}

/// Advance it only through its own methods. Deeds that are under way together may share bytes only
/// if they are of one class and one core.
pub struct Audit {
    pub bed: Bed,
    /// How often each status has come. A burst's is the first that fits its response.
    pub tally: BTreeMap<Status, usize>,
    books: Vec<Book>,
    /// The cores, either way round, between which a link may have died.
    troubled: BTreeSet<(usize, usize)>,
    letters: u64,
    last_end: u64,
}

impl Audit {
    /// All that the windows show is full of random bytes.
    pub fn new(trial: &mut Trial, cores: usize) -> Result<Self> {
        let bed = Bed::new(trial, cores)?;
        Ok(Self::on(trial, bed))
    }

    pub fn on(trial: &mut Trial, bed: Bed) -> Self {
        let cores = bed.nodes.len();
        let mut audit = Self {
            bed,
            tally: BTreeMap::new(),
            books: (0..cores).map(|_| Book::default()).collect(),
            troubled: BTreeSet::new(),
            letters: 0,
            last_end: 0,
        };
        for core in 0..cores {
            let Window { remote, size, .. } = window(core);
            audit.put(core, remote, &trial.bytes(size as usize));
        }
        audit
    }

    /// Changes a core's memory behind the engine's back.
    pub fn put(&mut self, core: usize, address: u64, bytes: &[u8]) {
        self.bed.memory(core).ram.bytes.write(address, bytes);
        self.books[core].shadow.set(address, bytes);
    }

    /// Local memory that no command has used since the last [`Self::finish`], `skew` bytes into a beat.
    pub fn local(&mut self, core: usize, skew: u64, length: u32) -> u64 {
        let start = self.books[core].local + skew;
        self.books[core].local = (start + u64::from(length)).next_multiple_of(64);
        LOCAL + start
    }

    /// Starts a command, whose local memory is random.
    pub fn command(&mut self, from: usize, command: Command) {
        let has_local = command.operation != Operation::Atomic.code();
        let source = self.bed.noise(if has_local {
            command.length as usize
        } else {
            0
        });
        self.start(from, Deed::Command(command, source));
    }

    /// Starts a store of random bytes, of which this share has a strobe.
    pub fn store(&mut self, from: usize, burst: Burst, share: f32) {
        let rng = &mut self.bed.rng;
        let bytes = burst
            .addresses()
            .map(|_| (rng.f32() < share).then(|| rng.u8(..)))
            .collect();
        self.start(from, Deed::Store(burst, bytes));
    }

    pub fn load(&mut self, from: usize, burst: Burst) {
        self.start(from, Deed::Load(burst));
    }

    pub fn start(&mut self, from: usize, deed: Deed) {
        let mut job = Job::new(&mut self.bed, from, deed);
        match &mut job.deed {
            Deed::Load(burst) => drop(self.bed.memory(from).manager.load(*burst)),
            Deed::Store(burst, bytes) => drop(self.bed.memory(from).manager.store(*burst, bytes)),
            Deed::Command(command, source) => {
                let signals = [Operation::WriteImmediate, Operation::Message].map(Operation::code);
                if let Some(to) = job.to.filter(|_| signals.contains(&command.operation)) {
                    // Even the shortest messages must differ from their neighbours.
                    self.letters += 1;
                    source
                        .iter_mut()
                        .take(1)
                        .for_each(|byte| *byte = self.letters as u8);
                    command.operand = self.letters.wrapping_mul(0x9E37_79B9_7F4A_7C15);
                    self.books[to]
                        .mailbox
                        .post(from, *command, source, job.ends == [Status::Done]);
                }
                if !source.is_empty() {
                    self.put(from, command.local, source);
                }
                self.bed.send(from, *command);
            }
        }
        self.books[from].jobs[job.deed.class()].push_back(job);
    }

    /// How many of a core's deeds are under way, by class.
    pub fn under_way(&self, from: usize) -> [usize; 3] {
        self.books[from].jobs.each_ref().map(VecDeque::len)
    }

    /// Whether a deed of another class is under way on any of the same bytes.
    pub fn clashes(&mut self, from: usize, deed: &Deed) -> bool {
        let job = Job::new(&mut self.bed, from, deed.clone());
        self.rivals(from, &job)
            .any(|other| other.deed.class() != deed.class())
    }

    fn rivals(&self, from: usize, job: &Job) -> impl Iterator<Item = &Job> {
        let jobs = self.books[from].jobs.iter().flatten();
        jobs.filter(|other| other.to == job.to && overlap(&other.span, &job.span))
    }

    pub fn abort(&mut self, core: usize, peer: usize, vc: usize) -> Result<()> {
        self.troubled.extend([(core, peer), (peer, core)]);
        self.bed.abort(core, peer, vc)
    }

    fn trouble(&mut self, core: usize) {
        let peers = (0..self.books.len()).filter(|&peer| peer != core);
        self.troubled
            .extend(peers.flat_map(|peer| [(core, peer), (peer, core)]));
    }

    pub fn cut(&mut self, core: usize) {
        self.trouble(core);
        self.bed.wire.set_cut(core, true);
    }

    pub fn reset(&mut self, core: usize) -> Result<()> {
        self.trouble(core);
        self.bed.nodes[core].reset();
        self.books[core].mailbox.reset();
        let jobs = std::mem::take(&mut self.books[core].jobs);
        (jobs.iter().flatten()).try_for_each(|job| self.book(core, job, None))
    }

    pub fn run(&mut self, cycles: u64) -> Result<()> {
        (0..cycles).try_for_each(|_| self.step())
    }

    /// Runs until every deed has ended.
    pub fn settle(&mut self) -> Result<()> {
        self.last_end = self.bed.cycle();
        while let Some(job) = self
            .books
            .iter()
            .flat_map(|book| &book.jobs)
            .find_map(VecDeque::front)
        {
            if self.bed.cycle() > self.last_end + 3 * PATIENCE {
                let left = Vec::from_iter((0..self.books.len()).map(|core| self.under_way(core)));
                let (since, deed) = (self.last_end, job.deed.name());
                anyhow::bail!(
                    "nothing has ended since cycle {since}, not {deed} either. Loads, stores and commands left, by core: {left:?}"
                );
            }
            self.step()?;
        }
        Ok(())
    }

    /// Lets everything end, and compares all memory. Failures need a new cause from here on.
    pub fn finish(&mut self) -> Result<()> {
        self.settle()?;
        // What has an unknown outcome cannot take effect after a later operation.
        for (from, to) in self.troubled.clone() {
            let done = |audit: &Self| audit.tally.get(&Status::Done).copied();
            let (before, mut failures) = (done(self), 0);
            while done(self) == before {
                ensure!(
                    failures <= RETRIES,
                    "core {from} does not reach core {to} again"
                );
                failures += 1;
                self.load(from, Burst::covering(seen(to, SIZE - 1), 1, 1));
                self.settle()?;
            }
        }
        self.troubled.clear();
        (0..self.books.len()).for_each(|core| self.bed.unpace(core));
        self.run(MAIL_CYCLES)?;
        for (core, book) in self.books.iter_mut().enumerate() {
            let memory = &self.bed.memory(core).ram.bytes;
            (book
                .shadow
                .observe_all(memory)
                .and_then(|()| book.mailbox.close()))
            .with_context(|| format!("in the end, at core {core}"))?;
            book.local = 0;
        }
        Ok(())
    }

    /// As [`Self::finish`], where everything must have been done.
    pub fn finish_done(&mut self) -> Result<()> {
        self.finish()?;
        ensure!(
            self.tally.keys().eq(&[Status::Done]),
            "the statuses were {:?}",
            self.tally
        );
        Ok(())
    }
}
