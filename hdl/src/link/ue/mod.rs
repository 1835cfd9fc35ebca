//! The `ue` carrier: sequence numbers in preambles, and messages in control ordered sets.

mod arbiter;
mod sets;

use ttpgen_spec::link::Plan;

use super::types::CarrierEnd;
use crate::mac::Mac;
use crate::prelude::*;
use arbiter::SetArbiter;
use sets::{SetDecoder, SetEncoder};

/// The engines repeat their CC_Update of zeros four times in this many microseconds.
const REBASE_MICROSECONDS: usize = 64;
/// Replay timeouts to allow besides, since the peer ignores a CC_Update while it awaits a replay.
const REBASE_TIMEOUTS: usize = 4;

/// Carries the link layer over XGMII in Ultra Ethernet's formats.
///
/// Nothing is negotiated: the peer is taken to have this end's terms.
#[derive(Module, Default)]
pub struct Ue {
    pub clock: Signal<In, Domain>,
    pub engines: CarrierEnd<64, 8>,
    pub xgmii_txd: Signal<Out, Bits<64>>,
    pub xgmii_txc: Signal<Out, Bits<8>>,
    pub xgmii_rxd: Signal<In, Bits<64>>,
    pub xgmii_rxc: Signal<In, Bits<8>>,
    mac: Mac,
    arbiter: SetArbiter,
    encoder: SetEncoder,
    decoder: SetDecoder,
    down: Reg<Bit>,
    /// Cycles for which the link has been up with CBFC.
    uptime: Reg<Bits<32>>,
    rebased: Reg<Bit>,
    rebase_time: Const<Bits<32>>,
}

impl Ue {
    pub fn new(plan: &Plan) -> Self {
        let rebase_time =
            REBASE_TIMEOUTS * plan.replay_timeout + REBASE_MICROSECONDS * plan.microsecond;
        Self {
            mac: Mac::new(),
            arbiter: SetArbiter::new(),
            uptime: Reg::default().narrow(clog2(rebase_time + 1)),
            rebase_time: Const::new(rebase_time.to_bits()),
            ..Self::default()
        }
    }
}

impl Logic for Ue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, down, uptime, rebased);
        clock!(self, clock, mac, arbiter, decoder);
        self.mac.rx_clock.next = self.clock.val();
        self.xgmii_txd.next = self.mac.xgmii_txd.val();
        self.xgmii_txc.next = self.mac.xgmii_txc.val();
        self.mac.xgmii_rxd.next = self.xgmii_rxd.val();
        self.mac.xgmii_rxc.next = self.xgmii_rxc.val();

        self.mac.s_axis_tx.tdata.next = self.engines.flits.data.val().data;
        self.mac.s_axis_tx.tkeep.next = self.engines.flits.data.val().keep;
        self.mac.s_axis_tx.tlast.next = self.engines.flits.data.val().last;
        self.mac.s_axis_tx.tuser.next = false;
        self.mac.s_axis_tx.tvalid.next = self.engines.flits.valid.val();
        self.engines.flits.ready.next = self.mac.s_axis_tx.tready.val();
        self.mac.ue_tx.numbered.next = self.engines.flits.data.val().eligible;
        self.mac.ue_tx.seq.next = self.engines.flits.data.val().seq;
        self.mac.ue_tx.poisoned.next = self.engines.flits.data.val().poisoned;

        self.engines.arrival.next.valid = self.mac.m_axis_rx.tvalid.val();
        self.engines.arrival.next.data = self.mac.m_axis_rx.tdata.val();
        self.engines.arrival.next.keep = self.mac.m_axis_rx.tkeep.val();
        self.engines.arrival.next.last = self.mac.m_axis_rx.tlast.val();
        self.engines.arrival.next.bad =
            self.mac.m_axis_rx.tuser.val() && !self.mac.ue_rx.poisoned.val();
        self.engines.arrival.next.poisoned = self.mac.ue_rx.poisoned.val();
        self.engines.arrival.next.hidden = false;
        self.engines.arrival.next.eligible = self.mac.ue_rx.numbered.val();
        self.engines.arrival.next.seq = self.mac.ue_rx.seq.val();

        self.arbiter.kind.next = self.engines.message.val().kind;
        self.arbiter.has_freed.next = self.engines.freed.val().valid;
        self.arbiter.news.next = self.engines.news.val();
        self.arbiter.ready.next = self.mac.ue_tx.set_ready.val();
        self.engines.message_sent.next = self.arbiter.message_sent.val();
        self.engines.freed_sent.next = self.arbiter.freed_sent.val();
        self.encoder.message.next = self.engines.message.val();
        self.encoder.freed.next = self.engines.freed.val();
        self.encoder.of_freed.next = self.arbiter.freed_chosen.val();
        self.mac.ue_tx.set.next = self.encoder.body.val();
        self.mac.ue_tx.set_valid.next = self.arbiter.valid.val();

        self.decoder.body.next = self.mac.ue_rx.set.val();
        self.decoder.valid.next = self.mac.ue_rx.set_valid.val();
        self.engines.peer_message.next = self.decoder.message.val();
        self.engines.peer_freed.next = self.decoder.freed.val();

        self.down.d.next = self.mac.local_fault.val() || self.mac.remote_fault.val();
        self.uptime.d.next = self.uptime.q.val() + 1;
        if self.down.q.val() || !self.engines.terms.val().cbfc {
            self.uptime.d.next = 0.into();
            self.rebased.d.next = false;
        } else if self.uptime.q.val() == self.rebase_time.val() {
            self.rebased.d.next = true;
        }
        self.engines.peer.next.present = true;
        self.engines.peer.next.searching = false;
        self.engines.peer.next.rebased = self.rebased.q.val();
        self.engines.peer.next.down = self.down.q.val();
        self.engines.peer_terms.next = self.engines.terms.val();
    }
}
