//! Core 1 makes up requests for core 0.

use ttpgen_spec::memory::codec::{MAX_READ_BYTES, pack};

use super::*;

with_the_engine!(
    bytes_written_from_the_manual_are_served,
    more_silences_success_and_a_read_comes_in_pieces,
    a_record_that_breaks_a_rule_is_answered_and_touches_nothing,
);

pub fn request(kind: Kind, offset: u64, length: usize) -> Record {
    let Remote { key, address, .. } = at(0, offset);
    let data = if kind.has_data() {
        vec![0x5A; length]
    } else {
        vec![]
    };
    Record {
        tag: 0x2345_6789,
        key,
        address,
        last: (length - 1) as u16,
        data,
        ..Record::new(kind, Form::Long)
    }
}

pub fn full(record: Record) -> Record {
    Record {
        form: Form::Full,
        ..record
    }
}

pub fn ask(bed: &mut Bed, packet: Vec<u8>) -> Result<Vec<Record>> {
    bed.nodes[1].senders[REQUESTS].send(1, packet);
    collect(bed, RESPONSES)
}

/// The statuses of the responses, which must all be Answers.
pub fn statuses(bed: &mut Bed, packet: Vec<u8>) -> Result<Vec<Status>> {
    let responses = ask(bed, packet)?;
    ensure!(
        responses.iter().all(|it| it.kind == Kind::Answer),
        "{responses:x?}"
    );
    Ok(responses
        .iter()
        .map(|it| Status::ALL[usize::from(it.detail)])
        .collect())
}

fn bytes_written_from_the_manual_are_served(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::among_plain(trial, 2)?;
    let frames = bed.record();
    let packet: [[u8; 8]; _] = [
        // A Write of 3 bytes with a header of 24, and the tag 0x41.
        [0x02, 0x81, 2, 0, 0x05, 0x00, 0xFF, 0xFF],
        [0xE1, 1, 0, 0, 0xE0, 0x5E, 0xDE, 0xC0],
        [0xA5, 0xA5, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0, 1, 2, 3],
        // A Write of 2 bytes across two words, and a Read of 4, with headers of 8.
        [0x02, 0x02, 1, 0, 0x07, 0x00, 0xFF, 0xFF],
        [0, 0, 0, 0, 0, 0, 0, 4],
        [5, 0, 0, 0, 0, 0, 0, 0],
        [0x03, 0x03, 3, 0, 0x05, 0x00, 0xFF, 0xFF],
    ];
    let responses = ask(&mut bed, packet.concat())?;
    let life = frames.life(1);
    let fields = |it: &Record| (it.kind, it.detail, it.more, it.tag, it.key, it.data.clone());
    let expected = [
        (Kind::Answer, 0, false, 0x41, life, vec![]),
        (Kind::Answer, 0, false, 0x42, life, vec![]),
        (Kind::Data, 0, false, 0x43, life, vec![1, 2, 4, 5]),
    ];
    assert_eq!(Vec::from_iter(responses.iter().map(fields)), expected);
    bed.expect_bytes(0, BASE + 4, &[0, 1, 2, 4, 5, 0])
}

fn more_silences_success_and_a_read_comes_in_pieces(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::among_plain(trial, 2)?;
    let more = |offset| Record {
        more: true,
        ..request(Kind::Write, offset, 8)
    };
    let responses = ask(
        &mut bed,
        pack(&[more(0), more(SIZE), more(8), request(Kind::Write, 16, 8)]),
    )?;
    let fields = Vec::from_iter(responses.iter().map(|it| (it.more, it.detail)));
    assert_eq!(
        fields,
        [
            (true, Status::Refused.code()),
            (false, Status::Refused.code())
        ]
    );

    // A record may cross a page, if After says so.
    let across = Record {
        after: 1,
        ..request(Kind::Write, PAGE_BYTES - 3, 900)
    };
    assert_eq!(statuses(&mut bed, pack(&[across]))?, [Status::Done]);
    bed.expect_bytes(0, BASE + PAGE_BYTES - 3, &[0x5A; 900])?;

    let bytes = bed.fill(0, BASE + 3, MAX_READ_BYTES);
    let read = Record {
        after: 16,
        ..request(Kind::Read, 3, MAX_READ_BYTES)
    };
    let (pieces, mut next) = (ask(&mut bed, pack(&[read]))?, BASE + 3);
    for (number, piece) in pieces.iter().enumerate() {
        assert_eq!(
            (piece.kind, piece.address as u16),
            (Kind::Data, next as u16)
        );
        next += piece.data.len() as u64;
        assert_eq!(piece.more, number + 1 < pieces.len());
        assert!(!piece.more || next.is_multiple_of(8));
    }
    same_bytes(
        "the pieces",
        &Vec::from_iter(pieces.into_iter().flat_map(|it| it.data)),
        &bytes,
    )
}

fn a_record_that_breaks_a_rule_is_answered_and_touches_nothing(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::among_plain(trial, 2)?;
    let atomic = |offset, length, detail| Record {
        detail,
        ..full(request(Kind::Atomic, offset, length))
    };
    let reduce = |offset, length, detail| Record {
        detail,
        ..request(Kind::Reduce, offset, length)
    };
    let malformed = [
        request(Kind::Write, PAGE_BYTES - 4, 5),
        request(Kind::Write, SIZE - 4, 5),
        request(Kind::Read, SIZE - 4, 5),
        Record {
            after: 15,
            ..request(Kind::Read, SIZE - 0xFFFF, MAX_READ_BYTES)
        },
        reduce(SIZE - 4, 8, 0),
        atomic(4, 8, 0),
        atomic(2, 4, 0),
        atomic(0, 2, 0),
        atomic(0, 16, 0),
        atomic(0, 0x108, 0),
        atomic(0, 8, 10),
        reduce(2, 4, 0),
        reduce(0, 6, 4),
        reduce(1, 2, 8),
        reduce(0, 4, 3),
        reduce(0, 4, 12),
        request(Kind::Message, 3, 8),
        request(Kind::Answer, 0, 1),
        request(Kind::Data, 0, 8),
    ];
    for record in &malformed {
        assert_eq!(
            statuses(&mut bed, pack(std::slice::from_ref(record)))?,
            [Status::Malformed],
            "{record:x?}"
        );
    }
    assert_eq!(bed.read(0, "mem_malformed")?, malformed.len() as u32);

    // Before and After may not wrap around into a region, either.
    bed.write_all(
        0,
        &Region {
            base: 0,
            size: 1 << ADDRESS_BITS,
            key: 7,
            ..region(0)
        }
        .writes(1),
    )?;
    let write = |offset| request(Kind::Write, offset, 8);
    for record in [
        Record {
            before: 1,
            ..write(0)
        },
        Record {
            after: 1,
            ..write(SIZE - 8)
        },
        Record {
            before: 1 << 23,
            ..write(SIZE / 2)
        },
        Record {
            after: 1 << 23,
            ..write(SIZE / 2)
        },
        Record {
            key: 7,
            address: 0,
            before: 1,
            ..write(0)
        },
        Record {
            key: 7,
            address: (1 << ADDRESS_BITS) - 8,
            after: 1,
            ..write(0)
        },
    ] {
        let statuses = statuses(&mut bed, pack(std::slice::from_ref(&record)))?;
        assert!(
            matches!(statuses[..], [Status::Refused | Status::Malformed]),
            "{record:x?}"
        );
    }

    // The long header gives an arrival, so it needs that right, whatever its detail says.
    bed.write_all(
        0,
        &Region {
            rights: RIGHT_WRITE,
            ..region(0)
        }
        .writes(0),
    )?;
    assert_eq!(
        statuses(&mut bed, pack(&[full(write(0))]))?,
        [Status::Refused]
    );
    assert_eq!((bed.touches(0), bed.arrivals(0)?), (0, vec![]));
    Ok(())
}
