use ttpgen_spec::config::Config;
use ttpgen_spec::registers::LINK_SELECT;

use super::entry::*;
use crate::build::constant;
use crate::bus::{Bus, RegisterAddress, Value, register_file};
use crate::prelude::*;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::{Count, Slot};

register_file! {
    /// Congestion control's registers.
    CongestionFile,
    writes [target_round_trip, adaptive_window, fixed_window, first_window],
    reads [link_window, link_round_trip]
}

/// Congestion control's page. It shows a link by copying each visit to it, and `link_select`
/// makes such a visit.
///
/// `read_data` follows the address by a cycle. Reset restores the settings and clears the copy.
#[derive(Module, Default)]
pub struct CongestionPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub tuning: Signal<Out, Tuning>,
    /// `course` has been written to the entry `slot`.
    pub visited: Signal<In, Bit>,
    pub slot: Signal<In, Slot>,
    pub course: Signal<In, Course>,
    file: CongestionFile,
    settled: Reg<Tuning>,
    selected: Reg<Slot>,
    window: Reg<Count>,
    round_trip: Reg<Delay>,
    target: Signal<Local, Delay>,
    select_address: Const<RegisterAddress>,
    cells: Const<Count>,
}

impl CongestionPage {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            file: CongestionFile::new(config),
            settled: Reg::no_reset(),
            selected: Reg::default().narrow(sizes.slot_bits()),
            select_address: constant(LINK_SELECT.address.into()),
            cells: constant(sizes.cells),
            ..Self::default()
        }
    }
}

impl Logic for CongestionPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, file);
        dff_setup!(self, clock, settled, selected, window, round_trip);
        self.file.bus.next = self.bus.val();
        self.read_data.next = self.file.read_data.val();

        self.tuning.next = self.settled.q.val();
        self.target.next = self.file.target_round_trip.val().get_bits::<17>(0) << 1;
        self.settled.d.next.target = self.target.val();
        self.settled.d.next.floor = self.target.val() - 1;
        self.settled.d.next.ceiling = self.target.val() + (self.target.val() >> 2);
        self.settled.d.next.adaptive = self.file.adaptive_window.val().get_bit(0);
        self.settled.d.next.fixed_window = self.file.fixed_window.val().get_bits::<15>(0);
        if !self.file.fixed_window.val().any() {
            self.settled.d.next.fixed_window = self.cells.val();
        }
        self.settled.d.next.first_window = self.file.first_window.val().get_bits::<15>(0);
        if !self.file.first_window.val().any() {
            self.settled.d.next.first_window = 1.into();
        }

        self.file.link_window.next = bit_cast::<32, 15>(self.window.q.val());
        self.file.link_round_trip.next = bit_cast::<32, 17>(self.round_trip.q.val());
        if self.bus.val().write && self.bus.val().address == self.select_address.val() {
            self.selected.d.next = self.bus.val().data.get_bits::<10>(0);
            self.window.d.next = 0.into();
            self.round_trip.d.next = 0.into();
        } else if self.visited.val() && self.slot.val() == self.selected.q.val() {
            self.window.d.next = self.course.val().window.get_bits::<15>(FRACTION_BITS);
            self.round_trip.d.next = self.course.val().lowest;
        }
    }
}
