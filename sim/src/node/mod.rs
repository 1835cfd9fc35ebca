//! One core with the user logic around it. Every output is checked against its protocol, always.

mod bus;
mod mac;
mod payloads;
mod per_vc;
mod reader;
mod sender;
mod side;
mod stream;
mod switch;

use std::collections::VecDeque;

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use ttpgen_spec::config::{Carrier, Config};
use ttpgen_spec::event::Event;
use ttpgen_spec::registers::Register;

use crate::frame::node_of;
use crate::memory::Memory;
use crate::model::{Pins, Port};

pub(crate) use bus::{Access, Bus};
pub(crate) use mac::Mac;
pub(crate) use payloads::Payloads;
pub use per_vc::PerVc;
pub use reader::{Packet, Reader};
pub use sender::Sender;
pub use side::Side;
pub use stream::Pace;
pub(crate) use stream::{Beat, Steady, low_lanes};
pub(crate) use switch::SwitchNode;

/// What the core's manual promises is enough.
const RESET_CYCLES: u32 = 16;

pub(crate) fn address_of(register: &str) -> Result<u16> {
    Ok(Register::find(register)
        .with_context(|| format!("there is no register {register}"))?
        .address)
}

/// The virtual channel for a simulation that needs just one.
pub(crate) fn first_user_vc(config: &Config) -> Result<usize> {
    config.user_vcs().next().context(
        "remote memory takes both VCs of this core, so none is left for packets\n  remedy: use --set vcs=3, or --set memory.enabled=false",
    )
}

/// The entries of the link table that one virtual channel can take.
pub(crate) fn links_of_one_vc(config: &Config) -> usize {
    config.max_links - (config.vcs - 1) * config.reserved_links()
}

/// A core, its senders and readers, and its register bus.
pub struct Node {
    /// A sender for each virtual channel that has ports.
    pub senders: PerVc<Sender>,
    /// A reader for each virtual channel that has ports.
    pub readers: PerVc<Reader>,
    /// The side port, if the core has one.
    pub side: Option<Side>,
    /// What is on the memory engine's ports, if the core has one.
    pub memory: Option<Box<Memory>>,
    /// Events read so far, oldest first.
    pub events: VecDeque<Event>,
    /// When an event may be read.
    pub event_pace: Pace,
    /// A core on XGMII has its MAC inside.
    pub(crate) macs: Vec<Mac>,
    pub(crate) bus: Bus,
    pub(crate) has_link_layer: bool,
    pub(crate) has_network: bool,
    address: u64,
    reset_left: u32,
    steady_event: Steady<u64>,
    rng: Rng,
    ports: Ports,
}

struct Ports {
    reset: Port,
    event_data: Port,
    event_valid: Port,
    event_ready: Port,
    irq: Port,
    tx_idle: Port,
    /// Of a core whose one MAC is driven from elsewhere, too.
    mac_down: Option<Port>,
}

impl Node {
    pub(crate) fn new(pins: &Pins, config: &Config, address: u64, rng: Rng) -> Result<Self> {
        pins.port("local_mac")?.set(address.into());
        let mut node = Self {
            senders: PerVc::new(config.user_vcs(), |vc| Sender::new(pins, vc))?,
            readers: PerVc::new(config.user_vcs(), |vc| Reader::new(pins, vc))?,
            side: config
                .network_side_port
                .then(|| Side::new(pins))
                .transpose()?,
            memory: (config
                .memory_enabled
                .then(|| Memory::new(pins).map(Box::new)))
            .transpose()?,
            events: VecDeque::new(),
            event_pace: Pace::Always,
            macs: match config.link_carrier {
                Carrier::Framed => Mac::all(pins, config)?,
                _ => Vec::new(),
            },
            bus: Bus::new(pins)?,
            has_link_layer: config.has_link_layer(),
            has_network: config.has_network(),
            address,
            reset_left: 0,
            steady_event: Steady::new(),
            rng,
            ports: Ports {
                reset: pins.input("rst")?,
                event_data: pins.port("m_axis_event_tdata")?,
                event_valid: pins.port("m_axis_event_tvalid")?,
                event_ready: pins.input("m_axis_event_tready")?,
                irq: pins.port("irq")?,
                tx_idle: pins.port("tx_idle")?,
                mac_down: pins.input("mac_down").ok(),
            },
        };
        node.reset();
        Ok(node)
    }

    /// The node number: the low 24 bits of the MAC address.
    pub fn id(&self) -> u32 {
        node_of(self.address)
    }

    /// What is on the memory engine's ports.
    ///
    /// # Panics
    /// If the core has no engine.
    pub fn memory(&mut self) -> &mut Memory {
        self.memory.as_mut().expect("memory.enabled is not set")
    }

    /// Holds the core in reset from the next cycle on, then writes the kept settings again.
    pub fn reset(&mut self) {
        self.reset_left = RESET_CYCLES;
        self.senders.iter_mut().for_each(Sender::reset);
        self.readers.iter_mut().for_each(Reader::reset);
        self.macs.iter_mut().for_each(Mac::reset);
        self.side.iter_mut().for_each(Side::reset);
        self.memory.iter_mut().for_each(|memory| memory.reset());
        self.bus.reset();
        self.steady_event = Steady::new();
    }

    /// Whether the core is being reset, so that its outputs mean nothing.
    pub fn in_reset(&self) -> bool {
        self.reset_left > 0
    }

    /// Starts a write to a register, without waiting for it.
    pub fn post(&mut self, register: &str, value: u32) -> Result<()> {
        self.bus.start(Access::Write(address_of(register)?, value));
        Ok(())
    }

    /// Starts to read a register, and returns a ticket for [`Self::answer`].
    pub fn ask(&mut self, register: &str) -> Result<usize> {
        Ok(self.bus.start(Access::Read(address_of(register)?)))
    }

    /// What was read, from the cycle in which it comes until the next access ends.
    pub fn answer(&self, ticket: usize) -> Option<u32> {
        self.bus.answer(ticket).map(|(data, _)| data)
    }

    /// Posts a write now and after every reset, as a host's start-up code would.
    pub fn keep_setting(&mut self, register: &str, value: u32) -> Result<()> {
        self.bus.keep_only(address_of(register)?, value);
        Ok(())
    }

    /// The same for a run of writes by address, such as those that fill an entry of a table.
    pub fn keep_writes(&mut self, writes: &[(u16, u32)]) {
        self.bus.keep(writes);
    }

    /// The `tx_idle` bit of a virtual channel.
    pub fn tx_idle(&self, vc: usize) -> bool {
        !self.in_reset() && self.ports.tx_idle.get() >> vc & 1 != 0
    }

    /// Whether every packet has been accepted, and none is outstanding.
    pub fn has_sent_all(&self) -> bool {
        (self.senders.vcs()).all(|vc| self.senders[vc].waiting() == 0 && self.tx_idle(vc))
    }

    /// Takes the next event, and fails if it ends a link that had packets outstanding.
    pub(crate) fn ensure_nothing_unknown(&mut self) -> Result<()> {
        if let Some(event) = self.events.pop_front().filter(|event| event.unknown > 0) {
            let (id, peer, unknown) = (self.id(), event.node, event.unknown);
            bail!(
                "the link from node {id} to node {peer} ended, leaving the outcome of {unknown} packets unknown"
            );
        }
        Ok(())
    }

    /// The `irq` output.
    pub fn irq(&self) -> bool {
        self.ports.irq.is_high()
    }

    /// Drives the `mac_down` input of a core with one port.
    pub fn set_mac_down(&mut self, down: bool) {
        self.ports.mac_down.iter().for_each(|port| port.drive(down));
    }

    /// Sets the inputs for a cycle.
    #[inline]
    pub(crate) fn drive(&mut self, cycle: u64) {
        self.ports.reset.drive(self.in_reset());
        if self.in_reset() {
            return;
        }
        let rng = &mut self.rng;
        self.senders
            .iter_mut()
            .for_each(|sender| sender.drive(cycle, rng));
        self.readers
            .iter_mut()
            .for_each(|reader| reader.drive(cycle, rng));
        self.side.iter_mut().for_each(|side| side.drive(cycle, rng));
        if let Some(memory) = &mut self.memory {
            memory.drive(cycle, rng);
        }
        self.bus.drive(rng);
        self.ports
            .event_ready
            .drive(self.event_pace.allows(cycle, rng));
    }

    /// Reads the outputs just before the clock edge, and gives `sent` the beat that each MAC takes.
    #[inline]
    pub(crate) fn sample(&mut self, cycle: u64, sent: impl FnMut(usize, Beat)) -> Result<()> {
        if self.in_reset() {
            self.reset_left -= 1;
            return Ok(());
        }
        self.senders.iter_mut().for_each(Sender::sample);
        for reader in self.readers.iter_mut() {
            reader.sample(cycle)?;
        }
        self.side.iter_mut().try_for_each(Side::sample)?;
        if let Some(memory) = &mut self.memory {
            memory.sample(cycle)?;
        }
        self.bus.sample()?;
        let Ports {
            event_valid,
            event_data,
            event_ready,
            ..
        } = &self.ports;
        let offered = event_valid.is_high().then(|| event_data.get() as u64);
        if let Some(bits) =
            self.steady_event
                .take("m_axis_event", offered, event_ready.is_high())?
        {
            let event =
                Event::decode(bits).with_context(|| format!("m_axis_event gave {bits:#x}"))?;
            self.events.push_back(event);
        }
        mac::sample(&mut self.macs, sent)
    }
}
