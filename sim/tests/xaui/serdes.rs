//! The model of the SerDes must refuse what the real one would not work with.

use std::sync::LazyLock;

use ttpgen_fpga::Reference;
use ttpgen_gen::verilog::{Design, Direction, Port};
use ttpgen_sim::board::compile;
use ttpgen_sim::board::xaui::{SERDES_MODELS, WORD_HZ, with_lanes};
use ttpgen_sim::harness::{Oscillator, PartModel};

const RESETS: [(&str, usize); 5] = [
    ("dual_reset", 1),
    ("pll_reset", 1),
    ("tx_reset", 1),
    ("cdr_reset", 4),
    ("rx_reset", 4),
];
/// What gives 3.125 GBd with the planted multiplier.
const X16_HZ: f64 = WORD_HZ * 20.0 / 16.0;

/// The SerDes module alone, with a multiplier of 16 planted in it.
static X16: LazyLock<PartModel> = LazyLock::new(|| {
    let mut modules = crate::board::image(1, Reference::Pll).design().modules;
    modules.retain(|module| module.name == "ttp_serdes");
    modules[0].text =
        (modules[0].text).replace(r#"D_REFCK_MODE("0b000")"#, r#"D_REFCK_MODE("0b010")"#);
    let input = |(name, width): (&str, usize)| Port {
        name: name.to_owned(),
        direction: Direction::Input,
        width,
        doc: String::new(),
    };
    let design = Design {
        top: modules[0].name.clone(),
        modules,
        ports: RESETS.into_iter().chain([("clk", 1)]).map(input).collect(),
    };
    compile(
        with_lanes(design, "board", false),
        crate::PREFIX,
        SERDES_MODELS,
    )
    .unwrap()
});

/// Releases these resets, a while apart, and returns the model's complaint.
fn complaint(reference_hz: f64, order: &[&str]) -> Option<String> {
    let part = X16.power_up(1).unwrap();
    let lanes = (0..4).map(|lane| {
        part.set(&format!("lane{lane}_has_signal"), true);
        part.pin(&format!("lane{lane}_clk"))
    });
    let pins = lanes.chain([part.pin("clk")]);
    let mut clocks: Vec<_> = pins
        .map(|pin| Oscillator::new(pin, reference_hz, 0))
        .collect();
    for (name, width) in RESETS {
        part.set(name, (1_u64 << width) - 1);
    }
    for released in [None].into_iter().chain(order.iter().map(Some)) {
        if let Some(name) = released {
            part.set(&format!("{name}_reset"), false);
        }
        for _ in 0..2000 {
            let now = clocks[0].next_edge_ps();
            clocks.iter_mut().for_each(|clock| _ = clock.edge_at(now));
            part.evaluate(now);
        }
    }
    part.check().err().map(|error| error.to_string())
}

#[test]
fn the_model_refuses_a_wrong_rate_or_order() {
    let right = ["dual", "pll", "tx", "cdr", "rx"];
    assert_eq!(complaint(X16_HZ, &right), None);
    for (hz, order, cause) in [
        (WORD_HZ, &right[..], "not 3.125 GBd"),
        (X16_HZ, &["pll"], "TRST fell before"),
        (X16_HZ, &["dual", "tx"], "LANE_TX_RST fell before"),
        (X16_HZ, &["dual", "cdr"], "RRST fell before"),
        (
            X16_HZ,
            &["dual", "pll", "tx", "rx"],
            "LANE_RX_RST fell before",
        ),
    ] {
        let complaint = complaint(hz, order).unwrap_or_default();
        assert!(complaint.contains(cause), "{order:?}: {complaint}");
    }
}
