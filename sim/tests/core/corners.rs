//! Cores far from the presets. Each costs a build, so each changes many keys at once.

use ttpgen_spec::config::Config;

use crate::faults::HOSTILE;
use crate::support::*;

at_both_widths!(an_unusual_core_keeps_the_contract);

mod every_entry_of_the_largest_single_set_is_found {
    use super::*;

    #[test]
    fn w128() {
        Trial::run_on(module_path!(), large(), |trial| {
            let mut script = Script::new(trial)?;
            // VC 1 has just its reserve.
            let peers = Vec::from_iter((0..64).map(|at| Peer {
                node: 2 + at,
                vc: (at < 2).into(),
            }));
            for (opcode, answer, id) in [
                (Opcode::Open, Opcode::OpenAck, 0),
                (Opcode::Payload, Opcode::Ack, 1),
            ] {
                for peer in &peers {
                    let first = 10 * peer.node;
                    script.feed(
                        peer.frame(opcode)
                            .tx(first + id)
                            .payload(vec![7; id as usize]),
                    )?;
                    assert_eq!(script.expect(answer)?.rx_id, first + id, "{peer:?}");
                }
            }
            Ok(())
        });
    }
}

/// Every size at its least, with a piece that is no power of two.
pub fn smallest() -> Config {
    let sizes = [
        "vcs=1",
        "max_links=4",
        "max_payload=80",
        "replay_buffer=8 KiB",
        "receive_buffer=4 KiB",
    ];
    let others = [
        "name=tiny",
        "max_frame_age=20 us",
        "max_timeout=1 ms",
        "give_up=4 ms",
    ];
    Config::from_settings("10g", &[&sizes[..], &others].concat()).unwrap()
}

/// Many links and cells, on a line that is slow for its datapath.
fn large() -> Config {
    let settings = [
        "vcs=2",
        "max_links=64",
        "max_payload=256",
        "replay_buffer=256 KiB",
        "receive_buffer=32 KiB",
        "line_rate=6 Gb/s",
    ];
    Config::from_settings("10g-ecp5", &settings).unwrap()
}

fn an_unusual_core_keeps_the_contract(trial: &mut Trial) -> Result<()> {
    trial.config = if trial.config.data_width == 64 {
        smallest()
    } else {
        large()
    };
    let mut rig = Rig::new(trial, 3)?;
    (1..=3 * trial.config.max_payload).for_each(|length| rig.send(0, 1, 0, length));
    rig.finish_unbroken()?;

    rig.lab.wire.set_faults(HOSTILE);
    rig.stall_at_random();
    for (a, b) in [(0, 1), (0, 2), (1, 2)] {
        rig.exchange(trial, a, b, 15);
    }
    rig.finish_unbroken()?;

    rig.exchange(trial, 0, 1, 15);
    rig.run(5_000)?;
    rig.reset(1);
    rig.exchange(trial, 0, 1, 5);
    assert!(rig.finish()? > 0);
    Ok(())
}
