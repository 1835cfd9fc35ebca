//! The core at 256 and 512 bits: what is new there, and the macro with which other modules repeat
//! the tests that depend most on the width.

use ttpgen_spec::config::Config;
use ttpgen_spec::header::{FRAMING_BYTES, MIN_FRAME_BYTES};

use crate::support::*;

/// A 100G core with a small table and the smallest receive buffer.
fn small(width: &str, clock: &str) -> Config {
    let settings = [width, clock, "line_rate=100 Gb/s", "receive_buffer=4 KiB"];
    Config::from_settings("10g", &settings).unwrap()
}

pub fn small_256() -> Config {
    small("data_width=256", "clock=450 MHz")
}

pub fn small_512() -> Config {
    small("data_width=512", "clock=322.265625 MHz")
}

/// Makes the tests `wide::NAME::w256` and `wide::NAME::w512`, the second on `dojo`. With a link
/// layer both are small cores, and the first is slow for its build.
macro_rules! when_wide {
    (with_link_layer: $($name:ident),+ $(,)?) => {
        crate::wide::when_wide!(
            [ignore = "slow: make test-slow"] crate::wide::small_512(); $($name),+
        );
    };
    ($($name:ident),+ $(,)?) => {
        crate::wide::when_wide!(
            [cfg(test)] ttpgen_spec::config::Config::preset("dojo").unwrap(); $($name),+
        );
    };
    ([$at_256:meta] $widest:expr; $($name:ident),+) => {
        mod wide {$(
            mod $name {
                use crate::support::Trial;

                #[test]
                #[$at_256]
                fn w256() {
                    Trial::run_on(module_path!(), crate::wide::small_256(), super::super::$name);
                }

                #[test]
                fn w512() {
                    Trial::run_on(module_path!(), $widest, super::super::$name);
                }
            }
        )+}
    };
}
pub(crate) use when_wide;

when_wide!(
    the_shortest_frames_are_taken_and_answered_at_line_rate,
    short_payloads_behind_long_ones_are_all_taken,
    a_source_with_no_gaps_loses_whole_frames_and_each_is_counted,
    a_full_buffer_refuses_payloads_that_are_already_staged,
    long_frames_leave_with_no_idle_cycle,
);

const PEER: Peer = Peer { node: 7, vc: 0 };

/// A core with an open link to each of these plain peers, whose payloads count from 1.
fn open(trial: &mut Trial, peers: &[Peer]) -> Result<Script> {
    let mut script = Script::new(trial)?;
    for peer in peers {
        script.feed(peer.frame(Opcode::Open).rx(20))?;
        script.expect(Opcode::OpenAck)?;
        script.feed(peer.frame(Opcode::Ack).rx(20))?;
    }
    script.answers()?;
    Ok(script)
}

/// Queues a payload of each length, back to back, and returns them.
fn feed(script: &mut Script, trial: &mut Trial, lengths: &[usize]) -> Result<Vec<Vec<u8>>> {
    let payloads: Vec<_> = lengths.iter().map(|&length| trial.bytes(length)).collect();
    for (id, payload) in (1..).zip(&payloads) {
        script.feed(PEER.frame(Opcode::Payload).tx(id).payload(payload.clone()))?;
    }
    Ok(payloads)
}

fn drain(script: &mut Script) -> Result<Vec<Vec<u8>>> {
    (script.lab).run_until("the frames", 100_000, |lab| lab.wire.is_idle())?;
    script.lab.run(500)?;
    let packets = script.delivered(0).into_iter();
    Ok(packets.map(|packet| packet.data).collect())
}

fn the_shortest_frames_are_taken_and_answered_at_line_rate(trial: &mut Trial) -> Result<()> {
    const FRAMES: usize = 3_000;
    let mut script = open(trial, &[PEER])?;
    let sent = feed(&mut script, trial, &[4; FRAMES])?;
    let bits = (8 * FRAMES * (MIN_FRAME_BYTES + FRAMING_BYTES)) as u64;
    let on_wire = bits * trial.config.clock_hz / trial.config.line_rate_bps;
    script.lab.run(on_wire + 50)?;
    let answers = script.frames_during(0)?;
    let answered = answers.iter().map(|frame| (frame.opcode, frame.rx_id));
    ensure!(
        answered.eq((1..=FRAMES as u32).map(|id| (Opcode::Ack, id))),
        "{} of {FRAMES} frames were answered",
        answers.len()
    );
    ensure!(drain(&mut script)? == sent, "the packets differ");
    Ok(())
}

fn short_payloads_behind_long_ones_are_all_taken(trial: &mut Trial) -> Result<()> {
    let mut script = open(trial, &[PEER])?;
    let length = |_| [1, 4, 5, 5, 37, 69, 1024, 1024][trial.rng.usize(..8)];
    let lengths: Vec<_> = (0..3_000).map(length).collect();
    let sent = feed(&mut script, trial, &lengths)?;
    ensure!(drain(&mut script)? == sent, "the packets differ");
    Ok(())
}

/// Copies of old payloads, a beat or two each, come between the new ones.
fn a_source_with_no_gaps_loses_whole_frames_and_each_is_counted(trial: &mut Trial) -> Result<()> {
    const PACKETS: usize = 300;
    let mut script = open(trial, &[PEER])?;
    script.lab.wire.unpace(0);
    let sent: Vec<_> = (0..PACKETS)
        .map(|at| trial.bytes(if at % 50 == 49 { 1024 } else { 1 + at % 4 }))
        .collect();
    let (mut frames, mut delivered) = (script.lab.read(0, "rx_frames")?, Vec::new());
    while delivered.len() < PACKETS {
        let next = delivered.len();
        for (at, payload) in sent.iter().enumerate().skip(next.saturating_sub(5)) {
            let frame = PEER.frame(Opcode::Payload).tx(at as u32 + 1);
            script.feed(frame.payload(payload.clone()))?;
            frames += 1;
        }
        delivered.extend(drain(&mut script)?);
        ensure!(delivered.len() > next, "nothing came after packet {next}");
    }
    ensure!(delivered == sent, "the packets differ");
    let overruns = script.lab.read(0, "rx_overrun")?;
    assert_eq!(script.lab.read(0, "rx_frames")? + overruns, frames);
    // The table takes a frame of one link every other cycle, which is all that 256 bits can carry.
    assert!(overruns > 0 || trial.config.data_width == 256);
    Ok(())
}

/// Each is admitted before the one ahead of it has reached the buffer.
fn a_full_buffer_refuses_payloads_that_are_already_staged(trial: &mut Trial) -> Result<()> {
    let (buffer, beat) = (trial.config.receive_buffer, trial.config.data_width / 8);
    for length in [1024, 961, 500, 65, 1] {
        let mut script = open(trial, &[PEER])?;
        script.lab.wire.unpace(0);
        script.lab.nodes[0].readers[0].pace = Pace::Never;
        let stored = usize::next_multiple_of(length, beat);
        let lengths = vec![length.max(5); 2 * buffer / stored];
        let sent = feed(&mut script, trial, &lengths)?;
        drain(&mut script)?;
        script.lab.nodes[0].readers[0].pace = Pace::Always;
        script.lab.run((buffer / beat) as u64)?;
        let kept = drain(&mut script)?;
        ensure!(sent.starts_with(&kept), "packets of {length} bytes differ");
        let least = (buffer - 1024 - 12 * beat).min(buffer * 3 / 5);
        let bytes = kept.len() * stored;
        assert!(
            (least..=buffer + 3 * beat).contains(&bytes),
            "{bytes} bytes were kept"
        );
    }
    Ok(())
}

/// The wire asks for a beat in most cycles, so an idle one would show in the time taken.
fn long_frames_leave_with_no_idle_cycle(trial: &mut Trial) -> Result<()> {
    const PACKETS: usize = 300;
    let mut rig = Rig::new(trial, 2)?;
    rig.lab
        .set_all("tick_cycles", trial.config.clock_hz / 1_000_000)?;
    for length in [1024, 965, 261] {
        let before = rig.board.delivered(0, 1, 0);
        (0..2 * PACKETS).for_each(|_| rig.send(0, 1, 0, length));
        let mut time_of = |count| {
            rig.run_until("packets", |rig| {
                rig.board.delivered(0, 1, 0) >= before + count
            })?;
            anyhow::Ok(rig.lab.cycle())
        };
        let (start, end) = (time_of(PACKETS)?, time_of(2 * PACKETS)?);
        let bits = (8 * PACKETS * (60 + length + FRAMING_BYTES)) as u64;
        let on_wire = bits * trial.config.clock_hz / trial.config.line_rate_bps;
        assert!(
            end - start < on_wire + 20,
            "{length} bytes: {} cycles for {on_wire}",
            end - start
        );
    }
    rig.finish_unbroken()
}
