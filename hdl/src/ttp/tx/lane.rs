use super::outbox::Outbox;
use crate::build::constant;
use crate::prelude::*;
use crate::stream::{Address, KeepTop, PacketsIn};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// The lanes take turns of this size at the write port.
const TURN_BYTES: usize = 64;

/// Cuts one VC's packets into pieces, and keeps each until the link table has taken it.
///
/// A packet with a hole in `tkeep`, or with an empty beat, is swallowed. If pieces of it have
/// already gone, a spoiled piece follows them. A packet for another peer waits until the table has
/// all pieces before it, or the count of a dying link's packets could miss it. `tready` comes from
/// registers. Reset drops the packet under way.
#[derive(Module, Default)]
pub struct Lane<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub vc: Signal<In, Vc>,
    pub port: PacketsIn<W, K>,
    /// With a packet's last beat, as in `Append`.
    pub tied: Signal<In, Bit>,
    /// The replay buffer's write port is this lane's.
    pub granted: Signal<In, Bit>,
    /// Take no beat.
    pub held: Signal<In, Bit>,
    /// The lane is held, and has no piece for a link that is in the table.
    pub at_rest: Signal<Out, Bit>,
    /// The lane has a beat for the write port.
    pub eager: Signal<Out, Bit>,
    /// That beat is in the first turn of its piece, and it is the last of a turn.
    pub opening: Signal<Out, Bit>,
    pub turn_ends: Signal<Out, Bit>,
    /// Where that beat goes.
    pub address: Signal<Out, Address>,
    /// The lane holds a cell for its next piece.
    pub stocked: Signal<Out, Bit>,
    /// It will have none in the next cycle, unless `refill` brings one.
    pub needy: Signal<Out, Bit>,
    pub refill: Signal<In, Bit>,
    pub refill_cell: Signal<In, Cell>,
    /// A piece ends in this cycle.
    pub ends: Signal<Out, Bit>,
    /// A piece that ended earlier has yet to be offered to the table.
    pub waiting: Signal<Out, Bit>,
    /// Whichever of the two there is.
    pub piece: Signal<Out, Append>,
    pub offered: Signal<In, Bit>,
    pub placed: Signal<In, Bit>,
    pub refused: Signal<In, Bit>,
    pub mid_packet: Signal<Out, Bit>,
    pub malformed: Signal<Out, Bit>,
    /// A beat waits for a cell.
    pub starved: Signal<Out, Bit>,
    keep: KeepTop<K>,
    home: Reg<Cell>,
    has_cell: Reg<Bit>,
    word: Reg<LastByte>,
    node: Reg<Node>,
    started: Reg<Bit>,
    /// Earlier pieces of this packet have gone.
    cut: Reg<Bit>,
    swallowing: Reg<Bit>,
    outbox: Outbox,
    /// The packet that waits at the port is for `node` too.
    same_node: Reg<Bit>,
    resting: Reg<Bit>,
    /// The lane may take a beat, as far as its own state goes.
    open: Signal<Local, Bit>,
    takes: Signal<Local, Bit>,
    spoiled: Signal<Local, Bit>,
    turn_mask: Const<LastByte>,
    last_word: Const<LastByte>,
    beat_shift: Const<Shift>,
    cell_shift: Const<Shift>,
}

impl<const W: usize, const K: usize> Lane<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            home: Reg::no_reset().narrow(sizes.cell_bits()),
            word: Reg::default().narrow(clog2(sizes.cell_words)),
            node: Reg::no_reset(),
            outbox: Outbox::new(sizes),
            turn_mask: constant(TURN_BYTES / sizes.beat_bytes - 1),
            last_word: constant(sizes.piece_words - 1),
            beat_shift: sizes.beat_shift(),
            cell_shift: sizes.cell_shift(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Lane<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, home, has_cell, word, node, started, cut, swallowing
        );
        clock!(self, clock, outbox, same_node, resting);
        self.stocked.next = self.has_cell.q.val();
        self.opening.next = !(self.word.q.val() & !self.turn_mask.val()).any();
        self.turn_ends.next = self.word.q.val() & self.turn_mask.val() == self.turn_mask.val();
        self.mid_packet.next = self.started.q.val();
        self.address.next = (bit_cast::<20, 14>(self.home.q.val()) << self.cell_shift.val())
            | bit_cast::<20, 10>(self.word.q.val());

        self.open.next = self.has_cell.q.val()
            && !self.held.val()
            && !self.outbox.full.val()
            && (self.started.q.val() || self.same_node.q.val() || !self.outbox.holding.val());
        self.port.tready.next = self.open.val() && (self.granted.val() || self.swallowing.q.val());
        self.eager.next = self.port.tvalid.val() && self.open.val() && !self.swallowing.q.val();
        self.resting.d.next = self.held.val()
            && ((self.resting.q.val() && !self.placed.val())
                || !self.outbox.holding.val()
                || self.refused.val());
        self.at_rest.next = self.resting.q.val();
        self.starved.next =
            self.port.tvalid.val() && !self.has_cell.q.val() && !self.outbox.holding.val();
        self.takes.next = self.port.tvalid.val() && self.port.tready.val();

        self.keep.keep.next = self.port.tkeep.val();
        if self.port.tlast.val() {
            self.spoiled.next = self.swallowing.q.val() || !self.keep.solid.val();
            self.ends.next = self.takes.val() && (self.cut.q.val() || !self.spoiled.val());
        } else {
            self.spoiled.next = self.swallowing.q.val() || !self.port.tkeep.val().all();
            self.ends.next = self.takes.val()
                && !self.spoiled.val()
                && self.word.q.val() == self.last_word.val();
        }
        self.malformed.next = self.takes.val() && self.port.tlast.val() && self.spoiled.val();

        if !self.started.q.val() && !self.outbox.holding.val() {
            self.node.d.next = self.port.tdest.val();
        }
        self.same_node.d.next = self.port.tvalid.val()
            && !self.port.tready.val()
            && self.outbox.holding.val()
            && self.port.tdest.val() == self.node.q.val();
        self.outbox.push.next = self.ends.val();
        self.outbox.new_piece.next.node = self.node.d.val();
        self.outbox.new_piece.next.vc = self.vc.val();
        self.outbox.new_piece.next.cell = self.home.q.val();
        self.outbox.new_piece.next.last_byte =
            (self.word.q.val() << self.beat_shift.val()) | bit_cast::<10, 6>(self.keep.top.val());
        self.outbox.new_piece.next.more = !self.port.tlast.val();
        self.outbox.new_piece.next.tied = self.tied.val();
        self.outbox.new_piece.next.spoiled = self.spoiled.val();
        self.outbox.new_piece.next.trailing = false;
        self.outbox.offered.next = self.offered.val();
        self.outbox.placed.next = self.placed.val();
        self.outbox.refused.next = self.refused.val();
        self.waiting.next = self.outbox.waiting.val();
        self.piece.next = self.outbox.piece.val();
        self.needy.next = self.ends.val() || !self.has_cell.q.val();

        if self.takes.val() {
            self.started.d.next = !self.port.tlast.val();
            self.swallowing.d.next = self.spoiled.val() && !self.port.tlast.val();
            self.word.d.next = self.word.q.val() + 1;
            if self.port.tlast.val() || self.word.q.val() == self.last_word.val() {
                self.word.d.next = 0.into();
            }
        }
        if self.refill.val() {
            self.home.d.next = self.refill_cell.val();
            self.has_cell.d.next = true;
        }
        if self.ends.val() {
            self.cut.d.next = !self.port.tlast.val();
            self.has_cell.d.next = false;
        }
    }
}
