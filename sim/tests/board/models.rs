//! The models refuse what the real parts would.

use anyhow::Result;
use ttpgen_gen::verilog::{Design, Direction, Module, Port};
use ttpgen_sim::board::{RgmiiBoard, SimulatedBoard, compile};
use ttpgen_sim::harness::{Oscillator, PartModel};
use ttpgen_spec::registers::*;

use crate::builds::{COLORLIGHT, ECPIX5};
use crate::rig::*;

/// The VCO runs at 50 times `clk`, and `made` at a sixth of that.
const PLL: &str = "
module pll (input wire clk, input wire open_loop, output wire made, output wire locked);
    wire feedback;
    EHXPLLL #(.CLKFB_DIV(5), .CLKOP_DIV(10), .CLKOS_ENABLE(\"ENABLED\"), .CLKOS_DIV(6)) u_pll (
        .CLKI(clk), .CLKFB(feedback && !open_loop), .CLKOP(feedback), .CLKOS(made), .LOCK(locked), .RST(1'b0), .STDBY(1'b0)
    );
endmodule";

fn pll() -> Result<PartModel> {
    let port = |name: &str, direction| Port {
        name: name.to_owned(),
        direction,
        width: 1,
        doc: String::new(),
    };
    let (top, text) = ("pll".to_owned(), PLL.to_owned());
    let design = Design {
        top: top.clone(),
        modules: vec![Module { name: top, text }],
        ports: vec![
            port("clk", Direction::Input),
            port("open_loop", Direction::Input),
            port("made", Direction::Output),
            port("locked", Direction::Output),
        ],
    };
    compile(design, "ttp", &[])
}

/// The frequency that the PLL makes from this one, once it has locked.
fn frequency_from(pll: &PartModel, hz: f64, open_loop: bool) -> Result<f64> {
    let part = pll.power_up(0)?;
    part.set("open_loop", open_loop);
    let mut oscillator = Oscillator::new(part.pin("clk"), hz, 0);
    let (mut now_ps, mut edges) = (0, Vec::new());
    while now_ps < 100_000_000 {
        let before = part.get("made");
        oscillator.edge_at(now_ps);
        let own_event_ps = part.evaluate(now_ps);
        if part.is_high("locked") && part.get("made") != before {
            edges.push(now_ps);
        }
        now_ps = own_event_ps.min(oscillator.next_edge_ps());
    }
    part.check()?;
    assert!(edges[0] > 10_000_000);
    Ok(0.5e12 * (edges.len() - 1) as f64 / (edges[edges.len() - 1] - edges[0]) as f64)
}

#[test]
fn the_pll_follows_its_input_within_its_limits() -> Result<()> {
    let pll = pll()?;
    for hz in [12e6, 12.0012e6] {
        let error = frequency_from(&pll, hz, false)? / (hz * 50.0 / 6.0) - 1.0;
        assert!(error.abs() < 1e-6, "{error}");
    }
    for (hz, open_loop, why) in [
        (17e6, false, "VCO runs at 850.0 MHz"),
        (9e6, false, "runs at 9.0 MHz"),
        (12e6, true, "CLKFB does not follow"),
    ] {
        let error = frequency_from(&pll, hz, open_loop).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
    Ok(())
}

#[test]
fn a_wrong_skew_is_caught_in_either_direction() -> Result<()> {
    type Skew = fn(&mut RgmiiBoard, u64);
    let tx: Skew = |board, ps| board.phy.tx.delay_ps = ps;
    let rx: Skew = |board, ps| board.phy.rx.lead_ps = ps;
    let cases = [
        (&COLORLIGHT, tx, 0, "set up for 0 ps"),
        (&COLORLIGHT, tx, 3500, "held for 500 ps"),
        (&ECPIX5, tx, 2000, "held for 0 ps"),
        (&ECPIX5, rx, 0, "D changed within"),
        (&COLORLIGHT, rx, 2200, "D changed within"),
    ];
    for (build, skew, ps, why) in cases {
        let mut board = build.start(0.0)?;
        board.write(TESTER_MODE, SEND)?;
        skew(&mut board, ps);
        board.send_frame(&noise(0, 60));
        let error = board.run(micros(300)).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
    Ok(())
}
