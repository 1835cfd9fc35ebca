use ttpgen_spec::link::Plan;

use crate::build::several;
use crate::link::types::*;
use crate::prelude::*;

/// The sender's account: credits consumed, credits reported free, and which VCs have enough.
///
/// Both counts are running totals, so a lost or repeated report does no harm. `enough` follows a
/// charge by three cycles. It is all zeros while `open` is low, and after reset.
#[derive(Module, Default)]
pub struct Ledger {
    pub clock: Signal<In, Domain>,
    pub open: Signal<In, Bit>,
    pub lossless: Signal<In, ChannelSet>,
    pub shared: Signal<In, Bit>,
    /// A VC has enough while no more than this is in use.
    pub ceiling: Signal<In, Credits>,
    pub charge: Signal<In, Charge>,
    pub report: Signal<In, Freed>,
    pub consumed: Vec<Signal<Out, Consumed>>,
    pub enough: Signal<Out, ChannelSet>,
    pub selected: Signal<In, Channel>,
    pub selected_in_use: Signal<Out, Credits>,
    spent: Vec<Reg<Consumed>>,
    freed: Vec<Reg<Credits>>,
    in_use: Vec<Reg<Credits>>,
    /// The VCs that have had a report. Only then is it known what the peer still holds.
    reported: Reg<ChannelSet>,
    /// `reported`, once the sums have caught up.
    settling: Reg<ChannelSet>,
    settled: Reg<ChannelSet>,
    /// A report is entered one VC at a time, from its `first` fields.
    entering: Reg<Freed>,
    second_due: Reg<Bit>,
    returned: Reg<Credits>,
    port_in_use: Reg<Credits>,
    affordable: Reg<ChannelSet>,
    previous: Signal<Local, Credits>,
    cost: Signal<Local, Credits>,
    flags: Signal<Local, ChannelSet>,
}

impl Ledger {
    pub fn new(plan: &Plan) -> Self {
        let set = || Reg::default().narrow(plan.vcs);
        Self {
            consumed: several(plan.vcs, |_| Signal::default()),
            spent: several(plan.vcs, |_| Reg::default()),
            freed: several(plan.vcs, |_| Reg::default()),
            in_use: several(plan.vcs, |_| Reg::default()),
            reported: set(),
            settling: set(),
            settled: set(),
            affordable: set(),
            ..Self::default()
        }
    }
}

impl Logic for Ledger {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, reported, settling, settled, entering, second_due
        );
        dff_setup!(self, clock, returned, port_in_use, affordable);
        self.second_due.d.next = self.report.val().valid;
        self.entering.d.next = self.report.val();
        if self.second_due.q.val() {
            self.entering.d.next.valid = true;
            self.entering.d.next.first_vc = self.entering.q.val().second_vc;
            self.entering.d.next.first = self.entering.q.val().second;
        }
        self.cost.next = 0.into();
        if self.charge.val().valid {
            self.cost.next = bit_cast::<15, 10>(self.charge.val().cost);
        }

        self.previous.next = self.entering.q.val().first;
        self.flags.next = 0.into();
        self.selected_in_use.next = 0.into();
        for vc in 0..self.spent.len() {
            dff_setup!(self, clock, spent[vc], freed[vc], in_use[vc]);
            self.consumed[vc].next = self.spent[vc].q.val();
            if self.charge.val().vc.index() == vc {
                self.spent[vc].d.next =
                    self.spent[vc].q.val() + bit_cast::<20, 15>(self.cost.val());
            }
            if self.entering.q.val().valid
                && self.entering.q.val().first_vc.index() == vc
                && self.lossless.val().get_bit(vc)
            {
                self.previous.next = self.freed[vc].q.val();
                self.freed[vc].d.next = self.entering.q.val().first;
                self.reported.d.next = self.reported.q.val().replace_bit(vc, true);
            }
            self.in_use[vc].d.next =
                self.spent[vc].q.val().get_bits::<15>(0) - self.freed[vc].q.val();
            if self.shared.val() {
                self.flags.next = self.flags.val().replace_bit(
                    vc,
                    self.settled.q.val() == self.lossless.val()
                        && self.port_in_use.q.val() <= self.ceiling.val(),
                );
            } else {
                self.flags.next = self.flags.val().replace_bit(
                    vc,
                    self.settled.q.val().get_bit(vc)
                        && self.in_use[vc].q.val() <= self.ceiling.val(),
                );
            }
            if self.selected.val().index() == vc {
                self.selected_in_use.next = self.in_use[vc].q.val();
            }
            if !self.open.val() {
                self.spent[vc].d.next = 0.into();
                self.freed[vc].d.next = 0.into();
            }
        }
        self.returned.d.next = self.entering.q.val().first - self.previous.val();
        self.port_in_use.d.next =
            self.port_in_use.q.val() + self.cost.val() - self.returned.q.val();
        self.settling.d.next = self.reported.q.val();
        self.settled.d.next = self.settling.q.val();
        self.affordable.d.next = self.flags.val();
        if !self.open.val() {
            self.reported.d.next = 0.into();
            self.returned.d.next = 0.into();
            self.port_in_use.d.next = 0.into();
        }
        self.enough.next = self.affordable.q.val();
    }
}
