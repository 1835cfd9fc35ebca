//! Redirections, signals, idle pipes and senders that were not expected.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::net::UnixStream;

use rustix::fs::{CWD, Mode, mkfifoat};
use rustix::process::Signal;

use crate::common::finish;
use crate::support::*;

fn recv(scratch: &Scratch, options: &str) -> Running {
    Running::ready(scratch.command(&on_wire(&format!("recv --node 2 {options}"))))
}

fn to_2(line: &str) -> String {
    on_wire(&format!("{line} --to 2"))
}

#[test]
fn an_output_keeps_its_contents_mode_or_link() {
    let scratch = Scratch::new();
    let _server = serve(&scratch, "");
    scratch.write("sent", "new");
    scratch.write("log", "old ");
    for line in ["send sent -o /dev/stdout", "send - -o -"] {
        let log = File::options()
            .append(true)
            .open(scratch.path("log"))
            .unwrap();
        let input = File::open(scratch.path("sent")).unwrap();
        finish(scratch.command(&on_wire(line)).stdin(input).stdout(log), 0);
    }
    assert_eq!(scratch.read("log"), "old newnew");

    fs::set_permissions(scratch.path("log"), Permissions::from_mode(0o666)).unwrap();
    assert_says(&scratch.succeed(&on_wire("send sent -o log")), "are in log");
    assert_eq!(
        scratch.path("log").metadata().unwrap().mode() & 0o777,
        0o666
    );
    symlink("target", scratch.path("link")).unwrap();
    scratch.succeed(&on_wire("send sent -o link"));
    assert_eq!(scratch.read("target"), "new");

    let (_, unread) = std::io::pipe().unwrap();
    finish(scratch.command(&on_wire("ping -c 0")).stdout(unread), 0);
}

#[test]
fn a_receiver_turns_away_what_it_does_not_wait_for() {
    let scratch = scratch_with(5000);
    let _hub = serve(&scratch, "");
    let receiver = recv(&scratch, "-o copy --raw");
    assert_says(&scratch.fail(&to_2("send sent")), "use `send --raw`");
    scratch.fail(&to_2("ping -c 1 --timeout 300ms"));
    let sender = Running::sending(scratch.command(&to_2("send - --raw")));
    assert_says(
        &scratch.fail(&to_2("send /dev/zero --raw --node 3")),
        "was reset",
    );
    sender.end(0);
    let report = receiver.end(0);
    assert_says(&report, "Stored 1300000 bytes");
    assert_says(&report, "drops what node 000003 on VC 0 sends");

    let receiver = recv(&scratch, "-o copy");
    assert_says(&scratch.fail(&to_2("send /dev/zero --raw")), "was reset");
    scratch.succeed(&to_2("send sent"));
    assert_says(&receiver.end(0), "only with --raw");
    assert_arrived(&scratch, "copy");
}

#[test]
fn signals_and_dead_peers_are_noticed_beside_an_idle_pipe() {
    let scratch = Scratch::new();
    let _hub = serve(&scratch, "");
    mkfifoat(CWD, scratch.path("pipe"), Mode::RWXU).unwrap();
    let _unread = File::options()
        .read(true)
        .write(true)
        .open(scratch.path("pipe"))
        .unwrap();
    let receiver = recv(&scratch, "-o pipe");
    let sender = Running::sending(scratch.command(&to_2("send -")));
    assert_says(&receiver.signal(Signal::TERM).end(1), "interrupted");
    assert_says(&sender.end_unprompted(1), "the receiver failed");

    let receiver = recv(&scratch, "-o copy");
    let sender = Running::sending(scratch.command(&to_2("send -")));
    assert_says(
        &sender.signal(Signal::TERM).end_unprompted(1),
        "interrupted",
    );
    assert_says(&receiver.end(1), "was not kept");

    // Under `nohup`, the commands would otherwise inherit an ignored SIGHUP.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, std::sync::Arc::default()).unwrap();
    recv(&scratch, "-o copy").signal(Signal::HUP).end(1);
    // Two of one kind might be merged into one.
    recv(&scratch, "-o copy")
        .signal(Signal::INT)
        .signal(Signal::TERM)
        .end(1);
    assert_eq!(names(&scratch), ["pipe", "wire"]);
}

#[test]
fn a_client_too_many_is_reported() {
    let scratch = Scratch::new();
    let server = serve(&scratch, "");
    let mut clients = [(); 17].map(|()| UnixStream::connect(scratch.path("wire")).unwrap());
    assert_eq!(std::io::Read::read(&mut clients[16], &mut [0]).unwrap(), 0);
    assert_says(&server.stop(), "a client was turned away");
}
