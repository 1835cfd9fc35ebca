//! What can be done to a cable. Either end names a cable, and the sending end names a direction.
//! Naming a port that does not exist panics.

use std::collections::VecDeque;

use anyhow::{Result, ensure};

use super::{End, Layout, Rack};
use crate::wire::{Faults, Jack, Verdict, WireCounts, cable_delay};

impl Rack {
    pub(super) fn plug_in(&mut self, layout: &Layout) -> Result<()> {
        let used = [layout.cables.as_flattened(), &layout.scripted].concat();
        for (index, end) in used.iter().enumerate() {
            ensure!(self.ends.contains(end), "there is no {end}");
            ensure!(!used[..index].contains(end), "{end} has two cables");
            self.set_mac_down(*end, false);
        }
        for &[a, b] in &layout.cables {
            for (from, to) in [(a, b), (b, a)] {
                self.jack(from).peer = Some(self.number(to));
                self.faults(from).delay = self.cycles_in(cable_delay(self.config(from.device)));
            }
        }
        for &end in &layout.scripted {
            self.jack(end).heard = Some(VecDeque::new());
        }
        Ok(())
    }

    /// The other end of a port's cable.
    pub fn peer(&self, end: End) -> Option<End> {
        Some(self.ends[self.jacks[self.number(end)].peer?])
    }

    /// The faults and the delay of what a port sends. At first there is only its cable's delay.
    pub fn faults(&mut self, from: End) -> &mut Faults {
        self.jack(from).faults()
    }

    /// Changes them for every direction of every cable.
    pub fn change_faults(&mut self, change: impl Fn(&mut Faults)) {
        self.jacks.iter_mut().for_each(|jack| change(jack.faults()));
    }

    /// Pulls a cable out. What is under way is lost, and `mac_down` rises at both ends.
    pub fn pull(&mut self, end: End) {
        self.set_cable(end, true, true);
    }

    /// The same, but `mac_down` stays low.
    pub fn cut(&mut self, end: End) {
        self.set_cable(end, true, false);
    }

    /// Puts a cable back.
    pub fn restore(&mut self, end: End) {
        self.set_cable(end, false, false);
    }

    fn set_cable(&mut self, end: End, cut: bool, down: bool) {
        for end in [end].into_iter().chain(self.peer(end)) {
            self.jack(end).set_cut(cut);
            self.set_mac_down(end, down);
        }
    }

    /// Drives one `mac_down` input, and leaves the cable as it is.
    pub fn set_mac_down(&mut self, end: End, down: bool) {
        self.macs(end.device)[end.port].set_down(down);
    }

    /// Makes a port's MAC take nothing, or go on.
    pub fn set_stalled(&mut self, end: End, stalled: bool) {
        self.jack(end).stalled = stalled;
    }

    /// Lets `tap` judge and change each frame that a port sends on its cable, given the cycle in
    /// which it ends. That delays a frame only if it lasts longer than the cable's delay.
    pub fn set_tap(&mut self, from: End, tap: impl FnMut(u64, &mut Vec<u8>) -> Verdict + 'static) {
        self.jack(from).tap = Some(Box::new(tap));
    }

    /// Takes a tap away.
    pub fn clear_tap(&mut self, from: End) {
        self.jack(from).tap = None;
    }

    /// Queues any bytes, at least one, as a frame for a port; `bad` gives it a wrong FCS.
    pub fn inject(&mut self, to: End, bytes: Vec<u8>, bad: bool) -> Result<()> {
        ensure!(!bytes.is_empty(), "a frame cannot be empty");
        let now = self.cycle();
        self.jack(to).inject(bytes, bad, now);
        Ok(())
    }

    /// The frames that a scripted port has sent, oldest first, the link layer's own included.
    pub fn heard(&mut self, from: End) -> &mut VecDeque<Vec<u8>> {
        (self.jack(from).heard.as_mut()).unwrap_or_else(|| panic!("{from} is not scripted"))
    }

    /// Bytes that a port has sent, without FCS, preamble and gap.
    pub fn bytes_sent(&self, from: End) -> u64 {
        self.jacks[self.number(from)].bytes
    }

    /// What became of its frames. Those that were under way at a pull are not counted as lost.
    pub fn counts(&self, from: End) -> WireCounts {
        self.jacks[self.number(from)].counts
    }

    /// Whether no frame is on any cable.
    pub fn is_idle(&self) -> bool {
        self.jacks.iter().all(Jack::is_idle)
    }

    /// The ports whose cable is in.
    pub(super) fn joined(&self) -> Vec<End> {
        let all = self.ends.iter().zip(&self.jacks);
        let joined = all.filter(|(_, jack)| jack.peer.is_some() && !jack.is_cut());
        joined.map(|(&end, _)| end).collect()
    }

    fn number(&self, end: End) -> usize {
        let number = self.first_jacks[self.index(end.device)] + end.port;
        assert!(self.ends.get(number) == Some(&end), "there is no {end}");
        number
    }

    fn jack(&mut self, end: End) -> &mut Jack {
        let number = self.number(end);
        &mut self.jacks[number]
    }
}
