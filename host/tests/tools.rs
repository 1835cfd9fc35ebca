//! What the commands rely on, where a test of a whole command would be slow or could not be timed.

use std::io::Write;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use rustix::fs::{CWD, Mode, mkfifoat};
use ttpgen_host::carrier::{Batch, Carrier, FrameStream, UnixSocket};
use ttpgen_host::files::Output;
use ttpgen_host::tools::{recv::Receiver, send};
use ttpgen_host::{Endpoint, Error, Link, Settings};

const IDLE_CLOSE: Duration = Duration::from_millis(100);

struct Cable(FrameStream);

impl Carrier for Cable {
    fn receive(&mut self, frames: &mut Batch) -> Result<(), Error> {
        let _ = self.0.receive(frames);
        Ok(())
    }

    fn send(&mut self, frames: &Batch) -> Result<(), Error> {
        self.0.send(frames.iter());
        Ok(())
    }

    fn handle(&self) -> Option<BorrowedFd<'_>> {
        Some(self.0.as_fd())
    }
}

fn plain_end(socket: UnixStream, node: u32) -> Endpoint {
    let mut settings = Settings::default();
    (settings.extensions, settings.idle_close) = (false, IDLE_CLOSE);
    settings.give_up = Duration::from_secs(20);
    let cable = Cable(FrameStream::new(socket).unwrap());
    Endpoint::start(cable, ttpgen_spec::node::mac(node), settings).unwrap()
}

#[test]
fn a_pause_does_not_end_a_raw_file() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy");
    let (near, far) = UnixStream::pair().unwrap();
    let (near, far) = (plain_end(near, 1), plain_end(far, 2));
    let (input, mut feed) = std::io::pipe().unwrap();
    thread::spawn(move || {
        feed.write_all(b"before ").unwrap();
        thread::sleep(8 * IDLE_CLOSE);
        feed.write_all(b"after").unwrap();
    });
    thread::spawn(move || {
        let (path, link) = (
            format!("/dev/fd/{}", input.as_raw_fd()),
            Link { node: 2, vc: 0 },
        );
        send::run(&near, link, path.as_ref(), send::Mode::Raw, Duration::MAX).unwrap();
    });
    Receiver::new(&far, &copy, None, drop)
        .unwrap()
        .take_raw()
        .unwrap();
    assert_eq!(fs::read_to_string(copy).unwrap(), "before after");
}

#[test]
fn the_wait_for_a_pipes_reader_can_be_interrupted() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    mkfifoat(CWD, &pipe, Mode::RWXU).unwrap();
    let error = Output::stopping_on(&pipe, Arc::new(true.into()))
        .err()
        .unwrap();
    assert_eq!(error.root_cause().to_string(), "interrupted");
}

#[test]
fn a_node_is_claimed_again_from_a_new_server() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wire");
    let server = UnixListener::bind(&path).unwrap();
    let mut client = UnixSocket::connect(&path, 7).unwrap();
    drop(server);
    // The old file stays, so that the new one has another number.
    fs::rename(&path, folder.path().join("old")).unwrap();
    let _server = UnixListener::bind(&path).unwrap();
    (0..2).for_each(|_| client.receive(&mut Batch::default()).unwrap());
    let error = UnixSocket::connect(&path, 7).err().unwrap();
    assert!(error.to_string().contains("another program"), "{error}");
}
