//! The commands against the Verilog: the block RAM of the `ecpix5` image.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::support::*;

#[test]
fn the_ecpix5_image_lends_its_ram_over_a_lossy_wire() {
    let scratch = scratch_with(10_001);
    let options =
        "--board ecpix5 --set memory.enabled=true --loss 5% --uart console --json --pcap wire.pcap";
    let server = serve(&scratch, options);
    let run = |line: &str| scratch.succeed(&on_wire(line));
    run("write 0xd003 sent");

    // This passes the region's end by one byte, and would cover some of the above.
    scratch.write("long", vec![0; 0x2001]);
    for line in [
        "write 0xe000 long",
        "read 0 8 --key 1",
        "atomic 64KiB add 1",
    ] {
        assert_says(&scratch.fail(&on_wire(line)), "refuses");
    }

    // The image is left with both links, and with responses that nobody awaits.
    let mut killed = scratch.command(&on_wire("read 0 24KiB"));
    let mut killed = killed.stdout(Stdio::piped()).spawn().unwrap();
    (killed.stdout.as_mut().unwrap().read_exact(&mut [0])).unwrap();
    killed.kill().unwrap();
    killed.wait().unwrap();
    run("read 0xd003 10001 -o copy");
    assert_arrived(&scratch, "copy");

    scratch.write("word", 0x1_0000_0005_u64.to_le_bytes());
    run("write 0xfff8 word");
    for (line, old) in [
        ("add -6", 0x1_0000_0005_i64),
        ("max 7 --size 4", -1),
        ("compare-swap 9 --compare 8", 7),
        ("compare-swap -2 --compare 7", 7),
    ] {
        let report = json(&run(&format!("atomic 0xfff8 {line} --json")));
        assert_eq!(report["old_signed"], old, "{line}");
    }
    run("read 0xfff8 8 -o word");
    assert_eq!(
        fs::read(scratch.path("word")).unwrap(),
        (-2_i64).to_le_bytes()
    );

    let stats = json(&scratch.succeed("host stats --uart console mem_refused --json"));
    assert!(stats["mem_refused"].as_u64() >= Some(3), "{stats}");
    assert!(json(&server.stop())["lost"].as_u64() > Some(0));

    scratch.succeed("generate --set memory.enabled=true -o core");
    let fields = "ttpmem.address_low ttpmem.last ttpmem.operand ttpmem.second";
    let swaps = scratch.dissect("ttpmem.kind == \"ATOMIC\" && ttpmem.detail == 2", fields);
    assert_eq!(
        swaps[0],
        [
            "0x0000fff8",
            "7",
            "0x0000000000000009",
            "0x0000000000000008"
        ]
    );
    let words = scratch.dissect(
        "ttpmem.kind == \"WRITE\" && ttpmem.address_low == 0xfff8",
        "ttpmem.data",
    );
    assert_eq!(words[0], ["0500000001000000"]);
    assert!(scratch.dissect("ttpmem.short", "frame.number").is_empty());
}
