//! Each kind of control message, lost and repeated.

use std::cell::Cell;
use std::rc::Rc;

use super::*;

at_both_widths!(
    each_kind_may_be_lost,
    each_kind_may_be_repeated,
    a_hello_cuts_into_no_frame
);
crate::wide::when_wide!(with_link_layer: a_hello_cuts_into_no_frame);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Hello,
    Llr(Message),
    CfUpdate,
    CcUpdate,
}

const KINDS: [Kind; 7] = [
    Kind::Hello,
    Kind::Llr(Message::Init),
    Kind::Llr(Message::InitEcho),
    Kind::Llr(Message::Ack),
    Kind::Llr(Message::Nack),
    Kind::CfUpdate,
    Kind::CcUpdate,
];

impl Kind {
    fn is_in(self, tag: Tagged) -> bool {
        match self {
            Self::Hello => tag.has(framed::CONTROL),
            Self::Llr(message) => tag.message() == Some(message),
            Self::CfUpdate => tag.has(framed::HAS_FREED),
            Self::CcUpdate => tag.consumed(0).is_some(),
        }
    }

    /// A message that rides in a tag is struck out, so that nothing else is lost with it.
    fn lose(self, bytes: &mut [u8]) -> Verdict {
        match self {
            Self::Hello | Self::CcUpdate => return Verdict::Drop,
            Self::Llr(_) => framed::MESSAGE.write(bytes, 0),
            Self::CfUpdate => framed::HAS_FREED.write(bytes, 0),
        }
        Verdict::Pass
    }
}

/// From reset on, `harm` meets the first two messages of a kind from each end, and then a `share`.
/// A few payloads are spoiled too, so that there are NACKs.
fn suffer(
    trial: &mut Trial,
    kind: Kind,
    share: f64,
    harm: fn(Kind, &mut [u8]) -> Verdict,
) -> Result<()> {
    let mut cable = Cable::in_reset(trial, true)?;
    cable.set("cbfc_cc_timer", 1_500)?;
    // The transport is to wait however long LLR's timers take.
    cable.set("first_timeout", MAX_TIMEOUT as u32)?;
    cable.set("min_timeout", MAX_TIMEOUT as u32)?;
    let (mut rng, harmed) = (trial.rng.fork(), Rc::new([Cell::new(0), Cell::new(0)]));
    let (counts, mut payloads) = (harmed.clone(), [0; 2]);
    cable.rule(move |from, bytes| {
        if payload(bytes).is_some() {
            payloads[from] += 1;
            if payloads[from] % 23 == 0 {
                return Verdict::Spoil;
            }
        }
        let is_there = Tagged::new(bytes).is_some_and(|tag| kind.is_in(tag));
        if is_there && (counts[from].get() < 2 || rng.f64() < share) {
            counts[from].update(|count| count + 1);
            return harm(kind, bytes);
        }
        Verdict::Pass
    });
    cable.lab.wake()?;
    cable.unhurry()?;
    cable.agree([BOTH; 2])?;
    cable.node(1).readers[0].pace = Pace::Random(0.2);
    cable.exchange(trial, 0, 1, 30);
    cable.finish_unaided()?;
    ensure!(
        harmed.iter().all(|count| count.get() > 0),
        "none was harmed"
    );
    cable.agree([BOTH; 2])
}

fn each_kind_may_be_lost(trial: &mut Trial) -> Result<()> {
    KINDS.into_iter().try_for_each(|kind| {
        suffer(trial, kind, 0.4, Kind::lose).with_context(|| format!("{kind:?}"))
    })
}

/// A cable keeps the order, so the copy follows at once.
fn each_kind_may_be_repeated(trial: &mut Trial) -> Result<()> {
    KINDS.into_iter().try_for_each(|kind| {
        suffer(trial, kind, 0.05, |_, _| Verdict::Repeat(0)).with_context(|| format!("{kind:?}"))
    })
}

/// Each change of terms calls for a hello, at whatever beat the stream has reached.
fn a_hello_cuts_into_no_frame(trial: &mut Trial) -> Result<()> {
    let mut cable = Cable::new(trial, BOTH)?;
    cable.unhurry()?;
    let limit = cable.plan.credit_limit as u32;
    for turn in 0..200 {
        (0..6).for_each(|_| cable.send(0, 1, 0, trial.rng.usize(1..100)));
        cable.run(trial.rng.u64(40..100))?;
        cable.node(0).post("cbfc_limit", limit - turn % 2)?;
    }
    cable.finish_unaided()?;
    assert!(cable.count(|seen| seen.from == 0 && seen.tag().has(framed::CONTROL)) >= 200);
    let is_known = |seen: &Seen| {
        let tag = seen.tag();
        tag.has(framed::CONTROL) || tag.consumed(0).is_some() || transport(&seen.sent).is_some()
    };
    assert_eq!(cable.count(|seen| !is_known(seen)), 0);
    Ok(())
}
