//! Commands that move bytes: every alignment, the edges of beats, packets and pages, and bus errors.

use super::prelude::*;

with_the_engine!(
    every_alignment_here_with_every_alignment_there,
    lengths_around_a_packet,
    stores_that_share_a_frame_reach_a_regions_last_page,
    page_edges_at_either_end,
    transfers_around_the_most_that_one_read_asks_for,
    a_bus_error_at_either_end_is_reported_and_gives_no_arrival,
);

const MOVES: [Operation; 4] = [
    Operation::Write,
    Operation::Read,
    Operation::WriteImmediate,
    Operation::Message,
];

/// Hands out places at core 1 and core 0 that no other command has.
struct Mover {
    audit: Audit,
    used: u64,
}

impl Mover {
    fn new(trial: &mut Trial) -> Result<Self> {
        Ok(Self {
            audit: Audit::new(trial, 2)?,
            used: 0,
        })
    }

    /// The skews count from a multiple of `block`.
    fn start(
        &mut self,
        operation: Operation,
        block: u64,
        skews: [u64; 2],
        length: u64,
    ) -> Result<()> {
        if self.used + 3 * block + length > SIZE {
            self.audit.finish_done()?;
            self.used = 0;
        }
        let [local, remote] = skews.map(|skew| self.used.next_multiple_of(block) + skew);
        self.used = local.max(remote) + length + 1;
        self.audit.command(
            0,
            Command::new(operation, at(1, remote), LOCAL + local, length as u32),
        );
        Ok(())
    }
}

fn every_alignment_here_with_every_alignment_there(trial: &mut Trial) -> Result<()> {
    let mut mover = Mover::new(trial)?;
    let beat = mover.audit.bed.width as u64;
    for (local, remote) in (0..beat * beat).map(|at| (at / beat, at % beat)) {
        // Each ends just before, on or after an edge of a word or a beat, at one end or the other.
        let to_edge = [
            8 - remote % 8,
            beat - remote,
            beat - local,
            2 * beat - remote,
        ];
        for (number, edge) in to_edge.into_iter().enumerate() {
            let length = (edge + trial.rng.u64(..3)).max(2) - 1;
            let operation = MOVES[number % 2];
            mover.start(operation, beat, [local, remote], length)?;
            mover.start(MOVES[1 - number % 2], beat, [local, remote], edge)?;
        }
        mover.start(Operation::Message, beat, [local, 0], remote + 1)?;
        mover.start(
            Operation::WriteImmediate,
            beat,
            [local, remote],
            trial.rng.u64(..3 * beat),
        )?;
    }
    mover.audit.finish_done()
}

fn lengths_around_a_packet(trial: &mut Trial) -> Result<()> {
    let mut mover = Mover::new(trial)?;
    let (beat, packet) = (
        mover.audit.bed.width as u64,
        trial.config.max_payload as u64,
    );
    let least = packet - Form::Full.bytes() as u64 - beat - 1;
    for length in least..=packet + 1 {
        for operation in MOVES {
            let skews = [(); 2].map(|()| trial.rng.u64(..beat) * (length % 2));
            mover.start(operation, PAGE_BYTES, skews, length)?;
        }
    }
    mover.audit.finish_done()
}

fn page_edges_at_either_end(trial: &mut Trial) -> Result<()> {
    let mut mover = Mover::new(trial)?;
    let befores = [1, 7, 8, 17, 40];
    for (local, remote) in befores
        .iter()
        .flat_map(|&local| befores.map(|it| (local, it)))
    {
        let skews = [local, remote].map(|before| PAGE_BYTES - before);
        for length in [local, local + 1, remote, remote + 1, 90] {
            (MOVES.iter())
                .try_for_each(|&operation| mover.start(operation, PAGE_BYTES, skews, length))?;
        }
    }
    for length in [PAGE_BYTES, PAGE_BYTES + 1, 2 * PAGE_BYTES - 1] {
        (MOVES.iter())
            .try_for_each(|&operation| mover.start(operation, PAGE_BYTES, [0, 0], length))?;
    }
    mover.audit.finish_done()
}

/// Both ends cross a multiple of 2^32.
fn transfers_around_the_most_that_one_read_asks_for(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let most = codec::MAX_READ_BYTES as u32;
    for (skew, length) in [(0, most), (5, most + 1)] {
        audit.command(
            0,
            Command::read(at(1, 0x1000 + skew), LOCAL + 2 * skew, length),
        );
        audit.command(
            1,
            Command::write(at(0, 0x1000 + skew), LOCAL + 2 * skew, length),
        );
        audit.finish_done()?;
    }
    Ok(())
}

fn a_bus_error_at_either_end_is_reported_and_gives_no_arrival(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let reduce = Command::reduce(at(1, 0), Reduction::Sum, Element::Int32, LOCAL, 2560);
    let moves = MOVES.map(|operation| Command::new(operation, at(1, 0), LOCAL, 2560));
    // The first beat, one in the middle, and the last.
    for start in [0, 1280, 2496] {
        for (core, base) in [(0, LOCAL), (1, BASE)] {
            let faulty = base + start..base + start + 64;
            audit.bed.memory(core).ram.faulty = [faulty].into();
            for command in moves.into_iter().chain([reduce]) {
                audit.command(0, command);
                audit.command(0, Command::atomic(at(1, start + 8), Atomic::Add, 8, 1, 0));
                audit.command(
                    0,
                    Command::write_immediate(at(1, 0x1000), LOCAL + 0x1000, 9, 0),
                );
                audit.finish()?;
            }
            let burst = Burst::covering(seen(1, start / 512 * 512), 512, audit.bed.width);
            audit.store(0, burst, 1.0);
            audit.settle()?;
            audit.load(0, burst);
            audit.finish()?;
            audit.bed.memory(core).ram.faulty.clear();
        }
    }
    let faults = [Status::LocalFault, Status::RemoteFault].map(|status| audit.tally[&status]);
    assert_eq!(faults, [3 * 5, 3 * (4 + 5 + 2)]);
    Ok(())
}

fn stores_that_share_a_frame_reach_a_regions_last_page(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    for word in 1..=64 {
        audit.store(0, Burst::covering(seen(1, SIZE - 8 * word), 8, 8), 1.0);
    }
    audit.finish_done()
}
