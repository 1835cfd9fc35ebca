//! The tester's checker, with packets and faults from a Verilated core.

use anyhow::Result;
use ttpgen_sim::board::SimulatedBoard;
use ttpgen_sim::harness::Network;
use ttpgen_spec::registers::*;

use crate::builds::{Build, CUSTOM, ECPIX5};
use crate::loopback::end_self_test;
use crate::rig::*;

const NONE: [u32; 4] = [0, 0, 0, 0];
const BYTE: [u32; 4] = [1, 0, 0, 0];
const LENGTH: [u32; 4] = [0, 1, 0, 0];
const GAP: [u32; 4] = [0, 0, 1, 0];
const REPEAT: [u32; 4] = [0, 0, 0, 1];

on_both_boards!(it_catches_each_fault);

struct Trial {
    rig: Rig<Network>,
    vc: usize,
    packets: u32,
    bytes: u32,
    errors: [u32; 4],
}

impl Trial {
    fn new(mut rig: Rig<Network>) -> Result<Self> {
        rig.write(TESTER_MODE, CHECK)?;
        Ok(Self {
            vc: rig.read(VCS)? as usize - 1,
            packets: rig.read(TESTER_PACKETS)?,
            bytes: rig.read(TESTER_BYTES)?,
            errors: NONE,
            rig,
        })
    }

    /// Sends packets, which must raise the error counts by `errors`.
    fn expect(&mut self, what: &str, packets: &[Vec<u8>], more: [u32; 4]) -> Result<()> {
        for packet in packets {
            self.rig.send(self.vc, packet);
            self.packets += 1;
            self.bytes += packet.len() as u32;
        }
        (0..4).for_each(|kind| self.errors[kind] += more[kind]);
        self.rig.await_count(TESTER_PACKETS, self.packets)?;
        assert_eq!(errors(&mut self.rig)?, self.errors, "{what}");
        Ok(())
    }

    fn plant_faults(&mut self) -> Result<()> {
        let sound: Vec<_> = (8..50)
            .map(|size| test_packet(size, size as usize))
            .collect();
        self.expect("sound", &sound, NONE)?;
        assert_eq!(self.rig.read(IMAGE_STATUS)?, LINK | TESTING);

        let flipped = |place: usize| {
            let mut packet = test_packet(42 + place as u32, place + 1 + place % 2 * 20);
            packet[place] ^= 1 << (place % 8);
            packet
        };
        let flipped: Vec<_> = (8..40).map(flipped).collect();
        self.expect("a bit in each lane", &flipped, [32, 0, 0, 0])?;
        assert_eq!(self.rig.read(IMAGE_STATUS)?, LINK | TESTING | FAILED);

        self.expect("short", &[test_packet(82, 100)[..99].to_vec()], LENGTH)?;
        let long = test_bytes(83, 100).take(101).collect();
        self.expect("long", &[long], LENGTH)?;
        self.expect("a gap", &[85, 86].map(|n| test_packet(n, 20)), GAP)?;
        self.expect("a repeat", &[86, 87].map(|n| test_packet(n, 20)), REPEAT)?;
        self.expect("a new run", &[0, 1].map(|n| test_packet(n, 1024)), NONE)?;
        let stranger = [noise(1, 30), test_packet(2, 20)];
        self.expect("no tester's", &stranger, BYTE)?;
        self.expect("no header", &[test_packet(3, 8)[..7].to_vec()], BYTE)?;
        assert_eq!(self.rig.read(TESTER_BYTES)?, self.bytes);
        Ok(())
    }
}

fn it_catches_each_fault(build: &Build) -> Result<()> {
    Trial::new(Rig::with_core(build, -100.0)?)?.plant_faults()
}

#[test]
fn it_catches_each_fault_at_128_bits() -> Result<()> {
    let mut rig = Rig::with_core(&CUSTOM, 100.0)?;
    end_self_test(&mut rig)?;
    Trial::new(rig)?.plant_faults()
}

#[test]
fn a_links_new_life_is_no_error() -> Result<()> {
    let mut trial = Trial::new(Rig::with_core(&ECPIX5, 0.0)?)?;
    trial.expect("the first life", &[test_packet(70, 20)], NONE)?;
    trial.rig.core().reset();
    trial.expect("the second", &[test_packet(30, 20)], NONE)?;
    trial.expect("a gap in it", &[test_packet(32, 20)], GAP)
}

#[test]
fn one_gap_is_excused_when_a_link_has_died_with_packets() -> Result<()> {
    let mut trial = Trial::new(Rig::with_core(&ECPIX5, 0.0)?)?;
    trial.expect("at first", &[test_packet(5, 20)], NONE)?;
    let absent = 9;
    generate(&mut trial.rig, absent, [8, 0], 1)?;
    trial.rig.write(LINK_ABORT, 2 << 24 | absent)?;
    trial.rig.await_count(TX_UNKNOWN, 1)?;
    trial.expect("the first gap", &[test_packet(8, 20)], NONE)?;
    trial.expect("the second", &[test_packet(10, 20)], GAP)
}

#[test]
fn an_error_stays_lit_until_the_tester_is_switched_on_again() -> Result<()> {
    let mut trial = Trial::new(Rig::with_core(&ECPIX5, 0.0)?)?;
    assert_eq!(trial.rig.leds(), 0b0010);
    trial.expect("a stranger", &[noise(0, 20)], BYTE)?;
    trial.rig.write(TESTER_MODE, 0)?;
    assert_eq!(trial.rig.leds(), 0b1110);
    trial.rig.write(TESTER_MODE, CHECK)?;
    assert_eq!(trial.rig.leds(), 0b0110);
    Ok(())
}
