//! Each counter counts what its description says, and nothing else does.

use std::collections::BTreeSet;

use ttpgen_spec::registers::COUNTERS;

use super::talk::{PEER, Talk};
use crate::support::Opcode::*;
use crate::support::{Pace, Peer, Result, TICK, Trial};

at_both_widths!(every_counter_counts);

/// Stands for a count that depends on timing.
const SOME: u32 = u32::MAX;
/// These move with almost any frame, and are checked only where a step names them.
const BUSY: [&str; 4] = ["rx_frames", "tx_frames", "stall_mac", "stall_reader"];
/// Enough frames, each four bytes shorter than its answer, to fill the queue of answers.
const FLOOD: u32 = 4000;

struct Audit {
    talk: Talk,
    checked: BTreeSet<&'static str>,
}

impl Audit {
    fn read(&mut self) -> Result<Vec<u32>> {
        COUNTERS
            .iter()
            .map(|counter| self.talk.get(counter.name))
            .collect()
    }

    /// Checks that `step` adds `gains` to these counters, and nothing to the others.
    fn expect<T>(
        &mut self,
        gains: &[(&'static str, u32)],
        step: impl FnOnce(&mut Talk) -> Result<T>,
    ) -> Result<()> {
        let before = self.read()?;
        step(&mut self.talk)?;
        self.talk.hear()?;
        for ((counter, old), new) in COUNTERS.iter().zip(before).zip(self.read()?) {
            let holds = match gains.iter().find(|gain| gain.0 == counter.name) {
                Some(&(_, SOME)) => new > old,
                Some(&(_, gain)) => new - old == gain,
                None => new == old || BUSY.contains(&counter.name),
            };
            assert!(
                holds,
                "{} gained {} in the step for {gains:?}",
                counter.name,
                new - old
            );
        }
        self.checked.extend(gains.iter().map(|gain| gain.0));
        Ok(())
    }
}

fn every_counter_counts(trial: &mut Trial) -> Result<()> {
    let mut audit = Audit {
        talk: Talk::new(trial)?,
        // The test below has that one.
        checked: BTreeSet::from(["rx_overrun"]),
    };
    for part in [receiving, sending, dropping, running_out] {
        audit.talk.reset()?;
        part(&mut audit)?;
    }
    let missed: Vec<_> = COUNTERS
        .iter()
        .map(|counter| counter.name)
        .filter(|name| !audit.checked.contains(name))
        .collect();
    assert!(missed.is_empty(), "no step for {missed:?}");
    Ok(())
}

fn receiving(audit: &mut Audit) -> Result<()> {
    audit.expect(
        &[("rx_no_link", 1), ("rx_frames", 1), ("tx_frames", 1)],
        |talk| talk.say(Payload, 11, 0),
    )?;
    audit.expect(
        &[("rx_ignored", 1), ("rx_frames", 1), ("tx_frames", 0)],
        |talk| talk.say(Ack, 0, 0),
    )?;
    audit.expect(&[("links_opened", 1)], |talk| talk.say(Open, 10, 20))?;
    audit.expect(&[("rx_payloads", 1), ("stall_reader", 0)], |talk| {
        talk.say(Payload, 11, 0)
    })?;
    audit.expect(&[("rx_duplicates", 1)], |talk| talk.say(Payload, 11, 0))?;
    audit.expect(&[("rx_out_of_order", 1)], |talk| talk.say(Payload, 13, 0))?;
    audit.talk.fill_receive_buffer()?;
    audit.expect(&[("rx_no_room", 1), ("stall_reader", SOME)], |talk| {
        talk.say(Payload, 12, 0)
    })?;
    audit.talk.set_reader(Pace::Always);
    audit.expect(&[("links_closed", 1)], |talk| talk.say(Close, 12, 20))
}

fn sending(audit: &mut Audit) -> Result<()> {
    audit.talk.say(Open, 10, 20)?;
    audit.expect(&[("tx_payloads", 3), ("tx_frames", 3)], |talk| {
        talk.offer(3)
    })?;
    audit.expect(&[("tx_timeouts", 1), ("tx_replays", 3)], Talk::timeout)?;
    audit.expect(&[("tx_nacked", 1), ("tx_replays", 2)], |talk| {
        talk.say(Nack, 0, 22)
    })?;
    audit.expect(&[("tx_throttled", 1)], |talk| talk.say(NackFull, 0, 0))?;
    audit.expect(&[("tx_malformed", 1)], |talk| {
        talk.send(PEER, []);
        Ok(())
    })?;
    audit.expect(&[("links_reset", 1), ("tx_unknown", 2)], |talk| {
        talk.ask("link_abort")
    })?;
    audit.talk.offer(3)?;
    audit.expect(&[("links_given_up", 1), ("tx_unknown", 3)], |talk| {
        talk.briefly("give_up", 1)
    })
}

fn dropping(audit: &mut Audit) -> Result<()> {
    let stray = audit.talk.frame(Payload, 11, 0).to_bytes();
    let resized = |size| [&stray[..], &[0; 2000]].concat()[..size].to_vec();
    let frames = [
        ("rx_bad_fcs", stray.clone()),
        ("rx_foreign", vec![0xff; 64]),
        ("rx_malformed", resized(20)),
        ("rx_oversize", resized(2000)),
    ];
    for (counter, bytes) in frames {
        audit.expect(&[(counter, 1), ("rx_frames", 0)], |talk| {
            talk.lab.inject(0, bytes, counter == "rx_bad_fcs")
        })?;
    }
    audit.talk.lab.nodes[0].set_mac_down(true);
    audit.expect(
        &[("tx_mac_down", 1), ("rx_no_link", 1), ("tx_frames", 0)],
        |talk| talk.say(Payload, 11, 0),
    )?;
    audit.talk.lab.nodes[0].set_mac_down(false);

    let short = PEER.frame(Ack).lives(1, 1).to_bytes()[..60].to_vec();
    let flood = [
        ("tx_control_dropped", SOME),
        ("stall_mac", SOME),
        ("rx_no_link", FLOOD),
    ];
    audit.expect(&flood, |talk| {
        for _ in 0..FLOOD {
            talk.lab.inject(0, short.clone(), false)?;
        }
        talk.lab.run(14 * u64::from(FLOOD))
    })?;

    audit.talk.lab.set_all("max_frame_age", 1000)?;
    audit.talk.reset()?;
    audit.expect(&[("rx_after_reset", 1), ("rx_frames", 0)], |talk| {
        talk.say(Open, 10, 20)
    })?;
    audit.talk.lab.set_all("max_frame_age", 1)
}

fn running_out(audit: &mut Audit) -> Result<()> {
    audit.talk.lab.nodes[0].event_pace = Pace::Never;
    let churn = [
        ("events_dropped", SOME),
        ("links_opened", 200),
        ("links_closed", 200),
    ];
    audit.expect(&churn, |talk| {
        for opcode in [Open, Close].repeat(200) {
            talk.feed(PEER.frame(opcode))?;
            talk.lab.run(4 * TICK)?;
        }
        Ok(())
    })?;

    audit.talk.say(Open, 10, 20)?;
    audit.expect(
        &[("stall_replay_buffer", SOME), ("tx_payloads", SOME)],
        |talk| {
            talk.offer(100)?;
            talk.lab.run(100 * TICK)
        },
    )?;
    audit.talk.say(Ack, 0, 60)?;
    audit.talk.frames_during(100)?;
    audit.talk.say(Close, 0, 0)?;

    audit.talk.reset()?;
    audit.talk.fill_link_table()?;
    audit.expect(&[("rx_table_full", 1)], |talk| talk.say(Open, 10, 20))?;
    audit.expect(&[("stall_link_table", SOME)], |talk| {
        talk.send(Peer { node: 9, vc: 0 }, [1]);
        Ok(())
    })?;
    // The packet must keep asking for an entry while it waits.
    audit.expect(
        &[("links_evicted", 1), ("stall_link_table", SOME)],
        Talk::timeout,
    )
}

/// It takes a replay buffer of many cells, and so a build of its own, to hold the link table up.
mod frames_that_overrun_are_counted_and_dropped_whole {
    use super::*;

    #[test]
    fn w64() {
        Trial::run(module_path!(), "10g", overrun);
    }

    fn overrun(trial: &mut Trial) -> Result<()> {
        (trial.config.max_payload, trial.config.replay_buffer) = (64, 128 * 1024);
        let mut talk = Talk::open(trial)?;
        (0..2000).for_each(|_| talk.send(PEER, [1]));
        assert_eq!(talk.frames_during(1600)?.len(), 2000);

        // While all those cells are freed, another link's events pile up behind them.
        let other = Peer { node: 9, vc: 0 };
        let mut frames = vec![talk.frame(Ack, 0, 2020)];
        frames.extend(
            [Open, Close]
                .repeat(60)
                .into_iter()
                .map(|opcode| other.frame(opcode)),
        );
        frames.extend((11..111).map(|id| talk.frame(Payload, id, 0)));
        frames.extend((11..111).map(|id| talk.frame(Payload, id, 0)));
        let (count, before) = (frames.len() as u32, talk.get("rx_frames")?);
        frames.into_iter().try_for_each(|frame| talk.feed(frame))?;
        talk.frames_during(400)?;

        let overruns = talk.get("rx_overrun")?;
        assert!(overruns > 0);
        assert_eq!(talk.get("rx_frames")? - before + overruns, count);
        assert_eq!(talk.taken(), Vec::from_iter(11..111));
        assert!(talk.lab.nodes[0].tx_idle(0));
        Ok(())
    }
}
