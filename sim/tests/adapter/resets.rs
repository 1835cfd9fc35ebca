//! Any domain may be reset alone, and a MAC's clock may stop: frames are lost, and nothing else.

use crate::rig::*;

/// Cycles of the core after which a silent MAC clock counts as stopped, and some more.
const STOPPED_CYCLES: u64 = 300;

fn assert_traffic_resumes(rig: &mut Rig) {
    rig.settle();
    assert!(!rig.part.is_high("down"));
    let frames = rig.frames([9, 64, 33]);
    rig.send_both_ways(&frames);
    rig.drain();
    assert!(rig.take().iter().all(|received| *received == frames));
}

/// Resets one domain `delay` of its cycles into a run of frames.
fn reset_once(rig: &mut Rig, mac_bytes: usize, domain: usize, delay: u64, cycles: u32) {
    let frames = rig.frames([11, 4, 6, 14, 4, 9, 12, 5].map(|beats| 5 + beats * mac_bytes));
    rig.send_both_ways(&frames);
    rig.run(domain, delay);
    rig.reset(domain, cycles);
    rig.drain();
    let received = rig.take();
    (received.iter()).for_each(|received| assert_only_losses(received, &frames));
    match domain {
        TX => assert!(received[1] == frames),
        RX => assert!(received[0] == frames),
        _ => {}
    }
    assert_traffic_resumes(rig);
}

#[test]
fn each_domain_may_be_reset_at_each_cycle_of_a_frame() {
    let mut cut_short = 0;
    for (at, clocks) in CLOCKS.into_iter().enumerate() {
        let widths = WIDTHS[at % WIDTHS.len()];
        let mut rig = Rig::new(widths, clocks, 4);
        for (domain, cycles) in [CORE, TX, RX]
            .map(|each| [(each, RESET_CYCLES), (each, 1)])
            .concat()
        {
            println!("domain {domain}, for {cycles} cycles");
            for delay in 0..64 {
                reset_once(&mut rig, widths.1 / 8, domain, delay, cycles);
            }
        }
        cut_short += rig.inbound.sink.cut_short;
        assert_eq!([rig.read("tx_restarts"), rig.read("rx_restarts")], [128; 2]);
    }
    assert!(
        cut_short > 20,
        "few resets met a frame on its way to the core"
    );
}

#[test]
fn the_tail_of_a_frame_that_outlasts_a_reset_is_no_frame() {
    let mut rig = Rig::new(WIDTHS[1], CLOCKS[1], 5);
    rig.resets_reach_the_mac = false;
    rig.inbound.source.pace = 0.97;
    for delay in 0..200 {
        let frames = rig.frames([200, 200, 64]);
        rig.inbound.source.send(&frames);
        rig.run(RX, delay);
        rig.reset(RX, RESET_CYCLES);
        rig.drain();
        let [_, received] = rig.take();
        assert_only_losses(&received, &frames);
        assert_eq!(received.last(), frames.last());
    }
}

#[test]
fn the_mac_gets_the_rest_of_its_frame_however_long_after_the_core_was_reset() {
    let mut rig = Rig::new(WIDTHS[0], CLOCKS[0], 6);
    let frames = rig.frames([1084; 6]);
    rig.outbound.source.send(&frames);
    rig.run_until(|rig| rig.outbound.sink.is_mid_frame());
    rig.outbound.sink.pace = 0.0;
    rig.reset(CORE, RESET_CYCLES);
    rig.run(CORE, 2000);
    rig.outbound.sink.pace = 1.0;
    rig.drain();
    assert!(rig.take()[0] == frames[..1]);
    assert_traffic_resumes(&mut rig);
}

#[test]
fn frames_do_not_grow_old_behind_a_stopped_clock() {
    for (way, domain, status) in [(0, TX, 0b10), (1, RX, 0b01)] {
        let mut rig = Rig::new(WIDTHS[0], CLOCKS[0], 7);
        for delay in 0..60 {
            let frames = rig.frames([64; 40]);
            rig.send_both_ways(&frames[..if domain == TX { 40 } else { 3 }]);
            rig.run(domain, delay);
            rig.set_stopped(domain, true);
            rig.run(CORE, 2 * STOPPED_CYCLES);
            assert!(rig.part.is_high("down") && rig.outbound.source.is_done());
            assert_eq!(rig.read("status"), status);
            let unsent = rig.inbound.source.waiting();
            assert_only_losses(&rig.take()[way], &frames);

            rig.set_stopped(domain, false);
            rig.drain();
            let late = &rig.take()[way];
            assert_only_losses(late, &frames);
            // The MAC finishes the frame that it had begun, or was about to.
            assert!(late.len() <= if domain == TX { 2 } else { unsent });
            assert_traffic_resumes(&mut rig);
        }
    }
}

#[test]
fn frames_are_dropped_and_counted_while_the_mac_has_no_link() {
    let mut rig = Rig::new(WIDTHS[1], CLOCKS[1], 8);
    rig.part.set("mac_down", true);
    rig.settle();
    let frames = rig.frames([1, 64, 1084, 1084, 1084]);
    rig.outbound.source.send(&frames);
    rig.drain();
    assert!(rig.part.is_high("down") && rig.take()[0].is_empty());
    let registers = ["status", "tx_dropped", "tx_restarts"].map(|name| rig.read(name));
    assert_eq!(registers, [0b110, frames.len(), 1]);
    rig.part.set("mac_down", false);
    assert_traffic_resumes(&mut rig);
}

#[test]
fn a_mac_whose_clocks_start_late_leaves_no_ghost_of_power_up() {
    for seed in 0..200 {
        let mut rig = Rig::power_up(WIDTHS[0], CLOCKS[seed % CLOCKS.len()], seed as u64);
        rig.set_both_stopped(true);
        // In reset, and after it.
        for cycles in [8, 32] {
            rig.run(CORE, cycles);
            assert!(rig.part.is_high("down"));
        }
        rig.set_both_stopped(false);
        assert_traffic_resumes(&mut rig);
        assert_eq!(rig.read("rx_bad") + rig.read("rx_overflow"), 0);
    }
}

#[test]
fn resets_and_stopped_clocks_may_come_in_any_order() {
    for seed in 0..24 {
        let mut rig = Rig::new(WIDTHS[seed / 6], CLOCKS[seed % 6], seed as u64);
        (rig.outbound.sink.pace, rig.inbound.source.pace) = (0.8, 0.9);
        let mut sent = Vec::new();
        for _ in 0..1500 {
            if rig.outbound.source.waiting() + rig.inbound.source.waiting() < 20 {
                let length = rig.rng.usize(6..50);
                let frames = rig.frames([length, 56 - length]);
                rig.send_both_ways(&frames);
                sent.extend(frames);
            }
            let (domain, mac) = (rig.rng.usize(..3), rig.rng.usize(TX..=RX));
            match rig.rng.u8(..8) {
                0 => rig.reset(domain, 1),
                1 => rig.reset(domain, RESET_CYCLES),
                2 => rig.set_stopped(mac, true),
                3 => rig.part.set("mac_down", domain == CORE),
                _ => rig.set_stopped(mac, false),
            }
            let longest = 1 << rig.rng.u8(1..8);
            let cycles = rig.rng.u64(..longest);
            rig.run(CORE, cycles);
        }
        rig.part.set("mac_down", false);
        rig.set_both_stopped(false);
        rig.drain();
        for received in rig.take() {
            assert_only_losses(&received, &sent);
            assert!(!received.is_empty());
        }
        assert_traffic_resumes(&mut rig);
    }
}
