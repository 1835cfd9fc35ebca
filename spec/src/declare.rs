//! Lists that both software and hardware expand.
//!
//! A `with_*!` macro hands its list to another macro. This crate turns the list into an enum, and
//! the hardware turns the same list into signals.

/// Declares an enum that knows all its variants.
macro_rules! listed_enum {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            /// Every variant, in the order of their codes.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The variant's number.
            pub const fn code(self) -> u8 {
                self as u8
            }

            /// The variant with this number.
            pub fn from_code(code: u8) -> Option<Self> {
                Self::ALL.get(usize::from(code)).copied()
            }
        }
    };
}
pub(crate) use listed_enum;
