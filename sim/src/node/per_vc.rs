//! Something for each virtual channel that has ports.

use std::ops::{Index, IndexMut, Range};

use anyhow::Result;

/// It is indexed by the VC's number. Remote memory's VCs are left out.
pub struct PerVc<T> {
    first: usize,
    items: Vec<T>,
}

impl<T> PerVc<T> {
    pub(super) fn new(vcs: Range<usize>, item: impl FnMut(usize) -> Result<T>) -> Result<Self> {
        Ok(Self {
            first: vcs.start,
            items: vcs.map(item).collect::<Result<_>>()?,
        })
    }

    /// The VCs that have ports.
    pub fn vcs(&self) -> Range<usize> {
        self.first..self.first + self.items.len()
    }

    /// That of a VC, if it has ports.
    pub fn get_mut(&mut self, vc: usize) -> Option<&mut T> {
        self.items.get_mut(vc.wrapping_sub(self.first))
    }

    /// Each, in the order of [`Self::vcs`].
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter()
    }

    /// The same, to change them.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut()
    }
}

#[cold]
fn no_ports(vc: usize) -> ! {
    panic!("VC {vc} has no ports")
}

impl<T> Index<usize> for PerVc<T> {
    type Output = T;

    #[inline]
    fn index(&self, vc: usize) -> &T {
        (self.items.get(vc.wrapping_sub(self.first))).unwrap_or_else(|| no_ports(vc))
    }
}

impl<T> IndexMut<usize> for PerVc<T> {
    #[inline]
    fn index_mut(&mut self, vc: usize) -> &mut T {
        self.get_mut(vc).unwrap_or_else(|| no_ports(vc))
    }
}
