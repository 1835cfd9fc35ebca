use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::LANE_MASK;
use ttpgen_spec::memory::collective::CAUSE_SHIFT;

use super::types::*;
use crate::memory::format::{Call, CallReader, Completion};
use crate::memory::types::*;
use crate::prelude::*;

/// Heeds the neighbours' calls that belong to this collective, and drops all others.
///
/// Nothing is kept of a call that comes early, since the later of two neighbours calls the other.
/// Latency 2. Reset forgets what was said.
#[derive(Module, Default)]
pub struct Listener {
    pub clock: Signal<In, Domain>,
    /// While this is low, it forgets what was said.
    pub running: Signal<In, Bit>,
    pub plan: Signal<In, Plan>,
    /// Ours.
    pub serial: Signal<In, Serial>,
    /// `arrival` is a call.
    pub called: Signal<In, Bit>,
    pub arrival: Signal<In, Completion>,
    pub news: Signal<Out, News>,
    pub outcome: Signal<Out, Outcome>,
    reader: CallReader,
    call: Reg<Call>,
    /// It has our key, and is from the neighbour who makes such calls.
    heard: Reg<Bit>,
    /// It has the serial that such a call should.
    current: Reg<Bit>,
    /// As a word of an offer, it fits our command.
    agrees: Reg<Bit>,
    /// The word of the offer that is next.
    expected: Reg<Bits<2>>,
    known: Reg<News>,
    failure: Reg<Outcome>,
    fresh: Signal<Local, Call>,
    caller: Signal<Local, Node>,
    status: Signal<Local, Status>,
    /// Leaves a lane out.
    node_mask: Const<Node>,
}

impl Listener {
    pub fn new(config: &Config) -> Self {
        let lane = if config.is_fabric() { LANE_MASK } else { 0 };
        Self {
            node_mask: Const::new(!bits(lane)),
            ..Self::default()
        }
    }
}

impl Logic for Listener {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, expected, known);
        clock!(self, clock, call, heard, current, agrees, failure);
        self.news.next = self.known.q.val();
        self.outcome.next = self.failure.q.val();

        self.reader.image.next = self.arrival.val().value;
        self.fresh.next = self.reader.fields.val();
        self.call.d.next = self.fresh.val();
        self.caller.next = self.plan.val().predecessor;
        self.current.d.next =
            self.known.q.val().asked && self.fresh.val().serial == self.known.q.val().serial;
        if self.fresh.val().cue.get_bit(0) {
            self.caller.next = self.plan.val().successor;
            self.current.d.next = self.fresh.val().serial == self.serial.val();
        }
        self.heard.d.next = self.called.val()
            && self.running.val()
            && self.arrival.val().key == self.plan.val().key
            && !((self.arrival.val().node ^ self.caller.val()) & self.node_mask.val()).any();
        match self.fresh.val().index.index() {
            0 => self.agrees.d.next = self.fresh.val().word == self.plan.val().length,
            1 => self.agrees.d.next = true,
            2 => {
                self.agrees.d.next = self.fresh.val().word.get_bits::<16>(16) == self.plan.val().tag
            }
            _ => self.agrees.d.next = self.fresh.val().word == self.plan.val().shape,
        }

        self.status.next = self.call.q.val().word.get_bits::<3>(STATUS_SHIFT).into();
        self.failure.d.next.status = self.status.val();
        if self.status.val() == Status::Done {
            self.failure.d.next.status = Status::Malformed;
        }
        self.failure.d.next.cause = self.call.q.val().word.get_bits::<2>(CAUSE_SHIFT).into();
        self.failure.d.next.node = self.call.q.val().word.get_bits::<24>(0);
        if self.call.q.val().cue == OFFER {
            self.failure.d.next.status = Status::Malformed;
            self.failure.d.next.cause = Cause::Mismatch;
            self.failure.d.next.node = self.plan.val().successor;
        }

        self.known.d.next.prompted = self.heard.q.val() && self.call.q.val().cue == PROMPT;
        self.known.d.next.stirred = false;
        self.known.d.next.fails = false;
        comment!("A second Ask is a repeat, or from a predecessor that is a collective ahead.");
        if self.heard.q.val() && self.call.q.val().cue == ASK && !self.known.q.val().asked {
            self.known.d.next.asked = true;
            self.known.d.next.serial = self.call.q.val().serial;
            self.known.d.next.stirred = true;
        }
        if self.heard.q.val() && self.current.q.val() {
            if self.call.q.val().cue == PROGRESS
                && self.call.q.val().index == self.plan.val().collective
            {
                self.known.d.next.received = self.call.q.val().word.get_bits::<14>(0);
                self.known.d.next.stirred = true;
            }
            if self.call.q.val().cue == OFFER
                && !self.known.q.val().paired
                && (self.call.q.val().index == self.expected.q.val()
                    || !self.call.q.val().index.any())
            {
                self.known.d.next.fails = !self.agrees.q.val();
                self.expected.d.next = 0.into();
                if self.agrees.q.val() {
                    self.expected.d.next = self.call.q.val().index + 1;
                    self.known.d.next.paired = self.call.q.val().index.all();
                    self.known.d.next.stirred = true;
                }
                if self.call.q.val().index == 1 {
                    self.known.d.next.remote = bit_cast::<48, 32>(self.call.q.val().word);
                } else if self.call.q.val().index == 2 {
                    self.known.d.next.remote = self.known.q.val().remote
                        | (bit_cast::<48, 32>(self.call.q.val().word) << 32);
                }
            }
            if self.call.q.val().cue == QUIT || self.call.q.val().cue == WITHDRAW {
                self.known.d.next.fails = true;
            }
        }
        if !self.running.val() {
            self.known.d.next.asked = false;
            self.known.d.next.received = 0.into();
            self.known.d.next.paired = false;
            self.expected.d.next = 0.into();
        }
    }
}
