use ttpgen_spec::memory as spec;
use ttpgen_spec::memory::collective::{MAX_MEMBERS, SLICE_BITS, USUAL_PATIENCE};

use super::types::*;
use crate::memory::format::{Command, Group, GroupReader};
use crate::memory::rules::Rules;
use crate::memory::types::*;
use crate::prelude::*;

const ALL_REDUCE: u64 = spec::Collective::AllReduce as u64;
const LONGEST: u64 = spec::MAX_TRANSFER_BYTES;
const MEMBERS: u64 = MAX_MEMBERS as u64;
const PATIENCE: u64 = USUAL_PATIENCE as u64;
const SHARE: u64 = 1 << SLICE_BITS;

/// Checks a collective's command, and finds the neighbours and the number of slices.
///
/// Latency 1 for `last_rank`, and up to 4 for the rest. It keeps no state that reset must clear.
#[derive(Module, Default)]
pub struct Planner {
    pub clock: Signal<In, Domain>,
    pub command: Signal<In, Command>,
    pub plan: Signal<Out, Plan>,
    pub valid: Signal<Out, Bit>,
    reader: GroupReader,
    rules: Rules,
    last_rank: Reg<Rank>,
    rank_before: Reg<Rank>,
    rank_after: Reg<Rank>,
    predecessor: Reg<Node>,
    successor: Reg<Node>,
    patience: Reg<Bits<16>>,
    slices: Reg<Count>,
    last_byte: Reg<Word>,
    /// The last member and the buffer's last byte. The top bit says that there is no such.
    top_node: Reg<Bits<25>>,
    top_byte: Reg<Bits<49>>,
    good_group: Reg<Bit>,
    good_numbers: Reg<Bit>,
    good_buffer: Reg<Bit>,
    group: Signal<Local, Group>,
    ranks: Signal<Local, Count>,
}

impl Logic for Planner {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, last_rank, rank_before, rank_after, predecessor);
        clock!(self, clock, successor, patience, slices, last_byte);
        clock!(self, clock, top_node, top_byte);
        clock!(self, clock, good_group, good_numbers, good_buffer);
        self.reader.image.next = self.command.val().operand;
        self.group.next = self.reader.fields.val();
        self.plan.next.key = self.command.val().key;
        self.plan.next.length = self.command.val().length;
        self.plan.next.local = self.command.val().local.get_bits::<48>(0);
        self.plan.next.rank = self.group.val().rank.get_bits::<10>(0);
        self.plan.next.tag = self.group.val().tag;
        self.plan.next.collective = self.command.val().operation.get_bits::<2>(0);
        self.plan.next.patience = self.patience.q.val();
        self.plan.next.last_rank = self.last_rank.q.val();
        self.plan.next.predecessor = self.predecessor.q.val();
        self.plan.next.successor = self.successor.q.val();
        self.plan.next.slices = self.slices.q.val();
        comment!("Neighbours that agree on these bits of the first node agree on all.");
        self.plan.next.shape = bit_cast::<32, 8>(self.command.val().detail)
            | (bit_cast::<32, 2>(self.plan.val().collective) << 8)
            | (bit_cast::<32, 10>(self.last_rank.q.val()) << 10)
            | (bit_cast::<32, 10>(self.command.val().node.get_bits::<10>(0)) << 20);

        self.last_rank.d.next = self.group.val().size.get_bits::<10>(0) - 1;
        self.rank_before.d.next = self.plan.val().rank - 1;
        if !self.plan.val().rank.any() {
            self.rank_before.d.next = self.last_rank.q.val();
        }
        self.rank_after.d.next = self.plan.val().rank + 1;
        if self.plan.val().rank == self.last_rank.q.val() {
            self.rank_after.d.next = 0.into();
        }
        self.predecessor.d.next =
            self.command.val().node + bit_cast::<24, 10>(self.rank_before.q.val());
        self.successor.d.next =
            self.command.val().node + bit_cast::<24, 10>(self.rank_after.q.val());
        self.patience.d.next = self.group.val().patience;
        if !self.group.val().patience.any() {
            self.patience.d.next = PATIENCE.into();
        }

        comment!("A barrier goes round once, with one empty slice a step.");
        self.ranks.next = bit_cast::<14, 10>(self.last_rank.q.val());
        self.slices.d.next = self.ranks.val();
        self.plan.next.reducing = 0.into();
        self.plan.next.lead = 1.into();
        if self.plan.val().collective == ALL_REDUCE {
            self.plan.next.reducing = self.ranks.val() << (SLICE_BITS as u64);
            self.slices.d.next = self.plan.val().reducing << 1;
            self.plan.next.lead = SHARE.into();
        }

        self.last_byte.d.next = self.command.val().length - 1;
        self.top_node.d.next = bit_cast::<25, 24>(self.command.val().node)
            + bit_cast::<25, 10>(self.last_rank.q.val());
        self.top_byte.d.next =
            bit_cast::<49, 48>(self.plan.val().local) + bit_cast::<49, 32>(self.last_byte.q.val());
        self.rules.detail.next = self.command.val().detail.get_bits::<4>(0);
        self.rules.address.next = self.command.val().local.get_bits::<3>(0);
        self.rules.last.next = self.last_byte.q.val();
        self.good_group.d.next = self.group.val().rank < self.group.val().size
            && self.group.val().size <= MEMBERS
            && !self.top_node.q.val().get_bit(24);
        self.good_numbers.d.next =
            self.rules.good_reduction.val() && !(self.command.val().detail >> 4).any();
        self.good_buffer.d.next = !self.command.val().length.any()
            || (self.command.val().length <= LONGEST
                && !(self.command.val().local >> 48).any()
                && !self.top_byte.q.val().get_bit(48));
        self.valid.next =
            self.good_group.q.val() && self.good_numbers.q.val() && self.good_buffer.q.val();
    }
}
