//! Frames that the core must drop: each is counted once, and changes nothing else.

use ttpgen_spec::header::{self, Field};

use super::talk::Talk;
use crate::support::*;

at_both_widths!(
    bad_frames_change_nothing,
    every_unknown_opcode_is_malformed,
    a_runt_is_malformed_even_as_the_first_frame,
    bad_opens_take_no_entry,
    short_and_long_padding_is_accepted,
    good_frames_survive_a_stream_of_junk
);
crate::wide::when_wide!(
    bad_frames_change_nothing,
    short_and_long_padding_is_accepted,
    good_frames_survive_a_stream_of_junk
);

struct Damage {
    name: String,
    bytes: Vec<u8>,
    bad_fcs: bool,
    counter: &'static str,
}

/// Every way to spoil `frame`.
fn damages(frame: &Frame) -> Vec<Damage> {
    let good = frame.to_bytes();
    let mut all = Vec::new();
    let mut add = |counter, name: String, bytes| {
        all.push(Damage {
            name,
            bytes,
            bad_fcs: counter == "rx_bad_fcs",
            counter,
        })
    };
    let with = |bytes: &[u8], field: Field, value| {
        let mut bytes = bytes.to_vec();
        field.write(&mut bytes, value);
        bytes
    };
    let resized = |size| {
        let mut bytes = good.clone();
        bytes.resize(size, 0);
        bytes
    };
    let empty = header::EMPTY_LENGTH;
    let fields: [(_, _, &[u64]); 7] = [
        (
            "rx_foreign",
            header::DESTINATION,
            &[
                0,
                u64::MAX,
                frame.destination ^ 2,
                frame.destination ^ 1 << 23,
                frame.destination ^ 1 << 40,
            ],
        ),
        (
            "rx_foreign",
            header::SOURCE,
            &[frame.source ^ 1 << 24, frame.source ^ 1 << 47],
        ),
        (
            "rx_foreign",
            header::ETHER_TYPE,
            &[0, 0x0800, 0x8100, 0xc69a, 0xffff],
        ),
        ("rx_foreign", header::GATEWAY, &[0x80, 0xff]),
        (
            "rx_malformed",
            header::OPCODE,
            &[
                11,
                0x10 | frame.opcode as u64,
                0x20 | frame.opcode as u64,
                0xff,
            ],
        ),
        ("rx_malformed", header::VC, &[3, 4, 0x80, 0xff]),
        (
            "rx_malformed",
            header::LENGTH,
            &[0, empty - 1, empty + 5, empty + 1024],
        ),
    ];
    for (counter, field, values) in fields {
        for &value in values {
            add(
                counter,
                format!("{} {value:#x}", field.name),
                with(&good, field, value),
            );
        }
    }
    if frame.opcode == Opcode::Payload {
        add(
            "rx_malformed",
            "no payload".into(),
            with(&good, header::LENGTH, empty),
        );
        add("rx_malformed", "a byte short".into(), resized(63));
    }
    for size in [1, 8, 14, 48, 56, 57, 59] {
        add("rx_malformed", format!("{size} bytes"), resized(size));
    }
    for size in [1537, 2048 + 64, 4096 + 64, 9000] {
        add("rx_oversize", format!("{size} bytes"), resized(size));
    }
    for length in [empty + 1025, empty + 2048 + 4, 0xffff] {
        add(
            "rx_oversize",
            format!("length {length}"),
            with(&resized(1100), header::LENGTH, length),
        );
    }
    for size in [1, 64, 1600] {
        add(
            "rx_bad_fcs",
            format!("a bad FCS after {size} bytes"),
            resized(size),
        );
    }
    all
}

/// Sends every spoiled form of `frame`.
fn bombard(talk: &mut Talk, frame: &Frame) -> Result<()> {
    let entry = talk.entry()?;
    let mut counts: std::collections::BTreeMap<_, _> = talk.lab.counters(0)?.into_iter().collect();
    for Damage {
        name,
        bytes,
        bad_fcs,
        counter,
    } in damages(frame)
    {
        let cycles = bytes.len() as u64 / 4 + 100;
        talk.lab.inject(0, bytes, bad_fcs)?;
        talk.lab.run(cycles)?;
        let count = counts.entry(counter).or_default();
        *count += 1;
        assert_eq!(
            talk.get(counter)?,
            *count,
            "{counter} after {:?} with {name}",
            frame.opcode
        );
        assert_eq!(talk.frames_during(0)?, [], "{:?} with {name}", frame.opcode);
    }
    assert_eq!(counts, talk.lab.counters(0)?.into_iter().collect());
    assert_eq!((talk.entry()?, talk.events()), (entry, vec![]));
    assert!((0..3).all(|vc| talk.delivered(vc).is_empty()));
    Ok(())
}

fn bad_frames_change_nothing(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(2)?;
    // Each of these would act on the link if it were whole.
    for (opcode, tx_id, rx_id) in [
        (Opcode::Payload, 11, 0),
        (Opcode::Ack, 0, 21),
        (Opcode::Close, 0, 0),
    ] {
        let frame = talk.frame(opcode, tx_id, rx_id);
        bombard(&mut talk, &frame)?;
    }
    assert_eq!(talk.say(Opcode::Payload, 11, 0)?, [(Opcode::Ack, 0, 11)]);
    assert_eq!(talk.taken(), [11]);
    Ok(())
}

fn bad_opens_take_no_entry(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    let open = talk.frame(Opcode::Open, 10, 20);
    bombard(&mut talk, &open)?;
    assert_eq!(
        talk.fill_link_table()?,
        Talk::new(trial)?.fill_link_table()?
    );
    Ok(())
}

fn short_and_long_padding_is_accepted(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    for (id, size) in (11..).zip([61, 62, 63, 65, 128, 1535, 1536]) {
        let mut bytes = talk
            .frame(Opcode::Payload, id, 0)
            .payload([id as u8])
            .to_bytes();
        bytes.resize(size, 0xff);
        talk.lab.inject(0, bytes, false)?;
        assert_eq!(talk.hear()?, [(Opcode::Ack, 0, id)], "{size} bytes");
        assert_eq!(talk.delivered(0)[0].data, [id as u8]);
    }
    let mut close = talk.frame(Opcode::Close, 18, 20).to_bytes();
    close.truncate(header::HEADER_BYTES);
    talk.lab.inject(0, close, false)?;
    assert_eq!(talk.hear()?, [(Opcode::CloseAck, 0, 18)]);
    Ok(())
}

/// Back to back, so that what a bad frame leaves behind in the pipeline meets a good one.
fn good_frames_survive_a_stream_of_junk(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    let mut sent = Vec::new();
    for id in 11..311 {
        let frame = talk.frame(Opcode::Payload, id, 0);
        let mut junk = damages(&frame.clone().payload([0xee; 4]));
        let Damage { bytes, bad_fcs, .. } = junk.swap_remove(trial.rng.usize(..junk.len()));
        let length = trial.rng.usize(1..200);
        sent.push(trial.bytes(length));
        talk.lab.inject(0, bytes, bad_fcs)?;
        talk.feed(frame.payload(sent[sent.len() - 1].clone()))?;
        if id % 10 == 0 {
            talk.lab
                .run_until("the frames", 20_000, |lab| lab.wire.is_idle())?;
        }
    }
    talk.hear()?;
    let delivered: Vec<_> = talk
        .delivered(0)
        .into_iter()
        .map(|packet| packet.data)
        .collect();
    ensure!(
        delivered == sent,
        "{} of {} packets arrived",
        delivered.len(),
        sent.len()
    );
    Ok(())
}

fn every_unknown_opcode_is_malformed(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    for code in 11..64 {
        let mut bytes = talk.frame(Opcode::Payload, 11, 20).to_bytes();
        ttpgen_spec::header::OPCODE.write(&mut bytes, code);
        talk.lab.inject(0, bytes, false)?;
    }
    talk.lab.run(1_000)?;
    assert_eq!((talk.hear()?, talk.get("rx_malformed")?), (vec![], 64 - 11));
    Ok(())
}

fn a_runt_is_malformed_even_as_the_first_frame(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    let open = talk.frame(Opcode::Open, 10, 20).to_bytes();
    for length in 1..60 {
        // What a whole frame leaves in the core must not complete the runt.
        talk.say(Opcode::Open, 10, 20)?;
        talk.reset()?;
        talk.lab.inject(0, open[..length].to_vec(), false)?;
        assert_eq!(
            (talk.hear()?, talk.get("rx_frames")?),
            (vec![], 0),
            "{length} bytes"
        );
    }
    Ok(())
}
