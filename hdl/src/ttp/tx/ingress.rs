use super::lane::Lane;

use crate::build::several;
use crate::prelude::*;
use crate::stream::{Address, PacketsIn, Source};
use crate::ttp::rotation::Rotation;
use crate::ttp::sizes::Sizes;
use crate::ttp::types::*;

/// Writes the packets of all VCs into the replay buffer, and offers each piece to the link table.
///
/// The VCs that have beats take turns of 64 bytes at the write port, and the first turn of a piece
/// interrupts any other, so a short packet never waits for a long one. A piece is offered in the cycle
/// after its last beat. Reset drops the packets under way.
#[derive(Module, Default)]
pub struct Ingress<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub port: Vec<PacketsIn<W, K>>,
    /// For each port, as in `Lane`.
    pub tied: Signal<In, VcSet>,
    /// A lower VC always goes first.
    pub strict: Signal<In, Bit>,
    pub write: Signal<Out, Bit>,
    pub write_address: Signal<Out, Address>,
    pub write_data: Signal<Out, Bits<W>>,
    /// The VCs that hold a cell for their next piece.
    pub stocked: Signal<Out, VcSet>,
    /// Those that will need one in the next cycle.
    pub needy: Signal<Out, VcSet>,
    /// Those that have a beat for it.
    pub eager: Signal<Out, VcSet>,
    pub refill: Signal<In, VcSet>,
    pub refill_cell: Signal<In, Cell>,
    pub appends: Source<Append>,
    pub forecast: Signal<Out, Forecast>,
    pub placement: Signal<In, Placement>,
    pub held: Signal<In, VcSet>,
    pub at_rest: Signal<Out, VcSet>,
    pub mid_packet: Signal<Out, VcSet>,
    pub malformed: Signal<Out, Bit>,
    /// A VC has a beat and no cell for it.
    pub starved: Signal<Out, Bit>,
    lane: Vec<Lane<W, K>>,
    writer: Reg<Vc>,
    next_writer: Rotation,
    next_opener: Rotation,
    writing: Reg<Bit>,
    address: Reg<Address>,
    data: Reg<Bits<W>>,
    offer: Reg<Append>,
    offering: Reg<Bit>,
    last_offerer: Reg<Vc>,
    next_offerer: Rotation,
    /// A lane had a beat of its piece's first turn in the last cycle.
    near: Reg<Bit>,

    opening: Signal<Local, VcSet>,
    turn_ends: Signal<Local, Bit>,
    interrupted: Signal<Local, Bit>,
    waiting: Signal<Local, VcSet>,
    offerer: Signal<Local, Vc>,
    beat: Signal<Local, Bits<W>>,
    low_keep: Signal<Local, Bits<4>>,
}

impl<const W: usize, const K: usize> Ingress<W, K> {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            port: several(sizes.vcs, |_| PacketsIn::default()),
            lane: several(sizes.vcs, |_| Lane::new(sizes)),
            address: Reg::no_reset().narrow(clog2(sizes.replay_words())),
            data: Reg::no_reset(),
            offer: sizes.stage(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Ingress<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, writer, writing, offer, offering, last_offerer);
        clock!(self, clock, address, data, near);
        self.turn_ends.next = false;
        self.opening.next = 0.into();
        self.needy.next = 0.into();
        self.eager.next = 0.into();
        self.waiting.next = 0.into();
        self.stocked.next = 0.into();
        self.mid_packet.next = 0.into();
        self.at_rest.next = 0.into();
        self.malformed.next = false;
        self.starved.next = false;
        for vc in 0..self.lane.len() {
            clock!(self, clock, lane[vc]);
            PacketsIn::<W, K>::link(&mut self.port[vc], &mut self.lane[vc].port);
            self.lane[vc].vc.next = bits::<2>(vc as u64);
            self.lane[vc].granted.next = self.writer.q.val().index() == vc;
            self.lane[vc].tied.next = self.tied.val().get_bit(vc);
            self.lane[vc].held.next = self.held.val().get_bit(vc);
            self.at_rest.next = self
                .at_rest
                .val()
                .replace_bit(vc, self.lane[vc].at_rest.val());
            self.lane[vc].refill.next = self.refill.val().get_bit(vc);
            self.lane[vc].refill_cell.next = self.refill_cell.val();
            self.lane[vc].placed.next = self.placement.val().placed.get_bit(vc);
            self.lane[vc].refused.next = self.placement.val().refused.get_bit(vc);
            self.eager.next = self.eager.val().replace_bit(vc, self.lane[vc].eager.val());
            self.waiting.next = self
                .waiting
                .val()
                .replace_bit(vc, self.lane[vc].waiting.val());
            self.stocked.next = self
                .stocked
                .val()
                .replace_bit(vc, self.lane[vc].stocked.val());
            self.mid_packet.next = self
                .mid_packet
                .val()
                .replace_bit(vc, self.lane[vc].mid_packet.val());
            self.opening.next = self
                .opening
                .val()
                .replace_bit(vc, self.lane[vc].eager.val() && self.lane[vc].opening.val());
            if self.writer.q.val().index() == vc {
                self.turn_ends.next = self.lane[vc].turn_ends.val();
            }
            self.needy.next = self.needy.val().replace_bit(vc, self.lane[vc].needy.val());
            self.malformed.next = self.malformed.val() || self.lane[vc].malformed.val();
            self.starved.next = self.starved.val() || self.lane[vc].starved.val();
        }

        comment!("The write port.");
        self.writing.d.next = self.eager.val().get_bit(self.writer.q.val().index());
        self.next_writer.wanting.next = self.eager.val();
        self.interrupted.next = (self.opening.val() & !(bits::<4>(1) << self.writer.q.val())).any();
        self.next_writer.current.next = self.writer.q.val();
        self.next_opener.wanting.next = self.opening.val();
        self.next_opener.current.next = self.writer.q.val();
        if !self.writing.d.val()
            || self.turn_ends.val()
            || (self.interrupted.val() && !self.opening.val().get_bit(self.writer.q.val().index()))
        {
            self.writer.d.next = self.next_writer.chosen.val();
            if self.interrupted.val() {
                self.writer.d.next = self.next_opener.chosen.val();
            }
        }
        for vc in 0..self.lane.len() {
            if self.strict.val() && self.eager.val().get_bit(self.lane.len() - 1 - vc) {
                self.writer.d.next = bits::<2>((self.lane.len() - 1 - vc) as u64);
            }
        }
        self.address.d.next = self.lane[0].address.val();
        self.beat.next = self.port[0].tdata.val();
        self.low_keep.next = self.port[0].tkeep.val().get_bits::<4>(0);
        for vc in 1..self.lane.len() {
            if self.writer.q.val().index() == vc {
                self.address.d.next = self.lane[vc].address.val();
                self.beat.next = self.port[vc].tdata.val();
                self.low_keep.next = self.port[vc].tkeep.val().get_bits::<4>(0);
            }
        }
        comment!("The first four bytes pad the shortest frames, and padding is zero.");
        for byte_lane in 1..4 {
            if !self.low_keep.val().get_bit(byte_lane) {
                self.beat.next = self.beat.val() & !(bits::<W>(0xFF) << (8 * byte_lane) as u64);
            }
        }
        self.data.d.next = self.beat.val();
        self.write.next = self.writing.q.val();
        self.write_address.next = self.address.q.val();
        self.write_data.next = self.data.q.val();

        comment!(
            "The offer. Choosing from registers alone lets a piece go straight from its port."
        );
        self.next_offerer.wanting.next = self.waiting.val();
        self.next_offerer.current.next = self.last_offerer.q.val();
        self.offerer.next = self.writer.q.val();
        if self.waiting.val().any() {
            self.offerer.next = self.next_offerer.chosen.val();
        }
        if self.appends.ready.val() {
            self.offering.d.next = false;
        }
        for vc in 0..self.lane.len() {
            self.lane[vc].offered.next = false;
            if !self.offering.q.val() && self.offerer.val().index() == vc {
                self.lane[vc].offered.next = true;
                self.offering.d.next = self.lane[vc].waiting.val() || self.lane[vc].ends.val();
                self.offer.d.next = self.lane[vc].piece.val();
            }
        }
        if self.offering.q.val() {
            self.last_offerer.d.next = self.offer.q.val().vc;
        }
        self.appends.data.next = self.offer.q.val();
        self.appends.valid.next = self.offering.q.val();

        self.near.d.next = self.opening.val().any();
        self.forecast.next.nearing = self.near.q.val();
        self.forecast.next.valid = self.offering.d.val();
        self.forecast.next.node = self.offer.d.val().node;
        self.forecast.next.vc = self.offer.d.val().vc;
    }
}
