//! Traffic recorded from Tesla's Linux module, with the engine in the place of the end that is opened.

use std::fs;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use ttpgen_host::{Link, Settings, VCS};
use ttpgen_sim::harness::read_capture;

use crate::support::*;

const B: u32 = 0x0a0b0c;

#[test]
fn every_capture_delivers_what_the_module_delivered() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data");
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let notes: Vec<_> = files
        .filter(|path| path.extension() == Some("json".as_ref()))
        .filter(|path| !path.ends_with("16-ipv4-udp.json"))
        .collect();
    assert_eq!(notes.len(), 18);
    for path in notes {
        println!("{}", path.display());
        play(
            &path.with_extension("pcap"),
            &serde_json::from_slice(&fs::read(&path).unwrap()).unwrap(),
        );
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// What a peer needs to hear of a frame.
fn gist(frame: &Frame) -> Option<(Opcode, u8, u32, &[u8])> {
    let id = match frame.opcode {
        Opcode::OpenAck | Opcode::Ack => frame.rx_id,
        Opcode::Payload => frame.tx_id,
        Opcode::CloseAck | Opcode::NackNoLink => 0,
        _ => return None,
    };
    Some((frame.opcode, frame.vc, id, &frame.payload))
}

fn play(pcap: &Path, notes: &Value) {
    let mut frames = Vec::new();
    read_capture(pcap, |captured| {
        frames.push((
            Frame::parse(captured.bytes).unwrap(),
            captured.bytes.to_vec(),
        ));
        Ok(())
    })
    .unwrap();
    let (peer, own) = (frames[0].0.source_node(), frames[0].0.destination_node());
    let mut host = Alone::new(own, Settings::default());
    let (mut said, mut sent, mut delivered) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (frame, bytes)) in frames.iter().enumerate() {
        if frames
            .get(index + 1)
            .is_some_and(|(next, _)| next.opcode == Opcode::NackNoLink)
        {
            // The module had restarted here, or had never been opened.
            host = Alone::new(own, Settings::default());
        }
        if frame.source_node() == peer && notes["frames"][index]["fate"] != "dropped" {
            said.extend(host.answers(bytes));
        } else if frame.source_node() == own
            && frame.opcode == Opcode::Payload
            && !sent.contains(&frame)
        {
            host.engine
                .send(
                    Link {
                        node: peer,
                        vc: frame.vc,
                    },
                    &frame.payload,
                )
                .unwrap();
            said.extend(host.after(Duration::ZERO));
            sent.push(frame);
        }
        for (pieces, events) in (0..VCS).map(|vc| host.read(vc)) {
            assert!(events.iter().all(|event| event.unknown == 0));
            assert!(pieces.iter().all(|piece| !piece.more));
            delivered.extend(pieces.iter().map(|it| (it.link.vc.into(), hex(&it.data))));
        }
    }

    let inward = &notes["delivered"][if own == B { "A_to_B" } else { "B_to_A" }];
    let payload = |it: &Value| {
        (
            it["vc"].as_u64().unwrap(),
            it["hex"].as_str().unwrap().to_owned(),
        )
    };
    let expected: Vec<_> = inward.as_array().unwrap().iter().map(payload).collect();
    assert_eq!(delivered, expected);
    for (frame, _) in frames
        .iter()
        .filter(|(frame, _)| frame.source_node() == own)
    {
        let is_said = gist(frame).is_none() || said.iter().any(|ours| gist(ours) == gist(frame));
        assert!(is_said, "the engine sent nothing like {frame}");
    }
    assert!(
        said.iter()
            .all(|frame| frame.extension.is_none() && frame.destination_node() == peer)
    );
}
