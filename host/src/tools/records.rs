//! A file as a stream of bytes that shows its own end, however it is cut into packets.
//!
//! Each record is a length of 4 big-endian bytes and that much of the file. A length of 0 ends the
//! file, and its SHA-256 follows.

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

pub const LENGTH_BYTES: usize = 4;
const DIGEST_BYTES: usize = 32;

/// The size and checksum of what has passed.
#[derive(Default)]
pub struct Tally {
    pub bytes: u64,
    hash: Sha256,
}

impl Tally {
    pub fn add(&mut self, data: &[u8]) {
        self.bytes += data.len() as u64;
        self.hash.update(data);
    }

    fn digest(&self) -> [u8; DIGEST_BYTES] {
        self.hash.clone().finalize().into()
    }

    pub fn sha256(&self) -> String {
        self.digest().map(|byte| format!("{byte:02x}")).concat()
    }
}

/// Appends the record of `data`, which `tally` has counted. An empty one ends the file.
pub fn encode(data: &[u8], tally: &Tally, stream: &mut Vec<u8>) {
    stream.extend((data.len() as u32).to_be_bytes());
    stream.extend_from_slice(data);
    if data.is_empty() {
        stream.extend(tally.digest());
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Awaited {
    #[default]
    Length,
    Data(usize),
    Digest,
    Nothing,
}

#[derive(Default)]
pub struct Decoder {
    pub tally: Tally,
    awaited: Awaited,
    /// What has come of a length or a digest.
    field: Vec<u8>,
}

impl Decoder {
    /// Whether the file has ended, and matches its checksum.
    pub fn is_whole(&self) -> bool {
        self.awaited == Awaited::Nothing
    }

    /// Takes the next bytes of the stream, and gives those of the file to `write`.
    pub fn feed(
        &mut self,
        mut bytes: &[u8],
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        while !bytes.is_empty() {
            let wanted = match self.awaited {
                Awaited::Length => LENGTH_BYTES - self.field.len(),
                Awaited::Data(left) => left,
                Awaited::Digest => DIGEST_BYTES - self.field.len(),
                Awaited::Nothing => anyhow::bail!("more came after the end of the file"),
            };
            let (part, rest) = bytes.split_at(wanted.min(bytes.len()));
            bytes = rest;
            if let Awaited::Data(_) = self.awaited {
                self.tally.add(part);
                write(part)?;
                self.awaited = match wanted - part.len() {
                    0 => Awaited::Length,
                    left => Awaited::Data(left),
                };
            } else {
                self.field.extend_from_slice(part);
                if part.len() == wanted {
                    self.end_field()?;
                }
            }
        }
        Ok(())
    }

    fn end_field(&mut self) -> Result<()> {
        let field = std::mem::take(&mut self.field);
        self.awaited = match field[..].try_into().map(u32::from_be_bytes) {
            Ok(0) => Awaited::Digest,
            Ok(length) => Awaited::Data(length as usize),
            Err(_) => {
                ensure!(
                    field == self.tally.digest(),
                    "the file does not match its checksum"
                );
                Awaited::Nothing
            }
        };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stream() -> Vec<u8> {
        let (mut tally, mut stream) = (Tally::default(), Vec::new());
        for data in [&b"hello, "[..], b"world", b""] {
            tally.add(data);
            encode(data, &tally, &mut stream);
        }
        stream
    }

    fn decode(stream: &[u8], cut: usize) -> Option<Vec<u8>> {
        let (mut decoder, mut file) = (Decoder::default(), Vec::new());
        for packet in stream.chunks(cut) {
            let write = |data: &[u8]| Ok(std::io::Write::write_all(&mut file, data)?);
            decoder.feed(packet, write).ok()?;
        }
        decoder.is_whole().then_some(file)
    }

    #[test]
    fn the_cuts_do_not_matter() {
        for cut in 1..=stream().len() {
            assert_eq!(decode(&stream(), cut).unwrap(), b"hello, world");
        }
    }

    #[test]
    fn a_changed_or_short_stream_is_never_whole() {
        for at in 0..stream().len() {
            let mut changed = stream();
            changed[at] ^= 1;
            assert_eq!(decode(&changed, 5), None, "byte {at}");
            assert_eq!(decode(&stream()[..at], 5), None, "{at} bytes");
        }
    }
}
