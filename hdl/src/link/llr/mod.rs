//! Link-level retry, after the Ultra Ethernet specification: go-back-N on one cable.

mod conductor;
mod receiver;
mod sender;
mod store;
mod window;

pub use receiver::LlrReceiver;
pub use sender::LlrSender;
use ttpgen_spec::link::Plan;

use super::counts::LayerCounts;
use super::types::*;
use crate::bus::Value;
use crate::prelude::*;
use crate::stream::{Sink, Skid, Source};

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub enum TxState {
    Off,
    Init,
    Advance,
    Replay,
    Flush,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub enum RxState {
    Off,
    SendAcks,
    SendNack,
    NackSent,
}

/// The `llr_*` registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct LlrSettings {
    pub init_behavior: Bits<2>,
    pub flush_behavior: Bits<2>,
    pub reinit: Bit,
    pub first_seq: Sequence,
    pub seq_max: Sequence,
    pub data_max: Value,
    pub replay_timer_max: Value,
    pub replay_ct_max: Bits<8>,
    pub pcs_lost_timer_max: Value,
    pub data_age_timer_max: Value,
}

/// How LLR is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct LlrStatus {
    pub tx_state: TxState,
    pub rx_state: RxState,
    /// The transmitter is in advance or replay, and hides a cable that is out.
    pub up: Bit,
    /// The receiver awaits a replay.
    pub discarding: Bit,
    /// The frames that await an ACK.
    pub unconfirmed: Sequence,
    pub urgent: Bit,
    pub ack_due: Bit,
}

/// Both directions of LLR, and the choice of the next message to the peer.
///
/// Frames take a cycle each way. Reset switches it off.
#[derive(Module, Default)]
pub struct Llr<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, LlrSettings>,
    /// Take the peer's INIT.
    pub mode_local: Signal<In, Bit>,
    /// Send ours.
    pub mode_remote: Signal<In, Bit>,
    /// It is too early to say whether the peer wants LLR.
    pub searching: Signal<In, Bit>,
    pub down: Signal<In, Bit>,
    pub sink: Sink<Flit<W, K>>,
    pub source: Source<Flit<W, K>>,
    pub arrival: Signal<In, Arrival<W, K>>,
    pub passed: Signal<Out, Arrival<W, K>>,
    pub message: Signal<Out, Message>,
    pub message_sent: Signal<In, Bit>,
    pub peer_message: Signal<In, Message>,
    pub status: Signal<Out, LlrStatus>,
    pub tx_counts: Signal<Out, LayerCounts>,
    pub rx_counts: Signal<Out, LayerCounts>,
    /// Keeps the choice of a frame's fate out of the client's ready path.
    entry: Skid<Flit<W, K>>,
    sender: LlrSender<W, K>,
    receiver: LlrReceiver<W, K>,
    heard: Reg<Message>,
    init_first: Signal<Local, Bit>,
    sent_kind: Signal<Local, MessageKind>,
}

impl<const W: usize, const K: usize> Llr<W, K> {
    pub fn new(plan: &Plan) -> Self {
        Self {
            entry: Skid::new(&Widths::from([("charged", 0), ("vc", 0), ("seq", 0)])),
            sender: LlrSender::new(plan),
            receiver: LlrReceiver::new(),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for Llr<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, entry, sender, receiver, heard);
        self.heard.d.next = self.peer_message.val();
        Sink::<Flit<W, K>>::link(&mut self.sink, &mut self.entry.sink);
        Source::<Flit<W, K>>::join(&mut self.entry.source, &mut self.sender.sink);
        Source::<Flit<W, K>>::link(&mut self.source, &mut self.sender.source);
        self.sender.settings.next = self.settings.val();
        self.sender.enabled.next = self.mode_remote.val();
        self.sender.undecided.next = self.mode_local.val() && self.searching.val();
        self.sender.down.next = self.down.val();
        self.sender.message.next = self.heard.q.val();
        self.receiver.enabled.next = self.mode_local.val();
        self.receiver.arrival.next = self.arrival.val();
        self.receiver.message.next = self.heard.q.val();
        self.passed.next = self.receiver.passed.val();

        comment!("INIT_ECHO goes before INIT, and that before ACK and NACK.");
        self.init_first.next = self.sender.init.val().kind == MessageKind::Init
            && self.receiver.answer.val().kind != MessageKind::InitEcho;
        self.message.next = self.receiver.answer.val();
        if self.init_first.val() {
            self.message.next = self.sender.init.val();
        }
        self.sent_kind.next = MessageKind::Nothing;
        if self.message_sent.val() {
            self.sent_kind.next = self.message.val().kind;
        }
        self.sender.init_sent.next = self.message_sent.val() && self.init_first.val();
        self.receiver.answer_sent.next =
            self.sent_kind.val() != MessageKind::Nothing && !self.init_first.val();

        self.status.next.tx_state = self.sender.state.val();
        self.status.next.unconfirmed = self.sender.unconfirmed.val();
        self.status.next.rx_state = self.receiver.state.val();
        self.status.next.up = self.sender.state.val() == TxState::Advance
            || self.sender.state.val() == TxState::Replay;
        self.status.next.discarding = self.receiver.state.val() == RxState::SendNack
            || self.receiver.state.val() == RxState::NackSent;
        self.status.next.urgent = self.message.val().kind != MessageKind::Nothing
            && self.message.val().kind != MessageKind::Ack;
        self.status.next.ack_due = self.receiver.ack_due.val() && !self.init_first.val();

        self.tx_counts.next = self.sender.counts.val();
        self.tx_counts.next.llr_tx_ack_ctl_os = self.sent_kind.val() == MessageKind::Ack;
        self.tx_counts.next.llr_tx_nack_ctl_os = self.sent_kind.val() == MessageKind::Nack;
        self.tx_counts.next.llr_tx_init_ctl_os = self.sent_kind.val() == MessageKind::Init;
        self.tx_counts.next.llr_tx_init_echo_ctl_os = self.sent_kind.val() == MessageKind::InitEcho;
        self.rx_counts.next = self.receiver.counts.val();
        self.rx_counts.next.llr_rx_ack_ctl_os = self.heard.q.val().kind == MessageKind::Ack;
        self.rx_counts.next.llr_rx_nack_ctl_os = self.heard.q.val().kind == MessageKind::Nack;
        self.rx_counts.next.llr_rx_init_ctl_os = self.heard.q.val().kind == MessageKind::Init;
        self.rx_counts.next.llr_rx_init_echo_ctl_os =
            self.heard.q.val().kind == MessageKind::InitEcho;
    }
}
