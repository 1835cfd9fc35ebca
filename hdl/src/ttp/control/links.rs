use ttpgen_spec::registers::{self, Register};

use crate::build::constant;
use crate::bus::{Bus, RegisterAddress, Value};
use crate::prelude::*;
use crate::stream::Source;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// A table entry as the `link_*` registers show it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct EntryView {
    /// Why it was visited.
    pub cause: Cause,
    pub peer: Value,
    pub status: Value,
    pub tx_id: Value,
    pub rx_id: Value,
    pub payloads: Value,
}

/// The link table's registers. Each write becomes a visit to the table.
///
/// `read_data` follows the address by a cycle. Reset clears the copy of the entry.
#[derive(Module, Default)]
pub struct LinksPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    /// A visit is under way. The bus holds its address and data meanwhile.
    pub busy: Signal<Out, Bit>,
    pub commands: Source<Command>,
    /// The visit that has just ended.
    pub view: Signal<In, EntryView>,
    /// The last write to `link_limit` found no entry.
    pub limit_refused: Signal<Out, Bit>,
    refused: Reg<Bit>,
    cause: Reg<Cause>,
    /// A copy of the bus's data that can lie close to the table.
    written: Reg<Bits<26>>,
    offering: Reg<Bit>,
    entry: Reg<EntryView>,
    fetched: Reg<Value>,
    close_address: Const<RegisterAddress>,
    abort_address: Const<RegisterAddress>,
    select_address: Const<RegisterAddress>,
    limit_address: Const<RegisterAddress>,
    paced: Const<Bit>,
    peer_address: Const<RegisterAddress>,
    status_address: Const<RegisterAddress>,
    tx_id_address: Const<RegisterAddress>,
    rx_id_address: Const<RegisterAddress>,
    payloads_address: Const<RegisterAddress>,
    last_slot: Const<Slot>,
}

impl LinksPage {
    pub fn new(sizes: &Sizes) -> Self {
        let address = |register: Register| constant(register.address.into());
        Self {
            written: Reg::no_reset(),
            close_address: address(registers::LINK_CLOSE),
            abort_address: address(registers::LINK_ABORT),
            select_address: address(registers::LINK_SELECT),
            limit_address: address(registers::LINK_LIMIT),
            paced: Const::new(sizes.paced),
            peer_address: address(registers::LINK_PEER),
            status_address: address(registers::LINK_STATUS),
            tx_id_address: address(registers::LINK_TX_ID),
            rx_id_address: address(registers::LINK_RX_ID),
            payloads_address: address(registers::LINK_PAYLOADS),
            last_slot: constant(sizes.links - 1),
            ..Self::default()
        }
    }
}

impl Logic for LinksPage {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cause, offering, entry, fetched, refused);
        clock!(self, clock, written);
        self.limit_refused.next = self.refused.q.val();
        self.busy.next = self.cause.q.val() != Cause::Nothing;
        self.commands.valid.next = self.offering.q.val();

        self.commands.data.next.cause = self.cause.q.val();

        self.written.d.next = self.bus.val().data.get_bits::<26>(0);
        self.commands.data.next.node = self.written.q.val().get_bits::<24>(0);
        self.commands.data.next.vc = self.written.q.val().get_bits::<2>(24);
        self.commands.data.next.slot =
            self.written.q.val().get_bits::<10>(0) & self.last_slot.val();
        if self.commands.ready.val() {
            self.offering.d.next = false;
        }
        if self.view.val().cause == self.cause.q.val() {
            self.cause.d.next = Cause::Nothing;
        }
        if self.view.val().cause == Cause::Peek {
            self.entry.d.next = self.view.val();
        }
        if self.view.val().cause == Cause::Limit {
            self.refused.d.next = !self.view.val().peer.get_bit(31);
        }
        if self.bus.val().write {
            if self.bus.val().address == self.close_address.val() {
                self.cause.d.next = Cause::Close;
                self.offering.d.next = true;
            } else if self.bus.val().address == self.abort_address.val() {
                self.cause.d.next = Cause::Abort;
                self.offering.d.next = true;
            } else if self.bus.val().address == self.select_address.val() {
                self.cause.d.next = Cause::Peek;
                self.offering.d.next = true;
            } else if self.paced.val() && self.bus.val().address == self.limit_address.val() {
                self.cause.d.next = Cause::Limit;
                self.offering.d.next = true;
            }
        }

        self.read_data.next = self.fetched.q.val();
        self.fetched.d.next = 0.into();
        if self.bus.val().address == self.peer_address.val() {
            self.fetched.d.next = self.entry.q.val().peer;
        } else if self.bus.val().address == self.status_address.val() {
            self.fetched.d.next = self.entry.q.val().status;
        } else if self.bus.val().address == self.tx_id_address.val() {
            self.fetched.d.next = self.entry.q.val().tx_id;
        } else if self.bus.val().address == self.rx_id_address.val() {
            self.fetched.d.next = self.entry.q.val().rx_id;
        } else if self.bus.val().address == self.payloads_address.val() {
            self.fetched.d.next = self.entry.q.val().payloads;
        }
    }
}
