use super::entry::*;
use super::rules::{ActionFlags, TriggerFlags};
use crate::prelude::*;
use crate::ttp::control::{Counts, EntryView};
use crate::ttp::types::*;

/// What software sees of a visit: the counters that it adds to, and the entry. Combinational.
#[derive(Module, Default)]
pub struct Observe {
    pub request: Signal<In, Request>,
    pub frame: Signal<In, Frame>,
    pub trigger: Signal<In, TriggerFlags>,
    pub action: Signal<In, ActionFlags>,
    pub notes: Signal<In, Notes>,
    pub work: Signal<In, Work>,
    pub session: Signal<In, Session>,
    pub inbound: Signal<In, Inbound>,
    pub outbound: Signal<In, Outbound>,
    pub timer: Signal<In, Timer>,
    pub counts: Signal<Out, Counts>,
    pub view: Signal<Out, EntryView>,
    state_code: Signal<Local, Bits<3>>,
    nothing: Const<Counts>,
}

impl Logic for Observe {
    #[hdl_gen]
    fn update(&mut self) {
        self.counts.next = self.nothing.val();
        self.counts.next.rx_payloads = self.action.val().deliver;
        self.counts.next.rx_duplicates =
            self.trigger.val().payload_old || self.trigger.val().payload_ancient;
        self.counts.next.rx_out_of_order = self.trigger.val().payload_gap;
        self.counts.next.rx_no_room = self.trigger.val().payload_no_room;
        self.counts.next.rx_no_link = self.trigger.val().stray;
        self.counts.next.rx_ignored = self.action.val().strike
            || (self.request.val().cause == Cause::Frame
                && self.frame.val().good
                && !self.notes.val().listed);
        self.counts.next.rx_table_full = self.trigger.val().open_refused;
        self.counts.next.tx_payloads = self.action.val().transmit && !self.notes.val().replayed;
        self.counts.next.tx_replays = self.action.val().transmit && self.notes.val().replayed;
        self.counts.next.tx_timeouts = self.action.val().retry;
        self.counts.next.tx_nacked = self.trigger.val().nack;
        self.counts.next.tx_throttled = self.action.val().throttle;
        self.counts.next.stall_link_table =
            self.request.val().cause == Cause::Append && !self.request.val().found;
        self.counts.next.links_opened = self.work.val().report == EventKind::Up;
        self.counts.next.links_closed = self.work.val().report == EventKind::Closed;
        self.counts.next.links_reset = self.work.val().report == EventKind::Reset;
        self.counts.next.links_given_up = self.work.val().report == EventKind::GivenUp;
        self.counts.next.links_evicted = self.trigger.val().evict;

        self.state_code.next = self.session.val().state.into();
        self.view.next.cause = self.request.val().cause;
        self.view.next.peer = bit_cast::<32, 24>(self.session.val().node)
            | (bit_cast::<32, 2>(self.session.val().vc) << 24);
        self.view.next.peer = self
            .view
            .val()
            .peer
            .replace_bit(31, self.request.val().found);
        self.view.next.status = (bit_cast::<32, 3>(self.state_code.val())
            | (bit_cast::<32, 5>(self.timer.val().base) << 8)
            | (bit_cast::<32, 4>(self.timer.val().backoff) << 16))
            .replace_bit(3, self.session.val().extended)
            .replace_bit(4, self.outbound.val().throttled)
            .replace_bit(5, self.inbound.val().full)
            .replace_bit(6, self.session.val().close_wanted)
            .replace_bit(
                7,
                self.outbound.val().partial || self.outbound.val().discarding,
            );
        self.view.next.tx_id = self.outbound.val().retired_id;
        self.view.next.rx_id = self.inbound.val().last_id;
        self.view.next.payloads = bit_cast::<32, 15>(self.outbound.val().total)
            | (bit_cast::<32, 15>(self.outbound.val().sent) << 16);
    }
}
