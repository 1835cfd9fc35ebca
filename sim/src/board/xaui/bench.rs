//! Gives ports to the lanes, which in a design end at the SerDes's own pads.

use std::fmt::Write;

use ttpgen_gen::verilog::{Design, Direction, Module, Port};

const TOP: &str = "xaui_bench";

/// The models of the SerDes's primitives, by name and text.
pub const SERDES_MODELS: &[(&str, &str)] = &[("DCUA", include_str!("DCUA.v"))];

/// Wraps a design whose SerDes module is the instance at `serdes`, a path from the top's `board`.
///
/// The design keeps its ports. With `extref`, `reference_clk` is the oscillator on EXTREF1.
pub fn with_lanes(mut design: Design, serdes: &str, extref: bool) -> Design {
    use Direction::{Input, Output};
    let own = design
        .ports
        .iter()
        .map(|port| format!(".{0}({0})", port.name));
    let mut body = format!(
        "    {} board ({});\n",
        design.top,
        own.collect::<Vec<_>>().join(", ")
    );
    let mut add = |name: String, direction, width, inner: String| {
        let (to, from) = match direction {
            Input => (format!("{serdes}.{inner}"), name.clone()),
            Output => (name.clone(), format!("{serdes}.{inner}")),
        };
        writeln!(body, "    assign {to} = {from};").expect("a string has room");
        let doc = String::new();
        design.ports.push(Port {
            name,
            direction,
            width,
            doc,
        });
    };
    add("tx_clk".into(), Output, 1, "tx_clk".into());
    if extref {
        add(
            "reference_clk".into(),
            Input,
            1,
            "reference_pin.line_clk".into(),
        );
    }
    for dual in 0..2 {
        add(
            format!("dual{dual}_upset"),
            Input,
            1,
            format!("dual{dual}.line_upset"),
        );
    }
    for lane in 0..4 {
        let channel = format!("dual{}.channel{}", lane / 2, lane % 2);
        for (name, direction, width) in [
            ("clk", Input, 1),
            ("rx", Input, 20),
            ("has_signal", Input, 1),
            ("upset", Input, 1),
            ("tx", Output, 20),
        ] {
            add(
                format!("lane{lane}_{name}"),
                direction,
                width,
                format!("{channel}.line_{name}"),
            );
        }
    }

    let declare = |port: &Port| {
        let direction = if port.direction == Input {
            "input"
        } else {
            "output"
        };
        format!("    {direction} wire [{}:0] {}", port.width - 1, port.name)
    };
    let ports: Vec<_> = design.ports.iter().map(declare).collect();
    design.top = TOP.to_owned();
    design.modules.push(Module {
        name: TOP.to_owned(),
        text: format!(
            "module {TOP} (\n{}\n);\n{body}endmodule\n",
            ports.join(",\n")
        ),
    });
    design
}
