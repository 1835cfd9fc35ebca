//! Core 1 makes up responses to core 0's requests, and so may core 2.

use ttpgen_spec::memory::codec::{TAG_BITS, pack};

use super::*;

with_the_engine!(
    only_the_right_tag_node_and_incarnation_are_heeded,
    a_repeat_on_the_heels_of_a_response_changes_nothing,
    a_response_of_the_wrong_shape_is_never_a_success,
    mangled_responses_write_only_what_a_read_has_asked_for,
);

/// The 40 bytes from here on are read, into a place that is aligned otherwise.
const OFFSET: u64 = 0x108;
const LENGTH: usize = 40;
const INTO: u64 = LOCAL + 0x803;

struct Stage {
    bed: Bed,
    frames: Frames,
}

impl Stage {
    fn new(trial: &mut Trial, cores: usize) -> Result<Self> {
        let mut bed = Bed::among_plain(trial, cores)?;
        Ok(Self {
            frames: bed.record(),
            bed,
        })
    }

    /// Has core 0 make a load, a store, a Read or an Atomic, and returns the right response.
    fn start(&mut self, deed: usize) -> Result<Record> {
        let (bed, to) = (&mut self.bed, at(1, OFFSET));
        match deed {
            0 => _ = bed.memory(0).manager.read(seen(1, OFFSET), LENGTH),
            1 => _ = bed.memory(0).manager.write(seen(1, OFFSET), &[1; 8]),
            2 => bed.send(0, Command::read(to, INTO, LENGTH as u32)),
            _ => bed.send(0, Command::atomic(to, Atomic::Add, 8, 1, 0)),
        }
        bed.run_until("the request", PATIENCE, |it| {
            !it.nodes[1].readers[REQUESTS].packets.is_empty()
        })?;
        let request = collect(bed, REQUESTS)?.remove(0);
        let answer = Record {
            tag: request.tag,
            key: self.frames.life(2),
            ..Record::new(Kind::Answer, Form::Brief)
        };
        Ok(match request.kind {
            Kind::Read => Record {
                kind: Kind::Data,
                address: request.address & 0xFFFF,
                ..answer
            }
            .carrying(&bed.noise(request.length())),
            Kind::Atomic => Record {
                form: Form::Full,
                operand: bed.rng.u64(..),
                ..answer
            },
            _ => answer,
        })
    }

    fn send(&mut self, core: usize, packet: Vec<u8>) -> Result<()> {
        self.bed.nodes[core].senders[RESPONSES].send(1, packet);
        collect(&mut self.bed, REQUESTS).map(drop)
    }

    /// Ends what [`Self::start`] began, by an abort if need be. Returns what it found, if it is done.
    fn end(&mut self) -> Result<Option<Vec<u8>>> {
        if !self.bed.memory(0).is_idle() {
            self.bed.abort(0, 1, REQUESTS)?;
            self.bed.settle()?;
            self.bed.run(500)?;
        }
        let Memory {
            manager,
            commands,
            ram,
            ..
        } = self.bed.memory(0);
        let mut around = Sparse::default();
        around.write(INTO, &ram.bytes.read(INTO, LENGTH));
        assert_eq!(
            ram.bytes.first_difference(&around),
            None,
            "a byte beside the Read's was written"
        );
        if let Some(answer) = manager
            .loads
            .pop_back()
            .or_else(|| manager.stores.pop_back())
        {
            return Ok((answer.response == Response::Okay).then_some(answer.data));
        }
        let completion = commands.completions.pop_back().unwrap();
        Ok((completion.status == Status::Done).then(|| {
            match completion.operation == Operation::Read.code() {
                true => ram.bytes.read(INTO, LENGTH),
                false => completion.value.to_le_bytes().into(),
            }
        }))
    }

    fn answer_rightly(&mut self, right: &Record) -> Result<()> {
        self.send(1, pack(std::slice::from_ref(right)))?;
        self.expect(right)
    }

    fn expect(&mut self, right: &Record) -> Result<()> {
        let expected = if right.form == Form::Full {
            right.operand.to_le_bytes().into()
        } else {
            right.data.clone()
        };
        assert_eq!(self.end()?, Some(expected), "after {right:x?}");
        Ok(())
    }
}

fn only_the_right_tag_node_and_incarnation_are_heeded(trial: &mut Trial) -> Result<()> {
    let mut stage = Stage::new(trial, 3)?;
    let mut strays = 0;
    for deed in 0..4 {
        let right = stage.start(deed)?;
        let writes = stage.bed.touches(0);
        let forged = Record {
            operand: 0,
            data: vec![0xEE; right.data.len()],
            ..right.clone()
        };
        let mut wrong = Vec::from_iter((0..TAG_BITS).map(|bit| Record {
            tag: right.tag ^ 1 << bit,
            ..forged.clone()
        }));
        wrong.extend([1, 0x7000].map(|age| Record {
            key: right.key.wrapping_sub(age) & 0xFFFF,
            ..forged.clone()
        }));
        for records in wrong.chunks(8) {
            stage.send(1, pack(records))?;
        }
        stage.send(2, pack(std::slice::from_ref(&forged)))?;
        assert!(!stage.bed.memory(0).is_idle(), "deed {deed} has ended");

        // The right one counts once.
        stage.answer_rightly(&right)?;
        stage.send(1, pack(&[forged]))?;
        assert_eq!(stage.bed.touches(0) - writes, u64::from(deed == 2));
        strays += wrong.len() as u32 + 2;
        assert_eq!(
            stage.bed.read(0, "mem_stray_responses")?,
            strays,
            "after deed {deed}"
        );
    }
    Ok(())
}

fn a_repeat_on_the_heels_of_a_response_changes_nothing(trial: &mut Trial) -> Result<()> {
    let mut stage = Stage::new(trial, 2)?;
    for deed in 0..4 {
        let right = stage.start(deed)?;
        let repeat = Record {
            operand: 0,
            data: vec![0xEE; right.data.len()],
            ..right.clone()
        };
        stage.send(1, pack(&[right.clone(), repeat]))?;
        stage.expect(&right)?;
    }
    assert_eq!(stage.bed.read(0, "mem_stray_responses")?, 4);
    Ok(())
}

fn a_response_of_the_wrong_shape_is_never_a_success(trial: &mut Trial) -> Result<()> {
    type Spoil = fn(Record) -> Vec<u8>;
    let for_all: [Spoil; _] = [
        |it| {
            pack(&[Record {
                kind: Kind::Answer,
                detail: 1,
                data: vec![],
                ..it
            }])
        },
        |it| {
            pack(&[Record {
                kind: Kind::Answer,
                detail: 8,
                data: vec![],
                ..it
            }])
        },
        |it| {
            pack(&[Record {
                kind: Kind::Write,
                ..it
            }
            .carrying(&[1; LENGTH])])
        },
        |it| {
            pack(&[Record {
                kind: Kind::Notice,
                data: vec![],
                ..it
            }])
        },
        |it| {
            pack(&[Record {
                form: Form::Short,
                ..it
            }])
        },
        |it| pack(&[it])[..12].to_vec(),
    ];
    let for_reads: [Spoil; _] = [
        |it| {
            pack(&[Record {
                kind: Kind::Answer,
                data: vec![],
                ..it
            }])
        },
        |it| pack(&[it.carrying(&[1; LENGTH + 1])]),
        |it| pack(&[it.carrying(&[1; 1_000])]),
        |it| pack(&[it.carrying(&[1; LENGTH - 1])]),
        |it| {
            pack(&[Record {
                address: it.address - 8,
                ..it
            }])
        },
        |it| {
            pack(&[Record {
                address: it.address + 8,
                ..it
            }])
        },
        |it| {
            pack(&[Record {
                address: it.address + 8,
                ..it
            }
            .carrying(&[1; LENGTH - 8])])
        },
        |it| pack(&[it])[..40].to_vec(),
    ];
    let for_others: [Spoil; _] = [|it| {
        pack(&[Record {
            kind: Kind::Data,
            ..it
        }
        .carrying(&[1; 8])])
    }];
    let mut stage = Stage::new(trial, 2)?;
    for deed in 0..4 {
        let own = if deed % 2 == 0 {
            &for_reads[..]
        } else {
            &for_others
        };
        for (number, spoil) in for_all.iter().chain(own).enumerate() {
            let right = stage.start(deed)?;
            stage.send(1, spoil(right))?;
            assert_eq!(stage.end()?, None, "deed {deed} with response {number}");
        }
        let right = stage.start(deed)?;
        stage.answer_rightly(&right)?;
    }
    assert_eq!(stage.bed.read(0, "mem_bad_responses")?, 4 * 2);
    assert_eq!(stage.bed.arrivals(0)?, []);
    Ok(())
}

fn mangled_responses_write_only_what_a_read_has_asked_for(trial: &mut Trial) -> Result<()> {
    let mut stage = Stage::new(trial, 2)?;
    for deed in [0, 2, 2, 3].repeat(12) {
        let right = stage.start(deed)?;
        let piece = Record {
            more: true,
            ..right.clone()
        }
        .carrying(&right.data[..right.data.len() / 16 * 8]);
        for record in [&piece, &piece, &right, &right, &right] {
            let packet = mangle(pack(&[record.clone(), record.clone()]), &mut trial.rng);
            stage.bed.nodes[1].senders[RESPONSES].send(1, packet);
        }
        stage.send(
            1,
            pack(&[Record {
                kind: Kind::Answer,
                detail: 1,
                data: vec![],
                ..right
            }]),
        )?;
        stage.end()?;
    }
    (0..4).try_for_each(|deed| {
        stage
            .start(deed)
            .and_then(|right| stage.answer_rightly(&right))
    })
}
