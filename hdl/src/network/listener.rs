use ttpgen_spec::config::Config;
use ttpgen_spec::network::udp::TRANSPORT_OFFSET;
use ttpgen_spec::network::vlan::{TAG_BYTES, TAG_OFFSET, VLAN_ETHER_TYPE};

use crate::build::constant;
use crate::link::types::Arrival;
use crate::prelude::*;
use crate::stream::{Image, ImageCatcher};

/// The bits of an image after the two addresses.
const AFTER_ADDRESSES: usize = 512 - 8 * TAG_OFFSET;
/// The last byte of the UDP header, and of an ARP packet.
const NEEDED: usize = TRANSPORT_OFFSET - 1;
const NEEDED_WITH_TAG: usize = NEEDED + TAG_BYTES;

/// How a frame has ended. All is low in other cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Ending {
    /// It was seen from its start, and its FCS was good.
    pub sound: Bit,
    /// It is on another VLAN.
    pub elsewhere: Bit,
    /// It is sound, on our VLAN and long enough to be ours.
    pub legible: Bit,
}

/// Keeps the start of each frame from the MAC, as it would be without a tag.
///
/// Latency 1. A frame that may have begun before the end of reset is not sound.
#[derive(Module, Default)]
pub struct Listener<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub vlan: Signal<In, Bits<12>>,
    pub mac: Signal<In, Arrival<W, K>>,
    pub ending: Signal<Out, Ending>,
    /// Goes with `ending`.
    pub image: Signal<Out, Image>,
    catcher: ImageCatcher<W, K>,
    sound: Reg<Bit>,
    long_enough: Reg<Bit>,
    long_enough_with_tag: Reg<Bit>,
    /// Cycles without a beat since reset; all ones once it is known where frames start.
    settling: Reg<Bits<4>>,
    on_vlan: Signal<Local, Bit>,
    complete: Signal<Local, Bit>,
    knows_tags: Const<Bit>,
    needed_beat: Const<Bits<8>>,
    needed_beat_with_tag: Const<Bits<8>>,
}

impl<const W: usize, const K: usize> Listener<W, K> {
    pub fn new(config: &Config) -> Self {
        Self {
            catcher: ImageCatcher::new(),
            knows_tags: Const::new(config.network_vlan.is_some()),
            needed_beat: constant(NEEDED / K),
            needed_beat_with_tag: constant(NEEDED_WITH_TAG / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Listener<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, settling);
        clock!(
            self,
            clock,
            catcher,
            sound,
            long_enough,
            long_enough_with_tag
        );
        self.catcher.valid.next = self.mac.val().valid;
        self.catcher.data.next = self.mac.val().data;
        self.catcher.last.next = self.mac.val().last;
        if self.mac.val().valid && self.mac.val().last {
            self.settling.d.next = 15.into();
        } else if !self.settling.q.val().all() {
            self.settling.d.next = self.settling.q.val() + 1;
            if self.mac.val().valid {
                self.settling.d.next = 0.into();
            }
        }
        self.sound.d.next = self.mac.val().valid
            && self.mac.val().last
            && !self.mac.val().bad
            && self.settling.q.val().all();
        self.long_enough.d.next = self.catcher.beat.val() > self.needed_beat.val()
            || (self.catcher.beat.val() == self.needed_beat.val()
                && self.mac.val().keep.get_bit(NEEDED & (K - 1)));
        self.long_enough_with_tag.d.next = self.catcher.beat.val()
            > self.needed_beat_with_tag.val()
            || (self.catcher.beat.val() == self.needed_beat_with_tag.val()
                && self.mac.val().keep.get_bit(NEEDED_WITH_TAG & (K - 1)));

        self.image.next = self.catcher.image.val();
        self.on_vlan.next = !self.vlan.val().any();
        self.complete.next = self.long_enough.q.val();
        if self.knows_tags.val()
            && self
                .catcher
                .image
                .val()
                .get_bits::<16>(AFTER_ADDRESSES - 16)
                == VLAN_ETHER_TYPE
        {
            self.image.next = ((self.catcher.image.val() >> AFTER_ADDRESSES as u64)
                << AFTER_ADDRESSES as u64)
                | ((self.catcher.image.val() << (8 * (TAG_OFFSET + TAG_BYTES)) as u64)
                    >> (8 * TAG_OFFSET) as u64);
            self.on_vlan.next = self
                .catcher
                .image
                .val()
                .get_bits::<12>(AFTER_ADDRESSES - 32)
                == self.vlan.val();
            self.complete.next = self.long_enough_with_tag.q.val();
        }
        self.ending.next.sound = self.sound.q.val();
        self.ending.next.elsewhere =
            self.sound.q.val() && self.complete.val() && !self.on_vlan.val();
        self.ending.next.legible = self.sound.q.val() && self.complete.val() && self.on_vlan.val();
    }
}
