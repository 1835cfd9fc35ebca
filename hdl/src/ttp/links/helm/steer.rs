use crate::fabric::FabricCounts;
use crate::prelude::*;
use crate::ttp::rotation::Rotation;
use crate::ttp::types::*;

/// A port that a link has fled is shunned until this bit of the time changes: for up to 4 ms.
const ERA_BIT: usize = 12;

/// A link's way through the fabric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Bearing {
    pub path: Path,
    /// That of the peer's last frame.
    pub heard: Path,
    /// The ports that it will not go back to for their load's sake.
    pub shunned: PortFlags,
    pub era: Bit,
    /// Its path has failed, and it has yet to go back over what it sent there.
    pub stranded: Bit,
    /// The oldest payloads that it then leaves out, since they had got across the lost cable.
    pub across: Count,
    /// Notices that it has heeded since it last heard from the peer.
    pub notices: Bits<3>,
    /// A probe has gone out since then.
    pub probed: Bit,
    /// Its cells, as they count in its port's load.
    pub total: Count,
}

/// What was found as a link was compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Fix {
    /// The port that it was compared for.
    pub port: Port,
    /// That is down, and another is up.
    pub lost: Bit,
    /// It has no place for this link's next payload.
    pub barred: Bit,
    /// Its payloads under way, less all that may have been lost with that port.
    pub across: Count,
    /// It is stranded, and this is the scan's visit.
    pub rescued: Bit,
}

/// What the rest of a visit does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Deeds {
    /// As in `Facts`.
    pub eager: Bit,
    pub sends: Bit,
    pub retries: Bit,
    pub probes: Bit,
    /// The link's cells after it.
    pub total: Count,
}

/// Updates a link's bearing. Combinational.
#[derive(Module, Default)]
pub struct Steer {
    pub now: Signal<In, Time>,
    pub up: Signal<In, PortFlags>,
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub fix: Signal<In, Fix>,
    pub deeds: Signal<In, Deeds>,
    pub old: Signal<In, Bearing>,
    pub updated: Signal<Out, Bearing>,
    pub events: Signal<Out, FabricCounts>,
    rotation: Rotation,
    port: Signal<Local, Port>,
    choice: Signal<Local, Path>,
    settled: Signal<Local, Bit>,
    nothing: Const<FabricCounts>,
}

impl Logic for Steer {
    #[hdl_gen]
    fn update(&mut self) {
        self.port.next = self.old.val().path.get_bits::<2>(0);
        self.choice.next = self.old.val().path >> 2;
        self.settled.next = self.request.val().found && !self.request.val().fresh;
        self.events.next = self.nothing.val();
        self.updated.next = self.old.val();
        self.updated.next.total = self.deeds.val().total;
        self.updated.next.probed = self.old.val().probed || self.deeds.val().probes;
        self.updated.next.era = self.now.val().get_bit(ERA_BIT);
        if self.old.val().era != self.now.val().get_bit(ERA_BIT) {
            self.updated.next.shunned = 0.into();
        }
        if self.request.val().cause == Cause::Scan {
            self.updated.next.stranded = false;
        }
        if self.deeds.val().sends && self.old.val().across.any() {
            self.updated.next.across = self.old.val().across - 1;
        }
        if self.request.val().cause == Cause::Append {
            self.updated.next.path =
                (self.choice.val() << 2) | bit_cast::<6, 2>(self.fix.val().port);
            self.events.next.moved_by_load =
                self.settled.val() && self.fix.val().port != self.port.val();
        }
        if self.request.val().cause == Cause::Frame && self.frame.val().good {
            self.updated.next.heard = self.frame.val().path;
            self.updated.next.notices = 0.into();
            self.updated.next.probed = false;
            self.updated.next.across = 0.into();
            if self.frame.val().path != self.old.val().heard && !self.old.val().total.any() {
                self.updated.next.path = self.frame.val().path;
            }
        }

        comment!("Notices are heeded only so often, or a link with no path left would never rest.");
        self.events.next.path_notices =
            self.request.val().cause == Cause::Frame && self.frame.val().notice;
        if self.settled.val() {
            if self.fix.val().lost && self.updated.val().path == self.old.val().path {
                self.events.next.moved_by_port = true;
            } else if self.events.val().path_notices {
                self.events.next.moved_by_notice =
                    self.frame.val().path == self.old.val().path && !self.old.val().notices.all();
            } else if !self.fix.val().rescued {
                self.events.next.moved_by_timeout =
                    self.deeds.val().retries || (self.deeds.val().probes && self.old.val().probed);
            }
        }

        self.rotation.wanting.next = self.up.val();
        self.rotation.current.next = self.port.val();
        if self.events.val().moved_by_port
            || self.events.val().moved_by_notice
            || self.events.val().moved_by_timeout
        {
            comment!("Once it has tried every port, it asks the switches for other hops.");
            self.updated.next.path =
                ((self.choice.val() + (self.rotation.chosen.val() >= self.port.val())) << 2)
                    | bit_cast::<6, 2>(self.rotation.chosen.val());
            self.updated.next.shunned =
                self.updated.val().shunned | (bits::<4>(1) << self.port.val());
            self.updated.next.stranded = !self.events.val().moved_by_timeout;
            self.updated.next.notices =
                self.updated.val().notices + self.events.val().moved_by_notice;
            comment!(
                "A frame may move the head, from which these count. If too many are left out, a NACK says so."
            );
            self.updated.next.across = 0.into();
            if self.events.val().moved_by_port
                && self.request.val().cause != Cause::Frame
                && !self.old.val().stranded
            {
                self.updated.next.across = self.fix.val().across;
            }
        }
    }
}
