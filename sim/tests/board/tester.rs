//! The tester's generator, against a Verilated core and against another board.

use anyhow::Result;
use ttpgen_sim::board::{RgmiiBoard, SimulatedBoard};
use ttpgen_sim::harness::Pace;
use ttpgen_spec::registers::*;

use crate::builds::{Build, COLORLIGHT, ECPIX5};
use crate::rig::*;

const LAST_VC: usize = 2;
/// A payload's header, FCS, preamble and gap.
const OVERHEAD_BYTES: u32 = 60 + 4 + 8 + 12;

on_both_boards!(it_sends_the_sizes_and_the_count_that_are_set);

fn it_sends_the_sizes_and_the_count_that_are_set(build: &Build) -> Result<()> {
    let mut rig = Rig::with_core(build, 50.0)?;
    let runs: [([u32; 2], &[usize]); 5] = [
        ([15, 17], &[15, 16, 17, 15, 16]),
        ([100, 0], &[100, 100]),
        ([0, 9], &[8, 9, 8]),
        ([1023, 5000], &[1023, 1024, 1023]),
        ([0x808, 0], &[1024]),
    ];
    let mut total = 0;
    for (limits, sizes) in runs {
        generate(&mut rig, CORE, limits, sizes.len() as u32)?;
        for (number, &size) in (0..).zip(sizes) {
            assert_eq!(rig.receive(LAST_VC)?.data, test_packet(number, size));
        }
        total += sizes.len() as u32;
        rig.await_count(TESTER_SENT, total)?;
        assert_eq!(rig.read(IMAGE_STATUS)?, LINK | TESTING);
    }
    Ok(())
}

#[test]
fn it_takes_the_last_vc_only_between_packets() -> Result<()> {
    let mut rig = Rig::with_core(&ECPIX5, 0.0)?;
    rig.write(TESTER_PEER, CORE)?;
    rig.write(TESTER_MIN_SIZE, 1000)?;
    // The slow reader keeps a packet of the echo's half through the turnout.
    rig.core().readers[LAST_VC].pace = Pace::Never;
    let count = 60;
    (0..count).for_each(|number| rig.send(LAST_VC, &test_packet(number, 999)));
    rig.run(micros(400))?;
    rig.write(TESTER_MODE, SEND)?;
    assert_eq!(rig.read(IMAGE_STATUS)?, LINK);
    rig.core().readers[LAST_VC].pace = Pace::Always;

    let (mut echoed, mut generated) = (0, 0);
    while generated < 30 {
        let packet = rig.receive(LAST_VC)?.data;
        let number = if packet.len() == 999 {
            &mut echoed
        } else {
            &mut generated
        };
        assert_eq!(packet, test_packet(*number, packet.len()));
        *number += 1;
    }
    rig.await_count(TESTER_PACKETS, count - echoed)?;
    assert_eq!(errors(&mut rig)?, [0; 4]);
    assert_eq!(rig.read(IMAGE_STATUS)?, LINK | TESTING | RUNNING);

    rig.write(TESTER_MODE, 0)?;
    rig.send(LAST_VC, b"the echo is back");
    while let packet = rig.receive(LAST_VC)?.data
        && packet != b"the echo is back"
    {
        assert_eq!(
            packet,
            test_packet(generated, 1000 + generated as usize % 25)
        );
        generated += 1;
    }
    assert_eq!(rig.read(TESTER_SENT)?, generated);
    Ok(())
}

fn two_boards(near: &Build, far: &Build) -> Result<Rig<RgmiiBoard>> {
    Rig::new(near, 200.0, far.start(-200.0)?)
}

#[test]
fn one_board_checks_the_others_generator_at_line_rate() -> Result<()> {
    for size in [8, 1024] {
        let mut rig = two_boards(&COLORLIGHT, &ECPIX5)?;
        rig.write(TESTER_MODE, CHECK)?;
        generate(&mut rig.far, rig.node, [size, 0], 0)?;
        rig.run(micros(200))?;
        let (began, before) = (rig.now(), rig.read(TESTER_PACKETS)?);
        rig.run(micros(600))?;
        let (time, packets) = (rig.now() - began, rig.read(TESTER_PACKETS)? - before);
        let limit = time.as_nanos() as u32 / (8 * (size + OVERHEAD_BYTES));
        assert!(packets >= limit - 1, "{packets} of {limit} with {size} B");
        assert_eq!(errors(&mut rig)?, [0; 4]);
        assert_eq!(rig.far.phy.tx.flaws, [""; 0]);
    }
    Ok(())
}

#[test]
fn it_checks_its_own_echo_across_a_reset_of_the_other_board() -> Result<()> {
    let mut rig = two_boards(&ECPIX5, &COLORLIGHT)?;
    generate(&mut rig, COLORLIGHT.node, [8, 1024], 0)?;
    for life in 1..=2 {
        let goal = rig.read(TESTER_PACKETS)? + 150;
        rig.run_until("echoes", |rig| Ok(rig.read(TESTER_PACKETS)? > goal))?;
        assert_eq!(rig.read(LINKS_OPENED)?, life);
        rig.far.uart().send(reset_line(0).as_bytes());
        rig.run(micros(100))?;
    }
    assert!(rig.read(TX_UNKNOWN)? > 0);
    assert_eq!(errors(&mut rig)?, [0; 4]);
    Ok(())
}
