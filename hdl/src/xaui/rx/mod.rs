//! The receive half of the PCS.

mod columns;
mod commas;
mod delay;
mod deleter;
mod deskew;
mod elastic;
mod lane;
mod sync;

use super::LANES;
use super::code::Groups;
use crate::build::several;
use crate::crossing::Synchronizer;
use crate::mac::xgmii::Word;
use crate::prelude::*;
use columns::ColumnDecoder;
use delay::LaneDelay;
use deskew::Deskew;
use elastic::ElasticBuffer;
use lane::LaneReceiver;

/// Turns four lanes, each on its own clock, into XGMII on `clock`.
///
/// The lanes are lined up on lane 0's clock. Any domain may be reset alone.
#[derive(Module, Default)]
pub struct Receiver {
    pub lane_clock: [Signal<In, Domain>; LANES],
    pub raw: [Signal<In, Groups>; LANES],
    /// Each on its lane's clock.
    pub in_sync: [Signal<Out, Bit>; LANES],
    pub code_error: [Signal<Out, Bit>; LANES],
    /// On lane 0's clock.
    pub deleted: Signal<Out, Bit>,
    pub clock: Signal<In, Domain>,
    pub word: Signal<Out, Word>,
    pub running: Signal<Out, Bit>,
    pub inserted: Signal<Out, Bit>,
    pub slipped: Signal<Out, Bit>,
    lane: Vec<LaneReceiver>,
    delay: Vec<LaneDelay>,
    sync_seen: Vec<Synchronizer<Bit>>,
    all_in_sync: Reg<Bit>,
    deskew: Deskew,
    decoder: ColumnDecoder,
    elastic: ElasticBuffer,
    synced: Signal<Local, Bits<LANES>>,
    stopped: Signal<Local, Bits<LANES>>,
    aligns: [Signal<Local, Bits<LANES>>; 2],
}

impl Receiver {
    pub fn new() -> Self {
        Self {
            lane: several(LANES, |_| LaneReceiver::new()),
            delay: several(LANES, |_| LaneDelay::new()),
            sync_seen: several(LANES, |_| Synchronizer::default()),
            decoder: ColumnDecoder::new(),
            elastic: ElasticBuffer::new(),
            ..Self::default()
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        self.synced.next = 0.into();
        self.stopped.next = 0.into();
        self.aligns[0].next = 0.into();
        self.aligns[1].next = 0.into();
        for index in 0..LANES {
            self.lane[index].clock.next = self.lane_clock[index].val();
            self.lane[index].raw.next = self.raw[index].val();
            self.in_sync[index].next = self.lane[index].in_sync.val();
            self.code_error[index].next = self.lane[index].code_error.val();
            self.sync_seen[index].clock.next = self.lane_clock[0].val();
            self.sync_seen[index].foreign.next = self.lane[index].in_sync.val();
            self.synced.next = self
                .synced
                .val()
                .replace_bit(index, self.sync_seen[index].settled.val());

            self.delay[index].lane_clock.next = self.lane_clock[index].val();
            self.delay[index].arriving.next = self.lane[index].pair.val();
            self.delay[index].clock.next = self.lane_clock[0].val();
            self.delay[index].shorten.next = self.deskew.shorten.val();
            self.delay[index].gather.next = self.deskew.gather.val();
            self.stopped.next = self
                .stopped
                .val()
                .replace_bit(index, self.delay[index].stopped.val());
            for column in 0..2 {
                self.aligns[column].next = self.aligns[column]
                    .val()
                    .replace_bit(index, self.delay[index].aligns.val().get_bit(column));
            }
            self.decoder.pair[index].next = self.delay[index].pair.val();
        }

        self.all_in_sync.clock.next = self.lane_clock[0].val();
        self.all_in_sync.d.next = self.synced.val().all();
        self.deskew.clock.next = self.lane_clock[0].val();
        self.deskew.all_in_sync.next = self.all_in_sync.q.val();
        self.deskew.stopped.next = self.stopped.val();
        self.deskew.aligns[0].next = self.aligns[0].val();
        self.deskew.aligns[1].next = self.aligns[1].val();
        self.decoder.clock.next = self.lane_clock[0].val();

        clock!(self, clock, elastic);
        self.elastic.line_clock.next = self.lane_clock[0].val();
        self.elastic.arriving.next = self.decoder.columns.val();
        self.elastic.aligned.next = self.deskew.aligned.val();
        self.deleted.next = self.elastic.deleted.val();
        self.word.next = self.elastic.word.val();
        self.running.next = self.elastic.running.val();
        self.inserted.next = self.elastic.inserted.val();
        self.slipped.next = self.elastic.slipped.val();
    }
}
