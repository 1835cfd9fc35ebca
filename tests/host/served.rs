//! The commands against a served core or board.

use std::thread::sleep;
use std::time::Duration;

use ttpgen_sim::harness::read_capture;

use crate::support::*;

// Its `main` only reads the argument.
#[allow(dead_code)]
#[path = "../../examples/host/src/main.rs"]
mod example;

#[test]
fn the_example_in_rust_gets_its_packets_back() {
    let scratch = Scratch::new();
    let server = serve(&scratch, "--loss 5%");
    example::run(&scratch.path("wire")).unwrap();
    server.stop();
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
    assert_says(
        &scratch.fail("host stats --uart console loopback=1"),
        "has no loopback",
    );
    assert_eq!(stats("plain_first_id=0x2a"), "");
    assert_eq!(
        json(&stats("plain_first_id vcs --json")).to_string(),
        r#"{"plain_first_id":42,"vcs":3}"#
    );

    let report = json(&server.stop());
    let mut frames = 0;
    read_capture(&scratch.path("frames.pcap"), |frame| {
        frames = frame.number;
        Ok(())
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
fn the_manuals_quick_start_works_word_for_word() {
    let scratch = Scratch::new();
    scratch.write("photo.jpg", vec![7; 20_000]);
    let block = include_str!("../../docs/reference/host.md")
        .split("```")
        .nth(1)
        .unwrap();
    let mut lines = block
        .lines()
        .filter_map(|line| line.strip_prefix("ttpgen "));
    let (serve, _) = lines.next().unwrap().split_once('&').unwrap();
    let server = Running::ready(scratch.command(serve));
    let outputs: Vec<_> = lines.map(|line| scratch.succeed(line)).collect();
    assert_eq!(outputs.len(), 3);
    assert_eq!(scratch.read("copy.jpg"), scratch.read("photo.jpg"));
    server.stop();
}
