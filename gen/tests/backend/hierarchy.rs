//! Children, bundles and the names of modules and ports.

use ttpgen_gen::verilog::{Direction, emit};
use ttpgen_hdl::prelude::*;

use crate::lockstep::lockstep;
use crate::statements::{Frame, frame};
use crate::tools::text;

#[derive(LogicInterface, Default)]
#[join = "Sink"]
struct Source<T: Synth> {
    data: Signal<Out, T>,
    valid: Signal<Out, Bit>,
    ready: Signal<In, Bit>,
}

#[derive(LogicInterface, Default)]
#[join = "Source"]
struct Sink<T: Synth> {
    data: Signal<In, T>,
    valid: Signal<In, Bit>,
    ready: Signal<Out, Bit>,
}

/// Holds one item.
#[derive(Module, Default)]
struct Stage<T: Synth> {
    clock: Signal<In, Domain>,
    up: Sink<T>,
    down: Source<T>,
    item: Reg<T>,
    full: Reg<Bit>,
}

impl<T: Synth> Logic for Stage<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, item, full);
        self.up.ready.next = !self.full.q.val() || self.down.ready.val();
        if self.up.ready.val() {
            self.item.d.next = self.up.data.val();
            self.full.d.next = self.up.valid.val();
        }
        self.down.data.next = self.item.q.val();
        self.down.valid.next = self.full.q.val();
    }
}

type Item = Frame<12>;

/// Two stages for each lane.
#[derive(Module, Default)]
struct TwoLanes {
    clock: Signal<In, Domain>,
    /// Items to delay.
    s_lane: [Sink<Item>; 2],
    m_lane: [Source<Item>; 2],
    pause: Signal<In, Bit>,
    front: [Stage<Item>; 2],
    back: [Stage<Item>; 2],
    absent: Vec<Stage<Item>>,
}

impl Logic for TwoLanes {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.front.len() {
            clock!(self, clock, front[i], back[i]);
            Sink::<Item>::link(&mut self.s_lane[i], &mut self.front[i].up);
            Source::<Item>::join(&mut self.front[i].down, &mut self.back[(i + 1) % 2].up);
            Source::<Item>::link(&mut self.m_lane[i], &mut self.back[i].down);
        }
        if self.pause.val() {
            self.back[0].up.valid.next = false;
        }
        for i in 0..self.absent.len() {
            clock!(self, clock, absent[i]);
        }
    }
}

fn two_lanes() -> TwoLanes {
    let mut block = TwoLanes::default();
    for stage in &mut block.back {
        stage.item = Reg::no_reset().fit(&[("next", 3)].into());
    }
    block
}

#[test]
fn joined_children() {
    let design = lockstep(two_lanes(), |block, clock, random| {
        block.clock.next = clock;
        block.pause.next = random.bit();
        for lane in 0..2 {
            block.s_lane[lane].data.next = frame(random);
            block.s_lane[lane].valid.next = random.bit();
            block.m_lane[lane].ready.next = random.bit();
        }
    });
    insta::assert_snapshot!(text(&design));
}

#[test]
fn equal_instances_share_a_module_and_others_are_named_after_their_field() {
    let design = emit(&two_lanes(), "x").unwrap();
    let names: Vec<_> = design.modules.iter().map(|module| &module.name).collect();
    assert_eq!(names, ["x_stage_front0", "x_stage_back0", "x_two_lanes"]);
    assert_eq!(design.top, "x_two_lanes");
    assert_eq!(design, emit(&two_lanes(), "x").unwrap());
}

#[test]
fn ports_are_listed_with_their_documentation() {
    let ports = emit(&two_lanes(), "x").unwrap().ports;
    let names: Vec<_> = ports.iter().map(|port| &port.name).collect();
    assert_eq!(names[..4], ["clk", "rst", "s_lane0_opcode", "s_lane0_next"]);
    assert_eq!((ports[3].width, &*ports[3].doc), (10, "Items to delay."));
    assert_eq!(
        (&*ports[7].name, ports[7].direction),
        ("s_lane0_ready", Direction::Output)
    );
}
