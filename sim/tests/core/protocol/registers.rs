//! Each register's reset value and access, and what the timer settings do.

use ttpgen_spec::registers::{self, Access, Register};

use super::entry::Entry;
use super::talk::{PEER, Talk};
use crate::support::*;

at_both_widths!(
    registers_reset_to_their_stated_values,
    only_settings_keep_what_is_written,
    other_addresses_hold_nothing,
    status_shows_silence_cable_and_events,
    link_registers_show_an_entry,
    commands_for_no_link_do_nothing,
    first_timeout_becomes_the_next_power_of_two,
    the_payload_after_a_timeout_gets_twice_the_time,
    timeouts_double_up_to_their_ceiling,
    a_fast_peer_gets_the_shortest_timeout,
);

fn fresh(trial: &mut Trial) -> Result<Lab> {
    let setup = trial.setup(1);
    Lab::untouched(trial, &setup)
}

fn read_all(lab: &mut Lab) -> Result<Vec<(&'static str, u32)>> {
    registers::all()
        .map(|register| Ok((register.name, lab.read_at(0, register.address)?)))
        .collect()
}

fn registers_reset_to_their_stated_values(trial: &mut Trial) -> Result<()> {
    let stated: Vec<_> = registers::all()
        .map(|register| (register.name, (register.reset)(&trial.config)))
        .collect();
    let mut lab = fresh(trial)?;
    assert_eq!(read_all(&mut lab)?, stated);

    let mut talk = Talk::open(trial)?;
    talk.offer(2)?;
    talk.entry()?;
    talk.set("start_id", 77)?;
    talk.lab.nodes[0].reset();
    let kept = [
        "tick_cycles",
        "max_frame_age",
        "min_timeout",
        "max_timeout",
        "status",
    ];
    for (read, stated) in read_all(&mut talk.lab)?.into_iter().zip(stated) {
        assert!(read == stated || kept.contains(&read.0), "{read:?}");
    }
    Ok(())
}

fn only_settings_keep_what_is_written(trial: &mut Trial) -> Result<()> {
    let mut lab = fresh(trial)?;
    let before = read_all(&mut lab)?;
    for register in registers::all() {
        let Register {
            name,
            address,
            bits,
            access,
            ..
        } = register;
        let reset = (register.reset)(&trial.config);
        // High values, so that the core stays silent after its reset throughout.
        for value in [u32::MAX, 0xaaaa_aaaa, 0x5555_5555, reset] {
            lab.write_at(0, address, value)?;
            let due = if access == Access::ReadWrite {
                value & u32::MAX >> (32 - bits)
            } else {
                reset
            };
            assert_eq!(lab.read_at(0, address)?, due, "{name} after {value:#x}");
        }
    }
    assert_eq!(read_all(&mut lab)?, before);
    Ok(())
}

/// Each address that differs from a register's in one bit.
fn other_addresses_hold_nothing(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    let entry = talk.entry()?;
    let before = read_all(&mut talk.lab)?;
    let near =
        registers::all().flat_map(|register| (2..16).map(move |bit| register.address ^ 1 << bit));
    let listed = registers::of(&trial.config);
    for address in near.filter(|&address| listed.iter().all(|register| register.address != address))
    {
        talk.lab.write_at(0, address, PEER.node)?;
        assert_eq!(talk.lab.read_at(0, address)?, 0, "{address:#x}");
    }
    assert_eq!(read_all(&mut talk.lab)?, before);
    assert_eq!(talk.entry()?, entry);
    Ok(())
}

fn status_shows_silence_cable_and_events(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    assert_eq!(talk.get("status")?, 0);
    talk.lab.nodes[0].event_pace = Pace::Never;
    talk.say(Opcode::Open, 10, 20)?;
    assert_eq!(
        (talk.get("status")?, talk.lab.nodes[0].irq()),
        (0b100, true)
    );
    talk.lab.nodes[0].event_pace = Pace::Always;
    talk.lab.nodes[0].set_mac_down(true);
    talk.hear()?;
    assert_eq!(
        (talk.get("status")?, talk.lab.nodes[0].irq()),
        (0b010, false)
    );
    Ok(())
}

fn link_registers_show_an_entry(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    talk.peer = Peer {
        node: 0xab_cdef,
        vc: 2,
    };
    talk.set("first_timeout", 100)?;
    talk.say(Opcode::Open, 0x1234_5678, 0x8765_4321)?;
    talk.offer(2)?;
    talk.say(Opcode::NackFull, 0, 0)?;
    talk.offer(1)?;
    talk.timeout()?;
    talk.close()?;
    // Open, the peer full, a close asked for, and a timeout of 2^7 that has doubled once.
    let status = 3 | 1 << 4 | 1 << 6 | 7 << 8 | 1 << 16;
    let entry = Entry {
        status,
        tx_id: 0x8765_4321,
        rx_id: 0x1234_5678,
        payloads: 2 << 16 | 3,
    };
    assert_eq!(talk.entry()?, Some(entry));
    Ok(())
}

fn commands_for_no_link_do_nothing(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    let entry = talk.entry()?;
    for key in [PEER.node + 1, 1 << 24 | PEER.node, 3 << 24 | PEER.node] {
        talk.set("link_close", key)?;
        talk.set("link_abort", key)?;
    }
    assert_eq!(
        (talk.answers()?, talk.events(), talk.entry()?),
        (vec![], vec![], entry)
    );
    Ok(())
}

/// The ticks between the core's next frames.
fn gaps(script: &mut Script, count: usize) -> Result<Vec<u64>> {
    let mut times = Vec::new();
    for _ in 0..=count {
        script
            .next_frame(GIVE_UP)?
            .context("the core fell silent")?;
        times.push(script.lab.cycle());
    }
    Ok(times
        .windows(2)
        .map(|pair| (pair[1] - pair[0]) / TICK)
        .collect())
}

#[track_caller]
fn assert_gaps(gaps: &[u64], due: &[u64]) {
    // The timer scan takes four ticks to come round.
    let near = |(gap, due): (&u64, &u64)| (due - 1..=due + 5).contains(gap);
    assert!(
        gaps.iter().zip(due).all(near),
        "{gaps:?} instead of {due:?}"
    );
}

fn timeouts_double_up_to_their_ceiling(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    script.lab.write(0, "first_timeout", 50)?;
    script.lab.write(0, "max_timeout", 300)?;
    script.send(PEER, [1]);
    assert_gaps(&gaps(&mut script, 5)?, &[64, 128, 256, 300, 300]);
    Ok(())
}

fn a_fast_peer_gets_the_shortest_timeout(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    script.lab.write(0, "first_timeout", 200)?;
    script.lab.write(0, "min_timeout", 45)?;
    script.send(PEER, [1]);
    let open = script.expect(Opcode::Open)?;
    script.feed(PEER.frame(Opcode::OpenAck).tx(5).rx(open.tx_id))?;
    assert_gaps(&gaps(&mut script, 1)?, &[45]);
    Ok(())
}

fn first_timeout_becomes_the_next_power_of_two(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::new(trial)?;
    for (ticks, level) in
        (1..19).flat_map(|level| [((1 << level) - 1, level), (1 << level, level + 1)])
    {
        talk.reset()?;
        talk.set("first_timeout", ticks)?;
        talk.offer(1)?;
        let entry = talk.entry()?.context("there is no entry")?;
        assert_eq!(entry.status >> 8 & 0x1f, level, "for {ticks} ticks");
    }
    Ok(())
}

fn the_payload_after_a_timeout_gets_twice_the_time(trial: &mut Trial) -> Result<()> {
    let mut talk = Talk::open(trial)?;
    talk.offer(1)?;
    talk.timeout()?;
    for (id, doublings) in [(21, 1), (22, 0)] {
        talk.say(Opcode::Ack, 0, id)?;
        talk.offer(1)?;
        assert_eq!(talk.entry()?.map(Entry::doublings), Some(doublings));
    }
    Ok(())
}
