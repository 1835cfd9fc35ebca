//! Ports that only some configurations have.

use std::ops::{Deref, DerefMut};

use rust_hdl_core::ast::VerilogLink;

use crate::prelude::*;

/// A port that keeps its name and its index whether or not others are there.
///
/// An absent one is left out of the Verilog, so a kernel may touch it only in a loop that then has
/// no pass.
#[derive(Default)]
pub struct Maybe<T> {
    port: T,
    present: bool,
}

impl<T: Default> Maybe<T> {
    /// A port that is there only if `present`.
    pub fn new(present: bool) -> Self {
        Self {
            port: T::default(),
            present,
        }
    }
}

impl<T> Deref for Maybe<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.port
    }
}

impl<T> DerefMut for Maybe<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.port
    }
}

impl<T> Logic for Maybe<T> {
    fn update(&mut self) {}
}

impl<T: Block> Block for Maybe<T> {
    fn connect_all(&mut self) {
        self.port.connect_all();
    }

    fn update_all(&mut self) {
        self.port.update_all();
    }

    fn has_changed(&self) -> bool {
        self.port.has_changed()
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        if self.present {
            self.port.accept(name, probe);
        }
    }
}

impl<T: LogicLink> LogicLink for Maybe<T> {
    fn link(&mut self, other: &mut Self) {
        self.port.link(other);
    }

    fn link_hdl(name: &str, this: &str, that: &str) -> Vec<VerilogLink> {
        T::link_hdl(name, this, that)
    }

    fn link_connect_source(&mut self) {
        self.port.link_connect_source();
    }

    fn link_connect_dest(&mut self) {
        self.port.link_connect_dest();
    }
}

impl<T: LogicJoin> LogicJoin for Maybe<T> {
    fn join_connect(&mut self) {
        self.port.join_connect();
    }
}

/// rust-hdl's module of this name, which kernels expand to, but able to link a `Maybe` to a port.
pub mod logic {
    pub use rust_hdl_core::logic::*;

    /// Marks the signals that a `link` drives.
    pub fn logic_connect_link_fn(outer: &mut impl LogicLink, inner: &mut impl LogicLink) {
        outer.link_connect_source();
        inner.link_connect_dest();
    }
}
