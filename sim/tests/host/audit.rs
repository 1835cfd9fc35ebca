//! The delivery contract, as the users of the ends see it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

/// A packet starts with its number.
pub const SHORTEST: usize = 2;

/// The sender, the receiver and the VC.
pub type Route = (u32, u32, u8);

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Owed,
    Delivered,
    Excused,
}

#[derive(Default)]
struct Flow {
    packets: Vec<(Vec<u8>, Fate)>,
    /// No packet before this may arrive any more.
    next: usize,
    partial: Vec<u8>,
}

#[derive(Default)]
pub struct Audit {
    flows: BTreeMap<Route, Flow>,
}

impl Audit {
    /// Makes a route's next packet, which must then arrive.
    pub fn packet(&mut self, route: Route, length: usize, rng: &mut Rng) -> Vec<u8> {
        let packets = &mut self.flows.entry(route).or_default().packets;
        let mut bytes = (packets.len() as u16).to_be_bytes().to_vec();
        bytes.resize_with(length, || rng.u8(..));
        packets.push((bytes.clone(), Fate::Owed));
        bytes
    }

    pub fn piece(
        &mut self,
        route: Route,
        data: &[u8],
        more: bool,
        first_of_life: bool,
    ) -> Result<()> {
        let flow = self.flows.entry(route).or_default();
        if first_of_life {
            flow.partial.clear();
        }
        flow.partial.extend(data);
        if more {
            return Ok(());
        }
        let packet = std::mem::take(&mut flow.partial);
        let number = usize::from(u16::from_be_bytes(*packet.first_chunk().context("a runt")?));
        let (sent, fate) =
            (flow.packets.get_mut(number)).context("a packet that was never sent")?;
        ensure!(*sent == packet, "packet {number} of {route:?} is damaged");
        ensure!(
            number >= flow.next,
            "packet {number} of {route:?} is a repeat, or late"
        );
        (*fate, flow.next) = (Fate::Delivered, number + 1);
        Ok(())
    }

    /// Of the first `accepted` packets, the last `unknown` need not arrive.
    pub fn excuse(&mut self, route: Route, accepted: usize, unknown: usize) -> Result<()> {
        let first = accepted
            .checked_sub(unknown)
            .context("too many packets reported")?;
        for (_, fate) in &mut self.flows.entry(route).or_default().packets[first..accepted] {
            if *fate == Fate::Owed {
                *fate = Fate::Excused;
            }
        }
        Ok(())
    }

    pub fn routes(&self) -> Vec<Route> {
        self.flows.keys().copied().collect()
    }

    /// A packet that has neither arrived nor been excused.
    pub fn owed(&self, among: impl Fn(Route) -> bool) -> Option<(Route, usize)> {
        let mut flows = self.flows.iter().filter(|&(&route, _)| among(route));
        flows.find_map(|(&route, flow)| {
            Some((
                route,
                flow.packets
                    .iter()
                    .position(|(_, fate)| *fate == Fate::Owed)?,
            ))
        })
    }

    pub fn delivered(&self) -> usize {
        let packets = self.flows.values().flat_map(|flow| &flow.packets);
        packets.filter(|(_, fate)| *fate == Fate::Delivered).count()
    }
}

#[test]
fn the_audit_notices_a_repeat_damage_and_a_gap() {
    let (mut audit, route, rng) = (Audit::default(), (1, 2, 0), &mut Rng::with_seed(1));
    let packets = [(); 3].map(|()| audit.packet(route, 9, rng));
    audit.piece(route, &packets[1], false, true).unwrap();
    assert!(audit.piece(route, &packets[1], false, false).is_err());
    assert!(audit.piece(route, &packets[2][..8], false, false).is_err());
    audit.excuse(route, 3, 2).unwrap();
    assert_eq!(audit.owed(|_| true), Some((route, 0)));
}
