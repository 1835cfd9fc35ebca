use ttpgen_spec::registers::{DSCP_ROWS, MAP_ROWS};

use super::types::{MapRow, Trust};
use crate::build::{constant, several};
use crate::link::types::Channel;
use crate::prelude::*;
use crate::stream::ByteSwap;

const VLAN: u64 = 0x8100;
const SERVICE_VLAN: u64 = 0x88A8;
const IPV4: u64 = 0x0800;
const IPV6: u64 = 0x86DD;
/// MAC control frames, by EtherType and opcode.
const PAUSE: u64 = 0x8808_0001;
const PFC: u64 = 0x8808_0101;
const EXTENSION: u64 = 0x8808_FFFE;
/// Where the first EtherType is, and the one after a VLAN tag.
const OUTER_OFFSET: usize = 12;
const INNER_OFFSET: usize = 16;
/// The maps are one table, with the priorities after the DSCPs.
const FIRST_PRIORITY: u64 = 4 * DSCP_ROWS as u64;

/// Finds a frame's VC from its VLAN priority or its DSCP.
///
/// The outputs hold from four cycles after the frame's byte 19 until one after the next frame's
/// first beat. Above 128 bits, where frames can be a cycle apart, they hold from three cycles after
/// one frame's first beat until three after the next one's.
#[derive(Module, Default)]
pub struct Classifier<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, Bit>,
    pub data: Signal<In, Bits<W>>,
    pub last: Signal<In, Bit>,
    pub trust: Signal<In, Trust>,
    pub map: Vec<Signal<In, MapRow>>,
    pub vc: Signal<Out, Channel>,
    /// It is a pause or PFC frame.
    pub pause: Signal<Out, Bit>,
    /// It is of the kind that CC_Updates are.
    pub reserved: Signal<Out, Bit>,
    beat: Reg<Bits<2>>,
    /// An EtherType and the two bytes after it.
    outer: Reg<Bits<32>>,
    inner: Reg<Bits<32>>,
    outer_swap: ByteSwap<32, 4>,
    inner_swap: ByteSwap<32, 4>,
    outer_type: Signal<Local, Bits<16>>,
    is_tagged: Signal<Local, Bit>,
    network: Signal<Local, Bits<32>>,
    key: Reg<Bits<7>>,
    has_key: Reg<Bit>,
    is_pause: Reg<Bit>,
    is_reserved: Reg<Bit>,
    was_pause: Reg<Bit>,
    was_reserved: Reg<Bit>,
    row: Signal<Local, MapRow>,
    entry: Reg<Bits<6>>,
    chosen: Reg<Channel>,
    vcs: Const<Bits<6>>,
    wide: Const<Bit>,
    _inner_bit: usize,
    _outer_beat: usize,
    _outer_bit: usize,
    _inner_beat: usize,
}

impl<const W: usize, const K: usize> Classifier<W, K> {
    pub fn new(vcs: usize) -> Self {
        Self {
            map: several(MAP_ROWS, |_| Signal::default()),
            outer: Reg::no_reset(),
            inner: Reg::no_reset(),
            chosen: Reg::default().narrow(clog2(vcs)),
            vcs: constant(vcs),
            wide: Const::new(W > 128),
            _inner_bit: INNER_OFFSET % K * 8,
            _outer_beat: OUTER_OFFSET / K,
            _outer_bit: OUTER_OFFSET % K * 8,
            _inner_beat: INNER_OFFSET / K,
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Classifier<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, outer, inner, key, has_key);
        dff_setup!(self, clock, is_pause, is_reserved, entry, chosen);
        clock!(self, clock, was_pause, was_reserved);
        self.outer_swap.word.next = self.data.val().get_bits::<32>(self._outer_bit);
        self.inner_swap.word.next = self.data.val().get_bits::<32>(self._inner_bit);
        if self.valid.val() {
            if self.beat.q.val().index() == self._outer_beat {
                self.outer.d.next = self.outer_swap.swapped.val();
            }
            if self.beat.q.val().index() == self._inner_beat {
                self.inner.d.next = self.inner_swap.swapped.val();
            }
            if self.last.val() {
                self.beat.d.next = 0.into();
            } else if !self.beat.q.val().all() {
                self.beat.d.next = self.beat.q.val() + 1;
            }
        }

        self.outer_type.next = self.outer.q.val().get_bits::<16>(16);
        self.is_tagged.next =
            self.outer_type.val() == VLAN || self.outer_type.val() == SERVICE_VLAN;
        self.network.next = self.outer.q.val();
        if self.is_tagged.val() {
            self.network.next = self.inner.q.val();
        }
        self.has_key.d.next = self.trust.val().dscp;
        self.key.d.next = bit_cast::<7, 6>(self.network.val().get_bits::<6>(2));
        if self.is_tagged.val() && self.trust.val().pcp {
            self.has_key.d.next = true;
            self.key.d.next = bit_cast::<7, 3>(self.outer.q.val().get_bits::<3>(13))
                .replace_bit(3, self.outer.q.val().get_bit(12))
                | bits::<7>(FIRST_PRIORITY);
        } else if self.network.val().get_bits::<16>(16) == IPV6 {
            self.key.d.next = bit_cast::<7, 6>(self.network.val().get_bits::<6>(6));
        } else if self.network.val().get_bits::<16>(16) != IPV4 {
            self.has_key.d.next = false;
        }
        self.is_pause.d.next = self.outer.q.val() == PAUSE || self.outer.q.val() == PFC;
        self.is_reserved.d.next = self.outer.q.val() == EXTENSION;

        self.row.next = 0.into();
        for row in 0..self.map.len() {
            if self.key.q.val().get_bits::<5>(2).index() == row {
                self.row.next = self.map[row].val();
            }
        }
        self.entry.d.next = self.vcs.val();
        for column in 0..4 {
            if self.has_key.q.val() && self.key.q.val().get_bits::<2>(0).index() == column {
                self.entry.d.next = self.row.val().get_bits::<6>(column * 6);
            }
        }

        if self.entry.q.val() < self.vcs.val() {
            self.chosen.d.next = self.entry.q.val().get_bits::<5>(0);
        } else if bit_cast::<6, 5>(self.trust.val().default_vc) < self.vcs.val() {
            self.chosen.d.next = self.trust.val().default_vc;
        } else {
            self.chosen.d.next = 0.into();
        }
        self.vc.next = self.chosen.q.val();
        self.pause.next = self.is_pause.q.val();
        self.reserved.next = self.is_reserved.q.val();
        self.was_pause.d.next = self.is_pause.q.val();
        self.was_reserved.d.next = self.is_reserved.q.val();
        if self.wide.val() {
            self.vc.next = self.chosen.d.val();
            self.pause.next = self.was_pause.q.val();
            self.reserved.next = self.was_reserved.q.val();
        }
    }
}
