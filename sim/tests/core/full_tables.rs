//! Cores that want more links than their tables hold, all at once.

use ttpgen_spec::config::Config;

use crate::corners::smallest;
use crate::support::*;

/// No core has this node or a later one.
const NOBODY: usize = 100;
/// Well short of `give_up`.
const SOON: u64 = GIVE_UP * TICK / 4;

at_both_widths!(
    openers_leave_an_entry_for_the_peers,
    a_withheld_entry_blocks_no_other_vc,
    a_busy_link_does_not_stand_in_for_the_last_entry,
);

fn on_smallest(name: &str, test: impl FnOnce(&mut Trial) -> Result<()>) {
    Trial::run_as(format!("full_tables::{name}"), smallest(), test);
}

/// Core 0 opens links on VC 0 that nobody answers, until its input stalls.
fn add_openers(trial: &Trial, rig: &mut Rig) -> Result<()> {
    (0..trial.config.max_links + 4).for_each(|peer| rig.send(0, NOBODY + peer, 0, 20));
    rig.run(1_000)?;
    ensure!(rig.node(0).senders[0].waiting() > 0);
    Ok(())
}

fn is_let_in_at_once(rig: &mut Rig, peer: usize) -> Result<bool> {
    rig.send(peer, 0, 0, 20);
    rig.run(400)?;
    Ok(rig.board.delivered(peer, 0, 0) == 1)
}

fn openers_leave_an_entry_for_the_peers(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    add_openers(trial, &mut rig)?;
    let mut in_use = 0;
    for slot in 0..trial.config.max_links as u32 {
        rig.node(0).post("link_select", slot)?;
        rig.run(20)?;
        in_use += rig.read(0, "link_peer")? as usize >> 31;
    }
    // The other VCs have one each.
    assert_eq!(in_use, trial.config.max_links - trial.config.vcs);
    assert!(is_let_in_at_once(&mut rig, 1)?);
    Ok(())
}

/// The second of two links on VC 1 has a common entry, and waits for its reader.
fn a_busy_link_does_not_stand_in_for_the_last_entry(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 4)?;
    rig.node(0).readers[1].pace = Pace::Never;
    (1..3).for_each(|peer| rig.send(peer, 0, 1, 2 * trial.config.receive_buffer));
    rig.run(6_000)?;
    add_openers(trial, &mut rig)?;
    assert!(is_let_in_at_once(&mut rig, 3)?);
    Ok(())
}

/// VC 1 has only its own entry, which must be evicted although another is free.
fn a_withheld_entry_blocks_no_other_vc(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 4)?;
    add_openers(trial, &mut rig)?;
    (1..4).for_each(|peer| rig.send(0, peer, 1, 20));
    rig.run(SOON)?;
    assert!((1..4).all(|peer| rig.board.delivered(0, peer, 1) == 1));
    Ok(())
}

/// No OPENs cross at first, so each link needs a new entry in a table that is filling too.
fn shifted_all_to_all(trial: &mut Trial, cores: usize, steps: usize) -> Result<Rig> {
    let mut rig = Rig::new(trial, cores)?;
    for step in 1..=steps {
        (0..cores).for_each(|from| rig.send(from, (from + step) % cores, 0, 20));
    }
    Ok(rig)
}

#[test]
fn a_shifted_all_to_all_loses_nothing() {
    on_smallest("a_shifted_all_to_all_loses_nothing", |trial| {
        let cores = 2 * trial.config.max_links + 1;
        shifted_all_to_all(trial, cores, cores - 1)?.finish_whole()
    });
}

/// With one common entry, none can be kept for the peers.
#[test]
fn a_deadlock_ends_after_give_up() {
    let config = Config::from_settings("10g", &["max_links=4"]).unwrap();
    let name = "full_tables::a_deadlock_ends_after_give_up".to_owned();
    Trial::run_as(name, config, |trial| {
        let mut rig = shifted_all_to_all(trial, 5, 2)?;
        rig.finish()?;
        assert!((0..5).any(|core| rig.board.count(core, EventKind::GivenUp) > 0));
        let delivered = |rig: &Rig| {
            (0..5)
                .map(|from| rig.board.delivered(from, (from + 1) % 5, 0))
                .sum::<usize>()
        };
        let before = delivered(&rig);
        (0..5).for_each(|from| rig.send(from, (from + 1) % 5, 0, 20));
        rig.finish()?;
        assert_eq!(delivered(&rig), before + 5);
        Ok(())
    });
}

/// Every entry of core 0 is left in the middle of a long packet. Then one more peer sends to it.
fn with_a_latecomer(trial: &mut Trial, stall: impl Fn(&mut Rig, usize)) -> Result<(Rig, usize)> {
    let late = trial.config.max_links + 1;
    let mut rig = Rig::new(trial, late + 1)?;
    (1..late).for_each(|peer| rig.send(peer, 0, 0, 20_000));
    rig.run(300)?;
    (1..late).for_each(|peer| stall(&mut rig, peer));
    rig.run(3_000)?;
    rig.send(late, 0, 0, 20);
    rig.run(2 * GIVE_UP * TICK)?;
    assert!(rig.read(0, "rx_table_full")? > 0);
    Ok((rig, late))
}

#[test]
fn a_slow_reader_keeps_a_latecomer_waiting() {
    on_smallest("a_slow_reader_keeps_a_latecomer_waiting", |trial| {
        let stall = |rig: &mut Rig, _| rig.node(0).readers[0].pace = Pace::Never;
        let (mut rig, _) = with_a_latecomer(trial, stall)?;
        rig.node(0).readers[0].pace = Pace::Always;
        rig.finish_whole()
    });
}

/// For all that core 0 knows, the senders wait for cells that their own openers hold.
#[test]
fn halted_senders_make_a_latecomer_give_up() {
    on_smallest("halted_senders_make_a_latecomer_give_up", |trial| {
        let stall = |rig: &mut Rig, peer| rig.node(peer).senders[0].pace = Pace::Never;
        let (mut rig, late) = with_a_latecomer(trial, stall)?;
        assert_eq!(rig.board.count(late, EventKind::GivenUp), 1);
        (1..late).for_each(|peer| rig.node(peer).senders[0].pace = Pace::Always);
        assert_eq!(rig.finish()?, 1);
        Ok(())
    });
}
