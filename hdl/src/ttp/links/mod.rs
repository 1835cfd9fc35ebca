//! The link table, and what feeds it.

mod appraise;
mod classify;
pub(super) mod column;
mod compare;
mod cursor;
mod decide;
mod directory;
mod dispatcher;
mod entry;
mod evictor;
mod helm;
mod inform;
mod lookout;
mod observe;
mod pacer;
mod prompter;
mod reply;
mod rules;
mod scheduler;
mod table;
mod time_stamp;
mod update;
mod vigil;

use appraise::Appraise;
use directory::Directory;
use dispatcher::Dispatcher;
use evictor::Evictor;
use helm::HelmPort;
use inform::Inform;
use observe::Observe;
use reply::Reply;
use scheduler::Scheduler;
pub use table::Table;
use ttpgen_spec::config::Config;
use vigil::{Vigil, VigilPort};

use super::control::{Counts, EntryView};
use super::sizes::Sizes;
use super::types::*;
use crate::build::optional;
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// The protocol: every frame, new piece, timer and command visits its link here, one at a time.
///
/// A visit's results show four cycles after its request is taken. Reset forgets all links.
#[derive(Module, Default)]
pub struct Links {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub now: Signal<In, Time>,
    pub silent: Signal<In, Bit>,
    pub wary: Signal<In, Bit>,
    pub mac_down: Signal<In, Bit>,
    pub limits: Signal<In, Limits>,

    pub frames: Sink<Key>,
    /// The rest of the frame, from the cycle after its key is offered.
    pub arrival: Signal<In, Frame>,
    /// The table takes `arrival` in this cycle.
    pub arrival_taken: Signal<Out, Bit>,
    /// The key on `frames` is for a preview.
    pub previewing: Signal<In, Bit>,
    /// As in `Table`. No other visit starts in that cycle, and `label` shows in the next.
    pub admitted: Signal<Out, Bit>,
    pub frame_forecast: Signal<In, Forecast>,
    /// The VCs whose receive buffer is half empty.
    pub roomy: Signal<In, VcSet>,
    /// The VC whose last payload is to be passed to the user.
    pub deliver: Signal<Out, VcSet>,
    pub label: Signal<Out, Label>,
    /// A frame has been ruled on, delivered or not.
    pub ruled: Signal<Out, Bit>,

    pub appends: Sink<Append>,
    pub append_forecast: Signal<In, Forecast>,
    pub placement: Signal<Out, Placement>,
    /// The VCs whose input is held, with no piece on its way.
    pub at_rest: Signal<In, VcSet>,
    /// The VCs that have credit for a payload.
    pub allowed: Signal<In, VcSet>,
    /// Those credits are common to all VCs.
    pub pooled: Signal<In, Bit>,
    /// The VCs that wait for one of a higher priority.
    pub outranked: Signal<In, VcSet>,
    pub work: Signal<Out, Work>,
    pub work_has_room: Signal<In, Bit>,
    pub head: Signal<In, Head>,
    pub settled: Signal<In, Bit>,
    /// The payload that `work` sends.
    pub payload: Signal<Out, Outgoing>,
    pub piece: Signal<Out, Piece>,
    /// The VCs of which such a payload has left the runway.
    pub payload_left: Signal<In, VcSet>,
    pub control: Signal<Out, Outgoing>,
    pub control_valid: Signal<Out, Bit>,

    /// As congestion control wants them.
    pub read_slot: Signal<Out, Slot>,
    pub window: Signal<In, Count>,
    pub feedback: Signal<Out, Feedback>,

    pub memory: Maybe<VigilPort>,
    pub steering: Maybe<HelmPort>,

    pub commands: Sink<Command>,
    pub view: Signal<Out, EntryView>,
    pub counts: Signal<Out, Counts>,

    scheduler: Scheduler,
    dispatcher: Dispatcher,
    directory: Directory,
    entries: Table,
    evictor: Evictor,
    appraise: Appraise,
    reply: Reply,
    observe: Observe,
    inform: Inform,
    vigil: Vec<Vigil>,
    _helms: usize,
}

impl Links {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            scheduler: Scheduler::new(sizes),
            dispatcher: Dispatcher::new(sizes),
            directory: Directory::new(sizes),
            entries: Table::new(sizes),
            evictor: Evictor::new(sizes),
            appraise: Appraise::new(sizes),
            reply: Reply::new(sizes),
            memory: Maybe::new(sizes.watched),
            steering: Maybe::new(sizes.steered),
            _helms: sizes.steered.into(),
            vigil: optional(sizes.watched, || Vigil::new(config)),
            ..Self::default()
        }
    }
}

impl Logic for Links {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, scheduler, dispatcher, directory, entries, evictor, appraise, reply
        );

        Sink::<Key>::link(&mut self.frames, &mut self.dispatcher.frames);
        Sink::<Command>::link(&mut self.commands, &mut self.dispatcher.commands);
        Sink::<Append>::link(&mut self.appends, &mut self.dispatcher.appends);
        Source::<Survey>::join(&mut self.evictor.visits, &mut self.dispatcher.surveys);
        Source::<Turn>::join(&mut self.scheduler.turns, &mut self.dispatcher.turns);
        self.dispatcher.silent.next = self.silent.val();
        self.dispatcher.open.next = self.work_has_room.val() && !self.entries.promising.val();
        self.dispatcher.previewing.next = self.previewing.val();
        self.dispatcher.frame_forecast.next = self.frame_forecast.val();
        self.dispatcher.append_forecast.next = self.append_forecast.val();
        self.admitted.next = self.entries.admitted.val();
        self.dispatcher.may_skip.next = self.scheduler.clear.val();

        Source::<Request>::join(&mut self.dispatcher.source, &mut self.directory.sink);
        self.directory.arrival.next = self.arrival.val();
        self.directory.give_back.next = self.entries.action.val().release;
        self.directory.given_slot.next = self.entries.request.val().slot;
        self.directory.given_session.next = self.entries.session.val();
        self.directory.given_timer.next = self.entries.timer.val();
        self.placement.next = self.directory.placement.val();

        Source::<Request>::join(&mut self.directory.source, &mut self.entries.requests);
        self.entries.found_slot.next = self.directory.found_slot.val();
        self.entries.arrival.next = self.arrival.val();
        self.arrival_taken.next = self.directory.source.valid.val()
            && self.entries.requests.ready.val()
            && self.directory.source.data.val().cause == Cause::Frame;
        self.entries.settings.next = self.settings.val();
        self.entries.now.next = self.now.val();
        self.entries.wary.next = self.wary.val();
        self.entries.mac_down.next = self.mac_down.val();
        self.entries.roomy.next = self.roomy.val();
        self.entries.outranked.next = self.outranked.val();
        self.entries.limits.next = self.limits.val();
        self.entries.head.next = self.head.val();
        self.entries.settled.next = self.settled.val();
        self.entries.window.next = self.window.val();
        self.read_slot.next = self.directory.source.data.val().slot;
        self.piece.next = self.entries.piece.val();
        self.entries.allowed.next = self.allowed.val();
        self.entries.at_rest.next = self.at_rest.val();
        self.work.next = self.entries.work.val();
        self.deliver.next = 0.into();
        if self.entries.action.val().deliver {
            self.deliver.next = bits::<4>(1) << self.entries.session.val().vc;
        }
        self.ruled.next = self.entries.request.val().cause == Cause::Frame;
        self.label.next.cost = 0.into();
        self.label.next.incarnation = 0.into();
        if self.entries.session.val().extended {
            self.label.next.incarnation = self.entries.session.val().life;
        }
        self.label.next.node = self.entries.session.val().node;
        self.label.next.more = self.entries.frame.val().more;
        self.label.next.first = self.entries.notes.val().first_payload;

        self.scheduler.outcome.next.slot = self.entries.request.val().slot;
        self.scheduler.outcome.next.vc = self.entries.session.val().vc;
        self.scheduler.outcome.next.wake = self.entries.notes.val().wake;
        self.scheduler.outcome.next.credit = self.entries.request.val().credit;
        self.scheduler.outcome.next.sent = self.entries.action.val().transmit;
        self.scheduler.outcome.next.backlogged = self.inform.feedback.val().backlogged;
        self.scheduler.appending.next = self.appends.valid.val();
        self.scheduler.skips.next = self.dispatcher.skips.val();
        self.scheduler.spent.next = self.payload_left.val();
        self.scheduler.outranked.next = self.outranked.val();
        self.scheduler.pooled.next = self.pooled.val();

        self.evictor.refusal.next = self.directory.refusal.val();
        self.evictor.placed.next = self.directory.placement.val().placed;
        self.evictor.released.next = self.directory.released.val();
        self.evictor.request.next = self.entries.request.val();
        self.evictor.notes.next = self.entries.notes.val();
        self.evictor.timer.next = self.entries.timer.val();

        self.appraise.request.next = self.entries.request.val();
        self.appraise.give_back.next = self.entries.action.val().release;
        self.appraise.session.next = self.entries.session.val();
        self.appraise.inbound.next = self.entries.inbound.val();
        self.appraise.outbound.next = self.entries.outbound.val();
        self.appraise.timer.next = self.entries.timer.val();
        self.directory.appraisal.next = self.appraise.appraisal.val();

        self.inform.request.next = self.entries.request.val();
        self.inform.frame.next = self.entries.frame.val();
        self.inform.trigger.next = self.entries.trigger.val();
        self.inform.action.next = self.entries.action.val();
        self.inform.work.next = self.entries.work.val();
        self.inform.outbound.next = self.entries.outbound.val();
        self.feedback.next = self.inform.feedback.val();

        self.reply.request.next = self.entries.request.val();
        self.reply.notes.next = self.entries.notes.val();
        self.reply.piece.next = self.entries.piece.val();
        self.reply.settings.next = self.settings.val();
        self.reply.frame.next = self.entries.frame.val();
        self.reply.action.next = self.entries.action.val();
        self.reply.send.next = self.entries.send.val();
        self.reply.session.next = self.entries.session.val();
        self.reply.inbound.next = self.entries.inbound.val();
        self.reply.outbound.next = self.entries.outbound.val();
        self.payload.next = self.reply.payload.val();
        self.control.next = self.reply.control.val();
        self.control_valid.next = self.reply.control_valid.val();

        self.observe.request.next = self.entries.request.val();
        self.observe.frame.next = self.entries.frame.val();
        self.observe.trigger.next = self.entries.trigger.val();
        self.observe.action.next = self.entries.action.val();
        self.observe.notes.next = self.entries.notes.val();
        self.observe.work.next = self.entries.work.val();
        self.observe.session.next = self.entries.session.val();
        self.observe.inbound.next = self.entries.inbound.val();
        self.observe.outbound.next = self.entries.outbound.val();
        self.observe.timer.next = self.entries.timer.val();
        self.view.next = self.observe.view.val();
        self.counts.next = self.observe.counts.val();

        self.reply.path.next = 0.into();
        self.dispatcher.hurry.next = false;
        self.dispatcher.alarm.next = false;
        self.dispatcher.hurried_slot.next = self.entries.request.val().slot;
        for _only in 0..self._helms {
            HelmPort::link(&mut self.steering, &mut self.entries.steering);
            if self.entries.steering.rescued.val() {
                self.feedback.next.timed_out = false;
            }
            self.dispatcher.alarm.next = self.entries.steering.alarm.val();
            self.reply.path.next = self.entries.steering.path.val();
            self.dispatcher.hurry.next =
                self.entries.steering.hurry.val() && self.entries.request.val().found;
        }

        self.entries.watch.next.probed = false;
        self.entries.watch.next.kept = false;
        for only in 0..self.vigil.len() {
            clock!(self, clock, vigil[only]);
            VigilPort::link(&mut self.memory, &mut self.vigil[only].port);
            Sink::<Command>::link(&mut self.commands, &mut self.vigil[only].software);
            Source::<Command>::join(
                &mut self.vigil[only].commands,
                &mut self.dispatcher.commands,
            );
            self.vigil[only].settings.next = self.settings.val();
            self.vigil[only].now.next = self.now.val();
            self.vigil[only].at_rest.next = self.at_rest.val();
            self.vigil[only].wary.next = self.wary.val();
            self.vigil[only].request.next = self.entries.request.val();
            self.vigil[only].work.next = self.entries.work.val();
            self.vigil[only].session.next = self.entries.session.val();
            self.vigil[only].outbound.next = self.entries.outbound.val();
            self.vigil[only].read_slot.next = self.read_slot.val();
            self.entries.watch.next = self.vigil[only].watch.val();
        }
    }
}
