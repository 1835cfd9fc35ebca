//! The gigabit MAC against the PHY: damaged frames, link status and reset.

use anyhow::Result;
use ttpgen_sim::board::{Burst, RgmiiBoard, SimulatedBoard};
use ttpgen_spec::registers::*;

use crate::builds::{Build, COLORLIGHT, ECPIX5, PHY_RESET};
use crate::rig::*;

on_both_boards!(damaged_frames_are_dropped_and_counted);

const SOUND: [u32; 3] = [1, 0, 0];
const BAD: [u32; 3] = [0, 1, 0];
const FLAGGED: [u32; 3] = [0, 1, 1];
const GARBLED: [u32; 3] = [0, 0, 1];

fn counts(board: &mut RgmiiBoard) -> Result<[u32; 3]> {
    let [sound, bad] = [board.read(ADAPTER_RX_FRAMES)?, board.read(ADAPTER_RX_BAD)?];
    Ok([sound, bad, board.read(PHY_ERRORS)?])
}

fn damaged_frames_are_dropped_and_counted(build: &Build) -> Result<()> {
    type Damage = fn(&mut Burst);
    let cases: [(&str, Damage, [u32; 3]); 13] = [
        ("whole", |_| {}, SOUND),
        ("a short preamble", |b| drop(b.bytes.drain(..4)), SOUND),
        ("no preamble", |b| drop(b.bytes.drain(..7)), SOUND),
        ("a long preamble", |b| b.bytes.insert(0, 0x55), SOUND),
        ("a wrong first byte", |b| b.bytes[8] ^= 1, BAD),
        ("a wrong FCS", |b| b.bytes[71] ^= 0x80, BAD),
        ("a byte short", |b| b.bytes.truncate(71), BAD),
        ("a runt", |b| *b = Burst::of(&[7; 59]), BAD),
        ("RX_ER in the preamble", |b| b.error_at = Some(0), FLAGGED),
        ("RX_ER at the end", |b| b.error_at = Some(71), FLAGGED),
        ("a wrong preamble", |b| b.bytes[3] = 0x54, GARBLED),
        ("no delimiter", |b| b.bytes[7] = 0x55, GARBLED),
        ("only preamble", |b| b.bytes.truncate(5), GARBLED),
    ];
    let mut board = build.start(200.0)?;
    let mut expected = [0; 3];
    for (name, damage, outcome) in cases {
        let mut burst = Burst::of(&[7; 60]);
        damage(&mut burst);
        burst.gap = 4;
        let mut follower = Burst::of(&noise(1, 60));
        follower.bytes.drain(..7);
        board.phy.rx.bursts.extend([burst, follower]);
        for (place, count) in expected.iter_mut().enumerate() {
            *count += outcome[place] + SOUND[place];
        }
        assert_eq!(counts(&mut board)?, expected, "{name}");
    }
    Ok(())
}

#[test]
fn in_band_status_is_shown_but_stops_nothing() -> Result<()> {
    let mut rig = Rig::with_core(&ECPIX5, 0.0)?;
    for (status, link, losses) in [(0b1101, 1, 0), (0b1011, 0, 1), (0b1101, 1, 1), (0, 0, 2)] {
        rig.board.phy.rx.status = status;
        rig.send(0, &[0xDD; 100]);
        rig.receive(0)?;
        assert_eq!(rig.read(PHY_STATUS)?, u32::from(status));
        assert_eq!(rig.read(IMAGE_STATUS)?, link * LINK);
        assert_eq!(rig.read(PHY_LINK_LOSSES)?, losses);
        assert_eq!(u32::from(rig.leds() >> 1 & 1), link);
    }
    Ok(())
}

#[test]
fn the_phy_is_reset_with_the_sender_where_the_board_allows() -> Result<()> {
    for (build, resets) in [(&ECPIX5, 2), (&COLORLIGHT, 0)] {
        let mut board = build.start(0.0)?;
        board.write(RESET_REQUEST, 2)?;
        board.run(2 * PHY_RESET)?;
        assert_eq!(board.phy.resets.len(), resets);
        if let [(_, first_end), (began, ended)] = board.phy.resets[..] {
            assert!(first_end > PHY_RESET);
            assert!((PHY_RESET..PHY_RESET + micros(1)).contains(&(ended - began)));
        }
        assert_eq!(board.read(IMAGE_STATUS)?, LINK);
    }
    Ok(())
}
