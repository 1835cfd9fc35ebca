//! An ordinary UDP socket. The kernel routes, and does ARP and the IP header.

mod address;
mod datagram;

use std::io::{self, ErrorKind};
use std::net::{self, SocketAddr};
use std::num::NonZeroU16;
use std::os::fd::{AsFd, BorrowedFd};

use ttpgen_spec::header::{DESTINATION, HEADER_BYTES};
use ttpgen_spec::network::udp::TRANSPORT_OFFSET;
use ttpgen_spec::node::{mac, node_of};

use super::raw::{BATCH_FRAMES, SLOT_BYTES, SOCKET_BUFFER_BYTES, set_option};
use super::{Batch, Carrier, program};
use crate::Error;
pub use address::UdpAddress;

/// The source of a frame that no peer sent. It lacks our prefix, so the engine counts it as foreign.
const STRANGER: u64 = 0;

/// TTPoE over IPv4/UDP. Only a port below 1024 needs a privilege, `CAP_NET_BIND_SERVICE`.
pub struct UdpSocket {
    /// It is never connected, so Linux does not pass ICMP errors on to it.
    socket: net::UdpSocket,
    own: UdpAddress,
    port: u16,
    frame: Vec<u8>,
}

impl UdpSocket {
    /// The port of Tesla's module, and of a core unless it is configured otherwise.
    pub const DEFAULT_PORT: NonZeroU16 =
        NonZeroU16::new(ttpgen_spec::network::udp::DEFAULT_PORT).unwrap();

    /// Listens at an address of this machine. All peers use the same port.
    pub fn bind(own: UdpAddress, port: NonZeroU16) -> Result<Self, Error> {
        let (ip, port) = (own.ip, port.get());
        let socket = open((ip, port).into()).map_err(|cause| match cause.kind() {
            ErrorKind::PermissionDenied => Error::Carrier(format!(
                "UDP port {port} needs the CAP_NET_BIND_SERVICE privilege\n  remedy: use a --port from 1024 up at both ends, or once `sudo setcap cap_net_bind_service+ep {}`",
                program().display()
            )),
            ErrorKind::AddrInUse => Error::Carrier(format!(
                "another program is using UDP port {port} of {ip}\n  remedy: stop it, or choose another address or --port"
            )),
            ErrorKind::AddrNotAvailable => Error::Carrier(format!(
                "{ip} is not an address of this machine\n  remedy: `ip address` lists them, and `sudo ip address add {own} dev NAME` adds it"
            )),
            _ => Error::carrier(&format!("cannot listen on UDP port {port} of {ip}"), cause),
        })?;
        Ok(Self {
            socket,
            own,
            port,
            frame: vec![0; SLOT_BYTES],
        })
    }

    /// The address to start the endpoint with. Only its node is seen on the wire.
    pub fn address(&self) -> u64 {
        mac(self.own.node())
    }

    /// Why the kernel would not send to a node. Asking sends nothing.
    #[doc(hidden)]
    pub fn doubt(own: UdpAddress, node: u32) -> Option<String> {
        let (ip, trial) = (own.ip_of(node)?, net::UdpSocket::bind((own.ip, 0)).ok()?);
        let cause = trial.connect((ip, Self::DEFAULT_PORT.get())).err()?;
        Some(format!(
            "nothing can be sent to {ip}: {cause}; see `ip route get {ip}`"
        ))
    }

    fn source(&self, sender: SocketAddr) -> Option<u64> {
        match sender {
            SocketAddr::V4(at) if at.port() == self.port => self.own.node_of(*at.ip()).map(mac),
            _ => None,
        }
    }
}

fn open(place: SocketAddr) -> io::Result<net::UdpSocket> {
    let socket = net::UdpSocket::bind(place)?;
    socket.set_nonblocking(true)?;
    for buffer in [libc::SO_RCVBUF, libc::SO_SNDBUF] {
        set_option(&socket, libc::SOL_SOCKET, buffer, SOCKET_BUFFER_BYTES)?;
    }
    Ok(socket)
}

impl Carrier for UdpSocket {
    fn receive(&mut self, frames: &mut Batch) -> Result<(), Error> {
        self.frame.resize(SLOT_BYTES, 0);
        for _ in 0..BATCH_FRAMES {
            match self.socket.recv_from(&mut self.frame[TRANSPORT_OFFSET..]) {
                Ok((bytes, sender)) => {
                    let (source, own) = (self.source(sender).unwrap_or(STRANGER), self.address());
                    let frame = &mut self.frame[..TRANSPORT_OFFSET + bytes];
                    datagram::to_frame(frame, source, own);
                    frames.push(frame);
                }
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => break,
                Err(cause) => return Err(Error::carrier("the UDP socket has failed", cause)),
            }
        }
        Ok(())
    }

    fn send(&mut self, frames: &Batch) -> Result<(), Error> {
        for frame in frames.iter().filter(|frame| frame.len() >= HEADER_BYTES) {
            if let Some(ip) = self.own.ip_of(node_of(DESTINATION.read(frame))) {
                frame.clone_into(&mut self.frame);
                // No room, no route or a firewall loses this frame, and need not concern other peers.
                let _ =
                    (self.socket).send_to(datagram::from_frame(&mut self.frame), (ip, self.port));
            }
        }
        Ok(())
    }

    fn handle(&self) -> Option<BorrowedFd<'_>> {
        Some(self.socket.as_fd())
    }

    fn last_node(&self) -> u32 {
        self.own.last_node()
    }
}
