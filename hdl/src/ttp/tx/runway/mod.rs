//! Between the link table and the framer.

mod apron;
mod share;
mod strip;

use apron::Apron;
use share::Share;
use strip::Strip;

use crate::build::{constant, optional, several};
use crate::prelude::*;
use crate::stream::{Address, Source};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Holds the next few payloads of each VC, and chooses between them a cycle before one is taken.
///
/// The lowest VC goes first among those that have not used their share of the round. When none of
/// those waits, a new round begins. With strict priority, a share has no end. `source` may change
/// until it is taken. Latency 1, or 0 if it is empty and `may_pass`. Reset empties it.
#[derive(Module, Default)]
pub struct Runway {
    pub clock: Signal<In, Domain>,
    pub policy: Signal<In, Policy>,
    pub work: Signal<In, Work>,
    /// The payload that `work` sends.
    pub header: Signal<In, Outgoing>,
    pub new_piece: Signal<In, Piece>,
    /// It need not go after all.
    pub spared: Signal<In, Bit>,
    pub free: Signal<In, Bit>,
    pub freed_cell: Signal<In, Cell>,
    pub source: Source<Outgoing>,
    /// Goes with `source`.
    pub piece: Signal<Out, Piece>,
    /// The VCs of which a payload left in the last cycle, sent or not.
    pub left: Signal<Out, VcSet>,
    /// The VCs that wait for one of a higher priority, or did when the framer last took a frame.
    pub outranked: Signal<Out, VcSet>,
    pub news: Signal<In, PortNews>,
    /// With one port, the runway's own places are the limit, and there is always room.
    pub room: Signal<Out, Room>,
    apron: Vec<Apron>,
    headers: AsyncRam<Outgoing>,
    pieces: AsyncRam<Piece>,
    strip: Vec<Strip>,
    share: Vec<Share>,
    /// What was taken in the last cycle.
    last_byte: Reg<LastByte>,
    charged: Reg<VcSet>,
    renewing: Reg<Bit>,
    yielding: Reg<VcSet>,
    /// The VC to send from, and whether it has used its share.
    chosen: Reg<VcSet>,
    begins_round: Reg<Bit>,
    read_address: Reg<Address>,
    /// No VC has a payload here, so the next may pass straight through.
    clear: Reg<Bit>,
    may_pass: Const<Bit>,
    passes: Signal<Local, Bit>,
    occupied: Signal<Local, Bit>,
    /// That VC, if that payload is still its oldest.
    offered: Signal<Local, VcSet>,
    /// The VCs that will have one in the next cycle, and those of them that have a share left.
    coming: Signal<Local, VcSet>,
    entitled: Signal<Local, VcSet>,
    pick: Signal<Local, VcSet>,
    higher_waits: Signal<Local, Bit>,
    behind: Signal<Local, VcSet>,
    cost: Signal<Local, Bits<11>>,
    write_address: Signal<Local, Address>,
    /// Where each VC's places start.
    first_place: Vec<Const<Address>>,
    _overhead: usize,
}

impl Runway {
    pub fn new(sizes: &Sizes) -> Self {
        let never_set = [("opcode", 0), ("congested", 0), ("stamp", 0), ("thrice", 0)];
        let (widths, places) = (sizes.widths().with(never_set), Strip::places(sizes));
        Self {
            apron: optional(sizes.ports > 1, || Apron::new(sizes, sizes.vcs + 2)),
            headers: AsyncRam::new(sizes.vcs * places).fit(&widths),
            pieces: AsyncRam::new(sizes.vcs * places).fit(&widths),
            strip: several(sizes.vcs, |_| Strip::new(sizes)),
            share: several(sizes.vcs, |_| Share::default()),
            may_pass: Const::new(sizes.ports == 1),
            last_byte: Reg::no_reset(),
            read_address: Reg::no_reset().narrow(clog2(sizes.vcs * places)),
            chosen: Reg::default().narrow(sizes.vcs),
            first_place: several(sizes.vcs, |vc| constant(vc * places)),
            _overhead: sizes.wire_overhead,
            ..Self::default()
        }
    }
}

impl Logic for Runway {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, headers, pieces, last_byte, charged, renewing, yielding
        );
        clock!(self, clock, chosen, begins_round, read_address, clear);
        self.passes.next = self.clear.q.val() && self.work.val().send && !self.spared.val();
        self.occupied.next = self.work.val().send;
        self.cost.next = bit_cast::<11, 10>(self.last_byte.q.val()) + (1 + self._overhead) as u64;
        self.offered.next = 0.into();
        self.coming.next = 0.into();
        self.entitled.next = 0.into();
        self.left.next = 0.into();
        self.write_address.next = 0.into();
        self.higher_waits.next = false;
        self.behind.next = 0.into();
        for vc in 0..self.strip.len() {
            clock!(self, clock, strip[vc], share[vc]);
            self.strip[vc].push.next = self.work.val().send && self.work.val().vc.index() == vc;
            self.strip[vc].slot.next = self.work.val().slot;
            self.strip[vc].new_cell.next = self.new_piece.val().cell;
            self.strip[vc].new_port.next = self.header.val().path.get_bits::<2>(0);
            self.strip[vc].spared.next =
                self.spared.val() || (self.clear.q.val() && self.source.ready.val());
            self.occupied.next =
                self.occupied.val() || self.strip[vc].head.val() != self.strip[vc].tail.val();
            self.strip[vc].rewound.next = self.work.val().rewound;
            self.strip[vc].free.next = self.free.val();
            self.strip[vc].freed_cell.next = self.freed_cell.val();
            if self.work.val().vc.index() == vc {
                self.write_address.next = self.first_place[vc].val() | self.strip[vc].tail.val();
            }
            self.share[vc].weight.next = self.policy.val().weights.get_bits::<5>(5 * vc);
            self.share[vc].charged.next = self.charged.q.val().get_bit(vc);
            self.share[vc].cost.next = self.cost.val();
            self.share[vc].renew.next = self.renewing.q.val();
            self.left.next = self.left.val().replace_bit(vc, self.strip[vc].left.val());
            self.offered.next = self.offered.val().replace_bit(
                vc,
                self.chosen.q.val().get_bit(vc)
                    && self.strip[vc].waiting.val()
                    && !self.strip[vc].left.val(),
            );
            self.coming.next = self.coming.val().replace_bit(
                vc,
                self.strip[vc].waiting.val() || self.strip[vc].push.val(),
            );
            self.entitled.next = self.entitled.val().replace_bit(
                vc,
                self.coming.val().get_bit(vc)
                    && (!self.share[vc].used.val() || self.renewing.q.val()),
            );
            self.behind.next = self.behind.val().replace_bit(
                vc,
                self.policy.val().strict
                    && (self.higher_waits.val()
                        || (self.yielding.q.val().get_bit(vc) && !self.source.ready.val())),
            );
            self.higher_waits.next = self.higher_waits.val() || self.strip[vc].waiting.val();
        }
        self.yielding.d.next = self.behind.val();
        self.outranked.next = self.yielding.q.val();

        comment!("Choose a cycle ahead, so that the read starts from registers.");
        self.pick.next = 0.into();
        self.read_address.d.next = 0.into();
        for vc in 0..self.strip.len() {
            if !self.pick.val().any()
                && (self.entitled.val().get_bit(vc)
                    || (self.coming.val().get_bit(vc) && !self.entitled.val().any()))
            {
                self.pick.next = bits::<4>(1) << vc as u64;
                self.read_address.d.next = self.first_place[vc].val() | self.strip[vc].head.val();
            }
            self.strip[vc].take.next = self.source.ready.val() && self.offered.val().get_bit(vc);
        }
        self.clear.d.next = self.may_pass.val() && !self.occupied.val();
        self.chosen.d.next = self.pick.val();
        self.begins_round.d.next = !self.entitled.val().any();
        self.headers.write.next = self.work.val().send;
        self.headers.write_address.next = self.write_address.val();
        self.headers.write_data.next = self.header.val();
        self.headers.read_address.next = self.read_address.q.val();
        self.pieces.write.next = self.work.val().send;
        self.pieces.write_address.next = self.write_address.val();
        self.pieces.write_data.next = self.new_piece.val();
        self.pieces.read_address.next = self.read_address.q.val();
        self.source.valid.next = self.offered.val().any() || self.passes.val();
        self.source.data.next = self.headers.read_data.val();
        self.piece.next = self.pieces.read_data.val();
        if self.clear.q.val() {
            self.source.data.next = self.header.val();
            self.piece.next = self.new_piece.val();
        }
        self.source.data.next.opcode = Opcode::Payload;

        self.room.next.full = 0.into();
        self.room.next.nearly_full = 0.into();
        for only in 0..self.apron.len() {
            clock!(self, clock, apron[only]);
            self.apron[only].sent.next = 0.into();
            if self.work.val().send {
                self.apron[only].sent.next =
                    bits::<4>(1) << self.header.val().path.get_bits::<2>(0);
            }
            self.apron[only].gone[0].next = self.news.val().landed;
            self.apron[only].gone[1].next = self.news.val().refused;
            for vc in 0..self.strip.len() {
                self.apron[only].gone[2 + vc].next = self.strip[vc].dropped.val();
            }
            self.room.next = self.apron[only].room.val();
        }

        self.last_byte.d.next = self.piece.val().last_byte;
        self.charged.d.next = 0.into();
        if self.source.ready.val() && !self.policy.val().strict {
            self.charged.d.next = self.offered.val();
            if self.passes.val() {
                self.charged.d.next = bits::<4>(1) << self.work.val().vc;
            }
        }
        self.renewing.d.next = self.policy.val().strict
            || (self.source.ready.val() && self.source.valid.val() && self.begins_round.q.val());
        if self.passes.val() && self.source.ready.val() && !self.policy.val().strict {
            self.renewing.d.next = self.begins_round.d.val();
        }
    }
}
