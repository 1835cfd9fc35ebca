use ttpgen_spec::memory as spec;

use crate::memory::format::{Command, CommandReader, CommandsIn};
use crate::memory::rules::Rules;
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::Source;

const OPERATIONS: u64 = spec::Operation::ALL.len() as u64;
const LONGEST: u64 = spec::MAX_TRANSFER_BYTES;

/// A command that has been checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Transfer {
    /// As in the command.
    pub id: Bits<16>,
    pub operation: Bits<8>,
    pub node: Node,
    pub key: Key,
    pub local: Place,
    pub operand: Number,
    /// That of its records, or `Answer` if there is nothing to send.
    pub kind: Kind,
    /// As in `Parcel`.
    pub status: Status,
    pub detail: Detail,
    pub second: Number,
    /// It ends with an arrival.
    pub signals: Bit,
    pub remote: Place,
    /// Its bytes, less one.
    pub last: Bits<31>,
    /// The low bits of its last page at the target.
    pub last_page: Bits<24>,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Take,
    Count,
    Measure,
    Judge,
    Offer,
}

/// Checks each command against the rules, and holds a fence until all before it has ended.
///
/// Latency 4. It takes the next command when the transfer is taken. Reset drops the command.
#[derive(Module, Default)]
pub struct Examiner {
    pub clock: Signal<In, Domain>,
    pub commands: CommandsIn,
    /// Nothing from before the command is outstanding.
    pub settled: Signal<In, Bit>,
    pub transfers: Source<Transfer>,
    reader: CommandReader,
    phase: Reg<Phase>,
    command: Reg<Command>,
    last: Reg<Bits<32>>,
    empty: Reg<Bit>,
    /// The last byte at each end, and whether that is past all addresses.
    remote_top: Reg<Bits<49>>,
    remote_outside: Reg<Bit>,
    local_top: Reg<Bits<49>>,
    local_outside: Reg<Bit>,
    rules: Rules,
    good_atomic: Reg<Bit>,
    good_reduction: Reg<Bit>,
    too_long: Reg<Bit>,
    kind: Reg<Kind>,
    valid: Reg<Bit>,
    operation: Signal<Local, Operation>,
    good_remote: Signal<Local, Bit>,
    good_local: Signal<Local, Bit>,
}

impl Examiner {
    pub fn new() -> Self {
        Self {
            command: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for Examiner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, command, kind, valid);
        clock!(
            self,
            clock,
            last,
            empty,
            remote_top,
            remote_outside,
            local_top
        );
        clock!(
            self,
            clock,
            local_outside,
            good_atomic,
            good_reduction,
            too_long
        );
        self.reader.image.next = self.commands.tdata.val();
        self.commands.tready.next = self.phase.q.val() == Phase::Take;
        self.operation.next = self.command.q.val().operation.get_bits::<3>(0).into();

        self.last.d.next = self.command.q.val().length - 1;
        self.empty.d.next = !self.command.q.val().length.any();
        self.too_long.d.next = self.command.q.val().length > LONGEST;
        self.remote_outside.d.next = (self.command.q.val().remote >> 48).any();
        self.local_outside.d.next = (self.command.q.val().local >> 48).any();
        self.remote_top.d.next = bit_cast::<49, 48>(self.command.q.val().remote.get_bits::<48>(0))
            + bit_cast::<49, 32>(self.last.q.val());
        self.local_top.d.next = bit_cast::<49, 48>(self.command.q.val().local.get_bits::<48>(0))
            + bit_cast::<49, 32>(self.last.q.val());
        self.rules.detail.next = self.command.q.val().detail.get_bits::<4>(0);
        self.rules.address.next = self.command.q.val().remote.get_bits::<3>(0);
        self.rules.last.next = self.last.q.val();
        self.good_atomic.d.next =
            self.rules.good_atomic.val() && !(self.command.q.val().detail >> 4).any();
        self.good_reduction.d.next =
            self.rules.good_reduction.val() && !(self.command.q.val().detail >> 4).any();
        self.good_remote.next = self.empty.q.val()
            || !(self.too_long.q.val()
                || self.remote_outside.q.val()
                || self.remote_top.q.val().get_bit(48));
        self.good_local.next = self.empty.q.val()
            || !(self.too_long.q.val()
                || self.local_outside.q.val()
                || self.local_top.q.val().get_bit(48));

        match self.phase.q.val() {
            Phase::Take => {
                if self.commands.tvalid.val() {
                    self.command.d.next = self.reader.fields.val();
                    self.phase.d.next = Phase::Count;
                }
            }
            Phase::Count => {
                if self.operation.val() == Operation::Message {
                    self.command.d.next.remote = 0.into();
                }
                self.phase.d.next = Phase::Measure;
            }
            Phase::Measure => self.phase.d.next = Phase::Judge,
            Phase::Judge => {
                self.phase.d.next = Phase::Offer;
                self.valid.d.next = self.good_remote.val() && self.good_local.val();
                match self.operation.val() {
                    Operation::Write | Operation::WriteImmediate => self.kind.d.next = Kind::Write,
                    Operation::Read => self.kind.d.next = Kind::Read,
                    Operation::Message => {
                        self.kind.d.next = Kind::Message;
                        self.valid.d.next = self.good_local.val() && !self.empty.q.val();
                    }
                    Operation::Atomic => {
                        self.kind.d.next = Kind::Atomic;
                        self.valid.d.next = self.good_remote.val() && self.good_atomic.q.val();
                    }
                    Operation::Reduce => {
                        self.kind.d.next = Kind::Reduce;
                        self.valid.d.next = self.good_remote.val()
                            && self.good_local.val()
                            && self.good_reduction.q.val();
                    }
                    Operation::Fence => {
                        self.kind.d.next = Kind::Answer;
                        self.valid.d.next = true;
                        if !self.settled.val() {
                            self.phase.d.next = Phase::Judge;
                        }
                    }
                }
                if self.empty.q.val() {
                    self.kind.d.next = Kind::Answer;
                    if self.operation.val() == Operation::WriteImmediate {
                        self.kind.d.next = Kind::Notice;
                    }
                }
                if self.command.q.val().operation >= OPERATIONS {
                    self.valid.d.next = false;
                }
            }
            Phase::Offer => {
                if self.transfers.ready.val() {
                    self.phase.d.next = Phase::Take;
                }
            }
        }

        self.transfers.valid.next = self.phase.q.val() == Phase::Offer;
        self.transfers.data.next.id = self.command.q.val().id;
        self.transfers.data.next.operation = self.command.q.val().operation;
        self.transfers.data.next.node = self.command.q.val().node;
        self.transfers.data.next.key = self.command.q.val().key;
        self.transfers.data.next.local = self.command.q.val().local.get_bits::<48>(0);
        self.transfers.data.next.operand = self.command.q.val().operand;
        self.transfers.data.next.remote = self.command.q.val().remote.get_bits::<48>(0);
        self.transfers.data.next.last = self.last.q.val().get_bits::<31>(0);
        self.transfers.data.next.last_page = self.remote_top.q.val().get_bits::<24>(12);
        self.transfers.data.next.kind = self.kind.q.val();
        self.transfers.data.next.status = Status::Done;
        if !self.valid.q.val() {
            self.transfers.data.next.kind = Kind::Answer;
            self.transfers.data.next.status = Status::Invalid;
        }
        self.transfers.data.next.signals = self.operation.val() == Operation::WriteImmediate
            || self.operation.val() == Operation::Message;
        self.transfers.data.next.detail = 0.into();
        if self.kind.q.val() == Kind::Atomic || self.kind.q.val() == Kind::Reduce {
            self.transfers.data.next.detail = self.command.q.val().detail.get_bits::<4>(0);
        }
        self.transfers.data.next.second = bit_cast::<64, 32>(self.command.q.val().length);
        if self.kind.q.val() == Kind::Atomic {
            self.transfers.data.next.second = self.command.q.val().local;
        }
    }
}
