use ttpgen_spec::config::Config;
use ttpgen_spec::registers::IDENTITY;

use crate::bus::{Bus, RegisterAddress, Value, register_file};
use crate::prelude::*;
use crate::ttp::magnitude::Magnitude;
use crate::ttp::types::*;

register_file! {
    /// The transport's settings registers.
    SettingsFile,
    writes [
        tick_cycles, max_frame_age, give_up, idle_close, min_timeout, first_timeout, max_timeout,
        start_id, plain_first_id, extensions, ack_delay
    ],
    reads [status]
}

/// The identity and settings pages.
///
/// `read_data` follows the address by a cycle. Reset restores the configuration's values.
#[derive(Module, Default)]
pub struct SettingsPage {
    pub clock: Signal<In, Domain>,
    pub bus: Signal<In, Bus>,
    pub status: Signal<In, Bits<3>>,
    pub read_data: Signal<Out, Value>,
    pub settings: Signal<Out, Settings>,
    file: SettingsFile,
    first_magnitude: Magnitude,
    first_level: Reg<Level>,
    fetched_identity: Reg<Value>,
    identity_address: Vec<Const<RegisterAddress>>,
    identity: Vec<Const<Value>>,
}

impl SettingsPage {
    pub fn new(config: &Config) -> Self {
        let (identity_address, identity) = (IDENTITY.iter())
            .map(|register| {
                (
                    register.address.to_bits(),
                    (register.reset)(config).to_bits(),
                )
            })
            .map(|(address, value)| (Const::new(address), Const::new(value)))
            .unzip();
        Self {
            file: SettingsFile::new(config),
            identity_address,
            identity,
            ..Self::default()
        }
    }
}

impl Logic for SettingsPage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, file, first_level, fetched_identity);
        self.file.bus.next = self.bus.val();
        self.file.status.next = bit_cast::<32, 3>(self.status.val());
        self.read_data.next = self.file.read_data.val() | self.fetched_identity.q.val();
        self.fetched_identity.d.next = 0.into();
        for index in 0..self.identity.len() {
            if self.bus.val().address == self.identity_address[index].val() {
                self.fetched_identity.d.next = self.identity[index].val();
            }
        }

        self.first_magnitude.ticks.next = self.file.first_timeout.val().get_bits::<20>(0);
        self.first_level.d.next = self.first_magnitude.level.val() + 1;
        self.settings.next.tick_cycles = self.file.tick_cycles.val().get_bits::<16>(0);
        self.settings.next.max_frame_age = self.file.max_frame_age.val().get_bits::<20>(0);
        self.settings.next.give_up = self.file.give_up.val().get_bits::<27>(0);
        self.settings.next.idle_close = self.file.idle_close.val().get_bits::<27>(0);
        self.settings.next.min_timeout = self.file.min_timeout.val().get_bits::<20>(0);
        self.settings.next.first_level = self.first_level.q.val();
        self.settings.next.max_timeout = self.file.max_timeout.val().get_bits::<20>(0);
        self.settings.next.start_id = self.file.start_id.val();
        self.settings.next.plain_first_id = self.file.plain_first_id.val();
        self.settings.next.extensions = self.file.extensions.val().get_bit(0);
        self.settings.next.ack_delay = self.file.ack_delay.val().get_bits::<7>(0);
    }
}
