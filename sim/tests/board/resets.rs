//! Each clock domain reset alone, under traffic on every VC.

use anyhow::Result;
use ttpgen_sim::board::SimulatedBoard;
use ttpgen_sim::harness::Network;
use ttpgen_spec::registers::*;

use crate::builds::Build;
use crate::rig::*;

const VCS: usize = 3;
const ROUNDS: u32 = 3;
/// Packets of a VC that the core may have on the way, so that no frame waits long on the cable.
const WINDOW: usize = 2;

on_both_boards!(the_core_alone, the_sender_alone, the_receiver_alone);

/// Numbered packets, and what has come back of them.
#[derive(Default)]
struct Flow {
    sent: usize,
    expected: usize,
    lost: usize,
}

fn packet(vc: usize, number: usize) -> Vec<u8> {
    let mut packet = noise(VCS * number + vc, 300 + 97 * number % 700);
    packet[..8].copy_from_slice(&(number as u64).to_le_bytes());
    packet
}

/// Keeps the flows going for a microsecond. Packets may be missing only before a link's new life.
fn pump(rig: &mut Rig<Network>, flows: &mut [Flow]) -> Result<()> {
    for (vc, flow) in flows.iter_mut().enumerate() {
        let is_idle = rig.core().senders[vc].waiting() == 0 && rig.core().tx_idle(vc);
        for _ in 0..WINDOW * usize::from(is_idle) {
            rig.send(vc, &packet(vc, flow.sent));
            flow.sent += 1;
        }
        for echo in rig.core().readers[vc].packets.drain(..) {
            let number = u64::from_le_bytes(echo.data[..8].try_into()?) as usize;
            assert_eq!(echo.data, packet(vc, number));
            assert!(number == flow.expected || (number > flow.expected && echo.first_of_life));
            flow.lost += number - flow.expected;
            flow.expected = number + 1;
        }
    }
    rig.run(micros(1))
}

/// Runs until every flow has had echoes of packets that are not yet sent.
fn await_progress(rig: &mut Rig<Network>, flows: &mut [Flow]) -> Result<()> {
    let goals: Vec<_> = flows.iter().map(|flow| flow.sent + 2 * WINDOW).collect();
    rig.run_until("traffic", |rig| {
        pump(rig, flows)?;
        Ok((flows.iter().zip(&goals)).all(|(flow, &goal)| flow.expected >= goal))
    })
}

/// Resets one domain several times. Returns the rig and the number of packets lost.
fn reset_under_traffic(build: &Build, domain: u32) -> Result<(Rig<Network>, usize)> {
    let mut rig = Rig::with_core(build, 150.0)?;
    let mut flows: [Flow; VCS] = Default::default();
    for round in 0..ROUNDS {
        await_progress(&mut rig, &mut flows)?;
        rig.uart().hold(true, f64::from(round) * 7.3);
        rig.uart().send(reset_line(domain).as_bytes());
        for _ in 0..40 {
            pump(&mut rig, &mut flows)?;
        }
        assert_eq!(rig.uart().take(), b"ok\n");
    }
    await_progress(&mut rig, &mut flows)?;
    Ok((rig, flows.iter().map(|flow| flow.lost).sum()))
}

fn restarts(rig: &mut Rig<Network>) -> Result<[u32; 2]> {
    let rx = rig.read(ADAPTER_RX_RESTARTS)?;
    Ok([rig.read(ADAPTER_TX_RESTARTS)?, rx])
}

fn the_core_alone(build: &Build) -> Result<()> {
    let (mut rig, lost) = reset_under_traffic(build, 0)?;
    assert!(lost > 0);
    assert_eq!(rig.far.read(0, "links_reset")?, ROUNDS * VCS as u32);
    assert_eq!(rig.board.phy.tx.flaws, [""; 0]);
    assert!(rig.board.phy.resets.len() <= 1);
    Ok(())
}

fn the_sender_alone(build: &Build) -> Result<()> {
    let (mut rig, lost) = reset_under_traffic(build, 1)?;
    assert_eq!(lost, 0);
    assert_eq!(restarts(&mut rig)?[0], ROUNDS);
    assert!(rig.read(TX_REPLAYS)? > 0);
    assert_eq!(rig.read(LINKS_OPENED)?, VCS as u32);
    Ok(())
}

fn the_receiver_alone(build: &Build) -> Result<()> {
    let (mut rig, lost) = reset_under_traffic(build, 2)?;
    assert_eq!(lost, 0);
    assert_eq!(restarts(&mut rig)?, [0, ROUNDS]);
    assert!(rig.far.read(0, "tx_replays")? > 0);
    assert_eq!(rig.board.phy.tx.flaws, [""; 0]);
    Ok(())
}
