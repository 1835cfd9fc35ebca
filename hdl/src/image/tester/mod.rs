//! A traffic generator and a checker, which borrow a VC from the service.

mod content;
mod generator;
mod order;
mod pattern;
mod turnout;

use content::ContentChecker;
use generator::Generator;
pub use generator::Run;
use order::OrderChecker;
use pattern::{MARK, MARK_BIT};
use ttpgen_spec::config::Config;
use ttpgen_spec::event::{UNKNOWN_BIT, VC_BIT};
use turnout::Turnout;

use super::types::*;
use crate::build::constant;
use crate::bus::Value;
use crate::prelude::*;
use crate::stream::{Beat, PacketsIn, PacketsOut, Source};

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct TesterStatus {
    /// It has the VC, both ways.
    pub active: Bit,
    pub running: Bit,
    /// It has found an error since it was switched on.
    pub failed: Bit,
    pub bytes: Value,
}

/// Sits in the service's last VC, between the core and the service. While it is on, it checks every packet
/// that arrives there, and may send its own. Both keep up with the wire. Reset switches it off.
#[derive(Module, Default)]
pub struct Tester<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub on: Signal<In, Bit>,
    pub run: Signal<In, Run>,
    pub status: Signal<Out, TesterStatus>,
    pub counts: Signal<Out, ImageCounts>,
    pub from_core: Received<W, K>,
    pub to_service: PacketsOut<W, K>,
    pub from_service: PacketsIn<W, K>,
    pub to_core: Sent<W, K>,
    /// The core's events.
    pub event_word: Signal<In, Bits<64>>,
    pub event_valid: Signal<In, Bit>,
    turnout: Turnout<W, K>,
    generator: Generator<W, K>,
    content: ContentChecker<W, K>,
    order: OrderChecker,
    beat: Reg<Beat<W, K>>,
    sender: Reg<Node>,
    new_life: Reg<Bit>,
    valid: Reg<Bit>,
    mid_packet: Reg<Bit>,
    lost_packets: Reg<Bit>,
    found: Reg<ImageCounts>,
    failed: Reg<Bit>,
    was_on: Reg<Bit>,
    marked: Signal<Local, Bit>,
    vc: Const<Bits<8>>,
    nothing: Const<ImageCounts>,
}

impl<const W: usize, const K: usize> Tester<W, K> {
    pub fn new(config: &Config) -> Self {
        Self {
            turnout: Turnout::new(),
            generator: Generator::new(config.max_payload),
            content: ContentChecker::new(),
            beat: Reg::no_reset(),
            sender: Reg::no_reset(),
            vc: constant(config.user_vcs().end - 1),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Tester<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, turnout, generator, content, order);
        clock!(self, clock, beat, sender, new_life, valid, lost_packets);
        dff_setup!(self, clock, mid_packet, found, failed, was_on);
        self.turnout.wanted.next = self.on.val();
        Received::<W, K>::link(&mut self.from_core, &mut self.turnout.from_core);
        PacketsOut::<W, K>::link(&mut self.to_service, &mut self.turnout.to_service);
        PacketsIn::<W, K>::link(&mut self.from_service, &mut self.turnout.from_service);
        Sent::<W, K>::link(&mut self.to_core, &mut self.turnout.to_core);
        Source::<Outbound<W, K>>::join(&mut self.generator.packets, &mut self.turnout.from_tester);
        self.generator.run.next = self.run.val();
        self.generator.run.next.wanted =
            self.run.val().wanted && self.on.val() && self.turnout.speaking.val();

        self.beat.d.next.data = self.from_core.tdata.val();
        self.beat.d.next.keep = self.from_core.tkeep.val();
        self.beat.d.next.last = self.from_core.tlast.val();
        self.sender.d.next = self.from_core.tid.val();
        self.new_life.d.next = self.from_core.tuser.val().get_bit(1);
        self.valid.d.next = self.from_core.tvalid.val() && self.turnout.listening.val();
        if self.valid.q.val() {
            self.mid_packet.d.next = !self.beat.q.val().last;
        }
        self.lost_packets.d.next = self.event_valid.val()
            && self.event_word.val().get_bits::<8>(VC_BIT) == self.vc.val()
            && self.event_word.val().get_bits::<24>(UNKNOWN_BIT).any();

        self.marked.next = self.beat.q.val().keep.get_bit(7)
            && (self.beat.q.val().data >> MARK_BIT).get_bits::<16>(0) == MARK;
        self.content.beat.next = self.beat.q.val();
        self.content.valid.next = self.valid.q.val();
        self.content.first.next = !self.mid_packet.q.val();
        self.content.marked.next = self.marked.val();
        self.order.valid.next = self.valid.q.val() && !self.mid_packet.q.val();
        self.order.marked.next = self.marked.val();
        self.order.number.next = self.beat.q.val().data.get_bits::<32>(0);
        self.order.node.next = self.sender.q.val();
        self.order.new_life.next = self.new_life.q.val();
        self.order.excuse.next = self.lost_packets.q.val();
        self.order.forget.next = !self.was_on.q.val();

        self.found.d.next = self.nothing.val();
        self.found.d.next.tester_sent = self.generator.sent.val();
        self.found.d.next.tester_packets = self.content.checked.val();
        self.found.d.next.tester_wrong_bytes = self.content.wrong_byte.val();
        self.found.d.next.tester_wrong_lengths = self.content.wrong_length.val();
        self.found.d.next.tester_gaps = self.order.gap.val();
        self.found.d.next.tester_repeats = self.order.repeated.val();
        self.counts.next = self.found.q.val();
        self.was_on.d.next = self.on.val();
        self.failed.d.next = (self.failed.q.val() && (self.was_on.q.val() || !self.on.val()))
            || self.found.q.val().tester_wrong_bytes
            || self.found.q.val().tester_wrong_lengths
            || self.found.q.val().tester_gaps
            || self.found.q.val().tester_repeats;

        self.status.next.active = self.turnout.listening.val() && self.turnout.speaking.val();
        self.status.next.running = self.generator.running.val();
        self.status.next.failed = self.failed.q.val();
        self.status.next.bytes = self.content.bytes.val();
    }
}
