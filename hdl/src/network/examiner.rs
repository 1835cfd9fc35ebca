use ttpgen_spec::config::Config;
use ttpgen_spec::network::udp::{
    FRAGMENT_MASK, IP_HEADER, IPV4_ETHER_TYPE, IPV4_FORMAT, UDP_PROTOCOL,
};

use super::format::{UdpFields, UdpReader};
use crate::build::several;
use crate::prelude::*;
use crate::stream::Image;
use crate::ttp::Identity;

const IP_HEADER_BYTES: u64 = (IP_HEADER.end - IP_HEADER.start) as u64;
/// Where in an image the IP header's last word is.
const LAST_WORD: usize = 512 - 8 * IP_HEADER.end;
const WORDS: usize = IP_HEADER_BYTES as usize / 2;
/// The words are first added in this many parts.
const PARTS: usize = 4;

/// What a frame's IPv4 and UDP headers say. Each field means something only if those above are set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Datagram {
    /// It is UDP for our IP address.
    pub addressed: Bit,
    /// It is no fragment, and has no options.
    pub plain: Bit,
    pub our_port: Bit,
    pub sealed: Bit,
    /// The IP length covers the UDP length.
    pub covered: Bit,
    /// An answer would reach its sender.
    pub answerable: Bit,
}

/// Checks the IPv4 and UDP headers of a frame without a tag. Latency 2, a frame every cycle.
#[derive(Module, Default)]
pub struct Examiner {
    pub clock: Signal<In, Domain>,
    pub identity: Signal<In, Identity>,
    pub ether_type: Signal<In, Bits<16>>,
    pub image: Signal<In, Image>,
    pub datagram: Signal<Out, Datagram>,
    reader: UdpReader,
    early: Reg<Datagram>,
    late: Reg<Datagram>,
    /// The IP length less the UDP length, with a sign.
    slack: Reg<Bits<17>>,
    parts: Vec<Reg<Bits<18>>>,
    sum: Reg<Bits<20>>,
    fields: Signal<Local, UdpFields>,
    part: Signal<Local, Bits<18>>,
    total: Signal<Local, Bits<20>>,
    host_mask: Const<Bits<32>>,
}

impl Examiner {
    pub fn new(config: &Config) -> Self {
        Self {
            early: Reg::no_reset(),
            late: Reg::no_reset(),
            slack: Reg::no_reset(),
            parts: several(PARTS, |_| Reg::no_reset()),
            sum: Reg::no_reset(),
            host_mask: super::host_mask(config),
            ..Self::default()
        }
    }
}

impl Logic for Examiner {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, early, late, slack, sum);
        self.reader.image.next = self.image.val();
        self.fields.next = self.reader.fields.val();
        self.early.d.next.addressed = self.ether_type.val() == IPV4_ETHER_TYPE
            && self.fields.val().ip_format >> 4 == IPV4_FORMAT >> 4
            && self.fields.val().protocol == UDP_PROTOCOL
            && self.fields.val().destination_ip == self.identity.val().ip;
        self.early.d.next.plain = self.fields.val().ip_format == IPV4_FORMAT
            && !(self.fields.val().fragment & FRAGMENT_MASK).any();
        self.early.d.next.our_port = self.fields.val().destination_port == self.identity.val().port;
        self.early.d.next.sealed = false;
        self.early.d.next.covered = false;
        self.early.d.next.answerable = self.fields.val().source_port == self.identity.val().port
            && !((self.fields.val().source_ip ^ self.identity.val().ip) & !self.host_mask.val())
                .any();
        self.slack.d.next = bit_cast::<17, 16>(self.fields.val().ip_length)
            - bit_cast::<17, 16>(self.fields.val().udp_length);

        self.total.next = 0.into();
        for index in 0..PARTS {
            clock!(self, clock, parts[index]);
            self.part.next = 0.into();
            for word in 0..WORDS {
                if word & (PARTS - 1) == index {
                    self.part.next = self.part.val()
                        + bit_cast::<18, 16>(
                            self.image.val().get_bits::<16>(LAST_WORD + 16 * word),
                        );
                }
            }
            self.parts[index].d.next = self.part.val();
            self.total.next = self.total.val() + bit_cast::<20, 18>(self.parts[index].q.val());
        }
        self.sum.d.next = self.total.val();
        self.late.d.next = self.early.q.val();
        self.late.d.next.covered =
            !self.slack.q.val().get_bit(16) && self.slack.q.val() >= IP_HEADER_BYTES;

        self.datagram.next = self.late.q.val();
        comment!("The sum folds to all ones just if its halves are each other's complement.");
        self.datagram.next.sealed = (self.sum.q.val().get_bits::<16>(0)
            ^ bit_cast::<16, 4>(self.sum.q.val().get_bits::<4>(16)))
        .all();
    }
}
