//! A TTPoE endpoint for Linux, in user space.
//!
//! [`Endpoint`] sends and receives packets over a [`carrier`], with the delivery contract of
//! ttpgen's cores. [`Engine`] is the protocol alone, for a program that does its own I/O.
//! [`memory`] reads and writes the memory that a core lends.
//!
//! ```no_run
//! use std::time::Duration;
//! use ttpgen_host::{Endpoint, Incoming, Link, Settings, carrier::RawSocket};
//!
//! let address = 0x98ed_5c00_00fe;
//! let endpoint = Endpoint::start(RawSocket::open("eth0", address)?, address, Settings::default())?;
//! let board = Link { node: 1, vc: 0 };
//! endpoint.send(board, b"hello")?;
//! endpoint.flush(board)?;
//! while let Some(incoming) = endpoint.receive(board.vc, Duration::from_secs(1))? {
//!     if let Incoming::Piece(piece) = incoming {
//!         println!("{} sent {:?}", piece.link, piece.data);
//!     }
//! }
//! # Ok::<(), ttpgen_host::Error>(())
//! ```
//!
//! Over IPv4/UDP only the start differs. Node 1 is then 10.0.0.1:
//!
//! ```no_run
//! use ttpgen_host::{Endpoint, Settings, carrier::UdpSocket};
//!
//! let socket = UdpSocket::bind("10.0.0.254/8".parse()?, UdpSocket::DEFAULT_PORT)?;
//! let address = socket.address();
//! let endpoint = Endpoint::start(socket, address, Settings::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod carrier;
mod endpoint;
mod engine;
mod error;
#[doc(hidden)]
pub mod files;
pub mod memory;
mod settings;
#[doc(hidden)]
pub mod tools;
mod types;

pub use endpoint::Endpoint;
pub use engine::Engine;
pub use error::Error;
pub use settings::Settings;
pub use types::{Counters, Event, EventKind, Incoming, Link, MAX_PACKET_BYTES, Piece, VCS};
