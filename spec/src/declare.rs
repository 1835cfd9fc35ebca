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

/// A bit of a header's byte that has a name of its own.
#[derive(Clone, Copy, Debug)]
pub struct Flag {
    /// The name of its constant.
    pub name: &'static str,
    /// The bit itself.
    pub mask: u64,
    /// What it means, in lines.
    pub doc: &'static [&'static str],
}

/// Declares a constant for each bit of a byte, and their list. `$mask` turns a constant into its bit.
macro_rules! flags {
    ($(#[$about:meta])* $list:ident: $type:ty, |$constant:ident| $mask:expr;
        $($(#[doc = $doc:literal])+ $name:ident = $value:literal;)+) => {
        $($(#[doc = $doc])+ pub const $name: $type = $value;)+

        $(#[$about])*
        pub const $list: &[$crate::header::Flag] = &[$({
            let $constant = $name;
            $crate::header::Flag { name: stringify!($name), mask: $mask, doc: &[$($doc),+] }
        }),+];
    };
}
pub(crate) use flags;
