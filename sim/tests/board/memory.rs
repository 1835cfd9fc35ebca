//! The block RAM of an image with the memory engine, as a core's commands see it.

use anyhow::Result;
use ttpgen_sim::board::SimulatedBoard;
use ttpgen_sim::harness::Network;
use ttpgen_sim::memory::arithmetic::reduce;
use ttpgen_sim::memory::{Command, Remote};
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::*;

use crate::builds::POOL;
use crate::rig::*;

const RAM_BYTES: u64 = 64 << 10;
/// The core's own buffer.
const LOCAL: u64 = 0x10_0000;

fn start() -> Result<Rig<Network>> {
    let config = Config::from_settings("10g", &["memory.enabled=true"])?;
    Rig::with_core_of(config, &POOL, 100.0)
}

fn at(address: u64) -> Remote {
    Remote {
        node: POOL.node,
        key: 0,
        address,
    }
}

/// Runs a command, which must end with `status`, and returns its completion's value.
fn complete(rig: &mut Rig<Network>, command: Command, status: Status) -> Result<u64> {
    rig.core().memory().commands.send(command);
    rig.run_until("a completion", |rig| Ok(rig.core().memory().is_idle()))?;
    let completion = rig.core().memory().commands.completions.pop_back().unwrap();
    assert_eq!(completion.status, status, "{command:x?}");
    Ok(completion.value)
}

fn write(rig: &mut Rig<Network>, address: u64, bytes: &[u8], status: Status) -> Result<()> {
    rig.core().memory().ram.bytes.write(LOCAL, bytes);
    let command = Command::write(at(address), LOCAL, bytes.len() as u32);
    complete(rig, command, status).map(drop)
}

fn read(rig: &mut Rig<Network>, address: u64, length: usize) -> Result<Vec<u8>> {
    (rig.core().memory().ram.bytes).write(LOCAL, &vec![0xEE; length]);
    let command = Command::read(at(address), LOCAL, length as u32);
    complete(rig, command, Status::Done)?;
    Ok(rig.core().memory().ram.bytes.read(LOCAL, length))
}

#[test]
fn a_peer_writes_reads_and_changes_the_ram() -> Result<()> {
    let mut rig = start()?;
    let bytes = noise(1, 2500);
    write(&mut rig, 0x7A03, &bytes, Status::Done)?;
    let framed = [&[0; 11], &bytes[..], &[0; 11]].concat();
    assert_eq!(read(&mut rig, 0x7A03 - 11, framed.len())?, framed);

    let add = Command::atomic(at(RAM_BYTES - 8), Atomic::Add, 8, 0xFFFF_FFFF, 0);
    for due in [0, 0xFFFF_FFFF, 0x1_FFFF_FFFE] {
        assert_eq!(complete(&mut rig, add, Status::Done)?, due);
    }

    let (mut sums, terms) = (read(&mut rig, 0x7B02, 600)?, noise(2, 600));
    rig.core().memory().ram.bytes.write(LOCAL, &terms);
    let sum = Command::reduce(at(0x7B02), Reduction::Sum, Element::Bf16, LOCAL, 600);
    complete(&mut rig, sum, Status::Done)?;
    reduce(Reduction::Sum, Element::Bf16, &mut sums, &terms);
    assert_eq!(read(&mut rig, 0x7B02, 600)?, sums);
    Ok(())
}

#[test]
fn nothing_past_the_ram_is_reached() -> Result<()> {
    let mut rig = start()?;
    write(&mut rig, RAM_BYTES - 1, b"ab", Status::Refused)?;
    let too_large = Region {
        base: 0,
        size: 2 * RAM_BYTES,
        rights: RIGHT_READ | RIGHT_WRITE,
        key: 0,
    };
    for (address, value) in too_large.writes(1) {
        assert_eq!(rig.command(&format!("w {address:x} {value:x}"))?, "ok");
    }
    write(&mut rig, RAM_BYTES, b"beyond", Status::RemoteFault)?;
    let beyond = Command::read(at(RAM_BYTES), LOCAL, 6);
    complete(&mut rig, beyond, Status::RemoteFault)?;
    assert_eq!(read(&mut rig, 0, 6)?, [0; 6]);
    Ok(())
}

#[test]
fn the_echo_and_the_tester_keep_the_vc_that_is_left() -> Result<()> {
    let mut rig = start()?;
    rig.send(2, b"hello");
    assert_eq!(rig.receive(2)?.data, b"hello");
    generate(&mut rig, CORE, [40, 0], 1)?;
    assert_eq!(rig.receive(2)?.data, test_packet(0, 40));
    Ok(())
}
