//! Reads pcap and pcapng files, and writes pcap.

use std::fs::{self, File};
use std::io::{BufWriter, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use pcap_file::DataLink;
use pcap_file::pcap::{PcapHeader, PcapPacket, PcapReader, PcapTsResolution, PcapWriter};
use pcap_file::pcapng::{Block, PcapNgReader};

use crate::files::{cannot_read, cannot_write};

const PCAPNG_MAGIC: [u8; 4] = [0x0a, 0x0d, 0x0d, 0x0a];
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// A frame of a capture.
#[derive(Clone, Copy, Debug)]
pub struct Captured<'a> {
    /// Its place in the file, from 1 as in Wireshark.
    pub number: u64,
    /// When it was captured; zero if the file does not say.
    pub time: Duration,
    /// What was captured of it.
    pub bytes: &'a [u8],
}

/// Hands each frame of a pcap or pcapng file to `visit`, in order.
pub fn read_capture(path: &Path, mut visit: impl FnMut(Captured) -> Result<()>) -> Result<()> {
    let name = path.display();
    let facts = fs::metadata(path).with_context(|| cannot_read(path))?;
    ensure!(
        facts.is_file(),
        "{name} is not a regular file\n  remedy: save the capture to one, since it is read more than once"
    );
    let mut magic = Vec::new();
    let open = || File::open(path).with_context(|| cannot_read(path));
    (open()?.take(4).read_to_end(&mut magic)).with_context(|| cannot_read(path))?;
    ensure!(
        !magic.starts_with(&GZIP_MAGIC),
        "{name} is compressed\n  remedy: unpack it with gunzip"
    );

    let foreign = || format!("{name} is not a pcap or pcapng file");
    let damaged = |read: u64| format!("{name} is damaged or cut short after frame {read}");
    let mut found = |number, link: DataLink, time, bytes: &[u8]| {
        if link != DataLink::ETHERNET {
            bail!(
                "{name} holds {link:?} frames, not Ethernet\n  remedy: capture on one Ethernet interface, not on `any`"
            );
        }
        visit(Captured {
            number,
            time,
            bytes,
        })
    };
    let mut read = 0;
    if magic == PCAPNG_MAGIC {
        let mut reader = PcapNgReader::new(open()?).with_context(foreign)?;
        while let Some(block) = reader.next_block() {
            let (block, state) = block.with_context(|| damaged(read))?;
            let (interface, time, bytes) = match &block {
                Block::EnhancedPacket(packet) => {
                    (packet.interface_id, packet.timestamp, &packet.data[..])
                }
                Block::SimplePacket(packet) => (0, Duration::ZERO, &packet.data[..]),
                _ => continue,
            };
            let interface = state
                .interfaces()
                .get(interface as usize)
                .with_context(|| damaged(read))?;
            read += 1;
            found(read, interface.linktype, time, bytes)?;
        }
    } else {
        let mut reader = PcapReader::new(open()?).ok().with_context(foreign)?;
        let link = reader.header().datalink;
        while let Some(packet) = reader.next_packet() {
            let packet = packet.with_context(|| damaged(read))?;
            read += 1;
            found(read, link, packet.timestamp(), packet.data())?;
        }
    }
    Ok(())
}

/// Writes a pcap file with nanosecond times.
pub(crate) struct CaptureWriter {
    writer: PcapWriter<BufWriter<File>>,
    path: PathBuf,
}

impl CaptureWriter {
    pub fn create(path: &Path) -> Result<Self> {
        let header = PcapHeader {
            ts_resolution: PcapTsResolution::NanoSecond,
            ..PcapHeader::default()
        };
        let file = File::create(path).with_context(|| cannot_write(path))?;
        let writer = PcapWriter::with_header(BufWriter::new(file), header)
            .with_context(|| cannot_write(path))?;
        Ok(Self {
            writer,
            path: path.to_owned(),
        })
    }

    pub fn write(&mut self, time: Duration, bytes: &[u8]) -> Result<()> {
        let packet = PcapPacket::new(time, bytes.len() as u32, bytes)?;
        self.writer
            .write_packet(&packet)
            .map(drop)
            .with_context(|| cannot_write(&self.path))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.writer
            .flush()
            .with_context(|| cannot_write(&self.path))
    }
}
