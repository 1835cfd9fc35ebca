use ttpgen_spec::config::Config;
use ttpgen_spec::fabric::{DELAYED_BIT, LANE_MASK, MAX_NODES, NOTICE_OPCODE};
use ttpgen_spec::header::{
    ACKS_BIT, CONGESTED_BIT, EMPTY_LENGTH, FEATURE_INCARNATIONS, FEATURE_LAZY_ACKS,
    FEATURE_TICKETS, HEADER_BYTES, MARK_PATTERN, MAX_FRAME_BYTES, MAX_PAYLOAD_BYTES, MORE_BIT,
    PATIENT_BIT, TICKET_BIT, TTPOE_ETHER_TYPE, URGENT_BIT,
};
use ttpgen_spec::network::udp::{ECN_CONGESTED, ECN_MASK};

use super::capture::Position;
use super::opcode::OpcodeDecoder;
use crate::build::constant;
use crate::prelude::*;
use crate::ttp::control::Counts;
use crate::ttp::header::{Fields, Identity};
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// What is wrong with a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Faults {
    damaged: Bit,
    runt: Bit,
    foreign: Bit,
    oversize: Bit,
    malformed: Bit,
    overrun: Bit,
    early: Bit,
}

/// Checks a frame once it has ended, and boils its header down for the link table.
///
/// `frame` follows the last beat by a cycle, and holds until the next frame that is announced. In an
/// express core, all but `good` follows the header instead.
/// Each frame adds to exactly one counter.
#[derive(Module, Default)]
pub struct Inspector {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, Settings>,
    pub identity: Signal<In, Identity>,
    pub wary: Signal<In, Bit>,
    pub position: Signal<In, Position>,
    pub fields: Signal<In, Fields>,
    /// The payload has gone into its receive buffer.
    pub stored: Signal<In, Bit>,
    pub frame: Signal<Out, Frame>,
    /// `frame` is good, or a notice.
    pub sound: Signal<Out, Bit>,
    /// As far as its header goes it is a good payload, and that is being stored.
    pub promising: Signal<Out, Bit>,
    pub ended: Signal<Out, Ended>,
    pub counts: Signal<Out, Counts>,
    decoder: OpcodeDecoder,
    summary: Reg<Frame>,
    /// The frame in `summary` has no fault in its header, and none that shows at its end.
    began_well: Reg<Bit>,
    ended_well: Reg<Bit>,
    /// The faults of the frame that ended last.
    counted_faults: Reg<Faults>,
    counting: Reg<Bit>,
    for_credits: Reg<Ended>,
    faults: Signal<Local, Faults>,
    cut_short: Signal<Local, Bit>,
    /// It is longer than any frame.
    too_long: Signal<Local, Bit>,
    /// Its header says that its payload is longer than any.
    claims_too_much: Signal<Local, Bit>,
    /// It is an extended handshake, and those are still ignored.
    untimely: Signal<Local, Bit>,
    summarizes: Signal<Local, Bit>,
    opcode: Signal<Local, Opcode>,
    marked: Signal<Local, Bit>,
    notice: Signal<Local, Bit>,
    /// Our address, with the sender's lane in a fabric.
    address: Signal<Local, Bits<48>>,
    flags: Signal<Local, Bits<8>>,
    vc_exists: Signal<Local, Bit>,
    vcs: Const<VcSet>,
    /// The network has checked the addresses, and the parser the mark.
    is_udp: Const<Bit>,
    steered: Const<Bit>,
    compact: Const<Bit>,
    /// The bits of our address that frames have.
    own_bits: Const<Bits<48>>,
    express: Const<Bit>,
    nothing: Const<Counts>,
    _header_bytes: usize,
    _empty_length: usize,
}

impl Inspector {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            summary: Reg::no_reset().fit(&sizes.fabric_widths()),
            began_well: Reg::no_reset(),
            ended_well: Reg::no_reset(),
            express: Const::new(sizes.express),
            counted_faults: Reg::no_reset(),
            vcs: constant((1 << config.vcs) - 1),
            is_udp: Const::new(config.is_udp()),
            steered: Const::new(sizes.steered),
            compact: Const::new(sizes.compact),
            own_bits: match sizes.compact {
                true => constant(MAX_NODES - 1),
                false => Const::new(!bits(LANE_MASK)),
            },
            _header_bytes: sizes.header_bytes,
            _empty_length: sizes.empty_length(),
            ..Self::default()
        }
    }
}

impl Logic for Inspector {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, summary, began_well, ended_well);
        clock!(self, clock, counted_faults, counting, for_credits);
        self.decoder.code.next = self.fields.val().opcode.get_bits::<6>(0);
        self.opcode.next = self.decoder.opcode.val();
        self.marked.next = self.settings.val().extensions
            && (self.fields.val().features & FEATURE_INCARNATIONS).any()
            && (self.is_udp.val()
                || self.fields.val().mark
                    == (bit_cast::<32, 24>(self.fields.val().source.get_bits::<24>(0))
                        ^ MARK_PATTERN));

        self.flags.next = 0.into();
        if self.marked.val() {
            self.flags.next = self.fields.val().flags;
        }

        self.notice.next = false;
        self.address.next = self.identity.val().mac;
        if self.steered.val() {
            self.notice.next =
                self.marked.val() && self.fields.val().opcode.get_bits::<6>(0) == NOTICE_OPCODE;
            self.address.next = (self.identity.val().mac & self.own_bits.val())
                | (self.fields.val().source & LANE_MASK);
        }

        self.vc_exists.next = !(self.fields.val().vc >> 2).any()
            && self
                .vcs
                .val()
                .get_bit(self.fields.val().vc.get_bits::<2>(0).index());
        self.faults.next.damaged = self.position.val().damaged;
        comment!("Ethernet has no shorter frames, so this holds for compact ones too.");
        self.faults.next.runt = self.position.val().size < HEADER_BYTES as u64;
        comment!("Answers go to our own prefix, so a sender under another could never hear them.");
        self.faults.next.foreign = !self.is_udp.val()
            && (self.fields.val().destination != self.address.val()
                || self.fields.val().source >> 24 != self.address.val() >> 24
                || self.fields.val().ether_type != TTPOE_ETHER_TYPE
                || self.fields.val().gateway.get_bit(7));
        self.too_long.next = self.position.val().size > MAX_FRAME_BYTES as u64;
        self.claims_too_much.next =
            self.fields.val().length > (self._empty_length + MAX_PAYLOAD_BYTES) as u64;
        self.faults.next.oversize = self.too_long.val() || self.claims_too_much.val();
        self.faults.next.malformed = !self.decoder.known.val()
            || !self.vc_exists.val()
            || (!self.compact.val() && self.fields.val().length < EMPTY_LENGTH)
            || (self.fields.val().length == self._empty_length as u64
                && self.opcode.val() == Opcode::Payload);
        self.cut_short.next = !self.notice.val()
            && (bit_cast::<14, 13>(self.position.val().size)
                - bit_cast::<14, 11>(self.fields.val().length.get_bits::<11>(0))
                - (self._header_bytes - self._empty_length) as u64)
                .get_bit(13);
        self.faults.next.overrun = self.position.val().overrun;
        self.untimely.next = self.wary.val()
            && self.marked.val()
            && (self.opcode.val() == Opcode::Open || self.opcode.val() == Opcode::OpenAck);
        if self.steered.val() && self.notice.val() {
            self.faults.next.malformed =
                !self.vc_exists.val() || self.fields.val().length > self._empty_length as u64;
            self.untimely.next = false;
        }
        self.faults.next.early = !self.position.val().announced || self.untimely.val();

        if self.position.val().announced {
            self.ended_well.d.next = !(self.faults.val().damaged
                || self.faults.val().runt
                || self.too_long.val()
                || self.cut_short.val());
        }
        self.summarizes.next = self.position.val().announced;
        if self.express.val() {
            self.summarizes.next = self.position.val().valid
                && self.position.val().seam
                && !self.position.val().overrun;
        }
        if self.summarizes.val() {
            self.began_well.d.next = !(self.faults.val().foreign
                || self.faults.val().malformed
                || self.claims_too_much.val()
                || self.untimely.val());
            self.summary.d.next.opcode = self.opcode.val();
            self.summary.d.next.marked = self.marked.val();
            self.summary.d.next.sender_life = self.fields.val().sender_life;
            self.summary.d.next.receiver_life = self.fields.val().receiver_life;
            self.summary.d.next.more = self.flags.val().get_bit(MORE_BIT);
            self.summary.d.next.acks = self.flags.val().get_bit(ACKS_BIT);
            self.summary.d.next.patient = self.flags.val().get_bit(PATIENT_BIT);
            self.summary.d.next.urgent = self.flags.val().get_bit(URGENT_BIT);
            self.summary.d.next.congested = self.flags.val().get_bit(CONGESTED_BIT);
            self.summary.d.next.ticket = self.flags.val().get_bit(TICKET_BIT);
            self.summary.d.next.lazy_acks =
                self.marked.val() && (self.fields.val().features & FEATURE_LAZY_ACKS).any();
            self.summary.d.next.tickets =
                self.marked.val() && (self.fields.val().features & FEATURE_TICKETS).any();
            self.summary.d.next.stamp = self.fields.val().stamp;
            self.summary.d.next.ecn =
                self.is_udp.val() && (self.fields.val().gateway & ECN_MASK) == ECN_CONGESTED;
            self.summary.d.next.notice = self.notice.val();
            self.summary.d.next.path = bit_cast::<6, 2>(self.position.val().port);
            if self.steered.val() && self.marked.val() {
                self.summary.d.next.path = self.fields.val().steering.get_bits::<6>(0);
                if !self.notice.val() {
                    self.summary.d.next.ecn = self.fields.val().steering.get_bit(DELAYED_BIT);
                    self.summary.d.next.path = ((self.fields.val().steering.get_bits::<6>(0) >> 2)
                        << 2)
                        | bit_cast::<6, 2>(self.position.val().port);
                }
            }
            self.summary.d.next.stored = self.stored.val();
            self.summary.d.next.tx_id_zero = !self.fields.val().tx_id.any();
            self.summary.d.next.rx_id_zero = !self.fields.val().rx_id.any();
            self.summary.d.next.id = self.fields.val().tx_id
                - (bits::<32>(0)
                    + (self.opcode.val() == Opcode::OpenAck || self.opcode.val() == Opcode::Close));
            self.summary.d.next.acked =
                self.fields.val().rx_id - (bits::<32>(0) + (self.opcode.val() == Opcode::Nack));
            comment!("TxID 0 in an OPEN_ACK says nothing (D1), so ours must never come to that.");
            if self.opcode.val() == Opcode::OpenAck && !self.fields.val().tx_id.any() {
                self.summary.d.next.id = self.settings.val().plain_first_id - 1;
            }
            if self.opcode.val() == Opcode::Open && self.fields.val().rx_id.all() {
                self.summary.d.next.acked = 0.into();
            }
        }
        self.frame.next = self.summary.q.val();
        self.sound.next = self.began_well.q.val() && self.ended_well.q.val();
        self.promising.next = self.began_well.q.val()
            && self.summary.q.val().stored
            && self.summary.q.val().opcode == Opcode::Payload
            && !self.summary.q.val().notice;
        self.frame.next.good = self.sound.val() && !self.summary.q.val().notice;
        self.frame.next.notice = self.sound.val() && self.summary.q.val().notice;

        self.counting.d.next =
            self.position.val().valid && self.position.val().last && !self.position.val().hidden;
        self.for_credits.d.next.announced = self.position.val().announced;
        self.for_credits.d.next.vc = self.fields.val().vc.get_bits::<2>(0);
        self.for_credits.d.next.payload = self.counting.d.val()
            && !self.faults.val().damaged
            && !self.faults.val().runt
            && self.fields.val().ether_type == TTPOE_ETHER_TYPE
            && self.decoder.known.val()
            && self.opcode.val() == Opcode::Payload
            && self.vc_exists.val();
        self.ended.next = self.for_credits.q.val();
        self.counted_faults.d.next = self.faults.val();
        self.counted_faults.d.next.malformed = self.faults.val().malformed || self.cut_short.val();
        self.counts.next = self.nothing.val();
        if self.counting.q.val() {
            if self.counted_faults.q.val().damaged {
                self.counts.next.rx_bad_fcs = true;
            } else if self.counted_faults.q.val().runt {
                self.counts.next.rx_malformed = true;
            } else if self.counted_faults.q.val().foreign {
                self.counts.next.rx_foreign = true;
            } else if self.counted_faults.q.val().oversize {
                self.counts.next.rx_oversize = true;
            } else if self.counted_faults.q.val().malformed {
                self.counts.next.rx_malformed = true;
            } else if self.counted_faults.q.val().overrun {
                self.counts.next.rx_overrun = true;
            } else if self.counted_faults.q.val().early {
                self.counts.next.rx_after_reset = true;
            } else {
                self.counts.next.rx_frames = true;
            }
        }
    }
}
