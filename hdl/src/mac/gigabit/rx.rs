use super::crc::ByteCrc;
use super::{Byte, Half, PREAMBLE, START_DELIMITER};
use crate::mac::crc::advance;
use crate::prelude::*;

/// In-band status: a link at 1000 Mb/s, full duplex.
const GIGABIT_LINK: u64 = 0b1101;

/// A byte from the pins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Sample {
    byte: Byte,
    enable: Bit,
    error: Bit,
}

/// The same a cycle later, with what kind of byte it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Sorted {
    enable: Bit,
    error: Bit,
    preamble: Bit,
    delimiter: Bit,
}

/// Receives frames, and strips their preamble and FCS. It cannot be stalled.
///
/// The preamble may be of any length, down to the delimiter alone, and the gap as short as 4 bytes.
/// A frame is bad if its FCS is wrong, if it has RX_ER, or if it is under 64 bytes. Latency 9.
/// After reset it waits for a gap.
#[derive(Module, Default)]
pub struct GigabitReceiver {
    pub clock: Signal<In, Domain>,
    pub rise: Signal<In, Half>,
    pub fall: Signal<In, Half>,
    pub data: Signal<Out, Byte>,
    pub valid: Signal<Out, Bit>,
    pub last: Signal<Out, Bit>,
    /// With `last`.
    pub bad: Signal<Out, Bit>,
    /// What the PHY says between frames, if it does: link (0), speed (2:1) and duplex (3).
    pub status: Signal<Out, Bits<4>>,
    /// That is a link which this MAC can use.
    pub link: Signal<Out, Bit>,
    /// High for a cycle after a frame with RX_ER or without a delimiter.
    pub garbled: Signal<Out, Bit>,
    sample: Reg<Sample>,
    sorted: Reg<Sorted>,
    /// The last eight bytes. The lowest goes with `sorted`.
    history: Reg<Bits<64>>,
    /// Nothing but preamble has come since the gap.
    hunting: Reg<Bit>,
    /// Which bytes of `history` are in a frame.
    framed: Reg<Bits<7>>,
    crc: ByteCrc,
    /// Which bytes of the remainder are those of a sound frame.
    agreeing: Reg<Bits<4>>,
    length: Reg<Bits<6>>,
    long_enough: Reg<Bit>,
    flawed: Reg<Bit>,
    was_enabled: Reg<Bit>,
    /// `flawed` or too short, as of the frame's last byte.
    unfit: Reg<Bit>,
    giving: Reg<Bit>,
    ending: Reg<Bit>,
    failing: Reg<Bit>,
    reporting: Reg<Bit>,
    in_band: Reg<Bits<4>>,
    usable: Reg<Bit>,
    in_frame: Signal<Local, Bit>,
    agrees: Signal<Local, Bits<4>>,
    residue: Const<Bits<32>>,
}

impl GigabitReceiver {
    pub fn new() -> Self {
        Self {
            sample: Reg::no_reset(),
            sorted: Reg::no_reset(),
            history: Reg::no_reset(),
            crc: ByteCrc::new(),
            residue: Const::new(advance(u32::MAX, 4).to_bits()),
            ..Self::default()
        }
    }
}

impl Logic for GigabitReceiver {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, sample, sorted, history, hunting, framed, crc);
        clock!(
            self,
            clock,
            agreeing,
            length,
            long_enough,
            flawed,
            was_enabled,
            unfit
        );
        dff_setup!(
            self, clock, giving, ending, failing, reporting, in_band, usable
        );
        self.sample.d.next.byte = bit_cast::<8, 4>(self.rise.val().get_bits::<4>(0))
            | (bit_cast::<8, 4>(self.fall.val().get_bits::<4>(0)) << 4);
        self.sample.d.next.enable = self.rise.val().get_bit(4);
        self.sample.d.next.error = self.rise.val().get_bit(4) ^ self.fall.val().get_bit(4);
        self.sorted.d.next.enable = self.sample.q.val().enable;
        self.sorted.d.next.error = self.sample.q.val().error;
        self.sorted.d.next.preamble = self.sample.q.val().byte == PREAMBLE;
        self.sorted.d.next.delimiter = self.sample.q.val().byte == START_DELIMITER;
        self.history.d.next =
            (self.history.q.val() << 8) | bit_cast::<64, 8>(self.sample.q.val().byte);

        self.in_frame.next = self.framed.q.val().get_bit(0);
        self.hunting.d.next =
            !self.sorted.q.val().enable || (self.hunting.q.val() && self.sorted.q.val().preamble);
        self.framed.d.next = (self.framed.q.val() << 1).replace_bit(
            0,
            self.sample.q.val().enable
                && (self.in_frame.val()
                    || (self.hunting.q.val()
                        && self.sorted.q.val().enable
                        && self.sorted.q.val().delimiter)),
        );

        self.crc.data.next = self.history.q.val().get_bits::<8>(0);
        self.crc.valid.next = self.in_frame.val();
        self.agrees.next = 0.into();
        for byte in 0..4 {
            self.agrees.next = self.agrees.val().replace_bit(
                byte,
                self.crc.remainder.val().get_bits::<8>(8 * byte)
                    == self.residue.val().get_bits::<8>(8 * byte),
            );
        }
        self.agreeing.d.next = self.agrees.val();
        self.length.d.next = 0.into();
        self.long_enough.d.next = false;
        if self.in_frame.val() {
            self.length.d.next = self.length.q.val() + 1;
            self.long_enough.d.next = self.long_enough.q.val() || self.length.q.val().all();
        }
        self.flawed.d.next =
            self.sorted.q.val().enable && (self.flawed.q.val() || self.sorted.q.val().error);
        self.unfit.d.next = self.flawed.q.val() || !self.long_enough.q.val();
        self.was_enabled.d.next = self.sorted.q.val().enable;
        self.reporting.d.next = self.was_enabled.q.val()
            && !self.sorted.q.val().enable
            && (self.flawed.q.val() || !self.framed.q.val().get_bit(1));
        self.garbled.next = self.reporting.q.val();

        comment!("A byte is data if four more follow it, and the verdict takes two cycles.");
        self.giving.d.next = self.framed.q.val().get_bits::<5>(2).all();
        self.ending.d.next = !self.framed.q.val().get_bit(1);
        self.failing.d.next =
            !self.framed.q.val().get_bit(1) && (self.unfit.q.val() || !self.agreeing.q.val().all());
        self.data.next = self.history.q.val().get_bits::<8>(56);
        self.valid.next = self.giving.q.val();
        self.last.next = self.ending.q.val();
        self.bad.next = self.failing.q.val();

        if !self.sorted.q.val().enable && !self.sorted.q.val().error {
            self.in_band.d.next = self.history.q.val().get_bits::<4>(0);
        }
        self.usable.d.next = self.in_band.q.val() == GIGABIT_LINK;
        self.status.next = self.in_band.q.val();
        self.link.next = self.usable.q.val();
    }
}
