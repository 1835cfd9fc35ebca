use ttpgen_spec::config::Config;
use ttpgen_spec::link::Plan;

use super::cbfc::{CbfcSettings, CbfcStatus};
use super::llr::{LlrSettings, LlrStatus};
use super::types::*;
use crate::bus::{Bus, Value, register_file};
use crate::prelude::*;

register_file! {
    /// The link layer's settings and status registers.
    LayerFile,
    writes [
        layer_enable, llr_behavior, llr_first_seq, llr_outstanding_seq_max, llr_outstanding_data_max,
        llr_replay_timer_max, llr_replay_ct_max, llr_pcs_lost_timer_max, llr_data_age_timer_max,
        llr_ctlos_target_spacing, cbfc_lossless, cbfc_limit, cbfc_cost, cbfc_cf_min_timer,
        cbfc_cf_max_timer, cbfc_cc_timer, cbfc_select
    ],
    reads [layer_status, cbfc_in_use, cbfc_held]
}

/// The link layer's page of settings, and the meaning of their bits.
///
/// `read_data` follows the address by a cycle. Reset restores the configuration's values.
#[derive(Module, Default)]
pub struct LayerPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub terms: Signal<Out, Terms>,
    pub llr: Signal<Out, LlrSettings>,
    pub cbfc: Signal<Out, CbfcSettings>,
    pub spacing: Signal<Out, Bits<15>>,
    pub peer: Signal<In, Peer>,
    pub peer_terms: Signal<In, Terms>,
    pub llr_status: Signal<In, LlrStatus>,
    pub cbfc_status: Signal<In, CbfcStatus>,
    pub allowed: Signal<In, ChannelSet>,
    /// Both ends want LLR.
    pub llr_agreed: Signal<Out, Bit>,
    /// Frames get through: LLR is running, or is not in use and the cable is in.
    pub link_up: Signal<Out, Bit>,
    file: LayerFile,
    status: Reg<Value>,
    in_use: Reg<Value>,
    held: Reg<Credits>,
    mismatch: Signal<Local, Bit>,
    tx_state: Signal<Local, Bits<3>>,
    rx_state: Signal<Local, Bits<2>>,
    has_llr: Const<Bit>,
    has_cbfc: Const<Bit>,
    channels: Const<ChannelSet>,
}

impl LayerPage {
    pub fn new(config: &Config, plan: &Plan) -> Self {
        Self {
            file: LayerFile::new(config),
            has_llr: Const::new(plan.llr),
            has_cbfc: Const::new(plan.cbfc),
            channels: Const::new((u32::MAX >> (32 - plan.vcs)).to_bits()),
            ..Self::default()
        }
    }
}

impl Logic for LayerPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, file, status, in_use, held);
        self.file.bus.next = self.bus.val();
        self.read_data.next = self.file.read_data.val();

        self.terms.next.llr = self.has_llr.val() && self.file.layer_enable.val().get_bit(0);
        self.terms.next.cbfc = self.has_cbfc.val() && self.file.layer_enable.val().get_bit(1);
        self.terms.next.lossless = self.file.cbfc_lossless.val() & self.channels.val();
        self.terms.next.limit = self.file.cbfc_limit.val().get_bits::<15>(0);
        self.terms.next.shared = self.file.cbfc_limit.val().get_bit(15);
        self.terms.next.overhead = self.file.cbfc_cost.val().get_bits::<8>(0);
        self.terms.next.credit_shift = self.file.cbfc_cost.val().get_bits::<4>(8);

        self.llr.next.init_behavior = self.file.llr_behavior.val().get_bits::<2>(0);
        self.llr.next.flush_behavior = self.file.llr_behavior.val().get_bits::<2>(2);
        self.llr.next.reinit = self.file.llr_behavior.val().get_bit(4);
        self.llr.next.first_seq = self.file.llr_first_seq.val().get_bits::<20>(0);
        self.llr.next.seq_max = self.file.llr_outstanding_seq_max.val().get_bits::<20>(0);
        self.llr.next.data_max = self.file.llr_outstanding_data_max.val();
        self.llr.next.replay_timer_max = self.file.llr_replay_timer_max.val();
        self.llr.next.replay_ct_max = self.file.llr_replay_ct_max.val().get_bits::<8>(0);
        self.llr.next.pcs_lost_timer_max = self.file.llr_pcs_lost_timer_max.val();
        self.llr.next.data_age_timer_max = self.file.llr_data_age_timer_max.val();
        self.spacing.next = self.file.llr_ctlos_target_spacing.val().get_bits::<15>(0);

        self.cbfc.next.cf_min_timer = self.file.cbfc_cf_min_timer.val();
        self.cbfc.next.cf_max_timer = self.file.cbfc_cf_max_timer.val();
        self.cbfc.next.cc_timer = self.file.cbfc_cc_timer.val();
        self.cbfc.next.selected = self.file.cbfc_select.val().get_bits::<5>(0);

        self.llr_agreed.next =
            self.terms.val().llr && self.peer.val().present && self.peer_terms.val().llr;
        self.link_up.next = self.llr_status.val().up
            || (!self.llr_agreed.val() && !self.peer.val().down && !self.peer.val().searching);
        if self.peer.val().present {
            self.mismatch.next = self.terms.val().llr != self.peer_terms.val().llr
                || self.terms.val().cbfc != self.peer_terms.val().cbfc
                || (self.terms.val().cbfc
                    && (self.cbfc_status.val().unlike || !self.cbfc_status.val().agreed));
        } else {
            self.mismatch.next =
                !self.peer.val().searching && (self.terms.val().llr || self.terms.val().cbfc);
        }
        self.tx_state.next = self.llr_status.val().tx_state.into();
        self.rx_state.next = self.llr_status.val().rx_state.into();
        self.status.d.next = ((bit_cast::<32, 3>(self.tx_state.val()) << 8)
            | (bit_cast::<32, 2>(self.rx_state.val()) << 12))
            .replace_bit(0, self.peer.val().present)
            .replace_bit(1, self.llr_agreed.val())
            .replace_bit(2, self.cbfc_status.val().agreed)
            .replace_bit(3, self.mismatch.val())
            .replace_bit(4, self.link_up.val())
            .replace_bit(5, self.cbfc_status.val().in_step);
        self.in_use.d.next = bit_cast::<32, 15>(self.cbfc_status.val().in_use).replace_bit(
            31,
            self.allowed.val().get_bit(self.cbfc.val().selected.index()),
        );
        self.held.d.next = self.cbfc_status.val().held;
        self.file.layer_status.next = self.status.q.val();
        self.file.cbfc_in_use.next = self.in_use.q.val();
        self.file.cbfc_held.next = bit_cast::<32, 15>(self.held.q.val());
    }
}
