//! `host read`, `write` and `atomic` against the stand-in.

use std::fs::File;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::Signal;
use ttpgen_spec::memory::Status;

use super::target::*;
use crate::common::finish;
use crate::support::*;

fn keyed(line: &str) -> String {
    on_wire(&format!("{line} --key {KEY:#x}"))
}

#[test]
fn a_file_or_a_pipe_is_written_and_read_back() {
    let scratch = scratch_with(1_100_000);
    let target = Target::start(&scratch);
    let run = |line| scratch.succeed(&keyed(line));
    assert_says(
        &run("write 0xffff_0003 sent"),
        "Wrote 1100000 bytes at 0xffff0003 of node 000001 in ",
    );
    assert_eq!(
        json(&run("read 4294901763 1100000 -o copy --json"))["bytes"],
        1_100_000
    );
    assert_arrived(&scratch, "copy");

    let piped = Running::sending(scratch.command(&keyed("write 4GiB -")));
    assert!(target.state().memory[0x10000..0x10100] != [7; 0x100]);
    assert_says(&piped.end(0), "Wrote 1300000 bytes");
    assert_eq!(run("read 4GiB 1300000 -o -"), "\x07".repeat(1_300_000));

    scratch.write("sent", "Seventeen bytes!\n");
    run("write 4GiB sent");
    assert_eq!(
        run("read 4GiB 18"),
        "000100000000  53 65 76 65 6e 74 65 65 6e 20 62 79 74 65 73 21  Seventeen bytes!\n\
         000100000010  0a 07                                            ..\n"
    );
    assert_eq!(json(&run("read 0x10000000f 3 --json"))["data"], "210a07");
    let (_, unread) = std::io::pipe().unwrap();
    finish(scratch.command(&keyed("read 4GiB 1MiB")).stdout(unread), 0);
}

#[test]
fn an_atomic_sends_its_numbers_and_prints_the_old_one() {
    let scratch = Scratch::new();
    let target = Target::start(&scratch);
    let run = |line: &str| scratch.succeed(&keyed(&format!("atomic 4GiB {line}")));
    assert_eq!(run("swap -0x2 --size 4"), "It held 0 (0x00000000).\n");
    assert_eq!(
        run("min 0xffffffff --size 4"),
        "It held 4294967294 (0xfffffffe, or -2).\n"
    );
    let report = json(&run(
        "compare-swap 18446744073709551615 --compare -3 --json",
    ));
    assert_eq!(report["old"], u32::MAX);
    assert_eq!(report["swapped"], false);
    assert_eq!(json(&run("max-unsigned 1 --json"))["old_signed"], -1);
    let state = target.state();
    let sent = (state.requests.iter()).map(|it| (it.detail, it.last, it.operand, it.second as i64));
    assert_eq!(
        sent.collect::<Vec<_>>(),
        [
            (1, 3, 0xffff_fffe, 0),
            (3, 3, 0xffff_ffff, 0),
            (2, 7, u64::MAX, -3),
            (9, 7, 1, 0)
        ]
    );
    let tags = state.requests.iter().map(|it| it.tag >> 6);
    assert!(
        tags.clone().min() < tags.max(),
        "runs must not begin with one tag"
    );
}

#[test]
fn a_failed_read_leaves_its_output_alone() {
    let scratch = Scratch::new();
    let target = Target::start(&scratch);
    scratch.write("copy", "precious");
    let line = "read 4GiB 1MiB -o copy";
    assert_says(
        &scratch.fail(&on_wire(line)),
        "refuses: no region has this key",
    );
    target.twist_one(30, |pieces, _| fail(&mut pieces[0], Status::RemoteFault));
    assert_says(
        &scratch.fail(&keyed(line)),
        "the memory of node 000001 gave an error",
    );
    let interrupted = stalled(&scratch, &target, line).signal(Signal::INT);
    assert_says(&interrupted.end(1), "the outcome is unknown: interrupted");
    assert_eq!(scratch.read("copy"), "precious");
    assert_eq!(names(&scratch), ["copy", "wire"]);
}

/// A command that has had the responses to its first request, and gets no more.
fn stalled(scratch: &Scratch, target: &Target, line: &str) -> Running {
    let mut count = 0;
    target.twist(move |responses, _| {
        responses.retain(|_| count == 0);
        count += 1;
    });
    let running = Running::start(scratch.command(&keyed(line)));
    while target.state().requests.len() < 9 || target.state().engine.held(RESPONSES) > 0 {
        sleep(Duration::from_millis(5));
    }
    running
}

#[test]
fn the_run_after_a_killed_one_works() {
    let scratch = Scratch::new();
    let target = Target::start(&scratch);
    for forgotten in [None, Some(REQUESTS), Some(RESPONSES)] {
        drop(stalled(&scratch, &target, "read 4GiB 1MiB -o /dev/null"));
        assert_eq!(target.state().engine.links(), [REQUESTS, RESPONSES]);
        if let Some(link) = forgotten {
            target.state().engine.abort(link);
        }
        target.twist(|_, _| ());
        scratch.succeed(&keyed("read 4GiB 8"));
    }
}

#[test]
fn a_wrong_command_is_explained_and_sends_nothing() {
    let scratch = Scratch::new();
    let target = Target::start(&scratch);
    scratch.write("empty", "");
    let huge = File::create(scratch.path("huge")).unwrap();
    huge.set_len((1 << 31) + 1).unwrap();
    for (line, status, words) in [
        ("read 0x1000000000000 1", 2, "an address of up to 48 bits"),
        ("read 0 0", 2, "from 1 byte to 2 GiB"),
        ("read 0 3GiB", 2, "from 1 byte to 2 GiB"),
        ("read 0 4k", 2, "is ambiguous"),
        ("read 0 1 --key 0x100000000", 2, "a key of up to 32 bits"),
        ("atomic 0 add 1.5", 2, "write a whole number"),
        ("atomic 0 add 1 --size 2", 2, "possible values: 4, 8"),
        (
            "read 0xffffffffffff 2",
            1,
            "pass the end of the 48-bit addresses",
        ),
        ("read 0 2MiB --json", 1, "name a file for it with -o"),
        ("read 0 1 -o missing/copy", 1, "cannot write missing/copy"),
        ("read 0 1 --response-vc 0", 1, "cannot share a VC"),
        ("read 0 1 --plain", 1, "needs the extensions"),
        ("write 0 missing", 1, "cannot read missing"),
        ("write 0 .", 1, "is a folder"),
        ("write 0 empty", 1, "is empty"),
        ("write 0 huge", 1, "has more than 2 GiB"),
        ("atomic 4 add 1", 1, "use an address that 8 divides"),
        (
            "atomic 0 add 0x100000000 --size 4",
            1,
            "does not fit in 4 bytes",
        ),
        (
            "atomic 0 add -9223372036854775809",
            1,
            "does not fit in 8 bytes",
        ),
        ("atomic 0 compare-swap 1", 1, "add --compare"),
        ("atomic 0 swap 1 --compare 2", 1, "only compare-swap"),
    ] {
        let output = finish(&mut scratch.command(&on_wire(line)), status);
        assert_says(&String::from_utf8_lossy(&output.stderr), words);
    }
    assert_eq!(target.state().engine.counters().rx_frames, 0);
}
