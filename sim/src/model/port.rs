//! Direct access to one port of a Verilated core.

use std::rc::Rc;

use super::Group;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "wide ports are read as little-endian"
);

/// A port of up to 128 bits. A value must fit it: Verilator does not mask what it is given.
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
            matches!(bytes, 1 | 2 | 4 | 8 | 16),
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

    /// Its value.
    #[inline]
    pub fn get(&self) -> u128 {
        // SAFETY: each arm reads exactly the port's size.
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
                _ => self.storage.cast::<u128>().write_unaligned(value),
            }
        }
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
