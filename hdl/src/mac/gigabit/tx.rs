use super::crc::ByteCrc;
use super::{Byte, Half, PREAMBLE, START_DELIMITER};
use crate::prelude::*;

/// What the sender does in a cycle. Exactly one is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Phase {
    idle: Bit,
    preamble: Bit,
    data: Bit,
    padding: Bit,
    /// Four bytes of FCS, and then the gap.
    closing: Bit,
    /// The rest of a frame that ran dry is dropped.
    dropping: Bit,
}

/// A byte on its way to the pins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Slot {
    byte: Byte,
    enable: Bit,
    error: Bit,
    /// The FCS covers it.
    summed: Bit,
    /// A byte of the FCS takes its place.
    fcs: Bit,
}

/// Sends frames with their preamble, zeros up to 60 bytes, their FCS and a gap of 12 bytes.
///
/// If `valid` falls inside a frame, the frame ends with TX_ER, and its other bytes are taken and
/// dropped. A byte takes two cycles to `rise` and `fall`. Reset cuts a frame short, and is followed
/// by a gap.
#[derive(Module, Default)]
pub struct GigabitSender {
    pub clock: Signal<In, Domain>,
    pub data: Signal<In, Byte>,
    pub valid: Signal<In, Bit>,
    pub last: Signal<In, Bit>,
    pub ready: Signal<Out, Bit>,
    pub rise: Signal<Out, Half>,
    pub fall: Signal<Out, Half>,
    phase: Reg<Phase>,
    taking: Reg<Bit>,
    /// A bit for each cycle spent in the preamble, and one for each spent closing.
    opening: Reg<Bits<7>>,
    ending: Reg<Bits<14>>,
    /// Bytes sent, while there are fewer than 64.
    length: Reg<Bits<6>>,
    /// The byte of this cycle is the 60th or a later one.
    long_enough: Reg<Bit>,
    slot: Reg<Slot>,
    crc: ByteCrc,
    rising: Reg<Half>,
    falling: Reg<Half>,
    now: Signal<Local, Phase>,
    ends: Signal<Local, Bit>,
    outgoing: Signal<Local, Byte>,
}

impl GigabitSender {
    pub fn new() -> Self {
        Self {
            phase: Reg::reset_to(Phase {
                closing: true,
                ..Phase::default()
            }),
            ending: Reg::reset_to(0xF.into()),
            crc: ByteCrc::new(),
            ..Self::default()
        }
    }
}

impl Logic for GigabitSender {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            phase,
            taking,
            opening,
            ending,
            length,
            long_enough
        );
        clock!(self, clock, slot, crc, rising, falling);
        self.now.next = self.phase.q.val();
        self.ends.next = self.valid.val() && self.last.val();
        self.phase.d.next.idle = (self.now.val().idle && !self.valid.val())
            || (self.now.val().closing && self.ending.q.val().get_bit(13));
        self.phase.d.next.preamble = (self.now.val().idle && self.valid.val())
            || (self.now.val().preamble && !self.opening.q.val().get_bit(6));
        self.phase.d.next.data = (self.now.val().preamble && self.opening.q.val().get_bit(6))
            || (self.now.val().data && self.valid.val() && !self.last.val());
        self.phase.d.next.padding = !self.long_enough.q.val()
            && (self.now.val().padding || (self.now.val().data && self.ends.val()));
        self.phase.d.next.dropping = (self.now.val().data && !self.valid.val())
            || (self.now.val().dropping && !self.ends.val());
        self.phase.d.next.closing = (self.long_enough.q.val()
            && (self.now.val().padding || (self.now.val().data && self.ends.val())))
            || (self.now.val().dropping && self.ends.val())
            || (self.now.val().closing && !self.ending.q.val().get_bit(13));
        self.taking.d.next = self.phase.d.val().data || self.phase.d.val().dropping;
        self.ready.next = self.taking.q.val();

        self.opening.d.next = 0.into();
        if self.now.val().preamble {
            self.opening.d.next = (self.opening.q.val() << 1) | 1;
        }
        self.ending.d.next = 0.into();
        if self.now.val().closing {
            self.ending.d.next = (self.ending.q.val() << 1) | 1;
        }
        self.length.d.next = self.length.q.val() + 1;
        self.long_enough.d.next = self.long_enough.q.val() || self.length.q.val() == 58;
        if self.now.val().preamble {
            self.length.d.next = 0.into();
            self.long_enough.d.next = false;
        }

        self.slot.d.next.byte = 0.into();
        if self.now.val().data {
            self.slot.d.next.byte = self.data.val();
        } else if self.now.val().preamble {
            self.slot.d.next.byte = PREAMBLE.into();
            if self.opening.q.val().get_bit(6) {
                self.slot.d.next.byte = START_DELIMITER.into();
            }
        }
        self.slot.d.next.summed = self.now.val().data || self.now.val().padding;
        self.slot.d.next.fcs =
            self.now.val().closing && !self.ending.q.val().get_bit(3) && self.slot.q.val().enable;
        self.slot.d.next.error = self.now.val().data && !self.valid.val();
        self.slot.d.next.enable =
            self.now.val().preamble || self.slot.d.val().summed || self.slot.d.val().fcs;

        self.crc.data.next = self.slot.q.val().byte;
        self.crc.valid.next = self.slot.q.val().summed;
        self.outgoing.next = self.slot.q.val().byte;
        if self.slot.q.val().fcs {
            self.outgoing.next = !self.crc.remainder.val().get_bits::<8>(0);
        }
        self.rising.d.next =
            (self.outgoing.val().get_bits::<5>(0)).replace_bit(4, self.slot.q.val().enable);
        self.falling.d.next = (self.outgoing.val() >> 4)
            .get_bits::<5>(0)
            .replace_bit(4, self.slot.q.val().enable ^ self.slot.q.val().error);
        self.rise.next = self.rising.q.val();
        self.fall.next = self.falling.q.val();
    }
}
