//! A core whose wire is full of junk, beside links that must not notice. `make flood` sends ten
//! million frames, or as many as `TTPGEN_FRAMES` says.

mod junk;

use crate::support::*;
use junk::Junk;

at_both_widths!(
    a_healthy_link_stays_exact_amid_junk,
    opens_evict_no_link_that_has_carried_data,
    opens_evict_from_a_full_table_only_until_they_have_an_entry,
    opens_evict_nothing_while_their_entry_changes_hands,
);
crate::wide::when_wide!(a_healthy_link_stays_exact_amid_junk);

fn a_healthy_link_stays_exact_amid_junk(trial: &mut Trial) -> Result<()> {
    withstand(trial, 10_000)
}

mod long_run {
    use ttpgen_spec::config::Config;

    use super::*;

    fn share(preset: &str, tenths: u64) {
        let (name, config) = (
            format!("flood::long_run::{}", preset.replace("10g-", "")),
            Config::preset(preset).unwrap(),
        );
        let frames = number_in("TTPGEN_FRAMES").unwrap_or(10_000_000);
        Trial::run_as(name, config, |trial| {
            withstand(trial, (frames * tenths).div_ceil(10))
        });
    }

    #[test]
    #[ignore = "make flood"]
    fn ecp5() {
        share("10g-ecp5", 6);
    }

    #[test]
    #[ignore = "make flood"]
    fn dojo() {
        share("dojo", 4);
    }
}

/// Cores with a link on every VC between core 0 and each other.
fn linked(trial: &mut Trial, cores: usize) -> Result<(Rig, Junk)> {
    let mut rig = Rig::new(trial, cores)?;
    rig.board.ignores_strangers = true;
    for peer in 1..cores {
        trial
            .config
            .user_vcs()
            .for_each(|vc| rig.send(0, peer, vc, 8));
    }
    rig.finish_unbroken()?;
    let (rng, vcs) = (trial.rng.fork(), trial.config.vcs as u8);
    Ok((rig, Junk { rng, vcs }))
}

/// Sends a packet unless one is under way.
fn keep_busy(rig: &mut Rig, from: usize, to: usize, vc: usize, length: usize) {
    if rig.node(from).tx_idle(vc) && rig.node(from).senders[vc].waiting() == 0 {
        rig.send(from, to, vc, length);
    }
}

/// Runs a few cycles, with core 0's wire kept full. Returns how many frames it has added.
fn pour(rig: &mut Rig, mut frame: impl FnMut() -> (Vec<u8>, bool)) -> Result<u64> {
    let batch = if rig.lab.wire.is_delivering(0) { 0 } else { 64 };
    for (bytes, bad) in (0..batch).map(|_| frame()) {
        rig.lab.inject(0, bytes, bad)?;
    }
    rig.lab.wire.strays.clear();
    rig.run(4)?;
    Ok(batch)
}

fn withstand(trial: &mut Trial, frames: u64) -> Result<()> {
    let (mut rig, mut junk) = linked(trial, 2)?;
    // Entries come and go many times.
    rig.lab.set_all("give_up", 4 * MAX_TIMEOUT)?;
    let mut sent = 0;
    while sent < frames {
        for (vc, from) in trial.config.user_vcs().flat_map(|vc| [(vc, 0), (vc, 1)]) {
            let longest = if trial.rng.u8(..16) == 0 { 1_500 } else { 64 };
            keep_busy(&mut rig, from, 1 - from, vc, trial.rng.usize(4..longest));
        }
        sent += pour(&mut rig, || junk.next())?;
    }
    rig.finish_unbroken()?;

    let routes = trial
        .config
        .user_vcs()
        .flat_map(|vc| [(0, 1, vc), (1, 0, vc)]);
    let delivered =
        Vec::from_iter(routes.map(|(from, to, vc)| rig.board.delivered(from, to, vc) as u64));
    ensure!(
        delivered.iter().all(|&packets| packets > frames / 1_000),
        "the link crawled: {delivered:?}"
    );
    let counters = rig.lab.counters(0)?;
    for name in [
        "rx_bad_fcs",
        "rx_foreign",
        "rx_malformed",
        "rx_oversize",
        "rx_no_link",
        "rx_ignored",
        "rx_out_of_order",
    ] {
        ensure!(counters.iter().any(|it| it.0 == name), "{name} is 0");
    }
    let (cycles, packets) = (rig.lab.cycle(), delivered.iter().sum::<u64>());
    println!("{sent} frames of junk and {packets} exact packets in {cycles} cycles: {counters:?}");
    Ok(())
}

/// Floods core 0 with OPENs, and calls `meanwhile` every few cycles.
fn flood_with_opens(
    rig: &mut Rig,
    junk: &mut Junk,
    mut meanwhile: impl FnMut(&mut Rig),
) -> Result<()> {
    let mut sent = 0;
    while sent < 8_000 {
        meanwhile(rig);
        sent += pour(rig, || (junk.open(), false))?;
    }
    ensure!(rig.read(0, "rx_table_full")? > 4_000 && rig.read(0, "links_evicted")? > 0);
    Ok(())
}

fn opens_evict_no_link_that_has_carried_data(trial: &mut Trial) -> Result<()> {
    let (mut rig, mut junk) = linked(trial, 3)?;
    // On VC 1, a reader holds up a link in each direction. The links of VC 2 are silent.
    for (from, to) in [(0, 1), (2, 0)] {
        rig.node(to).readers[1].pace = Pace::Never;
        (0..12).for_each(|_| rig.send(from, to, 1, 1024));
    }
    // On VC 0, packets go one way, with gaps of several timeouts wherever one is lost.
    rig.lab.wire.set_faults(Faults {
        loss: 0.1,
        ..Faults::default()
    });
    flood_with_opens(&mut rig, &mut junk, |rig| {
        keep_busy(rig, 0, 1, 0, 200);
        keep_busy(rig, 2, 0, 0, 200);
    })?;
    let delivered = [rig.board.delivered(0, 1, 0), rig.board.delivered(2, 0, 0)];
    (rig.lab.nodes.iter_mut()).for_each(|node| node.readers[1].pace = Pace::Always);
    rig.finish_unbroken()?;
    ensure!(
        delivered.iter().all(|&packets| packets > 20),
        "the links crawled: {delivered:?}"
    );
    Ok(())
}

/// A newcomer cannot be told from a flood until it has had its chance.
fn opens_evict_from_a_full_table_only_until_they_have_an_entry(trial: &mut Trial) -> Result<()> {
    let (mut rig, mut junk) = linked(trial, 6)?;
    // With the link to a node that does not answer, the table is full.
    assert_eq!(5 * trial.config.vcs + 1, trial.config.max_links);
    rig.lab.set_all("give_up", 4 * GIVE_UP)?;
    rig.send(0, 9, 2, 8);
    rig.run(2_000)?;
    junk.vcs = 1;
    flood_with_opens(&mut rig, &mut junk, |_| {})?;
    // The answer to the first CLOSE is late, behind the flood, so a second goes out.
    assert!((1..=2).contains(&rig.board.count(0, EventKind::Closed)));
    Ok(())
}

/// It is the first of the set, so a survey may find it free, and end when it is taken again.
fn opens_evict_nothing_while_their_entry_changes_hands(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 7)?;
    rig.board.ignores_strangers = true;
    (0..trial.config.max_links).for_each(|link| rig.send(0, 1 + link / 3, link % 3, 8));
    rig.finish_unbroken()?;
    rig.abort(0, 1, 0)?;
    rig.run(2 * MAX_TIMEOUT * TICK)?;
    rig.node(0).post("max_timeout", 16)?;
    rig.node(0).post("give_up", 32)?;
    for stranger in 0x100..0x1100 {
        let open = Frame::new(Opcode::Open, stranger, 1, 0).tx(5);
        rig.lab.inject(0, open.to_bytes(), false)?;
        rig.run(trial.rng.u64(12..40))?;
    }
    assert!(rig.read(0, "links_evicted")? > 50);
    assert_eq!(rig.board.count(0, EventKind::Closed), 0);
    Ok(())
}
