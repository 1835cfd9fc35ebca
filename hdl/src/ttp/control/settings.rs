use ttpgen_spec::config::Config;
use ttpgen_spec::registers::{self, IDENTITY};

use super::axil::{Bus, RegisterAddress, Value};
use crate::prelude::*;
use crate::ttp::magnitude::Magnitude;
use crate::ttp::sizes::constant;
use crate::ttp::types::*;

macro_rules! settings_page {
    ($($name:ident),+) => { pastey::paste! {
        /// The identity and settings registers.
        ///
        /// `read_data` follows the address by a cycle. Reset restores the configuration's values.
        #[derive(Module, Default)]
        pub struct SettingsPage {
            pub clock: Signal<In, Domain>,
            pub bus: Signal<In, Bus>,
            pub status: Signal<In, Bits<3>>,
            pub read_data: Signal<Out, Value>,
            pub settings: Signal<Out, Settings>,
            $($name: Reg<Value>,)+
            first_magnitude: Magnitude,
            first_level: Reg<Level>,
            fetched: Reg<Value>,
            identity_address: Vec<Const<RegisterAddress>>,
            identity: Vec<Const<Value>>,
            $([<$name _address>]: Const<RegisterAddress>,)+
            status_address: Const<RegisterAddress>,
        }

        impl SettingsPage {
            pub fn new(config: &Config) -> Self {
                let address = |register: &registers::Register| constant(register.address.into());
                let value = |register: &registers::Register| (register.reset)(config).to_bits();
                Self {
                    $($name: Reg::reset_to(value(&registers::[<$name:upper>]))
                        .narrow(registers::[<$name:upper>].bits),)+
                    $([<$name _address>]: address(&registers::[<$name:upper>]),)+
                    status_address: address(&registers::STATUS),
                    identity_address: IDENTITY.iter().map(address).collect(),
                    identity: IDENTITY.iter().map(value).map(Const::new).collect(),
                    ..Self::default()
                }
            }
        }

        impl Logic for SettingsPage {
            #[hdl_gen]
            fn update(&mut self) {
                dff_setup!(self, clock, $($name),+);
                clock!(self, clock, first_level, fetched);
                self.read_data.next = self.fetched.q.val();
                self.fetched.d.next = 0.into();
                for index in 0..self.identity.len() {
                    if self.bus.val().address == self.identity_address[index].val() {
                        self.fetched.d.next = self.identity[index].val();
                    }
                }
                if self.bus.val().address == self.status_address.val() {
                    self.fetched.d.next = bit_cast::<32, 3>(self.status.val());
                }
                $(if self.bus.val().address == self.[<$name _address>].val() {
                    self.fetched.d.next = self.$name.q.val();
                    if self.bus.val().write {
                        self.$name.d.next = self.bus.val().data;
                    }
                })+

                self.first_magnitude.ticks.next = self.first_timeout.q.val().get_bits::<20>(0);
                self.first_level.d.next = self.first_magnitude.level.val() + 1;
                self.settings.next.tick_cycles = self.tick_cycles.q.val().get_bits::<16>(0);
                self.settings.next.max_frame_age = self.max_frame_age.q.val().get_bits::<20>(0);
                self.settings.next.give_up = self.give_up.q.val().get_bits::<27>(0);
                self.settings.next.idle_close = self.idle_close.q.val().get_bits::<27>(0);
                self.settings.next.min_timeout = self.min_timeout.q.val().get_bits::<20>(0);
                self.settings.next.first_level = self.first_level.q.val();
                self.settings.next.max_timeout = self.max_timeout.q.val().get_bits::<20>(0);
                self.settings.next.start_id = self.start_id.q.val();
                self.settings.next.plain_first_id = self.plain_first_id.q.val();
                self.settings.next.extensions = self.extensions.q.val().get_bit(0);
            }
        }
    } };
}

settings_page!(
    tick_cycles,
    max_frame_age,
    give_up,
    idle_close,
    min_timeout,
    first_timeout,
    max_timeout,
    start_id,
    plain_first_id,
    extensions
);
