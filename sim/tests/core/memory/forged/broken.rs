//! Core 1 sends core 0 packets that are no whole records.

use ttpgen_spec::memory::codec::{MAX_DATA_BYTES, pack};

use super::requests::{ask, full, request, statuses};
use super::*;

with_the_engine!(
    a_bad_header_drops_the_rest_of_its_packet,
    a_packet_may_end_anywhere,
    mangled_requests_stay_inside_the_region,
);

fn a_bad_header_drops_the_rest_of_its_packet(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::among_plain(trial, 2)?;
    let good = pack(&[request(Kind::Write, 0, 8)]);
    let mut other_version = good.clone();
    other_version[8] += 1;
    let short = pack(&[Record {
        form: Form::Short,
        ..request(Kind::Write, 0, 8)
    }]);
    let long = pack(&[Record {
        last: MAX_DATA_BYTES as u16,
        ..request(Kind::Write, 0, 8)
    }]);
    let packets = [
        (0, vec![&other_version, &good]),
        (1, vec![&good, &other_version, &good]),
        (0, vec![&short, &good]),
        (1, vec![&good, &long, &good]),
    ];
    for (count, (served, parts)) in (1..).zip(packets) {
        let (writes, packet) = (
            bed.touches(0),
            parts.into_iter().flatten().copied().collect(),
        );
        assert_eq!(
            statuses(&mut bed, packet)?,
            vec![Status::Done; served],
            "packet {count}"
        );
        assert_eq!(bed.touches(0) - writes, served as u64);
        assert_eq!(bed.read(0, "mem_bad_requests")?, count);
    }
    assert_eq!(statuses(&mut bed, good)?, [Status::Done]);
    Ok(())
}

fn a_packet_may_end_anywhere(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::among_plain(trial, 2)?;
    let data = trial.bytes(34);
    let start = Form::Full.bytes() + 3;
    let packets = [3, 11].map(|offset| {
        let write = request(Kind::Write, offset as u64, 1).carrying(&data);
        (offset, pack(&[full(write)]))
    });
    let cuts = (packets.iter())
        .flat_map(|(offset, packet)| (1..=packet.len()).map(move |it| (*offset, packet, it)));
    for (offset, packet, length) in cuts {
        let mut expected = bed.fill(0, BASE, 64);
        let found = statuses(&mut bed, packet[..length].to_vec())?;
        let written = bed.memory(0).ram.bytes.read(BASE, 64);
        // Any start of what came may have been written.
        let came = length.saturating_sub(start).min(data.len());
        let count = (0..came)
            .take_while(|&at| written[offset + at] == data[at])
            .count();
        expected[offset..][..count].copy_from_slice(&data[..count]);
        same_bytes(&format!("memory after {length} bytes"), &written, &expected)?;

        let is_done = found == [Status::Done];
        match length {
            _ if length < Form::Full.bytes() => assert_eq!(found, []),
            _ if length == packet.len() => assert!(is_done),
            _ => assert!(
                found == [Status::Malformed] || (is_done && count == data.len()),
                "{length} bytes: {found:?}"
            ),
        }
        assert_eq!(
            bed.memory(0).commands.arrivals.drain(..).count(),
            usize::from(is_done)
        );
    }
    Ok(())
}

fn mangled_requests_stay_inside_the_region(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::among_plain(trial, 2)?;
    bed.write_all(
        0,
        &Region {
            size: PAGE_BYTES,
            ..region(0)
        }
        .writes(0),
    )?;
    bed.memory(0).ram.log = Some(vec![]);
    let rng = &mut trial.rng;
    for _ in 0..1_000 {
        let record = |number: usize| {
            let (offset, length) = (
                [0, PAGE_BYTES - 40, PAGE_BYTES - 8][rng.usize(..3)],
                [4, 8, 40][rng.usize(..3)],
            );
            let form = Form::ALL[rng.usize(if number == 0 { 2..4 } else { 0..4 })];
            Record {
                form,
                ..request(Kind::ALL[rng.usize(2..8)], offset, length)
            }
        };
        let packet = pack(&Vec::from_iter((0..3).map(record)));
        bed.nodes[1].senders[REQUESTS].send(1, mangle(packet, rng));
    }
    // One that is too long comes in pieces.
    let overlong = pack(&vec![request(Kind::Write, 0, 600); 4]);
    ask(&mut bed, overlong)?;
    let log = bed.memory(0).ram.log.take().unwrap();
    assert!(log.len() > 500, "only {} bursts", log.len());
    assert_eq!(
        log.iter()
            .find(|it| it.burst.address / PAGE_BYTES != BASE / PAGE_BYTES),
        None
    );

    let bytes = bed.fill(0, BASE, 8);
    assert_eq!(
        ask(&mut bed, pack(&[request(Kind::Read, 0, 8)]))?[0].data,
        bytes
    );
    assert!(bed.memory(0).ram.is_idle() && !bed.memory(0).messages.is_busy());
    Ok(())
}
