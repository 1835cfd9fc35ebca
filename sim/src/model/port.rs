//! Direct access to one port of a Verilated core.

use std::rc::Rc;

use super::Group;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "wide ports are read as little-endian"
);

/// The bytes of the widest port.
pub const WIDEST_PORT: usize = 64;

/// A port of up to 512 bits. A value must fit it: Verilator does not mask what it is given.
#[derive(Clone)]
pub struct Port {
    storage: *mut u8,
    bytes: usize,
    _group: Rc<Group>,
}

impl Port {
    /// # Safety
    /// `storage` must point to `bytes` bytes that live as long as `group`.
    pub(super) unsafe fn new(storage: *mut u8, bytes: usize, group: Rc<Group>) -> Self {
        assert!(
            matches!(bytes, 1 | 2 | 4 | 8 | 16 | 24 | 32 | 40 | WIDEST_PORT),
            "a port of {bytes} bytes"
        );
        Self {
            storage,
            bytes,
            _group: group,
        }
    }

    /// The size of its storage.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Its value, or the low 128 bits of that.
    #[inline]
    pub fn get(&self) -> u128 {
        // SAFETY: no arm reads more than the port's size.
        unsafe {
            match self.bytes {
                1 => self.storage.read().into(),
                2 => self.storage.cast::<u16>().read_unaligned().into(),
                4 => self.storage.cast::<u32>().read_unaligned().into(),
                8 => self.storage.cast::<u64>().read_unaligned().into(),
                _ => self.storage.cast::<u128>().read_unaligned(),
            }
        }
    }

    /// Drives an input.
    #[inline]
    pub fn set(&self, value: u128) {
        // SAFETY: each arm writes exactly the port's size.
        unsafe {
            match self.bytes {
                1 => self.storage.write(value as u8),
                2 => self.storage.cast::<u16>().write_unaligned(value as u16),
                4 => self.storage.cast::<u32>().write_unaligned(value as u32),
                8 => self.storage.cast::<u64>().write_unaligned(value as u64),
                _ => {
                    self.storage.write_bytes(0, self.bytes);
                    self.storage.cast::<u128>().write_unaligned(value);
                }
            }
        }
    }

    /// Its bytes, lowest first, followed by zeros.
    #[inline]
    pub fn lanes(&self) -> [u8; WIDEST_PORT] {
        let mut lanes = [0; WIDEST_PORT];
        // SAFETY: both hold at least the port's size.
        unsafe { copy(self.storage, lanes.as_mut_ptr(), self.bytes) };
        lanes
    }

    /// Drives an input of whole bytes with as many of `lanes` as it has.
    #[inline]
    pub fn set_lanes(&self, lanes: &[u8; WIDEST_PORT]) {
        // SAFETY: both hold at least the port's size.
        unsafe { copy(lanes.as_ptr(), self.storage, self.bytes) }
    }

    /// The value of a one-bit port.
    #[inline]
    pub fn is_high(&self) -> bool {
        // SAFETY: every port has at least a byte.
        unsafe { *self.storage != 0 }
    }

    /// Drives a one-bit input.
    #[inline]
    pub fn drive(&self, level: bool) {
        // SAFETY: every port has at least a byte.
        unsafe { *self.storage = level.into() }
    }
}

/// Spares the commonest width a call to `memcpy`.
#[inline]
unsafe fn copy(from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: the caller's.
    unsafe {
        match bytes {
            8 => from.copy_to_nonoverlapping(to, 8),
            _ => from.copy_to_nonoverlapping(to, bytes),
        }
    }
}
