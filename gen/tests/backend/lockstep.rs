//! Runs any block in rust-hdl's simulator, then its Verilog in Icarus on the same inputs.

use std::fmt::Write;

use num_bigint::BigUint;
use ttpgen_gen::verilog::{Design, Direction, Port, emit, sample};
use ttpgen_hdl::prelude::*;

use crate::tools::{icarus, lint, text};

/// How long a run is, and when the block is in reset.
pub struct Schedule {
    pub cycles: usize,
    pub in_reset: fn(usize) -> bool,
}

const SHORT_RUN: Schedule = Schedule {
    cycles: 300,
    in_reset: |cycle| cycle < 2 || cycle == 200,
};

/// A repeatable source of stimulus.
#[derive(Clone)]
pub struct Random(u64);

impl Random {
    fn word(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0 >> 8
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.word() as usize % limit
    }

    pub fn bit(&mut self) -> bool {
        self.below(2) == 1
    }

    /// Often a value at which arithmetic wraps.
    pub fn bits<const N: usize>(&mut self) -> Bits<N> {
        match self.below(12) {
            0 => 0.into(),
            1 => Bits::mask(),
            _ => (0..N).fold(0.into(), |bits, at| bits.replace_bit(at, self.bit())),
        }
    }
}

/// Checks that the tools accept the Verilog of `block`, and that it does what the Rust does.
///
/// `drive` sets every input. It is called before and after each clock edge with the same numbers.
pub fn lockstep<B: Block>(block: B, drive: impl Fn(&mut B, Domain, &mut Random)) -> Design {
    lockstep_with("", block, drive)
}

/// `lockstep`, with some Verilog directives before the design.
pub fn lockstep_with<B: Block>(
    directives: &str,
    block: B,
    drive: impl Fn(&mut B, Domain, &mut Random),
) -> Design {
    lockstep_for(&SHORT_RUN, directives, block, drive)
}

/// `lockstep_with`, for a run of another length.
pub fn lockstep_for<B: Block>(
    schedule: &Schedule,
    directives: &str,
    mut block: B,
    drive: impl Fn(&mut B, Domain, &mut Random),
) -> Design {
    let design = emit(&block, "dut").unwrap();
    let mut random = Random(0x9e37_79b9_7f4a_7c15);
    let mut steps = Vec::new();
    for cycle in 0..schedule.cycles {
        let rst = (schedule.in_reset)(cycle);
        let before = random.clone();
        for clk in [false, true] {
            random = before.clone();
            drive(&mut block, Domain { clk, rst }, &mut random);
            assert!(simulate(&mut block, 100), "the Rust does not settle");
            steps.push(sample(&block).into_iter().map(|port| port.1).collect());
        }
    }
    lint(&design);
    let bench = format!("{directives}\n{}", bench(&design, &steps));
    compare(&design, &steps, &icarus(&design, &bench));
    design
}

fn is_input(port: &Port) -> bool {
    port.direction == Direction::Input
}

/// Applies the inputs of each step, and shows every port in binary.
fn bench(design: &Design, steps: &[Vec<BigUint>]) -> String {
    let mut text = String::from("module bench;\n");
    for port in &design.ports {
        let kind = if is_input(port) { "reg" } else { "wire" };
        writeln!(text, "{kind} [{}:0] {};", port.width - 1, port.name).unwrap();
    }
    let names: Vec<_> = design.ports.iter().map(|port| &*port.name).collect();
    let (format, names) = ("%b ".repeat(names.len()), names.join(", "));
    writeln!(text, "{} dut ({names});\ninitial begin", design.top).unwrap();
    for values in steps {
        for (port, value) in design.ports.iter().zip(values) {
            if is_input(port) {
                writeln!(text, "{} = {}'h{value:x};", port.name, port.width).unwrap();
            }
        }
        writeln!(text, "#1 $display(\"{format}\", {names});").unwrap();
    }
    text + "end\nendmodule\n"
}

/// Whether `port` belongs to an AXI stream that offers nothing.
fn is_idle(design: &Design, values: &[BigUint], port: &Port) -> bool {
    let Some((stream, _)) = port.name.rsplit_once("_t") else {
        return false;
    };
    let valid = format!("{stream}_tvalid");
    let mut ports = design.ports.iter().zip(values);
    port.name != valid && ports.any(|(other, value)| other.name == valid && *value == BigUint::ZERO)
}

/// Icarus may be unsure of storage that was never written, but only for the first half of the run,
/// or on an idle stream.
fn compare(design: &Design, steps: &[Vec<BigUint>], shown: &str) {
    assert_eq!(shown.lines().count(), steps.len(), "{shown}");
    for (step, (values, line)) in steps.iter().zip(shown.lines()).enumerate() {
        for ((port, rust), verilog) in design.ports.iter().zip(values).zip(line.split(' ')) {
            let is_excused =
                verilog.contains('x') && (step < steps.len() / 2 || is_idle(design, values, port));
            assert!(
                is_excused || verilog == format!("{rust:00$b}", port.width),
                "{}\nin cycle {}, `{}` is {rust:b} in Rust and {verilog} in Verilog; all ports: {line}",
                text(design),
                step / 2,
                port.name,
            );
        }
    }
}

/// Its Verilog is wrong on purpose.
#[derive(Module, Default)]
struct Liar {
    a: Signal<In, Bit>,
    y: Signal<Out, Bit>,
}

impl Logic for Liar {
    fn update(&mut self) {
        self.y.next = !self.a.val();
    }

    fn hdl(&self) -> Verilog {
        let [y, a] = ["y", "a"].map(|name| ast::VerilogExpression::Signal(name.into()));
        Verilog::Combinatorial(vec![ast::VerilogStatement::Assignment(y, a)])
    }
}

#[test]
#[should_panic(expected = "in cycle 0, `y` is")]
fn a_difference_is_noticed() {
    lockstep(Liar::default(), |block, _, random| {
        block.a.next = random.bit()
    });
}
