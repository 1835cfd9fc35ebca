//! Cables and a switch, by default cut-through: frames go by destination MAC, at line rate, with seeded faults.
//! A link layer has one cable and no switch, so each frame goes to the other core.

mod coded;
mod faults;
mod inbox;
mod jack;
mod link;
mod mirror;
mod noise;
mod pacer;
mod receiver;
mod switch;
#[cfg(test)]
mod tests;
mod xgmii;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use fastrand::Rng;
use serde::Serialize;
use ttpgen_spec::config::Config;
use ttpgen_spec::header::{FRAMING_BYTES, HEADER_BYTES, MAX_PAYLOAD_BYTES};

use crate::frame::{self, Frame};
use crate::node::Beat;
use coded::Coded;
use faults::Dice;
pub use faults::{Faults, Verdict};
use inbox::{Arrival, Inbox, Transit};
pub(crate) use jack::Jack;
pub(crate) use link::cable_delay;
pub use noise::Noise;
use pacer::Pacer;
pub(crate) use pacer::goodput_limit;
use receiver::Receiver;
pub use switch::{PortCounts, Switch};
pub use xgmii::Forgeries;

/// The switch drops a frame that has waited behind this many bytes.
const QUEUE_BYTES: usize = 32 * 1024;
/// A reordered frame is late by up to the time of this many bytes.
const REORDER_BYTES: usize = 4 * (HEADER_BYTES + MAX_PAYLOAD_BYTES + FRAMING_BYTES);

/// What became of the frames that cores sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WireCounts {
    /// Frames sent.
    pub sent: u64,
    /// Frames lost to a fault, a filter or a cut.
    pub lost: u64,
    /// Frames corrupted.
    pub corrupted: u64,
    /// Frames delivered twice.
    pub duplicated: u64,
    /// Frames held back.
    pub reordered: u64,
    /// Frames dropped by the switch, because its queue was full.
    pub overflowed: u64,
}

struct Cable {
    address: u64,
    cut: bool,
    dice: Dice,
    pacer: Pacer,
    sending: Option<Rc<RefCell<Transit>>>,
    inbox: Inbox,
    receiver: Receiver,
}

type Filter = Box<dyn FnMut(usize, &mut Vec<u8>) -> Verdict>;

/// The network between the cores, which it numbers from 0.
pub struct Wire {
    /// Frames addressed to no core, oldest first: what scripted peers hear. They meet no faults.
    pub strays: VecDeque<Vec<u8>>,
    cables: Vec<Cable>,
    point_to_point: bool,
    mirrors: bool,
    /// A frame is routed once it is whole.
    stores: bool,
    pulled: bool,
    coded: Option<Coded>,
    filter: Option<Filter>,
    counts: WireCounts,
    queue_cycles: u64,
    reorder_cycles: u64,
}

impl Wire {
    pub(crate) fn new(config: &Config, addresses: &[u64], rng: &mut Rng) -> Self {
        let pacer = Pacer::new(config);
        let cable = |&address| Cable {
            address,
            cut: false,
            dice: Dice::new(rng.fork()),
            pacer: pacer.clone(),
            sending: None,
            inbox: Inbox::new(pacer.clone(), config.data_width / 8),
            receiver: Receiver::new(config, Rng::with_seed(!rng.get_seed())),
        };
        Self {
            strays: VecDeque::new(),
            cables: addresses.iter().map(cable).collect(),
            point_to_point: false,
            mirrors: false,
            stores: config.is_fabric() && !config.has_link_layer(),
            pulled: false,
            coded: None,
            filter: None,
            counts: WireCounts::default(),
            queue_cycles: pacer.cycles_for(QUEUE_BYTES),
            reorder_cycles: pacer.cycles_for(REORDER_BYTES),
        }
    }

    /// Sets the faults of every direction.
    pub fn set_faults(&mut self, faults: Faults) {
        self.cables
            .iter_mut()
            .for_each(|cable| cable.dice.faults = faults);
    }

    /// Sets the faults that the frames of one core meet.
    pub fn set_faults_from(&mut self, core: usize, faults: Faults) {
        self.cables[core].dice.faults = faults;
    }

    /// Cuts or restores a core's cable, both ways. Frames already under way still arrive.
    pub fn set_cut(&mut self, core: usize, cut: bool) {
        self.cables[core].cut = cut;
    }

    /// Lets `filter` judge each frame between cores. The switch then stores and forwards.
    ///
    /// # Panics
    /// If a core is part of the way through a frame.
    pub fn set_filter(&mut self, mut filter: impl FnMut(&Frame) -> Verdict + 'static) {
        self.set_tap(move |_, bytes| Frame::parse(bytes).map_or(Verdict::Pass, |it| filter(&it)));
    }

    /// As [`Self::set_filter`], with the sender's number and any frame's bytes, which may be changed.
    pub fn set_tap(&mut self, filter: impl FnMut(usize, &mut Vec<u8>) -> Verdict + 'static) {
        let between_frames = self.cables.iter().all(|cable| cable.sending.is_none());
        assert!(
            between_frames || self.stores,
            "a frame is being cut through"
        );
        self.stores = true;
        self.filter = Some(Box::new(filter));
    }

    /// What has become of the frames so far.
    pub fn counts(&self) -> WireCounts {
        let sum = |count: fn(&Cable) -> u64| self.cables.iter().map(count).sum::<u64>();
        let (sent, damaged) = self.coded.as_ref().map_or((0, 0), Coded::frames);
        WireCounts {
            sent: self.counts.sent + sent,
            lost: self.counts.lost + sum(|cable| cable.receiver.missed),
            corrupted: self.counts.corrupted + damaged + sum(|cable| cable.receiver.damaged),
            overflowed: sum(|cable| cable.inbox.overflows()),
            ..self.counts
        }
    }

    /// From now on, frames reach a core as fast as its port can carry them, with no gap.
    pub fn unpace(&mut self, core: usize) {
        self.cables[core].inbox.pacer.release();
    }

    /// From now on, each frame to a core pauses for `cycles` after so many `beats`.
    pub fn set_pause(&mut self, core: usize, beats: usize, cycles: u64) {
        self.cables[core].inbox.pause = (beats, cycles);
    }

    /// Whether no frame is under way.
    pub fn is_idle(&self) -> bool {
        (self.cables.iter()).all(|cable| cable.sending.is_none() && cable.inbox.is_empty())
    }

    /// Whether a frame is on its way to a core.
    pub fn is_delivering(&self, core: usize) -> bool {
        !self.cables[core].inbox.is_empty()
    }

    pub(crate) fn inject(&mut self, core: usize, bytes: Vec<u8>, bad: bool, due: u64) {
        (self.cables[core].inbox).push(Arrival::injected(bytes, bad, due));
    }

    /// Starts a cycle: whether the core's MAC takes a beat, and the beat that it delivers.
    #[inline]
    pub(crate) fn offer(&mut self, core: usize, cycle: u64) -> (bool, Option<(Beat, bool)>) {
        let cable = &mut self.cables[core];
        cable.pacer.end_cycle();
        let beat = cable.inbox.next(cycle);
        let beat = beat.and_then(|beat| cable.receiver.pass(beat, self.pulled, cycle));
        (cable.pacer.is_ready(), beat)
    }

    /// Takes a beat from a core. Returns the frame, if this beat ends it.
    pub(crate) fn take(&mut self, core: usize, beat: Beat, cycle: u64) -> Option<Vec<u8>> {
        let cable = &mut self.cables[core];
        cable.pacer.carry(beat.len(), beat.last);
        let starts = cable.sending.is_none();
        let frame = cable.sending.take().unwrap_or_default();
        beat.append_to(&mut frame.borrow_mut().bytes);
        if starts && !self.stores {
            self.route(core, &frame, cycle, Verdict::Pass);
        }
        if !beat.last {
            self.cables[core].sending = Some(frame);
            return None;
        }
        frame.borrow_mut().whole = true;
        let bytes = frame.borrow().bytes.clone();
        self.counts.sent += 1;
        if self.core_for(core, &bytes).is_none() {
            self.strays
                .extend((!self.cables[core].cut).then(|| bytes.clone()));
        } else if self.stores {
            if self.mirrors {
                mirror::reflect(&mut frame.borrow_mut().bytes, self.cables[1 - core].address);
            }
            let judge = |filter: &mut Filter| filter(core, &mut frame.borrow_mut().bytes);
            let verdict = self.filter.as_mut().map_or(Verdict::Pass, judge);
            frame.borrow_mut().bad = verdict == Verdict::Spoil;
            self.counts.corrupted += u64::from(verdict == Verdict::Spoil);
            self.route(core, &frame, cycle, verdict);
        }
        Some(bytes)
    }

    /// Ends the frame of a core that is in reset, as a MAC does when it runs dry: with a bad FCS.
    pub(crate) fn abandon(&mut self, core: usize) {
        if let Some(frame) = self.cables[core].sending.take() {
            frame.borrow_mut().abandon();
        }
    }

    fn core_for(&self, from: usize, bytes: &[u8]) -> Option<usize> {
        if self.point_to_point {
            return Some(1 - from);
        }
        let destination = frame::destination(bytes)?;
        self.cables
            .iter()
            .position(|cable| cable.address == destination)
    }

    fn route(&mut self, from: usize, frame: &Rc<RefCell<Transit>>, cycle: u64, verdict: Verdict) {
        let Some(to) = self.core_for(from, &frame.borrow().bytes) else {
            return;
        };
        let cut = self.pulled || self.cables[from].cut || self.cables[to].cut;
        let verdict = if cut { Verdict::Drop } else { verdict };
        let dice = &mut self.cables[from].dice;
        for fate in dice.fates(verdict, self.reorder_cycles, &mut self.counts) {
            let due = cycle + 1 + fate.delay;
            self.cables[to].inbox.push(Arrival {
                frame: frame.clone(),
                due,
                expires: due + self.queue_cycles,
                flipped_bit: fate.flipped_bit,
            });
        }
    }
}
