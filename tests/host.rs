//! `ttpgen host` and `ttpgen sim serve`, run as a user runs them.

mod common;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixListener;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use common::{Scratch, finish};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use ttpgen_sim::harness::{Namespace, read_capture};

/// A test machine may be very busy.
const PATIENT: &str = "--give-up 20s";

/// A command in the background. It is killed if the test ends first.
struct Running {
    child: Child,
    notes: BufReader<ChildStderr>,
}

impl Running {
    fn start(mut command: Command) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let notes = BufReader::new(child.stderr.take().unwrap());
        Self { child, notes }
    }

    fn ready(command: Command) -> Self {
        let (mut running, mut notes) = (Self::start(command), String::new());
        while !notes.contains("Ready as ") {
            assert!(running.notes.read_line(&mut notes).unwrap() > 0, "{notes}");
        }
        running
    }

    /// A `send` of standard input that is part of the way through: it has read more than it can hold.
    fn sending(command: Command) -> Self {
        let mut running = Self::start(command);
        running
            .child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&vec![7; 1_300_000])
            .unwrap();
        running
    }

    fn signal(self, signal: Signal) -> Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    /// All that it printed. Its input ends first.
    fn end(mut self, status: i32) -> String {
        let mut text = String::new();
        self.child.stdin = None;
        self.child
            .stdout
            .take()
            .unwrap()
            .read_to_string(&mut text)
            .unwrap();
        self.notes.read_to_string(&mut text).unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{text}");
        text
    }

    fn stop(self) -> String {
        self.signal(Signal::TERM).end(0)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in:\n{text}");
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// A scratch folder with the random file `sent`.
fn scratch_with(bytes: usize) -> Scratch {
    let (scratch, mut file) = (Scratch::new(), vec![0; bytes]);
    fastrand::Rng::with_seed(1).fill(&mut file);
    scratch.write("sent", file);
    scratch
}

#[track_caller]
fn assert_arrived(scratch: &Scratch, name: &str) {
    let [sent, copy] = ["sent", name].map(|name| fs::read(scratch.path(name)).unwrap());
    assert!(sent == copy, "{name} differs");
    fs::remove_file(scratch.path(name)).unwrap();
}

fn names(scratch: &Scratch) -> Vec<String> {
    let entries = fs::read_dir(scratch.path("")).unwrap();
    let mut names: Vec<_> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn serve(scratch: &Scratch, options: &str) -> Running {
    Running::ready(scratch.command(&format!("sim serve --socket wire {options}")))
}

fn on_wire(line: &str) -> String {
    format!("host {line} --socket wire {PATIENT}")
}

#[test]
fn a_served_core_answers_every_command() {
    let scratch = scratch_with(200_000);
    let server = serve(
        &scratch,
        "--loss 2% --uart console --pcap frames.pcap --json",
    );
    let run = |line| scratch.succeed(&on_wire(line));
    assert_says(&run("ping --count 2 --interval 0s"), "2 sent, 2 returned");
    assert_eq!(
        json(&run(
            "ping -c 3 --interval 0s --size 1024 --vc 2 --plain --json"
        ))["returned"],
        3
    );

    let report = json(&run("send sent -o copy --json"));
    assert_eq!(
        (&report["peer"], &report["bytes"]),
        (&"echo".into(), &200_000.into())
    );
    assert_arrived(&scratch, "copy");
    scratch.write("sent", "a few words");
    assert_eq!(run("send sent -o /dev/stdout"), "a few words");
    scratch.write("sent", vec![1; 200_000]);
    assert_says(&run("send sent --vc 1"), "is an echo, and keeps no copy");
    assert_says(&run("send sent --raw"), "has acknowledged all 200000 bytes");
    assert_says(&run("bench --time 0s --size 5000"), "every byte checked");

    let stats = |requests: &str| scratch.succeed(&format!("host stats --uart console {requests}"));
    scratch.write("console", "w 1020 3");
    let all = json(&stats("--json"));
    assert!(
        all["rx_payloads"].as_u64() > Some(600) && all["tx_replays"].as_u64() > Some(0),
        "{all}"
    );
    assert_eq!(all["plain_first_id"], 2, "a half-typed line must not act");
    assert_says(&stats(""), "\nCounters\n  rx_frames ");
    assert_eq!(stats("plain_first_id=0x2a"), "");
    assert_eq!(
        json(&stats("plain_first_id vcs --json")).to_string(),
        r#"{"plain_first_id":42,"vcs":3}"#
    );

    let report = json(&server.stop());
    let mut frames = 0;
    read_capture(&scratch.path("frames.pcap"), |frame| {
        Ok(frames = frame.number)
    })
    .unwrap();
    let count = |name: &str| report[name].as_u64().unwrap();
    assert!(count("lost") > 0 && frames == count("frames_in") + count("frames_out"));
    assert_eq!(names(&scratch), ["frames.pcap", "sent"]);
}

/// Each end in turn is killed in the middle of a transfer.
fn restarts_break_one_transfer_and_no_more(scratch: &Scratch, options: &str) {
    let endless = || scratch.command(&on_wire("send /dev/zero -o copy"));
    let await_traffic = || {
        let payloads = || json(&scratch.succeed("host stats --uart console rx_payloads --json"));
        let before = payloads()["rx_payloads"].as_u64().unwrap();
        while payloads()["rx_payloads"].as_u64() < Some(before + 30) {
            sleep(Duration::from_millis(20));
        }
    };
    let options = format!("--loss 1% --uart console {options}");
    let server = serve(scratch, &options);
    scratch.write("copy", "precious");
    let sender = Running::start(endless());
    await_traffic();
    drop(server);
    let server = serve(scratch, &options);
    assert_says(&sender.end(1), "the transfer of /dev/zero did not complete");
    assert_eq!(scratch.read("copy"), "precious");

    let sender = Running::start(endless());
    await_traffic();
    drop(sender);
    scratch.succeed(&on_wire("send sent -o copy"));
    assert_arrived(scratch, "copy");
    server.stop();
}

#[test]
fn traffic_resumes_after_a_restart_of_the_core_or_the_host() {
    restarts_break_one_transfer_and_no_more(&scratch_with(100_000), "");
}

#[test]
fn a_file_goes_through_the_ecpix5_image_and_back() {
    let scratch = scratch_with(30_000);
    let server = serve(&scratch, "--board ecpix5 --loss 1% --uart console");
    scratch.succeed(&on_wire("send sent -o copy"));
    assert_arrived(&scratch, "copy");
    let stats = |requests: &str| scratch.succeed(&format!("host stats --uart console {requests}"));
    assert_says(&stats("image_node"), "0x1\n");
    // The timers must be scaled again after this.
    stats("reset_request=1");
    assert_says(&scratch.succeed(&on_wire("ping -c 1")), "1 returned");
    assert_eq!(
        json(&stats("rx_payloads give_up --json")).to_string(),
        r#"{"give_up":1000,"rx_payloads":1}"#
    );
    server.stop();
}

#[test]
#[ignore = "slow: make test-slow"]
fn ten_megabytes_go_through_the_ecpix5_image_after_restarts() {
    restarts_break_one_transfer_and_no_more(&scratch_with(10_000_000), "--board ecpix5");
}

#[test]
fn a_file_goes_from_host_to_host_whole_or_not_at_all() {
    let scratch = scratch_with(3_000_000);
    let _hub = serve(&scratch, "");
    let recv = |options: &str| {
        Running::ready(scratch.command(&on_wire(&format!("recv --node 2 {options}"))))
    };
    let to_2 = |line: &str| on_wire(&format!("{line} --to 2"));

    let receiver = recv("-o copy");
    assert_says(
        &scratch.fail(&to_2("send sent -o back")),
        "returns nothing, so leave out -o",
    );
    assert_says(&scratch.fail(&to_2("bench")), "it waits for a file");
    assert_says(
        &scratch.fail(&to_2("ping -c 1 --timeout 1s")),
        "1 of 1 packets did not come back",
    );
    assert_says(
        &scratch.succeed(&to_2("send sent")),
        "has stored all 3000000 bytes",
    );
    assert_says(&receiver.end(0), "Stored 3000000 bytes from node 0000fe");
    assert_arrived(&scratch, "copy");

    let receiver = recv("-o copy --raw --plain");
    scratch.succeed(&to_2("send sent --raw"));
    receiver.end(0);
    assert_arrived(&scratch, "copy");

    let receiver = recv("-o copy --from 3");
    assert_says(&scratch.fail(&to_2("send sent")), "from another node");
    scratch.succeed(&to_2("send /dev/null --node 3"));
    assert_says(&receiver.end(0), "Stored 0 bytes");
    assert_eq!(scratch.read("copy"), "");

    // The sender dies, and the receiver learns it from the next process with that address.
    scratch.write("copy", "precious");
    let receiver = recv("-o copy");
    let sender = Running::sending(scratch.command(&to_2("send /dev/stdin")));
    assert_says(
        &scratch.fail(&to_2("send sent --node 3")),
        "busy with another file",
    );
    assert_says(
        &scratch.fail(&to_2("ping")),
        "another program is already 98:ed:5c:00:00:fe",
    );
    drop(sender);
    let successor = Running::ready(scratch.command(&on_wire("recv --discard")));
    assert_says(
        &receiver.end(1),
        "and was not kept: the link to node 0000fe on VC 0 was reset",
    );
    successor.stop();

    let receiver = recv("-o copy");
    let sender = Running::sending(scratch.command(&to_2("send /dev/stdin")));
    assert_says(
        &receiver.signal(Signal::INT).end(1),
        "was not kept: interrupted",
    );
    assert_says(&sender.end(1), "the receiver failed: interrupted");
    assert_eq!(scratch.read("copy"), "precious");

    let receiver = recv("-o /dev/full");
    assert_says(
        &scratch.fail(&to_2("send sent")),
        "the receiver failed: cannot write /dev/full",
    );
    receiver.end(1);
    assert_eq!(names(&scratch), ["copy", "sent", "wire"]);
}

#[test]
fn mistakes_are_explained_and_cost_no_file() {
    let scratch = scratch_with(10);
    assert_says(&scratch.fail(&on_wire("ping")), "nothing listens at wire");
    let _another = UnixListener::bind(scratch.path("taken")).unwrap();
    std::os::unix::fs::symlink("nowhere", scratch.path("link")).unwrap();
    let _server = serve(&scratch, "");
    for (line, words) in [
        ("sim serve --socket sent", "sent exists"),
        ("sim serve --socket taken", "taken exists"),
        ("sim serve --socket wire", "wire exists"),
        ("sim serve --socket other --uart sent", "sent exists"),
        ("sim serve --socket other --uart link", "link exists"),
        ("sim serve --socket other --loss 100%", "from 0 to below 1"),
        ("host ping --socket wire --to fe", "this end's own"),
        (
            "host ping --socket wire --to 02:00:00:00:00:01",
            "add --node 02:00:00:00:00:fe",
        ),
        ("host ping --socket wire --size 8", "16 to 1024 bytes"),
        (
            "host ping --socket wire --give-up 1ms",
            "give_up must be at least",
        ),
        (
            "host send sent --socket wire --to 9 --give-up 1s",
            "node 000009 on VC 0 does not answer",
        ),
        (
            "host send sent -o ./sent --socket wire",
            "both the input and the output",
        ),
        ("host send /dev/null --raw --socket wire", "is empty"),
        ("host send absent --socket wire", "cannot read absent"),
        ("host send . --socket wire", "is a folder"),
        (
            "host recv -o absent/copy --socket wire",
            "cannot write absent/copy",
        ),
        ("host stats --uart absent", "there is no absent"),
        ("host stats --uart sent", "not a serial port"),
    ] {
        assert_says(&scratch.fail(line), words);
    }
    for (request, words) in [
        ("lopback", "no register lopback"),
        ("vcs=1", "can only be read"),
        ("link_close", "can only be written"),
        ("loopback=2", "from 0 to 1"),
    ] {
        let output = finish(
            &mut scratch.command(&format!("host stats --uart sent {request}")),
            2,
        );
        assert_says(&String::from_utf8_lossy(&output.stderr), words);
    }
    assert_eq!(names(&scratch), ["link", "sent", "taken", "wire"]);
    assert_eq!(fs::read(scratch.path("sent")).unwrap().len(), 10);
}

/// `ttpgen` in a private network.
fn inside(network: &Namespace, scratch: &Scratch, line: &str) -> Command {
    let mut command = network.command(env!("CARGO_BIN_EXE_ttpgen"));
    command.current_dir(scratch.path("")).args(line.split(' '));
    command
}

#[test]
fn raw_sockets_work_over_a_cable_a_bridge_and_a_tap() {
    let (scratch, network) = (scratch_with(300_000), Namespace::new().unwrap());
    let host = |line: &str| inside(&network, &scratch, &format!("host {line} {PATIENT}"));
    let run = |line: &str| Running::start(host(line)).end(0);
    let send_through = |options: &str| {
        run(&format!("send sent -o copy {options}"));
        assert_arrived(&scratch, "copy");
    };

    network.cable("near", "port").unwrap();
    let sink = Running::ready(host("recv --discard -i port --node 2"));
    assert_says(&run("bench --time 50ms -i near --to 2"), "one way");
    sink.stop();
    let echo = Running::ready(host("recv --echo -i near --node 02:00:00:00:00:02"));
    send_through("-i port --to 2 --node 02:00:00:00:00:03");
    echo.stop();

    let server = Running::ready(inside(&network, &scratch, "sim serve --tap ttp0"));
    assert_says(&run("ping -c 1 -i ttp0"), "1 returned");

    // A bridge hands its own interface only what that has asked for.
    network.ip("link add name bridge0 up type bridge").unwrap();
    network.ip("link set dev port master bridge0").unwrap();
    network.ip("link set dev ttp0 master bridge0").unwrap();
    send_through("-i near");
    let echo = Running::ready(host("recv --echo -i bridge0 --node 2"));
    send_through("-i near --to 2");
    echo.stop();
    server.stop();
}

#[test]
fn an_interface_that_cannot_be_used_is_explained() {
    let (scratch, network) = (Scratch::new(), Namespace::new().unwrap());
    let fail = |line: &str| Running::start(inside(&network, &scratch, line)).end(1);
    network.cable("near", "far").unwrap();
    assert_says(&fail("host ping -i absent"), "no interface called absent");
    assert_says(&fail("host ping -i lo"), "not an Ethernet interface");
    assert_says(&fail("sim serve --tap near"), "is not a TAP device");
    for (line, words) in [
        ("host ping -i near", "sudo setcap cap_net_raw+ep /"),
        ("sim serve --tap ttp0", "CAP_NET_ADMIN"),
    ] {
        // In a user namespace of its own, a process has no privilege over this network.
        let mut command = network.command("unshare");
        command
            .args(["--user", env!("CARGO_BIN_EXE_ttpgen")])
            .args(line.split(' '));
        assert_says(&Running::start(command).end(1), words);
    }
    network.ip("link set dev far mtu 1000").unwrap();
    assert_says(&fail("host ping -i far"), "MTU of 1000");
    network.ip("link set dev far down").unwrap();
    assert_says(&fail("host ping -i far"), "far is down");
}
