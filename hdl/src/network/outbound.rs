use ttpgen_spec::config::Config;

use super::merge::Merge;
use super::page::{NetworkCounts, Vlan};
use super::responder::{ArpResponder, Question};
use super::side::SideSender;
use super::tagger::VlanTagger;
use crate::build::optional;
use crate::link::types::Flit;
use crate::prelude::*;
use crate::stream::{FramesSink, Sink, Skid, Source};
use crate::ttp::Identity;

/// The way to the MAC: ARP replies join the transport's frames, all get a tag, and side frames join.
///
/// Latency 1. Reset cuts a frame short.
#[derive(Module, Default)]
pub struct NetworkOutbound<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub identity: Signal<In, Identity>,
    pub vlan: Signal<In, Vlan>,
    /// The MAC has no link. Replies and side frames wait.
    pub down: Signal<In, Bit>,
    pub question: Signal<In, Question>,
    pub sink: Sink<Flit<W, K>>,
    pub side: Vec<FramesSink<W, K>>,
    pub source: Source<Flit<W, K>>,
    pub responder_counts: Signal<Out, NetworkCounts>,
    pub side_counts: Signal<Out, NetworkCounts>,
    entry: Skid<Flit<W, K>>,
    responder: Vec<ArpResponder<W, K>>,
    reply_merge: Vec<Merge<W, K>>,
    tagger: Vec<VlanTagger<W, K>>,
    side_sender: Vec<SideSender<W, K>>,
    side_merge: Vec<Merge<W, K>>,
    /// The transport's frames and the replies.
    own: Signal<Local, Flit<W, K>>,
    own_valid: Signal<Local, Bit>,
    own_ready: Signal<Local, Bit>,
    /// The same, with their tags.
    finished: Signal<Local, Flit<W, K>>,
    finished_valid: Signal<Local, Bit>,
    finished_ready: Signal<Local, Bit>,
    nothing: Const<NetworkCounts>,
}

impl<const W: usize, const K: usize> NetworkOutbound<W, K> {
    pub fn new(config: &Config) -> Self {
        let has_side_port = config.network_side_port;
        Self {
            side: optional(has_side_port, FramesSink::default),
            entry: Skid::new(&Widths::from([("vc", 2), ("seq", 0)])),
            responder: optional(config.is_udp(), ArpResponder::new),
            reply_merge: optional(config.is_udp(), Merge::default),
            tagger: optional(config.network_vlan.is_some(), VlanTagger::new),
            side_sender: optional(has_side_port, SideSender::new),
            side_merge: optional(has_side_port, Merge::default),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for NetworkOutbound<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, entry);
        Sink::<Flit<W, K>>::link(&mut self.sink, &mut self.entry.sink);
        self.own.next = self.entry.source.data.val();
        self.own_valid.next = self.entry.source.valid.val();
        self.responder_counts.next = self.nothing.val();
        for only in 0..self.responder.len() {
            clock!(self, clock, responder[only], reply_merge[only]);
            self.responder[only].identity.next = self.identity.val();
            self.responder[only].question.next = self.question.val();
            self.responder_counts.next = self.responder[only].counts.val();
            Source::<Flit<W, K>>::join(
                &mut self.responder[only].replies,
                &mut self.reply_merge[only].guest,
            );
            self.reply_merge[only].closed.next = self.down.val();
            self.reply_merge[only].main.data.next = self.entry.source.data.val();
            self.reply_merge[only].main.valid.next = self.entry.source.valid.val();
            self.own.next = self.reply_merge[only].source.data.val();
            self.own_valid.next = self.reply_merge[only].source.valid.val();
        }

        self.finished.next = self.own.val();
        self.finished_valid.next = self.own_valid.val();
        for only in 0..self.tagger.len() {
            clock!(self, clock, tagger[only]);
            self.tagger[only].vlan.next = self.vlan.val();
            self.tagger[only].sink.data.next = self.own.val();
            self.tagger[only].sink.valid.next = self.own_valid.val();
            self.finished.next = self.tagger[only].source.data.val();
            self.finished_valid.next = self.tagger[only].source.valid.val();
        }

        self.source.data.next = self.finished.val();
        self.source.valid.next = self.finished_valid.val();
        self.finished_ready.next = self.source.ready.val();
        self.side_counts.next = self.nothing.val();
        for only in 0..self.side.len() {
            clock!(self, clock, side_sender[only], side_merge[only]);
            FramesSink::<W, K>::link(&mut self.side[only], &mut self.side_sender[only].port);
            self.side_counts.next = self.side_sender[only].counts.val();
            Source::<Flit<W, K>>::join(
                &mut self.side_sender[only].frames,
                &mut self.side_merge[only].guest,
            );
            self.side_merge[only].closed.next = self.down.val();
            self.side_merge[only].main.data.next = self.finished.val();
            self.side_merge[only].main.valid.next = self.finished_valid.val();
            self.finished_ready.next = self.side_merge[only].main.ready.val();
            Source::<Flit<W, K>>::link(&mut self.source, &mut self.side_merge[only].source);
        }

        self.own_ready.next = self.finished_ready.val();
        for only in 0..self.tagger.len() {
            self.tagger[only].source.ready.next = self.finished_ready.val();
            self.own_ready.next = self.tagger[only].sink.ready.val();
        }
        self.entry.source.ready.next = self.own_ready.val();
        for only in 0..self.responder.len() {
            self.reply_merge[only].source.ready.next = self.own_ready.val();
            self.entry.source.ready.next = self.reply_merge[only].main.ready.val();
        }
    }
}
