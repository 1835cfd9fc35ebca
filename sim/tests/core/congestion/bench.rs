//! The governor of `dojo` without its core. Round trips are in half ticks, and the target is 16.

use std::sync::LazyLock;

use ttpgen_gen::verilog::emit;
use ttpgen_sim::harness::{Part, PartModel};
use ttpgen_spec::config::Config;
use ttpgen_spec::registers::Register;

/// From a visit's feedback to the first read that shows its result.
pub const LATENCY: usize = 2;

static MODEL: LazyLock<PartModel> = LazyLock::new(|| {
    let governor = ttpgen_hdl::governor(&Config::preset("dojo").unwrap());
    PartModel::new(&emit(&*governor, "ttp").unwrap(), "ttp").unwrap()
});

#[derive(Clone, Copy, Debug, Default)]
pub struct Visit {
    pub slot: u16,
    pub fresh: bool,
    pub begins: bool,
    pub gain: u16,
    pub trip: Option<u16>,
    pub congested: bool,
    pub nacked: bool,
    pub timed_out: bool,
    pub cursor: u16,
    pub backlogged: bool,
}

pub struct Bench {
    pub part: Part,
}

impl Bench {
    /// Time stands still just after the stamps have wrapped, so most echoes are from before that.
    pub fn new() -> Self {
        let part = MODEL.power_up(1).unwrap();
        part.reset();
        assert_eq!(part.get("stamp"), 0);
        part.set("now", 0x8001u32);
        (0..200).for_each(|_| part.tick());
        assert_eq!(part.get("stamp"), 3);
        Self { part }
    }

    /// One cycle. Returns the window of `read_slot`.
    pub fn cycle(&self, visit: Option<Visit>, read_slot: u16) -> u16 {
        let part = &self.part;
        part.set("feedback_valid", visit.is_some());
        if let Some(visit) = visit {
            let stamp = part.get("stamp") as u16;
            part.set(
                "feedback_echo",
                visit.trip.map_or(0, |trip| stamp.wrapping_sub(trip)),
            );
            part.set("feedback_slot", visit.slot);
            part.set("feedback_fresh", visit.fresh);
            part.set("feedback_begins", visit.begins);
            part.set("feedback_gain", visit.gain);
            part.set("feedback_congested", visit.congested);
            part.set("feedback_nacked", visit.nacked);
            part.set("feedback_timed_out", visit.timed_out);
            part.set("feedback_cursor", visit.cursor);
            part.set("feedback_backlogged", visit.backlogged);
        }
        part.set("read_slot", read_slot);
        part.tick();
        part.get("window") as u16
    }

    /// Returns the link's window after the visit, which is then well over.
    pub fn visit(&self, visit: Visit) -> u16 {
        self.cycle(Some(visit), 0);
        (0..2 * LATENCY).for_each(|_| _ = self.cycle(None, 0));
        self.window(visit.slot)
    }

    pub fn window(&self, slot: u16) -> u16 {
        self.cycle(None, slot)
    }

    pub fn write(&self, register: &str, value: u32) {
        self.select(register);
        self.part.set("bus_data", value);
        self.part.set("bus_write", true);
        self.part.tick();
        self.part.set("bus_write", false);
        self.part.tick();
    }

    pub fn read(&self, register: &str) -> u64 {
        self.select(register);
        self.part.tick();
        self.part.get("read_data")
    }

    fn select(&self, register: &str) {
        self.part
            .set("bus_address", Register::find(register).unwrap().address);
    }
}
