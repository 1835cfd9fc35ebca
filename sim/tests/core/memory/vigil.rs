//! Links that await a response stay alive.

use super::failures::{await_responses, expect_ends, works_again};
use super::prelude::*;

with_the_engine!(
    links_that_await_are_probed_and_not_closed_as_idle,
    a_link_that_awaits_is_not_evicted,
);

fn ended_links(bed: &Bed, vc: usize) -> usize {
    let events = bed.nodes[0].events.iter();
    events
        .filter(|it| (it.node, usize::from(it.vc)) == (2, vc) && it.kind != EventKind::Up)
        .count()
}

/// Scripted peers open far more links with a core than its table holds, and let it close them.
fn crowd(bed: &mut Bed, core: usize) -> Result<()> {
    let node = core as u32 + 1;
    for stranger in 100..160 {
        let open = Frame::new(Opcode::Open, stranger, node, stranger as u8 % 3)
            .tx(1)
            .rx(1);
        bed.inject(core, open.to_bytes(), false)?;
        bed.run(20 * TICK)?;
        while let Some(bytes) = bed.wire.strays.pop_front() {
            if let Some(close) = Frame::parse(&bytes).filter(|it| it.opcode == Opcode::Close) {
                let answer = Frame::new(Opcode::CloseAck, close.destination_node(), node, close.vc);
                bed.inject(core, answer.rx(close.tx_id).to_bytes(), false)?;
            }
        }
    }
    ensure!(
        bed.read(core, "links_evicted")? >= 6,
        "core {core} evicted too few links"
    );
    Ok(())
}

fn links_that_await_are_probed_and_not_closed_as_idle(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    let frames = bed.record();
    await_responses(&mut bed)?;
    frames.clear();
    bed.run(4 * MAX_TIMEOUT * TICK)?;
    for vc in [REQUESTS, RESPONSES] {
        let is_probe = |frame: &&Frame| (frame.opcode, frame.rx_id) == (Opcode::OpenAck, 0);
        assert!(
            frames.of(1, vc).iter().filter(is_probe).count() >= 3,
            "on VC {vc}"
        );
    }
    bed.write(0, "idle_close", 40)?;
    bed.run(2 * MAX_TIMEOUT * TICK)?;
    assert_eq!(ended_links(&bed, REQUESTS), 0);

    // The target awaits nothing, so it may close both. That is no death.
    bed.write(1, "idle_close", 40)?;
    bed.run(2 * MAX_TIMEOUT * TICK)?;
    bed.memory(1).ram.stopped = false;
    expect_ends(&mut bed, Status::Done, 0..4_000)?;

    bed.write(1, "idle_close", 0)?;
    works_again(&mut bed)?;
    let before = ended_links(&bed, REQUESTS);
    bed.run(2 * MAX_TIMEOUT * TICK)?;
    assert_eq!(ended_links(&bed, REQUESTS), before + 1);
    Ok(())
}

fn a_link_that_awaits_is_not_evicted(trial: &mut Trial) -> Result<()> {
    let mut bed = Bed::new(trial, 2)?;
    for core in 0..2 {
        await_responses(&mut bed)?;
        crowd(&mut bed, core)?;
        assert!(core == 1 || ended_links(&bed, REQUESTS) == 0);
        bed.memory(1).ram.stopped = false;
        expect_ends(&mut bed, Status::Done, 0..4_000)
            .with_context(|| format!("with a crowd at core {core}"))?;
    }
    Ok(())
}
