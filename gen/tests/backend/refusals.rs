//! What has no faithful translation is refused, all of it at once.

use ttpgen_gen::verilog::emit;
use ttpgen_hdl::prelude::*;

use crate::tools::lint;

fn refusal(block: &dyn Block) -> String {
    emit(block, "x").unwrap_err().to_string()
}

/// `y` follows `a` at once, and `z` follows `b`.
#[derive(Module, Default)]
struct Pair {
    a: Signal<In, Bit>,
    b: Signal<In, Bit>,
    y: Signal<Out, Bit>,
    z: Signal<Out, Bit>,
    inner: Signal<Local, Bit>,
}

impl Logic for Pair {
    #[hdl_gen]
    fn update(&mut self) {
        self.inner.next = !self.a.val();
        match self.inner.val() {
            true => self.y.next = false,
            false => self.y.next = true,
        }
        self.z.next = self.b.val();
    }
}

#[derive(Module, Default)]
struct Drivers {
    clock: Signal<In, Domain>,
    given: Signal<In, Bit>,
    forgotten: Signal<Out, Bit>,
    sometimes: Signal<Out, Bit>,
    early: Signal<Local, Bit>,
    child: Pair,
    held: Reg<Bit>,
    unclocked: Reg<Bit>,
}

impl Logic for Drivers {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held);
        self.unclocked.d.next = self.early.val();
        self.early.next = true;
        if self.given.val() {
            self.sometimes.next = true;
        }
        self.given.next = true;
        self.held.q.next = true;
        self.child.a.next = true;
        self.child.y.next = true;
    }
}

#[derive(Module, Default)]
struct Values {
    octet: Signal<In, Bits<8>>,
    list: Vec<Signal<In, Bit>>,
    out: [Signal<Out, Bit>; 8],
    child: Pair,
}

impl Logic for Values {
    #[hdl_gen]
    fn update(&mut self) {
        self.out[0].next = self.octet.val() == 256;
        self.out[1].next = bits::<4>(16).any();
        self.out[2].next = self.octet.val().get_bit(8);
        self.out[3].next = self.child.inner.val();
        self.out[4].next = self.list[0].val();
        self.out[5].next = self.list[self.octet.val().index()].val();
        self.out[6].next = (self.octet.val() & !1).any();
        self.out[7].next = self.octet.val() == self.octet.val().index().to_bits();
        self.child.a.next = false;
        self.child.b.next = false;
    }
}

#[derive(Module, Default)]
struct Names {
    priority: Signal<In, Bit>,
    lane: [Signal<In, Bit>; 1],
    lane0: Signal<In, Bit>,
    unused: Signal<In, Bit>,
    both_ways: Signal<InOut, Bit>,
    negative: Signal<In, Signed<4>>,
}

impl Logic for Names {
    fn update(&mut self) {}
}

#[derive(Module, Default)]
struct Cycles {
    clock: Signal<In, Domain>,
    child: Pair,
    count: Reg<Bits<4>>,
    links: AsyncRam<Bits<20>>,
}

impl Logic for Cycles {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, count, links);
        self.child.a.next = self.child.z.val();
        self.child.b.next = self.child.y.val();
        self.count.d.next = self.count.d.val() + 1;
        self.links.write.next = false;
        self.links.write_address.next = 0.into();
        self.links.write_data.next = 0.into();
        self.links.read_address.next = self.links.read_data.val();
    }
}

#[test]
fn missing_and_double_drivers() {
    insta::assert_snapshot!(refusal(&Drivers::default()));
}

#[test]
fn values_that_verilog_would_change() {
    insta::assert_snapshot!(refusal(&Values::default()));
}

#[test]
fn names_and_types() {
    insta::assert_snapshot!(refusal(&Names::default()));
}

#[test]
fn combinational_loops() {
    let links = AsyncRam::new(4);
    insta::assert_snapshot!(refusal(&Cycles {
        links,
        ..Cycles::default()
    }));
}

#[test]
fn a_memory_without_a_size() {
    assert!(refusal(&Cycles::default()).contains("`links` has 0 words"));
}

#[test]
fn a_prefix_that_is_no_identifier() {
    for prefix in ["a b", "9", "x;\nendmodule", "é"] {
        let why = emit(&Pair::default(), prefix).unwrap_err().to_string();
        assert!(why.contains("is not a Verilog identifier"), "{why}");
    }
}

#[derive(LogicBlock, Default)]
struct Stock {}

impl Logic for Stock {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        Verilog::Custom("initial $finish;".into())
    }
}

#[derive(Module, Default)]
struct Everything {
    names: [Names; 2],
    drivers: Drivers,
    stock: Stock,
}

impl Logic for Everything {
    fn update(&mut self) {}
}

#[test]
fn every_block_is_reported_once() {
    let why = refusal(&Everything::default());
    assert_eq!(why.matches("Names (top.names[0]): `priority`").count(), 1);
    assert!(!why.contains("top.names[1]"));
    assert!(why.contains("Drivers (top.drivers): a latch"));
    assert!(why.contains("(top.stock): it must derive `Module`"));
    assert!(why.contains("(top.stock): hardware cannot be given as Verilog text"));
}

/// Goes through its child twice, which is no loop.
#[derive(Module, Default)]
struct Spiral {
    a: Signal<In, Bit>,
    child_z: Signal<Out, Bit>,
    child: Pair,
}

impl Logic for Spiral {
    #[hdl_gen]
    fn update(&mut self) {
        self.child.a.next = self.a.val();
        self.child.b.next = self.child.y.val();
        self.child_z.next = !self.child.z.val();
    }
}

#[test]
fn a_false_loop_and_a_clash_with_a_made_up_name_are_accepted() {
    lint(&emit(&Spiral::default(), "x").unwrap());
}
