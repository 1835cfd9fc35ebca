//! A packet socket on a network interface, with one system call for many frames.

use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::{mem, ptr};

use libc::c_int;
use ttpgen_spec::header::{HEADER_BYTES, MAX_FRAME_BYTES, MAX_PAYLOAD_BYTES, TTPOE_ETHER_TYPE};

use super::{Batch, Carrier, claim, program};
use crate::Error;

pub(super) const BATCH_FRAMES: usize = 64;
/// A longer frame is cut to this, which still shows it as too long.
pub(super) const SLOT_BYTES: usize = MAX_FRAME_BYTES + 1;
pub(super) const SOCKET_BUFFER_BYTES: c_int = 4 << 20;
const SEND_PATIENCE_US: libc::suseconds_t = 50_000;
const NEEDED_MTU: usize = HEADER_BYTES + MAX_PAYLOAD_BYTES - libc::ETH_HLEN as usize;

/// TTPoE on plain Ethernet. It needs `CAP_NET_RAW`.
pub struct RawSocket {
    socket: OwnedFd,
    interface: String,
    index: c_int,
    /// The interface went down, and nothing has been sent since.
    seems_down: bool,
    slots: Vec<u8>,
    _claim: Option<UnixDatagram>,
}

impl RawSocket {
    /// Listens on `interface` for frames to `address`, which need not be the interface's own.
    pub fn open(interface: &str, address: u64) -> Result<Self, Error> {
        let index = inspect(interface)?;
        let socket = packet_socket(index, address).map_err(|cause| match cause.kind() {
            io::ErrorKind::PermissionDenied => {
                Error::Carrier(format!(
                    "a raw socket on {interface} needs the CAP_NET_RAW privilege\n  remedy: run this with sudo, or once `sudo setcap cap_net_raw+ep {}`",
                    program().display()
                ))
            }
            _ => Error::carrier(&format!("cannot open a raw socket on {interface}"), cause),
        })?;
        Ok(Self {
            socket,
            interface: interface.to_owned(),
            index,
            seems_down: false,
            slots: vec![0; BATCH_FRAMES * SLOT_BYTES],
            _claim: claim(&index.to_string(), address, interface)?,
        })
    }

    /// What may keep `interface` from hearing a peer, though it can be opened.
    #[doc(hidden)]
    pub fn doubt(interface: &str) -> Option<String> {
        let any = UnixDatagram::unbound().ok()?;
        let answer = interface_request(any.as_fd(), interface, libc::SIOCGIFFLAGS as _, 0).ok()?;
        // SAFETY: the request fills this member.
        if c_int::from(unsafe { answer.ifr_ifru.ifru_flags }) & libc::IFF_RUNNING == 0 {
            return Some(format!(
                "{interface} has no carrier; check the cable, and its far end"
            ));
        }
        let bridge =
            std::fs::read_link(format!("/sys/class/net/{interface}/brport/bridge")).ok()?;
        let bridge = bridge.file_name()?.display();
        Some(format!(
            "{interface} is a port of a bridge, which takes its frames; use --interface {bridge}"
        ))
    }

    fn is_removed(&self) -> bool {
        let mut name = [0; libc::IFNAMSIZ];
        // SAFETY: the buffer holds the longest name.
        let found = unsafe { libc::if_indextoname(self.index as _, name.as_mut_ptr()) };
        found.is_null() && io::Error::last_os_error().raw_os_error() == Some(libc::ENXIO)
    }

    /// A full queue, or an interface that is down for now, only loses frames.
    fn excuse(&mut self, cause: io::Error) -> Result<(), Error> {
        // Linux tells a socket when its interface goes down, but not when it is then removed.
        self.seems_down |= matches!(cause.raw_os_error(), Some(libc::ENETDOWN | libc::ENXIO));
        match cause.raw_os_error() {
            _ if self.seems_down && self.is_removed() => Err(Error::Carrier(format!(
                "{} has been removed\n  remedy: run the command again once it is back",
                self.interface
            ))),
            Some(libc::EAGAIN | libc::EINTR | libc::ENOBUFS | libc::ENETDOWN) => Ok(()),
            _ => Err(Error::carrier(
                &format!("{} has failed", self.interface),
                cause,
            )),
        }
    }
}

impl Carrier for RawSocket {
    fn receive(&mut self, frames: &mut Batch) -> Result<(), Error> {
        let mut slots: Vec<_> = (self.slots.chunks_mut(SLOT_BYTES).map(IoSliceMut::new)).collect();
        let mut headers: Vec<_> = slots.iter_mut().map(header).collect();
        let (socket, count) = (self.socket.as_raw_fd(), headers.len() as _);
        let (first, flags) = (headers.as_mut_ptr(), libc::MSG_DONTWAIT as _);
        // SAFETY: each header points at one slot, and all outlive the call.
        match check(unsafe { libc::recvmmsg(socket, first, count, flags, ptr::null_mut()) }) {
            Ok(received) => {
                for (slot, header) in slots.iter().zip(&headers).take(received as usize) {
                    frames.push(&slot[..header.msg_len as usize]);
                }
                Ok(())
            }
            Err(cause) => self.excuse(cause),
        }
    }

    fn send(&mut self, frames: &Batch) -> Result<(), Error> {
        let mut slices: Vec<_> = frames.iter().map(IoSlice::new).collect();
        let mut headers: Vec<_> = slices.iter_mut().map(header).collect();
        let mut rest = &mut headers[..];
        while !rest.is_empty() {
            let (socket, count) = (self.socket.as_raw_fd(), rest.len() as _);
            // SAFETY: each header points at one frame, which is only read, and all outlive the call.
            match check(unsafe { libc::sendmmsg(socket, rest.as_mut_ptr(), count, 0) }) {
                Ok(sent) => (rest, self.seems_down) = (&mut rest[sent as usize..], false),
                Err(cause) => return self.excuse(cause),
            }
        }
        Ok(())
    }

    fn handle(&self) -> Option<BorrowedFd<'_>> {
        Some(self.socket.as_fd())
    }
}

/// The header of a message in one `IoSlice` or `IoSliceMut`, which are laid out as an `iovec`.
fn header<Slice>(slice: &mut Slice) -> libc::mmsghdr {
    // SAFETY: all zeros is a header with no address and no data.
    let mut header: libc::mmsghdr = unsafe { mem::zeroed() };
    (header.msg_hdr.msg_iov, header.msg_hdr.msg_iovlen) = (ptr::from_mut(slice).cast(), 1);
    header
}

fn check(result: c_int) -> io::Result<c_int> {
    match result {
        0.. => Ok(result),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Makes an `ioctl` about an interface, through `handle`, with `flags` in its `ifreq`.
pub fn interface_request(
    handle: BorrowedFd,
    interface: &str,
    request: libc::Ioctl,
    flags: c_int,
) -> io::Result<libc::ifreq> {
    if !(1..libc::IFNAMSIZ).contains(&interface.len()) || interface.contains('\0') {
        return Err(io::Error::from_raw_os_error(libc::ENODEV));
    }
    // SAFETY: all zeros is an empty request.
    let mut query: libc::ifreq = unsafe { mem::zeroed() };
    (query.ifr_name.iter_mut().zip(interface.bytes())).for_each(|(to, byte)| *to = byte as _);
    query.ifr_ifru.ifru_flags = flags as _;
    // SAFETY: the requests about an interface touch nothing but their `ifreq`.
    check(unsafe { libc::ioctl(handle.as_raw_fd(), request, &raw mut query) })?;
    Ok(query)
}

/// The index of an interface that can carry TTPoE. Asking needs no privilege.
fn inspect(interface: &str) -> Result<c_int, Error> {
    let refuse = |why: String| Err(Error::Carrier(why));
    let read = || -> io::Result<_> {
        let any = UnixDatagram::unbound()?;
        let ask = |request| interface_request(any.as_fd(), interface, request as _, 0);
        // SAFETY: each request fills the member that is read from its answer.
        Ok(unsafe {
            (
                ask(libc::SIOCGIFINDEX)?.ifr_ifru.ifru_ifindex,
                ask(libc::SIOCGIFFLAGS)?.ifr_ifru.ifru_flags,
                ask(libc::SIOCGIFMTU)?.ifr_ifru.ifru_mtu as usize,
                ask(libc::SIOCGIFHWADDR)?.ifr_ifru.ifru_hwaddr.sa_family,
            )
        })
    };
    match read() {
        Err(cause) if cause.raw_os_error() == Some(libc::ENODEV) => refuse(format!(
            "there is no interface called {interface}\n  remedy: `ip link` lists them"
        )),
        Err(cause) => Err(Error::carrier(
            &format!("cannot inspect {interface}"),
            cause,
        )),
        Ok((.., kind)) if kind != libc::ARPHRD_ETHER => refuse(format!(
            "{interface} is not an Ethernet interface\n  remedy: name the one that the peer's cable leads to"
        )),
        Ok((_, flags, ..)) if c_int::from(flags) & libc::IFF_UP == 0 => refuse(format!(
            "{interface} is down\n  remedy: `sudo ip link set {interface} up`"
        )),
        Ok((_, _, mtu, _)) if mtu < NEEDED_MTU => refuse(format!(
            "{interface} has an MTU of {mtu}, but TTPoE needs {NEEDED_MTU}\n  remedy: `sudo ip link set {interface} mtu 1500`"
        )),
        Ok((index, ..)) => Ok(index),
    }
}

fn packet_socket(index: c_int, address: u64) -> io::Result<OwnedFd> {
    // With protocol 0, nothing is queued from other interfaces before the socket is bound.
    // SAFETY: the call has no pointers, and nothing else owns the descriptor that it returns.
    let socket = unsafe {
        let kind = libc::SOCK_RAW | libc::SOCK_CLOEXEC;
        OwnedFd::from_raw_fd(check(libc::socket(libc::AF_PACKET, kind, 0))?)
    };
    // SAFETY: all zeros is a valid address.
    let mut place: libc::sockaddr_ll = unsafe { mem::zeroed() };
    (place.sll_family, place.sll_ifindex) = (libc::AF_PACKET as _, index);
    place.sll_protocol = (TTPOE_ETHER_TYPE as u16).to_be();
    let size = size_of_val(&place) as _;
    // SAFETY: the address is read for its own size.
    check(unsafe { libc::bind(socket.as_raw_fd(), (&raw const place).cast(), size) })?;

    // The interface takes a second address, or turns promiscuous, until the socket is closed.
    let membership = libc::packet_mreq {
        mr_ifindex: index,
        mr_type: libc::PACKET_MR_UNICAST as _,
        mr_alen: libc::ETH_ALEN as _,
        mr_address: (address << 16).to_be_bytes(),
    };
    set_option(
        &socket,
        libc::SOL_PACKET,
        libc::PACKET_ADD_MEMBERSHIP,
        membership,
    )?;
    let patience = libc::timeval {
        tv_sec: 0,
        tv_usec: SEND_PATIENCE_US,
    };
    set_option(&socket, libc::SOL_SOCKET, libc::SO_SNDTIMEO, patience)?;
    let enlarge = |option| set_option(&socket, libc::SOL_SOCKET, option, SOCKET_BUFFER_BYTES);
    enlarge(libc::SO_RCVBUFFORCE).or_else(|_| enlarge(libc::SO_RCVBUF))?;
    Ok(socket)
}

pub(super) fn set_option<T>(
    socket: &impl AsRawFd,
    level: c_int,
    option: c_int,
    value: T,
) -> io::Result<()> {
    let (place, size) = ((&raw const value).cast(), size_of::<T>() as _);
    // SAFETY: the value is read for its own size.
    check(unsafe { libc::setsockopt(socket.as_raw_fd(), level, option, place, size) }).map(drop)
}
