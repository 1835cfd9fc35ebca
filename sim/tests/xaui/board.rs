//! The top of `ecp5-evn`, from its lanes and its UART.

use std::sync::LazyLock;
use std::time::Duration;

use ttpgen_fpga::{Board, Choices, Image, Phy, Reference};
use ttpgen_sim::board::xaui::{XauiBoard, XauiModel};
use ttpgen_sim::board::{BAUD, SimulatedBoard};
use ttpgen_spec::node;
use ttpgen_spec::registers::*;

use crate::pair::Pair;

const ALL_WELL: u32 = 0xFFFF;
/// A peer, LLR and CBFC agreed, no mismatch, the link up and credits in step.
const LAYER_RUNS: u32 = 0b11_0111;
/// In `image_status`.
const TESTER_FAILED: u32 = 1 << 4;
const CHECK: u32 = 1;
const SEND_AND_CHECK: u32 = 3;
const PAYLOAD: u32 = 1024;

pub fn image(node: u32, reference: Reference) -> Image {
    let mut board = Board::find("ecp5-evn").unwrap();
    board.phy = Phy::Xaui(reference);
    let mut choices = Choices::default();
    choices.local_mac = node::mac(node);
    choices.baud = Some(2 * BAUD);
    Image::new(
        &board,
        &board.config(&Default::default()).unwrap(),
        &choices,
    )
    .unwrap()
}

/// Both ends of a cable are node 1, to share one compilation.
static MODEL: LazyLock<XauiModel> =
    LazyLock::new(|| XauiModel::new(&image(1, Reference::Pll)).unwrap());

fn micros(count: u64) -> Duration {
    Duration::from_micros(count)
}

fn read(board: &mut impl SimulatedBoard, register: Register) -> u32 {
    board.read(register).unwrap()
}

/// Reads a register until its value will do.
#[track_caller]
fn await_value(board: &mut impl SimulatedBoard, register: Register, will_do: impl Fn(u32) -> bool) {
    let end = board.now() + micros(1500);
    while let value = read(board, register)
        && !will_do(value)
    {
        assert!(board.now() < end, "{} stays at {value:#x}", register.name);
    }
}

/// Shortens the silence after reset, and has the tester check what comes.
fn prepare(board: &mut impl SimulatedBoard, peer: u32) {
    for (register, value) in [
        (MAX_FRAME_AGE, 20),
        (FIRST_TIMEOUT, 50),
        (TESTER_PEER, peer),
        (TESTER_MIN_SIZE, PAYLOAD),
        (TESTER_MODE, CHECK),
    ] {
        board.write(register, value).unwrap();
    }
}

/// Two boards whose testers send to each other without end.
fn running(models: [&XauiModel; 2], nodes: [u32; 2]) -> Pair {
    let mut pair = Pair::power_up(models);
    pair.await_console().unwrap();
    for end in 0..2 {
        prepare(pair.at(end), nodes[1 - end]);
    }
    for end in 0..2 {
        await_value(pair.at(end), LAYER_STATUS, |status| {
            status & 0x3F == LAYER_RUNS
        });
        pair.write(TESTER_MODE, SEND_AND_CHECK).unwrap();
    }
    flows(&mut pair);
    pair
}

/// Waits until packets arrive at both ends, and checks that the link is whole.
#[track_caller]
fn flows(pair: &mut Pair) {
    for end in 0..2 {
        await_value(pair.at(end), PHY_STATUS, |status| status == ALL_WELL);
        let before = read(pair, TESTER_PACKETS);
        await_value(pair, TESTER_PACKETS, |packets| packets > before + 20);
        assert_eq!(pair.leds() & 0xF2, 0xF2);
    }
}

#[track_caller]
fn nothing_was_lost(pair: &mut Pair) {
    for end in 0..2 {
        assert_eq!(read(pair.at(end), IMAGE_STATUS) & TESTER_FAILED, 0);
    }
}

fn holds_line_rate(pair: &mut Pair) {
    let sample = |pair: &mut Pair| {
        [0, 1].map(|end| {
            (
                read(pair.at(end), TESTER_BYTES) as usize,
                pair.wire_bytes[end],
                pair.now(),
            )
        })
    };
    let before = sample(pair);
    pair.run(micros(300)).unwrap();
    for (end, (payload, wire, time)) in sample(pair).into_iter().enumerate() {
        let (payload_before, wire_before, start) = before[end];
        let gbps = |bytes: usize| 8.0 * bytes as f64 / (time - start).as_nanos() as f64;
        let (payload, wire) = (gbps(payload - payload_before), gbps(wire - wire_before));
        println!("{payload:.3} Gb/s of payload, {wire:.3} on the wire");
        // Data goes both ways, so the wire has an ACK for each packet too.
        assert!(payload > 8.2 && wire > 9.9);
        for quiet in [PHY_ERRORS, ADAPTER_RX_BAD, LLR_TX_REPLAY, TX_REPLAYS] {
            assert_eq!(read(pair.at(end), quiet), 0, "{}", quiet.name);
        }
    }
    nothing_was_lost(pair);
    // The faster board inserts, and the slower one deletes.
    let mut changes =
        |end| [XAUI_INSERTED, XAUI_DELETED].map(|register| read(pair.at(end), register));
    let changes = [changes(0), changes(1)];
    assert!(
        matches!(changes, [[10..100, 0], [0, 20..200]]),
        "{changes:?}"
    );
}

#[test]
fn two_boards_hold_line_rate_with_llr_and_cbfc_and_llr_mends_a_wrong_bit() {
    let mut pair = running([&MODEL; 2], [1; 2]);
    holds_line_rate(&mut pair);
    for lane in 0..4 {
        for _ in 0..=lane {
            pair.chips[0].cable.lanes[lane].flip = 1 << lane;
            pair.run(micros(10)).unwrap();
        }
    }
    let errors = [
        XAUI_LANE0_ERRORS,
        XAUI_LANE1_ERRORS,
        XAUI_LANE2_ERRORS,
        XAUI_LANE3_ERRORS,
    ];
    assert_eq!(
        errors.map(|register| read(pair.at(0), register)),
        [1, 2, 3, 4]
    );
    assert!(read(pair.at(1), LLR_TX_REPLAY) > 0);
    assert_eq!(read(pair.at(1), TX_REPLAYS), 0);
    nothing_was_lost(&mut pair);
}

#[test]
fn traffic_resumes_whole_after_each_domain_is_reset_alone() {
    let mut pair = running([&MODEL; 2], [1; 2]);
    for (request, restarts) in [(2, ADAPTER_TX_RESTARTS), (4, ADAPTER_RX_RESTARTS)] {
        let before = read(pair.at(0), restarts);
        pair.write(RESET_REQUEST, request).unwrap();
        flows(&mut pair);
        assert!(read(pair.at(0), restarts) > before);
    }

    // Losing lock resets a lane's domain, or all that the SerDes clocks.
    for (pin, status) in [
        ("lane0_upset", 0xEEE8),
        ("lane1_upset", 0xDDD8),
        ("lane2_upset", 0xBBB8),
        ("lane3_upset", 0x7778),
        ("dual1_upset", 0),
    ] {
        pair.chips[0].part.set(pin, true);
        pair.run(micros(1)).unwrap();
        pair.chips[0].part.set(pin, false);
        assert_eq!(read(pair.at(0), PHY_STATUS), status, "{pin}");
        flows(&mut pair);
    }

    pair.chips[0].cable.lanes[2].pulled = true;
    assert_eq!(read(pair.at(0), PHY_STATUS), 0xBBB8);
    // The other end has all its lanes, and learns of the fault only by being told.
    assert_eq!(
        [PHY_STATUS, IMAGE_STATUS].map(|register| read(pair.at(1), register) & 1),
        [1, 0]
    );
    pair.chips[0].cable.lanes[2].pulled = false;
    flows(&mut pair);
    nothing_was_lost(&mut pair);

    // The core forgets its links, but the SerDes runs on.
    pair.at(0).write(RESET_REQUEST, 1).unwrap();
    pair.run(micros(2)).unwrap();
    assert_eq!(
        [PHY_STATUS, TESTER_PACKETS].map(|register| read(&mut pair, register)),
        [ALL_WELL, 0]
    );
    prepare(&mut pair, 1);
    pair.write(TESTER_MODE, SEND_AND_CHECK).unwrap();
    flows(&mut pair);
}

#[test]
fn a_board_understands_a_coder_that_shares_nothing_with_it() {
    let mut board = XauiBoard::power_up(&MODEL, 3).unwrap();
    board.await_console().unwrap();
    prepare(&mut board, 1);
    board.write(TESTER_MIN_SIZE, 8).unwrap();
    board.write(TESTER_COUNT, 500).unwrap();
    board.write(TESTER_MODE, SEND_AND_CHECK).unwrap();
    await_value(&mut board, PHY_STATUS, |status| status == ALL_WELL);
    board.decoder.invalid = 0;
    // Every frame goes back, so the board talks to itself through the coder.
    for _ in 0..3000 {
        board.run(Duration::from_nanos(200)).unwrap();
        while let Some(frame) = board.take_frame() {
            board.send_frame(&frame);
        }
    }
    assert_eq!(read(&mut board, TESTER_PACKETS), 500);
    assert_eq!(read(&mut board, IMAGE_STATUS) & TESTER_FAILED, 0);
    assert_eq!((board.decoder.invalid, board.deframer.corrupt), (0, 0));
}

#[test]
#[ignore = "slow: make test-slow"]
fn another_node_with_its_reference_on_extref1_holds_line_rate() {
    let other = XauiModel::new(&image(2, Reference::Extref1)).unwrap();
    holds_line_rate(&mut running([&MODEL, &other], [1, 2]));
}
