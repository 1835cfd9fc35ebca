//! Declares the registers, memories and modules inside a block.

use rust_hdl_core::prelude::{AtomKind, clog2};

use super::scope::Scope;
use crate::verilog::ir::{Definition, Expr, Instance, NetId, Pin, Register, Role};
use crate::verilog::names;
use crate::verilog::tree::{Kind, Node, RamStyle, Signal};

const DEEPEST_RAM: usize = 1 << 20;

/// What a parent needs to know of a child module.
pub(crate) struct Compiled {
    /// Its index in the library.
    pub module: usize,
    /// For each port, the input ports that it follows without a clock.
    pub follows: Vec<Vec<usize>>,
}

impl Scope {
    pub(super) fn declare_child(&mut self, child: &Node, compiled: Option<&Compiled>) {
        match (&child.kind, compiled) {
            (Kind::Register, _) => self.declare_register(child),
            (Kind::Ram { depth, style }, _) => self.declare_ram(child, *depth, *style),
            (_, Some(compiled)) => self.declare_module(child, compiled),
            (_, None) => {}
        }
    }

    fn declare_register(&mut self, child: &Node) {
        let [clock, d, q] = ["clock", "d", "q"].map(|name| port(child, name));
        self.check_narrowing(child, q);
        let clock = self.declare(&child.path, clock, Role::Sink, "", &[]);
        let q = self.declare(&child.path, q, Role::State, &child.doc, &child.kept);
        let d = self.declare(&child.path, d, Role::Sink, "", &child.kept);
        let reset = child.signals.iter().find(|signal| signal.path == "reset");
        for (at, (d, q)) in d.into_iter().zip(q).enumerate() {
            let width = self.netlist.nets[q].width;
            let reset = reset.map(|reset| Expr::number(reset.value_of(&reset.leaves[at]), width));
            self.netlist.registers.push(Register {
                clk: clock[0],
                rst: clock[1],
                d,
                q,
                reset: reset.map(|value| self.netlist.named_for(q, value)),
                is_metastable: child.is_metastable,
            });
        }
    }

    fn declare_ram(&mut self, child: &Node, depth: usize, style: RamStyle) {
        if !(1..=DEEPEST_RAM).contains(&depth) {
            self.refuse(format!(
                "`{}` has {depth} words: a memory needs `new(depth)`, from 1 to {DEEPEST_RAM}",
                names::rust(&child.path)
            ));
        }
        self.check_narrowing(child, port(child, "read_data"));
        let address = [clog2(depth.min(DEEPEST_RAM))];
        let mut pins = Vec::new();
        for signal in &child.signals {
            let (name, kept) = match &*signal.path {
                "clock" => ("clk", &[1, 0][..]),
                "write_clock" => ("write_clk", &[1, 0][..]),
                "read_clock" => ("read_clk", &[1, 0][..]),
                name if name.ends_with("_address") => (name, &address[..]),
                name if name.ends_with("_data") => (name, &child.kept[..]),
                name => (name, &[][..]),
            };
            let nets = self.declare(&child.path, signal, role(signal), "", kept);
            pins.push(self.pin(name, signal, &nets));
        }
        let pin = |name: &str| {
            &pins
                .iter()
                .find(|pin| pin.name == name)
                .expect("a RAM port")
                .value
        };
        if style == RamStyle::Async {
            for net in pin("read_data").reads() {
                self.netlist
                    .follows
                    .insert(net, pin("read_address").reads());
            }
        }
        let width = pin("read_data").width;
        if width > 0 {
            // A memory of one word still has an address port.
            for pin in pins.iter_mut().filter(|pin| pin.value.width == 0) {
                pin.value = Expr::zero(1);
            }
            self.instantiate(
                child,
                Definition::Ram {
                    style,
                    depth,
                    width,
                },
                pins,
            );
        }
    }

    fn declare_module(&mut self, child: &Node, compiled: &Compiled) {
        let (mut nets, mut pins) = (Vec::new(), Vec::new());
        for signal in child.signals.iter().filter(|signal| signal.is_port()) {
            let declared = self.declare(&child.path, signal, role(signal), "", &[]);
            for (leaf, net) in signal.leaves.iter().zip(declared) {
                pins.push(self.pin(&leaf.name, signal, &[net]));
                nets.push(net);
            }
        }
        for (&net, inputs) in nets.iter().zip(&compiled.follows) {
            if self.netlist.nets[net].role == Role::Source {
                let inputs = inputs.iter().map(|&port| nets[port]).collect();
                self.netlist.follows.insert(net, inputs);
            }
        }
        pins.retain(|pin| pin.value.width > 0);
        self.instantiate(child, Definition::Module(compiled.module), pins);
    }

    fn pin(&self, name: &str, signal: &Signal, nets: &[NetId]) -> Pin {
        let kept = |&net: &NetId| Expr::net(net, self.netlist.nets[net].kept);
        Pin {
            name: name.into(),
            is_input: role(signal) == Role::Sink,
            value: Expr::concat(nets.iter().map(kept)),
        }
    }

    fn instantiate(&mut self, child: &Node, of: Definition, pins: Vec<Pin>) {
        self.netlist.instances.push(Instance {
            name: format!("u_{}", names::flat(&child.path)),
            doc: child.doc.clone(),
            of,
            pins,
        });
    }

    fn check_narrowing(&mut self, child: &Node, value: &Signal) {
        if !child.kept.is_empty() && child.kept.len() != value.leaves.len() {
            self.refuse(format!(
                "`{}` narrows a record that holds a record: keep it flat",
                names::rust(&child.path)
            ));
        }
    }
}

fn role(port: &Signal) -> Role {
    match port.kind {
        AtomKind::InputParameter => Role::Sink,
        _ => Role::Source,
    }
}

fn port<'a>(primitive: &'a Node, name: &str) -> &'a Signal {
    let mut signals = primitive.signals.iter();
    signals
        .find(|signal| signal.path == name)
        .expect("a primitive shows all its ports")
}
