//! IPv4/UDP, ARP, the VLAN tag and the side port.

use std::sync::mpsc::{Receiver, channel};

use ttpgen_sim::frame::mac;
use ttpgen_sim::harness::{Node, Side};
use ttpgen_spec::config::Config;
use ttpgen_spec::network::{arp as layout, vlan as tag};

use crate::support::*;

const UDP: [&str; 2] = ["network.encapsulation=udp", "congestion.window=adaptive"];
const SHARING: [&str; 5] = [
    "network.vlan=2730",
    "network.priority0=5",
    "network.priority1=2",
    "network.priority2=7",
    "network.side_port=true",
];
const ELSEWHERE: [&str; 4] = [
    "network.encapsulation=udp",
    "network.prefix=192.168.252.0/22",
    "network.port=50420",
    "network.next_hop=02:aa:bb:cc:dd:ee",
];
const WIDE: [&str; 4] = [
    "tickets=0",
    "max_links=16",
    "replay_buffer=128 KiB",
    "congestion.window=fixed",
];

/// A station that is no core.
const STRANGER: u64 = 0x02aa_bbcc_ddee;

/// Makes a test `NAME::$width` of each `fn NAME(&mut Trial) -> Result<()>`, for each core listed.
macro_rules! on_cores {
    ($cores:tt $($name:ident),+) => {$(on_cores!(@one $name $cores);)+};
    (@one $name:ident [$($(#[$slow:meta])? $width:ident: $preset:literal, $settings:expr;)+]) => {
        mod $name {
            use crate::network::*;
            $(#[test] $(#[$slow])?
            fn $width() {
                Trial::run(module_path!(), $preset, |trial| {
                    trial.config = Config::from_settings($preset, &$settings)?;
                    super::$name(trial)
                });
            })+
        }
    };
}

/// On a core with UDP alone.
macro_rules! over_udp {
    ($($name:ident),+ $(,)?) => { on_cores!([w64: "10g", UDP;] $($name),+); };
}

/// On cores with UDP, a tag and a side port.
macro_rules! with_everything {
    ($($name:ident),+ $(,)?) => { on_cores!([
        w64: "10g", [&ELSEWHERE[..], &SHARING].concat();
        #[ignore = "slow: make test-slow"] w512: "dojo", [&ELSEWHERE[..], &SHARING, &WIDE].concat();
    ] $($name),+); };
}

/// On those, and on one with a tag and a side port on plain Ethernet.
macro_rules! when_sharing {
    ($($name:ident),+ $(,)?) => { on_cores!([
        w64: "10g", [&ELSEWHERE[..], &SHARING].concat();
        #[ignore = "slow: make test-slow"] w128: "10g-ecp5", SHARING;
        #[ignore = "slow: make test-slow"] w512: "dojo", [&ELSEWHERE[..], &SHARING, &WIDE].concat();
    ] $($name),+); };
}

mod arp;
mod side;
mod udp;
mod vlan;

fn side(node: &mut Node) -> &mut Side {
    node.side.as_mut().expect("the core has a side port")
}

/// Every frame between the cores from now on.
fn overhear(rig: &mut Rig) -> Receiver<Vec<u8>> {
    let (tap, frames) = channel();
    rig.lab.wire.set_tap(move |_, bytes| {
        tap.send(bytes.clone()).ok();
        Verdict::Pass
    });
    frames
}

/// A frame of another protocol, with random bytes after its EtherType.
fn foreign(trial: &mut Trial, to: u64, length: usize) -> Vec<u8> {
    let mut frame = trial.bytes(length.max(14));
    layout::DESTINATION.write(&mut frame, to);
    layout::ETHER_TYPE.write(&mut frame, 0x88b6);
    frame.truncate(length);
    frame
}

/// A payload for the core on no link, which it answers with NACK_NOLINK.
fn probe(config: &Config, peer: u32) -> Frame {
    let frame = Frame::new(Opcode::Payload, peer, Script::CORE, 0);
    frame.tx(9).payload([7; 30]).on_network(config)
}

/// Feeds frames back to back, and returns the bytes of all that the core sends.
fn exchange(
    script: &mut Script,
    frames: impl IntoIterator<Item = Vec<u8>>,
) -> Result<Vec<Vec<u8>>> {
    (frames.into_iter()).try_for_each(|frame| script.lab.inject(0, frame, false))?;
    (script.lab).run_until("the frames to go in", 1 << 20, |lab| {
        !lab.wire.is_delivering(0)
    })?;
    script.lab.run(300)?;
    Ok(script.lab.wire.strays.drain(..).collect())
}

/// The stranger's ARP request for the core's address, with the core's tag.
fn arp_request(config: &Config) -> Vec<u8> {
    let ip = |node| config.network_prefix.address_of(node).to_be_bytes();
    let mut frame = [
        &[0xff; 6][..],
        &STRANGER.to_be_bytes()[2..],
        &[8, 6, 0, 1, 8, 0, 6, 4, 0, 1],
        &STRANGER.to_be_bytes()[2..],
        &ip(0x77),
        &[0; 6],
        &ip(Script::CORE),
    ]
    .concat();
    if let Some(id) = config.network_vlan {
        tag::insert(&mut frame, id as u16);
    }
    frame.resize(60, 0);
    frame
}

fn core_mac() -> u64 {
    mac(Script::CORE)
}
