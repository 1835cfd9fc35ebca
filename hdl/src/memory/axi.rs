//! The AXI4 ports. `W` is the width in bits and `K` in bytes.

use super::types::Place;
use crate::prelude::*;

pub type AxiId = Bits<8>;

pub const FIXED: u64 = 0;
pub const INCR: u64 = 1;
pub const WRAP: u64 = 2;
pub const SLVERR: u64 = 2;
pub const DECERR: u64 = 3;

macro_rules! axi_port {
    ($(#[$about:meta])* $name:ident, $asks:ident, $answers:ident) => {
        #[derive(LogicInterface, Default)]
        $(#[$about])*
        pub struct $name<const W: usize, const K: usize> {
            pub awid: Signal<$asks, AxiId>,
            pub awaddr: Signal<$asks, Place>,
            pub awlen: Signal<$asks, Bits<8>>,
            pub awsize: Signal<$asks, Bits<3>>,
            pub awburst: Signal<$asks, Bits<2>>,
            pub awvalid: Signal<$asks, Bit>,
            pub awready: Signal<$answers, Bit>,
            pub wdata: Signal<$asks, Bits<W>>,
            pub wstrb: Signal<$asks, Bits<K>>,
            pub wlast: Signal<$asks, Bit>,
            pub wvalid: Signal<$asks, Bit>,
            pub wready: Signal<$answers, Bit>,
            pub bid: Signal<$answers, AxiId>,
            pub bresp: Signal<$answers, Bits<2>>,
            pub bvalid: Signal<$answers, Bit>,
            pub bready: Signal<$asks, Bit>,
            pub arid: Signal<$asks, AxiId>,
            pub araddr: Signal<$asks, Place>,
            pub arlen: Signal<$asks, Bits<8>>,
            pub arsize: Signal<$asks, Bits<3>>,
            pub arburst: Signal<$asks, Bits<2>>,
            pub arvalid: Signal<$asks, Bit>,
            pub arready: Signal<$answers, Bit>,
            pub rid: Signal<$answers, AxiId>,
            pub rdata: Signal<$answers, Bits<W>>,
            pub rresp: Signal<$answers, Bits<2>>,
            pub rlast: Signal<$answers, Bit>,
            pub rvalid: Signal<$answers, Bit>,
            pub rready: Signal<$asks, Bit>,
        }
    };
}

axi_port! {
    /// An AXI4 subordinate port.
    Axi, In, Out
}
axi_port! {
    /// The port that drives an `Axi`.
    #[join = "Axi"]
    AxiManager, Out, In
}
