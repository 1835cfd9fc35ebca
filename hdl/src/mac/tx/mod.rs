//! The sending half of the MAC.

mod fcs;
mod inserter;
mod sequencer;

use super::ports::{TxFrames, TxHooks};
use super::xgmii::{FAULT_CONTROL, IDLES, REMOTE_FAULTS, Word};
use crate::prelude::*;
use fcs::FcsAppender;
use inserter::SetInserter;
use sequencer::FrameSequencer;

/// Turns frames into XGMII words.
///
/// Up to the last stages every frame starts in lane 0. An ordered set stops all the stages before
/// its own for a cycle, so frames and gaps are the same with and without it.
#[derive(Module, Default)]
pub struct MacTx {
    pub clock: Signal<In, Domain>,
    pub frames: TxFrames,
    pub hooks: TxHooks,
    pub local_fault: Signal<In, Bit>,
    pub remote_fault: Signal<In, Bit>,
    pub word: Signal<Out, Word>,
    sequencer: FrameSequencer,
    appender: FcsAppender,
    inserter: SetInserter,
    /// Lanes 4 to 7 of the word before.
    spilled_data: Reg<Bits<32>>,
    spilled_control: Reg<Bits<4>>,
    placed: Reg<Word>,
    down: Reg<Bit>,
    reporting: Reg<Bit>,
}

impl MacTx {
    pub fn new() -> Self {
        Self {
            sequencer: FrameSequencer::new(),
            appender: FcsAppender::new(),
            inserter: SetInserter::new(),
            spilled_data: Reg::no_reset(),
            spilled_control: Reg::no_reset(),
            placed: Reg::no_reset(),
            ..Self::default()
        }
    }
}

impl Logic for MacTx {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, spilled_data, spilled_control, placed);
        dff_setup!(self, clock, down, reporting);
        clock!(self, clock, sequencer, appender, inserter);
        self.down.d.next = self.local_fault.val() || self.remote_fault.val();
        self.reporting.d.next = self.local_fault.val();

        TxFrames::link(&mut self.frames, &mut self.sequencer.frames);
        self.sequencer.numbered.next = self.hooks.numbered.val();
        self.sequencer.seq.next = self.hooks.seq.val();
        self.sequencer.poisoned.next = self.hooks.poisoned.val();
        self.sequencer.down.next = self.down.q.val();
        self.sequencer.enable.next = self.inserter.enable.val();
        self.appender.enable.next = self.inserter.enable.val();
        self.appender.draft.next = self.sequencer.draft.val();

        if self.inserter.enable.val() {
            self.spilled_data.d.next = self.appender.word.val().data.get_bits::<32>(32);
            self.spilled_control.d.next = self.appender.word.val().control.get_bits::<4>(4);
            if self.reporting.q.val() {
                self.placed.d.next.data = REMOTE_FAULTS.into();
                self.placed.d.next.control = FAULT_CONTROL.into();
            } else if self.down.q.val() {
                self.placed.d.next.data = IDLES.into();
                self.placed.d.next.control = 0xFF.into();
            } else if self.appender.in_lane_4.val() {
                self.placed.d.next.data = (self.appender.word.val().data << 32)
                    | bit_cast::<64, 32>(self.spilled_data.q.val());
                self.placed.d.next.control = (self.appender.word.val().control << 4)
                    | bit_cast::<8, 4>(self.spilled_control.q.val());
            } else {
                self.placed.d.next = self.appender.word.val();
            }
        }

        self.inserter.plain.next = self.placed.q.val();
        self.inserter.down.next = self.down.q.val();
        self.inserter.set.next = self.hooks.set.val();
        self.inserter.set_valid.next = self.hooks.set_valid.val();
        self.hooks.set_ready.next = self.inserter.set_ready.val();
        self.word.next = self.inserter.word.val();
    }
}
