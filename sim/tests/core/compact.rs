//! The compact header. Each test is one build of a core, so it makes several checks.

use std::cell::Cell;
use std::rc::Rc;

use ttpgen_sim::frame::compact::{expand, shrink};
use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{COMPACT_BYTES, compact};
use ttpgen_spec::header::{FRAMING_BYTES, HEADER_BYTES};

use crate::faults::HOSTILE;
use crate::support::*;

const LINK_LAYER: [&str; 2] = ["link.llr=true", "link.cbfc=true"];
const W256: [&str; 3] = ["data_width=256", "clock=450 MHz", "line_rate=100 Gb/s"];
const W512: [&str; 3] = [
    "data_width=512",
    "clock=322.265625 MHz",
    "line_rate=100 Gb/s",
];

type Check = fn(&mut Trial) -> Result<()>;

fn run(name: &str, preset: &str, settings: &[&str], checks: &[Check]) {
    let settings = [&["fabric.header=compact"], settings].concat();
    let config = Config::from_settings(preset, &settings).unwrap();
    Trial::run_as(format!("compact::{name}"), config, |trial| {
        checks.iter().try_for_each(|check| check(trial))
    });
}

const AT_ANY_WIDTH: &[Check] = &[
    every_length_is_padded_with_zeros_and_arrives,
    a_bad_frame_changes_one_counter,
    crate::lanes::all,
    |trial| crate::chaos::storm(trial, 4),
];

fn at_10g(name: &str, preset: &str) {
    let goodput: &[Check] = &[small_payloads_beat_the_limit_of_ttpoe_by_30_percent];
    run(name, preset, &[], &[AT_ANY_WIDTH, goodput].concat());
}

#[test]
fn w64() {
    at_10g("w64", "10g");
}

mod long_run {
    use super::*;

    #[test]
    #[ignore = "slow for its build"]
    fn w128() {
        at_10g("long_run::w128", "10g-ecp5");
    }

    #[test]
    #[ignore = "slow for its build"]
    fn w256() {
        run("long_run::w256", "10g", &W256, AT_ANY_WIDTH);
    }

    #[test]
    #[ignore = "slow for its build"]
    fn w512() {
        run("long_run::w512", "10g", &W512, AT_ANY_WIDTH);
    }

    #[test]
    #[ignore = "slow for its build"]
    fn with_a_link_layer() {
        let checks: &[Check] = &[llr_mends_loss, a_slow_reader_holds_no_credit];
        run(
            "long_run::with_a_link_layer",
            "10g-ecp5",
            &LINK_LAYER,
            checks,
        );
    }
}

fn every_length_is_padded_with_zeros_and_arrives(trial: &mut Trial) -> Result<()> {
    let mut rig = with_patient_timers(trial)?;
    let frames = Rc::new(Cell::new(0));
    let seen = frames.clone();
    rig.lab.wire.set_tap(move |_, bytes| {
        assert_eq!(expand(bytes).map(|it| shrink(&it)).as_ref(), Some(&*bytes));
        seen.set(seen.get() + 1);
        Verdict::Pass
    });
    let mut lengths: Vec<_> = (1..=1024).chain(1..=64).collect();
    for (from, to) in [(0, 1), (1, 0)] {
        trial.rng.shuffle(&mut lengths);
        (lengths.iter()).for_each(|&length| rig.send(from, to, length % trial.config.vcs, length));
    }
    rig.finish_unbroken()?;
    assert!(frames.get() > 2 * lengths.len());
    assert_eq!(rig.lab.payload_frames() as usize, 2 * lengths.len());
    Ok(())
}

fn a_bad_frame_changes_one_counter(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let ttpoe = Frame::new(Opcode::Open, 1023, Script::CORE, 0).to_bytes();
    let good = shrink(&ttpoe);
    let with = |field: ttpgen_spec::link::framed::BitField, value| {
        let mut bytes = good.clone();
        field.write(&mut bytes, value);
        bytes
    };
    for (bytes, counter) in [
        (ttpoe, "rx_foreign"),
        (with(compact::VERSION, 1), "rx_foreign"),
        (with(compact::ETHER_TYPE, 0x9AC6), "rx_foreign"),
        (with(compact::DESTINATION, 0x201), "rx_foreign"),
        (with(compact::PAYLOAD_BYTES, 1025), "rx_oversize"),
        (with(compact::PAYLOAD_BYTES, 41), "rx_malformed"),
        (
            with(compact::OPCODE, Opcode::Payload as u64),
            "rx_malformed",
        ),
        (with(compact::OPCODE, 11), "rx_malformed"),
        (with(compact::VC, 3), "rx_malformed"),
        (good[..COMPACT_BYTES].to_vec(), "rx_malformed"),
    ] {
        let before = script.lab.read(0, counter)?;
        script.lab.inject(0, bytes.clone(), false)?;
        assert_eq!(script.answers()?, [], "{bytes:02x?}");
        assert_eq!(script.lab.read(0, counter)?, before + 1, "{bytes:02x?}");
    }
    assert_eq!(script.lab.read(0, "rx_frames")?, 0);
    script.lab.inject(0, good, false)?;
    assert_eq!(script.expect(Opcode::OpenAck)?.destination_node(), 1023);
    Ok(())
}

fn small_payloads_beat_the_limit_of_ttpoe_by_30_percent(trial: &mut Trial) -> Result<()> {
    let (size, skipped, timed) = (64, 200, 2_000);
    let setup = trial.setup(2);
    let mut lab = Lab::hurried(trial, &setup)?;
    lab.wake()?;
    (0..=skipped + timed).for_each(|_| lab.nodes[0].senders[0].send(2, vec![0; size]));
    lab.run_until("the payloads", 100_000, |network| {
        network.nodes[1].readers[0].packets.len() > skipped + timed
    })?;
    let packets = &lab.nodes[1].readers[0].packets;
    let cycles = packets[skipped + timed].cycle - packets[skipped].cycle;
    let seconds = cycles as f64 / trial.config.clock_hz as f64;
    let ttpoe_bits = 8 * timed * (HEADER_BYTES + size + FRAMING_BYTES);
    let gain = ttpoe_bits as f64 / trial.config.line_rate_bps as f64 / seconds;
    println!("{gain:.4} times the limit of TTPoE");
    assert!(gain >= 1.3);
    Ok(())
}

fn with_patient_timers(trial: &mut Trial) -> Result<Rig> {
    let setup = trial.setup(2);
    let mut lab = Lab::for_any_core(trial, &setup)?;
    lab.set_all("min_timeout", MAX_TIMEOUT)?;
    lab.wake()?;
    Ok(Rig::around(trial, lab, &[true; 2]))
}

fn llr_mends_loss(trial: &mut Trial) -> Result<()> {
    let mut rig = with_patient_timers(trial)?;
    let mut faults = HOSTILE;
    (faults.reorder, faults.duplicate, faults.delay) = (0.0, 0.0, 30);
    rig.lab.wire.set_faults(faults);
    for length in (1..=1024).step_by(3).chain(1..=64) {
        rig.send(
            length % 2,
            1 - length % 2,
            length % trial.config.vcs,
            length,
        );
    }
    rig.finish_unbroken()?;
    assert!(rig.lab.wire.counts().lost > 0);
    assert_eq!(rig.lab.total("rx_out_of_order")?, 0);
    Ok(())
}

fn a_slow_reader_holds_no_credit(trial: &mut Trial) -> Result<()> {
    let mut rig = with_patient_timers(trial)?;
    rig.node(1).readers[0].pace = Pace::Never;
    let packets = 2 * trial.config.receive_bytes() / 1024;
    (0..packets).for_each(|_| rig.send(0, 1, 0, 1024));
    rig.run(20_000)?;
    assert!(rig.read(1, "rx_no_room")? > 0, "credit ran out first");
    rig.node(1).readers[0].pace = Pace::Always;
    rig.finish_unbroken()
}
