use ttpgen_spec::memory::record::SIGNALS_BIT;
use ttpgen_spec::memory::{RIGHT_ATOMIC, RIGHT_MESSAGE, RIGHT_READ, RIGHT_WRITE};

use crate::build::several;
use crate::memory::rules::Rules;
use crate::memory::types::*;
use crate::prelude::*;
use crate::stream::{Sink, Source, Stage};

const READ: u64 = RIGHT_READ as u64;
const WRITE: u64 = RIGHT_WRITE as u64;
const ATOMIC: u64 = RIGHT_ATOMIC as u64;
const MESSAGE: u64 = RIGHT_MESSAGE as u64;

/// What a request asks of a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Demand {
    /// Its transfer's pages. The top bit says that one is outside all addresses.
    first_page: Bits<37>,
    last_page: Bits<37>,
    /// The record's own last byte, from the start of its page.
    reach: Bits<17>,
    rights: Bits<4>,
    /// It touches no page.
    nowhere: Bit,
    well_formed: Bit,
}

/// Turns each request that is malformed, or that no region allows, into its `Answer`.
///
/// Latency 2; a request every other cycle. Reset empties it.
#[derive(Module, Default)]
pub struct Guard {
    pub clock: Signal<In, Domain>,
    pub regions: Vec<Signal<In, Region>>,
    pub parcels: Sink<Parcel>,
    pub checked: Source<Parcel>,
    rules: Rules,
    measured: Stage<Parcel>,
    demand: Reg<Demand>,
    compared: Stage<Parcel>,
    allows: Vec<Reg<Bit>>,
    well_formed: Reg<Bit>,
    request: Signal<Local, Parcel>,
    page: Signal<Local, Bits<37>>,
    allowed: Signal<Local, Bit>,
}

impl Guard {
    pub fn new(regions: usize) -> Self {
        Self {
            regions: several(regions, |_| Signal::default()),
            measured: Stage::new(),
            demand: Reg::no_reset(),
            compared: Stage::new(),
            allows: several(regions, |_| Reg::no_reset()),
            ..Self::default()
        }
    }
}

impl Logic for Guard {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, demand, well_formed);
        clock!(self, clock, measured, compared);
        Sink::<Parcel>::link(&mut self.parcels, &mut self.measured.sink);
        Source::<Parcel>::join(&mut self.measured.source, &mut self.compared.sink);

        self.request.next = self.parcels.data.val();
        self.rules.detail.next = self.request.val().detail;
        self.rules.address.next = self.request.val().address.get_bits::<3>(0);
        self.rules.last.next = bit_cast::<32, 16>(self.request.val().last);
        self.page.next = bit_cast::<37, 36>(self.request.val().address.get_bits::<36>(12));
        if self.measured.loads.val() {
            self.demand.d.next.first_page =
                self.page.val() - bit_cast::<37, 24>(self.request.val().before);
            self.demand.d.next.last_page =
                self.page.val() + bit_cast::<37, 24>(self.request.val().after);
            self.demand.d.next.reach = (self.request.val().address.get_bits::<17>(0) & 0xFFF)
                + bit_cast::<17, 16>(self.request.val().last);
            self.demand.d.next.nowhere = false;
            self.demand.d.next.well_formed = true;
            self.demand.d.next.rights = ATOMIC.into();
            match self.request.val().kind {
                Kind::Answer | Kind::Data => self.demand.d.next.well_formed = false,
                Kind::Write => {
                    self.demand.d.next.rights = WRITE.into();
                    if self.request.val().full || self.request.val().detail.get_bit(SIGNALS_BIT) {
                        self.demand.d.next.rights = (WRITE + MESSAGE).into();
                    }
                }
                Kind::Read => {
                    self.demand.d.next.rights = READ.into();
                    self.demand.d.next.well_formed = !self.request.val().more;
                }
                Kind::Atomic => {
                    self.demand.d.next.well_formed = self.rules.good_atomic.val()
                        && self.request.val().full
                        && !self.request.val().more
                }
                Kind::Reduce => self.demand.d.next.well_formed = self.rules.good_reduction.val(),
                Kind::Message | Kind::Notice => {
                    self.demand.d.next.rights = MESSAGE.into();
                    self.demand.d.next.nowhere = true;
                    self.demand.d.next.well_formed =
                        !self.request.val().laden || !self.rules.address.val().any();
                    if !self.request.val().laden && !self.request.val().full {
                        self.demand.d.next.rights = 0.into();
                    }
                }
            }
        }

        if self.compared.loads.val() {
            self.well_formed.d.next = self.demand.q.val().well_formed
                && (self.demand.q.val().nowhere
                    || bit_cast::<24, 5>(self.demand.q.val().reach.get_bits::<5>(12))
                        <= self.measured.source.data.val().after);
        }
        self.allowed.next = false;
        for index in 0..self.allows.len() {
            dff_setup!(self, clock, allows[index]);
            if self.compared.loads.val() {
                self.allows[index].d.next = self.regions[index].val().key
                    == self.measured.source.data.val().key
                    && !(self.demand.q.val().rights & !self.regions[index].val().rights).any()
                    && (self.demand.q.val().nowhere
                        || (!self.demand.q.val().first_page.get_bit(36)
                            && !self.demand.q.val().last_page.get_bit(36)
                            && self.demand.q.val().first_page.get_bits::<36>(0)
                                >= self.regions[index].val().first_page
                            && self.demand.q.val().last_page.get_bits::<36>(0)
                                <= self.regions[index].val().last_page));
            }
            self.allowed.next = self.allowed.val() || self.allows[index].q.val();
        }

        Source::<Parcel>::link(&mut self.checked, &mut self.compared.source);
        if !self.well_formed.q.val() {
            self.checked.data.next.kind = Kind::Answer;
            self.checked.data.next.status = Status::Malformed;
        } else if !self.allowed.val() {
            self.checked.data.next.kind = Kind::Answer;
            self.checked.data.next.status = Status::Refused;
        }
    }
}
