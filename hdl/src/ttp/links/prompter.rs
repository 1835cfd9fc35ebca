use super::entry::*;
use super::rules::{OpcodeFlagger, OpcodeFlags, StateFlagger, StateFlags};
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// What a visit's trigger depends on, as far as there is time to work that out while it is compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Cues {
    /// The visit's cause, unless it is to be ignored. A frame must be good, and any other must find its link.
    pub heeded: Bit,
    pub appends: Bit,
    pub takes_turn: Bit,
    pub aborts: Bit,
    pub scans: Bit,
    /// The link expects something of the peer, and has waited too long.
    pub hopeless: Bit,
    /// A scan of a link that is not closed, with nothing more pressing than to close it, or else to
    /// evict it, or else what its resend timer says. They leave out `hopeless`, and an ACK that is due.
    pub closes: Bit,
    pub evicts: Bit,
    pub routine: Bit,
    /// An OPEN. It is answered in the way of the extensions; or is plain, and finds no life or one that
    /// has carried no data; or fits none of these.
    pub offered: Bit,
    pub unopened: Bit,
    pub restarts: Bit,
    pub misfit: Bit,
    /// Such a one could be a repeat, or is the third in a row (H2).
    pub may_repeat: Bit,
    pub third_strike: Bit,
    /// A payload that the link takes if it is the next, and whose ACK can then wait.
    pub welcome: Bit,
    pub lazy: Bit,
    /// A preview of the next payload of an open link. The state table delivers any such that is stored.
    pub admits: Bit,
    /// Of the counts with these names.
    pub none_taken: Bit,
    pub all_taken: Bit,
    pub any_queued: Bit,
    pub under_way: Bit,
    /// Nothing would be lost with the link, and it has been quiet for a while.
    pub idle: Bit,
    /// Its life has carried no data, and has none waiting.
    pub barren: Bit,
    /// It has no packets and no rate of its own.
    pub dispensable: Bit,
    /// It is closed too, and its entry is not in use.
    pub vacated: Bit,
    /// The peer was refused, and there is room again.
    pub invites: Bit,
    /// A plain peer may need its last ACK again (D9).
    pub keeps_alive: Bit,
}

/// Decodes a visit while it is being compared, so that the state table is a few gates from registers.
///
/// Latency 1. It needs no reset.
#[derive(Module, Default)]
pub struct Prompter {
    pub clock: Signal<In, Domain>,
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub facts: Signal<In, Facts>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    pub cues: Signal<Out, Cues>,
    /// Of a frame that is heeded.
    pub opcode: Signal<Out, OpcodeFlags>,
    pub state: Signal<Out, StateFlags>,
    opcodes: OpcodeFlagger,
    states: StateFlagger,
    prompts: Reg<Cues>,
    opcode_flags: Reg<OpcodeFlags>,
    state_flags: Reg<StateFlags>,
    cause: Signal<Local, Cause>,
    is: Signal<Local, StateFlags>,
    alive: Signal<Local, Bit>,
    opens: Signal<Local, Bit>,
    has_life: Signal<Local, Bit>,
    plain: Signal<Local, Bit>,
    offered: Signal<Local, Bit>,
    restarts: Signal<Local, Bit>,
    invites: Signal<Local, Bit>,
    dispensable: Signal<Local, Bit>,
    idle: Signal<Local, Bit>,
    at_leisure: Signal<Local, Bit>,
    wants_close: Signal<Local, Bit>,
    condemned: Signal<Local, Bit>,
    express: Const<Bit>,
}

impl Prompter {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            prompts: sizes.stage(),
            opcode_flags: sizes.stage(),
            state_flags: sizes.stage(),
            express: Const::new(sizes.express),
            ..Self::default()
        }
    }
}

#[expect(clippy::nonminimal_bool, reason = "it names the case to avoid")]
impl Logic for Prompter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, prompts, opcode_flags, state_flags);
        self.cause.next = self.request.val().cause;
        self.opcodes.code.next = self.frame.val().opcode;
        self.opcodes.valid.next = self.cause.val() == Cause::Frame
            && self.frame.val().good
            && !self.outbound.val().doomed;
        self.opcode_flags.d.next = self.opcodes.flags.val();
        self.states.code.next = self.session.val().state;
        self.states.valid.next = true;
        self.is.next = self.states.flags.val();
        self.state_flags.d.next = self.is.val();

        self.alive.next = self.request.val().found && !self.outbound.val().doomed;
        self.prompts.d.next.heeded = self.opcodes.valid.val();
        self.prompts.d.next.appends = self.alive.val() && self.cause.val() == Cause::Append;
        self.prompts.d.next.takes_turn = self.alive.val() && self.cause.val() == Cause::Turn;
        self.prompts.d.next.scans = self.alive.val() && self.cause.val() == Cause::Scan;
        self.prompts.d.next.aborts = self.alive.val()
            && (self.cause.val() == Cause::Abort
                || self.cause.val() == Cause::Expire
                || self.cause.val() == Cause::Sever);

        self.opens.next = self.opcodes.flags.val().open && self.request.val().found;
        self.has_life.next = !self.is.val().closed && !self.is.val().open_sent;
        self.plain.next = !self.frame.val().marked && !self.session.val().extended;
        self.offered.next =
            self.frame.val().marked && (!self.has_life.val() || self.session.val().extended);
        self.restarts.next = self.plain.val()
            && (self.is.val().open || self.is.val().open_recd)
            && !self.inbound.val().taken.any()
            && !(self.session.val().learned && self.outbound.val().sent.any());
        self.prompts.d.next.offered = self.opens.val() && self.offered.val();
        self.prompts.d.next.unopened =
            self.opens.val() && !self.has_life.val() && !self.frame.val().marked;
        self.prompts.d.next.restarts = self.opens.val() && self.restarts.val();
        self.prompts.d.next.misfit =
            self.opens.val() && self.has_life.val() && !self.offered.val() && !self.restarts.val();
        self.prompts.d.next.may_repeat = self.plain.val() && self.session.val().up;
        self.prompts.d.next.third_strike = self.session.val().strikes == 2;
        self.prompts.d.next.welcome = self.opcodes.flags.val().payload
            && self.facts.val().ours
            && !self.facts.val().complete
            && !self.facts.val().close_unanswered;
        self.prompts.d.next.admits = self.express.val()
            && self.alive.val()
            && self.cause.val() == Cause::Preview
            && self.is.val().open
            && self.facts.val().ours
            && self.facts.val().id_next;
        self.prompts.d.next.lazy =
            self.facts.val().deferrable && (self.frame.val().patient || self.facts.val().sendable);

        self.prompts.d.next.none_taken = !self.inbound.val().taken.any();
        self.prompts.d.next.all_taken = self.inbound.val().taken.all();
        self.prompts.d.next.under_way = self.outbound.val().cursor.any();
        self.prompts.d.next.any_queued = self.outbound.val().queued.any();
        self.dispensable.next = !self.outbound.val().total.any()
            && !self.outbound.val().discarding
            && !self.session.val().pinned;
        self.prompts.d.next.dispensable = self.dispensable.val();
        self.idle.next = self.dispensable.val()
            && ((self.is.val().open
                && self.facts.val().drained
                && !self.inbound.val().full
                && !self.facts.val().kept
                && self.timer.val().backoff.any())
                || (self.is.val().open_recd && self.timer.val().backoff >= 6));
        self.prompts.d.next.idle = self.idle.val();
        self.prompts.d.next.barren = !self.is.val().closed
            && self.dispensable.val()
            && !self.outbound.val().has_sent
            && !self.inbound.val().taken.any()
            && !self.inbound.val().full;
        self.prompts.d.next.vacated =
            self.is.val().closed && self.dispensable.val() && !self.outbound.val().scheduled;
        self.invites.next = self.inbound.val().full
            && self.facts.val().roomy
            && self.session.val().up
            && !self.facts.val().close_unanswered;
        self.prompts.d.next.invites = self.invites.val();
        self.prompts.d.next.hopeless = (self.facts.val().waiting || self.facts.val().interrupted)
            && self.facts.val().past_give_up;
        self.at_leisure.next = self.alive.val()
            && self.cause.val() == Cause::Scan
            && !self.is.val().closed
            && !self.invites.val()
            && !(self.is.val().open_recd && !self.session.val().extended)
            && !(self.facts.val().complete && self.facts.val().drained);
        self.wants_close.next = self.is.val().open
            && self.facts.val().drained
            && (self.session.val().close_wanted
                || (self.facts.val().past_idle_close && !self.facts.val().interrupted));
        self.condemned.next = self.idle.val() && self.request.val().condemned;
        self.prompts.d.next.closes = self.at_leisure.val() && self.wants_close.val();
        self.prompts.d.next.evicts =
            self.at_leisure.val() && !self.wants_close.val() && self.condemned.val();
        self.prompts.d.next.routine =
            self.at_leisure.val() && !self.wants_close.val() && !self.condemned.val();
        self.prompts.d.next.keeps_alive = self.is.val().open
            && self.outbound.val().has_sent
            && !self.session.val().extended
            && !self.session.val().strikes.any();

        self.cues.next = self.prompts.q.val();
        self.opcode.next = self.opcode_flags.q.val();
        self.state.next = self.state_flags.q.val();
    }
}
