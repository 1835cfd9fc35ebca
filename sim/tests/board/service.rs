//! The echo service, and a user's in its place.

use anyhow::Result;
use ttpgen_sim::board::SimulatedBoard;
use ttpgen_spec::registers::*;

use crate::builds::{Build, CUSTOM, ECPIX5};
use crate::loopback::end_self_test;
use crate::rig::*;

on_both_boards!(the_echo_returns_each_piece_on_its_vc);

fn the_echo_returns_each_piece_on_its_vc(build: &Build) -> Result<()> {
    for ppm in [-200.0, 200.0] {
        let mut rig = Rig::with_core(build, ppm)?;
        let sizes = (1..=20).chain([255, 1023, 1024, 1025, 2500]);
        let packets = |vc: usize| sizes.clone().map(move |size| noise(3 * size + vc, size));
        for vc in 0..3 {
            packets(vc).for_each(|packet| rig.send(vc, &packet));
        }
        for vc in 0..3 {
            for packet in packets(vc) {
                for piece in packet.chunks(1024) {
                    let echo = rig.receive(vc)?;
                    assert_eq!((&echo.data[..], echo.more), (piece, false));
                }
            }
        }
        assert_eq!(rig.board.phy.tx.flaws, [""; 0]);
        assert_eq!(rig.read(ADAPTER_RX_BAD)?, 0);
        assert_eq!(rig.read(ADAPTER_RX_OVERFLOW)?, 0);
    }
    Ok(())
}

#[test]
fn a_users_service_takes_the_echos_place() -> Result<()> {
    let mut rig = Rig::with_core(&CUSTOM, 100.0)?;
    end_self_test(&mut rig)?;
    for size in [1, 16, 17, 1024] {
        let packet = noise(size, size);
        rig.send(0, &packet);
        let inverted: Vec<_> = packet.iter().map(|byte| !byte).collect();
        assert_eq!(rig.receive(0)?.data, inverted);
    }
    Ok(())
}

#[test]
fn events_never_pile_up() -> Result<()> {
    let mut rig = Rig::with_core(&ECPIX5, 0.0)?;
    rig.send(0, b"hello");
    rig.receive(0)?;
    assert_eq!(rig.read(LINKS_OPENED)?, 1);
    assert_eq!(rig.read(STATUS)?, 0);
    Ok(())
}
