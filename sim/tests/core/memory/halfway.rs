//! Transfers that meet trouble when some of their packets have left.

use super::prelude::*;

with_the_engine!(
    a_target_that_closes_and_resets_cannot_answer_for_what_it_lost,
    a_write_that_fails_here_ends_only_after_what_it_has_sent,
);

const LENGTH: u32 = 40_000;

fn a_target_that_closes_and_resets_cannot_answer_for_what_it_lost(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    bed.memory(1).ram.stopped = true;
    bed.send(0, Command::write(at(1, 0), LOCAL, LENGTH));
    bed.run_until("the first packet", PATIENCE, |it| {
        !it.nodes[0].tx_idle(REQUESTS)
    })?;
    bed.memory(0).ram.stopped = true;
    bed.run(1_500)?;
    assert!(bed.nodes[0].tx_idle(REQUESTS));

    bed.nodes[1].post("link_close", link(0, REQUESTS))?;
    bed.run(1_000)?;
    bed.nodes[1].reset();
    bed.wake()?;
    (0..2).for_each(|core| bed.memory(core).ram.stopped = false);
    bed.settle()?;
    assert_eq!(bed.statuses(0), [Status::Unknown]);
    Ok(())
}

fn a_write_that_fails_here_ends_only_after_what_it_has_sent(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let bytes = bed.fill(0, LOCAL, 2_000);
    for faulty in [2_000, 2_999] {
        bed.memory(1).ram.bytes.write(BASE, &[0; 2_000]);
        bed.memory(0).ram.faulty.clear();
        bed.memory(0)
            .ram
            .faulty
            .push(LOCAL + faulty..LOCAL + faulty + 1);
        bed.memory(1).ram.stopped = true;
        bed.send(0, Command::write(at(1, 0), LOCAL, 3_000));
        bed.run(3_000)?;
        assert_eq!(bed.statuses(0), []);
        bed.memory(1).ram.stopped = false;
        bed.settle()?;
        assert_eq!(bed.statuses(0), [Status::LocalFault]);
        bed.expect_bytes(1, BASE, &bytes[..900])?;
    }
    Ok(())
}
