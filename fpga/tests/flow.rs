//! The whole flow, on a design small enough to count by hand.

use std::num::NonZeroU32;

use ttpgen_fpga::{DEVICES, Options, Report, synthesize, synthesize_xilinx};
use ttpgen_hdl::prelude::*;

/// Adds up its input.
#[derive(Default, Module)]
struct Total {
    clock: Signal<In, Domain>,
    step: Signal<In, Bits<16>>,
    sum: Signal<Out, Bits<16>>,
    total: Reg<Bits<16>>,
}

impl Logic for Total {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, total);
        self.total.d.next = self.total.q.val() + self.step.val();
        self.sum.next = self.total.q.val();
    }
}

/// Two totals in a row, and a memory of the second.
#[derive(Module)]
struct Core {
    clock: Signal<In, Domain>,
    step: Signal<In, Bits<16>>,
    address: Signal<In, Bits<20>>,
    word: Signal<Out, Bits<16>>,
    first: Total,
    second: Total,
    memory: Ram<Bits<16>>,
}

impl Logic for Core {
    #[hdl_gen]
    fn update(&mut self) {
        self.first.clock.next = self.clock.val();
        self.first.step.next = self.step.val();
        self.second.clock.next = self.clock.val();
        self.second.step.next = self.first.sum.val();
        self.memory.clock.next = self.clock.val();
        self.memory.write.next = true;
        self.memory.write_address.next = bit_cast::<20, 16>(self.first.sum.val());
        self.memory.write_data.next = self.second.sum.val();
        self.memory.read.next = true;
        self.memory.read_address.next = self.address.val();
        self.word.next = self.memory.read_data.val();
    }
}

fn measure(options: &Options) -> Report {
    let core = Core {
        clock: Signal::default(),
        step: Signal::default(),
        address: Signal::default(),
        word: Signal::default(),
        first: Total::default(),
        second: Total::default(),
        memory: Ram::new(1024),
    };
    let design = ttpgen_gen::verilog::emit(&core, "tiny").unwrap();
    let dir = tempfile::tempdir().unwrap();
    synthesize(&design, options, &dir.path().join("a folder"), |_| {}).unwrap()
}

/// Two memories that are read at one pointer, and whether the smaller one gives all ones.
#[derive(Module)]
struct Lookup {
    clock: Signal<In, Domain>,
    address: Signal<In, Bits<20>>,
    word: Signal<In, Bits<36>>,
    is_full: Signal<Out, Bit>,
    stored: Signal<Out, Bits<36>>,
    pointer: Reg<Bits<20>>,
    ones: Reg<Bit>,
    small: AsyncRam<Bits<36>>,
    large: Ram<Bits<36>>,
}

impl Logic for Lookup {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, pointer, ones);
        self.pointer.d.next = self.address.val();
        self.small.clock.next = self.clock.val();
        self.small.write.next = true;
        self.small.write_address.next = self.address.val();
        self.small.write_data.next = self.word.val();
        self.small.read_address.next = self.pointer.q.val();
        self.ones.d.next = self.small.read_data.val().all();
        self.is_full.next = self.ones.q.val();
        self.large.clock.next = self.clock.val();
        self.large.write.next = true;
        self.large.write_address.next = self.address.val();
        self.large.write_data.next = self.word.val();
        self.large.read.next = true;
        self.large.read_address.next = self.pointer.q.val();
        self.stored.next = self.large.read_data.val();
    }
}

#[test]
fn xilinx_cells_are_counted_and_a_path_runs_through_lut_ram() {
    let lookup = Lookup {
        clock: Signal::default(),
        address: Signal::default(),
        word: Signal::default(),
        is_full: Signal::default(),
        stored: Signal::default(),
        pointer: Reg::default(),
        ones: Reg::default(),
        small: AsyncRam::new(64),
        large: Ram::new(1024),
    };
    let design = ttpgen_gen::verilog::emit(&lookup, "tiny").unwrap();
    let dir = tempfile::tempdir().unwrap();
    let report = synthesize_xilinx(&design, &dir.path().join("a folder"), |_| {}).unwrap();

    // Eight LUTs hold seven bits of a word, and 36 bits take at least 7 LUTs in two levels.
    assert!((7..=12).contains(&report.logic_luts), "{report}");
    assert_eq!(report.luts, 6 * 8 + report.logic_luts);
    assert_eq!((report.flip_flops, report.block_rams), (10 + 1, 1.0));
    let memories: Vec<_> = (report.memories.iter())
        .map(|memory| (&memory.name[..7], memory.luts))
        .collect();
    assert_eq!(memories, [("u_small", 48), ("u_large", 0)]);
    let path = &report.deepest_paths[0];
    assert!((3..=4).contains(&path.levels), "{report}");
    assert_eq!((&*path.from, &*path.to), ("pointer_q", "ones_q"));
}

#[test]
fn the_area_is_the_designs_own() {
    let mut options = Options::new(100_000_000);
    options.seeds = None;
    options.by_module = true;
    let report = measure(&options);

    let area = &report.area;
    assert_eq!((area.flip_flops, area.block_rams), (2 * 16, 1));
    assert_eq!((area.luts, area.carry_luts), (2 * 16, 2 * 16));
    assert_eq!(area.port_flip_flops, 1 + 16 + 20 + 16);
    let total = &report.modules[0];
    assert_eq!(
        (&*total.name, total.instances, total.luts, total.flip_flops),
        ("tiny_total", 2, 32, 32)
    );
    assert_eq!(report.fmax_mhz, None);
    assert!(!report.meets_timing());
}

#[test]
fn the_worst_route_counts_and_its_path_has_the_designs_names() {
    let mut options = Options::new(1_000_000_000);
    options.device = &DEVICES[1];
    let report = measure(&options);

    let seeds: Vec<_> = report.routes.iter().map(|route| route.seed).collect();
    assert_eq!(seeds, [1, 2, 3]);
    assert!(!report.meets_timing());
    for route in &report.routes {
        assert!(report.fmax_mhz.unwrap() <= route.fmax_mhz);
        // On this part nothing is slower than block RAM, whose path ends in the port's register.
        let path = &route.critical_path;
        assert!(
            path.from.starts_with("u_memory") && path.to.starts_with("port_word"),
            "{route}"
        );
        assert_eq!(route.slowest_endpoints[0].name, "port_word");
        let period_ns = path.logic_ns + path.routing_ns;
        assert!((1e3 / route.fmax_mhz - period_ns).abs() < 0.03, "{route}");
    }

    options.clock_hz = 50_000_000;
    options.seeds = NonZeroU32::new(1);
    assert!(measure(&options).meets_timing());
}
