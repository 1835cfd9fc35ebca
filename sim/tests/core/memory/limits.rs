//! The sizes and addresses that a command may have, and the commands that are never sent.

use super::prelude::*;
use super::protection::{commands, try_command};

with_the_engine!(
    a_command_may_have_2_gib_and_no_more,
    a_command_that_breaks_a_rule_sends_nothing,
    the_ends_of_the_address_space_are_reachable,
);

fn a_command_may_have_2_gib_and_no_more(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let most = MAX_TRANSFER_BYTES as u32;
    bed.write(1, "region_rights", ALL_RIGHTS - RIGHT_MESSAGE)?;
    for (command, _) in commands(at(1, 0), most)
        .into_iter()
        .filter(|(it, _)| it.length == most)
    {
        let start = bed.cycle();
        try_command(&mut bed, command, false)?;
        assert!(
            bed.cycle() - start < 30_000,
            "{command:x?} took {} cycles",
            bed.cycle() - start
        );
        for length in [most + 1, most + 4, u32::MAX] {
            bed.complete(0, Command { length, ..command }, Status::Invalid)?;
        }
    }

    // With a region of just that size, it starts.
    for (size, is_inside) in [
        (MAX_TRANSFER_BYTES - PAGE_BYTES, false),
        (MAX_TRANSFER_BYTES, true),
    ] {
        bed.write_all(1, &Region { size, ..region(1) }.writes(0))?;
        let bytes = bed.fill(0, LOCAL, 8_000);
        bed.send(0, Command::write(at(1, 0), LOCAL, most));
        bed.run(if is_inside { 5_000 } else { 30_000 })?;
        assert_eq!(bed.memory(0).is_idle(), !is_inside);
        bed.expect_bytes(1, BASE, &if is_inside { bytes } else { vec![0; 8_000] })?;
    }
    Ok(())
}

fn a_command_that_breaks_a_rule_sends_nothing(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let (to, end) = (at(1, 0), 1 << ADDRESS_BITS);
    let atomic = |offset, length| Command::atomic(at(1, offset), Atomic::Add, length, 1, 0);
    let reduce =
        |on, offset, length| Command::reduce(at(1, offset), Reduction::Sum, on, LOCAL, length);
    let mut invalid = vec![
        Command::message(to, LOCAL, 0),
        Command::message(to, end - 7, 8),
    ];
    invalid.extend([7, 8, 0x80, 0xFF].map(|operation| Command {
        operation,
        ..atomic(0, 8)
    }));
    invalid.extend([0, 1, 2, 5, 12, 16, 0x1_0008].map(|length| atomic(0, length)));
    invalid.extend([
        atomic(4, 8),
        atomic(2, 4),
        atomic(1, 4),
        atomic(end - BASE, 8),
    ]);
    invalid.extend([10, 15, 16, 0x80].map(|detail| Command {
        detail,
        ..atomic(0, 8)
    }));
    invalid.extend([3, 7, 11, 12, 16, 0x80].map(|detail| Command {
        detail,
        ..reduce(Element::Int32, 0, 8)
    }));
    for &element in Element::ALL {
        let half = element_bytes(element) as u32 / 2;
        invalid.extend([
            reduce(element, half.into(), 8),
            reduce(element, 0, 8 + half),
        ]);
    }
    for (command, _) in &commands(to, 8)[..4] {
        for address in [end - 6, end, 1 << 63 | BASE, u64::MAX - 1] {
            invalid.push(Command {
                remote: Remote { address, ..to },
                ..*command
            });
            invalid.push(Command {
                local: address,
                ..*command
            });
        }
    }
    for command in invalid {
        bed.complete(0, command, Status::Invalid)?;
    }
    // Nor does one that has nothing to move, whatever else it says.
    let nowhere = Remote {
        node: 9,
        ..Remote::default()
    };
    let fence = Command {
        detail: 0xFF,
        length: u32::MAX,
        local: u64::MAX,
        remote: at(1, end),
        ..Command::fence()
    };
    for command in [
        Command::write(nowhere, 0, 0),
        Command::read(nowhere, 0, 0),
        fence,
    ] {
        bed.complete(0, command, Status::Done)?;
    }
    assert_eq!((bed.wire.counts().sent, bed.touches(0)), (0, 0));
    Ok(())
}

fn the_ends_of_the_address_space_are_reachable(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let end = 1 << ADDRESS_BITS;
    bed.write_all(
        1,
        &Region {
            base: 0,
            size: end,
            ..region(1)
        }
        .writes(0),
    )?;
    for (here, there) in [(0, end - 1_500), (end - 1_500, 0)] {
        let (bytes, to) = (
            bed.fill(0, here, 1_500),
            Remote {
                address: there,
                ..at(1, 0)
            },
        );
        bed.complete(0, Command::write(to, here, 1_500), Status::Done)?;
        bed.expect_bytes(1, there, &bytes)?;
        let bytes = bed.fill(1, there, 1_500);
        bed.complete(0, Command::read(to, here, 1_500), Status::Done)?;
        bed.expect_bytes(0, here, &bytes)?;

        let (base, remote) = (
            here / PAGE_BYTES * PAGE_BYTES,
            there / PAGE_BYTES * PAGE_BYTES,
        );
        bed.write_all(
            0,
            &Window {
                base,
                size: PAGE_BYTES,
                remote,
                ..window(1)
            }
            .writes(0),
        )?;
        let answer = bed.load(0, base + there % PAGE_BYTES, 100, Response::Okay)?;
        assert_eq!(answer.data, bytes[..100]);
    }
    Ok(())
}
