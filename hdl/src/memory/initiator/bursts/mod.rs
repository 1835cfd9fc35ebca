//! Loads and stores: the bursts on `s_axi_mem`.

mod cutter;
mod intake;
mod landing;
mod loads;
mod mapper;
mod stores;
mod walker;

pub use loads::Loads;
pub use stores::Stores;

use crate::memory::axi::{AxiId, DECERR, SLVERR};
use crate::memory::types::*;
use crate::prelude::*;

/// What an address channel carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Request {
    pub id: AxiId,
    pub address: Place,
    pub len: Bits<8>,
    pub size: Bits<3>,
    pub burst: Bits<2>,
}

/// The addresses of a burst's beats, within its page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Course {
    pub offset: Offset,
    pub len: Bits<8>,
    /// The address bits within a beat, and those that count from beat to beat.
    pub narrow: Bits<6>,
    pub counting: Offset,
}

/// The bytes that a burst covers, or a run of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Cover {
    pub id: AxiId,
    pub page: Page,
    pub first: Offset,
    /// The last of them, from the start of the page.
    pub top: Offset,
    /// The burst breaks AXI's rules.
    pub invalid: Bit,
    /// There are no bytes after all.
    pub empty: Bit,
    /// Another run of the burst follows.
    pub more: Bit,
}

/// The response that stands for a status. Combinational.
#[derive(Module, Default)]
pub struct Respond {
    pub status: Signal<In, Status>,
    pub response: Signal<Out, Bits<2>>,
}

impl Logic for Respond {
    #[hdl_gen]
    fn update(&mut self) {
        match self.status.val() {
            Status::Done => self.response.next = 0.into(),
            Status::Refused | Status::Invalid | Status::Unmapped => {
                self.response.next = DECERR.into()
            }
            _ => self.response.next = SLVERR.into(),
        }
    }
}
