//! The cable between two cores on XGMII: the emitted PCS at each end, and its 66-bit stream between.

use std::collections::VecDeque;
use std::rc::Rc;

use anyhow::Result;
use fastrand::Rng;
use ttpgen_spec::config::{Config, Top};

use super::noise::{BLOCK_BITS, BLOCK_MASK, Errors, Noise};
use super::xgmii::{Forgeries, Watcher, Word};
use crate::model::{Group, Pins, Port};

const RESET_CYCLES: u64 = 16;
/// More than a word takes through both PCS and the gearbox.
const PCS_CYCLES: u64 = 16;

/// One direction of an XGMII.
struct Xgmii {
    data: Port,
    control: Port,
}

impl Xgmii {
    fn new(pins: &Pins, direction: &str) -> Result<Self> {
        Ok(Self {
            data: pins.port(&format!("xgmii_{direction}d"))?,
            control: pins.port(&format!("xgmii_{direction}c"))?,
        })
    }

    fn pass_to(&self, other: &Self) -> Word {
        let (data, control) = (self.data.get(), self.control.get());
        other.data.set(data);
        other.control.set(control);
        Word {
            data: data as u64,
            control: control as u8,
        }
    }
}

/// From one core to the other.
struct Direction {
    from_core: Xgmii,
    to_encoder: Xgmii,
    /// Header and data.
    sent: [Port; 2],
    errors: Errors,
    flying: VecDeque<u128>,
    /// The gearbox cuts each block from the last two, this many bits into the older.
    older: u128,
    offset: u64,
    slip: Port,
    received: [Port; 2],
    from_decoder: Xgmii,
    to_core: Xgmii,
    watcher: Watcher,
}

pub(super) struct Coded {
    pub forgeries: Forgeries,
    directions: [Direction; 2],
    resets: Vec<Port>,
    rx_clocks: Vec<Port>,
    pcs: Rc<Group>,
}

impl Coded {
    pub fn new(cores: &[Pins], rng: &mut Rng) -> Result<Self> {
        let mut config = Config::default();
        config.top = Top::Pcs;
        let group = Group::new(&config, 0, 2, rng.u64(..), None)?;
        let pcs = [group.pins(0), group.pins(1)];
        let block = |pins: &Pins, direction: &str| -> Result<_> {
            let port = |part| pins.port(&format!("serdes_{direction}_{part}"));
            Ok([port("header")?, port("data")?])
        };
        let mut direction = |from: usize, to: usize| -> Result<_> {
            Ok(Direction {
                from_core: Xgmii::new(&cores[from], "tx")?,
                to_encoder: Xgmii::new(&pcs[from], "tx")?,
                sent: block(&pcs[from], "tx")?,
                errors: Errors::new(rng.fork()),
                flying: VecDeque::new(),
                older: 0,
                offset: rng.u64(..BLOCK_BITS),
                slip: pcs[to].port("serdes_rx_bitslip")?,
                received: block(&pcs[to], "rx")?,
                from_decoder: Xgmii::new(&pcs[to], "rx")?,
                to_core: Xgmii::new(&cores[to], "rx")?,
                watcher: Watcher::default(),
            })
        };
        let of_both = |name| pcs.iter().map(move |pins| pins.input(name));
        Ok(Self {
            forgeries: Forgeries::default(),
            directions: [direction(0, 1)?, direction(1, 0)?],
            resets: of_both("rst")
                .chain(of_both("rx_rst"))
                .collect::<Result<_>>()?,
            rx_clocks: of_both("rx_clk").collect::<Result<_>>()?,
            pcs: group,
        })
    }

    pub fn set_noise(&mut self, noise: Noise) {
        (self.directions.iter_mut()).for_each(|direction| direction.errors.set(noise));
    }

    /// Frames sent, and those that did not arrive as they were.
    pub fn frames(&self) -> (u64, u64) {
        let [a, b] = self
            .directions
            .each_ref()
            .map(|direction| &direction.watcher);
        (a.sent + b.sent, a.damaged + b.damaged)
    }

    /// Moves one core's stream on by a cycle. Returns the frame that the core ends in it.
    pub fn carry(&mut self, from: usize, cycle: u64, delay: u64, pulled: bool) -> Option<Vec<u8>> {
        (self.resets.iter()).for_each(|reset| reset.drive(cycle < RESET_CYCLES));
        let way = &mut self.directions[from];
        let [header, data] = way.sent.each_ref().map(Port::get);
        way.flying
            .push_back((data << 2 | header) ^ way.errors.next());
        way.flying.resize(delay as usize + 1, 0);
        let newer = way.flying.pop_front().filter(|_| !pulled).unwrap_or(0);
        way.offset = (way.offset + u64::from(way.slip.is_high())) % BLOCK_BITS;
        let block = (way.older >> way.offset | newer << (BLOCK_BITS - way.offset)) & BLOCK_MASK;
        way.older = newer;
        way.received[0].set(block & 3);
        way.received[1].set(block >> 2);

        let arriving = way.from_decoder.pass_to(&way.to_core);
        let leaving = way.from_core.pass_to(&way.to_encoder);
        way.watcher.receive(arriving, cycle, &mut self.forgeries);
        (way.watcher).send(leaving, cycle + delay + PCS_CYCLES, &mut self.forgeries)
    }

    /// Sets both clocks of each PCS.
    pub fn clock(&self, level: bool) {
        self.rx_clocks.iter().for_each(|clock| clock.drive(level));
        self.pcs.clock(level, 0);
    }
}
