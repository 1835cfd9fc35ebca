use super::types::*;
use crate::build::several;
use crate::fabric::successor::Successor;
use crate::prelude::*;

/// The next frame, as far as it has been chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Candidate {
    valid: Bit,
    port: PortIndex,
    kind: Class,
}

/// Chooses an output's next frame, and invites its input to send it.
///
/// Control frames go first, but only seven in a row. The VCs take turns, and within a class the
/// inputs do. The output waits for the input whose turn it is. Only if it would run dry does an idle
/// input stand in, and at most seven times in a row. A frame is invited four cycles after it is
/// on offer, and the next a cycle after its input has done. Reset withdraws the invitation.
#[derive(Module, Default)]
pub struct Arbiter {
    pub clock: Signal<In, Domain>,
    pub offer: Vec<Signal<In, Offer>>,
    /// The classes that have credit, and those of them that the output has room for.
    pub credited: Signal<In, ClassSet>,
    pub open: Signal<In, ClassSet>,
    /// It is down, and the classes that have long had no credit. It takes their frames to drop them.
    pub down: Signal<In, Bit>,
    pub jammed: Signal<In, ClassSet>,
    /// It is about to run dry.
    pub hungry: Signal<In, Bit>,
    /// The classes of which any input has a frame.
    pub wanted: Signal<Out, ClassSet>,
    pub invitation: Vec<Signal<Out, Invitation>>,
    /// The input last invited, and whether it has just begun a payload.
    pub guest: Signal<Out, PortIndex>,
    pub begins_payload: Signal<Out, Bit>,
    /// For each class, the inputs that have a frame, and the last that had its turn.
    waiting: Vec<Reg<PortSet>>,
    last_input: Vec<Reg<PortIndex>>,
    idle: Reg<PortSet>,
    vc_turn: Successor,
    last_vc: Reg<Class>,
    next_vc: Reg<Class>,
    next_kind: Reg<Class>,
    control_run: Reg<Bits<3>>,
    input_turn: Successor,
    favourite: Reg<Candidate>,
    stand_in_turn: Successor,
    last_stand_in: Reg<PortIndex>,
    stand_in: Reg<Candidate>,
    passed_over: Reg<Bits<3>>,
    invited: Reg<PortSet>,
    terms: Reg<Invitation>,
    chosen: Reg<PortIndex>,
    stands_in: Reg<Bit>,
    was_served: Reg<Bit>,
    inputs: Signal<Local, PortSet>,
    busy: Signal<Local, PortSet>,
    served: Signal<Local, Bit>,
    takeable: Signal<Local, ClassSet>,
    eligible: Signal<Local, ClassSet>,
    may_pass: Signal<Local, Bit>,
    invitee: Signal<Local, Candidate>,
}

impl Arbiter {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            offer: several(sizes.ports, |_| Signal::default()),
            invitation: several(sizes.ports, |_| Signal::default()),
            waiting: several(CLASSES, |_| sizes.port_set()),
            last_input: several(CLASSES, |_| sizes.port()),
            idle: sizes.port_set(),
            vc_turn: Successor::new(CONTROL),
            input_turn: Successor::new(sizes.ports),
            favourite: Reg::default().fit(&sizes.widths()),
            stand_in_turn: Successor::new(sizes.ports),
            last_stand_in: sizes.port(),
            stand_in: Reg::default().fit(&sizes.widths()),
            invited: sizes.port_set(),
            chosen: sizes.port(),
            ..Self::default()
        }
    }
}

impl Logic for Arbiter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            idle,
            last_vc,
            next_vc,
            next_kind,
            control_run,
            favourite
        );
        dff_setup!(
            self,
            clock,
            last_stand_in,
            stand_in,
            passed_over,
            invited,
            terms
        );
        dff_setup!(self, clock, chosen, stands_in, was_served);
        self.busy.next = 0.into();
        self.served.next = false;
        for port in 0..self.offer.len() {
            self.busy.next = self
                .busy
                .val()
                .replace_bit(port, self.offer[port].val().busy);
            self.served.next = self.served.val() || self.offer[port].val().serving;
            self.invitation[port].next = self.terms.q.val();
            self.invitation[port].next.valid = self.invited.q.val().get_bit(port);
        }
        self.idle.d.next = !self.busy.val();
        self.wanted.next = 0.into();
        for class in 0..self.waiting.len() {
            dff_setup!(self, clock, waiting[class], last_input[class]);
            self.inputs.next = 0.into();
            for port in 0..self.offer.len() {
                self.inputs.next = self
                    .inputs
                    .val()
                    .replace_bit(port, self.offer[port].val().waiting.get_bit(class));
            }
            self.waiting[class].d.next = self.inputs.val();
            self.wanted.next = self
                .wanted
                .val()
                .replace_bit(class, self.waiting[class].q.val().any());
        }

        comment!(
            "Choose a class, with no regard to room, so that the choice stands when there is some."
        );
        self.takeable.next = self.open.val() | self.jammed.val();
        self.eligible.next = (self.credited.val() | self.jammed.val()) & self.wanted.val();
        if self.down.val() {
            self.takeable.next = !bits::<4>(0);
            self.eligible.next = self.wanted.val();
        }
        self.vc_turn.wanting.next =
            bit_cast::<16, CONTROL>(self.eligible.val().get_bits::<CONTROL>(0));
        self.vc_turn.current.next = bit_cast::<4, 2>(self.last_vc.q.val());
        self.next_vc.d.next = self.vc_turn.chosen.val().get_bits::<2>(0);
        self.next_kind.d.next = self.vc_turn.chosen.val().get_bits::<2>(0);
        if self.eligible.val().get_bit(CONTROL)
            && !(self.control_run.q.val().all() && self.vc_turn.wanting.val().any())
        {
            self.next_kind.d.next = bits::<2>(CONTROL as u64);
        }

        comment!("Choose an input, and one to stand in for it.");
        self.input_turn.wanting.next = 0.into();
        self.input_turn.current.next = 0.into();
        self.stand_in_turn.wanting.next = 0.into();
        self.stand_in_turn.current.next = self.last_stand_in.q.val();
        for class in 0..self.waiting.len() {
            if self.next_kind.q.val().index() == class {
                self.input_turn.wanting.next = self.waiting[class].q.val();
                self.input_turn.current.next = self.last_input[class].q.val();
            }
            if self.next_vc.q.val().index() == class {
                self.stand_in_turn.wanting.next = self.waiting[class].q.val() & self.idle.q.val();
            }
        }
        self.favourite.d.next.valid = self.input_turn.wanting.val().any();
        self.favourite.d.next.port = self.input_turn.chosen.val();
        self.favourite.d.next.kind = self.next_kind.q.val();
        self.stand_in.d.next.valid = self.stand_in_turn.wanting.val().any();
        self.stand_in.d.next.port = self.stand_in_turn.chosen.val();
        self.stand_in.d.next.kind = self.next_vc.q.val();

        comment!(
            "Invite. One that is withdrawn may yet have been accepted, so a cycle passes before the next."
        );
        self.may_pass.next = self.hungry.val()
            && self.stand_in.q.val().valid
            && self
                .takeable
                .val()
                .get_bit(self.stand_in.q.val().kind.index())
            && !self.passed_over.q.val().all();
        if self.served.val()
            || !self.takeable.val().get_bit(self.terms.q.val().kind.index())
            || self.terms.q.val().stranded != self.down.val()
            || (self.may_pass.val() && (self.invited.q.val() & self.busy.val()).any())
        {
            self.invited.d.next = 0.into();
        }
        self.invitee.next = self.favourite.q.val();
        if !self.invited.q.val().any() && !self.served.val() {
            self.stands_in.d.next =
                self.may_pass.val() && self.busy.val().get_bit(self.favourite.q.val().port.index());
            if self.stands_in.d.val() {
                self.invitee.next = self.stand_in.q.val();
            }
            self.chosen.d.next = self.invitee.val().port;
            self.terms.d.next.kind = self.invitee.val().kind;
            self.terms.d.next.stranded = self.down.val();
            self.terms.d.next.jammed = self.jammed.val().get_bit(self.invitee.val().kind.index());
            if self.invitee.val().valid
                && self.takeable.val().get_bit(self.invitee.val().kind.index())
            {
                self.invited.d.next = bits::<16>(1) << self.invitee.val().port;
            }
        }
        self.guest.next = self.chosen.q.val();

        comment!("Move the turns on.");
        self.was_served.d.next = self.served.val();
        self.begins_payload.next = false;
        if self.served.val() && !self.was_served.q.val() {
            self.begins_payload.next = self.terms.q.val().kind.index() != CONTROL;
            if self.stands_in.q.val() {
                self.last_stand_in.d.next = self.chosen.q.val();
                self.passed_over.d.next = self.passed_over.q.val() + 1;
            } else {
                self.passed_over.d.next = 0.into();
                if self.begins_payload.val() {
                    self.last_vc.d.next = self.terms.q.val().kind;
                    self.control_run.d.next = 0.into();
                } else if !self.control_run.q.val().all() {
                    self.control_run.d.next = self.control_run.q.val() + 1;
                }
                for class in 0..self.last_input.len() {
                    if self.terms.q.val().kind.index() == class {
                        self.last_input[class].d.next = self.chosen.q.val();
                    }
                }
            }
        }
    }
}
