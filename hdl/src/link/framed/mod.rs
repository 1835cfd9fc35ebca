//! The `framed` carrier: the link layer through any ordinary MAC.

mod format;
mod greeter;
mod herald;
mod spacer;
mod tagger;
mod untagger;

use greeter::Greeter;
use herald::Herald;
pub use spacer::Spacer;
use tagger::Tagger;
use ttpgen_spec::link::Plan;
use ttpgen_spec::link::framed::{CONTROL_FRAME_BYTES, TAG_BYTES};
use untagger::Untagger;

use super::outlet::Outlet;
use super::splice::Splice;
use super::types::*;
use crate::build::optional;
use crate::prelude::*;
use crate::stream::{Beat, FramesIn, FramesOut, Sink, Source};

/// Carries LLR and CBFC in a tag inside each frame, and in control frames when the line is idle.
///
/// A frame takes a cycle each way, and the tag's 16 bytes. After reset it sends plain frames until
/// it has found a peer.
#[derive(Module, Default)]
pub struct Framed<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub local_mac: Signal<In, Bits<48>>,
    pub engines: CarrierEnd<W, K>,
    /// No client frame is about to come.
    pub lull: Signal<In, Bit>,
    pub mac_down: Signal<In, Bit>,
    pub to_mac: FramesOut<W, K>,
    pub from_mac: FramesIn<W, K>,
    greeter: Greeter,
    herald: Herald,
    splice: Splice<W, K>,
    tagger: Tagger<W, K>,
    outlet: Outlet<W, K>,
    untagger: Untagger<W, K>,
    spacer: Vec<Spacer>,
    down: Reg<Bit>,
}

impl<const W: usize, const K: usize> Framed<W, K> {
    pub fn new(plan: &Plan) -> Self {
        Self {
            greeter: Greeter::new(plan),
            splice: Splice::new(CONTROL_FRAME_BYTES - TAG_BYTES, false),
            tagger: Tagger::new(),
            outlet: Outlet::new(),
            untagger: Untagger::new(),
            spacer: optional(K >= CONTROL_FRAME_BYTES, Spacer::default),
            down: Reg::reset_to(true),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Framed<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, greeter, herald, splice, tagger, outlet, untagger, down
        );
        self.down.d.next = self.mac_down.val();

        FramesIn::<W, K>::link(&mut self.from_mac, &mut self.untagger.mac);
        self.engines.arrival.next = self.untagger.arrival.val();
        self.engines.peer_message.next = self.untagger.message.val();
        self.engines.peer_freed.next = self.untagger.freed.val();
        for only in 0..self.spacer.len() {
            clock!(self, clock, spacer[only]);
            self.spacer[only].heard.next = self.untagger.alive.val();
            self.spacer[only].message.next = self.untagger.message.val();
            self.spacer[only].freed.next = self.untagger.freed.val();
            self.engines.peer_message.next = self.spacer[only].spaced_message.val();
            self.engines.peer_freed.next = self.spacer[only].spaced_freed.val();
        }

        self.greeter.down.next = self.down.q.val();
        self.greeter.alive.next = self.untagger.alive.val();
        self.greeter.greeting.next = self.untagger.greeting.val();
        self.greeter.greeting_terms.next = self.untagger.terms.val();
        self.greeter.hello_sent.next = self.splice.claimed.val();
        self.engines.peer.next = self.greeter.peer.val();
        self.engines.peer_terms.next = self.greeter.peer_terms.val();

        self.herald.local_mac.next = self.local_mac.val();
        self.herald.down.next = self.down.q.val();
        self.herald.terms.next = self.engines.terms.val();
        self.herald.news.next = self.engines.news.val();
        self.herald.heard.next = self.greeter.heard.val();
        self.herald.answer.next = self.greeter.answer.val();
        self.herald.hello_due.next = self.greeter.due.val();
        self.herald.traffic.next = self.engines.flits.valid.val();
        self.herald.lull.next = self.lull.val();
        self.herald.starts.next = self.splice.claimed.val();
        self.herald.sending.next = self.splice.ours.val();

        Sink::<Flit<W, K>>::link(&mut self.engines.flits, &mut self.splice.sink);
        self.splice.claim.next = self.herald.wanted.val() && !self.tagger.busy.val();
        self.splice.send.next = true;
        self.splice.image.next = self.herald.image.val();

        Source::<Flit<W, K>>::join(&mut self.splice.source, &mut self.tagger.sink);
        self.tagger.tagging.next = self.greeter.peer.val().present;
        self.tagger.down.next = self.down.q.val();
        self.tagger.control.next = self.splice.ours.val();
        self.tagger.message.next = self.engines.message.val();
        self.tagger.freed.next = self.engines.freed.val();
        self.engines.message_sent.next = self.tagger.news_sent.val();
        self.engines.freed_sent.next = self.tagger.news_sent.val();

        Source::<Beat<W, K>>::join(&mut self.tagger.source, &mut self.outlet.sink);
        FramesOut::<W, K>::link(&mut self.to_mac, &mut self.outlet.mac);
    }
}
