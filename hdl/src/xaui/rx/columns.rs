use crate::build::several;
use crate::mac::xgmii::{ERROR, IDLE, TERMINATE};
use crate::prelude::*;
use crate::xaui::LANES;
use crate::xaui::code::{ALIGN, CONTROL, Pair, SKIP, SYNC, Symbol};

/// Two columns of XGMII.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Columns {
    pub data: Bits<64>,
    pub control: Bits<8>,
    /// A bit for each column that is wholly idle.
    pub idle: Bits<2>,
}

/// A word, with a bit for each byte that is a certain character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Marked {
    data: Bits<64>,
    control: Bits<8>,
    idle: Bits<8>,
    terminate: Bits<8>,
    error: Bits<8>,
}

/// Turns lanes that are lined up into XGMII. Latency 3.
///
/// Damage to a lane may show only as wrong disparity in its next groups, or may forge a terminate
/// character. So that character becomes an error unless its column is sound and the next is idle.
#[derive(Module, Default)]
pub struct ColumnDecoder {
    pub clock: Signal<In, Domain>,
    pub pair: [Signal<In, Pair>; LANES],
    pub columns: Signal<Out, Columns>,
    first: Reg<Marked>,
    second: Reg<Marked>,
    /// For each column of `second`: it has an error.
    spoilt: Vec<Reg<Bit>>,
    out: Reg<Columns>,
    symbol: Signal<Local, Symbol>,
    marked: Signal<Local, Marked>,
    doubtful: Signal<Local, Bits<2>>,
    character: Signal<Local, Bits<8>>,
    data: Signal<Local, Bits<64>>,
}

impl ColumnDecoder {
    pub fn new() -> Self {
        Self {
            first: Reg::no_reset(),
            second: Reg::no_reset(),
            spoilt: several(2, |_| Reg::no_reset()),
            out: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for ColumnDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, first, second, out);
        self.marked.next.data = 0.into();
        self.marked.next.control = 0.into();
        self.marked.next.idle = 0.into();
        self.marked.next.terminate = 0.into();
        self.marked.next.error = 0.into();
        for column in 0..2 {
            for lane in 0..LANES {
                self.symbol.next = self.pair[lane].val().get_bits::<9>(column * 9);
                self.marked.next.data = self.marked.val().data
                    | (bit_cast::<64, 8>(self.symbol.val().get_bits::<8>(0))
                        << (column as u64 * 32 + lane as u64 * 8));
                self.marked.next.control = self
                    .marked
                    .val()
                    .control
                    .replace_bit(column * 4 + lane, self.symbol.val().get_bit(8));
                self.marked.next.idle = self.marked.val().idle.replace_bit(
                    column * 4 + lane,
                    self.symbol.val() == ALIGN
                        || self.symbol.val() == SYNC
                        || self.symbol.val() == SKIP,
                );
                self.marked.next.terminate = self
                    .marked
                    .val()
                    .terminate
                    .replace_bit(column * 4 + lane, self.symbol.val() == CONTROL | TERMINATE);
                self.marked.next.error = self
                    .marked
                    .val()
                    .error
                    .replace_bit(column * 4 + lane, self.symbol.val() == CONTROL | ERROR);
            }
        }
        self.first.d.next = self.marked.val();

        self.second.d.next = self.first.q.val();
        for column in 0..2 {
            clock!(self, clock, spoilt[column]);
            self.spoilt[column].d.next = self.first.q.val().error.get_bits::<4>(column * 4).any();
        }

        self.doubtful.next = bits::<2>(0)
            .replace_bit(
                0,
                self.spoilt[0].q.val() || !self.second.q.val().idle.get_bits::<4>(4).all(),
            )
            .replace_bit(
                1,
                self.spoilt[1].q.val() || !self.first.q.val().idle.get_bits::<4>(0).all(),
            );
        self.data.next = 0.into();
        for byte in 0..8 {
            self.character.next = self.second.q.val().data.get_bits::<8>(byte * 8);
            if self.second.q.val().idle.get_bit(byte) {
                self.character.next = IDLE.into();
            } else if self.second.q.val().terminate.get_bit(byte)
                && self.doubtful.val().get_bit(byte >> 2)
            {
                self.character.next =
                    self.character.val() ^ (bits::<8>(TERMINATE) ^ bits::<8>(ERROR));
            }
            self.data.next =
                self.data.val() | (bit_cast::<64, 8>(self.character.val()) << (byte as u64 * 8));
        }
        self.out.d.next.data = self.data.val();
        self.out.d.next.control = self.second.q.val().control;
        self.out.d.next.idle = bits::<2>(0)
            .replace_bit(0, self.second.q.val().idle.get_bits::<4>(0).all())
            .replace_bit(1, self.second.q.val().idle.get_bits::<4>(4).all());
        self.columns.next = self.out.q.val();
    }
}
