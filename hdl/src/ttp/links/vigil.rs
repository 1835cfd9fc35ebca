use ttpgen_spec::config::Config;

use super::entry::{Outbound, Session, Watch};
use crate::build::constant;
use crate::prelude::*;
use crate::stream::{Gauge, Merge, Queue, Sink, Source, Stage};
use crate::ttp::patience::{Metronome, Patience};
use crate::ttp::types::*;

/// Links that can wait to be aborted. A peer that is left out is caught by its silence.
const SEVERED: usize = 16;

/// What joins the link table to remote memory.
#[derive(LogicInterface, Default)]
pub struct VigilPort {
    /// Every visit to a link of its two VCs.
    pub sighting: Signal<Out, Sighting>,
    /// That link's peer owes a response, a cycle later.
    pub awaited: Signal<In, Bit>,
    /// As `Metronome` gives it.
    pub quarter: Signal<Out, Bit>,
    /// A peer whose links are to be aborted.
    pub overdue: Sink<Node>,
    /// The VCs whose input is offered a beat, and does not take it.
    pub stalled: Signal<In, VcSet>,
}

/// Watches over the two links that remote memory has with each peer.
///
/// While a response is awaited, both are probed, and that of the requests keeps its entry. When one
/// dies, the other is aborted, so that both ends know. So is every link that holds packets when its
/// VC has taken none for `give_up`. A link's `watch` is that of its last visit. Reset forgets the aborts.
#[derive(Module, Default)]
pub struct Vigil {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub now: Signal<In, Time>,
    pub wary: Signal<In, Bit>,
    /// The VCs whose input is held for a doomed link.
    pub at_rest: Signal<In, VcSet>,
    pub port: VigilPort,
    /// The visit that has just ended.
    pub request: Signal<In, Request>,
    pub work: Signal<In, Work>,
    pub session: Signal<In, Session>,
    pub outbound: Signal<In, Outbound>,
    pub read_slot: Signal<In, Slot>,
    /// Of the entry that `read_slot` named in the last cycle.
    pub watch: Signal<Out, Watch>,
    /// Software's commands, and those with ours among them.
    pub software: Sink<Command>,
    pub commands: Source<Command>,
    metronome: Metronome,
    requests_jam: Patience,
    responses_jam: Patience,
    stalled: Reg<VcSet>,
    sighting: Reg<Sighting>,
    sighted: Reg<Visit>,
    answered: Reg<Visit>,
    watches: AsyncRam<Watch>,
    compared_slot: Reg<Slot>,
    severs: Reg<Bit>,
    sever: Reg<Command>,
    severed: Queue<Command>,
    waiting: Gauge,
    /// Counts down from the last sign of a death, for longer than a command takes through the table.
    aftermath: Reg<Bits<4>>,
    merge: Merge<Command>,
    exit: Stage<Command>,
    for_requests: Signal<Local, Bit>,
    for_responses: Signal<Local, Bit>,
    /// The link ends badly, and is reported now or when its packets have been freed.
    breaks: Signal<Local, Bit>,
    request_vc: Const<Vc>,
    response_vc: Const<Vc>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Visit {
    found: Bit,
    slot: Slot,
    for_requests: Bit,
}

impl Vigil {
    pub fn new(config: &Config) -> Self {
        let slot_bits = clog2(config.max_links);
        let visit = || Reg::default().fit(&Widths::from([("slot", slot_bits)]));
        Self {
            sighted: visit(),
            answered: visit(),
            watches: AsyncRam::new(config.max_links),
            compared_slot: Reg::no_reset().narrow(slot_bits),
            sever: Reg::no_reset(),
            severed: Queue::new(SEVERED, |commands| {
                commands.fit(&Widths::from([("slot", 0)]))
            }),
            waiting: Gauge::new(SEVERED),
            merge: Merge::new(3),
            exit: Stage::new(),
            request_vc: constant(config.memory_request_vc),
            response_vc: constant(config.memory_response_vc),
            ..Self::default()
        }
    }
}

impl Logic for Vigil {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            metronome,
            requests_jam,
            responses_jam,
            stalled,
            sighting
        );
        clock!(self, clock, sighted, answered, watches, compared_slot);
        clock!(self, clock, severs, sever, severed, waiting, merge, exit);
        dff_setup!(self, clock, aftermath);
        self.metronome.now.next = self.now.val();
        self.metronome.give_up.next = self.settings.val().give_up;
        self.metronome.wary.next = self.wary.val();
        comment!("No peer is to blame for the time in which another has stopped all requests.");
        self.port.quarter.next = self.metronome.quarter.val()
            && (!self.requests_jam.tried.val() || self.requests_jam.spent.val());
        self.stalled.d.next = self.port.stalled.val();
        self.requests_jam.quarter.next = self.metronome.quarter.val();
        self.requests_jam.waiting.next =
            self.stalled.q.val().get_bit(self.request_vc.val().index());
        self.responses_jam.quarter.next = self.metronome.quarter.val();
        self.responses_jam.waiting.next =
            self.stalled.q.val().get_bit(self.response_vc.val().index());

        self.for_requests.next =
            self.request.val().found && self.session.val().vc == self.request_vc.val();
        self.for_responses.next =
            self.request.val().found && self.session.val().vc == self.response_vc.val();
        self.breaks.next = self.work.val().doomed
            || (!self.work.val().lost
                && (self.work.val().report == EventKind::Reset
                    || self.work.val().report == EventKind::GivenUp));
        self.sighting.d.next.valid = self.for_requests.val() || self.for_responses.val();
        self.sighting.d.next.node = self.session.val().node;
        self.sighting.d.next.has_life =
            self.for_requests.val() && (self.session.val().up || self.session.val().early);
        self.sighting.d.next.opened =
            self.for_requests.val() && self.work.val().report == EventKind::Up;
        self.sighting.d.next.life = 0.into();
        if self.session.val().extended {
            self.sighting.d.next.life = self.session.val().peer_life;
        }
        comment!("Requests can still join a doomed link, until its packets are freed.");
        if self.for_requests.val() {
            self.sighting.d.next.died = self.breaks.val() || self.work.val().lost;
        } else {
            self.sighting.d.next.died =
                self.breaks.val() && self.request.val().cause != Cause::Sever;
        }
        self.sighting.d.next.dying = self.aftermath.q.val().any() || self.port.overdue.valid.val();
        self.port.sighting.next = self.sighting.q.val();
        if self.port.overdue.valid.val()
            || self.severed.source.valid.val()
            || (self.sighting.q.val().valid && self.sighting.q.val().died)
            || self.at_rest.val().get_bit(self.request_vc.val().index())
        {
            self.aftermath.d.next = 15.into();
        } else if self.aftermath.q.val().any() {
            self.aftermath.d.next = self.aftermath.q.val() - 1;
        }

        self.sighted.d.next.found = self.request.val().found;
        self.sighted.d.next.slot = self.request.val().slot;
        self.sighted.d.next.for_requests = self.for_requests.val();
        self.answered.d.next = self.sighted.q.val();
        self.watches.write.next = self.answered.q.val().found;
        self.watches.write_address.next = bit_cast::<20, 10>(self.answered.q.val().slot);
        self.watches.write_data.next.probed = self.port.awaited.val();
        self.watches.write_data.next.kept =
            self.port.awaited.val() && self.answered.q.val().for_requests;
        self.compared_slot.d.next = self.read_slot.val();
        self.watches.read_address.next = bit_cast::<20, 10>(self.compared_slot.q.val());
        self.watch.next = self.watches.read_data.val();

        self.sever.d.next.node = self.session.val().node;
        self.sever.d.next.slot = 0.into();
        if self.breaks.val() {
            self.severs.d.next =
                self.sighting.d.val().valid && self.request.val().cause != Cause::Sever;
            self.sever.d.next.cause = Cause::Sever;
            self.sever.d.next.vc =
                self.session.val().vc ^ self.request_vc.val() ^ self.response_vc.val();
        } else {
            self.severs.d.next = self.outbound.val().total.any()
                && !self.outbound.val().doomed
                && self.request.val().cause == Cause::Scan
                && ((self.for_requests.val() && self.requests_jam.spent.val())
                    || (self.for_responses.val() && self.responses_jam.spent.val()));
            self.sever.d.next.cause = Cause::Expire;
            self.sever.d.next.vc = self.session.val().vc;
        }
        self.severed.push.next = self.severs.q.val() && !self.waiting.full.val();
        self.severed.item.next = self.sever.q.val();
        self.waiting.up.next = self.severed.push.val();
        self.waiting.down.next = self.severed.source.valid.val() && self.severed.source.ready.val();

        Source::<Command>::join(&mut self.severed.source, &mut self.merge.sink[0]);
        Sink::<Command>::link(&mut self.software, &mut self.merge.sink[1]);
        self.merge.sink[2].data.next.cause = Cause::Expire;
        self.merge.sink[2].data.next.node = self.port.overdue.data.val();
        self.merge.sink[2].data.next.vc = self.request_vc.val();
        self.merge.sink[2].data.next.slot = 0.into();
        self.merge.sink[2].valid.next = self.port.overdue.valid.val();
        self.port.overdue.ready.next = self.merge.sink[2].ready.val();
        self.merge.yields.next = true;
        Source::<Command>::join(&mut self.merge.source, &mut self.exit.sink);
        Source::<Command>::link(&mut self.commands, &mut self.exit.source);
    }
}
