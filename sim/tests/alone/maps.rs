//! How headers choose a VC.

use anyhow::Result;
use ttpgen_spec::registers::*;

use crate::frames::{EXPERIMENT, Frame, ipv4, ipv6, vlan};
use crate::pair::{MANY_VCS, Pair, UE, WIDE, WIDEST};

/// Offers a frame on its VC, and another on the next, where it must be refused.
fn belongs(pair: &mut Pair, headers: &[u8], vc: usize) {
    let frame = Frame::new(&mut pair.rng, headers, 60);
    pair.channels[0][(vc + 1) % pair.plan.vcs].send(&frame);
    pair.send(0, vc, frame);
}

fn finish(pair: &mut Pair) -> Result<()> {
    pair.finish()?;
    let sent = pair.expected[1].iter().map(Vec::len).sum();
    pair.assert_counts(0, &[(CHANNEL_TX_FRAMES, sent), (CHANNEL_TX_WRONG_VC, sent)])
}

#[test]
fn after_reset_a_class_has_the_vc_of_its_number() -> Result<()> {
    for settings in [WIDE, MANY_VCS] {
        let mut pair = Pair::new(settings, 1)?;
        for register in [CHANNEL_SETTINGS, CHANNEL_MAPS, CHANNEL_COUNTERS].concat() {
            let value = (register.reset)(&pair.config) as usize;
            pair.assert_counts(0, &[(register, value)])?;
        }
        for class in 0..64 {
            let vc = Some(class.into())
                .filter(|&vc| vc < pair.plan.vcs)
                .unwrap_or(0);
            belongs(&mut pair, &ipv4(class), vc);
            belongs(&mut pair, &ipv6(class), vc);
            if class < 8 {
                belongs(&mut pair, &[vlan(class, false), ipv4(1)].concat(), vc);
                belongs(&mut pair, &[vlan(class, true), ipv6(2)].concat(), vc);
            }
        }
        belongs(&mut pair, &EXPERIMENT, 0);
        finish(&mut pair)?;
    }
    Ok(())
}

#[test]
fn every_entry_can_be_changed() -> Result<()> {
    for settings in [WIDE, WIDEST, UE] {
        let mut pair = Pair::new(settings, 2)?;
        let entries: Vec<_> = (0..4 * MAP_ROWS)
            .map(|_| [0, 1, 2, 3, 4, 33][pair.rng.usize(..6)])
            .collect();
        for (&register, row) in CHANNEL_MAPS.iter().zip(entries.chunks(4)) {
            pair.write_both(
                register,
                row.iter().rfold(0, |high, entry| high << 6 | entry),
            )?;
        }
        for (trust, default, otherwise) in [(3, 2, 2), (2, 1, 1), (1, 3, 3), (0, 7, 0)] {
            pair.write_both(CHANNEL_TRUST, trust)?;
            pair.write_both(CHANNEL_DEFAULT, default)?;
            let vc = |entry: u8| {
                Some(entries[usize::from(entry)] as usize)
                    .filter(|&vc| vc < 4)
                    .unwrap_or(otherwise)
            };
            for dscp in 0..64 {
                let by_dscp = if trust & 2 != 0 { vc(dscp) } else { otherwise };
                let by_tag = if trust & 1 != 0 {
                    vc(64 + dscp % 16)
                } else {
                    by_dscp
                };
                let mut tag = vlan(dscp % 8, dscp % 16 >= 8);
                if dscp >= 32 {
                    tag[..2].copy_from_slice(&[0x88, 0xA8]);
                }
                for network in [ipv4(dscp), ipv6(dscp)] {
                    belongs(&mut pair, &network, by_dscp);
                    belongs(&mut pair, &[tag.clone(), network].concat(), by_tag);
                }
            }
            belongs(&mut pair, &EXPERIMENT, otherwise);
            finish(&mut pair)?;
        }
    }
    Ok(())
}
