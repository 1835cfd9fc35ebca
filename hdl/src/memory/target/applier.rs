use ttpgen_spec::memory::record::OPENS_BIT;

use crate::memory::alu::{AtomicUnit, Reducer};
use crate::memory::format::Completion;
use crate::memory::lanes::peer_bits;
use crate::memory::local::{Depositor, Extent, Writes};
use crate::memory::types::*;
use crate::memory::wire::{Grain, Span};
use crate::prelude::*;
use crate::stream::{PacketsOut, Sink, Source};

/// The depositor's routes. Above these two bits, that of a `Reduce` has its detail.
const PLAIN: u64 = 0;
const REDUCE: u64 = 1;
const ATOMIC: u64 = 2;
const MESSAGE: u64 = 3;

/// What the answer to a request needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Receipt {
    /// As in `Parcel`.
    pub node: Node,
    pub tag: Tag,
    pub life: Life,
    pub more: Bit,
    pub follows: Bit,
    pub status: Status,
    /// It was an atomic, and this is what memory held.
    pub full: Bit,
    pub found: Number,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Submit,
    /// The parcel is under way alone, and is still needed.
    Await,
    Announce,
    Leave,
}

/// Carries out every request but reads, in order: writes, atomics, reductions and messages.
///
/// Plain and reducing writes overlap. The others go one at a time. Reset drops those under way.
#[derive(Module, Default)]
pub struct Applier<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub parcels: Sink<Parcel>,
    pub spans: Sink<Span<W>>,
    /// What memory holds where an `Atomic` or a `Reduce` is to go.
    pub old: Sink<Bits<W>>,
    pub writes: Writes<W, K>,
    pub messages: PacketsOut<W, K>,
    pub arrivals: Source<Completion>,
    pub receipts: Source<Receipt>,
    /// `receipts` shows a request, though perhaps not yet its end.
    pub expecting: Signal<Out, Bit>,
    phase: Reg<Phase>,
    depositor: Depositor<W, K, Receipt>,
    reducer: Reducer<W, K>,
    atomic: AtomicUnit<W, K>,
    parcel: Signal<Local, Parcel>,
    signals: Signal<Local, Bit>,
    alone: Signal<Local, Bit>,
    may_submit: Signal<Local, Bit>,
    route: Signal<Local, Bits<2>>,
    operation: Signal<Local, Operation>,
    code: Signal<Local, Bits<3>>,
    blank: Const<Completion>,
    peer_bits: Const<Node>,
}

impl<const W: usize, const K: usize> Applier<W, K> {
    pub fn new(has_lanes: bool) -> Self {
        Self {
            peer_bits: peer_bits(has_lanes),
            depositor: Depositor::new(Grain::Words),
            reducer: Reducer::new(),
            atomic: AtomicUnit::new(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Applier<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase);
        clock!(self, clock, depositor, reducer, atomic);
        self.parcel.next = self.parcels.data.val();
        self.signals.next = self.parcel.val().full
            && (self.parcel.val().kind == Kind::Write
                || self.parcel.val().kind == Kind::Message
                || self.parcel.val().kind == Kind::Notice);
        self.alone.next = self.signals.val()
            || self.parcel.val().kind == Kind::Atomic
            || self.parcel.val().kind == Kind::Message;

        self.may_submit.next =
            self.phase.q.val() == Phase::Submit && (!self.alone.val() || self.depositor.idle.val());
        self.depositor.jobs.data.next.laden = self.parcel.val().laden;
        self.depositor.jobs.data.next.writes = true;
        self.depositor.jobs.data.next.route = PLAIN.into();
        self.depositor.jobs.data.next.address = self.parcel.val().address;
        self.depositor.jobs.data.next.last = self.parcel.val().last.get_bits::<10>(0);
        self.depositor.jobs.data.next.mark = false;
        comment!(
            "Until its old beats are next, a write could wait for the network and hold the port."
        );
        match self.parcel.val().kind {
            Kind::Write => {}
            Kind::Reduce => {
                self.depositor.jobs.data.next.route =
                    (bit_cast::<6, 4>(self.parcel.val().detail) << 2) | REDUCE;
                self.may_submit.next = self.may_submit.val() && self.old.valid.val();
            }
            Kind::Atomic => {
                self.depositor.jobs.data.next.route = ATOMIC.into();
                self.may_submit.next = self.may_submit.val() && self.old.valid.val();
            }
            Kind::Message => {
                self.depositor.jobs.data.next.route = MESSAGE.into();
                self.depositor.jobs.data.next.address = (self.parcel.val().address >> 6) << 6;
            }
            _ => self.depositor.jobs.data.next.writes = false,
        }
        self.depositor.jobs.valid.next = self.parcels.valid.val() && self.may_submit.val();
        self.depositor.item.next.node = self.parcel.val().node;
        self.depositor.item.next.tag = self.parcel.val().tag;
        self.depositor.item.next.life = self.parcel.val().life;
        self.depositor.item.next.more = self.parcel.val().more;
        self.depositor.item.next.follows = self.parcel.val().follows;
        self.depositor.item.next.status = self.parcel.val().status;
        self.depositor.item.next.full = self.parcel.val().kind == Kind::Atomic;
        self.depositor.item.next.found = 0.into();
        Sink::<Span<W>>::link(&mut self.spans, &mut self.depositor.spans);

        self.route.next = self.depositor.route.val().get_bits::<2>(0);
        self.reducer.detail.next = self.depositor.route.val().get_bits::<4>(2);
        self.reducer.fresh.data.next = self.depositor.writes.chunks.data.val();
        self.reducer.fresh.valid.next =
            self.depositor.writes.chunks.valid.val() && self.route.val() == REDUCE;
        self.reducer.old.data.next = self.old.data.val();
        self.reducer.old.valid.next = self.old.valid.val() && self.route.val() == REDUCE;
        self.reducer.combined.ready.next = self.writes.chunks.ready.val();
        self.atomic.parcel.next = self.parcel.val();
        self.atomic.old.data.next = self.old.data.val();
        self.atomic.old.valid.next = self.old.valid.val()
            && self.route.val() == ATOMIC
            && self.phase.q.val() == Phase::Await
            && self.parcel.val().kind == Kind::Atomic;
        self.atomic.changed.ready.next = self.writes.chunks.ready.val();
        self.old.ready.next = (self.reducer.fresh.valid.val() && self.reducer.old.ready.val())
            || (self.atomic.old.valid.val() && self.atomic.old.ready.val());
        self.messages.tdata.next = self.depositor.writes.chunks.data.val().data;
        self.messages.tkeep.next = self.depositor.writes.chunks.data.val().keep;
        if self.depositor.writes.chunks.data.val().cut {
            self.messages.tkeep.next = !bits::<K>(0);
        }
        self.messages.tlast.next = self.depositor.writes.chunks.data.val().last;
        self.messages.tvalid.next =
            self.depositor.writes.chunks.valid.val() && self.route.val() == MESSAGE;
        self.messages.tid.next = self.parcel.val().node & self.peer_bits.val();
        self.messages.tuser.next = bits::<2>(0)
            .replace_bit(0, !self.parcel.val().full)
            .replace_bit(1, self.parcel.val().detail.get_bit(OPENS_BIT));

        Source::<Extent>::link(&mut self.writes.extents, &mut self.depositor.writes.extents);
        Source::<Chunk<W, K>>::link(&mut self.writes.chunks, &mut self.depositor.writes.chunks);
        self.depositor.writes.stored.next = self.writes.stored.val();
        if self.route.val() == REDUCE {
            self.depositor.writes.chunks.ready.next =
                self.old.valid.val() && self.reducer.fresh.ready.val();
            self.writes.chunks.data.next = self.reducer.combined.data.val();
            self.writes.chunks.valid.next = self.reducer.combined.valid.val();
        } else if self.route.val() == ATOMIC {
            self.writes.chunks.data.next = self.atomic.changed.data.val();
            self.writes.chunks.valid.next = self.atomic.changed.valid.val();
        } else if self.route.val() == MESSAGE {
            self.writes.extents.valid.next = false;
            self.depositor.writes.extents.ready.next = true;
            self.writes.chunks.valid.next = false;
            self.depositor.writes.chunks.ready.next = self.messages.tready.val();
            self.depositor.writes.stored.next.valid = self.messages.tvalid.val()
                && self.messages.tready.val()
                && self.messages.tlast.val();
            self.depositor.writes.stored.next.fault = false;
            self.depositor.writes.stored.next.cut = self.depositor.writes.chunks.data.val().cut;
        }

        Source::<Receipt>::link(&mut self.receipts, &mut self.depositor.finished);
        self.expecting.next = self.depositor.expecting.val();
        self.receipts.data.next.found = self.atomic.found.val();
        if self.depositor.result.val().cut {
            self.receipts.data.next.status = Status::Malformed;
        } else if self.depositor.result.val().fault {
            self.receipts.data.next.status = Status::RemoteFault;
        }

        self.operation.next = Operation::WriteImmediate;
        if self.parcel.val().kind == Kind::Message {
            self.operation.next = Operation::Message;
        }
        self.code.next = self.operation.val().into();
        self.arrivals.data.next = self.blank.val();
        self.arrivals.data.next.operation = bit_cast::<8, 3>(self.code.val());
        self.arrivals.data.next.node = self.parcel.val().node & self.peer_bits.val();
        self.arrivals.data.next.arrival = 1.into();
        self.arrivals.data.next.key = self.parcel.val().key;
        self.arrivals.data.next.length = self.parcel.val().second.get_bits::<32>(0);
        self.arrivals.data.next.value = self.parcel.val().operand;
        self.arrivals.valid.next = self.phase.q.val() == Phase::Announce;

        self.parcels.ready.next = self.phase.q.val() == Phase::Leave
            || (self.may_submit.val() && self.depositor.jobs.ready.val() && !self.alone.val());
        match self.phase.q.val() {
            Phase::Submit => {
                if self.depositor.jobs.valid.val()
                    && self.depositor.jobs.ready.val()
                    && self.alone.val()
                {
                    self.phase.d.next = Phase::Await;
                }
            }
            Phase::Await => {
                if self.receipts.valid.val() && self.receipts.ready.val() {
                    self.phase.d.next = Phase::Leave;
                    if self.signals.val() && self.receipts.data.val().status == Status::Done {
                        self.phase.d.next = Phase::Announce;
                    }
                }
            }
            Phase::Announce => {
                if self.arrivals.ready.val() {
                    self.phase.d.next = Phase::Leave;
                }
            }
            Phase::Leave => self.phase.d.next = Phase::Submit,
        }
    }
}
