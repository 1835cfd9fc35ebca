//! Frames that turn round inside the image.

use anyhow::Result;
use ttpgen_sim::board::SimulatedBoard;
use ttpgen_sim::harness::Network;
use ttpgen_spec::registers::*;

use crate::builds::{Build, CUSTOM};
use crate::rig::*;

on_both_boards!(the_tester_talks_to_itself, it_switches_between_frames);

/// Lets the packets of an image that tests itself drain, and turns it to its cable and its service.
pub fn end_self_test(rig: &mut Rig<Network>) -> Result<()> {
    rig.write(TESTER_MODE, CHECK)?;
    rig.run_until("the self-test's end", |rig| {
        Ok(rig.read(TESTER_SENT)? == rig.read(TESTER_PACKETS)?)
    })?;
    rig.write(TESTER_MODE, 0)?;
    rig.write(LOOPBACK, 0)
}

fn the_tester_talks_to_itself(build: &Build) -> Result<()> {
    let mut rig = Rig::with_core(build, 0.0)?;
    rig.write(LOOPBACK, 1)?;
    rig.send(0, b"from the cable");
    generate(&mut rig, build.node, [8, 1024], 200)?;
    rig.await_count(TESTER_PACKETS, 200)?;
    assert_eq!(rig.read(TESTER_BYTES)?, (8..208).sum::<u32>());
    assert_eq!(errors(&mut rig)?, [0; 4]);
    assert_eq!(rig.read(IMAGE_STATUS)?, LINK | LOOPED | TESTING);
    for counter in [TX_REPLAYS, RX_OVERRUN, ADAPTER_TX_FRAMES] {
        assert_eq!(rig.read(counter)?, 0, "{}", counter.name);
    }
    assert_eq!(rig.read(LINKS_OPENED)?, 1);

    rig.write(LOOPBACK, 0)?;
    assert_eq!(rig.receive(0)?.data, b"from the cable");
    Ok(())
}

fn it_switches_between_frames(build: &Build) -> Result<()> {
    let mut rig = Rig::with_core(build, 0.0)?;
    rig.write(MAX_TIMEOUT, 32)?;
    generate(&mut rig, CORE, [1000, 0], 0)?;
    for round in 0..24 {
        (0..8).for_each(|_| rig.send_frame(&noise(round, 1000)));
        rig.run(micros(round as u64 % 8))?;
        rig.write(LOOPBACK, (round as u32 + 1) % 2)?;
        rig.run_until("the cable", |rig| Ok(rig.frames_waiting() == 0))?;
    }
    let packets = std::mem::take(&mut rig.core().readers[2].packets);
    assert!(packets.len() > 10);
    for (number, packet) in (0..).zip(packets) {
        assert_eq!(packet.data, test_packet(number, 1000));
    }
    assert_eq!(rig.board.phy.tx.flaws, [""; 0]);
    for counter in [RX_MALFORMED, RX_OVERSIZE] {
        assert_eq!(rig.read(counter)?, 0, "{}", counter.name);
        assert_eq!(rig.far.read(0, counter.name)?, 0, "{}", counter.name);
    }
    assert_eq!(rig.far.read(0, "rx_foreign")?, 0);
    Ok(())
}

#[test]
fn an_image_whose_peer_is_itself_tests_itself_from_reset_with_no_cable() -> Result<()> {
    let mut board = CUSTOM.start(0.0)?;
    board.phy.rx.status = 0;
    board.run(micros(1))?;
    board.phy.rx.set_stopped(true);
    board.run(micros(1200))?;
    assert_eq!(board.read(ADAPTER_STATUS)?, 1);
    assert_eq!(board.read(IMAGE_STATUS)?, LOOPED | TESTING | RUNNING);
    assert!(board.read(TESTER_PACKETS)? > 1017, "a whole sweep");
    assert_eq!(errors(&mut board)?, [0; 4]);
    assert_eq!(board.read(LAYER_STATUS)? & 0b1111, 0b0111);
    assert_eq!(board.take_frame(), None);
    Ok(())
}
