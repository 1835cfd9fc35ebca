//! The parts that a design can be measured on.

/// An ECP5 part.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// nextpnr's name for it.
    pub name: &'static str,
    /// Lattice's name for it.
    pub part: &'static str,
    /// The speed grade.
    pub speed: u8,
}

/// Every part. The first is the default.
pub static DEVICES: &[Device] = &[
    Device {
        name: "um5g-85k",
        part: "LFE5UM5G-85F",
        speed: 8,
    },
    // The same die with slower block RAM timing, as a check on the 5G model.
    Device {
        name: "um-85k",
        part: "LFE5UM-85F",
        speed: 8,
    },
];
