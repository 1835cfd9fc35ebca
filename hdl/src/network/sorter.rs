use ttpgen_spec::config::Config;
use ttpgen_spec::header::TTPOE_ETHER_TYPE;
use ttpgen_spec::network::arp::{ARP_ETHER_TYPE, ARP_FORMAT, BROADCAST, REQUEST};

use super::examiner::{Datagram, Examiner};
use super::format::{ArpFields, ArpReader};
use super::listener::Listener;
use super::page::NetworkCounts;
use super::responder::Question;
use crate::build::{optional, several};
use crate::link::types::Arrival;
use crate::prelude::*;
use crate::ttp::Identity;

/// A cycle for the listener, and two for the examiner.
const LATENCY: usize = 3;
/// The bit of a MAC address that makes it a multicast one.
const GROUP_BIT: usize = 40;

/// What the addresses and the EtherType say of a frame that has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Findings {
    sound: Bit,
    elsewhere: Bit,
    for_us: Bit,
    ttpoe: Bit,
    question: Bit,
}

/// Decides whom each frame from the MAC is for: the transport, the ARP responder or someone else.
///
/// Latency 3. Damaged frames go to the transport, which counts them. Reset forgets the beats here.
#[derive(Module, Default)]
pub struct Sorter<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub identity: Signal<In, Identity>,
    pub vlan: Signal<In, Bits<12>>,
    pub mac: Signal<In, Arrival<W, K>>,
    /// The same beats, hidden unless their frame is for the transport.
    pub sorted: Signal<Out, Arrival<W, K>>,
    /// A sound frame that is not ours ends on `sorted`.
    pub foreign: Signal<Out, Bit>,
    pub question: Signal<Out, Question>,
    pub counts: Signal<Out, NetworkCounts>,
    listener: Listener<W, K>,
    reader: ArpReader,
    examiner: Vec<Examiner>,
    beats: Vec<Reg<Arrival<W, K>>>,
    valid: Reg<Bits<LATENCY>>,
    early: Reg<Findings>,
    late: Reg<Findings>,
    fields: Signal<Local, ArpFields>,
    datagram: Signal<Local, Datagram>,
    ours: Signal<Local, Bit>,
    passes: Signal<Local, Bit>,
    is_udp: Const<Bit>,
    has_side_port: Const<Bit>,
    no_datagram: Const<Datagram>,
    nothing: Const<NetworkCounts>,
}

impl<const W: usize, const K: usize> Sorter<W, K> {
    pub fn new(config: &Config) -> Self {
        let needed = Widths::from([("valid", 0), ("seq", 0)]);
        Self {
            listener: Listener::new(config),
            examiner: optional(config.is_udp(), || Examiner::new(config)),
            beats: several(LATENCY, |_| Reg::no_reset().fit(&needed)),
            is_udp: Const::new(config.is_udp()),
            has_side_port: Const::new(config.network_side_port),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Sorter<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, listener, valid, early, late);
        self.listener.vlan.next = self.vlan.val();
        self.listener.mac.next = self.mac.val();
        self.reader.image.next = self.listener.image.val();
        self.fields.next = self.reader.fields.val();

        self.question.next.mac = self.fields.val().sender_mac;
        self.question.next.ip = self.fields.val().sender_ip;
        self.question.next.asked = self.is_udp.val()
            && self.listener.ending.val().legible
            && (self.fields.val().destination == BROADCAST
                || self.fields.val().destination == self.identity.val().mac)
            && self.fields.val().ether_type == ARP_ETHER_TYPE
            && self.fields.val().format == ARP_FORMAT
            && self.fields.val().operation == REQUEST
            && !self.fields.val().sender_mac.get_bit(GROUP_BIT)
            && self.fields.val().target_ip == self.identity.val().ip;
        self.early.d.next.sound = self.listener.ending.val().sound;
        self.early.d.next.elsewhere = self.listener.ending.val().elsewhere;
        self.early.d.next.for_us = self.listener.ending.val().legible
            && self.fields.val().destination == self.identity.val().mac;
        self.early.d.next.ttpoe =
            !self.is_udp.val() && self.fields.val().ether_type == TTPOE_ETHER_TYPE;
        self.early.d.next.question = self.question.val().asked;
        self.late.d.next = self.early.q.val();

        self.datagram.next = self.no_datagram.val();
        for only in 0..self.examiner.len() {
            clock!(self, clock, examiner[only]);
            self.examiner[only].identity.next = self.identity.val();
            self.examiner[only].ether_type.next = self.fields.val().ether_type;
            self.examiner[only].image.next = self.listener.image.val();
            self.datagram.next = self.examiner[only].datagram.val();
        }

        self.counts.next = self.nothing.val();
        self.ours.next = self.late.q.val().for_us && self.late.q.val().ttpoe;
        self.passes.next = self.ours.val();
        if self.late.q.val().for_us
            && self.datagram.val().addressed
            && self.datagram.val().plain
            && self.datagram.val().our_port
        {
            self.ours.next = true;
            if !self.datagram.val().sealed {
                self.counts.next.rx_ip_checksum = true;
            } else if !self.datagram.val().covered {
                self.counts.next.rx_ip_length = true;
            } else if !self.datagram.val().answerable {
                self.counts.next.rx_ip_source = true;
            } else {
                self.passes.next = true;
            }
        }
        self.foreign.next =
            self.late.q.val().sound && !self.ours.val() && !self.late.q.val().question;
        if self.foreign.val() && !self.has_side_port.val() {
            if self.late.q.val().elsewhere {
                self.counts.next.rx_other_vlan = true;
            } else if self.late.q.val().for_us
                && self.datagram.val().addressed
                && !self.datagram.val().plain
            {
                self.counts.next.rx_ip_unsupported = true;
            } else {
                self.counts.next.rx_not_ours = true;
            }
        }

        self.valid.d.next = (self.valid.q.val() << 1).replace_bit(0, self.mac.val().valid);
        self.sorted.next = self.mac.val();
        for stage in 0..LATENCY {
            clock!(self, clock, beats[stage]);
            self.beats[stage].d.next = self.sorted.val();
            self.sorted.next = self.beats[stage].q.val();
        }
        self.sorted.next.valid = self.valid.q.val().get_bit(LATENCY - 1);
        self.sorted.next.hidden = !self.passes.val() && !self.sorted.val().bad;
    }
}
