//! Traffic recorded from Tesla's Linux module, with the core in the place of the end that is opened.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use ttpgen_sim::frame::mac;
use ttpgen_sim::harness::read_capture;

use crate::support::*;

at_both_widths!(every_capture_delivers_what_the_module_delivered);
crate::wide::when_wide!(every_capture_delivers_what_the_module_delivered);

const A: u32 = 0x010203;
const B: u32 = 0x0a0b0c;

#[derive(Deserialize)]
pub struct Notes {
    frames: Vec<FrameNote>,
    pub delivered: Delivered,
}

#[derive(Deserialize)]
struct FrameNote {
    fate: String,
}

#[derive(Deserialize)]
pub struct Delivered {
    #[serde(rename = "A_to_B")]
    pub a_to_b: Vec<Payload>,
    #[serde(rename = "B_to_A")]
    pub b_to_a: Vec<Payload>,
}

#[derive(Deserialize)]
pub struct Payload {
    vc: u8,
    hex: String,
}

impl Payload {
    pub fn bytes(&self) -> Vec<u8> {
        let byte = |at| u8::from_str_radix(&self.hex[at..at + 2], 16).unwrap();
        (0..self.hex.len()).step_by(2).map(byte).collect()
    }
}

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/data")
        .join(name)
}

/// Each plain-Ethernet capture, with its notes.
pub fn captures() -> Result<Vec<(PathBuf, Notes)>> {
    let mut all = Vec::new();
    for entry in fs::read_dir(data(""))? {
        let path = entry?.path();
        if path.extension() == Some("json".as_ref()) && !path.ends_with("16-ipv4-udp.json") {
            all.push((
                path.with_extension("pcap"),
                serde_json::from_slice(&fs::read(&path)?)?,
            ));
        }
    }
    all.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(all.len(), 18);
    Ok(all)
}

fn every_capture_delivers_what_the_module_delivered(trial: &mut Trial) -> Result<()> {
    captures()?.iter().try_for_each(|(pcap, notes)| {
        play(trial, pcap, notes).with_context(|| pcap.display().to_string())
    })
}

fn play(trial: &mut Trial, pcap: &Path, notes: &Notes) -> Result<()> {
    let mut frames = Vec::new();
    read_capture(pcap, |captured| {
        frames.push((
            Frame::parse(captured.bytes).context("not TTPoE")?,
            captured.bytes.to_vec(),
        ));
        Ok(())
    })?;
    let own = frames[0].0.destination_node();
    let Delivered { a_to_b, b_to_a } = &notes.delivered;
    let (peer, inward, outward) = if own == B {
        (A, a_to_b, b_to_a)
    } else {
        (B, b_to_a, a_to_b)
    };
    let mut setup = trial.setup(1);
    setup.cores[0].1 = mac(own);
    let mut script = Script::of(trial, &setup)?;

    let (mut answers, mut unsent) = (Vec::new(), outward.iter().peekable());
    for (index, ((frame, bytes), note)) in frames.iter().zip(&notes.frames).enumerate() {
        if frames
            .get(index + 1)
            .is_some_and(|(next, _)| next.opcode == Opcode::NackNoLink)
        {
            // The module had restarted here, or had never been opened.
            script.restart()?;
        }
        if frame.source_node() == peer && note.fate != "dropped" {
            script.lab.inject(0, bytes.clone(), false)?;
        } else if let Some(payload) =
            unsent.next_if(|next| frame.source_node() == own && next.bytes() == frame.payload)
        {
            script.send(
                Peer {
                    node: peer,
                    vc: payload.vc,
                },
                payload.bytes(),
            );
        }
        answers.extend(script.answers()?);
    }

    for vc in 0..3 {
        let expected: Vec<_> = inward
            .iter()
            .filter(|payload| payload.vc == vc)
            .map(|payload| (peer, payload.bytes(), false))
            .collect();
        let delivered: Vec<_> = script
            .delivered(vc)
            .into_iter()
            .map(|packet| (packet.peer, packet.data, packet.more))
            .collect();
        ensure!(
            delivered == expected,
            "VC {vc} delivered {} packets, not these {}",
            delivered.len(),
            expected.len()
        );
    }
    // The module's own frames show what its peer needs to hear.
    let gist = |frame: &Frame| match frame.opcode {
        Opcode::OpenAck | Opcode::Ack => Some((frame.opcode, frame.vc, frame.rx_id, Vec::new())),
        Opcode::Payload => Some((frame.opcode, frame.vc, frame.tx_id, frame.payload.clone())),
        Opcode::CloseAck | Opcode::NackNoLink => Some((frame.opcode, frame.vc, 0, Vec::new())),
        _ => None,
    };
    let said: Vec<_> = answers.iter().filter_map(gist).collect();
    for (frame, _) in frames
        .iter()
        .filter(|(frame, _)| frame.source_node() == own)
    {
        ensure!(
            gist(frame).is_none_or(|gist| said.contains(&gist)),
            "the core sent nothing like {frame}"
        );
    }
    ensure!(
        answers.iter().all(|frame| frame.destination == mac(peer)),
        "an answer went astray"
    );
    ensure!(
        script.lab.nodes[0].has_sent_all(),
        "a payload of the core is still outstanding"
    );
    ensure!(
        script.events().iter().all(|event| event.unknown == 0),
        "an outcome was reported unknown"
    );
    Ok(())
}
