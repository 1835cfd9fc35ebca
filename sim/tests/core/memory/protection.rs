//! Regions, rights and keys.

use super::prelude::*;

with_the_engine!(
    nothing_is_reachable_after_reset,
    each_operation_needs_its_rights,
    every_bit_of_key_and_address_counts,
    a_transfer_that_leaves_its_region_touches_nothing,
    tenants_have_only_their_own_regions,
);

/// Each operation that a target serves, with the rights that it needs.
pub fn commands(to: Remote, length: u32) -> [(Command, u32); 7] {
    [
        (Command::read(to, LOCAL, length), RIGHT_READ),
        (Command::write(to, LOCAL, length), RIGHT_WRITE),
        (
            Command::reduce(to, Reduction::Max, Element::Bf16, LOCAL, length),
            RIGHT_ATOMIC,
        ),
        (
            Command::write_immediate(to, LOCAL, length, 1),
            RIGHT_WRITE | RIGHT_MESSAGE,
        ),
        (Command::atomic(to, Atomic::Swap, 4, 1, 0), RIGHT_ATOMIC),
        (Command::write_immediate(to, LOCAL, 0, 1), RIGHT_MESSAGE),
        (Command::message(to, LOCAL, length), RIGHT_MESSAGE),
    ]
}

/// Core 0's command is done, or else refused without a trace at either end.
pub fn try_command(bed: &mut Bed, command: Command, is_allowed: bool) -> Result<()> {
    let traces = |bed: &mut Bed| {
        let mail = bed.memory(1).commands.arrivals.len() + bed.memory(1).messages.packets.len();
        (bed.touches(1), mail, bed.memory(0).ram.writes)
    };
    let before = traces(bed);
    bed.complete(
        0,
        command,
        if is_allowed {
            Status::Done
        } else {
            Status::Refused
        },
    )?;
    bed.run(20)?;
    ensure!(
        is_allowed || traces(bed) == before,
        "{command:x?} left a trace"
    );
    Ok(())
}

/// Core 0 tries every operation on the start of core 1's region, and has just these rights.
fn try_all(bed: &mut Bed, rights: u32) -> Result<()> {
    for (command, needed) in commands(at(1, 0), 24) {
        try_command(bed, command, rights & needed == needed)?;
    }
    let response = |right: u32| {
        if rights & right == 0 {
            Response::DecErr
        } else {
            Response::Okay
        }
    };
    let before = bed.touches(1);
    bed.load(0, seen(1, 0), 8, response(RIGHT_READ))?;
    bed.store(0, seen(1, 0), &[1; 8], response(RIGHT_WRITE))?;
    let allowed = (rights & (RIGHT_READ | RIGHT_WRITE)).count_ones();
    assert_eq!(bed.touches(1) - before, u64::from(allowed));
    Ok(())
}

fn nothing_is_reachable_after_reset(trial: &mut Trial) -> Result<()> {
    let setup = trial.setup(2);
    let lab = Lab::hurried(trial, &setup)?;
    let mut bed = Bed::around(trial, lab)?;
    for _ in 0..2 {
        bed.load(0, 0, 8, Response::DecErr)?;
        bed.store(0, seen(1, 0), &[1], Response::DecErr)?;
        let blank = Remote {
            node: 2,
            ..Remote::default()
        };
        (commands(blank, 8).iter())
            .try_for_each(|&(command, _)| try_command(&mut bed, command, false))?;
        bed.write_all(0, &window(1).writes(0))?;
        try_all(&mut bed, 0)?;
        bed.write_all(1, &region(1).writes(0))?;
        try_all(&mut bed, ALL_RIGHTS)?;
        bed.nodes.iter_mut().for_each(|node| node.reset());
        bed.wake()?;
    }
    Ok(())
}

fn each_operation_needs_its_rights(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for rights in (0..=ALL_RIGHTS).rev() {
        bed.write(1, "region_rights", rights)?;
        try_all(&mut bed, rights).with_context(|| format!("with the rights {rights:#06b}"))?;
    }
    Ok(())
}

fn every_bit_of_key_and_address_counts(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    bed.write_all(
        1,
        &Region {
            size: PAGE_BYTES,
            ..region(1)
        }
        .writes(0),
    )?;
    let good = at(1, 0);
    for bit in 0..32 {
        let wrong = Remote {
            key: good.key ^ 1 << bit,
            ..good
        };
        try_command(&mut bed, commands(wrong, 8)[bit % 7].0, false)?;
    }
    for bit in PAGE_BITS..ADDRESS_BITS {
        let wrong = Remote {
            address: good.address ^ 1 << bit,
            ..good
        };
        try_command(&mut bed, commands(wrong, 8)[bit % 5].0, false)?;
        try_command(&mut bed, Command::message(wrong, LOCAL, 8), true)?;
    }
    try_all(&mut bed, ALL_RIGHTS)
}

/// Even where the next region has the same key and rights.
fn a_transfer_that_leaves_its_region_touches_nothing(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let next = Region {
        base: BASE + SIZE,
        ..region(1)
    };
    bed.write_all(1, &next.writes(1))?;
    for length in [8, 2_500] {
        let last = SIZE - u64::from(length);
        for (offset, is_inside) in [
            (0, true),
            (2_u64.wrapping_neg(), false),
            (last, true),
            (last + 2, false),
        ] {
            for (command, _) in &commands(at(1, offset), length)[..4] {
                try_command(&mut bed, *command, is_inside)?;
            }
        }
    }
    // A Read this long is several requests.
    let length = codec::MAX_READ_BYTES as u64 + 9;
    for offset in [1_u64.wrapping_neg(), SIZE + 1 - length] {
        try_command(
            &mut bed,
            Command::read(at(1, offset), LOCAL, length as u32),
            false,
        )?;
    }
    Ok(())
}

fn tenants_have_only_their_own_regions(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let entries = [
        (0, 7, RIGHT_READ),
        (1, 8, ALL_RIGHTS),
        (1, 7, RIGHT_WRITE),
        (3, 7, RIGHT_MESSAGE),
    ];
    for (index, (page, key, rights)) in entries.into_iter().enumerate() {
        let region = Region {
            base: BASE + page * PAGE_BYTES,
            size: 2 * PAGE_BYTES,
            rights,
            key,
        };
        bed.write_all(1, &region.writes(index))?;
    }
    for (page, key) in (0..4).flat_map(|page| [(page, 7), (page, 8)]) {
        for (command, needed) in commands(
            Remote {
                key,
                ..at(1, page * PAGE_BYTES)
            },
            8,
        ) {
            let allows = |&(first, its_key, rights): &(u64, u32, u32)| {
                let has_page = needed == RIGHT_MESSAGE || (first..first + 2).contains(&page);
                has_page && its_key == key && rights & needed == needed
            };
            try_command(&mut bed, command, entries.iter().any(allows))?;
        }
    }
    Ok(())
}
