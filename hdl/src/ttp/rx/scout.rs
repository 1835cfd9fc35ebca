use ttpgen_spec::header::LENGTH;

use super::capture::Glimpse;
use crate::build::constant;
use crate::prelude::*;
use crate::stream::KeepMask;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// The cycles from the beat that calls for a preview to the link table's answer.
const PREVIEW_CYCLES: usize = 5;
/// The timer scan needs so much more notice to keep out of its way.
const NOTICE_CYCLES: usize = 1;

/// Passes a payload to the user as soon as its frame has proved good, without waiting for the ruling.
///
/// The header says when the frame will end, and a preview is timed to tell in that very cycle whether
/// the link would take the payload. No other visit to the link can come between a preview that says so
/// and the frame's own, which therefore agrees. Five beats follow the call for a preview, so by then the
/// payload's first word has displaced any refused one from the buffer. A frame that is too short for
/// that, or pauses near its end, waits for its ruling. Reset forgets the frame under way.
#[derive(Module, Default)]
pub struct Scout<const K: usize> {
    pub clock: Signal<In, Domain>,
    /// The beat from the MAC.
    pub glimpse: Signal<In, Glimpse>,
    pub keep: Signal<In, Bits<K>>,
    /// From the header.
    pub length: Signal<In, Bits<11>>,
    pub vc: Signal<In, Vc>,
    /// The header is sound, and is that of a payload that is being stored.
    pub promising: Signal<In, Bit>,
    /// A preview is soon to be wanted.
    pub nearing: Signal<Out, Bit>,
    /// It is wanted in the next cycle.
    pub previews: Signal<Out, Bit>,
    pub admitted: Signal<In, Bit>,
    /// The table's ruling.
    pub deliver: Signal<In, VcSet>,
    /// The VC that takes the table's label.
    pub labelled: Signal<Out, VcSet>,
    /// The VC whose reader may have every word so far.
    pub committed: Signal<Out, VcSet>,
    /// The number of the frame's last byte, if it is as long as it says, and what follows from that.
    last_byte: Reg<Bits<11>>,
    last_beat: Signal<Local, Bits<8>>,
    preview_beat: Reg<Bits<8>>,
    notice_beat: Reg<Bits<8>>,
    last_keep: KeepMask<K>,
    near: Reg<Bit>,
    due: Reg<Bit>,
    /// The VC whose payload has been passed on: in the last cycle, and at any time before its ruling.
    passed: Reg<VcSet>,
    unruled: Reg<VcSet>,
    beat_shift: Const<Shift>,
    /// What to add to the length for a byte of each of those beats.
    to_end: Const<Bits<11>>,
    to_preview: Const<Bits<11>>,
    to_notice: Const<Bits<11>>,
}

impl<const K: usize> Scout<K> {
    pub fn new(sizes: &Sizes) -> Self {
        assert!(
            (LENGTH.offset + LENGTH.bytes).div_ceil(K) < sizes.seam_beat(),
            "the length must have a cycle to be registered before the seam"
        );
        let beyond_length = sizes.header_bytes - sizes.empty_length();
        let before_end = |beats| constant((beyond_length - 1).wrapping_sub(beats * K) % (1 << 11));
        Self {
            last_byte: Reg::no_reset(),
            preview_beat: Reg::no_reset(),
            notice_beat: Reg::no_reset(),
            passed: Reg::default().narrow(sizes.vcs),
            unruled: Reg::default().narrow(sizes.vcs),
            beat_shift: sizes.beat_shift(),
            to_end: before_end(0),
            to_preview: before_end(PREVIEW_CYCLES),
            to_notice: before_end(PREVIEW_CYCLES + NOTICE_CYCLES),
            ..Self::default()
        }
    }
}

impl<const K: usize> Logic for Scout<K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, near);
        clock!(self, clock, last_byte, preview_beat, notice_beat);
        clock!(self, clock, due, passed, unruled);
        self.last_byte.d.next = self.length.val() + self.to_end.val();
        self.last_beat.next = (self.last_byte.q.val() >> self.beat_shift.val()).get_bits::<8>(0);
        self.last_keep.top.next = self.last_byte.q.val().get_bits::<6>(0) & (K - 1) as u64;
        comment!("Straight from the length, or at the seam these would still be the last frame's.");
        self.preview_beat.d.next =
            ((self.length.val() + self.to_preview.val()) >> self.beat_shift.val()).get_bits::<8>(0);
        self.notice_beat.d.next =
            ((self.length.val() + self.to_notice.val()) >> self.beat_shift.val()).get_bits::<8>(0);

        comment!(
            "The count stops in a jumbo frame, which must not call for one preview after another."
        );
        self.due.d.next = self.glimpse.val().goes_on
            && !self.glimpse.val().beat.all()
            && self.glimpse.val().beat == self.preview_beat.q.val();
        if self.glimpse.val().ends {
            self.near.d.next = false;
        } else if self.glimpse.val().goes_on && self.glimpse.val().beat == self.notice_beat.q.val()
        {
            self.near.d.next = true;
        }
        self.previews.next = self.due.q.val();
        self.nearing.next = self.near.q.val();

        self.passed.d.next = 0.into();
        if self.admitted.val()
            && self.promising.val()
            && self.glimpse.val().ends_well
            && self.glimpse.val().beat == self.last_beat.val()
            && self.keep.val() == self.last_keep.keep.val()
        {
            self.passed.d.next = bits::<4>(1) << self.vc.val();
        }
        self.unruled.d.next = (self.unruled.q.val() & !self.deliver.val()) | self.passed.d.val();
        self.labelled.next = self.passed.q.val() | (self.deliver.val() & !self.unruled.q.val());
        self.committed.next = self.unruled.q.val() | self.deliver.val();
    }
}
