//! The only blocks that know where a field is in the header.

use crate::prelude::*;

/// The first 64 bytes of a frame, the first byte highest.
pub type Image = Bits<512>;

macro_rules! header {
    ($($(#[$doc:meta])* $name:ident: $offset:tt, $bytes:tt;)+) => {
        /// The fields of a header.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
        pub struct Fields {
            $($(#[$doc])* pub $name: Bits<{ 8 * $bytes }>,)+
        }

        /// Names the fields in the first 64 bytes of a frame. Wires only.
        #[derive(Module, Default)]
        pub struct HeaderReader {
            pub image: Signal<In, Image>,
            pub fields: Signal<Out, Fields>,
        }

        impl Logic for HeaderReader {
            #[hdl_gen]
            fn update(&mut self) {
                $(self.fields.next.$name =
                    self.image.val().get_bits::<{ 8 * $bytes }>(8 * (64 - $offset - $bytes));)+
            }
        }

        /// Lays fields out as the first 64 bytes of a frame, with zeros between. Wires only.
        #[derive(Module, Default)]
        pub struct HeaderWriter {
            pub fields: Signal<In, Fields>,
            pub image: Signal<Out, Image>,
        }

        impl Logic for HeaderWriter {
            #[hdl_gen]
            fn update(&mut self) {
                self.image.next = $((bit_cast::<512, { 8 * $bytes }>(self.fields.val().$name)
                    << (8 * (64 - $offset - $bytes))))|+;
            }
        }
    };
}
ttpgen_spec::with_header_fields!(header);
