//! IPv4/UDP on ordinary sockets, in a network of the test's own.

use std::net::UdpSocket;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use ttpgen_sim::frame::{Frame, Opcode};
use ttpgen_sim::harness::{Namespace, read_capture};
use ttpgen_spec::header::{HEADER_BYTES, MIN_FRAME_BYTES};
use ttpgen_spec::network::udp::{TRANSPORT_OFFSET, VERSION};

use crate::support::*;

const UDP_CORE: &str = "--set network.encapsulation=udp --set congestion.window=adaptive";
/// Set for a test that has been started again inside a private network.
const IS_INSIDE: &str = "TTPGEN_TEST_NETWORK";

/// A network whose loopback has these addresses, each with no route but its own.
fn network_of(addresses: &[&str]) -> Namespace {
    let network = Namespace::new().unwrap();
    network.ip("link set dev lo up").unwrap();
    for address in addresses {
        network
            .ip(&format!("address add {address}/32 dev lo"))
            .unwrap();
    }
    network
}

/// How many datagrams the kernel has answered with ICMP's "port unreachable".
fn refused(network: &Namespace) -> u64 {
    let output = network
        .command("cat")
        .arg("/proc/net/snmp")
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let mut lines =
        (text.lines().filter(|line| line.starts_with("Icmp: "))).map(|it| it.split(' '));
    let mut counters = lines.next().unwrap().zip(lines.next().unwrap());
    let (_, count) = counters
        .find(|&(name, _)| name == "InDestUnreachs")
        .unwrap();
    count.parse().unwrap()
}

#[test]
fn two_hosts_move_a_file_though_icmp_errors_come_first() {
    let (scratch, network) = (scratch_with(300_001), network_of(&["10.7.0.1", "10.7.1.2"]));
    let host = |line: &str| inside(&network, &scratch, &format!("host {line} {PATIENT}"));
    let sender = Running::start(host("send sent --udp 10.7.0.1/16 --to 10.7.1.2"));
    assert!((0..2000).any(|_| refused(&network) > 1 || {
        sleep(Duration::from_millis(10));
        false
    }));
    let receiver = Running::ready(host("recv -o copy --udp 10.7.1.2/16 --from 10.7.0.1"));
    assert_says(&sender.end(0), "Node 000102 has stored all 300001 bytes");
    receiver.end(0);
    assert_arrived(&scratch, "copy");

    let options = format!("--port 4200 {PATIENT}");
    let start = |line| unprivileged(&network, &format!("host {line} {options}"));
    let echo = Running::ready(start("recv --echo --udp 10.7.0.1/16"));
    for line in [
        "bench --time 20ms --size 1025 --udp 10.7.1.2/16",
        "bench --time 0s --size 3 --udp 10.7.1.2/16 --plain --vc 2",
    ] {
        assert_says(&Running::start(start(line)).end(0), "every byte checked");
    }
    echo.stop();
}

#[test]
fn an_address_or_port_that_cannot_be_used_is_explained() {
    let (scratch, network) = (Scratch::new(), network_of(&["10.0.0.2"]));
    let ping = |options| inside(&network, &scratch, &format!("host ping -c 1 {options}"));
    for (options, status, words) in [
        ("--udp 10.0.0.2", 2, "such as 10.0.0.254/8"),
        ("--udp 10.0.0.2/7", 2, "from 8 to 31"),
        ("--udp 10.0.0.0/24", 2, "the network address of 10.0.0.0/24"),
        (
            "--udp 10.0.0.3/30",
            2,
            "the broadcast address of 10.0.0.0/30",
        ),
        ("--udp 10.0.0.2/31 --to 0", 1, "is this end"),
        (
            "--udp 10.0.0.2/8 --to 98:ed:5c:00:00:01",
            1,
            "is a MAC address",
        ),
        (
            "--udp 10.0.0.2/8 --give-up 1s --port 4200",
            1,
            "node 000001 (10.0.0.1, port 4200)",
        ),
        ("--udp 10.0.0.2/8 --port 0", 2, "--port"),
        ("--udp 10.0.0.2/8 --node 3", 2, "cannot be used with"),
        ("--socket wire --port 4200", 2, "cannot be used with"),
        ("--socket wire --to 10.0.0.1", 1, "or use --udp"),
        ("--udp 10.0.0.3/8", 1, "not an address of this machine"),
        ("--udp 10.0.0.2/8 --to 2", 1, "is this end"),
        ("--udp 10.0.0.2/24 --to 100", 1, "not under the prefix"),
        ("--udp 10.0.0.2/24 --to 10.0.1.1", 1, "not under the prefix"),
        (
            "--udp 10.0.0.2/8 --give-up 1s",
            1,
            "nothing can be sent to 10.0.0.1",
        ),
    ] {
        assert_says(&Running::start(ping(options)).end(status), words);
    }
    let recv = "host recv -o copy --udp 10.0.0.2/8 --from 020000000001";
    let refusal = Running::start(inside(&network, &scratch, recv)).end(1);
    assert_says(&refusal, "is a MAC address");
    let refusal = Running::start(unprivileged(&network, "host ping --udp 10.0.0.2/8")).end(1);
    assert_says(&refusal, "port 420 needs the CAP_NET_BIND_SERVICE");
    let _echo = Running::ready(inside(
        &network,
        &scratch,
        "host recv --echo --udp 10.0.0.2/8",
    ));
    assert_says(
        &Running::start(ping("--udp 10.0.0.2/8")).end(1),
        "another program",
    );
}

#[test]
fn a_served_core_is_found_by_arp_and_no_control_frame_is_short() {
    let (scratch, network) = (scratch_with(100_000), Namespace::new().unwrap());
    let ttpgen = |line: &str| inside(&network, &scratch, line);
    let serve = format!("sim serve --tap ttp0 --loss 1% --pcap frames.pcap {UDP_CORE}");
    let server = Running::ready(ttpgen(&serve));
    // Without a next hop, the core sends to the MAC address of the node.
    network
        .ip("link set dev ttp0 address 98:ed:5c:00:00:fe")
        .unwrap();
    network.ip("address add 10.0.0.254/8 dev ttp0").unwrap();
    let run =
        |line| Running::start(ttpgen(&format!("host {line} --udp 10.0.0.254/8 {PATIENT}"))).end(0);
    run("send sent -o copy --to 10.0.0.1");
    assert_arrived(&scratch, "copy");
    assert_says(&run("ping -c 2 --interval 0s --plain --vc 1"), "2 returned");
    assert_says(
        &run("bench --time 0s --size 1025 --vc 2"),
        "every byte checked",
    );
    server.stop();

    let mut marked = [0, 0];
    read_capture(&scratch.path("frames.pcap"), |captured| {
        if let Some(frame) = Frame::parse(captured.bytes) {
            let is_long_enough = captured.bytes.len() >= MIN_FRAME_BYTES;
            assert!(is_long_enough || frame.opcode == Opcode::Payload, "{frame}");
            let is_marked_data = frame.extension.is_some() && frame.opcode == Opcode::Payload;
            marked[usize::from(frame.source_node() == 1)] += u32::from(is_marked_data);
        }
        Ok(())
    })
    .unwrap();
    assert!(marked.iter().all(|&frames| frames > 90), "{marked:?}");
}

/// The test needs sockets of its own in the private network, so it runs itself there.
#[test]
fn the_datagrams_of_teslas_module_are_taken_and_those_of_strangers_are_not() {
    if std::env::var_os(IS_INSIDE).is_some() {
        return play_the_capture();
    }
    let network = network_of(&["10.0.0.1", "10.0.0.2", "10.0.1.1"]);
    let mut again = network.command(std::env::current_exe().unwrap());
    let name = std::thread::current().name().unwrap().to_owned();
    again.env(IS_INSIDE, "1").args(["--exact", &name]);
    assert_says(&Running::start(again).end(0), "1 passed");
}

fn play_the_capture() {
    let mut frames = Vec::new();
    let capture = Path::new(env!("CARGO_MANIFEST_DIR")).join("sim/tests/data/16-ipv4-udp.pcap");
    read_capture(&capture, |captured| {
        frames.extend(Frame::parse(captured.bytes).map(|frame| (frame, captured.bytes.to_vec())));
        Ok(())
    })
    .unwrap();
    let opener = frames[0].0.source;
    frames.retain(|(frame, _)| frame.source == opener && frame.opcode != Opcode::Ack);
    let datagram = |(frame, bytes): &(Frame, Vec<u8>)| {
        bytes[TRANSPORT_OFFSET..HEADER_BYTES + frame.payload.len()].to_vec()
    };

    let scratch = Scratch::new();
    let receiver =
        Running::ready(scratch.command("host recv --raw -o copy --json --udp 10.0.0.2/24"));
    let socket = |address| {
        let socket = UdpSocket::bind(address).unwrap();
        socket.connect("10.0.0.2:420").unwrap();
        socket
            .set_read_timeout(Some(Duration::from_secs(5)))
            .unwrap();
        socket
    };
    let (module, mut answer) = (socket("10.0.0.1:420"), [0; 2 * MIN_FRAME_BYTES]);
    // An endpoint starts with a moment of silence.
    assert!((0..10).any(|_| {
        module.send(&datagram(&frames[0])).unwrap();
        module.recv(&mut answer).is_ok()
    }));
    for stranger in ["10.0.0.1:421", "10.0.1.1:420"] {
        socket(stranger).send(&datagram(&frames[0])).unwrap();
    }
    for size in [0, 17, 2000] {
        module.send(&vec![0; size]).unwrap();
    }
    for frame in &frames[1..] {
        module.send(&datagram(frame)).unwrap();
        let size = module.recv(&mut answer[TRANSPORT_OFFSET..]).unwrap();
        assert_eq!(TRANSPORT_OFFSET + size, MIN_FRAME_BYTES, "{}", frame.0);
        assert_eq!(VERSION.read(&answer), VERSION.read(&frame.1));
    }
    let counters = &json(&receiver.end(0))["counters"];
    assert_eq!(
        (&counters["rx_foreign"], &counters["rx_malformed"]),
        (&2.into(), &3.into())
    );
    let sent: Vec<_> = frames
        .iter()
        .flat_map(|(frame, _)| frame.payload.clone())
        .collect();
    assert!(sent.len() > 1000);
    scratch.write("sent", sent);
    assert_arrived(&scratch, "copy");
}
