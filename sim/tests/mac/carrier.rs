//! The `ue` carrier: what it says, and when.

use ttpgen_sim::harness::Part;
use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;

use crate::bench::{Bench, Frame};
use crate::xgmii::{LOCAL_FAULTS, SET, Seen, Word};

pub const ACK: u64 = 1;
const NACK: u64 = 2;
pub const INIT: u64 = 3;
const INIT_ECHO: u64 = 4;
const CF_UPDATE: u64 = 0x10;
const FREED_FIELDS: [&str; 4] = ["first_vc", "first", "second_vc", "second"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Said {
    /// Kind, sequence number and data.
    Message(u64, u64, u64),
    Freed([u64; 4]),
}

impl Said {
    pub fn offer(self, carrier: &Part) {
        match self {
            Self::Message(kind, seq, data) => {
                carrier.set("engines_message_kind", kind);
                carrier.set("engines_message_seq", seq);
                carrier.set("engines_message_data", data);
            }
            Self::Freed(values) => {
                carrier.set("engines_freed_valid", true);
                for (field, value) in FREED_FIELDS.iter().zip(values) {
                    carrier.set(&format!("engines_freed_{field}"), value);
                }
            }
        }
    }

    fn heard(carrier: &Part) -> impl Iterator<Item = Self> + use<> {
        let get = |name: &str| carrier.get(&format!("engines_peer_{name}"));
        let message = Self::Message(get("message_kind"), get("message_seq"), get("message_data"));
        let freed = Self::Freed(FREED_FIELDS.map(|field| get(&format!("freed_{field}"))));
        let message = (get("message_kind") != 0).then_some(message);
        message
            .into_iter()
            .chain((get("freed_valid") == 1).then_some(freed))
    }
}

pub fn hear(words: &[Word]) -> Vec<Said> {
    let (mut bench, mut heard) = (Bench::carrier(1), Vec::new());
    bench.script.extend(words);
    bench.drain_with(|carrier| heard.extend(Said::heard(carrier)));
    heard
}

/// What an idle link carries while both engines keep offering, with these flags of `News` high.
fn idle_link(kind: u64, spacing: u64, flags: &[&str]) -> Seen {
    let mut bench = Bench::carrier(2);
    Said::Message(kind, 1, 0).offer(&bench.part);
    Said::Freed([1, 2, 3, 4]).offer(&bench.part);
    bench.part.set("engines_news_spacing", spacing);
    for flag in flags {
        bench.part.set(&format!("engines_news_{flag}"), true);
    }
    bench.run(2 * spacing as usize + 200);
    Seen::of(&bench.sent)
}

#[test]
fn each_kind_of_set_keeps_its_spacing() {
    for (kind, spacing, flags, code, bytes) in [
        (ACK, 400, &[][..], ACK, 400),
        (ACK, 2048, &[], ACK, 2048),
        (ACK, 2049, &[], ACK, 2056),
        (ACK, 16384, &[], ACK, 16384),
        (ACK, 2048, &["ack"], ACK, 400),
        (NACK, 2048, &["urgent"], NACK, 400),
        (INIT_ECHO, 2048, &["urgent"], INIT_ECHO, 400),
        (INIT, 400, &["urgent"], INIT, 1600),
        (INIT, 16384, &["urgent"], INIT, 65536),
        (0, 2048, &["freed", "urgent"], CF_UPDATE, 400),
    ] {
        let sets = idle_link(kind, spacing, flags).sets;
        assert!(sets.len() >= 4 && sets[0].at <= 4, "{sets:?}");
        for pair in sets.windows(2) {
            let found = (u64::from(pair[1].bytes[1]), pair[0].bytes_until(&pair[1]));
            assert_eq!(found, (code, bytes), "spacing {spacing} with {flags:?}");
        }
    }
}

#[test]
fn retry_and_credits_take_turns() {
    let sets = idle_link(NACK, 400, &["urgent", "freed"]).sets;
    let codes: Vec<_> = sets.iter().map(|set| u64::from(set.bytes[1])).collect();
    assert_eq!(codes, [NACK, CF_UPDATE].repeat(10));
}

#[test]
fn a_set_with_any_fixed_bit_wrong_is_ignored() {
    for (code, free_bits) in [
        (ACK, [0, 0, 0]),
        (NACK, [0, 0, 0]),
        (INIT, [0xFF, 0xFF, 0]),
        (INIT_ECHO, [0xFF, 0xFF, 0]),
        (CF_UPDATE, [0xFF, 0xFF, 0xF0]),
    ] {
        let right = [SET, code as u8, 0x12, 0x34, 0x56, 0, 0, 0];
        let free = [[0, 0, 0xFF, 0xFF, 0xF0].as_slice(), &free_bits].concat();
        for (byte, bit) in (0..64).map(|bit| (bit / 8, 1 << (bit % 8))) {
            let mut bytes = right;
            bytes[byte] ^= bit;
            let other_kind = byte == 1 && (1..=4).contains(&bytes[1]);
            let expected = usize::from(free[byte] & bit != 0 || other_kind);
            assert_eq!(hear(&[Word(bytes, 1)]).len(), expected, "{bytes:02X?}");
        }
        assert_eq!(hear(&[Word(right, 0), Word(right, 0x11)]), []);
    }
}

#[test]
fn offers_that_change_in_every_cycle_arrive_as_they_were_taken() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut bench = Bench::carrier(3);
    bench.looped = true;
    bench.part.set("engines_news_spacing", 1000_u64);
    let frames: Vec<_> = (0..600)
        .map(|_| Frame {
            seq: random.bool().then(|| random.u32(..1 << 20)),
            poisoned: random.u8(..8) == 0,
            ..Frame::of(random.usize(60..3000))
        })
        .collect();
    frames.iter().for_each(|frame| bench.send(frame));

    let (mut taken, mut heard) = (Vec::new(), Vec::new());
    while bench.received.len() < frames.len() {
        assert!(bench.sent.len() < 200_000, "frames are missing");
        let kind = random.u64(..=INIT_ECHO);
        let data = random.u64(..1 << 16) * u64::from(kind >= INIT);
        let message = Said::Message(kind, random.u64(..1 << 20), data);
        let freed = Said::Freed([5, 15, 5, 15].map(|bits| random.u64(..1 << bits)));
        message.offer(&bench.part);
        freed.offer(&bench.part);
        for flag in ["news_urgent", "news_ack", "news_freed", "freed_valid"] {
            bench.part.set(&format!("engines_{flag}"), random.bool());
        }
        bench.cycle(|carrier| {
            taken.extend(carrier.is_high("engines_message_sent").then_some(message));
            taken.extend(carrier.is_high("engines_freed_sent").then_some(freed));
            heard.extend(Said::heard(carrier));
        });
    }
    bench.part.set("engines_message_kind", 0_u64);
    bench.part.set("engines_freed_valid", false);
    bench.drain_with(|carrier| heard.extend(Said::heard(carrier)));

    assert!(bench.received == frames);
    assert!(taken.len() > 600 && heard == taken);
    let mut inits = Seen::of(&bench.sent).sets;
    inits.retain(|set| u64::from(set.bytes[1]) == INIT);
    assert!(inits.len() > 50);
    assert!(
        inits
            .windows(2)
            .all(|pair| pair[0].bytes_until(&pair[1]) >= 4000)
    );
}

#[test]
fn the_peer_is_rebased_after_a_time_without_faults() {
    let plan = Plan::new(&Config::default());
    let wait = 4 * plan.replay_timeout + 64 * plan.microsecond;
    let mut bench = Bench::carrier(4);
    let peer = |bench: &Bench| {
        let flags = ["present", "searching", "down", "rebased"];
        flags.map(|flag| bench.part.get(&format!("engines_peer_{flag}")))
    };
    bench.run(2 * wait);
    assert_eq!(peer(&bench), [1, 0, 0, 0]);

    bench.part.set("engines_terms_cbfc", true);
    bench.part.set("engines_terms_limit", 321_u64);
    for _ in 0..2 {
        bench.run(wait);
        assert_eq!(peer(&bench), [1, 0, 0, 0]);
        bench.run(1);
        assert_eq!(peer(&bench), [1, 0, 0, 1]);

        bench.script = [LOCAL_FAULTS; 2].into();
        bench.run(60);
        assert_eq!(peer(&bench), [1, 0, 1, 0]);
        bench.run(11);
        assert_eq!(peer(&bench), [1, 0, 0, 0]);
    }
    assert_eq!(bench.part.get("engines_peer_terms_limit"), 321);
}

#[test]
fn the_cable_is_out_only_while_a_fault_is_reported() {
    let mut bench = Bench::carrier(1);
    assert!(!bench.part.is_high("engines_peer_down"));
    bench.script.extend([LOCAL_FAULTS; 20]);
    bench.run(20);
    assert!(bench.part.is_high("engines_peer_down"));
    bench.run(200);
    assert!(!bench.part.is_high("engines_peer_down"));
}
