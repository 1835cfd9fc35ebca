//! The kinds of Ethernet port that a board can have.

use std::fmt;
use std::time::Duration;

/// A board's Ethernet port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phy {
    /// A gigabit PHY.
    Rgmii(Rgmii),
    /// The FPGA's own four lanes.
    Xaui(Reference),
}

/// What an RGMII PHY needs of the FPGA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rgmii {
    /// The delay of TXC, in taps of 25 ps.
    pub tx_delay: u8,
    /// The delay of RXD and RX_CTL, likewise.
    pub rx_delay: u8,
    /// How long the PHY is held in reset; zero for never.
    pub reset_time: Duration,
}

/// Where the SerDes gets its 156.25 MHz.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reference {
    /// From the board's oscillator, through PLLs.
    Pll,
    /// From an oscillator on an ordinary pin.
    Pin,
    /// From an oscillator on the balls of EXTREF1.
    Extref1,
}

impl Phy {
    pub(crate) fn mac_width(self) -> usize {
        match self {
            Self::Rgmii(_) => 8,
            Self::Xaui(_) => 64,
        }
    }

    pub(crate) fn mac_hz(self) -> u64 {
        match self {
            Self::Rgmii(_) => 125_000_000,
            Self::Xaui(_) => 156_250_000,
        }
    }

    pub(crate) fn line_rate_bps(self) -> u64 {
        self.mac_width() as u64 * self.mac_hz()
    }

    pub(crate) fn preset(self) -> &'static str {
        match self {
            Self::Rgmii(_) => "1g",
            Self::Xaui(_) => "10g-ecp5",
        }
    }

    /// Its transmit clock is made from the board's oscillator.
    pub(crate) fn needs_pll(self) -> bool {
        matches!(self, Self::Rgmii(_) | Self::Xaui(Reference::Pll))
    }
}

impl fmt::Display for Phy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Rgmii(_) => "1G RGMII",
            Self::Xaui(_) => "10G XAUI",
        })
    }
}
