//! The headers of a fabric's core: lanes, the steering byte and notices.

use ttpgen_sim::frame::{compact, mac};
use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{DELAYED_BIT, LANE_SHIFT, NOTICE_OPCODE, STEERED_BIT};
use ttpgen_spec::header::{self, CONGESTED_BIT, FEATURE_INCARNATIONS, FEATURE_LAZY_ACKS, Field};

use crate::support::*;

const PEER: u32 = 7;
const PEER_LIFE: u16 = 0x5a5a;
const LAZY: (Field, u64) = (header::FEATURES, FEATURE_INCARNATIONS | FEATURE_LAZY_ACKS);

#[test]
fn with_ttpoe_headers() {
    let config = Config::from_settings("10g", &["fabric.enabled=true"]).unwrap();
    Trial::run_as("lanes::with_ttpoe_headers".into(), config, all);
}

pub fn all(trial: &mut Trial) -> Result<()> {
    each_lane_is_a_link_of_its_own(trial)?;
    a_delayed_payload_is_answered_as_congested(trial)?;
    a_notice_is_no_fault_and_gets_no_answer(trial)?;
    lanes_between_cores_each_keep_their_order(trial)
}

fn on_lane(node: u32, lane: u32) -> u32 {
    lane << LANE_SHIFT | node
}

fn from_peer(opcode: Opcode, lane: u32) -> Frame {
    Frame::new(opcode, on_lane(PEER, lane), on_lane(Script::CORE, lane), 0)
}

/// Sends `frame` with some fields changed, in the core's header. Returns the answers in TTPoE's.
fn say(
    trial: &Trial,
    script: &mut Script,
    frame: Frame,
    changes: &[(Field, u64)],
) -> Result<Vec<Vec<u8>>> {
    let mut bytes = frame.to_bytes();
    for &(field, value) in changes {
        field.write(&mut bytes, value);
    }
    if trial.config.is_compact() {
        bytes = compact::shrink(&bytes);
    }
    script.lab.inject(0, bytes, false)?;
    script.lab.run(24 * TICK)?;
    let answers = script.lab.wire.strays.drain(..);
    Ok((answers.map(|bytes| compact::expand(&bytes).unwrap_or(bytes))).collect())
}

/// Opens a link, and returns its first payload.
fn open(trial: &Trial, script: &mut Script, lane: u32) -> Result<Frame> {
    let open = from_peer(Opcode::Open, lane).tx(10).rx(20);
    let answers = say(trial, script, open.lives(PEER_LIFE, 0), &[LAZY])?;
    let bytes = answers.first().context("no answer came")?;
    let answer = Frame::parse(bytes).context("the answer is malformed")?;
    let (own, peer) = (on_lane(Script::CORE, lane), on_lane(PEER, lane));
    assert_eq!(
        (answer.opcode, answer.source, answer.destination),
        (Opcode::OpenAck, mac(own), mac(peer))
    );
    assert_eq!(header::SOURCE_NODE.read(bytes), u64::from(own));
    assert_eq!(header::STEERING.read(bytes) >> STEERED_BIT, 1);
    let life = answer.extension.context("it is not marked")?.sender_life;
    let payload = from_peer(Opcode::Payload, lane).tx(11);
    Ok(payload.payload([lane as u8]).lives(PEER_LIFE, life))
}

fn each_lane_is_a_link_of_its_own(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    for lane in 0..4 {
        let payload = open(trial, &mut script, lane)?;
        if !trial.config.is_compact() {
            let astray = (header::DESTINATION, mac(on_lane(Script::CORE, lane ^ 1)));
            assert!(say(trial, &mut script, payload.clone(), &[astray])?.is_empty());
            assert_eq!(script.lab.read(0, "rx_foreign")?, lane + 1);
        }
        say(trial, &mut script, payload, &[])?;
        let got = script.delivered(0).into_iter();
        let got: Vec<_> = got.map(|packet| (packet.peer, packet.data)).collect();
        assert_eq!(got, [(on_lane(PEER, lane), vec![lane as u8])]);
    }
    Ok(())
}

fn a_delayed_payload_is_answered_as_congested(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let payload = open(trial, &mut script, 1)?;
    for (id, delayed) in (11..).zip([0, 1, 0]) {
        let steering = (header::STEERING, 1 << STEERED_BIT | delayed << DELAYED_BIT);
        let answers = say(
            trial,
            &mut script,
            payload.clone().tx(id),
            &[LAZY, steering],
        )?;
        let flags = answers.iter().map(|bytes| header::FLAGS.read(bytes));
        let congested: Vec<_> = flags.map(|flags| flags >> CONGESTED_BIT & 1).collect();
        assert_eq!(congested, [delayed]);
    }
    Ok(())
}

fn a_notice_is_no_fault_and_gets_no_answer(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let plain = from_peer(Opcode::Open, 2);
    let marked = plain.clone().lives(0, 0);
    let unsound = [plain, marked.clone().payload([1])];
    for frame in unsound.into_iter().chain([marked]) {
        let notice = [(header::OPCODE, NOTICE_OPCODE), (header::STEERING, 0x44)];
        assert!(say(trial, &mut script, frame, &notice)?.is_empty());
    }
    assert_eq!(script.lab.read(0, "rx_malformed")?, 2);
    assert_eq!(script.lab.read(0, "rx_frames")?, 1);
    Ok(())
}

fn lanes_between_cores_each_keep_their_order(trial: &mut Trial) -> Result<()> {
    let setup = trial.setup(2);
    let mut lab = Lab::for_any_core(trial, &setup)?;
    lab.wake()?;
    lab.wire.set_faults(crate::faults::HOSTILE);
    let mut sent: [Vec<Vec<u8>>; 4] = Default::default();
    for _ in 0..200 {
        let (lane, length) = (trial.rng.u32(..4), trial.rng.usize(1..=1024));
        let data = trial.bytes(length);
        lab.nodes[0].senders[0].send(on_lane(2, lane), data.clone());
        sent[lane as usize].push(data);
    }
    while lab.nodes[1].readers[0].packets.len() < 200 {
        ensure!(lab.cycle() < 2_000_000, "the packets did not all arrive");
        lab.step()?;
    }
    for (lane, sent) in (0..).zip(&sent) {
        let packets = lab.nodes[1].readers[0].packets.iter();
        let got = packets.filter(|packet| packet.peer == on_lane(1, lane));
        assert!(got.map(|packet| &packet.data).eq(sent), "lane {lane}");
    }
    Ok(())
}
