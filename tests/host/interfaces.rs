//! Raw sockets and TAP devices, in a network of the test's own.

use ttpgen_sim::harness::Namespace;

use crate::support::*;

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
        assert_says(&Running::start(unprivileged(&network, line)).end(1), words);
    }
    network.ip("link set dev far mtu 1000").unwrap();
    assert_says(&fail("host ping -i far"), "MTU of 1000");
    network.ip("link set dev far down").unwrap();
    assert_says(&fail("host ping -i far"), "far is down");
    assert_says(
        &fail("host ping -i near -c 1 --give-up 1s"),
        "near has no carrier",
    );
    let echo = Running::ready(inside(&network, &scratch, "host recv --echo -i near"));
    network.ip("link set dev near down").unwrap();
    network.ip("link delete dev near").unwrap();
    assert_says(&echo.end(1), "near has been removed");
}
