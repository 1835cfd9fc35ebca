/// Declares a block of registers from the register map, by their names.
///
/// It has an output for each that software writes, and an input for each that it only reads.
macro_rules! register_file {
    ($(#[$about:meta])* $block:ident, writes [$($setting:ident),*], reads [$($status:ident),*]) => { pastey::paste! {
        $(#[$about])*
        ///
        /// `read_data` follows the address by a cycle. Reset restores the configuration's values.
        #[derive(Module, Default)]
        pub struct $block {
            pub clock: Signal<In, Domain>,
            pub bus: Signal<In, $crate::bus::Bus>,
            pub read_data: Signal<Out, $crate::bus::Value>,
            $(pub $setting: Signal<Out, $crate::bus::Value>,)*
            $(pub $status: Signal<In, $crate::bus::Value>,)*
            $([<stored_ $setting>]: Reg<$crate::bus::Value>,)*
            fetched: Reg<$crate::bus::Value>,
            /// Joined by ORs, which make a tree where choices would make a chain.
            addressed: Signal<Local, $crate::bus::Value>,
            $([<$setting _address>]: Const<$crate::bus::RegisterAddress>,)*
            $([<$status _address>]: Const<$crate::bus::RegisterAddress>,)*
        }

        impl $block {
            #[allow(unused_variables, reason = "a file may have no setting")]
            pub fn new(config: &ttpgen_spec::config::Config) -> Self {
                use ttpgen_spec::registers::*;
                Self {
                    $([<stored_ $setting>]: Reg::reset_to(([<$setting:upper>].reset)(config).to_bits())
                        .narrow([<$setting:upper>].bits),)*
                    $([<$setting _address>]: Const::new([<$setting:upper>].address.to_bits()),)*
                    $([<$status _address>]: Const::new([<$status:upper>].address.to_bits()),)*
                    ..Self::default()
                }
            }
        }

        impl Logic for $block {
            #[hdl_gen]
            fn update(&mut self) {
                dff_setup!(self, clock, fetched $(, [<stored_ $setting>])*);
                self.read_data.next = self.fetched.q.val();
                self.addressed.next = 0.into();
                $(if self.bus.val().address == self.[<$status _address>].val() {
                    self.addressed.next = self.addressed.val() | self.$status.val();
                })*
                $(self.$setting.next = self.[<stored_ $setting>].q.val();
                if self.bus.val().address == self.[<$setting _address>].val() {
                    self.addressed.next = self.addressed.val() | self.[<stored_ $setting>].q.val();
                    if self.bus.val().write {
                        self.[<stored_ $setting>].d.next = self.bus.val().data;
                    }
                })*
                self.fetched.d.next = self.addressed.val();
            }
        }
    } };
}
pub(crate) use register_file;
