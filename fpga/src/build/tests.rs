//! The flow from sources to a bitstream, on designs that route in seconds.

use tempfile::TempDir;

use super::*;
use crate::{Load, Memory};

const COUNTER: &str = "reg [31:0] count_q; always @(posedge clk) count_q <= count_q + 1;";

fn build(dir: &TempDir, body: &str, mhz: u32) -> Result<BuildReport> {
    let sources = dir.path().join("sources");
    fs::create_dir_all(&sources)?;
    let pins = "LOCATE COMP \"clk\" SITE \"P3\"; LOCATE COMP \"led\" SITE \"L2\";";
    let script = format!(
        "read_verilog sources/top.v; synth_ecp5 -run :check; rename -wire t:TRELLIS_FF; blackbox =A:whitebox; write_json {NETLIST}"
    );
    for (name, text) in [
        (
            "top.v",
            format!("module top(input clk, output led); {body} endmodule"),
        ),
        (
            "top.lpf",
            format!("{pins} FREQUENCY PORT \"clk\" {mhz} MHZ;\n").replace("; ", ";\n"),
        ),
        ("top.ys", script),
    ] {
        fs::write(sources.join(name), text)?;
    }
    forget(dir.path());
    let job = Job {
        board: &Board::find("colorlight-i9")?,
        top: "top",
        dir: dir.path(),
    };
    job.build(1, 4..=5, |_| {})
}

#[test]
fn a_miss_leaves_no_bitstream_and_names_its_path() -> Result<()> {
    let dir = TempDir::new()?;
    let design = format!("{COUNTER} assign led = !count_q[31];");
    let load = |board| Load::new(&Board::find(board)?, dir.path(), Memory::Sram, None, &[]);

    let report = build(&dir, &design, 25)?;
    report.require_timing()?;
    let [clock] = &report.clocks[..] else {
        panic!("{report}")
    };
    assert_eq!(
        (&*clock.name, clock.clock_mhz, report.seed),
        ("clk", 25.0, 4)
    );
    let path = &clock.critical_path;
    assert!(
        (40.0 - path.logic_ns - path.routing_ns - clock.slack_ns).abs() < 0.05,
        "{report}"
    );
    assert_eq!(report.area.flip_flops, 32);
    load("colorlight-i9")?;
    let error = load("ecpix5").unwrap_err().to_string();
    assert!(error.contains("is for an LFE5U-45F-6CABGA381"), "{error}");

    let error = build(&dir, &design, 390)?
        .require_timing()
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("from  count_q") && error.contains("to  count_q"),
        "{error}"
    );
    assert!(
        dir.path().join(routed(5)).exists(),
        "the next seed was not tried"
    );
    assert!(load("colorlight-i9").is_err());
    Ok(())
}

#[test]
fn a_clock_without_a_constraint_fails_the_build() -> Result<()> {
    let divided = "reg [7:0] slow_q; always @(posedge count_q[3]) slow_q <= slow_q + 1;";
    let design = format!("{COUNTER} {divided} assign led = slow_q[7];");
    let error = build(&TempDir::new()?, &design, 25)
        .unwrap_err()
        .to_string();
    assert!(error.contains("`count_q[3]` has no constraint"), "{error}");
    Ok(())
}
