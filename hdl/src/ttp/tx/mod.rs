//! The transmit engine.

mod chains;
mod composer;
mod framer;
mod hush;
mod ingress;
mod lane;
mod outbox;
mod pool;
mod quota;
mod runway;

pub use chains::Chains;
use framer::Framer;
use hush::Hush;
use ingress::Ingress;
pub use pool::Pool;
use runway::Runway;
use ttpgen_spec::config::Config;

use super::control::Counts;
use super::header::Identity;
use super::sizes::Sizes;
use super::types::*;
use crate::build::several;
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{Fifo, PacketsIn, Source};

/// Enough for the answers to all the frames that can arrive while a few long ones leave. A large
/// table has one for each link, since all may time out in one scan.
const CONTROL_FRAMES: usize = 128;
const CONTROL_HEADROOM: usize = 4;

/// The transmit engine: user packets into the replay buffer, and frames out of it to the MAC.
///
/// On an idle link, a frame starts six cycles after its packet's last beat. Reset drops all
/// packets.
#[derive(Module, Default)]
pub struct Transmitter<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub identity: Signal<In, Identity>,
    pub mac_down: Signal<In, Bit>,
    pub policy: Signal<In, Policy>,
    /// For a frame that starts now.
    pub stamp: Signal<In, Stamp>,
    pub port: Vec<PacketsIn<W, K>>,
    /// For each port, as in `Append`.
    pub tied: Signal<In, VcSet>,
    pub flits: Source<Flit<W, K>>,
    /// The port that they are for.
    pub bound_for: Signal<Out, Port>,
    pub news: Signal<In, PortNews>,
    pub room: Signal<Out, Room>,
    /// No packet is about to be sent.
    pub lull: Signal<Out, Bit>,
    /// The VCs that have nothing outstanding.
    pub idle: Signal<Out, VcSet>,
    pub appends: Source<Append>,
    pub forecast: Signal<Out, Forecast>,
    pub placement: Signal<In, Placement>,
    /// The VCs whose input is held, with no piece on its way.
    pub at_rest: Signal<Out, VcSet>,
    pub work: Signal<In, Work>,
    pub work_has_room: Signal<Out, Bit>,
    pub head: Signal<Out, Head>,
    pub settled: Signal<Out, Bit>,
    pub payload: Signal<In, Outgoing>,
    pub piece: Signal<In, Piece>,
    pub spared: Signal<In, Bit>,
    pub payload_left: Signal<Out, VcSet>,
    pub outranked: Signal<Out, VcSet>,
    pub control: Signal<In, Outgoing>,
    pub control_valid: Signal<In, Bit>,
    pub notice: Signal<Out, Event>,
    pub counts: Signal<Out, Counts>,
    ingress: Ingress<W, K>,
    hush: Hush,
    pool: Pool,
    replay_buffer: Ram<Bits<W>>,
    chains: Chains,
    runway: Runway,
    controls: Fifo<Outgoing>,
    /// They hold a frame, or did a cycle ago.
    control_coming: Reg<Bit>,
    framer: Framer<W, K>,
    /// Covers the time from a packet's beat to its frame.
    recent_writes: Reg<Bits<8>>,
    quiet: Reg<Bit>,
    nothing: Const<Counts>,
}

impl<const W: usize, const K: usize> Transmitter<W, K> {
    pub fn new(config: &Config, sizes: &Sizes) -> Self {
        Self {
            port: several(sizes.vcs, |_| PacketsIn::default()),
            ingress: Ingress::new(sizes),
            hush: Hush::new(sizes),
            pool: Pool::new(sizes),
            replay_buffer: Ram::new(sizes.replay_words()).block(),
            chains: Chains::new(sizes),
            runway: Runway::new(sizes),
            controls: Fifo::new(
                CONTROL_FRAMES.max(sizes.links),
                CONTROL_HEADROOM,
                &sizes
                    .widths()
                    .with([("acks", 0), ("patient", 0), ("urgent", 0)]),
            ),
            framer: Framer::new(config, sizes),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Transmitter<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ingress, hush, pool, replay_buffer);
        clock!(
            self,
            clock,
            chains,
            runway,
            controls,
            framer,
            recent_writes,
            quiet
        );
        for vc in 0..self.port.len() {
            PacketsIn::<W, K>::link(&mut self.port[vc], &mut self.ingress.port[vc]);
        }
        Source::<Append>::link(&mut self.appends, &mut self.ingress.appends);
        self.forecast.next = self.ingress.forecast.val();
        self.ingress.tied.next = self.tied.val();
        self.ingress.strict.next = self.policy.val().strict;
        self.ingress.placement.next = self.placement.val();
        self.ingress.refill.next = self.pool.refill.val();
        self.ingress.refill_cell.next = self.pool.refill_cell.val();
        self.idle.next = self.pool.empty.val() & !self.ingress.mid_packet.val();

        self.hush.doomed.next = self.work.val().doomed;
        self.hush.doomed_vc.next = self.work.val().vc;
        self.hush.reported.next = self.chains.buried.val();
        self.hush.reported_vc.next = self.chains.notice.val().vc;
        self.ingress.held.next = self.hush.held.val();
        self.at_rest.next = self.ingress.at_rest.val();

        self.pool.stocked.next = self.ingress.stocked.val();
        self.pool.needy.next = self.ingress.needy.val();
        self.pool.writing.next = self.ingress.eager.val();
        self.pool.free.next = self.chains.free.val();
        self.pool.freed_cell.next = self.chains.freed_cell.val();
        self.pool.freed_vc.next = self.chains.notice.val().vc;
        self.pool.reading.next = self.framer.reading.val();
        self.pool.read_cell.next = self.framer.read_cell.val();

        self.replay_buffer.write.next = self.ingress.write.val();
        self.replay_buffer.write_address.next = self.ingress.write_address.val();
        self.replay_buffer.write_data.next = self.ingress.write_data.val();
        self.replay_buffer.read.next = self.framer.read.val();
        self.replay_buffer.read_address.next = self.framer.read_address.val();

        self.chains.work.next = self.work.val();
        self.work_has_room.next = self.chains.has_room.val();
        self.head.next = self.chains.head.val();
        self.settled.next = self.chains.settled.val();
        self.notice.next = self.chains.notice.val();

        self.runway.work.next = self.work.val();
        self.runway.header.next = self.payload.val();
        self.runway.new_piece.next = self.piece.val();
        self.runway.policy.next = self.policy.val();
        self.runway.free.next = self.chains.free.val();
        self.runway.freed_cell.next = self.chains.freed_cell.val();
        self.runway.spared.next = self.spared.val();
        self.runway.news.next = self.news.val();
        self.room.next = self.runway.room.val();
        self.payload_left.next = self.runway.left.val();
        self.outranked.next = self.runway.outranked.val();

        self.controls.push.next = self.control_valid.val() && self.controls.has_room.val();
        self.controls.item.next = self.control.val();
        self.controls.commit.next = true;
        self.controls.restart.next = false;

        comment!("Stamped here, a round trip leaves out the wait behind our own frames.");
        self.framer.controls.data.next = self.controls.source.data.val();
        if self.controls.source.data.val().opcode == Opcode::Open {
            self.framer.controls.data.next.stamp = self.stamp.val();
        }
        self.framer.controls.valid.next = self.controls.source.valid.val();
        self.controls.source.ready.next = self.framer.controls.ready.val();
        self.framer.payloads.data.next = self.runway.source.data.val();
        self.framer.payloads.data.next.stamp = self.stamp.val();
        self.framer.payloads.valid.next = self.runway.source.valid.val();
        self.runway.source.ready.next = self.framer.payloads.ready.val();
        clock!(self, clock, control_coming);
        self.control_coming.d.next = self.controls.push.val() || self.controls.holding.val();
        self.framer.control_coming.next = self.control_coming.q.val();
        self.framer.next_piece.next = self.runway.piece.val();
        self.framer.identity.next = self.identity.val();
        self.framer.mac_down.next = self.mac_down.val();
        self.framer.read_data.next = self.replay_buffer.read_data.val();

        Source::<Flit<W, K>>::link(&mut self.flits, &mut self.framer.flits);
        self.bound_for.next = self.framer.port.val();

        self.recent_writes.d.next = (self.recent_writes.q.val() << 1) + self.ingress.write.val();
        self.quiet.d.next = !self.recent_writes.q.val().any();
        self.lull.next = self.quiet.q.val() && !self.ingress.write.val();

        self.counts.next = self.nothing.val();
        self.counts.next.tx_frames =
            self.flits.valid.val() && self.flits.ready.val() && self.flits.data.val().last;
        self.counts.next.tx_malformed = self.ingress.malformed.val();
        self.counts.next.tx_unknown = self.chains.lost.val();
        self.counts.next.tx_control_dropped =
            self.control_valid.val() && !self.controls.has_room.val();
        self.counts.next.tx_mac_down = self.framer.dropped.val();
        self.counts.next.stall_replay_buffer = self.ingress.starved.val();
        self.counts.next.stall_mac = self.flits.valid.val() && !self.flits.ready.val();
    }
}
