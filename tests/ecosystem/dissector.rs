//! The dissector in tshark. `tests/host/memory/board.rs` has it read memory records.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::common::Scratch;

#[test]
fn it_reads_the_captures_of_teslas_module() {
    let (scratch, mut captures) = (Scratch::new(), 0);
    scratch.succeed("generate -o core");
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("sim/tests/data");
    for path in fs::read_dir(data).unwrap().map(|it| it.unwrap().path()) {
        if path.extension().is_none_or(|it| it != "json") {
            continue;
        }
        let notes: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        fs::copy(path.with_extension("pcap"), scratch.path("wire.pcap")).unwrap();
        let rows = scratch.dissect(
            "ttpoe",
            "ttpoe.opcode ttpoe.vc ttpoe.tx_id ttpoe.rx_id ttpoe.payload _ws.col.Info ttpoe.flags",
        );
        let frames = notes["frames"].as_array().unwrap();
        assert_eq!(rows.len(), frames.len(), "{path:?}");
        for (row, frame) in rows.iter().zip(frames) {
            let noted = ["opcode", "vc", "txid", "rxid"].map(|key| frame[key].to_string());
            assert_eq!(row[..4], noted, "{path:?}: {frame}");
            assert_eq!(row[4].len() / 2, frame["payload_len"], "{path:?}: {frame}");
            assert_eq!(row[5].split(' ').next().unwrap(), frame["opcode_name"]);
            assert_eq!(row[6], "", "junk is no extension");
        }
        captures += 1;
    }
    assert_eq!(captures, 19);
}

/// Moves a file, and wants the payloads that tshark finds to make it up again.
fn transferred(settings: &str) -> Scratch {
    let (scratch, text) = (Scratch::new(), "Some text to send.\n".repeat(999));
    scratch.write("in", &text);
    scratch.succeed(&format!("generate {settings} -o core"));
    scratch.succeed(&format!(
        "sim transfer in -o out --pcap wire.pcap {settings}"
    ));
    let payloads = scratch.dissect(
        "ttpoe.payload && ttpoe.marked == 1 && ttpoe.flags.acks == 1",
        "ttpoe.payload",
    );
    let hexadecimal = String::from_iter(text.bytes().map(|byte| format!("{byte:02x}")));
    assert!(payloads.concat().concat() == hexadecimal);
    let opens = scratch.dissect(
        "ttpoe.opcode == \"OPEN\" && ttpoe.features.lazy_acks == 1",
        "ttpoe.receiver_life",
    );
    assert_eq!(opens, [["0"]]);
    scratch
}

#[test]
fn it_reads_our_extensions_on_ethernet_and_on_udp() {
    transferred("");
    transferred("--set network.encapsulation=udp --set congestion.window=adaptive");
}

#[test]
fn it_reads_the_link_layer() {
    let scratch = transferred("--set link.llr=true --set link.cbfc=true");
    let numbers = scratch
        .dissect("ttpoe.payload", "ttplink.sequence")
        .concat();
    let numbers = Vec::from_iter(numbers.iter().map(|it| it.parse::<u32>().unwrap()));
    assert!(
        numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]),
        "{numbers:?}"
    );
    let hellos = scratch.dissect(
        "ttplink.control == 1",
        "ttplink.llr ttplink.cbfc ttplink.credit_shift ttplink.limit",
    );
    assert_eq!(hellos[0], ["1", "1", "5", "440"]);
    assert_eq!(
        scratch
            .dissect("ttplink.message == \"INIT_ECHO\"", "eth.src")
            .len(),
        2
    );
}

#[test]
fn it_reads_the_compact_header() {
    let scratch = transferred("--set fabric.header=compact");
    let rows = scratch.dissect(
        "ttpoe.payload && ttpoe.steering.steered == 1",
        "ttpoe.source ttpoe.destination ttpoe.payload_bytes",
    );
    assert_eq!(rows[0], ["1", "2", "1024"]);
}

#[test]
fn a_snap_length_is_no_fault() {
    let scratch = transferred("");
    let payloads = scratch.dissect("ttpoe.payload", "frame.number");
    scratch.run("mv wire.pcap whole.pcap");
    scratch.run("editcap -s 128 whole.pcap wire.pcap");
    assert!(!payloads.is_empty());
    assert_eq!(scratch.dissect("ttpoe.payload", "frame.number"), payloads);
    assert!(scratch.dissect("ttpoe.short", "frame.number").is_empty());
}

#[test]
fn a_frame_that_is_cut_short_is_flagged_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.succeed("generate --set memory.enabled=true -o core");
    let (mut rng, mut frames) = (fastrand::Rng::with_seed(1), 0);
    // A pcap's header, for Ethernet.
    let mut capture = [0xa1b2_c3d4_u32, 0x4_0002, 0, 0, 0xffff, 1]
        .map(u32::to_le_bytes)
        .concat();
    for ether_type in [0x9ac6_u16, 0x88b5, 0x88b6] {
        for size in (15..200).chain(15..200) {
            let mut frame = Vec::from_iter((0..size).map(|_| rng.u8(..) >> rng.u32(..8)));
            frame[12..14].copy_from_slice(&ether_type.to_be_bytes());
            if size > 60 && rng.bool() {
                // A payload on VC 0, whose junk is taken for records.
                frame[40..44].copy_from_slice(&[0, size as u8 - 34, 6, 0]);
            }
            capture.extend([0, 0, size, size].map(u32::to_le_bytes).concat());
            capture.extend(frame);
            frames += 1;
        }
    }
    scratch.write("wire.pcap", capture);
    assert!(scratch.dissect("ttpoe || ttplink", "frame.number").len() > frames * 9 / 10);
    for flag in ["ttpoe.short", "ttplink.short", "ttpmem.short"] {
        assert!(!scratch.dissect(flag, "frame.number").is_empty(), "{flag}");
    }
}
