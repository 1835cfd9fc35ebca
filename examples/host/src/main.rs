//! Sends packets to an echo, such as a board's image or `ttpgen sim serve`, and collects them again.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use ttpgen_host::carrier::UnixSocket;
use ttpgen_host::{Endpoint, Incoming, Link, Settings};

const OWN_ADDRESS: u64 = 0x98ED_5C00_00FE;
const ECHO: Link = Link { node: 1, vc: 0 };
const PATIENCE: Duration = Duration::from_secs(30);

fn main() -> Result<(), Box<dyn Error>> {
    let socket = std::env::args_os().nth(1);
    run(Path::new(&socket.ok_or("give the path of a socket")?))
}

pub fn run(socket: &Path) -> Result<(), Box<dyn Error>> {
    // For a board, take `RawSocket::open("eth0", OWN_ADDRESS)`.
    let carrier = UnixSocket::connect(socket, OWN_ADDRESS)?;
    let mut settings = Settings::default();
    settings.give_up = PATIENCE;
    let endpoint = Endpoint::start(carrier, OWN_ADDRESS, settings)?;

    // The last is longer than a payload, and travels in pieces.
    let packets = [b"hello".to_vec(), vec![7; 1000], vec![9; 5000]];
    for packet in &packets {
        endpoint.send(ECHO, packet)?;
    }
    for packet in &packets {
        if receive(&endpoint, packet.len())? != *packet {
            return Err("a packet came back changed".into());
        }
        println!("{} bytes came back from {ECHO}", packet.len());
    }
    endpoint.flush(ECHO)?;
    Ok(())
}

/// Collects so many bytes. The echo returns each piece as a packet of its own: from other peers,
/// `piece.more` tells where a packet ends.
fn receive(endpoint: &Endpoint, length: usize) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut bytes = Vec::new();
    while bytes.len() < length {
        match endpoint.receive(ECHO.vc, PATIENCE)?.ok_or("no answer")? {
            Incoming::Event(event) if event.unknown > 0 => return Err(event.to_string().into()),
            Incoming::Event(event) => println!("{event}"),
            Incoming::Piece(piece) => bytes.extend(piece.data),
        }
    }
    Ok(bytes)
}
