//! The console, with good input and bad.

use anyhow::Result;
use ttpgen_sim::board::{RgmiiBoard, SimulatedBoard};
use ttpgen_spec::registers::*;

use crate::builds::{Build, ECPIX5};
use crate::rig::noise;

on_both_boards!(it_reaches_every_page);

/// All that the board says until it has nothing left to hear or to answer.
fn answers(board: &mut RgmiiBoard) -> Result<String> {
    let (mut text, pause) = (Vec::new(), 3 * board.uart().character_time());
    loop {
        let was_typing = board.uart().is_sending();
        board.run(pause)?;
        match board.uart().take() {
            more if more.is_empty() && !was_typing => return Ok(String::from_utf8(text)?),
            more => text.extend(more),
        }
    }
}

fn ask(board: &mut RgmiiBoard, text: &[u8]) -> Result<String> {
    board.uart().send(text);
    answers(board)
}

fn it_reaches_every_page(build: &Build) -> Result<()> {
    let mut board = build.start(0.0)?;
    for (register, value) in [
        (MAGIC, 0x5454_5047),
        (TICK_CYCLES, 50),
        (TX_FRAMES, 0),
        (ADAPTER_STATUS, 3),
        (IMAGE_MAGIC, 0x5454_5049),
        (IMAGE_NODE, build.node),
        (IMAGE_PREFIX, 0x98_ED5C),
        (TESTER_PEER, 0),
        (TESTER_MAX_SIZE, 1024),
    ] {
        assert_eq!(board.read(register)?, value, "{}", register.name);
    }
    for register in [START_ID, TESTER_COUNT] {
        for value in [0x0123_4567, 0x89AB_CDEF] {
            board.write(register, value)?;
            assert_eq!(board.read(register)?, value);
        }
    }
    assert_eq!(ask(&mut board, b"w fffc 1\nr fffc\n")?, "ok\n00000000\n");
    Ok(())
}

/// Each seed is another power-up state, and the terminal's line rises at another time.
#[test]
fn it_answers_its_first_line_however_it_starts() -> Result<()> {
    for seed in 0..64 {
        let mut board = RgmiiBoard::power_up(&ECPIX5.model, seed)?;
        board.uart().hold(false, 3.0 * seed as f64);
        board.uart().hold(true, 1.0);
        board.await_console()?;
        assert_eq!(board.read(CONSOLE_ERRORS)?, 0, "seed {seed}");
    }
    Ok(())
}

#[test]
fn it_takes_either_case_and_any_line_ending() -> Result<()> {
    let mut board = ECPIX5.start(0.0)?;
    let text = b"w 101C aBcDeF\rr 101c\r\nw 101c 2a\n\rr 101C\n\nr 0\r\r";
    let expected = "ok\n00abcdef\nok\n0000002a\n?\n54545047\n?\n";
    assert_eq!(ask(&mut board, text)?, expected);
    for factor in [0.97, 1.03] {
        board.uart().send_stretched(b"r 101c\n", factor);
        assert_eq!(answers(&mut board)?, "0000002a\n");
    }
    Ok(())
}

#[test]
fn a_wrong_line_is_refused_and_changes_nothing() -> Result<()> {
    let mut board = ECPIX5.start(0.0)?;
    let overlong = format!("w 101c {}", "0".repeat(264));
    let mut lines = vec![
        "",
        "r",
        "r ",
        "w 101c",
        "w 101c ",
        "w  5",
        "x 101c 5",
        "W 101c 5",
        " w 101c 5",
        "w101c 5",
        "w 101c  5",
        "w 101c 5 ",
        "w 101c 5 5",
        "w 0101c 5",
        "w 101d 5",
        "w 101c 0x5",
        "r 101c 5",
        "w 101c 123456789",
        "ww 101c 5",
        "w 101c -5",
        "w 101c 5\0",
        "w 101c \u{b5}",
        &overlong,
    ];
    let near_digits = "/:@G`g\x10\x19".chars().map(|c| format!("w 101c {c}"));
    let near_digits: Vec<_> = near_digits.collect();
    lines.extend(near_digits.iter().map(String::as_str));
    for line in &lines {
        assert_eq!(board.command(line)?, "?", "{line:?}");
    }
    assert_eq!(board.read(CONSOLE_ERRORS)?, lines.len() as u32);

    let junk = ask(&mut board, &[&noise(1, 500)[..], b"x\n"].concat())?;
    assert!(junk.lines().count() > 1 && junk.lines().all(|line| line == "?"));
    assert_eq!(board.read(START_ID)?, 1);
    Ok(())
}

#[test]
fn a_glitch_is_ignored_a_bad_character_spoils_the_line_and_a_break_forgets_it() -> Result<()> {
    let mut board = ECPIX5.start(0.0)?;
    let glitch = [(false, 0.3), (true, 1.0)];
    let no_stop_bit = [(false, 5.0), (true, 2.0), (false, 3.0), (true, 1.0)];
    let long_break = [(false, 45.0), (true, 1.0)];
    for (levels, rest, answer, value) in [
        (&glitch[..], "7\n", "ok\n", 0x57),
        (&no_stop_bit, "8\n", "?\n", 0x57),
        (&long_break, "\n", "?\n", 0x57),
        (&long_break, "w 101c 9\n", "ok\n", 9),
    ] {
        board.uart().send(b"w 101c 5");
        for &(level, bits) in levels {
            board.uart().hold(level, bits);
        }
        assert_eq!(ask(&mut board, rest.as_bytes())?, answer);
        assert_eq!(board.read(START_ID)?, value);
    }
    Ok(())
}

#[test]
fn lines_may_run_ahead_and_an_overflow_forges_none() -> Result<()> {
    let mut board = ECPIX5.start(0.0)?;
    // The first lines get 1,000 characters ahead. Then five in nine are lost, so that the others
    // would now and then become `r 0`.
    let flood = "r 0\n".repeat(450) + &"r 0 junk\n\n".repeat(30);
    let answers = ask(&mut board, flood.as_bytes())?;
    let mut rest = answers.lines().skip(450);
    assert!(answers.starts_with(&"54545047\n".repeat(450)));
    assert!((10..50).contains(&rest.clone().count()));
    assert!(rest.all(|line| line == "?"), "{answers}");
    Ok(())
}

#[test]
fn the_manual_has_every_register_at_its_address() -> Result<()> {
    let manual = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../docs/reference/image.md"
    ))?;
    let rows = manual.lines().filter(|line| line.starts_with("| `7"));
    let listed = rows.flat_map(|row| {
        let cells: Vec<_> = row.split('|').collect();
        let quoted = |cell: usize| cells[cell].split('`').skip(1).step_by(2);
        let pairs = quoted(1).zip(quoted(2));
        pairs
            .map(|(address, name)| format!("{address} {name}"))
            .collect::<Vec<_>>()
    });
    let declared = image().map(|register| format!("{:x} {}", register.address, register.name));
    assert_eq!(listed.collect::<Vec<_>>(), declared.collect::<Vec<_>>());
    Ok(())
}
