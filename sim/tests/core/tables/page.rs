//! The registers without the engine.

use std::sync::LazyLock;

use ttpgen_gen::verilog::emit;
use ttpgen_sim::harness::{Part, PartModel};
use ttpgen_spec::config::Config;
use ttpgen_spec::memory::{Region, Window};
use ttpgen_spec::registers::*;

const REGION: Region = Region {
    base: 0x1234_5678_9000,
    size: 0x8000_0000_1000,
    rights: 0b1011,
    key: 0xfeed_5eed,
};
const WINDOW: Window = Window {
    base: 0x7fff_ffff_f000,
    size: 0x2000,
    node: 0xab_cdef,
    remote: 0xc000_1234_5000,
    key: 0x8000_0001,
};

static CONFIG: LazyLock<Config> = LazyLock::new(|| {
    let settings = [
        "memory.enabled=true",
        "memory.max_regions=5",
        "memory.max_windows=5",
        "memory.request_vc=2",
    ];
    let mut config = Config::from_settings("10g", &settings).unwrap();
    config.memory_regions = vec![REGION, Region { key: 7, ..REGION }];
    config.memory_windows = vec![WINDOW];
    config
});
static MODEL: LazyLock<PartModel> = LazyLock::new(|| {
    let page = ttpgen_hdl::memory_page(&CONFIG);
    PartModel::new(&emit(&*page, "ttp").unwrap(), "ttp").unwrap()
});

/// What the engine is given: each entry, if it is open.
type Tables = (Vec<Option<Region>>, Vec<Option<Window>>);

struct Page(Part);

impl Page {
    fn new() -> Self {
        let part = MODEL.power_up(1).unwrap();
        part.reset();
        Self(part)
    }

    fn read(&self, address: u16) -> u32 {
        self.0.set("bus_address", address);
        self.0.tick();
        for _ in 0..100 {
            if self.0.get("busy") == 0 {
                return self.0.get("read_data") as u32;
            }
            self.0.tick();
        }
        panic!("a read of {address:#x} never ends");
    }

    fn write(&self, address: u16, value: u32) {
        self.read(address);
        self.0.set("bus_data", value);
        self.0.set("bus_write", true);
        self.0.tick();
        self.0.set("bus_write", false);
    }

    fn tables(&self) -> Tables {
        let region = |index| {
            let get = |field: &str| self.0.get(&format!("regions{index}_{field}"));
            (get("rights") != 0).then(|| Region {
                base: get("first_page") << 12,
                size: (get("last_page") + 1).wrapping_sub(get("first_page")) << 12,
                rights: get("rights") as u32,
                key: get("key") as u32,
            })
        };
        let window = |index| {
            let get = |field: &str| self.0.get(&format!("windows{index}_{field}"));
            (get("open") != 0).then(|| Window {
                base: get("first_page") << 12,
                size: (get("last_page") + 1).wrapping_sub(get("first_page")) << 12,
                node: get("node") as u32,
                remote: get("remote_page") << 12,
                key: get("key") as u32,
            })
        };
        ((0..5).map(region).collect(), (0..5).map(window).collect())
    }
}

fn configured() -> Tables {
    let regions = (0..5).map(|index| CONFIG.memory_regions.get(index).copied());
    let windows = (0..5).map(|index| CONFIG.memory_windows.get(index).copied());
    (regions.collect(), windows.collect())
}

fn listed() -> Vec<Register> {
    [MEMORY_COUNTERS, MEMORY_IDENTITY, REGIONS, WINDOWS].concat()
}

#[test]
fn reset_restores_the_configuration() {
    let page = Page::new();
    for _ in 0..2 {
        assert_eq!(page.tables(), configured());
        for register in listed() {
            let stated = (register.reset)(&CONFIG);
            assert_eq!(page.read(register.address), stated, "{}", register.name);
        }
        let words = |index| {
            [REGION.writes(index), WINDOW.writes(index)].map(|writes| {
                page.write(writes[0].0, writes[0].1);
                page.0.tick();
                Vec::from_iter(writes[1..].iter().map(|&(address, _)| page.read(address)))
            })
        };
        // The closed entries are all alike.
        assert_eq!([words(3), words(4)], [words(2), words(2)]);
        page.write(REGION_SELECT.address, 0);
        page.write(WINDOW_SELECT.address, 0);
        let closing = [(REGION_RIGHTS.address, 0), (WINDOW_KEY.address, 1)];
        let writes = [closing.to_vec(), REGION.writes(2), WINDOW.writes(4)].concat();
        (writes.into_iter()).for_each(|(address, value)| page.write(address, value));
        page.0.reset();
    }
}

#[test]
fn an_entry_is_closed_from_its_first_write_to_its_last_and_then_reads_back() {
    let (page, mut due) = (Page::new(), configured());
    let mut random = fastrand::Rng::with_seed(6);
    for round in 0..200 {
        let [base, remote, size] = [(); 3].map(|()| random.u64(1..1 << 35) << 12);
        let (key, node, rights) = (random.u32(..), random.u32(..1 << 24), random.u32(1..16));
        let (mut closed, mut open) = (due.clone(), due.clone());
        let mut writes = if round % 2 == 0 {
            let (index, region) = (
                random.usize(..5),
                Region {
                    base,
                    size,
                    rights,
                    key,
                },
            );
            (closed.0[index], open.0[index]) = (None, Some(region));
            region.writes(index)
        } else {
            let (index, window) = (
                random.usize(..5),
                Window {
                    base,
                    size,
                    node,
                    remote,
                    key,
                },
            );
            (closed.1[index], open.1[index]) = (None, Some(window));
            window.writes(index)
        };
        let last = writes.len() - 1;
        random.shuffle(&mut writes[1..last]);
        for (step, &(address, value)) in writes.iter().enumerate() {
            page.write(address, value);
            if step > 0 {
                due = if step < last { &closed } else { &open }.clone();
            }
            assert_eq!(page.tables(), due, "round {round}, write {step}");
            page.0.tick();
        }
        for (address, value) in writes {
            assert_eq!(page.read(address), value, "round {round}, {address:#x}");
        }
    }
}

#[test]
fn other_entries_and_addresses_hold_nothing() {
    let page = Page::new();
    let listed: Vec<_> = listed().iter().map(|register| register.address).collect();
    let near = (listed.iter()).flat_map(|address| (2..16).map(move |bit| address ^ 1 << bit));
    for address in near.filter(|address| !listed.contains(address)) {
        page.write(address, u32::MAX);
        assert_eq!(page.read(address), 0, "{address:#x}");
    }
    for index in [5, 8, 16, 255] {
        for writes in [REGION.writes(index), WINDOW.writes(index)] {
            for (step, (address, value)) in writes.into_iter().enumerate() {
                page.write(address, value);
                page.0.tick();
                assert_eq!(page.read(address), if step == 0 { value } else { 0 });
            }
        }
    }
    assert_eq!(page.tables(), configured());
}

#[test]
fn every_source_reaches_every_counter() {
    let page = Page::new();
    for (index, counter) in MEMORY_COUNTERS.iter().enumerate() {
        for source in 0..2 {
            let port = format!("counts{source}_{}", counter.name);
            page.0.set(&port, true);
            (0..=index).for_each(|_| page.0.tick());
            page.0.set(&port, false);
        }
    }
    (0..40).for_each(|_| page.0.tick());
    for (index, counter) in (1..).zip(MEMORY_COUNTERS) {
        assert_eq!(page.read(counter.address), 2 * index, "{}", counter.name);
    }
}
