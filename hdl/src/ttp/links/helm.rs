use ttpgen_spec::fabric::LANE_SHIFT;

use super::column::{Access, Column};
use super::entry::{Outbound, Session};
use super::scales::Scales;
use crate::build::constant;
use crate::fabric::FabricCounts;
use crate::prelude::*;
use crate::ttp::rotation::Rotation;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// A port that a link has fled is shunned until this bit of the time changes: for up to 4 ms.
const ERA_BIT: usize = 12;

/// A link's way through the fabric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Bearing {
    path: Path,
    /// That of the peer's last frame.
    heard: Path,
    /// The ports that it will not go back to for their load's sake.
    shunned: PortFlags,
    era: Bit,
    /// Its path has failed, and it has yet to go back over what it sent there.
    stranded: Bit,
    /// Notices that it has heeded since it last heard from the peer.
    notices: Bits<3>,
    /// A probe has gone out since then.
    probed: Bit,
    /// Its cells, as they count in its port's load.
    total: Count,
}

/// What joins the helm to the rest of the core.
#[derive(LogicInterface, Default)]
pub struct HelmPort {
    pub news: Signal<In, PortNews>,
    pub room: Signal<In, Room>,
    /// The low bits of our own node.
    pub own: Signal<In, Port>,
    /// Of the visit that has just ended.
    pub path: Signal<Out, Path>,
    /// Its link is stranded, so the scan should come by at once.
    pub hurry: Signal<Out, Bit>,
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
    pub compared_session: Signal<In, Session>,
    pub compared_outbound: Signal<In, Outbound>,
    /// The VCs that have credit on that link's port.
    pub allowed: Signal<Out, VcSet>,
    /// It may not send yet, and must keep asking.
    pub delayed: Signal<Out, Bit>,
    /// It is stranded, and this is the scan's visit.
    pub rescues: Signal<Out, Bit>,
    /// The visit being updated, and what it does.
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub total: Signal<In, Count>,
    pub retries: Signal<In, Bit>,
    pub probes: Signal<In, Bit>,
    bearings: Column<Bearing>,
    scales: Scales,
    rotation: Rotation,
    /// The port that the link was compared for.
    chosen: Reg<Port>,
    /// It is down, and another is up.
    port_lost: Reg<Bit>,
    rescued: Reg<Bit>,
    events: Reg<FabricCounts>,
    candidate: Signal<Local, Port>,
    old: Signal<Local, Bearing>,
    steered: Signal<Local, Bearing>,
    noticed: Signal<Local, Bit>,
    port_mask: Const<Port>,
    nothing: Const<FabricCounts>,
}

impl Helm {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            bearings: Column::new(sizes),
            scales: Scales::new(sizes),
            port_mask: constant(sizes.ports.next_power_of_two() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Helm {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, bearings, scales, chosen, port_lost, rescued, events
        );
        self.bearings.access.next = self.access.val();

        comment!(
            "Compare. New links start apart, so that senders to one peer spread over its ports too."
        );
        self.candidate.next = self.bearings.fetched.val().path.get_bits::<2>(0);
        if self.comparing.val().fresh {
            self.candidate.next = (self.comparing.val().node.get_bits::<2>(0)
                + self.comparing.val().node.get_bits::<2>(LANE_SHIFT)
                + self.comparing.val().vc
                + self.port.own.val())
                & self.port_mask.val();
        }
        if self.comparing.val().cause == Cause::Append
            && !self.compared_outbound.val().total.any()
            && self
                .scales
                .outweighed
                .val()
                .get_bit(self.candidate.val().index())
            && !self
                .bearings
                .fetched
                .val()
                .shunned
                .get_bit(self.scales.lightest.val().index())
        {
            self.candidate.next = self.scales.lightest.val();
        }
        self.chosen.d.next = self.candidate.val();
        self.allowed.next = self
            .port
            .news
            .val()
            .allowed
            .get_bits::<4>(self.candidate.val().index() * 4);
        self.port_lost.d.next = self.port.news.val().up.any()
            && !self
                .port
                .news
                .val()
                .up
                .get_bit(self.candidate.val().index());
        self.delayed.next = self.bearings.fetched.val().stranded
            || self.port_lost.d.val()
            || self
                .port
                .room
                .val()
                .full
                .get_bit(self.candidate.val().index())
            || (self
                .port
                .room
                .val()
                .nearly_full
                .get_bit(self.candidate.val().index())
                && self.request.val().credit.any()
                && self.chosen.q.val() == self.candidate.val());
        self.rescues.next = self.bearings.fetched.val().stranded
            && self.comparing.val().cause == Cause::Scan
            && self.compared_session.val().state != State::Closed;
        self.rescued.d.next = self.rescues.val();

        comment!("Update.");
        self.old.next = self.bearings.held.val();
        self.steered.next = self.old.val();
        self.steered.next.total = self.total.val();
        self.steered.next.era = self.now.val().get_bit(ERA_BIT);
        if self.old.val().era != self.now.val().get_bit(ERA_BIT) {
            self.steered.next.shunned = 0.into();
        }
        if self.request.val().cause == Cause::Scan {
            self.steered.next.stranded = false;
        }
        self.steered.next.probed = self.old.val().probed || self.probes.val();
        self.events.d.next = self.nothing.val();
        if self.request.val().cause == Cause::Append {
            self.steered.next.path =
                ((self.old.val().path >> 2) << 2) | bit_cast::<6, 2>(self.chosen.q.val());
            self.events.d.next.moved_by_load = self.request.val().found
                && !self.request.val().fresh
                && self.chosen.q.val() != self.old.val().path.get_bits::<2>(0);
        }
        if self.request.val().cause == Cause::Frame && self.frame.val().good {
            self.steered.next.heard = self.frame.val().path;
            self.steered.next.notices = 0.into();
            self.steered.next.probed = false;
            if self.frame.val().path != self.old.val().heard && !self.old.val().total.any() {
                self.steered.next.path = self.frame.val().path;
            }
        }

        comment!("Notices are heeded only so often, or a link with no path left would never rest.");
        self.noticed.next = self.request.val().cause == Cause::Frame && self.frame.val().notice;
        self.events.d.next.path_notices = self.noticed.val();
        if self.request.val().found && !self.request.val().fresh {
            if self.port_lost.q.val() && self.steered.val().path == self.old.val().path {
                self.events.d.next.moved_by_port = true;
            } else if self.noticed.val() {
                self.events.d.next.moved_by_notice =
                    self.frame.val().path == self.old.val().path && !self.old.val().notices.all();
            } else if !self.rescued.q.val() {
                self.events.d.next.moved_by_timeout =
                    self.retries.val() || (self.probes.val() && self.old.val().probed);
            }
        }
        self.rotation.wanting.next = self.port.news.val().up;
        self.rotation.current.next = self.old.val().path.get_bits::<2>(0);
        self.bearings.updated.next = self.steered.val();
        if self.events.d.val().moved_by_port
            || self.events.d.val().moved_by_notice
            || self.events.d.val().moved_by_timeout
        {
            comment!("Once it has tried every port, it asks the switches for other hops.");
            self.bearings.updated.next.path = (((self.old.val().path >> 2)
                + (self.rotation.chosen.val() >= self.old.val().path.get_bits::<2>(0)))
                << 2)
                | bit_cast::<6, 2>(self.rotation.chosen.val());
            self.bearings.updated.next.shunned =
                self.steered.val().shunned | (bits::<4>(1) << self.old.val().path.get_bits::<2>(0));
            self.bearings.updated.next.stranded = !self.events.d.val().moved_by_timeout;
            self.bearings.updated.next.notices =
                self.steered.val().notices + self.events.d.val().moved_by_notice;
        }

        self.scales.up.next = self.port.news.val().up;
        self.scales.visited.next = self.request.val().found;
        self.scales.removed.next.port = self.old.val().path.get_bits::<2>(0);
        self.scales.removed.next.total = self.old.val().total;
        self.scales.added.next.port = self.bearings.written.val().path.get_bits::<2>(0);
        self.scales.added.next.total = self.bearings.written.val().total;
        self.port.path.next = self.bearings.written.val().path;
        self.port.hurry.next = self.bearings.written.val().stranded;
        self.port.counts.next = self.events.q.val();
    }
}
