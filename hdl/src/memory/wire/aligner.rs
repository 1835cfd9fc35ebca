use crate::build::several;
use crate::memory::types::Chunk;
use crate::prelude::*;
use crate::stream::{KeepMask, LaneIndex, Sink, Skid, Source};

/// Some bytes in a row, within one beat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Span<const W: usize> {
    pub data: Bits<W>,
    /// The lanes of the first and the last.
    pub first: LaneIndex,
    pub top: LaneIndex,
    /// Lanes to leave empty before them, within the beat that is being filled.
    pub skip: LaneIndex,
    /// The next span starts in a new word of 8 bytes.
    pub pads: Bit,
    /// As in `Chunk`. A span that is `cut` takes its lanes, but leaves them empty.
    pub last: Bit,
    pub cut: Bit,
}

/// What an aligner can move bytes by, as the base-2 logarithm of their number.
#[derive(Clone, Copy)]
pub enum Grain {
    Bytes = 0,
    Words = 3,
}

/// What a span does to the beat that is being filled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Effect {
    valid: Bit,
    /// That beat is complete.
    fills: Bit,
    /// Some bytes are for the next.
    spills: Bit,
    /// Which they complete too.
    twice: Bit,
    last: Bit,
    cut: Bit,
}

/// Puts spans one behind another into beats, with zeros in the lanes between.
///
/// Latency 3. It takes a span every cycle, but rests for one after a span that completes two beats.
/// Reset empties it.
#[derive(Module, Default)]
pub struct Aligner<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub spans: Sink<Span<W>>,
    pub chunks: Source<Chunk<W, K>>,
    /// The first lane that is free.
    cursor: Reg<LaneIndex>,
    placed: Reg<Effect>,
    placed_data: Reg<Bits<W>>,
    distance: Reg<LaneIndex>,
    low_lane: Reg<LaneIndex>,
    high_lane: Reg<LaneIndex>,
    up_to_high: KeepMask<K>,
    turned: Reg<Effect>,
    turned_data: Reg<Bits<W>>,
    /// Its lanes that belong in this beat, and in the next.
    here: Reg<Bits<K>>,
    spilled: Reg<Bits<K>>,
    gathered: Vec<Reg<Bits<8>>>,
    filled: Reg<Bits<K>>,
    /// With `valid`: the gathered bytes are a whole beat.
    leftover: Reg<Effect>,
    exit: Skid<Chunk<W, K>>,
    moves: Signal<Local, Bit>,
    start: Signal<Local, LaneIndex>,
    finish: Signal<Local, Bits<7>>,
    padded: Signal<Local, Bits<7>>,
    rotated: Signal<Local, Bits<W>>,
    joining: Signal<Local, Bits<K>>,
    byte_lane: Vec<Signal<Local, Bits<8>>>,
    beat: Signal<Local, Chunk<W, K>>,
    whole_words: Const<Bit>,
    _finest: usize,
    _lane_bits: usize,
}

impl<const W: usize, const K: usize> Aligner<W, K> {
    /// With `whole_words`, `keep` covers every word that has a byte.
    pub fn new(grain: Grain, whole_words: bool) -> Self {
        let lane = || Reg::no_reset().narrow(clog2(K));
        Self {
            cursor: Reg::default().narrow(clog2(K)),
            placed_data: Reg::no_reset(),
            distance: lane(),
            low_lane: lane(),
            high_lane: lane(),
            turned_data: Reg::no_reset(),
            here: Reg::no_reset(),
            spilled: Reg::no_reset(),
            gathered: several(K, |_| Reg::no_reset()),
            byte_lane: several(K, |_| Signal::default()),
            exit: Skid::new(&Widths::default()),
            whole_words: Const::new(whole_words),
            _finest: grain as usize,
            _lane_bits: clog2(K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Aligner<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cursor, placed, placed_data, distance);
        dff_setup!(self, clock, low_lane, high_lane, turned, turned_data);
        dff_setup!(self, clock, here, spilled, filled, leftover);
        clock!(self, clock, exit);
        self.moves.next = self.exit.sink.ready.val() && !self.leftover.q.val().valid;
        self.spans.ready.next = self.moves.val();

        comment!("Place the span.");
        self.start.next = self.cursor.q.val() | self.spans.data.val().skip;
        self.finish.next = bit_cast::<7, 6>(self.start.val())
            + bit_cast::<7, 6>(self.spans.data.val().top - self.spans.data.val().first);
        self.padded.next = self.finish.val();
        if self.spans.data.val().pads {
            self.padded.next = self.finish.val() | 7;
        }
        if self.moves.val() {
            self.placed.d.next.valid = self.spans.valid.val();
        }
        if self.moves.val() && self.spans.valid.val() {
            self.placed.d.next.fills =
                self.spans.data.val().last || self.padded.val().index() >= K - 1;
            self.placed.d.next.spills = self.finish.val().index() >= K;
            self.placed.d.next.twice = self.finish.val().index() >= K
                && (self.spans.data.val().last || self.padded.val().index() == 2 * K - 1);
            self.placed.d.next.last = self.spans.data.val().last;
            self.placed.d.next.cut = self.spans.data.val().cut;
            self.placed_data.d.next = self.spans.data.val().data;
            self.distance.d.next = self.start.val() - self.spans.data.val().first;
            self.low_lane.d.next = self.start.val();
            self.high_lane.d.next = self.finish.val().get_bits::<6>(0);
            self.cursor.d.next = self.padded.val().get_bits::<6>(0) + 1;
            if self.spans.data.val().last {
                self.cursor.d.next = 0.into();
            }
        }

        comment!("Turn it.");
        self.rotated.next = self.placed_data.q.val();
        for step in self._finest..self._lane_bits {
            if self.distance.q.val().get_bit(step) {
                self.rotated.next = (self.rotated.val() << (8 << step) as u64)
                    | (self.rotated.val() >> (W - (8 << step)) as u64);
            }
        }
        self.up_to_high.top.next = self.high_lane.q.val();
        if self.moves.val() {
            self.turned.d.next = self.placed.q.val();
            self.turned_data.d.next = self.rotated.val();
            self.here.d.next = 0.into();
            self.spilled.d.next = 0.into();
            if self.placed.q.val().valid && !self.placed.q.val().cut {
                if self.placed.q.val().spills {
                    self.here.d.next = !bits::<K>(0) << self.low_lane.q.val();
                    self.spilled.d.next = self.up_to_high.keep.val();
                } else {
                    self.here.d.next =
                        (!bits::<K>(0) << self.low_lane.q.val()) & self.up_to_high.keep.val();
                }
            }
        }

        comment!("Join it to the bytes gathered.");
        self.joining.next = self.here.q.val();
        self.beat.next.last = self.turned.q.val().last && !self.turned.q.val().twice;
        self.beat.next.cut = self.turned.q.val().cut;
        if self.leftover.q.val().valid {
            self.joining.next = 0.into();
            self.beat.next.last = self.leftover.q.val().last;
            self.beat.next.cut = self.leftover.q.val().cut;
        }
        self.beat.next.keep = self.filled.q.val() | self.joining.val();
        self.beat.next.data = 0.into();
        for lane in 0..K {
            dff_setup!(self, clock, gathered[lane]);
            self.byte_lane[lane].next = 0.into();
            if self.filled.q.val().get_bit(lane) {
                self.byte_lane[lane].next = self.gathered[lane].q.val();
            } else if self.joining.val().get_bit(lane) {
                self.byte_lane[lane].next = self.turned_data.q.val().get_bits::<8>(8 * lane);
            }
            self.beat.next.data = self.beat.val().data
                | (bit_cast::<W, 8>(self.byte_lane[lane].val()) << (8 * lane) as u64);
            if self.moves.val() && (self.here.q.val() | self.spilled.q.val()).get_bit(lane) {
                self.gathered[lane].d.next = self.turned_data.q.val().get_bits::<8>(8 * lane);
            }
        }
        if self.exit.sink.ready.val() {
            if self.leftover.q.val().valid {
                self.leftover.d.next.valid = false;
                self.filled.d.next = 0.into();
            } else if self.turned.q.val().valid {
                self.leftover.d.next = self.turned.q.val();
                self.leftover.d.next.valid = self.turned.q.val().twice;
                self.filled.d.next = self.beat.val().keep;
                if self.turned.q.val().fills {
                    self.filled.d.next = self.spilled.q.val();
                }
            }
        }
        for word in 0..K / 8 {
            if self.whole_words.val() && self.beat.val().keep.get_bits::<8>(8 * word).any() {
                self.beat.next.keep = self.beat.val().keep | (bits::<K>(0xFF) << (8 * word) as u64);
            }
        }
        self.exit.sink.data.next = self.beat.val();
        self.exit.sink.valid.next =
            self.leftover.q.val().valid || (self.turned.q.val().valid && self.turned.q.val().fills);
        Source::<Chunk<W, K>>::link(&mut self.chunks, &mut self.exit.source);
    }
}
