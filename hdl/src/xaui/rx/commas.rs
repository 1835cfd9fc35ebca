use crate::prelude::*;
use crate::xaui::code::Groups;

/// The comma at negative disparity, first bit lowest. At positive disparity it is inverted.
const COMMA: u64 = 0b111_1100;
const INVERTED_COMMA: u64 = 0b000_0011;

/// Finds where code groups begin, in bits that may come at any offset. Latency 4.
#[derive(Module, Default)]
pub struct CommaAligner {
    pub clock: Signal<In, Domain>,
    pub raw: Signal<In, Groups>,
    /// The next comma sets the offset.
    pub hunt: Signal<In, Bit>,
    pub groups: Signal<Out, Groups>,
    /// Next to the SerDes, so it feeds nothing but the next register.
    arrived: Reg<Groups>,
    newer: Reg<Groups>,
    older: Reg<Groups>,
    /// A bit for each place at which a comma begins.
    commas: Reg<Bits<20>>,
    /// The same for both halves together.
    candidate: Reg<Bits<10>>,
    has_candidate: Reg<Bit>,
    /// One bit is set, unless noise made two commas. Then the groups are invalid, and the hunt goes on.
    offset: Reg<Bits<10>>,
    out: Reg<Groups>,
    window: Signal<Local, Bits<40>>,
    found: Signal<Local, Bits<20>>,
    shifted: Signal<Local, Groups>,
}

impl CommaAligner {
    pub fn new() -> Self {
        Self {
            arrived: Reg::no_reset(),
            newer: Reg::no_reset(),
            older: Reg::no_reset(),
            commas: Reg::no_reset(),
            candidate: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for CommaAligner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, arrived, newer, older, commas);
        dff_setup!(self, clock, candidate, has_candidate, offset, out);
        self.arrived.d.next = self.raw.val();
        self.newer.d.next = self.arrived.q.val();
        self.older.d.next = self.newer.q.val();
        self.window.next =
            (bit_cast::<40, 20>(self.newer.q.val()) << 20) | bit_cast::<40, 20>(self.older.q.val());

        self.found.next = 0.into();
        for place in 0..20 {
            self.found.next = self.found.val().replace_bit(
                place,
                self.window.val().get_bits::<7>(place) == COMMA
                    || self.window.val().get_bits::<7>(place) == INVERTED_COMMA,
            );
        }
        self.commas.d.next = self.found.val();
        self.candidate.d.next =
            self.commas.q.val().get_bits::<10>(0) | self.commas.q.val().get_bits::<10>(10);
        self.has_candidate.d.next = self.commas.q.val().any();
        if self.hunt.val() && self.has_candidate.q.val() {
            self.offset.d.next = self.candidate.q.val();
        }

        self.shifted.next = 0.into();
        for place in 0..10 {
            if self.offset.q.val().get_bit(place) {
                self.shifted.next = self.shifted.val() | self.window.val().get_bits::<20>(place);
            }
        }
        self.out.d.next = self.shifted.val();
        self.groups.next = self.out.q.val();
    }
}
