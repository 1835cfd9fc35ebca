//! Loads and stores: every shape of burst, and the windows.

use super::prelude::*;

with_the_engine!(
    every_size_at_every_alignment,
    wrapping_and_fixed_bursts,
    the_longest_bursts_with_any_strobes,
    data_may_come_long_before_or_after_its_address,
    a_burst_that_is_illegal_or_unmapped_sends_nothing,
    the_first_window_that_has_an_address_counts,
    as_many_as_promised_are_under_way,
);

/// Stores each burst with this share of strobes, and then loads it.
fn store_and_load(audit: &mut Audit, bursts: &[Burst], share: f32) -> Result<()> {
    bursts
        .iter()
        .for_each(|&burst| audit.store(0, burst, share));
    audit.settle()?;
    bursts.iter().for_each(|&burst| audit.load(0, burst));
    audit.finish()
}

/// Makes bursts with IDs and places of their own, `skew` bytes into a block of 512.
fn spread(shapes: impl IntoIterator<Item = (BurstKind, u8, u8, u64)>) -> Vec<Burst> {
    let burst = |(number, (kind, size, len, skew)): (u64, _)| Burst {
        id: (number * 37) as u8,
        address: seen(1, 512 * number + skew),
        len,
        size,
        kind,
    };
    (0..).zip(shapes).map(burst).collect()
}

fn every_size_at_every_alignment(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let (width, mut shapes) = (audit.bed.width as u64, vec![]);
    for (size, skew) in
        (0..=width.ilog2() as u8).flat_map(|size| (0..width).map(move |it| (size, it)))
    {
        shapes.extend([0, 1, 2, 8].map(|len| (BurstKind::Incr, size, len, skew)));
    }
    for share in [1.0, 0.5] {
        store_and_load(&mut audit, &spread(shapes.clone()), share)?;
    }
    audit.finish_done()
}

fn wrapping_and_fixed_bursts(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let (width, mut shapes) = (audit.bed.width as u64, vec![]);
    for size in 0..=width.ilog2() as u8 {
        for len in [1, 3, 7, 15] {
            let block = trial.rng.u64(..2) * (u64::from(len) + 1);
            shapes.extend((0..=len).map(|first| {
                (
                    BurstKind::Wrap,
                    size,
                    len,
                    (block + u64::from(first)) << size,
                )
            }));
        }
        shapes.extend((0..width).map(|skew| {
            (
                BurstKind::Fixed,
                size,
                [0, 1, 4, 15][trial.rng.usize(..4)],
                skew,
            )
        }));
    }
    for share in [1.0, 0.5] {
        store_and_load(&mut audit, &spread(shapes.clone()), share)?;
    }
    audit.finish_done()
}

fn the_longest_bursts_with_any_strobes(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let width = audit.bed.width;
    let most = (256 * width).min(PAGE_BYTES as usize);
    let bursts = [
        Burst::covering(seen(1, PAGE_BYTES - most as u64), most, width),
        Burst::covering(seen(1, PAGE_BYTES + 3), most - 3, width),
        Burst::covering(seen(1, 3 * PAGE_BYTES - 256), 256, 1),
        Burst::covering(seen(1, SIZE - 1024), 1024, 4),
    ];
    for share in [1.0, 0.99, 0.02] {
        store_and_load(&mut audit, &bursts, share)?;
    }
    let writes = audit.bed.memory(1).ram.writes;
    store_and_load(&mut audit, &bursts, 0.0)?;
    assert_eq!(
        audit.bed.memory(1).ram.writes,
        writes,
        "bursts without strobes wrote"
    );
    audit.finish_done()
}

fn data_may_come_long_before_or_after_its_address(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let bursts = spread((0..8).map(|len| (BurstKind::Incr, 3, len, 0)));
    let always = Paces::default();
    for paces in [
        Paces {
            aw: Pace::Never,
            ..always
        },
        Paces {
            w: Pace::Never,
            ..always
        },
    ] {
        audit.bed.memory(0).manager.paces = paces;
        bursts.iter().for_each(|&burst| audit.store(0, burst, 1.0));
        // Nothing else waits for the missing half.
        audit.load(0, Burst::covering(seen(1, 0x8000), 8, 8));
        audit.command(0, Command::write(at(1, 0x9000), LOCAL, 8));
        audit.run(2_000)?;
        assert_eq!(audit.under_way(0), [0, bursts.len(), 0]);
        audit.bed.unpace(0);
        audit.finish_done()?;
    }
    Ok(())
}

fn a_burst_that_is_illegal_or_unmapped_sends_nothing(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    audit.bed.memory(0).manager.breaks_rules = true;
    let widest = audit.bed.width.ilog2() as u8;
    let mut bursts = spread([
        (BurstKind::Reserved, 3, 1, 0),
        (BurstKind::Incr, widest + 1, 1, 0),
        (BurstKind::Incr, 7, 255, 0),
        (BurstKind::Fixed, 3, 16, 0),
        (BurstKind::Wrap, 3, 0, 0),
        (BurstKind::Wrap, 3, 2, 0),
        (BurstKind::Wrap, 3, 31, 0),
        (BurstKind::Wrap, 3, 3, 4),
    ]);
    bursts.extend([1, 8].map(|beat| Burst::covering(seen(1, PAGE_BYTES - 8), 9, beat)));
    let Window { base, size, .. } = window(1);
    let beside = [0, base - 8, base + size, (1 << ADDRESS_BITS) - 8];
    let aliases = (22..ADDRESS_BITS).map(|bit| seen(1, 0x8000) ^ 1 << bit);
    bursts.extend(
        beside
            .into_iter()
            .chain(aliases)
            .map(|address| Burst::covering(address, 8, 4)),
    );
    store_and_load(&mut audit, &bursts, 1.0)?;
    assert!(audit.tally.keys().eq(&[Status::Invalid, Status::Unmapped]));
    assert_eq!(audit.bed.wire.counts().sent, 0);

    // Their answers keep their places among those of good bursts.
    let good = spread((0..bursts.len()).map(|_| (BurstKind::Incr, 3, 2, 0)));
    let mixed = Vec::from_iter(good.into_iter().zip(bursts).flat_map(<[_; 2]>::from));
    store_and_load(&mut audit, &mixed, 1.0)
}

fn the_first_window_that_has_an_address_counts(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let page = |base, offset| Window {
        base: seen(1, base),
        size: PAGE_BYTES,
        remote: BASE + offset,
        ..window(1)
    };
    bed.write_all(0, &page(0x1000, 0x7000).writes(0))?;
    bed.write_all(0, &page(0x2000, 0x8000).writes(3))?;
    for (offset, reached) in [
        (0xFF8, 0xFF8),
        (0x1000, 0x7000),
        (0x1FF8, 0x7FF8),
        (0x2000, 0x2000),
    ] {
        let bytes = trial.bytes(8);
        bed.store(0, seen(1, offset), &bytes, Response::Okay)?;
        bed.expect_bytes(1, BASE + reached, &bytes)?;
        assert_eq!(bed.load(0, seen(1, offset), 8, Response::Okay)?.data, bytes);
    }
    bed.write(0, "window_select", 1)?;
    bed.write(0, "window_open", 0)?;
    bed.load(0, seen(1, 0), 8, Response::DecErr)?;
    let bytes = bed.fill(1, BASE + 0x8000, 8);
    assert_eq!(bed.load(0, seen(1, 0x2000), 8, Response::Okay)?.data, bytes);
    Ok(())
}

/// The answers are not taken, so every burst stays under way.
fn as_many_as_promised_are_under_way(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit::new(trial, 2)?;
    let (promised, width) = (trial.config.memory_outstanding, audit.bed.width);
    let room = 12 * 1024;
    for (is_load, length, count) in [
        (false, 8, promised),
        (true, 8, promised),
        (true, 256, room / 256),
    ] {
        let before = audit.bed.touches(1);
        let manager = &mut audit.bed.memory(0).manager;
        (manager.paces.b, manager.paces.r) = (Pace::Never, Pace::Never);
        for number in 0..count as u64 + 40 {
            let burst = Burst::covering(seen(1, 256 * number), length, length.min(width));
            match is_load {
                true => audit.load(0, burst),
                false => audit.store(0, burst, 1.0),
            }
        }
        audit.run(6_000)?;
        let served = (audit.bed.touches(1) - before) as usize;
        assert!(
            (count - 2..count + 8).contains(&served),
            "{served} bursts of {length} bytes were served, not {count}"
        );
        audit.bed.unpace(0);
        audit.finish_done()?;
    }
    Ok(())
}
