//! A 64-bit core passes a payload on before the link table has ruled on it, and must never regret that.

use ttpgen_spec::config::Config;
use ttpgen_spec::header::{self, HEADER_BYTES};

use super::talk::{PEER, Talk};
use crate::support::*;

/// The shortest payload whose frame leaves time for a preview, and for the timer scan to make way.
const SHORTEST: usize = 45;

fn run(name: &str, test: fn(&mut Trial) -> Result<()>) {
    Trial::run_as(
        format!("protocol::previews::{name}"),
        Config::default(),
        test,
    );
}

fn payload(id: u32, length: usize) -> Frame {
    let bytes = (0..length).map(|index| (index as u32 + 7 * id) as u8);
    (PEER.frame(Opcode::Payload).tx(id)).payload(Vec::from_iter(bytes))
}

fn delivered(talk: &mut Talk) -> Vec<Vec<u8>> {
    Vec::from_iter(talk.delivered(0).into_iter().map(|packet| packet.data))
}

/// The cycles from the last beat of `frame` to the first of its packet.
fn delay(talk: &mut Talk, frame: Frame) -> Result<u64> {
    let (sent, beats) = (frame.payload.clone(), frame.to_bytes().len().div_ceil(8));
    let last_beat = talk.lab.cycle() + beats as u64 - 1;
    talk.feed(frame)?;
    talk.hear()?;
    let packets = talk.delivered(0);
    assert!(packets.len() == 1 && packets[0].data == sent);
    Ok(packets[0].cycle - last_beat)
}

#[test]
fn a_packet_starts_two_cycles_after_its_frame_ends() {
    run("a_packet_starts_two_cycles_after_its_frame_ends", |trial| {
        let mut talk = Talk::open(trial)?;
        let mut lengths = Vec::from_iter((1..=200).chain(1000..=1024).chain([SHORTEST; 64]));
        trial.rng.shuffle(&mut lengths);
        for (id, length) in (11..).zip(lengths) {
            let cycles = delay(&mut talk, payload(id, length))?;
            let allowed = if length < SHORTEST { 2..=8 } else { 2..=2 };
            assert!(allowed.contains(&cycles), "{cycles} for {length} bytes");
        }
        Ok(())
    });
}

#[test]
fn only_the_next_whole_payload_is_passed_on() {
    run("only_the_next_whole_payload_is_passed_on", |trial| {
        let mut talk = Talk::open(trial)?;
        for (id, length) in (11..).zip(24..=72) {
            let good = payload(id, length).to_bytes();
            let changed = |field: header::Field, value| {
                let mut bytes = good.clone();
                field.write(&mut bytes, value);
                bytes
            };
            let cut = (HEADER_BYTES..good.len()).map(|size| good[..size].to_vec());
            let others = [
                payload(id - 1, length).to_bytes(),
                payload(id + 1, length).to_bytes(),
                payload(id, length).lives(1, 2).to_bytes(),
                changed(header::DESTINATION, 0),
                changed(header::VC, 1),
                changed(header::VC, 4),
                changed(header::OPCODE, Opcode::Ack as u64),
                changed(header::LENGTH, header::LENGTH.read(&good) + 2048),
            ];
            talk.lab.inject(0, good.clone(), true)?;
            for bytes in cut.chain(others) {
                talk.lab.inject(0, bytes, false)?;
            }
            talk.frames_during(128)?;
            assert!((0..3).all(|vc| talk.delivered(vc).is_empty()), "{length}");

            // Padding only makes it wait for its ruling.
            let padded = [&good[..], &vec![0xee; length % 11]].concat();
            talk.lab.inject(0, padded, false)?;
            assert_eq!(talk.hear()?, [(Opcode::Ack, 0, id)]);
            assert_eq!(delivered(&mut talk), [payload(id, length).payload]);
        }
        Ok(())
    });
}

#[test]
fn a_pause_anywhere_lets_no_refused_payload_out() {
    run("a_pause_anywhere_lets_no_refused_payload_out", |trial| {
        let mut talk = Talk::open(trial)?;
        let mut ids = 11..;
        for (beats, cycles) in (6..=13).flat_map(|beats| (1..=6).map(move |cycles| (beats, cycles)))
        {
            talk.lab.wire.set_pause(0, beats, cycles);
            // The repeat leaves its words in the buffer, and its length in the parser.
            for repeated in (32..=56).step_by(8) {
                for (length, id) in (8..=56).step_by(8).zip(&mut ids) {
                    talk.feed(payload(id - 1, repeated))?;
                    talk.say_frame(payload(id, length))?;
                    let expected = [payload(id, length).payload];
                    assert_eq!(
                        delivered(&mut talk),
                        expected,
                        "{cycles} after {beats} beats"
                    );
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_payload_without_room_is_not_passed_on() {
    run("a_payload_without_room_is_not_passed_on", |trial| {
        let mut talk = Talk::open(trial)?;
        talk.fill_receive_buffer()?;
        assert_eq!(talk.say_frame(payload(11, 64))?, [(Opcode::NackFull, 0, 0)]);
        talk.set_reader(Pace::Always);
        talk.frames_during(512)?;
        assert!(talk.taken().is_empty());
        assert_eq!(delay(&mut talk, payload(11, 64))?, 2);
        Ok(())
    });
}

#[test]
fn a_jumbo_frame_holds_up_no_sending() {
    run("a_jumbo_frame_holds_up_no_sending", |trial| {
        let mut talk = Talk::open(trial)?;
        // Some of these lengths put the preview in the beat at which the count stops.
        for length in 0..16 {
            let mut jumbo = vec![0; 9000];
            header::LENGTH.write(&mut jumbo, length);
            talk.lab.inject(0, jumbo, false)?;
            talk.lab.run(300)?;
            assert_eq!(talk.offer(1)?.len(), 1, "length {length}");
            talk.lab.run(1000)?;
        }
        Ok(())
    });
}

#[test]
fn an_abort_in_any_cycle_agrees_with_the_ruling() {
    run("an_abort_in_any_cycle_agrees_with_the_ruling", |trial| {
        let mut outcomes = Vec::new();
        for cycles in 0..24 {
            let mut talk = Talk::open(trial)?;
            talk.feed(payload(11, 64))?;
            talk.lab.run(cycles)?;
            talk.ask("link_abort")?;
            let acknowledged = talk.hear()?.contains(&(Opcode::Ack, 0, 11));
            let expected = Vec::from_iter(acknowledged.then(|| payload(11, 64).payload));
            assert_eq!(delivered(&mut talk), expected, "after {cycles} cycles");
            outcomes.push(acknowledged);
        }
        assert!(outcomes.is_sorted() && outcomes.first() != outcomes.last());
        Ok(())
    });
}
