use super::entry::*;
use crate::prelude::*;
use crate::ttp::magnitude::Magnitude;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// A timeout is so many doublings above its round trip, rounded down.
const ROUND_TRIP_LEVELS: usize = 2;

/// The first half of a visit to a link: every wide comparison. Combinational.
#[derive(Module, Default)]
pub struct Compare {
    pub settings: Signal<In, Settings>,
    pub now: Signal<In, Time>,
    /// The VCs whose receive buffer is half empty.
    pub roomy: Signal<In, VcSet>,
    /// The VCs that wait for one of a higher priority.
    pub outranked: Signal<In, VcSet>,
    /// The VCs whose input is held and at rest.
    pub at_rest: Signal<In, VcSet>,
    /// The VCs that have credit for a payload.
    pub allowed: Signal<In, VcSet>,
    /// Extended handshakes are still ignored after reset.
    pub wary: Signal<In, Bit>,
    pub mac_down: Signal<In, Bit>,
    /// The next incarnation to be given out.
    pub fresh_life: Signal<In, Life>,
    pub credit: Signal<In, VcSet>,
    /// The link's window, whether it is over its rate, and whether its place is unknown.
    pub window: Signal<In, Count>,
    pub paused: Signal<In, Bit>,
    pub unsettled: Signal<In, Bit>,
    pub watch: Signal<In, Watch>,
    pub frame: Signal<In, Frame>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    pub facts: Signal<Out, Facts>,
    round_trip: Magnitude,
    state: Signal<Local, State>,
    /// IDs are compared by their difference, which survives the wrap.
    behind: Signal<Local, Id>,
    gain: Signal<Local, Id>,
    gain_small: Signal<Local, Bit>,
    low_gain: Signal<Local, Bits<16>>,
    sent: Signal<Local, Bits<16>>,
    names_our_life: Signal<Local, Bit>,
    /// The next piece belongs with the newest.
    midway: Signal<Local, Bit>,
    drained: Signal<Local, Bit>,
    has_credit: Signal<Local, Bit>,
    owed_for: Signal<Local, Bits<10>>,
    elapsed: Signal<Local, ShortTime>,
    silence: Signal<Local, Time>,
    level: Signal<Local, Bits<6>>,
    in_window: Signal<Local, Bit>,
    age: Signal<Local, ShortTime>,
    adaptive: Const<Bit>,
    ticketed: Const<Bit>,
}

impl Compare {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            round_trip: Magnitude::plus(ROUND_TRIP_LEVELS),
            adaptive: Const::new(sizes.adaptive),
            ticketed: Const::new(sizes.tickets > 0),
            ..Self::default()
        }
    }
}

impl Logic for Compare {
    #[hdl_gen]
    fn update(&mut self) {
        self.state.next = self.session.val().state;

        comment!("Whose frame is it?");
        self.names_our_life.next = self.frame.val().receiver_life == self.session.val().life;
        self.facts.next.names_our_life = self.names_our_life.val();
        self.facts.next.same_peer_life =
            self.frame.val().sender_life == self.session.val().peer_life;
        if self.state.val() == State::Closed || self.state.val() == State::OpenSent {
            self.facts.next.ours = false;
        } else if self.frame.val().ticket && self.frame.val().opcode == Opcode::Payload {
            self.facts.next.ours = self.session.val().resumed && self.facts.val().same_peer_life;
        } else if self.session.val().extended {
            self.facts.next.ours = self.frame.val().marked
                && self.names_our_life.val()
                && self.facts.val().same_peer_life;
        } else {
            self.facts.next.ours = !self.frame.val().marked;
        }
        self.facts.next.answers = self.state.val() == State::OpenSent
            && self.frame.val().acked == self.outbound.val().retired_id
            && (self.names_our_life.val() || !self.frame.val().marked);

        comment!("The peer's IDs.");
        self.behind.next = self.inbound.val().last_id - self.frame.val().id;
        self.facts.next.id_same = self.inbound.val().last_id == self.frame.val().id;
        comment!(
            "The next ID differs where adding 1 carries, and each carry shows in the bit below."
        );
        self.facts.next.id_next = self.inbound.val().last_id ^ self.frame.val().id
            == ((self.inbound.val().last_id & !self.frame.val().id) << 1) | 1;
        self.facts.next.id_newer = self.behind.val().get_bit(31);
        self.facts.next.id_near = self.behind.val().get_bits::<22>(10).all();
        self.facts.next.id_recent = !self.behind.val().get_bits::<24>(8).any()
            && self.behind.val().get_bits::<8>(0) < self.inbound.val().taken;
        self.facts.next.complete = self.state.val() == State::CloseRecd
            && self.inbound.val().last_id.get_bits::<11>(0) == self.inbound.val().final_id;

        comment!("Our IDs. The NACKs of Tesla's module are one too low (D8).");
        self.gain.next = self.frame.val().acked - self.outbound.val().retired_id;
        self.gain_small.next = !self.gain.val().get_bits::<17>(15).any();
        comment!("A borrow compares faster than `>`, as its carries overlap those before it.");
        self.low_gain.next = bit_cast::<16, 15>(self.gain.val().get_bits::<15>(0));
        self.sent.next = bit_cast::<16, 15>(self.outbound.val().sent);
        self.facts.next.gain = self.gain.val().get_bits::<15>(0);
        self.facts.next.gains = self.gain_small.val()
            && self.gain.val().get_bits::<15>(0).any()
            && !(self.sent.val() - self.low_gain.val()).get_bit(15);
        self.facts.next.names_sent = (self.gain_small.val()
            && (self.low_gain.val() - self.sent.val()).get_bit(15))
            || (self.gain.val().all()
                && self.outbound.val().sent.any()
                && !self.session.val().extended);

        self.midway.next = self.outbound.val().partial || self.outbound.val().tied;
        comment!(
            "A life ends between packets: once it is closing, it admits only the rest of one."
        );
        self.drained.next = !self.outbound.val().queued.any()
            && (self.outbound.val().total.any() || !self.midway.val());
        self.facts.next.drained = self.drained.val();
        self.facts.next.admitting = false;
        if self.outbound.val().total == self.outbound.val().queued
            && !self.outbound.val().discarding
        {
            if self.state.val() == State::Open || self.session.val().early {
                self.facts.next.admitting = self.midway.val() || !self.session.val().close_wanted;
            } else if self.state.val() == State::CloseRecd {
                self.facts.next.admitting = self.midway.val();
            }
        }
        comment!(
            "Without a cable, payloads are dropped unsent, so that the link times out as usual."
        );
        self.has_credit.next =
            self.allowed.val().get_bit(self.session.val().vc.index()) || self.mac_down.val();
        self.facts.next.starved = (!self.has_credit.val()
            || self.outranked.val().get_bit(self.session.val().vc.index()))
            && self.outbound.val().queued.any()
            && !self.outbound.val().cursor.any();
        self.in_window.next = !self.adaptive.val()
            || !self.outbound.val().cursor.any()
            || self.outbound.val().cursor < self.window.val();
        self.facts.next.window_ends =
            self.adaptive.val() && self.outbound.val().cursor + 1 >= self.window.val();
        self.facts.next.caught_up = self.has_credit.val()
            && self.in_window.val()
            && !self.paused.val()
            && self.outbound.val().cursor == self.outbound.val().queued
            && !self.outbound.val().throttled;
        self.facts.next.eager = self.has_credit.val()
            && self.in_window.val()
            && self.outbound.val().cursor != self.outbound.val().queued
            && !(self.outbound.val().throttled && self.outbound.val().cursor.any());
        self.facts.next.unsettled = self.unsettled.val();
        self.facts.next.sendable =
            self.facts.val().eager && !self.paused.val() && !self.unsettled.val();
        self.facts.next.credited = self.credit.val().get_bit(self.session.val().vc.index());
        self.facts.next.none_ahead = self.outbound.val().cursor == self.outbound.val().total;
        self.facts.next.one_ahead = self.outbound.val().cursor + 1 == self.outbound.val().total;
        self.facts.next.close_unanswered =
            self.state.val() == State::CloseSent && !self.session.val().answered;
        self.facts.next.watched = self.state.val() == State::Open && self.watch.val().probed;
        self.facts.next.kept = self.inbound.val().unfinished || self.watch.val().kept;
        self.facts.next.interrupted = self.state.val() == State::Open
            && (self.inbound.val().unfinished
                || (self.watch.val().probed && self.timer.val().watched))
            && !self.outbound.val().queued.any();
        match self.state.val() {
            State::Closed => self.facts.next.waiting = self.outbound.val().total.any(),
            State::Open => self.facts.next.waiting = self.outbound.val().queued.any(),
            State::CloseRecd => {
                self.facts.next.waiting = self.outbound.val().queued.any() || self.drained.val()
            }
            _ => self.facts.next.waiting = true,
        }

        comment!("Lazy ACKs.");
        self.facts.next.deferrable = self.state.val() == State::Open
            && self.session.val().lazy_acks
            && self.settings.val().ack_delay.any()
            && !self.frame.val().urgent
            && !self.frame.val().ecn;
        self.owed_for.next = self.now.val().get_bits::<10>(0) - self.inbound.val().owed_since;
        self.facts.next.ack_due = self.inbound.val().owed
            && !(bit_cast::<11, 10>(self.owed_for.val())
                - bit_cast::<11, 7>(self.settings.val().ack_delay))
            .get_bit(10);

        comment!("Timers.");
        self.elapsed.next = self.now.val().get_bits::<20>(0) - self.timer.val().armed_at;
        self.level.next =
            bit_cast::<6, 5>(self.timer.val().base) + bit_cast::<6, 4>(self.timer.val().backoff);
        self.round_trip.ticks.next = self.elapsed.val();
        self.facts.next.fitting = self.round_trip.level.val();
        self.facts.next.expired = !(bit_cast::<21, 20>(self.elapsed.val())
            - bit_cast::<21, 20>(self.settings.val().max_timeout))
        .get_bit(20);
        self.facts.next.past_minimum = !(bit_cast::<21, 20>(self.elapsed.val())
            - bit_cast::<21, 20>(self.settings.val().min_timeout))
        .get_bit(20);
        self.facts.next.past_level =
            (self.elapsed.val() & (bits::<20>(0xF_FFFF) << self.level.val())).any();
        self.facts.next.slow =
            self.level.val() >= bit_cast::<6, 5>(self.settings.val().first_level);
        self.silence.next = self.now.val() - self.timer.val().heard_at;
        self.facts.next.past_give_up = (bit_cast::<28, 27>(self.settings.val().give_up)
            - bit_cast::<28, 27>(self.silence.val()))
        .get_bit(27);
        self.facts.next.past_idle_close = self.settings.val().idle_close.any()
            && (bit_cast::<28, 27>(self.settings.val().idle_close)
                - bit_cast::<28, 27>(self.silence.val()))
            .get_bit(27);

        if self.timer.val().just_armed {
            self.facts.next.fitting = bits::<5>(ROUND_TRIP_LEVELS as u64);
            self.facts.next.expired = false;
            self.facts.next.past_minimum = false;
        }

        self.facts.next.at_rest = self.at_rest.val().get_bit(self.session.val().vc.index());
        comment!(
            "An OPEN that could not be answered yet has not been lost: it goes again as soon as it can."
        );
        if self.timer.val().premature && self.state.val() == State::OpenSent {
            self.facts.next.expired = self.facts.val().expired || !self.wary.val();
            self.facts.next.past_give_up = false;
        }

        self.facts.next.roomy = self.roomy.val().get_bit(self.session.val().vc.index());

        comment!(
            "Tickets. A peer that was reset is silent for one age by its own clock, hence the margin."
        );
        self.age.next = self.settings.val().max_frame_age;
        self.facts.next.overdue = self.ticketed.val()
            && self.silence.val() >= bit_cast::<27, 20>(self.age.val() - (self.age.val() >> 3));
        self.facts.next.mourning = self.session.val().exposed
            && self.state.val() == State::Closed
            && self.silence.val() >> 1 <= bit_cast::<27, 20>(self.age.val());
        if self.timer.val().just_heard {
            self.facts.next.past_give_up = false;
            self.facts.next.past_idle_close = false;
            self.facts.next.overdue = false;
            self.facts.next.mourning =
                self.session.val().exposed && self.state.val() == State::Closed;
        }
        self.facts.next.near = self.ticketed.val()
            && self.settings.val().extensions
            && self.settings.val().min_timeout <= self.age.val() >> 1
            && ((self.age.val() >> 1) >> self.timer.val().base).any();
        self.facts.next.unspent =
            self.ticketed.val() && (self.session.val().life - self.fresh_life.val()).get_bit(15);
    }
}
