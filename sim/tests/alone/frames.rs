//! Ethernet frames with the headers that choose a VC.

use fastrand::Rng;

pub const LONGEST: usize = 1518;
pub const EXPERIMENT: [u8; 2] = [0x88, 0xB6];
pub const PFC: [u8; 4] = [0x88, 0x08, 0x01, 0x01];

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub bytes: Vec<u8>,
    pub poisoned: bool,
}

impl Frame {
    /// Random bytes, with `headers` after the addresses.
    pub fn new(rng: &mut Rng, headers: &[u8], length: usize) -> Self {
        let mut bytes = vec![0; length.max(12 + headers.len())];
        rng.fill(&mut bytes);
        bytes[12..][..headers.len()].copy_from_slice(headers);
        bytes.truncate(length);
        let poisoned = false;
        Self { bytes, poisoned }
    }

    /// A frame that the maps put on `vc` after reset.
    pub fn on(rng: &mut Rng, vc: usize, length: usize) -> Self {
        let (class, other) = (vc as u8, rng.u8(..64));
        let headers = match rng.u8(..4) {
            0 if vc < 8 => [vlan(class, rng.bool()), ipv4(other)].concat(),
            1 if vc == 0 => EXPERIMENT.to_vec(),
            2 => ipv6(class),
            _ => ipv4(class),
        };
        Self::new(rng, &headers, length)
    }

    /// As the peer gets it.
    pub fn padded(mut self) -> Self {
        self.bytes.resize(self.bytes.len().max(60), 0);
        self
    }
}

/// Mostly short, and often at a limit.
pub fn any_length(rng: &mut Rng) -> usize {
    match rng.u8(..4) {
        0 => rng.usize(16..=LONGEST),
        1 => rng.usize(LONGEST - 16..=LONGEST),
        _ => rng.usize(16..100),
    }
}

pub fn vlan(pcp: u8, dei: bool) -> Vec<u8> {
    vec![0x81, 0x00, pcp << 5 | u8::from(dei) << 4 | 0x0F, 0xFE]
}

pub fn ipv4(dscp: u8) -> Vec<u8> {
    vec![0x08, 0x00, 0x45, dscp << 2 | 3]
}

pub fn ipv6(dscp: u8) -> Vec<u8> {
    vec![0x86, 0xDD, 0x60 | dscp >> 2, dscp << 6 | 0x3F]
}
