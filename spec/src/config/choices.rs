//! The keys whose value is one of a few words.

use super::kind::{Field, Value};

macro_rules! choice {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            pub(super) const WORDS: &[&str] = &[$($word),+];

            /// How a configuration spells it.
            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl Field for $name {
            fn to_value(&self) -> Value {
                Value::Text(self.word().to_owned())
            }

            fn from_value(value: Value) -> Self {
                match String::from_value(value).as_str() {
                    $($word => Self::$variant,)+
                    other => unreachable!("{other} is no {}", stringify!($name)),
                }
            }
        }
    };
}

choice! {
    /// The top module to generate.
    Top {
        /// The transport, over a link layer if one is switched on.
        Core = "core",
        /// The link layer alone, for any Ethernet frames.
        Link = "link",
        /// A 10G MAC on XGMII.
        Mac = "mac",
        /// A 64b/66b PCS.
        Pcs = "pcs",
        /// Those two together.
        MacPcs = "mac_pcs",
        /// A lossless switch for a fabric of cores.
        Switch = "switch",
    }
}

choice! {
    /// How the link layer reaches the wire.
    Carrier {
        /// A tag inside each frame, through any MAC.
        Framed = "framed",
        /// Ultra Ethernet's preamble and ordered sets, on XGMII.
        Ue = "ue",
    }
}

choice! {
    /// How the virtual channels share the wire.
    Policy {
        /// In proportion to their weights.
        Weighted = "weighted",
        /// A lower number always goes first.
        Priority = "priority",
    }
}

choice! {
    /// What bounds a link's payloads in flight.
    Window {
        /// The replay buffer.
        Fixed = "fixed",
        /// Congestion control.
        Adaptive = "adaptive",
    }
}

choice! {
    /// What carries the transport's header.
    Encapsulation {
        /// TTPoE's own EtherType.
        Ethernet = "ethernet",
        /// IPv4 and UDP.
        Udp = "udp",
    }
}

choice! {
    /// The header of the frames in a fabric.
    Header {
        /// TTPoE's 60 bytes, on plain Ethernet.
        Ttpoe = "ttpoe",
        /// ttpgen's own 24 bytes.
        Compact = "compact",
    }
}
