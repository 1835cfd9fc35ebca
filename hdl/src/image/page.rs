use ttpgen_spec::config::Config;
use ttpgen_spec::registers::*;

use super::Fit;
use super::tester::{Run, TesterStatus};
use super::types::*;
use crate::build::constant;
use crate::bus::{Bus, CountersPage, RegisterAddress, Value, register_file};
use crate::prelude::*;

const NODE_BITS: usize = 24;

register_file! {
    /// The image's settings and status registers.
    ImageFile,
    writes [loopback, tester_mode, tester_peer, tester_min_size, tester_max_size, tester_count],
    reads [image_magic, image_node, image_prefix, image_status, phy_status, tester_bytes]
}

/// The image's registers and counters, and the meaning of their bits.
///
/// `read_data` follows the address by a cycle, unless `busy`. Reset restores the values that the
/// image was built with.
#[derive(Module, Default)]
pub struct ImagePage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub read_data: Signal<Out, Value>,
    pub busy: Signal<Out, Bit>,
    pub loopback: Signal<Out, Bit>,
    pub looped: Signal<In, Bit>,
    pub tester_on: Signal<Out, Bit>,
    pub run: Signal<Out, Run>,
    pub tester: Signal<In, TesterStatus>,
    pub tester_counts: Signal<In, ImageCounts>,
    pub link: Signal<In, Bit>,
    pub phy_status: Signal<In, Bits<16>>,
    pub phy_error: Signal<In, Bit>,
    pub console_error: Signal<In, Bit>,
    /// A reset would cut no answer short.
    pub console_quiet: Signal<In, Bit>,
    pub reset_request: Signal<Out, Bits<3>>,
    file: ImageFile,
    counters: CountersPage<IMAGE_COUNTER_COUNT>,
    had_link: Reg<Bit>,
    steps: ImageTally,
    resets_asked: Reg<Bits<3>>,
    resets_due: Reg<Bits<3>>,
    magic: Const<Value>,
    node: Const<Value>,
    prefix: Const<Value>,
    reset_address: Const<RegisterAddress>,
}

impl ImagePage {
    pub fn new(config: &Config, fit: &Fit) -> Self {
        let node = fit.local_mac as u32 % (1 << NODE_BITS);
        let starting =
            |register: Register, value: u32| Reg::reset_to(value.to_bits()).narrow(register.bits);
        Self {
            file: ImageFile {
                stored_loopback: starting(LOOPBACK, (fit.peer == Some(node)).into()),
                stored_tester_mode: starting(TESTER_MODE, fit.peer.map_or(0, |_| 0b11)),
                stored_tester_peer: starting(TESTER_PEER, fit.peer.unwrap_or(0)),
                ..ImageFile::new(config)
            },
            counters: CountersPage::new(IMAGE_COUNTERS_PAGE),
            steps: ImageTally::new(1),
            magic: Const::new((IMAGE_MAGIC.reset)(config).to_bits()),
            node: Const::new(node.to_bits()),
            prefix: Const::new((fit.local_mac >> NODE_BITS).to_bits()),
            reset_address: constant(RESET_REQUEST.address.into()),
            ..Self::default()
        }
    }
}

impl Logic for ImagePage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, file, counters, steps);
        dff_setup!(self, clock, had_link, resets_asked, resets_due);
        self.file.bus.next = self.bus.val();
        self.counters.bus.next = self.bus.val();
        self.read_data.next = self.file.read_data.val() | self.counters.read_data.val();
        self.busy.next = self.counters.busy.val();

        self.loopback.next = self.file.loopback.val().get_bit(0);
        self.tester_on.next = self.file.tester_mode.val().get_bit(0);
        self.run.next.wanted = self.file.tester_mode.val().get_bit(1);
        self.run.next.peer = self.file.tester_peer.val().get_bits::<24>(0);
        self.run.next.min_size = self.file.tester_min_size.val().get_bits::<16>(0);
        self.run.next.max_size = self.file.tester_max_size.val().get_bits::<16>(0);
        self.run.next.count = self.file.tester_count.val();

        self.file.image_magic.next = self.magic.val();
        self.file.image_node.next = self.node.val();
        self.file.image_prefix.next = self.prefix.val();
        self.file.image_status.next = bits::<32>(0)
            .replace_bit(0, self.link.val())
            .replace_bit(1, self.looped.val())
            .replace_bit(2, self.tester.val().active)
            .replace_bit(3, self.tester.val().running)
            .replace_bit(4, self.tester.val().failed);
        self.file.phy_status.next = bit_cast::<32, 16>(self.phy_status.val());
        self.file.tester_bytes.next = self.tester.val().bytes;

        self.had_link.d.next = self.link.val();
        self.steps.from[0].next = self.tester_counts.val();
        self.steps.from[0].next.phy_errors = self.phy_error.val();
        self.steps.from[0].next.phy_link_losses = self.had_link.q.val() && !self.link.val();
        self.steps.from[0].next.console_errors = self.console_error.val();
        self.counters.steps.next = self.steps.steps.val();

        self.reset_request.next = self.resets_due.q.val();
        self.resets_due.d.next = 0.into();
        if self.console_quiet.val() {
            self.resets_due.d.next = self.resets_asked.q.val();
            self.resets_asked.d.next = 0.into();
        } else if self.bus.val().write && self.bus.val().address == self.reset_address.val() {
            self.resets_asked.d.next =
                self.resets_asked.q.val() | self.bus.val().data.get_bits::<3>(0);
        }
    }
}
