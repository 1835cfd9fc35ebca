use ttpgen_spec::link::{CC_UPDATE_BYTES, CC_UPDATE_SIGNATURE, CC_UPDATE_VCS, Plan};

use super::reporter::Reporter;
use super::scale::Scale;
use super::{CbfcSettings, FIRST_COUNT_BIT, GROUP_BIT, SIGNATURE_BIT};
use crate::build::{constant, several};
use crate::link::counts::LayerCounts;
use crate::link::types::*;
use crate::prelude::*;
use crate::stream::{ByteSwap, Image, ImageCatcher};

/// Above 128 bits, a CC_Update can end before the frame ahead of it has been charged. It waits this
/// many cycles, which is still before the frame behind it is.
const WIDE_UPDATE_DELAY: usize = 2;

/// What may be a CC_Update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Update {
    /// It is one, and is to be obeyed.
    valid: Bit,
    image: Image,
}

/// CBFC's receiving side.
///
/// It keeps the credits consumed and the credits that its client holds; the difference is what has
/// been freed. Taking over the count in a CC_Update therefore returns leaked credits, and also
/// brings an end that was reset back in step. It reports nothing until it has had one. Frames pass
/// combinationally.
#[derive(Module, Default)]
pub struct CbfcReceiver<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub settings: Signal<In, CbfcSettings>,
    pub terms: Signal<In, Terms>,
    pub lossless: Signal<In, ChannelSet>,
    /// The VCs for which the peer keeps counts, if we want them lossless too.
    pub peer_lossless: Signal<In, ChannelSet>,
    /// LLR awaits a replay.
    pub discarding: Signal<In, Bit>,
    pub arrival: Signal<In, Arrival<W, K>>,
    pub passed: Signal<Out, Arrival<W, K>>,
    pub cost: Signal<Out, Cost>,
    pub charge: Signal<In, Charge>,
    pub returned: Vec<Signal<In, Credits>>,
    pub report: Signal<Out, Freed>,
    pub report_due: Signal<Out, Bit>,
    pub report_sent: Signal<In, Bit>,
    pub rebased: Signal<Out, Bit>,
    pub selected_held: Signal<Out, Credits>,
    pub counts: Signal<Out, LayerCounts>,
    catcher: ImageCatcher<W, K>,
    scale: Scale<K>,
    reporter: Reporter,
    consumed: Vec<Reg<Consumed>>,
    held: Vec<Reg<Credits>>,
    has_signature: Reg<Bit>,
    /// A CC_Update has just ended, and is to be obeyed.
    updating: Reg<Bit>,
    /// It waits here. Only the flags are reset.
    delayed_valid: Vec<Reg<Bit>>,
    delayed_image: Vec<Reg<Image>>,
    update: Signal<Local, Update>,
    big_endian: ByteSwap<W, K>,
    is_signed: Signal<Local, Bit>,
    /// The signature is in the first beat, which may also be the last.
    wide: Const<Bit>,
    updated: Reg<ChannelSet>,
    all_zero: Reg<Bit>,
    leaked: Reg<Bit>,
    exceeded: Reg<Bit>,
    is_update: Signal<Local, Bit>,
    too_early: Signal<Local, Bit>,
    told: Signal<Local, Consumed>,
    missing: Signal<Local, Consumed>,
    cost_in: Signal<Local, Credits>,
    changes: Signal<Local, ChannelSet>,
    touched: Signal<Local, ChannelSet>,
    zero: Signal<Local, Bit>,
    last_beat: Const<Bits<8>>,
    nothing: Const<LayerCounts>,
}

impl<const W: usize, const K: usize> CbfcReceiver<W, K> {
    pub fn new(plan: &Plan) -> Self {
        let delay = if W > 128 { WIDE_UPDATE_DELAY } else { 0 };
        Self {
            wide: Const::new(W > 128),
            delayed_valid: several(delay, |_| Reg::default()),
            delayed_image: several(delay, |_| Reg::no_reset()),
            returned: several(plan.vcs, |_| Signal::default()),
            catcher: ImageCatcher::new(),
            scale: Scale::new(plan.max_frame),
            reporter: Reporter::new(plan),
            consumed: several(plan.vcs, |_| Reg::default()),
            held: several(plan.vcs, |_| Reg::default()),
            updated: Reg::default().narrow(plan.vcs),
            last_beat: constant((CC_UPDATE_BYTES - 1) / K),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for CbfcReceiver<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            has_signature,
            updating,
            updated,
            all_zero,
            leaked,
            exceeded
        );
        clock!(self, clock, catcher, scale, reporter);
        self.scale.terms.next = self.terms.val();
        self.scale.moves.next = self.arrival.val().valid;
        self.scale.keep.next = self.arrival.val().keep;
        self.scale.last.next = self.arrival.val().last;
        self.cost.next = self.scale.cost.val();

        self.catcher.valid.next = self.arrival.val().valid;
        self.catcher.data.next = self.arrival.val().data;
        self.catcher.last.next = self.arrival.val().last;
        self.big_endian.word.next = self.arrival.val().data;
        self.is_signed.next = self.has_signature.q.val();
        if !self.wide.val() {
            self.has_signature.d.next =
                self.catcher.image.val().get_bits::<56>(SIGNATURE_BIT) == CC_UPDATE_SIGNATURE;
        } else if !self.catcher.beat.val().any() {
            self.is_signed.next = (bit_cast::<512, W>(self.big_endian.swapped.val())
                << (512 - W) as u64)
                .get_bits::<56>(SIGNATURE_BIT)
                == CC_UPDATE_SIGNATURE;
            self.has_signature.d.next = self.is_signed.val();
        }
        self.is_update.next = self.arrival.val().valid
            && self.arrival.val().last
            && !self.arrival.val().bad
            && self.is_signed.val()
            && (self.catcher.beat.val() > self.last_beat.val()
                || (self.catcher.beat.val() == self.last_beat.val()
                    && (!self.wide.val()
                        || self
                            .arrival
                            .val()
                            .keep
                            .get_bit((CC_UPDATE_BYTES - 1) & (K - 1)))));
        self.passed.next = self.arrival.val();
        self.passed.next.hidden = self.arrival.val().hidden || self.is_update.val();
        comment!(
            "It counts frames that a replay has yet to bring, unless it is that replay's start."
        );
        self.too_early.next =
            self.discarding.val() && (self.arrival.val().hidden || !self.arrival.val().eligible);
        self.updating.d.next = self.is_update.val()
            && !self.too_early.val()
            && !self.arrival.val().hidden
            && !self.arrival.val().poisoned;

        self.update.next.valid = self.updating.q.val();
        self.update.next.image = self.catcher.image.val();
        for stage in 0..self.delayed_valid.len() {
            clock!(self, clock, delayed_valid[stage], delayed_image[stage]);
            self.delayed_valid[stage].d.next = self.update.val().valid;
            self.delayed_image[stage].d.next = self.update.val().image;
            self.update.next.valid = self.delayed_valid[stage].q.val();
            self.update.next.image = self.delayed_image[stage].q.val();
        }

        self.leaked.d.next = false;
        self.exceeded.d.next = false;
        self.changes.next = 0.into();
        self.touched.next = 0.into();
        self.zero.next = true;
        self.selected_held.next = 0.into();
        for vc in 0..self.consumed.len() {
            dff_setup!(self, clock, consumed[vc], held[vc]);
            self.cost_in.next = 0.into();
            if self.charge.val().valid && self.charge.val().vc.index() == vc {
                self.cost_in.next = bit_cast::<15, 10>(self.charge.val().cost);
            }
            self.consumed[vc].d.next =
                self.consumed[vc].q.val() + bit_cast::<20, 15>(self.cost_in.val());
            self.held[vc].d.next =
                self.held[vc].q.val() + self.cost_in.val() - self.returned[vc].val();

            self.told.next = self
                .update
                .val()
                .image
                .get_bits::<20>(FIRST_COUNT_BIT - 20 * (vc & (CC_UPDATE_VCS - 1)));
            self.missing.next = self.told.val() - self.consumed[vc].q.val();
            if self.update.val().valid
                && self.update.val().image.get_bits::<8>(GROUP_BIT).index() == 1 + (vc >> 4)
            {
                self.consumed[vc].d.next = self.told.val();
                self.touched.next = self.touched.val().replace_bit(vc, true);
                if self.updated.q.val().get_bit(vc) && self.lossless.val().get_bit(vc) {
                    if self.missing.val().get_bit(19) {
                        self.exceeded.d.next = true;
                    } else if self.missing.val().any() {
                        self.leaked.d.next = true;
                    }
                }
            }
            self.changes.next = self
                .changes
                .val()
                .replace_bit(vc, self.returned[vc].val().any());
            self.zero.next = self.zero.val()
                && self.updated.q.val().get_bit(vc)
                && !(self.peer_lossless.val().get_bit(vc) && self.consumed[vc].q.val().any());
            self.reporter.freed[vc].next =
                self.consumed[vc].q.val().get_bits::<15>(0) - self.held[vc].q.val();
            if self.settings.val().selected.index() == vc {
                self.selected_held.next = self.held[vc].q.val();
            }
        }
        self.updated.d.next = self.updated.q.val() | self.touched.val();
        self.all_zero.d.next = self.zero.val();
        self.rebased.next = self.all_zero.q.val();

        self.reporter.settings.next = self.settings.val();
        self.reporter.reportable.next = self.lossless.val() & self.updated.q.val();
        self.reporter.changes.next = self.changes.val() | self.touched.val();
        self.reporter.sent.next = self.report_sent.val();
        self.report.next = self.reporter.report.val();
        self.report_due.next = self.reporter.due.val();

        self.counts.next = self.nothing.val();
        self.counts.next.cbfc_tx_cf_update = self.report_sent.val() && self.report.val().valid;
        self.counts.next.cbfc_rx_cc_update = self.updating.q.val();
        self.counts.next.cbfc_rx_cc_dropped = self.is_update.val() && self.too_early.val();
        self.counts.next.cbfc_leaks = self.leaked.q.val();
        self.counts.next.cbfc_excess = self.exceeded.q.val();
    }
}
