//! Credit-based flow control, after the Ultra Ethernet specification.

mod ledger;
mod receiver;
mod reporter;
mod scale;
mod sender;

pub use ledger::Ledger;
pub use receiver::CbfcReceiver;
use sender::CbfcSender;
use ttpgen_spec::link::Plan;

use super::counts::LayerCounts;
use super::types::*;
use crate::build::several;
use crate::bus::Value;
use crate::prelude::*;
use crate::stream::{Sink, Source};

/// The lowest bits, in the image of a CC_Update, of bytes 12 to 18, of byte 19 and of the first count.
const SIGNATURE_BIT: usize = 512 - 8 * 19;
const GROUP_BIT: usize = 512 - 8 * 20;
const FIRST_COUNT_BIT: usize = GROUP_BIT - 20;

/// The `cbfc_*` registers that are not among the terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct CbfcSettings {
    pub cf_min_timer: Value,
    pub cf_max_timer: Value,
    pub cc_timer: Value,
    pub selected: Channel,
}

/// How CBFC is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct CbfcStatus {
    pub agreed: Bit,
    pub in_step: Bit,
    /// The two ends name different VCs as lossless.
    pub unlike: Bit,
    pub rebased: Bit,
    pub report_due: Bit,
    /// Of the selected VC.
    pub in_use: Credits,
    pub held: Credits,
}

/// Both directions of CBFC, and whether the two ends agree on it.
///
/// Frames pass combinationally. After reset, lossless VCs wait until the ends are in step, or it is
/// clear that the peer does not take part.
#[derive(Module, Default)]
pub struct Cbfc<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, CbfcSettings>,
    pub local_mac: Signal<In, Bits<48>>,
    pub terms: Signal<In, Terms>,
    pub peer: Signal<In, Peer>,
    pub peer_terms: Signal<In, Terms>,
    pub lull: Signal<In, Bit>,
    /// LLR awaits a replay.
    pub discarding: Signal<In, Bit>,
    pub sink: Sink<Flit<W, K>>,
    pub source: Source<Flit<W, K>>,
    pub allowed: Signal<Out, ChannelSet>,
    pub arrival: Signal<In, Arrival<W, K>>,
    pub passed: Signal<Out, Arrival<W, K>>,
    pub cost: Signal<Out, Cost>,
    pub lossless: Signal<Out, ChannelSet>,
    pub charge: Signal<In, Charge>,
    pub returned: Vec<Signal<In, Credits>>,
    pub freed: Signal<Out, Freed>,
    pub freed_sent: Signal<In, Bit>,
    pub peer_freed: Signal<In, Freed>,
    pub status: Signal<Out, CbfcStatus>,
    pub tx_counts: Signal<Out, LayerCounts>,
    pub rx_counts: Signal<Out, LayerCounts>,
    sender: CbfcSender<W, K>,
    receiver: CbfcReceiver<W, K>,
    /// The VCs that both ends want lossless.
    common: Reg<ChannelSet>,
    known_terms: Reg<Terms>,
    agreed: Reg<Bit>,
    /// The VCs that need credit, or may turn out to.
    guarded: Reg<ChannelSet>,
    both_want: Signal<Local, Bit>,
}

impl<const W: usize, const K: usize> Cbfc<W, K> {
    pub fn new(plan: &Plan) -> Self {
        Self {
            returned: several(plan.vcs, |_| Signal::default()),
            sender: CbfcSender::new(plan),
            receiver: CbfcReceiver::new(plan),
            common: Reg::default().narrow(plan.vcs),
            known_terms: Reg::default().fit(&Widths::from([("llr", 0), ("lossless", 0)])),
            guarded: Reg::reset_to(u64::from(plan.lossless).to_bits()).narrow(plan.vcs),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Cbfc<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            sender,
            receiver,
            common,
            known_terms,
            agreed,
            guarded
        );
        self.both_want.next =
            self.terms.val().cbfc && self.peer.val().present && self.peer_terms.val().cbfc;
        self.common.d.next = 0.into();
        if self.both_want.val() {
            self.common.d.next = self.terms.val().lossless & self.peer_terms.val().lossless;
        }
        comment!("Counts made under other terms are void. A new limit alone does not matter.");
        self.known_terms.d.next = self.peer_terms.val();
        self.agreed.d.next = self.both_want.val()
            && self.sender.workable.val()
            && self.common.q.val() == (self.terms.val().lossless & self.peer_terms.val().lossless)
            && self.known_terms.q.val().credit_shift == self.peer_terms.val().credit_shift
            && self.known_terms.q.val().overhead == self.peer_terms.val().overhead;
        self.guarded.d.next = 0.into();
        if self.both_want.val() && self.sender.workable.val() {
            self.guarded.d.next = self.terms.val().lossless & self.peer_terms.val().lossless;
        } else if self.terms.val().cbfc && self.peer.val().searching {
            self.guarded.d.next = self.terms.val().lossless;
        }
        self.allowed.next = self.sender.enough.val() | !self.guarded.q.val();
        comment!("Frames that come before the agreement take up room too.");
        self.lossless.next = 0.into();
        if self.terms.val().cbfc {
            self.lossless.next = self.terms.val().lossless;
        }

        Sink::<Flit<W, K>>::link(&mut self.sink, &mut self.sender.sink);
        Source::<Flit<W, K>>::link(&mut self.source, &mut self.sender.source);
        self.sender.settings.next = self.settings.val();
        self.sender.local_mac.next = self.local_mac.val();
        self.sender.agreed.next = self.agreed.q.val();
        self.sender.lossless.next = self.common.q.val();
        self.sender.peer.next = self.peer.val();
        self.sender.peer_terms.next = self.peer_terms.val();
        self.sender.report.next = self.peer_freed.val();
        self.sender.lull.next = self.lull.val();

        self.receiver.settings.next = self.settings.val();
        self.receiver.terms.next = self.terms.val();
        self.receiver.lossless.next = self.common.q.val();
        self.receiver.peer_lossless.next = self.peer_terms.val().lossless;
        self.receiver.discarding.next = self.discarding.val();
        self.receiver.arrival.next = self.arrival.val();
        self.receiver.charge.next = self.charge.val();
        self.receiver.report_sent.next = self.freed_sent.val();
        for vc in 0..self.returned.len() {
            self.receiver.returned[vc].next = self.returned[vc].val();
        }
        self.passed.next = self.receiver.passed.val();
        self.cost.next = self.receiver.cost.val();
        self.freed.next = self.receiver.report.val();

        self.status.next.agreed = self.agreed.q.val();
        self.status.next.in_step = self.sender.in_step.val();
        self.status.next.unlike = self.terms.val().lossless != self.peer_terms.val().lossless;
        self.status.next.rebased = self.receiver.rebased.val();
        self.status.next.report_due = self.receiver.report_due.val();
        self.status.next.in_use = self.sender.selected_in_use.val();
        self.status.next.held = self.receiver.selected_held.val();
        self.tx_counts.next = self.sender.counts.val();
        self.rx_counts.next = self.receiver.counts.val();
    }
}
