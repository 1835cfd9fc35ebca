//! LLR's 22 counters, against a count of what was on the cable.

use std::collections::BTreeMap;

use ttpgen_spec::registers::LAYER_COUNTERS;

use super::*;

at_both_widths!(the_counters_agree_with_the_cable);
crate::wide::when_wide!(with_link_layer: the_counters_agree_with_the_cable);

/// Far from any number in use.
const IMPOSSIBLE: u32 = 0x6_0000;

#[derive(Default)]
struct Tally {
    counts: BTreeMap<String, u32>,
    last_sent: Option<u32>,
    last_received: Option<u32>,
    expected: u32,
    awaits_replay: bool,
}

fn name(message: Message) -> &'static str {
    match message {
        Message::Ack => "ack_ctl_os",
        Message::Nack => "nack_ctl_os",
        Message::Init => "init_ctl_os",
        Message::InitEcho => "init_echo_ctl_os",
    }
}

fn goes_back(last: &mut Option<u32>, number: u32) -> bool {
    last.replace(number)
        .is_some_and(|last| !precedes(last, number))
}

impl Tally {
    fn add(&mut self, counter: &str) {
        *self.counts.entry(format!("llr_{counter}")).or_default() += 1;
    }

    fn send(&mut self, tag: Tagged) {
        if let Some(message) = tag.message() {
            self.add(&format!("tx_{}", name(message)));
        }
        if let Some(number) = tag.sequence() {
            self.add(if tag.has(framed::POISONED) {
                "tx_poisoned"
            } else {
                "tx_ok"
            });
            if goes_back(&mut self.last_sent, number) {
                self.add("tx_replay");
            }
        }
    }

    fn receive(&mut self, tag: Tagged, bad: bool) {
        if let Some(message) = tag.message().filter(|_| !bad) {
            self.add(&format!("rx_{}", name(message)));
            if tag.get(framed::MESSAGE_SEQUENCE) == IMPOSSIBLE {
                self.add("rx_ack_nack_seq_error");
            }
        }
        let Some(number) = tag.sequence() else { return };
        let (any, expected) = match (bad, tag.has(framed::POISONED)) {
            (true, _) => ("rx_bad", "rx_expected_seq_bad"),
            (_, true) => ("rx_poisoned", "rx_expected_seq_poisoned"),
            _ => ("rx_ok", "rx_expected_seq_good"),
        };
        self.add(any);
        let is_awaited = self.awaits_replay && number == self.expected;
        if !bad && (goes_back(&mut self.last_received, number) || is_awaited) {
            self.add("rx_replay");
        }
        if number == self.expected {
            self.add(expected);
            self.awaits_replay = bad;
            self.expected += u32::from(!bad);
        } else if precedes(number, self.expected) {
            self.add("rx_duplicate_seq");
        } else {
            self.add("rx_missing_seq");
            self.awaits_replay = true;
        }
    }
}

fn tally(seen: &[Seen], core: usize) -> BTreeMap<String, u32> {
    let mut tally = Tally::default();
    for seen in seen {
        let copies = match seen.verdict {
            _ if seen.from == core => {
                tally.send(seen.tag());
                0
            }
            Verdict::Drop => 0,
            Verdict::Repeat(_) => 2,
            _ => 1,
        };
        (0..copies)
            .for_each(|_| tally.receive(seen.tag_on_arrival(), seen.verdict == Verdict::Spoil));
    }
    tally.counts
}

/// The transport poisons nothing, and nothing is discarded here; the tests of flushes count that.
fn the_counters_agree_with_the_cable(trial: &mut Trial) -> Result<()> {
    let mut cable = Cable::in_reset(trial, true)?;
    let mut rng = trial.rng.fork();
    cable.rule(move |_, bytes| {
        let tag = Tagged::new(bytes).expect("the frame has a tag");
        match rng.u8(..100) {
            _ if tag.sequence().is_none() => {}
            0 | 1 => return Verdict::Spoil,
            2 => return Verdict::Drop,
            3 => return Verdict::Repeat(0),
            4 if payload(bytes).is_some() => framed::POISONED.write(bytes, 1),
            5 if tag.message() == Some(Message::Ack) => {
                framed::MESSAGE_SEQUENCE.write(bytes, IMPOSSIBLE.into());
            }
            _ => {}
        }
        Verdict::Pass
    });
    cable.set("layer_enable", LLR)?;
    cable.lab.wake()?;
    cable.exchange(trial, 0, 1, 200);
    cable.finish_unbroken()?;

    let names = LAYER_COUNTERS[..22].iter().map(|counter| counter.name);
    for core in 0..2 {
        // A hello may pass while the counters are read.
        let found = loop {
            let frames = cable.count(|_| true);
            cable.run_replay_timeouts(3)?;
            let read = |name: &str| Ok((name.to_owned(), cable.read(core, name)?));
            let mut found: BTreeMap<_, _> = names.clone().map(read).collect::<Result<_>>()?;
            found.retain(|_, count| *count > 0);
            cable.run(100)?;
            if cable.count(|_| true) == frames {
                break found;
            }
        };
        assert_eq!(found, tally(&cable.seen.borrow(), core));
        let unused: Vec<_> = names
            .clone()
            .filter(|&name| !found.contains_key(name))
            .collect();
        assert_eq!(unused, ["llr_tx_discard", "llr_tx_poisoned"]);
    }
    Ok(())
}
