use crate::crossing::Synchronizer;
use crate::prelude::*;
use crate::xaui::code::{ALIGN, Pair, Symbol};

const DEPTH: usize = 16;
/// The word that is written as the top bit of the address rises. When that news has crossed, the word
/// is two to three cycles old.
const MARKED_WORD: u64 = 8;

/// Brings a lane to another clock of the same frequency, through a delay that the deskew sets.
///
/// The delay may grow by ten cycles. It holds only while `lane_clock` runs and is not reset.
#[derive(Module, Default)]
pub struct LaneDelay {
    pub lane_clock: Signal<In, Domain>,
    pub arriving: Signal<In, Pair>,
    pub clock: Signal<In, Domain>,
    /// Make the delay as short as it can be. That takes up to 20 cycles.
    pub shorten: Signal<In, Bit>,
    /// Stop at the next /A/, until this falls. From then on that /A/ would be second in its pair.
    pub gather: Signal<In, Bit>,
    pub stopped: Signal<Out, Bit>,
    pub pair: Signal<Out, Pair>,
    /// A bit for each symbol of `pair` that is /A/.
    pub aligns: Signal<Out, Bits<2>>,
    words: TwoClockRam<Pair>,
    write_address: Reg<Bits<4>>,
    mark: Synchronizer<Bit>,
    marked: Reg<Bit>,
    read_address: Reg<Bits<4>>,
    fetched: Reg<Pair>,
    /// The next stage, and the second symbol of the pair before.
    seen: Reg<Pair>,
    seen_aligns: Reg<Bits<2>>,
    spilled: Reg<Symbol>,
    spilled_align: Reg<Bit>,
    is_stopped: Reg<Bit>,
    /// The lane is delayed by one more symbol.
    odd: Reg<Bit>,
    out: Reg<Pair>,
    out_aligns: Reg<Bits<2>>,
}

impl LaneDelay {
    pub fn new() -> Self {
        Self {
            words: TwoClockRam::new(DEPTH),
            fetched: Reg::no_reset(),
            seen: Reg::no_reset(),
            spilled: Reg::no_reset(),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for LaneDelay {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, lane_clock, write_address);
        self.write_address.d.next = self.write_address.q.val() + 1;
        self.words.write_clock.next = self.lane_clock.val();
        self.words.write.next = true;
        self.words.write_address.next = bit_cast::<20, 4>(self.write_address.q.val());
        self.words.write_data.next = self.arriving.val();

        dff_setup!(
            self,
            clock,
            marked,
            read_address,
            fetched,
            seen,
            seen_aligns
        );
        dff_setup!(
            self,
            clock,
            spilled,
            spilled_align,
            is_stopped,
            odd,
            out,
            out_aligns
        );
        clock!(self, clock, mark);
        self.mark.foreign.next = self.write_address.q.val().get_bit(3);
        self.marked.d.next = self.mark.settled.val();
        if self.shorten.val() && self.mark.settled.val() && !self.marked.q.val() {
            self.read_address.d.next = MARKED_WORD.into();
        } else if !self.is_stopped.q.val() {
            self.read_address.d.next = self.read_address.q.val() + 1;
        }
        self.words.read_clock.next = self.clock.val();
        self.words.read.next = true;
        self.words.read_address.next = bit_cast::<20, 4>(self.read_address.q.val());
        self.fetched.d.next = self.words.read_data.val();

        self.seen.d.next = self.fetched.q.val();
        self.seen_aligns.d.next = bits::<2>(0)
            .replace_bit(0, self.fetched.q.val().get_bits::<9>(0) == ALIGN)
            .replace_bit(1, self.fetched.q.val().get_bits::<9>(9) == ALIGN);
        if !self.gather.val() {
            self.is_stopped.d.next = false;
        } else if !self.is_stopped.q.val() && self.seen_aligns.q.val().any() {
            self.is_stopped.d.next = true;
            self.odd.d.next = self.seen_aligns.q.val().get_bit(0);
        }

        self.spilled.d.next = self.seen.q.val().get_bits::<9>(9);
        self.spilled_align.d.next = self.seen_aligns.q.val().get_bit(1);
        self.out.d.next = self.seen.q.val();
        self.out_aligns.d.next = self.seen_aligns.q.val();
        if self.odd.q.val() {
            self.out.d.next = (self.seen.q.val() << 9) | bit_cast::<18, 9>(self.spilled.q.val());
            self.out_aligns.d.next =
                (self.seen_aligns.q.val() << 1).replace_bit(0, self.spilled_align.q.val());
        }
        self.stopped.next = self.is_stopped.q.val();
        self.pair.next = self.out.q.val();
        self.aligns.next = self.out_aligns.q.val();
    }
}
