use ttpgen_spec::header::MIN_FRAME_BYTES;
use ttpgen_spec::network::arp::{ARP_ETHER_TYPE, ARP_FORMAT, REPLY};

use super::format::{ArpFields, ArpWriter};
use super::page::NetworkCounts;
use crate::build::constant;
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{ImageBeat, Source};
use crate::ttp::Identity;

/// An ARP request for our address, and who sent it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Question {
    pub asked: Bit,
    pub mac: Bits<48>,
    pub ip: Bits<32>,
}

/// Answers ARP requests, one at a time.
///
/// The reply is on offer a cycle after the question. Reset forgets it.
#[derive(Module, Default)]
pub struct ArpResponder<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub identity: Signal<In, Identity>,
    pub question: Signal<In, Question>,
    pub replies: Source<Flit<W, K>>,
    pub counts: Signal<Out, NetworkCounts>,
    writer: ArpWriter,
    slice: ImageBeat<W, K>,
    owed: Reg<Bit>,
    asker_mac: Reg<Bits<48>>,
    asker_ip: Reg<Bits<32>>,
    beat: Reg<Bits<8>>,
    fields: Signal<Local, ArpFields>,
    last_beat: Const<Bits<8>>,
    blank: Const<Flit<W, K>>,
    nothing: Const<NetworkCounts>,
}

impl<const W: usize, const K: usize> ArpResponder<W, K> {
    pub fn new() -> Self {
        Self {
            asker_mac: Reg::no_reset(),
            asker_ip: Reg::no_reset(),
            beat: Reg::default().narrow(3),
            last_beat: constant(MIN_FRAME_BYTES / K - 1),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for ArpResponder<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, owed, asker_mac, asker_ip, beat);
        self.fields.next.destination = self.asker_mac.q.val();
        self.fields.next.source = self.identity.val().mac;
        self.fields.next.ether_type = bits::<16>(ARP_ETHER_TYPE);
        self.fields.next.format = bits::<48>(ARP_FORMAT);
        self.fields.next.operation = bits::<16>(REPLY);
        self.fields.next.sender_mac = self.identity.val().mac;
        self.fields.next.sender_ip = self.identity.val().ip;
        self.fields.next.target_mac = self.asker_mac.q.val();
        self.fields.next.target_ip = self.asker_ip.q.val();
        self.writer.fields.next = self.fields.val();
        self.slice.image.next = self.writer.image.val();
        self.slice.beat.next = self.beat.q.val();
        self.replies.valid.next = self.owed.q.val();
        self.replies.data.next = self.blank.val();
        self.replies.data.next.data = self.slice.data.val();
        self.replies.data.next.keep = !bits::<K>(0);
        self.replies.data.next.last = self.beat.q.val() == self.last_beat.val();

        self.counts.next = self.nothing.val();
        self.counts.next.arp_answered = self.question.val().asked && !self.owed.q.val();
        self.counts.next.arp_dropped = self.question.val().asked && self.owed.q.val();
        if !self.owed.q.val() {
            self.owed.d.next = self.question.val().asked;
            self.asker_mac.d.next = self.question.val().mac;
            self.asker_ip.d.next = self.question.val().ip;
            self.beat.d.next = 0.into();
        } else if self.replies.ready.val() {
            self.owed.d.next = !self.replies.data.val().last;
            self.beat.d.next = self.beat.q.val() + 1;
        }
    }
}
