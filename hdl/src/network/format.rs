//! Where the fields of IPv4/UDP and of ARP are, in a frame without a tag.

use crate::prelude::*;

macro_rules! udp {
    ($($list:tt)+) => {
        crate::stream::layout!(UdpFields, UdpReader, UdpWriter, 8; $($list)+);
    };
}
ttpgen_spec::with_udp_fields!(udp);

macro_rules! arp {
    ($($list:tt)+) => {
        crate::stream::layout!(ArpFields, ArpReader, ArpWriter, 8; $($list)+);
    };
}
ttpgen_spec::with_arp_fields!(arp);
