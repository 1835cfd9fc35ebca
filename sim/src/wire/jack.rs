//! One end of a point-to-point cable: what a port sends at line rate, and what reaches it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use fastrand::Rng;
use ttpgen_spec::config::Config;

use super::faults::Dice;
use super::inbox::{Arrival, Inbox, Transit};
use super::pacer::Pacer;
use super::receiver::Receiver;
use super::{Faults, REORDER_BYTES, Verdict, WireCounts};
use crate::node::Beat;

type Tap = Box<dyn FnMut(u64, &mut Vec<u8>) -> Verdict>;

/// A frame that is going out.
#[derive(Default)]
struct Sending {
    frame: Rc<RefCell<Transit>>,
    /// The cycle of its first beat, if it waits for the tap.
    held_since: Option<u64>,
}

pub(crate) struct Jack {
    /// The number of the jack at the cable's other end.
    pub peer: Option<usize>,
    /// What a scripted port has sent.
    pub heard: Option<VecDeque<Vec<u8>>>,
    pub tap: Option<Tap>,
    /// The MAC takes no beat.
    pub stalled: bool,
    /// Bytes sent, without FCS, preamble and gap.
    pub bytes: u64,
    pub counts: WireCounts,
    cut: bool,
    dice: Dice,
    pacer: Pacer,
    sending: Option<Sending>,
    inbox: Inbox,
    receiver: Receiver,
}

impl Jack {
    pub fn new(config: &Config, rng: &mut Rng) -> Self {
        Self {
            peer: None,
            heard: None,
            tap: None,
            stalled: false,
            bytes: 0,
            counts: WireCounts::default(),
            cut: false,
            dice: Dice::new(rng.fork()),
            pacer: Pacer::new(config),
            sending: None,
            inbox: Inbox::new(Pacer::new(config), config.port_width() / 8),
            receiver: Receiver::new(config, rng.fork()),
        }
    }

    pub fn faults(&mut self) -> &mut Faults {
        &mut self.dice.faults
    }

    /// Nothing passes a cut end, either way, and what was on its way to it is lost.
    pub fn set_cut(&mut self, cut: bool) {
        self.cut = cut;
        if cut {
            self.inbox.clear();
            (self.sending.iter_mut()).for_each(|sending| sending.held_since = None);
        }
    }

    pub fn is_cut(&self) -> bool {
        self.cut
    }

    pub fn is_idle(&self) -> bool {
        self.sending.is_none() && self.inbox.is_empty()
    }

    pub fn inject(&mut self, bytes: Vec<u8>, bad: bool, due: u64) {
        self.inbox.push(Arrival::injected(bytes, bad, due));
    }

    /// Starts a cycle: whether the MAC takes a beat, and the beat that it delivers.
    #[inline]
    pub fn offer(&mut self, cycle: u64) -> (bool, Option<(Beat, bool)>) {
        self.pacer.end_cycle();
        let beat = self.inbox.next(cycle);
        let beat = beat.and_then(|beat| self.receiver.pass(beat, self.cut, cycle));
        (self.pacer.is_ready() && !self.stalled, beat)
    }

    /// Takes a beat from the port of jack `from`.
    pub fn take(jacks: &mut [Self], from: usize, beat: Beat, cycle: u64) {
        let jack = &mut jacks[from];
        jack.pacer.carry(beat.len(), beat.last);
        jack.bytes += beat.len() as u64;
        let starts = jack.sending.is_none();
        let mut sending = jack.sending.take().unwrap_or_default();
        beat.append_to(&mut sending.frame.borrow_mut().bytes);
        if starts && jack.tap.is_some() && !jack.cut {
            sending.held_since = Some(cycle);
        } else if starts {
            Self::launch(jacks, from, &sending.frame, cycle, Verdict::Pass);
        }
        let jack = &mut jacks[from];
        if !beat.last {
            jack.sending = Some(sending);
            return;
        }
        jack.counts.sent += 1;
        let mut frame = sending.frame.borrow_mut();
        frame.whole = true;
        if let Some(heard) = jack.heard.as_mut().filter(|_| !jack.cut) {
            heard.push_back(frame.bytes.clone());
        }
        if let Some(began) = sending.held_since {
            let judge = |tap: &mut Tap| tap(cycle, &mut frame.bytes);
            let verdict = jack.tap.as_mut().map_or(Verdict::Pass, judge);
            frame.bad = verdict == Verdict::Spoil;
            jack.counts.corrupted += u64::from(frame.bad);
            // The time that it was held counts towards the cable's delay.
            Self::launch(jacks, from, &sending.frame, began, verdict);
        }
    }

    /// Ends the frame of a port that is being reset.
    pub fn abandon(&mut self) {
        if let Some(sending) = self.sending.take() {
            sending.frame.borrow_mut().abandon();
        }
    }

    fn launch(
        jacks: &mut [Self],
        from: usize,
        frame: &Rc<RefCell<Transit>>,
        began: u64,
        verdict: Verdict,
    ) {
        let jack = &mut jacks[from];
        let Some(to) = jack.peer else { return };
        let verdict = if jack.cut { Verdict::Drop } else { verdict };
        let longest = jack.pacer.cycles_for(REORDER_BYTES);
        for fate in jack.dice.fates(verdict, longest, &mut jack.counts) {
            jacks[to].inbox.push(Arrival {
                frame: frame.clone(),
                due: began + 1 + fate.delay,
                expires: u64::MAX,
                flipped_bit: fate.flipped_bit,
            });
        }
    }
}
