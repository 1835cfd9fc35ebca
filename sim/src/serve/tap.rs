//! A TAP device, which makes the simulation look like the far end of a network interface.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixDatagram;

use anyhow::{Context, Result, bail, ensure};
use libc::c_int;
use ttpgen_host::carrier::{Batch, interface_request};

use super::Outlet;

const FRAMES_AT_ONCE: usize = 64;
const LONGEST_FRAME: usize = 1 << 16;

pub(super) struct Tap {
    file: File,
    frame: Vec<u8>,
}

impl Tap {
    /// Takes the device of this name, or makes one that lasts as long as this does.
    pub fn open(name: &str) -> Result<Self> {
        ensure!(
            (1..libc::IFNAMSIZ).contains(&name.len()) && !name.contains(['%', '/', ':', ' ']),
            "{name:?} cannot name an interface\n  remedy: use up to 15 letters and digits, such as ttp0"
        );
        match attach(name) {
            Ok(file) => Ok(Self {
                file,
                frame: vec![0; LONGEST_FRAME],
            }),
            Err(cause) => match cause.raw_os_error() {
                Some(libc::EACCES) => bail!(
                    "you may not open /dev/net/tun\n  remedy: use --socket, or have root give that file its usual mode, 0666"
                ),
                Some(libc::EPERM) => bail!(
                    "making the TAP device {name}, or bringing it up, needs the CAP_NET_ADMIN privilege\n  remedy: use --socket, or once `sudo ip tuntap add {name} mode tap user $USER && sudo ip link set {name} up`"
                ),
                Some(libc::EBUSY | libc::EINVAL) => bail!(
                    "the interface {name} is in use, or is not a TAP device\n  remedy: choose another name"
                ),
                _ => Err(cause).context("cannot make a TAP device through /dev/net/tun"),
            },
        }
    }
}

fn attach(name: &str) -> io::Result<File> {
    let mut options = File::options();
    options
        .read(true)
        .write(true)
        .custom_flags(libc::O_NONBLOCK);
    let (file, any) = (options.open("/dev/net/tun")?, UnixDatagram::unbound()?);
    interface_request(
        file.as_fd(),
        name,
        libc::TUNSETIFF,
        libc::IFF_TAP | libc::IFF_NO_PI,
    )?;
    let answer = interface_request(any.as_fd(), name, libc::SIOCGIFFLAGS as _, 0)?;
    // SAFETY: that request fills this member.
    let flags = c_int::from(unsafe { answer.ifr_ifru.ifru_flags });
    if flags & libc::IFF_UP == 0 {
        interface_request(
            any.as_fd(),
            name,
            libc::SIOCSIFFLAGS as _,
            flags | libc::IFF_UP,
        )?;
    }
    Ok(file)
}

impl Outlet for Tap {
    fn receive(&mut self, frames: &mut Batch) -> Result<()> {
        for _ in 0..FRAMES_AT_ONCE {
            match self.file.read(&mut self.frame) {
                Ok(bytes) => frames.push(&self.frame[..bytes]),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => break,
                Err(cause) => return Err(cause).context("the TAP device has gone"),
            }
        }
        Ok(())
    }

    fn send(&mut self, frames: &Batch) {
        for frame in frames.iter() {
            // An interface that is down loses frames, as a cable that is out does.
            let _ = self.file.write(frame);
        }
    }

    fn handles(&self) -> Vec<BorrowedFd<'_>> {
        vec![self.file.as_fd()]
    }
}
