//! Transfers between hosts, and the files that no failure may cost.

use std::fs;
use std::os::unix::net::UnixListener;

use rustix::process::Signal;

use crate::common::finish;
use crate::support::*;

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
            "--give-up must be at least 1s",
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
        ("host recv -o absent/ --socket wire", "it names a folder"),
        (
            "sim serve --socket other --config sent --pcap ./sent",
            "both the configuration and the capture",
        ),
        (
            "sim serve --socket other --board sent --pcap sent",
            "both the board file and the capture",
        ),
        (
            "sim serve --socket other --board ecpix5 --service sent --pcap sent",
            "both the service and the capture",
        ),
        // The socket is tried last before the build, so this must be found before it.
        (
            "sim serve --socket taken --pcap absent/frames",
            "cannot write absent/frames",
        ),
        ("host stats --uart absent", "sim serve --uart absent"),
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
