//! Each link's path through a fabric.

mod line;
mod scales;
mod steer;

use line::Line;
use scales::Scales;
use steer::{Bearing, Deeds, Fix, Steer};
use ttpgen_spec::fabric::LANE_SHIFT;

use super::column::{Access, Column};
use super::entry::{Outbound, Session};
use crate::build::{constant, optional};
use crate::fabric::FabricCounts;
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// What joins the helm to the rest of the core.
#[derive(LogicInterface, Default)]
pub struct HelmPort {
    pub news: Signal<In, PortNews>,
    pub room: Signal<In, Room>,
    /// The low bits of our own node.
    pub own: Signal<In, Port>,
    /// A port has gone down, so the scan should come by all links soon.
    pub alarm: Signal<Out, Bit>,
    /// From here on, of the visit that has just ended.
    pub path: Signal<Out, Path>,
    /// Its link is stranded, so the scan should come by at once.
    pub hurry: Signal<Out, Bit>,
    /// The scan has. That is no sign of congestion.
    pub rescued: Signal<Out, Bit>,
    /// Its payload, if it has one, need not go.
    pub spared: Signal<Out, Bit>,
    pub counts: Signal<Out, FabricCounts>,
}

/// The column of the link table that keeps each link on one path, and moves it.
///
/// A link with nothing outstanding answers the way that the peer's frames come, and takes the port
/// with least load for its next packet. Any link takes the next path when its port is down, a notice
/// names its path, or it times out. It keeps step with the other columns. Reset clears the loads.
#[derive(Module, Default)]
pub struct Helm {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, Access>,
    pub now: Signal<In, Time>,
    pub port: HelmPort,
    /// The visit being compared, and its link.
    pub comparing: Signal<In, Request>,
    pub session: Signal<In, Session>,
    pub outbound: Signal<In, Outbound>,
    /// The VCs that have credit on that link's port.
    pub allowed: Signal<Out, VcSet>,
    /// It may not send yet, and must keep asking.
    pub delayed: Signal<Out, Bit>,
    /// It is stranded, and this is the scan's visit.
    pub rescues: Signal<Out, Bit>,
    /// The visit being updated, and what it does.
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub deeds: Signal<In, Deeds>,
    bearings: Column<Bearing>,
    scales: Scales,
    line: Vec<Line>,
    steer: Steer,
    was_up: Reg<PortFlags>,
    port_fell: Reg<Bit>,
    fix: Reg<Fix>,
    rescued: Reg<Bit>,
    spared: Reg<Bit>,
    events: Reg<FabricCounts>,
    news: Signal<Local, PortNews>,
    room: Signal<Local, Room>,
    barred: Signal<Local, Bit>,
    wakes: Signal<Local, Bit>,
    chosen: Signal<Local, Port>,
    doubtful: Signal<Local, Count>,
    port_mask: Const<Port>,
    multiport: Const<Bit>,
}

impl Helm {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            bearings: Column::new(sizes),
            scales: Scales::new(sizes),
            line: optional(sizes.ports > 1, || Line::new(sizes)),
            fix: sizes.stage(),
            port_mask: constant(sizes.ports.next_power_of_two() - 1),
            multiport: Const::new(sizes.ports > 1),
            ..Self::default()
        }
    }
}

impl Logic for Helm {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bearings, scales, fix, rescued, spared, events);
        self.bearings.access.next = self.access.val();
        self.news.next = self.port.news.val();
        self.room.next = self.port.room.val();
        clock!(self, clock, was_up, port_fell);
        self.was_up.d.next = self.news.val().up;
        self.port_fell.d.next = (self.was_up.q.val() & !self.news.val().up).any();
        self.port.alarm.next = self.port_fell.q.val();

        comment!(
            "Compare. New links start apart, so that senders to one peer spread over its ports too."
        );
        self.chosen.next = self.bearings.fetched.val().path.get_bits::<2>(0);
        if self.comparing.val().fresh {
            self.chosen.next = self.comparing.val().node.get_bits::<2>(0)
                + self.comparing.val().node.get_bits::<2>(LANE_SHIFT)
                + self.comparing.val().vc
                + self.port.own.val();
        }
        self.chosen.next = self.chosen.val() & self.port_mask.val();
        self.wakes.next =
            self.comparing.val().cause == Cause::Append && !self.outbound.val().total.any();
        if self.wakes.val()
            && self
                .scales
                .outweighed
                .val()
                .get_bit(self.chosen.val().index())
            && !self
                .bearings
                .fetched
                .val()
                .shunned
                .get_bit(self.scales.lightest.val().index())
        {
            self.chosen.next = self.scales.lightest.val();
        }
        self.fix.d.next.port = self.chosen.val();
        self.fix.d.next.lost =
            self.news.val().up.any() && !self.news.val().up.get_bit(self.chosen.val().index());
        self.doubtful.next = bit_cast::<15, 8>(
            self.news
                .val()
                .doubtful
                .get_bits::<8>(self.chosen.val().index() * 8),
        );
        self.fix.d.next.across = 0.into();
        if self.multiport.val()
            && self.outbound.val().cursor > self.doubtful.val()
            && !self.outbound.val().throttled
        {
            self.fix.d.next.across = self.outbound.val().cursor - self.doubtful.val();
        }
        self.rescues.next = self.bearings.fetched.val().stranded
            && self.comparing.val().cause == Cause::Scan
            && self.session.val().state != State::Closed;
        self.fix.d.next.rescued = self.rescues.val();
        self.allowed.next = self
            .news
            .val()
            .allowed
            .get_bits::<4>(self.chosen.val().index() * 4);
        comment!("The visit ahead of this one may be taking the port's last place.");
        self.barred.next = self.room.val().full.get_bit(self.chosen.val().index())
            || (self
                .room
                .val()
                .nearly_full
                .get_bit(self.chosen.val().index())
                && self.request.val().credit.any()
                && self.fix.q.val().port == self.chosen.val());
        for only in 0..self.line.len() {
            clock!(self, clock, line[only]);
            self.line[only].slot.next = self.comparing.val().slot;
            self.barred.next = self.barred.val()
                || self.line[only]
                    .taken
                    .val()
                    .get_bit(self.chosen.val().index());
            self.line[only].call.next.valid = self.request.val().found;
            self.line[only].call.next.slot = self.request.val().slot;
            self.line[only].call.next.port = self.fix.q.val().port;
            self.line[only].call.next.eager = self.deeds.val().eager;
            self.line[only].call.next.in_turn = self.request.val().cause == Cause::Turn;
            self.line[only].call.next.barred = self.fix.q.val().barred;
            self.line[only].call.next.sends = self.deeds.val().sends;
            self.line[only].call.next.spared = self.bearings.held.val().across.any();
        }
        self.fix.d.next.barred = self.barred.val();
        self.delayed.next =
            self.bearings.fetched.val().stranded || self.fix.d.val().lost || self.barred.val();

        comment!("Update.");
        self.steer.now.next = self.now.val();
        self.steer.up.next = self.news.val().up;
        self.steer.request.next = self.request.val();
        self.steer.frame.next = self.frame.val();
        self.steer.fix.next = self.fix.q.val();
        self.steer.deeds.next = self.deeds.val();
        self.steer.old.next = self.bearings.held.val();
        self.bearings.updated.next = self.steer.updated.val();
        self.events.d.next = self.steer.events.val();
        self.rescued.d.next = self.fix.q.val().rescued;
        self.spared.d.next = self.bearings.held.val().across.any();

        self.scales.up.next = self.news.val().up;
        self.scales.claims.next = self.wakes.val();
        self.scales.claimed.next = self.chosen.val();
        self.scales.visited.next = self.request.val().found;
        self.scales.removed.next.port = self.bearings.held.val().path.get_bits::<2>(0);
        self.scales.removed.next.total = self.bearings.held.val().total;
        self.scales.added.next.port = self.bearings.written.val().path.get_bits::<2>(0);
        self.scales.added.next.total = self.bearings.written.val().total;
        self.port.path.next = self.bearings.written.val().path;
        self.port.hurry.next = self.bearings.written.val().stranded;
        self.port.rescued.next = self.rescued.q.val();
        self.port.spared.next = self.spared.q.val();
        self.port.counts.next = self.events.q.val();
    }
}
