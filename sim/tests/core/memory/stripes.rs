//! Long transfers between cores with several ports.

use std::cell::RefCell;
use std::rc::Rc;

use ttpgen_sim::harness::{End, Layout, Rack};
use ttpgen_sim::memory::collective::{AllReduce, Group, Members};
use ttpgen_sim::tagged::Tagged;
use ttpgen_spec::fabric::LANE_SHIFT;

use super::prelude::*;

const SHORTEST: u32 = 32 * 1024;
const WAIT: u64 = 2_000_000;

#[test]
fn on_three_ports() {
    let settings = ["ports=3", "line_rate=2.5 Gb/s", "max_frame_age=100 us"];
    let config = with_engine(
        "10g",
        &[&settings[..], &["memory.collectives=true"]].concat(),
    );
    Trial::run_as("memory::stripes::on_three_ports".into(), config, all);
}

mod long_run {
    use ttpgen_spec::config::Config;

    use super::*;

    fn wide(ports: &str) -> Config {
        let layer = ["fabric.enabled=true", "link.llr=true", "link.cbfc=true"];
        with_engine("10g", &[&layer[..], &["data_width=256", ports]].concat())
    }

    #[test]
    #[ignore = "slow for its build"]
    fn on_four_ports() {
        let name = "memory::stripes::long_run::on_four_ports";
        Trial::run_as(name.into(), wide("ports=4"), all);
    }

    #[test]
    #[ignore = "slow for its builds"]
    fn four_ports_are_nearly_four_times_as_fast() {
        let name = "memory::stripes::long_run::four_ports_are_nearly_four_times_as_fast";
        Trial::run_as(name.into(), wide("ports=4"), |trial| {
            let four = cycles_for_a_mebibyte(trial)?;
            trial.config = wide("ports=1");
            let one = cycles_for_a_mebibyte(trial)?;
            let gains = [0, 1, 2].map(|index| one[index] as f64 / four[index] as f64);
            println!("Write, Read, Reduce: {four:?} cycles against {one:?}, or {gains:.3?} times");
            assert!(gains[0] >= 3.8 && gains.iter().all(|&gain| gain >= 3.5));
            Ok(())
        });
    }

    /// Of a Write, a Read and a Reduce, on links that are open.
    fn cycles_for_a_mebibyte(trial: &mut Trial) -> Result<Vec<u64>> {
        let mut pair = Pair::new(trial)?;
        (0..trial.config.ports).for_each(|port| pair.rack.clear_tap(End::core(0, port)));
        let (to, length) = (there(0), 1 << 20);
        pair.run(&[Command::write(to, LOCAL, SHORTEST)])?;
        let commands = [
            Command::write(to, LOCAL, length),
            Command::read(to, LOCAL, length),
            Command::reduce(to, Reduction::Sum, Element::Int32, LOCAL, length),
        ];
        let time = |command| {
            let start = pair.rack.cycle();
            assert_eq!(pair.run(&[command])?, [Status::Done]);
            Ok(pair.rack.cycle() - start - MAIL_CYCLES)
        };
        commands.into_iter().map(time).collect()
    }
}

fn all(trial: &mut Trial) -> Result<()> {
    let checks = [
        only_long_transfers_take_every_lane,
        commands_keep_their_order_past_a_slow_cable,
        a_refusal_touches_nothing,
        a_fault_on_any_lane_fails_the_transfer_and_its_arrival,
        a_lane_that_dies_fails_the_transfer_once_its_frames_are_gone,
        so_does_one_that_gets_no_response,
    ];
    (checks.iter()).try_for_each(|check| check(&mut Pair::new(trial)?, trial))?;
    if trial.config.memory_collectives {
        an_all_reduce_is_striped_and_outlives_a_cable(&mut Pair::new(trial)?, trial)?;
    }
    Ok(())
}

/// Core 0 gives commands, and core 1 lends its region.
struct Pair {
    rack: Rack,
    /// The payloads that core 0 has sent on each lane.
    payloads: Rc<RefCell<[usize; 4]>>,
}

fn there(offset: u64) -> Remote {
    Remote {
        node: 1,
        ..at(1, offset)
    }
}

impl Pair {
    fn new(trial: &mut Trial) -> Result<Self> {
        let mut rack = Rack::new(&Layout::pair(&trial.config, trial.rng.u64(..)))?;
        rack.keep_writes(rack.cores()[1], &region(1).writes(0));
        rack.wake()?;
        let payloads = Rc::new(RefCell::new([0; 4]));
        for port in 0..trial.config.ports {
            let payloads = payloads.clone();
            rack.set_tap(End::core(0, port), move |_, bytes| {
                let inner = Tagged::new(bytes).map(Tagged::inner);
                if let Some(frame) = Frame::parse(inner.as_ref().unwrap_or(bytes)) {
                    payloads.borrow_mut()[frame.source_node() as usize >> LANE_SHIFT] +=
                        usize::from(frame.opcode == Opcode::Payload);
                }
                Verdict::Pass
            });
        }
        Ok(Self { rack, payloads })
    }

    fn memory(&mut self, core: usize) -> &mut Memory {
        self.rack.nodes[core].memory()
    }

    /// Runs commands back to back, and returns their statuses.
    fn run(&mut self, commands: &[Command]) -> Result<Vec<Status>> {
        for (id, &command) in (0..).zip(commands) {
            self.memory(0).commands.send(Command { id, ..command });
        }
        self.finish()
    }

    fn finish(&mut self) -> Result<Vec<Status>> {
        let has_ended = |rack: &mut Rack| rack.nodes[0].memory().commands.outstanding() == 0;
        self.rack.run_until("the commands", WAIT, has_ended)?;
        self.rack.run(MAIL_CYCLES)?;
        let ended: Vec<_> = self.memory(0).commands.completions.drain(..).collect();
        assert!(ended.iter().all(|completion| completion.node == 1));
        Ok(ended.iter().map(|completion| completion.status).collect())
    }

    fn holds(&mut self, core: usize, address: u64, expected: &[u8]) -> Result<()> {
        let found = self.memory(core).ram.bytes.read(address, expected.len());
        same_bytes(&format!("core {core}'s memory"), &found, expected)
    }
}

fn only_long_transfers_take_every_lane(pair: &mut Pair, trial: &mut Trial) -> Result<()> {
    for length in [SHORTEST - 4, SHORTEST, 100_004] {
        let (offset, local) = (4 * trial.rng.u64(..999), LOCAL + trial.rng.u64(..64));
        let (mut bytes, back) = (trial.bytes(length as usize), local + SIZE);
        pair.memory(0).ram.bytes.write(local, &bytes);
        let to = there(offset);
        for command in [
            Command::write(to, local, length),
            Command::reduce(to, Reduction::Sum, Element::Int32, local, length),
            Command::read(to, back, length),
        ] {
            assert_eq!(pair.run(&[command])?, [Status::Done]);
            let lanes = pair.payloads.take().iter().filter(|&&it| it > 0).count();
            let wanted = if length < SHORTEST {
                1
            } else {
                trial.config.ports
            };
            assert_eq!(lanes, wanted, "{command:x?}");
        }
        let addend = bytes.clone();
        arithmetic::reduce(Reduction::Sum, Element::Int32, &mut bytes, &addend);
        pair.holds(1, to.address, &bytes)?;
        pair.holds(0, back, &bytes)?;
    }

    pair.memory(0)
        .commands
        .send(Command::write(there(0), LOCAL, 8));
    pair.memory(0)
        .commands
        .send(Command::message(there(0), LOCAL, SHORTEST));
    assert_eq!(pair.finish()?, [Status::Done; 2]);
    assert_eq!(pair.payloads.take()[1..], [0; 3]);
    Ok(())
}

fn commands_keep_their_order_past_a_slow_cable(pair: &mut Pair, trial: &mut Trial) -> Result<()> {
    let length = 40_000;
    for slow in 0..trial.config.ports {
        for port in 0..trial.config.ports {
            pair.rack.faults(End::core(0, port)).delay = if port == slow { 3_000 } else { 10 };
        }
        let bytes = trial.bytes(3 * length);
        pair.memory(0).ram.bytes.write(LOCAL, &bytes);
        let part = |index: usize| LOCAL + (index * length) as u64;
        // The short Writes at the end reach into each of the last three stripes.
        let (mut last, places) = (bytes[length..2 * length].to_vec(), [39_000, 35_000, 31_000]);
        let statuses = pair.run(&[
            Command::write(there(0), part(0), 16_000),
            Command::write_immediate(there(0), part(1), length as u32, 77),
            Command::read(there(0), part(3), length as u32),
            Command::write(there(0), part(1), length as u32),
            Command::write(there(places[0] as u64), part(2), 8),
            Command::write(there(places[1] as u64), part(2), 8),
            Command::write(there(places[2] as u64), part(2), 8),
        ])?;
        assert_eq!(statuses, [Status::Done; 7]);
        pair.holds(0, part(3), &bytes[length..2 * length])?;
        for place in places {
            last[place..][..8].copy_from_slice(&bytes[2 * length..][..8]);
        }
        pair.holds(1, BASE, &last)?;
        let arrivals = pair.memory(1).commands.arrivals.drain(..);
        let arrivals: Vec<_> = arrivals.map(|it| (it.node, it.length, it.value)).collect();
        assert_eq!(arrivals, [(0, length as u32, 77)]);
    }
    Ok(())
}

fn a_refusal_touches_nothing(pair: &mut Pair, _: &mut Trial) -> Result<()> {
    let (to, length) = (there(SIZE - 200_000), 200_004);
    let statuses = pair.run(&[
        Command::write(to, LOCAL, length),
        Command::write_immediate(to, LOCAL, length, 1),
        Command::read(to, LOCAL, length),
        Command::reduce(to, Reduction::Max, Element::Int32, LOCAL, length),
    ])?;
    assert_eq!(statuses, [Status::Refused; 4]);
    assert_eq!(pair.memory(1).ram.reads + pair.memory(1).ram.writes, 0);
    assert_eq!(pair.memory(0).ram.writes, 0);
    assert!(pair.memory(1).commands.arrivals.is_empty());
    Ok(())
}

fn a_fault_on_any_lane_fails_the_transfer_and_its_arrival(
    pair: &mut Pair,
    _: &mut Trial,
) -> Result<()> {
    for fault in (20_000..40_000).step_by(4_000) {
        for (core, start, status) in [
            (1, BASE, Status::RemoteFault),
            (0, LOCAL, Status::LocalFault),
        ] {
            pair.memory(core)
                .ram
                .faulty
                .push(start + fault..start + fault + 1);
            let statuses = pair.run(&[
                Command::write_immediate(there(0), LOCAL, 40_000, 1),
                Command::write(there(0), LOCAL, 8),
            ])?;
            assert_eq!(statuses, [status, Status::Done]);
            pair.memory(core).ram.faulty.clear();
        }
    }
    assert!(pair.memory(1).commands.arrivals.is_empty());
    Ok(())
}

fn a_lane_that_dies_fails_the_transfer_once_its_frames_are_gone(
    pair: &mut Pair,
    trial: &mut Trial,
) -> Result<()> {
    let bytes = trial.bytes(400_000);
    pair.memory(0).ram.bytes.write(LOCAL, &bytes);
    let write = Command::write_immediate(there(0), LOCAL, bytes.len() as u32, 1);
    pair.memory(0).commands.send(write);
    let payloads = pair.payloads.clone();
    (pair.rack).run_until("lane 1", WAIT, |_| payloads.borrow()[1] > 9)?;
    let aborted = pair.rack.cycle();
    pair.rack.nodes[0].post("link_abort", 1 << LANE_SHIFT | 1)?;
    assert_eq!(pair.finish()?, [Status::Unknown]);
    assert!(pair.rack.cycle() - aborted > pair.rack.cycles_in(trial.config.max_frame_age));
    assert!(pair.memory(1).commands.arrivals.is_empty());

    assert_eq!(pair.run(&[write])?, [Status::Done]);
    pair.holds(1, BASE, &bytes)
}

fn so_does_one_that_gets_no_response(pair: &mut Pair, trial: &mut Trial) -> Result<()> {
    let write = Command::write(there(0), LOCAL, SHORTEST);
    assert_eq!(pair.run(&[write])?, [Status::Done]);
    pair.rack.write(pair.rack.cores()[0], "give_up", 400)?;
    pair.memory(1).ram.stopped = true;
    pair.memory(0)
        .commands
        .send(Command::read(there(0), LOCAL, SHORTEST));
    let (now, mut last_death) = (pair.rack.cycle(), None);
    while pair.memory(0).commands.outstanding() > 0 && pair.rack.cycle() < now + WAIT {
        pair.rack.run(100)?;
        if (pair.rack.nodes[0].events.drain(..)).any(|event| event.kind != EventKind::Up) {
            last_death = Some(pair.rack.cycle());
        }
    }
    let waited = pair.rack.cycle() - last_death.context("no link died")?;
    assert_eq!(pair.finish()?, [Status::Unknown]);
    // A death is reported a moment after it is decided.
    assert!(waited > pair.rack.cycles_in(trial.config.max_frame_age) * 9 / 10);
    assert!(pair.rack.nodes[0].events.is_empty());
    Ok(())
}

fn an_all_reduce_is_striped_and_outlives_a_cable(pair: &mut Pair, trial: &mut Trial) -> Result<()> {
    for core in pair.rack.cores() {
        let writes = region(1).writes(0);
        (writes.into_iter()).try_for_each(|(at, value)| pair.rack.write_at(core, at, value))?;
    }
    // Each of two members has four slices.
    let sums = AllReduce {
        group: Group::of(&pair.rack.nodes, region(1).key),
        reduction: Reduction::Sum,
        element: Element::Fp32,
        address: BASE,
        stagger: 0x104,
        length: 8 * SHORTEST as usize,
    };
    let expected = sums.prepare(&mut pair.rack.nodes, &mut trial.rng);
    sums.begin(&mut pair.rack.nodes);
    let payloads = pair.payloads.clone();
    (pair.rack).run_until("lane 2", WAIT, |_| payloads.borrow()[2] > 20)?;
    pair.rack.pull(End::core(0, 1));
    Members::finish(&mut pair.rack, WAIT)?;
    assert!(pair.rack.total("moved_by_port")? > 0);
    sums.check(&mut pair.rack.nodes, &expected)
}
